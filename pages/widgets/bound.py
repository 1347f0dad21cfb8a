"""Widgets bound to named values, so that a choice outlives its widget."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.widgets import text
from tdscore.data import DataError, require
from tdscore.sections.controls import Options, labelled

_NUMBER = re.compile(r"[-+]?([0-9]{1,12}[.,]?[0-9]*|[.,][0-9]+)")


def _labels_and_values(options: Options) -> tuple[Mapping[Any, str], dict[str, Any]]:
    """Return the label of each value, and the value of each label."""
    labels = labelled(options)
    return labels, {label: value for value, label in labels.items()}


def _number_in(typed: str, lowest: float | None, highest: float | None) -> float | None:
    """Read a number with a decimal point or comma. Nothing stands for none."""
    if not typed.strip():
        return None
    require(_NUMBER.fullmatch(typed.strip()), f"“{typed}” is not a number.")
    number = float(typed.replace(",", "."))
    require(lowest is None or number >= lowest, f"The least is {lowest}.")
    require(highest is None or number <= highest, f"The most is {highest}.")
    return number


@dataclass
class _Shown:
    """The value that a widget was last known to hold, and how often it has been replaced."""

    value: Any
    generation: int = 0


class Bound:
    """Each widget shows `get(name)`, and calls `put(name, value)` when it is changed.

    A widget gets its value as its default. One set through the session state is sent once, and a
    browser that misses it falls to the widget's minimum and reports that as a change. So where a
    value changes by any other hand than its widget's, a new widget takes the old one's place.
    """

    def __init__(
        self, prefix: str, get: Callable[[str], Any], put: Callable[[str, Any], None]
    ) -> None:
        self._prefix, self.get, self.put = prefix, get, put

    def _bind(
        self, name: str, value: Any, decode: Callable[[Any], Any] = lambda shown: shown
    ) -> dict[str, Any]:
        state, place = st.session_state, f"{self._prefix}/{name}"
        shown = state.setdefault("widgets", {}).setdefault(place, _Shown(value))
        if shown.value != value or state.get(f"{place}/{shown.generation}", value) != value:
            shown.value = value
            shown.generation += 1
        key = f"{place}/{shown.generation}"

        def changed() -> None:
            if key != f"{place}/{shown.generation}":
                return  # A progress bar's rerun can still fire a widget that has been replaced.
            shown.value = state[key]
            self.put(name, decode(state[key]))

        return {"key": key, "on_change": changed}

    def select(
        self, name: str, label: str, options: Options, default: Any = None, **looks: Any
    ) -> Any:
        """Draw a select box. A choice no longer offered gives way to `default`, or to the first."""
        labels, values = _labels_and_values(options)
        chosen = next(value for value in (self.get(name), default, *labels) if value in labels)
        bound = self._bind(name, labels[chosen], lambda shown: values.get(shown, chosen))
        st.selectbox(label, list(values), list(values).index(labels[chosen]), **bound, **looks)
        return chosen

    def multiselect(self, name: str, label: str, options: Options, **looks: Any) -> list[Any]:
        labels, values = _labels_and_values(options)
        chosen = [value for value in self.get(name) or () if value in labels]
        chosen = chosen[: looks.get("max_selections")]
        selected = [labels[value] for value in chosen]
        bound = self._bind(
            name, selected, lambda shown: tuple(values[one] for one in shown if one in values)
        )
        st.multiselect(label, list(values), selected, **bound, **looks)
        return chosen

    def slider(self, name: str, label: str, lowest: Any, highest: Any, **looks: Any) -> None:
        value = min(max(self.get(name), lowest), highest)
        st.slider(label, lowest, highest, value, **self._bind(name, value), **looks)

    def number(
        self, name: str, label: str, lowest: Any = None, highest: Any = None, **looks: Any
    ) -> None:
        value = self.get(name)
        st.number_input(label, lowest, highest, value, **self._bind(name, value), **looks)

    def number_or_none(
        self, name: str, label: str, lowest: Any = None, highest: Any = None, **looks: Any
    ) -> None:
        """Draw a box that can be emptied, which a number box with a default cannot."""
        value = self.get(name)

        def decode(typed: str) -> float | None:
            try:
                return _number_in(typed, lowest, highest)
            except DataError as refusal:
                text.say(f"{label}: {refusal}", is_error=True)
                return value

        shown = "" if value is None else f"{value:.10g}"
        st.text_input(label, shown, **self._bind(name, shown, decode), **looks)

    def toggle(self, name: str, label: str, **looks: Any) -> bool:
        value = bool(self.get(name))
        return st.toggle(label, value, **self._bind(name, value), **looks)
