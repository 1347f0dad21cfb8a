"""A file past a limit is refused, without the memory that reading it would take."""

import os
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from tdscore import DataError, read_qda
from tests.making import file

CAPPED_READ = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
import tdscore
try:
    tdscore.read_qda(sys.argv[1])
except tdscore.DataError as refusal:
    print(refusal)
"""


def unpacks_to_gigabytes(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w", force_zip64=True) as sheet,
    ):
        for _ in range(128):
            sheet.write(b" " * 2**24)


def has_a_stray_cell_far_away(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Product", "Sweet"])
        sheet.write(1_000_000, 16_000, 1)


def is_too_long(path):
    with path.open("wb") as stream:
        stream.truncate(3 * 2**30)


@pytest.mark.skipif(sys.platform != "linux", reason="The memory cap is Linux's")
@pytest.mark.parametrize(
    ("write", "limit"),
    [
        (unpacks_to_gigabytes, "limit is 500 MB"),
        (has_a_stray_cell_far_away, "5,000,000 cells"),
        (is_too_long, "limit of 100 MB"),
    ],
)
def test_a_huge_file_is_refused_under_a_memory_cap(tmp_path, write, limit):
    write(path := tmp_path / "huge.xlsx")
    single_threaded = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run(
        [sys.executable, "-c", CAPPED_READ, path],
        capture_output=True,
        text=True,
        env=single_threaded,
    )
    assert limit in run.stdout, run.stderr


def test_too_many_attributes_or_products_are_refused():
    wide = "Product," + ",".join(f"A{n}" for n in range(201)) + "\nP," + ",".join("1" * 201)
    with pytest.raises(DataError, match="201 attributes, and the limit is 200"):
        read_qda(file(wide))
    with pytest.raises(DataError, match="501 products, and the limit is 500"):
        read_qda(file("Product,Sweet\n" + "".join(f"P{n},1\n" for n in range(501))))
