"""One uploaded file: how it is proposed to be read, a preview, and the analyst's corrections."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.server.cache import Shelf
from pages.server.visit import current
from pages.widgets import page, text
from pages.widgets.bound import Bound
from tdscore.data import KINDS, DataError, Source
from tdscore.readers import (
    LAYOUT_LABELS,
    LAYOUT_ROLES,
    VALUE_COLUMNS,
    DataFile,
    Options,
    Plan,
    open_file,
    propose,
    read_source,
)
from tdscore.readers.text import ENCODINGS

_MOST_COLUMNS_TO_PICK = 300
_ROLE_LABELS = {
    "panelist": "Panelist or consumer",
    "score": "Score or liking",
    "duration": "Trial length",
}


class Upload:
    """Corrections are kept by upload and sheet, and whatever is not corrected is proposed anew."""

    def __init__(self, upload: UploadedFile) -> None:
        self._upload = upload
        self._shelf = Shelf(current().workspace.id, "uploads", upload.file_id)

    def _corrections(self, sheet: str | None) -> dict[str, Any]:
        everything = st.session_state.setdefault("corrections", {})
        return everything.setdefault((self._upload.file_id, sheet), {})

    def _controls(self, sheet: str | None, proposed: dict[str, Any]) -> Bound:
        corrections = self._corrections(sheet)

        def put(name: str, value: Any) -> None:
            if name in ("kind", "layout"):  # Roles belong to a layout, and a layout to a kind.
                kind = corrections.get("kind", proposed.get("kind"))
                corrections.clear()
                corrections["kind"] = kind
            elif name.startswith("role ") and value:
                corrections.update(
                    {
                        r: None
                        for r, column in corrections.items()
                        if r.startswith("role ") and column == value
                    }
                )
                corrections.pop("values", None)
            corrections[name] = value

        return Bound(f"{self._upload.file_id}/{sheet}", (proposed | corrections).get, put)

    def _file(self) -> DataFile:
        encoding = self._corrections(None).get("encoding")
        return self._shelf.once(encoding, lambda: open_file(self._upload, encoding))

    def _plan(self, sheet: str | None, products: Sequence[str]) -> Plan:
        said = self._corrections(sheet or "")
        options = {
            option.name: said[option.name] for option in fields(Options) if option.name in said
        }
        if said.get("is_reversed"):
            options["reverse"] = (said.get("lowest", 1.0), said.get("highest", 9.0))
        columns = {
            name.removeprefix("role "): column
            for name, column in said.items()
            if name.startswith("role ")
        }
        return self._shelf.once(
            repr((self._file().encoding, sheet, said, products)),
            lambda: propose(
                self._file(),
                kind=said.get("kind"),
                sheet=sheet,
                layout=said.get("layout"),
                columns=columns,
                values=said.get("values") or None,
                products=products or None,
                options=Options(**options),
            ),
        )

    def _read(self, plan: Plan) -> Source:
        return self._shelf.once(
            repr((self._file().encoding, plan)), lambda: read_source(self._file(), plan)
        )

    def _sheets(self) -> list[str]:
        names, chosen = list(self._file().tables), self._corrections(None).get("sheets")
        if len(names) == 1 or chosen:
            return chosen or names
        try:
            return [propose(self._file()).sheet]
        except DataError:
            return names[:1]

    def products(self) -> list[str]:
        """The products that this file names, which tell a liking matrix's rows from its columns."""
        try:
            plans = [self._plan(sheet, ()) for sheet in self._sheets()]
            return [
                name
                for plan in plans
                if plan.kind != "liking"
                for name in self._read(plan).data.products
            ]
        except DataError:
            return []

    def show(self, products: Sequence[str]) -> list[Source | None]:
        """Return what each chosen sheet gives, or None for one that cannot be read."""
        st.markdown(f"**{text.literal(self._upload.name)}**")
        try:
            file = self._file()
        except DataError as refusal:
            text.error(refusal)
            if "encoding" in str(refusal):
                self._encoding_picker()
            return [None]
        if len(file.tables) > 1:
            self._controls(None, {"sheets": self._sheets()}).multiselect(
                "sheets", "Sheets to import", list(file.tables)
            )
        return [self._show_sheet(file, sheet, products) for sheet in self._sheets()]

    def _show_sheet(self, file: DataFile, sheet: str, products: Sequence[str]) -> Source | None:
        plan = source = None
        with st.container(gap="xsmall"):
            try:
                plan = self._plan(sheet, products)
                for question in plan.questions:
                    st.warning(text.message(question), icon=":material/help:")
                source = self._read(plan)
                st.success(
                    f"{KINDS[plan.kind].label}: {source.data.describe()}.", icon=":material/check:"
                )
                for note in source.data.notes:
                    text.caption(note)
            except DataError as refusal:
                text.error(refusal)
        st.dataframe(file.tables[sheet].preview(5), placeholder="")
        in_doubt = source is None or bool(plan and plan.questions) or bool(self._corrections(sheet))
        with st.expander(
            "Layout and column roles", in_doubt, icon=":material/tune:", type="compact"
        ):
            self._correct(file, sheet, plan)
        return source

    def _encoding_picker(self) -> None:
        encodings = {name: name or "Detected" for name in (None, *ENCODINGS)}
        self._controls(None, {}).select(
            "encoding",
            "Text encoding",
            encodings,
            help="Change it if names in the preview look garbled.",
        )

    def _correct(self, file: DataFile, sheet: str, plan: Plan | None) -> None:
        proposed: dict[str, Any] = {"lowest": 1.0, "highest": 9.0}
        if plan:
            proposed |= {"kind": plan.kind, "layout": plan.layout, "values": plan.values}
            proposed |= {f"role {role}": column for role, column in plan.columns.items()}
        controls, columns = self._controls(sheet, proposed), file.tables[sheet].columns
        unknown: dict[Any, str] = {} if plan else {None: "(choose)"}
        with page.row():
            kind = controls.select(
                "kind", "Kind of data", unknown | {k: KINDS[k].label for k in LAYOUT_ROLES}
            )
            layouts = {name: LAYOUT_LABELS[name] for name in LAYOUT_ROLES.get(kind, ())}
            layout = controls.select("layout", "Layout", unknown | layouts)
            if not sheet:
                self._encoding_picker()
        if not layout:
            return
        taken = [*(plan.columns.values() if plan else ())]
        offered = list(dict.fromkeys([*columns[:_MOST_COLUMNS_TO_PICK], *taken]))
        with page.row():
            for role in LAYOUT_ROLES[kind][layout]:
                label = _ROLE_LABELS.get(role, role.capitalize())
                controls.select(
                    f"role {role}", label, {None: "(none)", **{c: c for c in offered}}, width=170
                )
        if layout in VALUE_COLUMNS and len(columns) <= _MOST_COLUMNS_TO_PICK:
            controls.multiselect(
                "values", VALUE_COLUMNS[layout], [c for c in columns if c not in taken]
            )
        with page.row():
            _options(controls, kind, layout)


def _options(controls: Bound, kind: str, layout: str) -> None:
    if kind in ("tds", "tl"):
        units = {None: "Detected", "seconds": "Seconds", "milliseconds": "Milliseconds"}
        controls.select("time_unit", "Time unit", units, width=170)
        if layout == "clicks":
            controls.number(
                "duration", "Seconds a trial, where there is no stop", 0.1, optional=True, width=280
            )
        elif layout != "intervals":
            controls.toggle("fixed_length", "Every trial runs to the last time column")
    if kind == "qda":
        controls.select(
            "day_first",
            "Dates",
            {None: "Detected", True: "Day first", False: "Month first"},
            width=170,
        )
    if kind in ("tl", "liking") and controls.toggle("is_reversed", "Low scores mean liked"):
        controls.number("lowest", "The scale runs from", step=1.0, width=170)
        controls.number("highest", "to", step=1.0, width=170)
