"""The report as one web page that needs no network."""

from importlib.resources import files

import jinja2
import pandas as pd

from tdscore.charts.live import made_live
from tdscore.charts.pictures import vega_script
from tdscore.data import Progress
from tdscore.report.content import Report
from tdscore.report.tables import in_words

_MOST_ROWS, _MOST_COLUMNS = 60, 20


def to_html(report: Report, progress: Progress) -> bytes:
    progress(0)
    source = files("tdscore.report").joinpath("report.html.j2").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        report=report,
        vega=vega_script().replace("</script", r"<\/script"),
        most_rows=_MOST_ROWS,
        most_columns=_MOST_COLUMNS,
        as_html=_as_html,
        made_live=made_live,
    )
    return page.encode()


def _as_html(name: str, table: pd.DataFrame) -> str:
    shown = in_words(name, table.iloc[:_MOST_ROWS, :_MOST_COLUMNS])
    return shown.to_html(index=False, border=0, escape=True)
