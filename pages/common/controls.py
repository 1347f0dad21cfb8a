"""Widgets bound to named values, so that a choice outlives its widget."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import streamlit as st

from pages.common import text
from pages.common.visit import current
from tdscore.settings import Settings

PageSettings = TypeVar("PageSettings", bound=Settings)
Options = Sequence[Any] | Mapping[Any, str]
"""Values, or values with their labels."""


def _labels_and_values(options: Options) -> tuple[Mapping[Any, str], dict[str, Any]]:
    """Return the label of each value, and the value of each label."""
    labels = options if isinstance(options, Mapping) else {value: str(value) for value in options}
    return labels, {label: value for value, label in labels.items()}


class Controls:
    """Each widget shows `get(name)`, and calls `put(name, value)` when it is changed."""

    def __init__(
        self, prefix: str, get: Callable[[str], Any], put: Callable[[str, Any], None]
    ) -> None:
        self._prefix, self.get, self.put = prefix, get, put

    def _bind(
        self, name: str, value: Any, decode: Callable[[Any], Any] = lambda shown: shown
    ) -> dict[str, Any]:
        key, state = f"{self._prefix}/{name}", st.session_state
        if key not in state or state[key] != value:
            state[key] = value
        return {"key": key, "on_change": lambda: self.put(name, decode(state[key]))}

    def select(
        self, name: str, label: str, options: Options, default: Any = None, **looks: Any
    ) -> Any:
        """A choice that the options no longer offer gives way to `default`, or to the first."""
        labels, values = _labels_and_values(options)
        chosen = next(value for value in (self.get(name), default, *labels) if value in labels)
        bound = self._bind(name, labels[chosen], lambda shown: values.get(shown, chosen))
        st.selectbox(label, list(values), **bound, **looks)
        return chosen

    def multiselect(self, name: str, label: str, options: Options, **looks: Any) -> list[Any]:
        labels, values = _labels_and_values(options)
        chosen = [value for value in self.get(name) or () if value in labels]
        bound = self._bind(
            name,
            [labels[value] for value in chosen],
            lambda shown: [values[one] for one in shown if one in values],
        )
        st.multiselect(label, list(values), **bound, **looks)
        return chosen

    def slider(self, name: str, label: str, lowest: float, highest: float, **looks: Any) -> None:
        value = min(max(self.get(name), lowest), highest)
        st.slider(label, lowest, highest, **self._bind(name, value), **looks)

    def number(
        self,
        name: str,
        label: str,
        lowest: Any = None,
        highest: Any = None,
        *,
        optional: bool = False,
        **looks: Any,
    ) -> Any:
        value = self.get(name)
        if value is not None and lowest is not None:
            value = max(value, lowest) if highest is None else min(max(value, lowest), highest)
        empty: Any = {"value": None} if optional else {}
        return st.number_input(label, lowest, highest, **empty, **self._bind(name, value), **looks)

    def toggle(self, name: str, label: str, **looks: Any) -> bool:
        return st.toggle(label, **self._bind(name, bool(self.get(name))), **looks)

    def seed(self) -> None:
        self.number("seed", "Random seed", 0, 999_999, help="The same seed gives the same result.")


class PageControls(Controls, Generic[PageSettings]):
    """A page's settings. Each browser tab has its own, and the study keeps the latest."""

    def __init__(self, settings_type: type[PageSettings]) -> None:
        visit, page = current(), settings_type.PAGE
        choices = st.session_state.setdefault("choices", {})
        if visit.entry.id not in choices:
            choices[visit.entry.id] = visit.store.settings(visit.entry.id)
        saved = choices[visit.entry.id]
        self.settings = settings_type.saved_in(saved)

        def put(name: str, value: Any) -> None:
            saved.setdefault(page, {})[name] = value
            text.attempt(visit.store.save_setting, visit.entry.id, page, name, value)

        super().__init__(f"{visit.entry.id}/{page}", lambda name: getattr(self.settings, name), put)
