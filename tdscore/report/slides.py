"""The report as PowerPoint slides, with editable titles and findings."""

import io
from collections.abc import Sequence
from typing import Any

from tdscore.charts.figure import Figure, in_rows
from tdscore.charts.pictures import to_png
from tdscore.data import Progress
from tdscore.report.sections import Report

_INCH, _POINT = 914_400, 12_700
_WIDTH, _HEIGHT, _MARGIN = 13.333, 7.5, 0.5
_SIDE, _TOP = 3.7, 1.25
_TITLE_LAYOUT, _PICTURE_LAYOUT = 0, 8
_BLUE, _INK, _GREY = "005C91", "1F2630", "566070"
_MOST_EXCLUSIONS = 12

Box = tuple[float, float, float, float]
_TITLE: Box = (_MARGIN, 0.35, _WIDTH - 2 * _MARGIN, 0.7)
_WORDS: Box = (_MARGIN, _TOP, _SIDE, _HEIGHT - _TOP - _MARGIN)


def to_slides(report: Report, progress: Progress) -> bytes:
    """A slide has the finding beside the figure. Its speaker's notes have the method."""
    from pptx import Presentation

    deck = Presentation()
    deck.slide_width, deck.slide_height = _emu(_WIDTH), _emu(_HEIGHT)
    deck.core_properties.title = report.title
    deck.core_properties.last_modified_by = deck.core_properties.comments = ""
    cover = deck.slides.add_slide(deck.slide_layouts[_TITLE_LAYOUT])
    _fill(cover.shapes.title, (1, 1.8, _WIDTH - 2, 1.5), [(report.title, 40, _BLUE)])
    about = [*report.data, report.excluded, report.date]
    _fill(cover.placeholders[1], (1, 3.5, _WIDTH - 2, 3.3), [(line, 16, _GREY) for line in about])
    cover.notes_slide.notes_text_frame.text = "\n".join(
        f"Left out. {why}" for why in report.left_out
    )

    for position, (title, view) in enumerate(report.views.items()):
        progress(position / len(report.views))
        caveats = [*map(str, view.notes), report.excluded]
        for row in in_rows(view.figures):
            size = 18 if len(view.finding) < 220 else 15 if len(view.finding) < 420 else 12
            words = [(line, size, _INK) for line in view.finding.splitlines()]
            slide = _slide(deck, title, _WORDS, words + [(text, 10, _GREY) for text in caveats])
            _add_figures(slide, row)
            slide.notes_slide.notes_text_frame.text = " ".join([view.method, *caveats])

    excluded = [f"{what}: {why}" if why else what for what, why in report.exclusions.to_numpy()]
    for start in range(0, len(excluded), _MOST_EXCLUSIONS):
        lines = [(line, 16, _INK) for line in excluded[start : start + _MOST_EXCLUSIONS]]
        _slide(deck, "Exclusions", (_MARGIN, _TOP, _TITLE[2], _WORDS[3]), lines)
    output = io.BytesIO()
    deck.save(output)
    return output.getvalue()


def _emu(inches: float) -> Any:
    return round(inches * _INCH)


def _slide(deck: Any, title: str, box: Box, paragraphs: Sequence[tuple[str, int, str]]) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[_PICTURE_LAYOUT])
    heading, unused_picture, words = slide.placeholders
    slide.shapes.element.remove(unused_picture.element)
    _fill(heading, _TITLE, [(title, 28, _BLUE)])
    _fill(words, box, paragraphs)
    return slide


def _fill(shape: Any, box: Box, paragraphs: Sequence[tuple[str, int, str]]) -> None:
    """Place a shape, and write paragraphs of (text, points, colour) in it."""
    from pptx.dml.color import RGBColor

    shape.left, shape.top, shape.width, shape.height = map(_emu, box)
    frame = shape.text_frame
    frame.word_wrap = True
    for position, (text, size, colour) in enumerate(paragraphs):
        paragraph = frame.add_paragraph() if position else frame.paragraphs[0]
        paragraph.space_after = size * _POINT // 3
        run = paragraph.add_run()
        run.text, run.font.size = text, size * _POINT
        run.font.color.rgb = RGBColor.from_string(colour)


def _add_figures(slide: Any, figures: Sequence[Figure]) -> None:
    start = _MARGIN + _SIDE + 0.2
    width, height = (_WIDTH - start - _MARGIN) / len(figures), _HEIGHT - _TOP - 1.25
    for position, figure in enumerate(figures):
        left = start + position * width
        picture = slide.shapes.add_picture(io.BytesIO(to_png(figure)), _emu(left), _emu(_TOP))
        # A picture is drawn at twice its size, which leaves room to enlarge it only a little.
        scale = min(_emu(width) / picture.width, _emu(height) / picture.height, 0.6)
        picture.width, picture.height = round(picture.width * scale), round(picture.height * scale)
        picture.left = _emu(left + width / 2) - picture.width // 2
        below = (left, _TOP + picture.height / _INCH + 0.05, width, 0.9)
        caption = slide.shapes.add_textbox(*map(_emu, below))
        _fill(caption, below, [(figure.title, 12, _INK), (figure.caption, 10, _GREY)])
