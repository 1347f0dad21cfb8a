"""Draw plots as charts that PowerPoint can edit."""

import io
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import xlsxwriter
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from tdscore.charts.pictures import printable
from tdscore.report.slides.plots import Axis, Plot, Series
from tdscore.report.slides.shapes import Box, Words, add_text, height_of

_TYPES = {
    "bar": XL_CHART_TYPE.BAR_STACKED,
    "column": XL_CHART_TYPE.COLUMN_STACKED,
    "line": XL_CHART_TYPE.LINE,
    "curve": XL_CHART_TYPE.XY_SCATTER_LINES_NO_MARKERS,
}
_UNSTACKED = {"bar": XL_CHART_TYPE.BAR_CLUSTERED, "column": XL_CHART_TYPE.COLUMN_CLUSTERED}
_KEY_SIZE = 12
_GRID = "#E4E8ED"


class _TextStaysText:
    """python-pptx would write a name such as "=1+1" into the chart's sheet as a formula."""

    _workbook_writer: Any

    @property
    def xlsx_blob(self) -> bytes:
        output = io.BytesIO()
        with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
            self._workbook_writer._populate_worksheet(book, sheet)
        return output.getvalue()


class _Categories(_TextStaysText, CategoryChartData):
    pass


class _Points(_TextStaysText, XyChartData):
    pass


def add_plots(slide: Any, box: Box, plots: Sequence[Plot]) -> None:
    """Fill the box with the plots. Several of them share one key."""
    if len(plots) > 1:
        box = _add_key(slide, box, {s.name: s.colour for p in plots for s in p.series if s.name})
    if len(plots) > 2 and len({(plot.along.title, plot.value.title) for plot in plots}) == 1:
        # Small panels have no room to repeat the axes' titles.
        line, box = box.split_down(22)
        titles = filter(None, [plots[0].value.title, plots[0].along.title.lower()])
        add_text(slide, replace(line, height=28), [Words(", by ".join(titles))], _KEY_SIZE)
        plots = [
            replace(p, along=replace(p.along, title=""), value=replace(p.value, title=""))
            for p in plots
        ]
    columns = 2 if len(plots) == 4 else min(len(plots), 3)
    for plot, place in zip(plots, box.grid(len(plots), columns), strict=True):
        _add_plot(slide, place, plot, is_alone=len(plots) == 1)


def _rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour.removeprefix("#"))


def _add_key(slide: Any, box: Box, colours: dict[str, str]) -> Box:
    """Return the room that is left below the key."""
    if not colours:
        return box
    whole = Words("".join(f"■■ {name}   " for name in colours))
    place, rest = box.split_down(height_of([whole], _KEY_SIZE, box.width))
    frame = slide.shapes.add_textbox(*place.emu).text_frame
    frame.word_wrap = True
    for name, colour in colours.items():
        swatch, label = frame.paragraphs[0].add_run(), frame.paragraphs[0].add_run()
        swatch.text, label.text = "■\u00a0", f"{printable(name)}   "
        swatch.font.size = label.font.size = Pt(_KEY_SIZE)
        swatch.font.color.rgb = _rgb(colour)
    return rest


def _data(plot: Plot) -> Any:
    data: Any = _Points() if plot.kind == "curve" else _Categories()
    if plot.kind != "curve":
        data.categories = map(printable, plot.categories)
    for series in plot.series:
        name = printable(series.name or ("Reference" if series.dash else plot.value.title))
        if plot.kind == "curve":
            points = data.add_series(name)
            for x, y in series.values.dropna().sort_index().items():
                points.add_data_point(x, y)
        else:
            values = series.values.reindex(plot.categories)
            data.add_series(name, [None if pd.isna(value) else value for value in values])
    return data


def _add_plot(slide: Any, box: Box, plot: Plot, *, is_alone: bool) -> None:
    has_bars = plot.kind in _UNSTACKED
    is_stacked = sum(len(series.values) for series in plot.series) > len(plot.categories)
    kind = _UNSTACKED[plot.kind] if has_bars and not is_stacked else _TYPES[plot.kind]
    chart = slide.shapes.add_chart(kind, *box.emu, _data(plot)).chart
    size = 12 if is_alone else 10
    if plot.kind == "bar":  # Every row must have room for its label.
        size = max(6, min(size, int((box.height - 80) / len(plot.categories) / 1.35)))
    chart.font.size = Pt(size)
    chart.has_title = bool(plot.title)
    if plot.title:
        _set_title(chart.chart_title, plot.title, 12, bold=True)
    _set_axis(chart.category_axis, plot.along, max(size, 10))
    _set_axis(chart.value_axis, plot.value, max(size, 10))
    chart.category_axis.has_major_gridlines = False
    chart.value_axis.major_gridlines.format.line.color.rgb = _rgb(_GRID)
    if has_bars:
        chart.plots[0].gap_width, chart.plots[0].overlap = 40, 100
    if plot.kind == "bar":
        chart.category_axis.reverse_order = True
        chart.value_axis.tick_label_position = XL_TICK_LABEL_POSITION.HIGH
    chart.plots[0].vary_by_categories = False
    for drawn, series in zip(chart.plots[0].series, plot.series, strict=True):
        (_style_bars if has_bars else _style_line)(drawn, series, plot)
    if has_bars and plot.intervals is not None:
        _add_intervals(chart, plot, plot.intervals)
    chart.has_legend = is_alone and any(series.name for series in plot.series)
    if chart.has_legend:
        _set_legend(chart, plot)


def _set_title(title: Any, text: str, size: int, *, bold: bool = False) -> None:
    run = title.text_frame.paragraphs[0].add_run()
    run.text, run.font.size, run.font.bold = printable(text), Pt(size), bold


def _set_axis(drawn: Any, axis: Axis, size: int) -> None:
    drawn.major_tick_mark = XL_TICK_MARK.NONE
    drawn.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    if axis.title:
        _set_title(drawn.axis_title, axis.title, size)
    if axis.domain:
        # PowerPoint counts its ticks from the minimum, so that has to be a round number.
        low, high = axis.domain[0], axis.domain[-1]
        step = 10 ** math.floor(math.log10((high - low) / 2 or 1))
        step = next(step * n for n in (1, 2, 5) if (high - low) / (step * n) <= 8)
        drawn.minimum_scale, drawn.maximum_scale = math.floor(low / step) * step, high
        drawn.major_unit = step
    if axis.is_percent:
        drawn.tick_labels.number_format = "0%"
        drawn.tick_labels.number_format_is_linked = False


def _set_legend(chart: Any, plot: Plot) -> None:
    legend, [element] = chart.legend, chart.element.xpath(".//c:legend")
    legend.position, legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    legend.font.size = Pt(_KEY_SIZE)
    unnamed = [number for number, series in enumerate(plot.series) if not series.name]
    for number in reversed(unnamed):
        entry = f'<c:idx val="{number}"/><c:delete val="1"/>'
        element.insert(1, parse_xml(f"<c:legendEntry {nsdecls('c')}>{entry}</c:legendEntry>"))


def _style_line(drawn: Any, series: Series, plot: Plot) -> None:
    line = drawn.format.line
    line.color.rgb = _rgb(series.colour)
    line.width = Pt(1 if series.dash else 2)
    if series.dash:
        line.dash_style = MSO_LINE.DASH if series.dash > 2 else MSO_LINE.SQUARE_DOT


def _style_bars(drawn: Any, series: Series, plot: Plot) -> None:
    drawn.format.fill.solid()
    drawn.format.fill.fore_color.rgb = _rgb(series.colour)
    drawn.invert_if_negative = False
    for number, category in enumerate(plot.categories):
        if plot.labels.get(category) and category in series.values.index:
            label = drawn.points[number].data_label
            _set_title(label, plot.labels[category], 10)
            label.position = XL_LABEL_POSITION.OUTSIDE_END


def _add_intervals(chart: Any, plot: Plot, intervals: pd.DataFrame) -> None:
    limits = intervals.reindex(plot.categories)
    for categories, series in zip(chart.element.xpath(".//c:ser/c:cat"), plot.series, strict=True):
        values = series.values.reindex(plot.categories)
        bars = _error_bars(plus=limits["upper"] - values, minus=values - limits["lower"])
        categories.addprevious(bars)


def _error_bars(**sides: pd.Series) -> Any:
    """python-pptx has no call for them."""
    xml = '<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="1"/>'
    for side, lengths in sides.items():
        finite = lengths.fillna(0)
        points = "".join(f'<c:pt idx="{n}"><c:v>{v}</c:v></c:pt>' for n, v in enumerate(finite))
        count = f'<c:ptCount val="{len(lengths)}"/>'
        xml += f"<c:{side}><c:numLit>{count}{points}</c:numLit></c:{side}>"
    return parse_xml(f"<c:errBars {nsdecls('c')}>{xml}</c:errBars>")
