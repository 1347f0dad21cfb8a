"""Frozen records as a zip of JSON, Parquet and NumPy files. Nothing in one can run as code."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, get_origin

import cattrs
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from cattrs.gen import make_dict_structure_fn
from cattrs.preconf.json import make_converter

from tdscore.data.analysis import Result
from tdscore.data.dataset import Dataset
from tdscore.data.kinds import KINDS
from tdscore.data.notes import DataError, require

Record = TypeVar("Record")
MAX_UNPACKED_BYTES = 500 * 2**20
# Measured data shrink far less than this, so a small file may not unpack to the whole budget.
_MOST_EXPANSION = 500
_LEAST_BUDGET = 100 * 2**20
_MANIFEST = "manifest.json"
_MAX_MANIFEST_BYTES = 20 * 2**20
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    pa.ArrowException,
    cattrs.errors.CattrsError,
    LookupError,
    TypeError,
    ValueError,
    OSError,
    EOFError,
    MemoryError,
    RuntimeError,
)


def _is_part(hint: Any) -> bool:
    return hint is pd.DataFrame or np.ndarray in (hint, get_origin(hint))


def _converter(to_part: Callable[[Any], str] | None, from_part: Callable[[str], Any] | None) -> Any:
    """Return a converter that puts a part's name in place of each frame and array."""
    converter = make_converter(detailed_validation=False)
    converter.register_unstructure_hook_func(_is_part, lambda part: to_part and to_part(part))
    converter.register_structure_hook_func(_is_part, lambda name, _: from_part and from_part(name))
    converter.register_unstructure_hook_func(
        lambda hint: hint is Dataset,
        lambda data: converter.unstructure(data, type(data)) | {"kind": data.kind},
    )
    converter.register_structure_hook_func(
        lambda hint: hint is Dataset,
        lambda fields, _: converter.structure(fields, KINDS[fields["kind"]].type),
    )
    # Results have keyword-only fields first, which cattrs passes by name in this mode alone.
    converter.register_structure_hook_factory(
        lambda hint: isinstance(hint, type) and issubclass(hint, Result),
        lambda hint: make_dict_structure_fn(hint, converter, _cattrs_detailed_validation=True),
    )
    return converter


def pack(record: object, header: dict[str, Any]) -> bytes:
    """Return the archive. `header` goes at the top of its manifest."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def add(part: pd.DataFrame | np.ndarray) -> str:
            content, is_array = io.BytesIO(), isinstance(part, np.ndarray)
            if isinstance(part, np.ndarray):
                np.save(content, part, allow_pickle=False)
            else:
                part.to_parquet(content, compression=None)
            name = f"part{len(archive.filelist)}.{'npy' if is_array else 'parquet'}"
            archive.writestr(name, content.getvalue())
            return name

        manifest = header | {"content": _converter(add, None).unstructure(record)}
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1, default=np.generic.item))
    return output.getvalue()


class Archive:
    """An archive being read, within a budget of unpacked bytes."""

    def __init__(self, content: bytes, what: str, budget: int = MAX_UNPACKED_BYTES) -> None:
        require(content, f"The {what} is empty.")
        self._damaged = f"This is not a whole {what}. It may be cut short, or from another program."
        budget = min(budget, max(_LEAST_BUDGET, _MOST_EXPANSION * len(content)))
        self._too_big = f"The {what} unpacks to more than the limit of {budget // 2**20} MB."
        self._budget = budget
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
            require(sum(part.file_size for part in self._zip.filelist) <= budget, self._too_big)
            require(self._zip.getinfo(_MANIFEST).file_size <= _MAX_MANIFEST_BYTES, self._too_big)
            self.manifest: dict[str, Any] = {**json.loads(self._read(_MANIFEST))}
        except DataError:
            raise
        except _DAMAGE as error:
            raise DataError(self._damaged) from error

    def unpack(
        self,
        record_type: type[Record],
        migrations: Sequence[Callable[[dict[str, Any], "Archive"], None]] = (),
    ) -> Record:
        """Return the record. Each migration first edits the manifest's content in place."""
        try:
            content = self.manifest["content"]
            for migrate in migrations:
                migrate(content, self)
            return _converter(None, self.part).structure(content, record_type)
        except DataError:
            raise
        except (*_DAMAGE, AttributeError) as error:
            raise DataError(self._damaged) from error

    def _spend(self, n_bytes: int) -> None:
        self._budget -= n_bytes
        require(self._budget >= 0, self._too_big)

    def _read(self, name: str) -> bytes:
        size = self._zip.getinfo(name).file_size
        self._spend(size)
        with self._zip.open(name) as part:
            return part.read(size + 1)

    def part(self, name: str | pd.DataFrame) -> Any:
        """Return the frame or array of that name. A migration may have put the frame itself."""
        if isinstance(name, pd.DataFrame):
            return name
        if name.endswith(".npy"):
            return np.load(io.BytesIO(self._read(name)), allow_pickle=False)
        return self._frame(name)

    def _frame(self, name: str) -> pd.DataFrame:
        """Parquet stores a repeated value once, so what it expands to is counted before it does."""
        content = pa.BufferReader(self._read(name))
        metadata = pq.read_metadata(content)
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for column in map(group.column, range(group.num_columns)):
                require(column.compression == "UNCOMPRESSED", self._damaged)
                self._spend(8 * max(group.num_rows, column.num_values))
        texts = [column.name for column in metadata.schema if column.physical_type == "BYTE_ARRAY"]
        require(
            all(c.physical_type != "FIXED_LEN_BYTE_ARRAY" for c in metadata.schema), self._damaged
        )
        for column in pq.ParquetFile(content, read_dictionary=texts).read(texts).columns:
            for chunk in column.chunks:
                self._spend(
                    pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
                )
        return pq.ParquetFile(content).read().to_pandas()
