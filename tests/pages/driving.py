"""The dashboard without a browser, through Streamlit's AppTest."""

import re
import time

import pyarrow as pa
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from pages.widgets.navigation import PAGES


class Dashboard:
    """One visitor. `AppTest.switch_page` would skip app.py, so the page is chosen by its hash."""

    def __init__(self, study=None):
        self.app = AppTest.from_string("import app\napp.main()", default_timeout=120)
        self.page = "data"
        self.run()
        if study is not None:
            self.visit.store.create(study)
            self.run()

    @property
    def visit(self):
        return self.app.session_state["visit"]

    def run(self, wait=True):
        self.app._page_hash = calc_hash(self.page)
        self.app.run()
        while wait and self.is_busy:
            time.sleep(0.1)
            self.app.run()
        assert not self.app.exception, self.app.exception[0].message

    @property
    def is_busy(self):
        return bool(self.app.get("progress"))

    def go(self, page, tab=None, wait=True):
        if page != self.page:  # A browser drops the query with the page.
            self.app.query_params.clear()
        self.page = page
        if tab:
            self.app.session_state[f"tabs/{page}"] = tab
        self.run(wait)
        assert self.app.title[0].value == PAGES[page].title

    def walk(self, pages=PAGES):
        """Open every tab of every page in turn."""
        for page in pages:
            self.go(page)
            for tab in [tab.label for tab in self.app.tabs] or [None]:
                self.go(page, tab)
                yield page, tab

    def widget(self, label):
        widgets = (e for e in self.app if hasattr(e, "set_value") and hasattr(e, "label"))
        return min((e for e in widgets if e.label.startswith(label)), key=lambda e: len(e.label))

    def set(self, label, value, wait=True):
        self.widget(label).set_value(value)
        self.run(wait)

    def click(self, label, wait=True):
        next(button for button in self.app.button if button.label.startswith(label)).click()
        self.run(wait)

    def upload(self, *files):
        self.app.file_uploader[0].set_value(
            [(name, content, "text/plain") for name, content in files]
        )
        self.run()

    @property
    def words(self):
        kinds = ("markdown", "text", "caption", "info", "warning", "error", "success")
        shown = " ".join(element.value for kind in kinds for element in self.app.get(kind))
        plain = re.sub(r"(?<!\\)(:(primary|gray)\[|\*\*|\])", "", shown)
        return plain.replace("\\", "").replace("\u2060", "")

    @property
    def charts(self):
        return self.app.get("vega_lite_chart")

    def table(self, title):
        """Unfold a table by its name, and return it."""
        pills = (one for one in self.app.pills if any(title in option for option in one.options))
        next(pills).set_value(title)
        self.run()
        return self.app.dataframe[0].value

    def rows_sent(self):
        drawn = [dataset.data.data for chart in self.charts for dataset in chart.proto.datasets]
        in_tables = sum(len(table.value) for table in self.app.dataframe)
        return in_tables + sum(pa.ipc.open_stream(data).read_all().num_rows for data in drawn)
