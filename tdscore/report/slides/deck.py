"""Lay a report out as slides: the summary, each part, and the appendix."""

import io
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from math import ceil
from typing import Any

import pandas as pd
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Pt

from tdscore.charts.figure import Figure, in_rows
from tdscore.charts.pictures import printable
from tdscore.data import Progress
from tdscore.report.content import Line, Part, Report
from tdscore.report.slides import shapes
from tdscore.report.slides.figures import Drawing
from tdscore.report.slides.long_tables import in_pages, is_tall, row_names
from tdscore.report.slides.shapes import Box, Words, add_table, add_text, height_of
from tdscore.report.slides.template import Canvas, canvas_of
from tdscore.report.tables import in_words

_SIDE = 0.29
_WIDE = 2.1
_LINE_SHARES = (0.24, 0.76)
_SMALLEST_LINE, _SMALLEST_CELL = 11, 10
_FEWEST_ROWS, _MOST_ROWS = 3, 60
_LONGEST_LINE = 900


def to_slides(report: Report, progress: Progress) -> bytes:
    """Write the deck. A finding stands beside its figure or table, and its method in the notes."""
    canvas = canvas_of(report.template)
    about = canvas.deck.core_properties
    about.title = printable(report.title)[:255]
    about.author = about.last_modified_by = about.comments = ""
    _add_summary(canvas, report)
    for position, part in enumerate(report.parts):
        progress(position / len(report.parts))
        rows = in_rows(part.view.draw()) or [[]]
        slides = _on_slides(rows[:1] if report.brief else rows)
        claiming = _with_the_claim(slides, part.title)
        for number, row in enumerate(slides):
            title = part.title if number == claiming else part.name
            _add_figures(canvas, part, title, row, with_notes=number in (0, claiming))
        if not report.brief:
            _add_first_table(canvas, part)
    excluded = [(what, why or "Excluded.") for what, why in report.exclusions.to_numpy()]
    made = ("Methods", f"In each slide's notes. Made with tdscore on {report.date}.")
    lines = [*report.appendix, *([] if report.brief else excluded), made]
    for page in _pages(lines, canvas.body):
        slide = _slide(canvas, "Appendix: the data, and what was left out")
        add_table(slide, canvas.body, page, _LINE_SHARES, has_headings=False)
    output = io.BytesIO()
    canvas.deck.save(output)
    return output.getvalue()


def _on_slides(rows: Sequence[list[Figure]]) -> list[list[Figure]]:
    slides: list[list[Figure]] = []
    for row in rows:
        if len(row) == 1 or any(map(is_tall, row)):
            slides += [[page] for figure in row for page in in_pages(figure)]
        else:
            slides.append(row)
    return slides


def _with_the_claim(slides: Sequence[Sequence[Figure]], claim: str) -> int:
    """Find the slide that shows it: the first, or that of a shared table which has its row."""

    def longest_named(row: Sequence[Figure]) -> int:
        return max(
            (len(name) for one in row for name in row_names(one) if name in claim), default=0
        )

    return max(range(len(slides)), key=lambda number: longest_named(slides[number]))


def _slide(canvas: Canvas, title: str, notes: Sequence[str] = ()) -> Any:
    slide = canvas.deck.slides.add_slide(canvas.layout)
    for unused in [shape for shape in slide.placeholders if shape != slide.shapes.title]:
        slide.shapes.element.remove(unused.element)
    slide.shapes.element.extend(map(deepcopy, canvas.footers))
    for number, shape in enumerate(slide.shapes, 2):  # The copies bring the layout's ids.
        shape.element.xpath(".//p:cNvPr")[0].set("id", str(number))
    run = slide.shapes.title.text_frame.paragraphs[0].add_run()
    run.text = " ".join(printable(title).split())
    room = replace(canvas.title, height=canvas.title.height + 12, width=canvas.title.width * 0.95)
    run.font.size = Pt(shapes.fitting_size([Words(run.text)], room, 24))
    if any(notes) and (frame := slide.notes_slide.notes_text_frame) is not None:
        frame.text = printable("\n".join(filter(None, notes)))
    return slide


def _pages(lines: Sequence[Line], box: Box) -> list[list[Line]]:
    """Share lines out evenly among as few slides as hold them."""
    lines = [(label[:200], _shortened(words)) for label, words in lines]
    widths = [share * box.width for share in _LINE_SHARES]
    return [
        lines[rows]
        for rows in _shares(shapes.row_heights(lines, widths, _SMALLEST_LINE), box.height)
    ]


def _shortened(words: str) -> str:
    return words if len(words) <= _LONGEST_LINE else f"{words[:_LONGEST_LINE]}…"


def _shares(heights: Sequence[float], room: float) -> list[slice]:
    n = len(heights)
    for n_pages in range(max(1, ceil(sum(heights) / room)), n):
        pages = [slice(n * page // n_pages, n * (page + 1) // n_pages) for page in range(n_pages)]
        if all(sum(heights[page]) <= room for page in pages):
            return pages
    return [slice(row, row + 1) for row in range(n)]


def _add_summary(canvas: Canvas, report: Report) -> None:
    body = canvas.body
    words = [Words("Recommendation", bold=True), Words(report.recommendation)]
    needed = min(max(height_of(words, 15, body.width), 70), body.height / 2.5)
    above, below = body.split_down(body.height - needed - 8)
    for number, page in enumerate(_pages(report.summary, above)):
        slide = _slide(
            canvas, f"{report.title}: summary", ["" if number else report.recommendation]
        )
        add_table(slide, body if number else above, page, _LINE_SHARES, has_headings=False)
        if not number:
            shape = add_text(slide, below.split_down(8)[1], words, 15)
            shape.line.color.theme_color = MSO_THEME_COLOR.ACCENT_1


def _part_slide(canvas: Canvas, part: Part, title: str) -> Any:
    view = part.view
    return _slide(canvas, title, [part.comment, view.evidence, view.method, *map(str, view.notes)])


def _words(part: Part, title: str, *, with_notes: bool) -> list[Words]:
    words = [Words(part.name if part.name != title else "", 0.7, bold=True)]
    sentences = part.view.outcome.further if title == part.title else [part.view.finding]
    words += map(Words, sentences)
    if with_notes:
        words.append(Words(part.comment and f"Comment: {part.comment}", 0.9, italic=True))
        words += [Words(note, 0.62) for note in (part.view.evidence, *part.notes)]
    return words


def _add_figures(
    canvas: Canvas, part: Part, title: str, figures: Sequence[Figure], *, with_notes: bool
) -> None:
    """Add a slide of figures. The words stand beside one, and above two or a wide one."""
    body, words = canvas.body, _words(part, title, with_notes=with_notes)
    if figures and figures[0].title.startswith(part.name):  # The figure's own title names it.
        words = [own for own in words if own.text != part.name]
    top, below = body.split_down(min(height_of(words, 15, body.width), body.height / 3))
    side, beside = body.split_across(body.width * _SIDE)
    rooms = below.grid(len(figures), len(figures)) if len(figures) > 1 else [beside]
    drawings = [Drawing.of(figure, room) for figure, room in zip(figures, rooms, strict=False)]
    slide = _part_slide(canvas, part, title)
    if len(drawings) > 1 or any((drawing.aspect or 0) > _WIDE for drawing in drawings):
        add_text(slide, top, words, 15)
        rooms = below.grid(len(drawings), len(drawings))
    else:
        add_text(slide, side if drawings else body, words, 18)
    for drawing, room in zip(drawings, rooms, strict=False):
        drawing.add_to(slide, room)


def _add_first_table(canvas: Canvas, part: Part) -> None:
    """Show a view's first table if it is crossed or lettered, and fits. The workbook has all."""
    name, table = next(iter(part.view.tables.items()), ("", pd.DataFrame()))
    is_one_of_many = bool(part.item.section.repeats) and part.item.kept is None
    is_to_present = table.index.name or "Letters" in table.columns
    if not is_to_present or is_one_of_many or not _FEWEST_ROWS <= len(table) <= _MOST_ROWS:
        return
    shown = in_words(name, table)
    headings, cells = [str(column) for column in shown.columns], shown.to_numpy().tolist()
    widths = shapes.column_widths([headings, *cells], _SMALLEST_CELL)
    words = [Words(name if name != part.item.section.title else "", bold=True)]
    words.append(Words(part.view.finding, 0.9))
    top, room = canvas.body.split_down(height_of(words, 14, canvas.body.width))
    first, *heights = shapes.row_heights([headings, *cells], widths, _SMALLEST_CELL + 1)
    pages = _shares(heights, room.height - first)
    if sum(widths) > room.width * 1.1:
        return
    for page in pages:
        slide = _part_slide(canvas, part, part.name)
        add_text(slide, top, words, 14)
        add_table(slide, room, [headings, *cells[page]], widths, has_headings=True)
