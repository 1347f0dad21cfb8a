import io
import zipfile

import pytest

import tdscore
from tdscore import DataError
from tdscore.report.slides.template import kept_template
from tdscore.report.writing import make_report
from tests.making import tds_of
from tests.report.reporting import (
    a_template,
    assert_all_on_the_slide,
    opened,
    with_report,
    words_on,
)

TEMPLATE = a_template("Confidential")


def changed(name, change):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(TEMPLATE)) as old, zipfile.ZipFile(output, "w") as new:
        for part in old.namelist():
            content = change(old.read(part)) if part == name else old.read(part)
            new.writestr(part, content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def declared_as(kind):
    return changed("[Content_Types].xml", lambda xml: xml.replace(b"presentation.main", kind))


@pytest.mark.parametrize("content", [TEMPLATE, declared_as(b"template.main")], ids=["pptx", "potx"])
def test_slides_take_the_templates_size_and_footer_and_none_of_its_slides(content):
    study = tdscore.Study("s", tds_of(J="AB", K="BA"))
    deck = opened(
        make_report(with_report(study, template=kept_template(content)), "pptx", ["curves"])
    )
    assert deck.slide_width == opened(TEMPLATE).slide_width
    for words in map(words_on, deck.slides):
        assert "Confidential" in words and "Last year" not in words
    assert_all_on_the_slide(deck)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"", "damaged"),
        (lambda: TEMPLATE[:5000], "damaged"),
        (lambda: changed("ppt/presentation.xml", lambda xml: xml[:300]), "damaged"),
        (lambda: declared_as(b"macroEnabled.main"), "macros"),
        (lambda: TEMPLATE + bytes(21 * 2**20), "too large"),
        (lambda: changed("ppt/presentation.xml", lambda xml: xml + b" " * 11 * 2**20), "too large"),
    ],
)
def test_a_bad_template_is_refused(make, reason):
    with pytest.raises(DataError, match=reason):
        kept_template(make())
