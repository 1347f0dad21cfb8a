"""Studies with a report of their own, templates, and ways to read a deck."""

import io
from dataclasses import replace
from functools import partial

from pptx import Presentation

from tdscore.data import no_progress
from tdscore.report.sections import SECTIONS
from tdscore.sections import Context
from tdscore.sections.memo import Memo
from tests.making import SMALL

FOR_EVERY_SECTION = replace(SMALL, n_reviewers=10)
"""A reference batch needs ten reviews."""


def with_report(study, **choices):
    report = study.settings.get("report", {}) | choices
    return study.changed(settings={**study.settings, "report": report})


def with_every_section(study):
    """Keep each section that applies once, under its page's settings, and no other."""
    context = Context(study, partial(Memo(), no_progress))
    added = {
        key: {"section": key, "settings": {page: study.settings.get(page, {})}}
        for key, section in SECTIONS.items()
        for page in [section.settings.PAGE]
        if section.is_possible(study) and section.applies(context)
    }
    return with_report(study, preset="panel", removed=list(SECTIONS), added=added)


def a_template(footer):
    """Return a 4:3 deck with a footer, and a slide of its own."""
    deck, output = Presentation(), io.BytesIO()
    for layout in deck.slide_layouts:
        list(layout.placeholders)[-2].text = footer
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Last year's results"
    deck.save(output)
    return output.getvalue()


def opened(content):
    return Presentation(io.BytesIO(content))


def words_on(slide):
    tables = [shape.table for shape in slide.shapes if shape.has_table]
    cells = [cell.text for table in tables for cell in table.iter_cells()]
    return "\n".join([*(shape.text for shape in slide.shapes if shape.has_text_frame), *cells])


def assert_all_on_the_slide(deck):
    for shape in (shape for slide in deck.slides for shape in slide.shapes):
        assert 0 <= shape.left <= deck.slide_width - shape.width
        assert 0 <= shape.top <= deck.slide_height - shape.height
