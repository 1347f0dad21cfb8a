"""The widgets of a page's declared settings."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.server.runner import PageRunner, Pending
from pages.server.visit import current
from pages.widgets import text
from pages.widgets.bound import Bound
from pages.widgets.page import row
from tdscore.data import DataError, spoken
from tdscore.sections import (
    Choice,
    Context,
    Control,
    Conventions,
    Number,
    Settings,
    Several,
    Slider,
    Toggle,
    Weights,
)
from tdscore.sections.context import fitting, label_of
from tdscore.sections.controls import Labels
from tdscore.sections.settings import as_json, merged

_EVERYWHERE = ("product", "control")
"""The choices that follow the analyst from page to page, as the data sets do."""
_USUAL_WIDTH, _DATA_WIDTH, _MENU_WIDTH = 190, 160, 380


class PageSettings:
    """A topic's settings. Each browser tab has its own, and the study keeps the latest.

    `values` are what the widgets show, so the page never computes with anything else. `drawn` has
    the values of the widgets that stand above on the tab. A `place` tells a dialog's widgets apart.
    """

    def __init__(
        self, settings_type: type[Settings], drawn: dict[Any, Any] | None = None, place: str = ""
    ) -> None:
        self._visit, self._page = current(), settings_type.PAGE
        self.values: Any = settings_type.saved_in(self._visit.choices)
        self.prefix = f"{self._visit.entry.id}/{self._page}{place}"
        self._bound = Bound(self.prefix, lambda name: getattr(self.values, name), self.put)
        self._drawn = {} if drawn is None else drawn
        self._study = self._visit.with_settings()

    def put(self, name: str, value: Any) -> None:
        if name in self.values.SHARED:
            seen, wanted = as_json(getattr(self.values, name)), as_json(value)
            self.update(name, lambda now: merged(seen, wanted, as_json(getattr(now, name))))
        elif name in _EVERYWHERE:
            text.attempt(self._visit.choose_everywhere, name, value)
        else:
            text.attempt(self._visit.choose, name, {self._page: value})

    def update(self, name: str, make: Callable[[Any], Any]) -> None:
        """Change a shared setting. `make` gets the page's settings as the study has them now."""
        text.attempt(self._visit.change_setting, type(self.values), name, make)

    @property
    def runner(self) -> PageRunner:
        state = st.session_state
        tab = state.setdefault("tab_id", object())
        return PageRunner(self._visit, (tab, self._page, state.get("slot")))

    @property
    def context(self) -> Context:
        return Context(self._study, self.runner, self.values.datasets)

    def show(
        self, names: Sequence[str], needs: Sequence[str] = (), follows: Sequence[str] = ()
    ) -> None:
        """Draw in one row the widgets that the tab lacks so far, with a picker for each need.

        `follows` names those of the study's `Conventions`.

        A setting whose options cannot be had is passed over, and its reason is raised last. So the
        widget that caused the trouble is always there to undo it.
        """
        usual = [picker for need in needs if (picker := self._dataset_picker(need))]
        expert: list[Callable[[], Any]] = []
        troubles = []
        for name in (*names, *follows):
            owner = PageSettings(Conventions, self._drawn) if name in follows else self
            try:
                owner.values, labels = owner.values.fitted(name, self.context)
            except (DataError, Pending) as trouble:
                troubles.append(trouble)
                continue
            control = owner.values.controls()[name]
            if labels is not None and owner._is_new(name) and control.offers_a_choice(labels):
                widget = partial(owner._widget, name, control, labels, self.context)
                (expert if control.expert else usual).append(widget)
        if usual or expert:
            _show_row(usual, expert)
        if troubles:
            raise troubles[0]

    def _is_new(self, name: str) -> bool:
        """Return whether a setting has no widget yet, and note that it gets one.

        Topics share the widget of a choice that follows the analyst, unless one cannot take it.
        """
        value, is_new = getattr(self.values, name), (self._page, name) not in self._drawn
        self._drawn[self._page, name] = value
        if name in _EVERYWHERE and name in self._drawn:
            return is_new and self._drawn[name] != value
        self._drawn[name] = value
        return is_new

    def _dataset_picker(self, need: str) -> Callable[[], Any] | None:
        names = fitting(self._study.datasets, need)
        if len(names) < 2 or need in self._drawn:
            return None
        self._drawn[need] = self.context.name_of(need)
        picker = Bound(
            f"{self.prefix}/datasets",
            self.values.datasets.get,
            lambda need, name: text.attempt(self._visit.choose_datasets, {need: name}),
        )
        options = {name: spoken(name) for name in names}
        return partial(picker.select, need, f"{label_of(need)} data", options, width=_DATA_WIDTH)

    def _widget(self, name: str, control: Control, labels: Labels, context: Context) -> None:
        bound, label = self._bound, control.label
        if control.names:
            labels = {value: context.titles.get(words, words) for value, words in labels.items()}
        looks: dict[str, Any] = {"help": control.help}
        if not control.expert and not isinstance(control, Toggle):
            looks["width"] = control.width or _USUAL_WIDTH
        if isinstance(control, Number | Several) and control.placeholder:
            hint = control.placeholder
            looks["placeholder"] = hint(context, self.values) if callable(hint) else hint
        match control:
            case Toggle():
                bound.toggle(name, label, **looks)
            case Slider():
                looks |= {"step": control.step, "format": control.format}
                bound.slider(name, label, control.lowest, control.highest, **looks)
            case Number(of_each=need) if need:
                self._number_of(name, context.name_of(need)).number_or_none(name, label, **looks)
            case Number() if getattr(type(self.values)(), name) is None:
                bound.number_or_none(name, label, control.lowest, control.highest, **looks)
            case Number():
                looks["step"] = control.step
                bound.number(name, label, control.lowest, control.highest, **looks)
            case Choice():
                bound.select(name, label, labels, **looks)
            case Several():
                bound.multiselect(name, label, labels, max_selections=control.most, **looks)
            case Weights():
                self._weights(name, control, labels)

    def _number_of(self, name: str, dataset: str) -> Bound:
        """Bind one data set's number in a shared setting that has one for each."""

        def with_number(number: float | None, now: Settings) -> dict[str, float]:
            numbers = getattr(now, name) | {dataset: number}
            return {own: value for own, value in numbers.items() if value is not None}

        return Bound(
            f"{self.prefix}/{dataset}",
            lambda _: getattr(self.values, name).get(dataset),
            lambda _, number: self.update(name, partial(with_number, number)),
        )

    def _weights(self, name: str, control: Weights, labels: Labels) -> None:
        weights = getattr(self.values, name)
        # Those of another data set's options are not in use, but are still the analyst's.
        kept = getattr(type(self.values).saved_in(self._visit.choices), name)
        bound = Bound(
            f"{self.prefix}/{name}",
            lambda option: float(weights.get(option, control.usual)),
            lambda option, weight: self.put(name, kept | {option: weight}),
        )
        with st.container(gap="xxsmall"):
            st.caption(f"{control.label}. {control.help or ''}")
            with row():
                for option, label in labels.items():
                    limits = control.lowest, control.highest
                    bound.number(option, text.literal(label), *limits, step=control.step, width=110)


def _show_row(usual: Sequence[Callable[[], Any]], expert: Sequence[Callable[[], Any]]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for draw in usual:
            draw()
        if expert:
            with (
                st.popover("More settings", icon=":material/tune:", type="tertiary"),
                st.container(width=_MENU_WIDTH),
            ):
                for draw in expert:
                    draw()
