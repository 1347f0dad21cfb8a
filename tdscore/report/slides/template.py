"""The company's template: checked, emptied of its slides, and measured for where things can go."""

import base64
import binascii
import io
import zipfile
from dataclasses import dataclass
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from tdscore.data import DataError, require
from tdscore.data.files import MB
from tdscore.report.slides.shapes import Box

MOST_MEGABYTES = 20
_MOST_UNPACKED_MEGABYTES, _MOST_XML_MEGABYTES, _MOST_KEPT_MEGABYTES = 60, 10, 5
_MOST_PARTS = 2000
_TOO_LARGE = "The template is too large. Delete its slides, or compress its pictures, and save it."
_DAMAGED = (
    "The template is damaged, or is not a PowerPoint file. Open it in PowerPoint, and save it as "
    ".pptx or .potx without a password or macros."
)
_TYPES = "[Content_Types].xml"
_PRESENTATION, _TEMPLATE = b"presentationml.presentation.main", b"presentationml.template.main"
_FOOTERS = (PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
_TITLE_ONLY = 5


@dataclass(frozen=True)
class Canvas:
    """An empty deck, the layout that its slides take, and the room for a title and below it."""

    deck: Any
    layout: Any
    title: Box
    body: Box

    @property
    def footers(self) -> list[Any]:
        """The layout's footer and slide number, which show only on a slide that has a copy."""
        shown = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER)
        return [p.element for p in self.layout.placeholders if p.placeholder_format.type in shown]


def kept_template(content: bytes) -> str:
    """Check an uploaded .pptx or .potx, and return it without its slides, as a study keeps it."""
    output = io.BytesIO()
    _opened(content).deck.save(output)
    require(output.tell() <= _MOST_KEPT_MEGABYTES * MB, _TOO_LARGE)
    return base64.b64encode(output.getvalue()).decode()


def canvas_of(template: str) -> Canvas:
    """Open a kept template, or with "" the plain one. It may come from anyone's study file."""
    if not template:
        return _plain()
    try:
        return _opened(base64.b64decode(template))
    except binascii.Error as error:
        raise DataError(_DAMAGED) from error


def _plain() -> Canvas:
    deck = Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    layout: Any = deck.slide_layouts[_TITLE_ONLY]
    for other in [other for other in deck.slide_layouts if other != layout]:
        deck.slide_layouts.remove(other)
    title = _title_of(layout)
    title.left, title.top, title.width, title.height = Box(36, 18, 888, 62).emu
    style = title.element.xpath("p:txBody/a:lstStyle")[0]
    look = '<a:defRPr sz="2600" b="1"><a:solidFill><a:srgbClr val="005C91"/></a:solidFill>'
    style.append(parse_xml(f'<a:lvl1pPr {nsdecls("a")} algn="l">{look}</a:defRPr></a:lvl1pPr>'))
    _, date, footer, number = layout.placeholders
    layout.shapes.element.remove(date.element)
    layout.shapes.element.remove(footer.element)
    number.left, number.top, number.width, number.height = Box(864, 516, 60, 20).emu
    return Canvas(deck, layout, Box.of(title), Box(36, 80, 888, 436))


def _opened(content: bytes) -> Canvas:
    require(len(content) <= MOST_MEGABYTES * MB, _TOO_LARGE)
    try:
        deck = Presentation(_as_presentation(content))
        for slide in deck.element.xpath("p:sldIdLst/p:sldId"):
            deck.part.drop_rel(slide.rId)
        # Custom shows and sections list slides too.
        for listed in deck.element.xpath("p:sldIdLst/* | p:custShowLst | p:extLst"):
            listed.getparent().remove(listed)
        return _measured(deck)
    except DataError:
        raise
    except Exception as error:  # zipfile, lxml and python-pptx each fail in ways of their own.
        raise DataError(_DAMAGED) from error


def _as_presentation(content: bytes) -> io.BytesIO:
    """Turn a .potx into a .pptx, which differs only in the type that it declares."""
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as given, zipfile.ZipFile(output, "w") as copy:
        parts = given.infolist()
        require(len(parts) <= _MOST_PARTS, _TOO_LARGE)
        unpacked = sum(part.file_size for part in parts)
        require(unpacked <= _MOST_UNPACKED_MEGABYTES * MB, _TOO_LARGE)
        markup = sum(p.file_size for p in parts if p.filename.endswith((".xml", ".rels")))
        require(markup <= _MOST_XML_MEGABYTES * MB, _TOO_LARGE)
        for part in parts:
            with given.open(part) as stream:
                own = stream.read(part.file_size)
            if part.filename == _TYPES:
                own = own.replace(_TEMPLATE, _PRESENTATION)
                require(_PRESENTATION in own, _DAMAGED)
            copy.writestr(part.filename, own)
    return output


def _title_of(layout: Any) -> Any:
    titles = (p for p in layout.placeholders if p.placeholder_format.type == PP_PLACEHOLDER.TITLE)
    return next((title for title in titles if title.height), None)


def _measured(deck: Any) -> Canvas:
    """Take the barest layout that has a title at its top."""
    height = deck.slide_height.pt
    layouts = [
        layout
        for master in deck.slide_masters
        for layout in master.slide_layouts
        if (title := _title_of(layout)) is not None
        and Box.of(title).bottom < 0.35 * height
        and title.width > deck.slide_width / 2
    ]
    require(layouts, "The template has no layout with a title at its top. Add “Title Only” to it.")

    def n_contents(layout: Any) -> int:
        return len([p for p in layout.placeholders if p.placeholder_format.type not in _FOOTERS])

    layout = min(layouts, key=n_contents)
    title = Box.of(_title_of(layout))
    placed = (s for s in (*layout.shapes, *layout.slide_master.shapes) if s.top is not None)
    feet = [Box.of(shape).top for shape in placed if Box.of(shape).top > 0.8 * height]
    bottom = min([0.95 * height, *feet]) - 2
    width = max(title.width, deck.slide_width.pt - 2 * title.left)
    return Canvas(deck, layout, title, Box(title.left, title.bottom, width, bottom - title.bottom))
