"""A path or a file object as bytes, within a limit."""

import os
from pathlib import Path
from typing import BinaryIO

from tdscore.data.notes import DataError, require

FileLike = str | os.PathLike[str] | BinaryIO
MB = 2**20
MAX_FILE_BYTES = 100 * MB


def read_bytes(source: FileLike, limit: int) -> bytes:
    """Read a path or a binary file object, but never past the limit."""
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).open("rb") as stream:
                return read_bytes(stream, limit)
        except OSError as error:
            raise DataError(f"The file cannot be opened: {error.strerror}.") from error
    size = limit
    if source.seekable():  # A read reserves all the memory that it asks for.
        size = min(source.seek(0, os.SEEK_END), limit)
        source.seek(0)
    content = source.read(size + 1)
    require(isinstance(content, bytes), 'Open the file in binary mode, with "rb".')
    require(len(content) <= limit, f"The file is past the limit of {limit // MB} MB. Split it.")
    return content
