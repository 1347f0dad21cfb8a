"""Text and native tables that fit their place on a slide. Lengths are in points."""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.util import Emu, Pt

from tdscore.charts.pictures import printable

Rows = Sequence[Sequence[str]]
# In font sizes. Generous, since the reader's font may be wider than ours.
_LETTER_WIDTH, _LINE_HEIGHT, _PARAGRAPH_GAP = 0.53, 1.2, 0.5
_BOLD, _CAPITAL = 1.15, 1.25
_INSET, _CELL_INSET = 7.2, 4
_MOST_SPARE = 24
SMALLEST = 9
_LIGHT_STYLE = "{3B4B98B0-60AC-42C2-AFA5-B58CD77FA1E5}"


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @classmethod
    def of(cls, shape: Any) -> "Box":
        return cls(*(Emu(n).pt for n in (shape.left, shape.top, shape.width, shape.height)))

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def emu(self) -> tuple[Pt, Pt, Pt, Pt]:
        return Pt(self.left), Pt(self.top), Pt(self.width), Pt(self.height)

    def split_down(self, height: float) -> tuple["Box", "Box"]:
        """Return the top of this height, and the rest."""
        rest = replace(self, top=self.top + height, height=self.height - height)
        return replace(self, height=height), rest

    def split_across(self, width: float) -> tuple["Box", "Box"]:
        """Return the left of this width, and the rest."""
        rest = replace(self, left=self.left + width, width=self.width - width)
        return replace(self, width=width), rest

    def grid(self, n: int, columns: int) -> list["Box"]:
        rows = -(-n // columns)
        width, height = self.width / columns, self.height / rows
        places = (divmod(position, columns) for position in range(n))
        return [Box(self.left + c * width, self.top + r * height, width, height) for r, c in places]


@dataclass(frozen=True)
class Words:
    """A paragraph. `scale` is its size beside the box's main text."""

    text: str
    scale: float = 1.0
    bold: bool = False
    italic: bool = False

    def size(self, main: float) -> float:
        return max(SMALLEST, round(main * self.scale))


def n_lines(text: str, size: float, width: float) -> int:
    letters = max(1, int(width / (size * _LETTER_WIDTH)))
    widened = "".join("WW" if unicodedata.east_asian_width(c) in "WF" else c for c in text)
    return sum(len(textwrap.wrap(line, letters)) or 1 for line in widened.split("\n"))


def height_of(paragraphs: Sequence[Words], size: float, width: float) -> float:
    def own(words: Words) -> float:
        lines = n_lines(words.text, words.size(size), width - 2 * _INSET)
        return words.size(size) * (lines * _LINE_HEIGHT + _PARAGRAPH_GAP)

    return _INSET + sum(own(words) for words in paragraphs if words.text)


def fitting_size(paragraphs: Sequence[Words], box: Box, largest: int) -> int:
    sizes = range(largest, SMALLEST, -1)
    return next((s for s in sizes if height_of(paragraphs, s, box.width) <= box.height), SMALLEST)


def _cut_to_fit(paragraphs: Sequence[Words], box: Box) -> list[Words]:
    """Shorten the longest paragraphs. The slide's notes have them whole."""
    kept = list(paragraphs)
    while height_of(kept, SMALLEST, box.width) > box.height:
        longest = max(kept, key=lambda words: len(words.text))
        n_letters = len(longest.text) * 4 // 5
        shorter = f"{longest.text[:n_letters]}…" if n_letters > 20 else ""
        if not longest.text:
            break
        kept[kept.index(longest)] = replace(longest, text=shorter)
    return kept


def add_text(slide: Any, box: Box, paragraphs: Sequence[Words], largest: int) -> Any:
    """Write paragraphs at the largest size that fits, and return their shape."""
    shape = slide.shapes.add_textbox(*box.emu)
    frame, size = shape.text_frame, fitting_size(paragraphs, box, largest)
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    for position, words in enumerate(w for w in _cut_to_fit(paragraphs, box) if w.text):
        paragraph = frame.add_paragraph() if position else frame.paragraphs[0]
        paragraph.space_after = Pt(words.size(size) * _PARAGRAPH_GAP)
        _write(paragraph, words, size)
    return shape


def _write(paragraph: Any, words: Words, size: float) -> None:
    paragraph.text = printable(words.text)
    paragraph.font.size = Pt(words.size(size))
    for run in paragraph.runs:
        run.font.size = Pt(words.size(size))
        run.font.bold, run.font.italic = words.bold, words.italic


def _letters(text: str) -> float:
    """Return a text's width in ordinary letters."""
    return sum(_CAPITAL if letter.isupper() else 1 for letter in text)


def column_widths(rows: Rows, size: float) -> list[float]:
    """Return what each column needs for its cells on one line. A heading or a sentence may wrap."""
    widths = []
    for heading, *cells in zip(*rows, strict=True):
        words = (_BOLD * _letters(word) for word in heading.split())
        letters = max([2, *words, *(min(_letters(cell), 40) for cell in cells)])
        widths.append((letters + 1) * size * _LETTER_WIDTH + 2 * _CELL_INSET)
    return widths


def row_heights(rows: Rows, widths: Sequence[float], size: float) -> list[float]:
    def own(row: Sequence[str]) -> float:
        cells = zip(row, [widths[0] / _BOLD, *widths[1:]], strict=True)
        lines = max(n_lines(text, size, width - 2 * _CELL_INSET) for text, width in cells)
        return lines * size * _LINE_HEIGHT + _CELL_INSET

    return [own(row) for row in rows]


def add_table(
    slide: Any, box: Box, rows: Rows, widths: Sequence[float], *, has_headings: bool
) -> None:
    """Fill the box with a native table. `widths` are the columns' shares, in any unit."""
    needed = sum(widths)
    widths = [width * box.width / needed for width in widths]

    def fits(size: int) -> bool:
        is_narrow = not has_headings or sum(column_widths(rows, size)) <= box.width
        return is_narrow and sum(row_heights(rows, widths, size)) <= box.height

    size = next(filter(fits, range(18, SMALLEST, -1)), SMALLEST)
    heights = row_heights(rows, widths, size)
    spare = min(max(0.0, box.height - sum(heights)) / len(rows), _MOST_SPARE)
    frame = slide.shapes.add_table(len(rows), len(widths), *box.emu)
    table = frame.table
    table.first_row = has_headings
    frame.element.xpath(".//a:tableStyleId")[0].text = _LIGHT_STYLE
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for number, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        row.height = Pt(heights[number] + spare)
        for position, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            cell.margin_left = cell.margin_right = Pt(_CELL_INSET)
            cell.margin_top = cell.margin_bottom = Pt(_CELL_INSET / 2)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            paragraph = cell.text_frame.paragraphs[0]
            is_label = not number if has_headings else not position
            _write(paragraph, Words(text, bold=is_label), size)
            if has_headings and position:
                paragraph.alignment = PP_ALIGN.CENTER
