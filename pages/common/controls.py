"""Widgets bound to named values, so that a choice outlives its widget."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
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


@dataclass
class _Shown:
    """The value that a widget was last known to hold, and how often it has been replaced."""

    value: Any
    generation: int = 0


class Controls:
    """Each widget shows `get(name)`, and calls `put(name, value)` when it is changed.

    A widget gets its value as its default. One set through the session state is sent once, and a
    browser that misses it falls to the widget's minimum and reports that as a change. So where a
    value changes by any other hand than its widget's, a new widget takes the old one's place.
    """

    def __init__(
        self, prefix: str, get: Callable[[str], Any], put: Callable[[str, Any], None]
    ) -> None:
        self._prefix, self.get, self.put = prefix, get, put

    def _use(self, name: str, value: Any) -> None:
        """Hear of the value that a widget shows, which differs where the kept one does not fit."""

    def _bind(
        self, name: str, value: Any, decode: Callable[[Any], Any] = lambda shown: shown
    ) -> dict[str, Any]:
        state, place = st.session_state, f"{self._prefix}/{name}"
        shown = state.setdefault("widgets", {}).setdefault(place, _Shown(value))
        if shown.value != value or state.get(f"{place}/{shown.generation}", value) != value:
            shown.value = value
            shown.generation += 1
        key = f"{place}/{shown.generation}"
        self._use(name, decode(value))

        def changed() -> None:
            shown.value = state[key]
            self.put(name, decode(state[key]))

        return {"key": key, "on_change": changed}

    def select(
        self, name: str, label: str, options: Options, default: Any = None, **looks: Any
    ) -> Any:
        """A choice that the options no longer offer gives way to `default`, or to the first."""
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

    def slider(self, name: str, label: str, lowest: float, highest: float, **looks: Any) -> None:
        value = min(max(self.get(name), lowest), highest)
        st.slider(label, lowest, highest, value, **self._bind(name, value), **looks)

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
        typed = st.number_input(label, lowest, highest, value, **self._bind(name, value), **looks)
        if optional and value is not None:  # Streamlit lets only a box with no default be emptied.
            st.button(
                "Clear",
                key=f"{self._prefix}/{name}/clear",
                on_click=self.put,
                args=(name, None),
                type="tertiary",
            )
        return typed

    def toggle(self, name: str, label: str, **looks: Any) -> bool:
        value = bool(self.get(name))
        return st.toggle(label, value, **self._bind(name, value), **looks)

    def seed(self) -> None:
        self.number("seed", "Random seed", 0, 999_999, help="The same seed gives the same result.")


class PageControls(Controls, Generic[PageSettings]):
    """A page's settings. Each browser tab has its own, and the study keeps the latest."""

    def __init__(self, settings_type: type[PageSettings]) -> None:
        visit, page = current(), settings_type.PAGE
        choices = visit.choices
        self.settings = settings_type.saved_in(choices)

        def put(name: str, value: Any) -> None:
            choices.setdefault(page, {})[name] = value
            text.attempt(visit.store.save_setting, visit.entry.id, page, name, value)

        super().__init__(f"{visit.entry.id}/{page}", lambda name: getattr(self.settings, name), put)

    def _use(self, name: str, value: Any) -> None:
        """What a widget shows is what the page computes with. It is kept only once chosen."""
        self.settings = replace(self.settings, **{name: value})
