import pytest

from tdscore import read_files
from tdscore.data.occasions import title_of_files
from tdscore.report.command import report_files
from tests.making import TEMPLATES
from tests.pages.data_driving import QDA, TDS, DataPage


@pytest.mark.parametrize(
    ("names", "title"),
    [
        (["wine_qda.csv"], "wine_qda"),
        (["wine_qda.csv", "wine_liking.csv"], "wine"),
        (["QDA Spring 2026.xlsx", "spring_2026_liking.csv"], "Spring 2026"),
        (["panel_data_1.csv", "consumer_data_1.csv"], "panel_data_1 and consumer_data_1"),
        (["a.csv", "b.csv", "c.csv", "d.csv"], "a, b and 2 more"),
    ],
)
def test_a_title_is_what_the_files_names_share(names, title):
    assert title_of_files(names) == title


def test_the_data_page_names_a_study_for_all_its_files():
    page = DataPage()
    page.imported(("cola_tds.csv", TDS[1]), ("cola_qda.csv", QDA[1]))
    assert page.visit.entry.name == "cola"


def test_read_files_and_the_command_name_a_study_for_all_its_files(tmp_path):
    files = [tmp_path / f"cola_{kind}.csv" for kind in ("tds", "qda")]
    for path, kind in zip(files, ("tds", "qda"), strict=True):
        path.write_text(TEMPLATES[kind])
    assert read_files(*files, ask=lambda question: question.choices[0]).name == "cola"
    output = tmp_path / "report.html"
    report_files(files, output, yes=True, preset="director", template=None, anonymise=False)
    assert "<h1>cola</h1>" in output.read_text("utf-8")
