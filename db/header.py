"""What a DuckDB file's first blocks say of the version that wrote it."""

import struct
from functools import reduce
from operator import xor
from pathlib import Path

STORAGE_VERSION = "v2.0.0"
"""Every file is written in this version, which the oldest DuckDB that tdscore allows can read."""

_STORAGE_NUMBER = 69
_SAID_IN_LATER_HEADERS = 999
_HEADER_BYTES = 4096
_MAGIC = b"DUCK"


def is_from_a_newer_duckdb(path: Path) -> bool:
    """Return whether a later DuckDB wrote the file.

    Only a header whose checksum holds is believed, since damage can raise a number too.
    """
    with path.open("rb") as file:
        main, *later = (file.read(_HEADER_BYTES) for _ in range(3))
    if not _is_sound(main) or main[8:12] != _MAGIC:
        return False
    numbers = struct.unpack_from("<Q", main, 12)
    if numbers == (_SAID_IN_LATER_HEADERS,):
        numbers = tuple(struct.unpack_from("<Q", one, 56)[0] for one in later if _is_sound(one))
    return any(number > _STORAGE_NUMBER for number in numbers)


def checksum_of(header: bytes) -> bytes:
    """Return what DuckDB writes in a header's first eight bytes."""
    words = (word * 0xBF58476D1CE4E5B9 % 2**64 for (word,) in struct.iter_unpack("<Q", header[8:]))
    return struct.pack("<Q", reduce(xor, words, 5381))


def _is_sound(header: bytes) -> bool:
    return len(header) == _HEADER_BYTES and header[:8] == checksum_of(header)
