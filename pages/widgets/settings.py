"""The widgets of a page's declared settings."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.server.runner import PageRunner, Pending
from pages.server.visit import current
from pages.widgets import text
from pages.widgets.bound import Bound
from pages.widgets.page import more_settings, row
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


class PageSettings:
    """A page's settings. Each browser tab has its own, and the study keeps the latest.

    `values` are what the widgets show, so the page never computes with anything else.
    """

    def __init__(self, settings_type: type[Settings]) -> None:
        self._visit, self._page = current(), settings_type.PAGE
        self.values: Any = settings_type.saved_in(self._visit.choices)
        self.prefix = f"{self._visit.entry.id}/{self._page}"
        self._bound = Bound(self.prefix, lambda name: getattr(self.values, name), self.put)
        self._drawn: set[str] = set()
        self._study = self._visit.with_settings()

    def put(self, name: str, value: Any) -> None:
        if name in self.values.SHARED:
            seen, wanted = as_json(getattr(self.values, name)), as_json(value)
            self.update(name, lambda now: merged(seen, wanted, as_json(getattr(now, name))))
        else:
            self._visit.choices.setdefault(self._page, {})[name] = value
            store, study_id = self._visit.store, self._visit.entry.id
            text.attempt(store.save_setting, study_id, self._page, name, value)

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
        """Draw the widgets that the page lacks so far, and a picker of data sets for each need.

        `follows` names those of the study's `Conventions`.

        A setting whose options cannot be had is passed over, and its reason is raised last. So the
        widget that caused the trouble is always there to undo it.
        """
        usual, expert, troubles = row(), None, []
        with usual:
            for need in needs:
                self._dataset_picker(need)
        for name in (name for name in (*names, *follows) if name not in self._drawn):
            self._drawn.add(name)
            owner = PageSettings(Conventions) if name in follows else self
            try:
                owner.values, labels = owner.values.fitted(name, self.context)
            except (DataError, Pending) as trouble:
                troubles.append(trouble)
                continue
            if labels is not None:
                control = owner.values.controls()[name]
                if control.expert and expert is None:
                    with more_settings():
                        expert = row()
                with expert if expert is not None and control.expert else usual:
                    owner._widget(name, control, labels, self.context)
        if troubles:
            raise troubles[0]

    def _dataset_picker(self, need: str) -> None:
        names = fitting(self._study.datasets, need)
        if len(names) > 1 and need not in self._drawn:
            self._drawn.add(need)
            chosen = self.values.datasets
            picker = Bound(
                f"{self.prefix}/datasets",
                chosen.get,
                lambda need, name: self.put("datasets", chosen | {need: name}),
            )
            picker.select(
                need, f"{label_of(need)} data", {name: spoken(name) for name in names}, width=260
            )

    def _widget(self, name: str, control: Control, labels: Labels, context: Context) -> None:
        bound, label = self._bound, control.label
        if control.names:
            labels = {value: context.titles.get(words, words) for value, words in labels.items()}
        looks: dict[str, Any] = {"help": control.help}
        if control.width:
            looks["width"] = control.width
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
                self._number_of(name, context.name_of(need)).number(
                    name, label, step=control.step, optional=True, **looks
                )
            case Number():
                looks |= {
                    "step": control.step,
                    "optional": getattr(type(self.values)(), name) is None,
                }
                bound.number(name, label, control.lowest, control.highest, **looks)
            case Choice() if labels:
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
                    bound.number(option, text.literal(label), *limits, step=control.step, width=150)
