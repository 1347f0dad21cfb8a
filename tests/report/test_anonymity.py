import html
import io
import json
import re
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import tdscore
from tdscore import Edits, Exclusion, Note
from tdscore.data import Fact, no_progress
from tdscore.data.information import facts_from_table
from tdscore.report.anonymity import anonymised
from tdscore.report.content import gather
from tdscore.report.descriptors import safe_facts
from tdscore.report.html import to_html
from tdscore.report.slides.deck import to_slides
from tdscore.report.slides.template import kept_template
from tdscore.report.workbook import to_workbook
from tdscore.report.writing import make_report
from tdscore.sections.memo import Memo
from tests.making import qda_of, view_of
from tests.report.reporting import FOR_EVERY_SECTION, a_template, with_every_section, with_report

# Every invented name starts with Zq, which no word of a report does.
PLANTED = re.compile(rb"\bzq[a-z]{3,}\b|taster 4711", re.IGNORECASE)


def name_of(code):
    letters = "".join(chr(ord("a") + int(digit)) for digit in code[1:])
    return f"Zq{code[0].lower()}{letters}a Zq{code[0].lower()}{letters}son"


FIRST_NAME = name_of("J01").split()[0]


@pytest.fixture(scope="module")
def study():
    """Names are planted in every field that holds text."""
    sources = []
    for source in tdscore.demo_study(FOR_EVERY_SECTION).sources:
        data = source.data
        data = data.relabel(data.PERSON, {code: name_of(code) for code in data.people})
        data = data.relabel("replicate", {"1": f"with {FIRST_NAME}"})
        data = data.relabel("batch", {"Batch 1": f"{FIRST_NAME}'s lot"})
        data = data.relabel("condition", {"": f"Served by {FIRST_NAME}"})
        if data.kind == "liking":
            rows = [
                ("consumer", person, heading, value)
                for n, person in enumerate(data.people)
                for heading, value in {
                    "Who": f"Zqwho{'x' * n}",
                    "Email": f"zqmail{'x' * n}@example.org",
                    "Interviewer": ["Zqanna", "Zqbert"][n % 2],
                    f"Knows {FIRST_NAME}": ["Yes", "No"][n % 2],
                }.items()
            ]
            added = pd.DataFrame(rows, columns=data.facts.columns)
            data = replace(data, facts=pd.concat([data.facts, added]))
        data = replace(data, notes=(Note(f"{FIRST_NAME} was respelled."),))
        sources.append(
            replace(
                source,
                name="zqfile.csv",
                data=data,
                dataset=source.dataset.replace("QDA", "Zqmine"),
            )
        )
    trial = ("tds", "Brew B", "2", f"Served by {FIRST_NAME}")
    edits = Edits(
        (
            Exclusion("trial", name_of("J02"), "Zqstranger coughed", *trial),
            Exclusion("attribute", "Creamy", "Only taster 4711 used it"),
            Exclusion("product", "Zqgone", f"{FIRST_NAME} dropped it"),
            Exclusion("panelist", "Zqleft", "Left"),
            Exclusion("consumer", name_of("C03"), "Zqlate"),
        ),
        {"Brew A": f"{FIRST_NAME}'s blend"},
        {"Sweet": f"Sweet ({FIRST_NAME})"},
        {"TDS": (f"{FIRST_NAME} note",)},
        (Fact("product", "Brew B", "Made by", FIRST_NAME),),
    )
    settings = {
        "liking": {"n_networks": 2},
        "outliers": {"product": "Brew B", "trial": f"{name_of('J05')}/2"},
        "prefmap": {"consumer": name_of("C07"), "colour_by": "Who"},
    }
    return tdscore.Study("Zqboss's study", sources=sources, edits=edits, settings=settings)


def text_of(content, format):
    if format == "html":
        return (
            content.partition(b"<title>")[2].partition(b"<script>")[0]
            + content.partition(b"<body>")[2]
        )
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        return b" ".join(parts.read(name) for name in parts.namelist() if name.endswith(".xml"))


def test_the_planted_names_show_unless_replaced(study):
    assert PLANTED.search(text_of(make_report(study, "html", ["curves"]), "html"))
    hidden = make_report(study, "html", ["curves"], anonymise=True)
    assert not PLANTED.search(text_of(hidden, "html"))


@pytest.fixture(scope="module")
def hidden_report(study):
    """Every section, and names in all that the report itself keeps."""
    every = with_every_section(study)
    kept = every.settings["report"]
    added = kept["added"] | {
        "gone": {"section": "curves", "settings": {"curves": {"datasets": {"tl": "Zqold"}}}},
        "left": {"section": "feedback", "settings": {"trust": {"panelist": "Zqleft"}}},
    }
    every = with_report(
        every,
        added=added,
        comments={"curves": "Zqanna disagrees"},
        recommendation="Ask Zqboss",
        template=kept_template(a_template("Zqcompany")),
    )
    return gather(anonymised(every), None, Memo(), no_progress)


def test_only_the_views_of_what_is_gone_are_left_out(hidden_report):
    reasons = [words for label, words in hidden_report.appendix if label == "Left out"]
    assert [reason.rpartition(": ")[2] for reason in reasons] == [
        "The data no longer has (withheld)."
    ] * 2


@pytest.mark.parametrize(
    ("format", "write"), [("html", to_html), ("xlsx", to_workbook), ("pptx", to_slides)]
)
def test_no_section_names_anyone(hidden_report, format, write, monkeypatch):
    drawn, picture = [], io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")

    def to_png(spec):
        """Words cannot be found among pixels, so what a picture is drawn from is searched."""
        drawn.append(json.dumps(spec).encode())
        return picture.getvalue()

    monkeypatch.setattr("tdscore.report.slides.figures.spec_to_png", to_png)
    words = text_of(write(hidden_report, no_progress), format)
    titles = {part.item.section.title for part in hidden_report.parts}
    assert [title for title in titles if title not in html.unescape(words.decode())] == []
    assert PLANTED.findall(b" ".join([words, *drawn])) == []


@pytest.mark.parametrize("heading", ["Who", "Email", "Interviewer"])
def test_an_identifying_descriptor_is_left_out(study, heading):
    assert heading in study.information.fields("consumer")
    assert heading not in anonymised(study).information.fields("consumer")


def test_descriptors_keep_only_groups_of_five():
    values = {"Diet": ["Any"] * 28 + ["Vegan"] * 2, "Age": list(map(str, range(20, 50)))}
    kept = safe_facts(facts_from_table("consumer", pd.DataFrame(values)), lambda text: False)
    assert kept["value"].value_counts().to_dict() == {
        "Group 1": 28,
        "Lowest third": 10,
        "Middle third": 10,
        "Highest third": 10,
    }


def test_neither_codes_nor_rows_follow_the_alphabet(demo):
    hidden = anonymised(demo)
    by_name = demo.tds.trials.groupby("panelist")["duration"].sum()
    by_code = hidden.tds.trials.groupby("panelist", sort=False)["duration"].sum()
    assert list(by_code.index) == hidden.tds.people
    np.testing.assert_allclose(np.sort(by_name), np.sort(by_code))
    assert abs(by_name.reset_index(drop=True).corr(by_code.reset_index(drop=True))) < 0.6
    pd.testing.assert_frame_equal(hidden.tds.trials, anonymised(demo).tds.trials)


def test_the_chosen_trial_is_the_same_one_under_its_code(study):
    parts = [view_of(s, "trial").tables["Behaviour"] for s in (study, anonymised(study))]
    np.testing.assert_allclose(*(table.select_dtypes("number") for table in parts))


@pytest.mark.parametrize(
    "numbers",
    [
        lambda study: tdscore.dominance_curves(study.tds).rates["rate"],
        lambda study: tdscore.liking_curves(study.tl).liking["liking"],
        lambda study: tdscore.screen_outliers(study.tds).trials["similarity"],
        lambda study: tdscore.qda_means(study.qda).means["mean"],
        lambda study: tdscore.liking_means(study.liking).means["liking"],
    ],
)
def test_anonymising_changes_no_estimate(study, numbers):
    hidden = anonymised(study)
    np.testing.assert_allclose(np.sort(numbers(study)), np.sort(numbers(hidden)), atol=1e-7)


def test_names_are_found_inside_words_and_unknown_groups_are_numbered():
    people = ["Ingrid Falk", "Omar Haddad", "Tomasz Wojcik", "Bo Li", "Rose Dale"]
    products = ["BrewOmar", "Wojciks", "Bo mix", "ingridfalk", "Rose", "Body"]
    rows = [(person, product, 5) for person in people for product in products]
    study = tdscore.Study("s", qda=qda_of(rows, "Panelist Product Sweet"))
    hidden = anonymised(study).qda.products
    assert not re.search("omar|wojcik|bo |ingrid", " ".join(hidden), re.IGNORECASE)
    assert len(hidden) == 6 and {"Rose", "Body"} < set(hidden)
    hosts = pd.DataFrame({"Host": ["Marguerite Duval", "Jo"] * 5, "Sex": ["Male", "Female"] * 5})
    kept = safe_facts(facts_from_table("consumer", hosts), lambda text: False)
    assert set(kept["value"]) == {"Group 1", "Group 2", "Male", "Female"}
