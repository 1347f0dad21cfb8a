"""A file past a limit is refused, without the memory that reading it would take."""

import io
import os
import subprocess
import sys
import zipfile
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tdscore import DataError, demo_study, read_qda
from tdscore.data.study_file import study_bytes
from tests.making import SMALL, file

# Each path is read in a fork of its own, so that tdscore is loaded only once.
CAPPED_READS = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
from tdscore import DataError, read_files
for path in sys.stdin:
    if child := os.fork():
        if os.waitpid(child, 0)[1]:
            print("It crashed. 0", flush=True)
        continue
    try:
        outcome = read_files(path.strip()).products
    except DataError as refusal:
        outcome = refusal
    # Unlike getrusage, this does not count the peak of the process that started the test.
    print(outcome, open("/proc/self/status").read().split("VmHWM:")[1].split()[0], flush=True)
    os._exit(0)
"""


@pytest.fixture(scope="module")
def capped_reader():
    with subprocess.Popen(
        [sys.executable, "-c", CAPPED_READS],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    ) as process:
        yield process


def unpacks_to_640_mb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w", force_zip64=True) as sheet,
    ):
        for _ in range(40):
            sheet.write(b" " * 2**24)


def has_a_stray_cell_far_away(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Product", "Sweet"])
        sheet.write(1_000_000, 16_000, 1)


def is_too_long(path):
    with path.open("wb") as stream:
        stream.truncate(3 * 2**30)


def repeats_a_long_text(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Product", "Comment"])
        sheet.write_column(1, 1, ["x" * 32_000] * 20_000)


def has_trailing_commas(path, stray=""):
    rows = "".join(f"C{n // 2},P{n % 2},{n % 9 + 1}\n" for n in range(3600))
    path.write_text("Consumer,Product,Liking" + "," * 16_000 + f"{stray}\n{rows}")


def repeats_a_rating(path):
    n_rows = 1_000_000
    same = pa.DictionaryArray.from_arrays(np.zeros(n_rows, dtype=np.int8), ["A"])
    rows = pa.table({"product": same, "consumer": same, "score": np.ones(n_rows)})
    part = io.BytesIO()
    with pq.ParquetWriter(part, rows.schema, compression="none") as writer:
        for _ in range(15):
            writer.write_table(rows)
    saved = zipfile.ZipFile(io.BytesIO(study_bytes(demo_study(SMALL))))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in saved.namelist():
            archive.writestr(name, part.getvalue() if "parquet" in name else saved.read(name))


@pytest.mark.skipif(sys.platform != "linux", reason="The memory cap is Linux's")
@pytest.mark.parametrize(
    ("write", "name", "outcome"),
    [
        (unpacks_to_640_mb, "huge.xlsx", "limit is 500 MB"),
        (has_a_stray_cell_far_away, "huge.xlsx", "5,000,000 cells"),
        (is_too_long, "huge.xlsx", "limit of 100 MB"),
        (repeats_a_long_text, "huge.xlsx", "limit of 64 MB"),
        (has_trailing_commas, "huge.csv", "['P0', 'P1']"),
        (partial(has_trailing_commas, stray="x"), "huge.csv", "10,000,000 cells"),
        (repeats_a_rating, "huge.tdscore", "limit of 100 MB"),
    ],
)
def test_a_huge_file_is_read_or_refused_in_under_400_mb(
    capped_reader, tmp_path, write, name, outcome
):
    write(path := tmp_path / name)
    print(path, file=capped_reader.stdin, flush=True)
    said = capped_reader.stdout.readline()
    assert outcome in said
    assert int(said.split()[-1]) < 400 * 1024


def test_too_many_attributes_or_products_are_refused():
    wide = "Product," + ",".join(f"A{n}" for n in range(201)) + "\nP," + ",".join("1" * 201)
    with pytest.raises(DataError, match="201 attributes, and the limit is 200"):
        read_qda(file(wide))
    with pytest.raises(DataError, match="501 products, and the limit is 500"):
        read_qda(file("Product,Sweet\n" + "".join(f"P{n},1\n" for n in range(501))))
