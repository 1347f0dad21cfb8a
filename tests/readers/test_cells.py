"""Bytes into a table: encodings, quotes, headers and sheets. All values are made up."""

import io

import numpy as np
import pytest
import xlsxwriter

from tdscore import DataError, read_qda
from tdscore.readers.files import open_file
from tdscore.readers.numbers import parse_time
from tdscore.readers.scores import parse_score
from tdscore.readers.text import ENCODINGS, EncodingError


def table_of(text):
    return open_file(io.BytesIO(text.encode())).tables[""]


def workbook(fill):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        fill(book)
    return stream


def write(sheet, rows, top=0):
    for number, row in enumerate(rows, top):
        sheet.write_row(number, 0, row)
    return sheet


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Crème brûlée", "Pêche", "Café glacé"]),
        ("cp1251", ["Сладкий вкус", "Кислый вкус", "Горький шоколад"]),
        ("cp932", ["いちごの甘味", "りんごの酸味", "コーヒーの苦味"]),
        ("gb18030", ["草莓的甜味", "苹果的酸味", "咖啡的苦味"]),
        ("cp949", ["딸기의 단맛", "사과의 신맛", "커피의 쓴맛"]),
    ],
)
def test_an_encoding_is_detected_and_its_names_can_be_checked(encoding, names):
    text = "Judge,Product,Score\n" + "".join(f"J{j},{n},5\n" for j in range(9) for n in names)
    file = open_file(io.BytesIO(text.encode(encoding)))
    assert (file.read_as, file.accented_names) == (encoding, names)
    assert encoding in ENCODINGS
    assert open_file(io.BytesIO(text.encode())).accented_names == []


def test_a_wrong_encoding_is_its_own_error_and_another_can_be_chosen():
    content = "Product,Score\nSłodki,5\n".encode("cp1250")
    with pytest.raises(EncodingError, match=r"^The file: "):
        open_file(io.BytesIO(content), "utf-8")
    assert open_file(io.BytesIO(content), "cp1250").accented_names == ["Słodki"]


@pytest.mark.parametrize("later", ["ok", '"too sour', 'a bar of 5"'])
def test_a_stray_quote_swallows_no_row(later):
    table = table_of(f'Who,Note,Liking\nC1,ok,7\nC2,"too sweet,5\nC3,ok,6\nC4,{later},4\nC5,ok,8\n')
    assert table.numbers(["Liking"])[:, 0].tolist() == [7, 5, 6, 4, 8]
    assert table.notes[0].rows[0] == 3


def test_a_comment_may_have_several_lines():
    table = table_of('Who,Liking,Note\nC1,7,"sweet,\nsour, odd, flat"\nC2,5,ok\nC3,6,ok\n')
    assert table.text("Note").tolist() == ["sweet, sour, odd, flat", "ok", "ok"]
    assert not table.notes


@pytest.mark.parametrize(
    "header",
    [
        ",Tea A,,Tea B,\nConsumer,Liking,Sweet,Liking,Sweet",
        "Consumer,Tea A,,Tea B,\n,Liking,Sweet,Liking,Sweet",
        "Consumer,Tea A,Tea A,Tea B,Tea B\nConsumer,Liking,Sweet,Liking,Sweet",
        "Tea test\n\n,Tea A,Tea A,Tea B,Tea B\nConsumer,Liking,Sweet,Liking,Sweet",
    ],
)
def test_a_header_of_two_rows_keeps_both_parts(header):
    table = table_of(header + "\nC1,7,3,5,2\nC2,6,3,4,1\nC3,8,2,5,2\n")
    assert table.columns[:2] == ["Consumer", "Tea A - Liking"]
    assert list(table.parts.values()) == [
        (tea, question) for tea in ("Tea A", "Tea B") for question in ("Liking", "Sweet")
    ]
    assert table.text("Consumer").tolist() == ["C1", "C2", "C3"]


def test_headings_over_distinct_attributes_leave_their_names_alone():
    table = table_of("Judge,Product,Aroma,,Taste,\n,,Fruity,Floral,Sweet,Sour\nJ1,A,1,2,3,4\n")
    assert table.columns == ["Judge", "Product", "Fruity", "Floral", "Sweet", "Sour"]
    assert table.parts["Sour"] == ("Taste", "Sour")


def test_a_title_or_a_repeated_header_is_no_second_header_row():
    assert not table_of("Study,Teas,,\nJudge,Product,Sweet,Sour\nJ1,A,1,2\nJ1,B,2,3\n").parts
    assert len(table_of("Judge,Product,Sweet,Sweet\nJ1,A,1,2\nJ1,B,2,3\nJ2,A,1,1\n")) == 3


@pytest.mark.parametrize("units", [",,(0-10),s", "Unit,-,0-10,s", ",,cm,s"])
def test_a_row_of_units_is_skipped_with_a_note(units):
    table = table_of(f"Judge,Product,Sweet,Time\n{units}\nJ1,A,1,2\nJ1,B,2,3\n")
    assert (len(table), table.units["Time"], table.notes[0].rows) == (2, "s", (2,))


def test_a_mistyped_first_score_is_no_row_of_units():
    assert len(table_of("Judge,Product,Sweet\nJ1,A,4-5\nJ1,B,2\nJ2,A,3\n")) == 3


def test_the_row_names_of_r_get_a_column():
    table = table_of('"Sweet" "Sour"\n"A" 1 2\n"B" 3 4\n')
    assert table.preview().to_numpy().tolist() == [["A", "1", "2"], ["B", "3", "4"]]
    assert list(table.headers.values()) == ["", "Sweet", "Sour"]


def test_an_error_cell_is_read_as_it_is_in_csv():
    def fill(book):
        sheet = write(book.add_worksheet("Data"), [["Product", "Sweet", "Sour"], ["A"]])
        sheet.write_formula(1, 1, "=1/0", None, "#DIV/0!")
        sheet.write_formula(1, 2, "=NA()", None, "#N/A")

    table = open_file(workbook(fill)).tables["Data"]
    assert np.isnan(table.numbers(["Sour"])).all()
    with pytest.raises(DataError, match="Row 2, column “Sweet”: “#DIV/0!” is not a number"):
        table.numbers(["Sweet"])


def test_hidden_and_result_sheets_are_set_aside():
    rows = [["Product", "Sweet"], ["A", 1], ["B", 2]]

    def fill(book):
        write(book.add_worksheet("Data"), rows)
        write(book.add_worksheet("Chart"), rows).hide()
        write(book.add_worksheet("Signed"), [["XLSTAT 2020.5 - ANOVA"], *rows])
        tables = book.add_worksheet("Tables")
        for n in range(5):
            write(tables, [["Test:"], [], *[["x"] * (2 * n + 2)] * (7 - n)], top=12 * n)

    file = open_file(workbook(fill))
    assert list(file.tables) == ["Data"]
    for sheet in ("chart", "Signed"):
        assert read_qda(workbook(fill), sheet=sheet).values.tolist() == [[1], [2]]


@pytest.mark.parametrize(
    "word", ["7", "7 - Like moderately", "7=Like", "7. Like", "Like moderately (7)", "7 Like a lot"]
)
def test_a_score_may_carry_its_label(word):
    assert parse_score(word) == 7


@pytest.mark.parametrize("word", ["18-25", "3 or 4", "2-3 times", "P-7", "Tea 7", "7a", "5 kg"])
def test_other_words_with_digits_are_no_scores(word):
    assert np.isnan(parse_score(word))


@pytest.mark.parametrize(
    "word", ["90", "90 s", "1:30", "0:01:30", "1min30", "1.5 min", "90000 ms", "12:01:30 AM"]
)
def test_times_as_people_write_them(word):
    assert parse_time(word) == 90
