"""The Data page without a browser, with typing into its tables."""

import json

from streamlit.util import calc_hash

from tests.making import TEMPLATES
from tests.pages.driving import Dashboard

TDS = ("tds.csv", TEMPLATES["tds"].encode())
QDA = ("qda.csv", TEMPLATES["qda"].encode())


class DataPage(Dashboard):
    """AppTest cannot edit a table, so the edits are sent with each run, as a browser sends them."""

    def __init__(self, study=None):
        self.edits = {}
        super().__init__(study)

    def run(self, wait=True):
        shown = {table.proto.id for table in self.app.dataframe}
        self.edits = {table_id: rows for table_id, rows in self.edits.items() if table_id in shown}
        if not self.edits:
            super().run(wait)
            return
        states = self.app._tree.get_widget_states()
        for table_id, rows in self.edits.items():
            edits = {"edited_rows": rows, "added_rows": [], "deleted_rows": []}
            states.widgets.add(id=table_id, string_value=json.dumps(edits))
        self.app._page_hash = calc_hash(self.page)
        self.app._run(states)
        assert not self.app.exception, self.app.exception[0].message

    def table(self, column):
        """Return the last table that can be edited and has this column."""
        return [table for table in self.app.data_editor if column in table.value][-1]

    def edit(self, row, column, value):
        """Change a cell in the row whose first cell is `row`."""
        table = self.table(column)
        position = table.value.iloc[:, 0].tolist().index(row)
        self.edits.setdefault(table.proto.id, {}).setdefault(position, {})[column] = value
        self.run()

    def click(self, label, wait=True):
        """An import leads to the overview, and these tests go on with the Data page."""
        super().click(label, wait)
        if label == "Import":
            self.go("data", "Import")

    def imported(self, *files):
        self.go("data", "Import")
        self.upload(*files)
        self.click("Import")
        return self.visit.study

    @property
    def studies(self):
        return sorted(entry.name for entry in self.visit.store.studies())
