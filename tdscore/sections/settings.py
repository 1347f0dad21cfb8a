"""A topic's choices and a study's conventions. Each is one field, from which its widget follows."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Self

import cattrs

from tdscore.sections.context import Context
from tdscore.sections.controls import Choice, Control, Labels, Names, Number, Toggle
from tdscore.stats.tukey import POST_HOC

_EVERYWHERE = "This holds for the whole study, and for its reports."


def setting(default: Any, control: Control) -> Any:
    """Declare a field of a page's settings."""
    return field(default_factory=lambda: copy(default), metadata={"control": control})


def seed_setting() -> Any:
    help = "The same seed gives the same result."
    return setting(0, Number("Random seed", 0, 999_999, help=help, expert=True))


def alpha_setting() -> Any:
    return setting(0.05, Choice("Significance level", [0.05, 0.01, 0.1], expert=True))


@dataclass(frozen=True)
class Settings:
    """A study keeps them under `PAGE`. `datasets` names the data set chosen for each need.

    Each browser tab has its own choices, but for the `SHARED` ones, which are the analyst's work.
    """

    PAGE: ClassVar[str]
    SHARED: ClassVar[tuple[str, ...]] = ()

    datasets: dict[str, str] = field(default_factory=dict)

    @classmethod
    def controls(cls) -> dict[str, Control]:
        return {one.name: one.metadata["control"] for one in fields(cls) if one.metadata}

    @classmethod
    def saved_in(cls, settings: Mapping[str, Mapping[str, Any]]) -> Self:
        """Return a study's choices for this page. One that no longer fits takes its default."""
        saved, values = settings.get(cls.PAGE, {}), {}
        for one in fields(cls):
            hint: Any = one.type
            with suppress(
                KeyError, TypeError, ValueError, AttributeError, cattrs.errors.CattrsError
            ):
                values[one.name] = cattrs.structure(saved[one.name], hint)
        for name, control in cls.controls().items():
            if name in values and isinstance(control, Number):
                values[name] = control.fitted(values[name], {})
        return cls(**values)

    def fitted(self, name: str, context: Context) -> tuple[Self, Labels | None]:
        """Return the settings with one made to fit the data, and its options, or None if hidden."""
        control = self.controls()[name]
        if control.when and not control.when(context, self):
            return replace(self, **{name: getattr(type(self)(), name)}), None
        labels = control.labels(context, self)
        return replace(self, **{name: control.fitted(getattr(self, name), labels)}), labels

    @classmethod
    def renamed(
        cls, saved: Mapping[str, Any], rename: Callable[[Names, str], str]
    ) -> dict[str, Any]:
        """Return a page's saved choices with each name passed through `rename`."""
        choices = dict(saved)
        for name, control in cls.controls().items():
            if control.names and name in saved:
                choices[name] = _renamed(saved[name], control.names, rename)
        return choices


def as_json(value: Any) -> Any:
    """Return a setting's value as a study keeps it."""
    return json.loads(json.dumps(cattrs.unstructure(value)))


def merged(seen: Any, wanted: Any, stored: Any) -> Any:
    """Return a stored list with what one tab added to the list it had `seen`, or took from it."""
    if not isinstance(wanted, list) or not isinstance(stored, list) or stored == seen:
        return wanted
    kept = [one for one in stored if one in wanted or one not in seen]
    return kept + [one for one in wanted if one not in seen and one not in kept]


def _renamed(value: Any, names: Names, rename: Callable[[Names, str], str]) -> Any:
    if isinstance(value, dict):
        return {rename(names, name): own for name, own in value.items()}
    if isinstance(value, list | tuple):
        return [_renamed(one, names, rename) for one in value]
    return rename(names, value) if isinstance(value, str) else value


def _scale_end(label: str) -> Number:
    help = "The end of this question's scale, whether or not anyone used it."
    return Number(label, step=1.0, width=150, placeholder="?", help=help, of_each="liking")


@dataclass(frozen=True)
class Conventions(Settings):
    """`lowest` and `highest` are the ends of each liking data set's scale, by its name."""

    PAGE: ClassVar = "conventions"
    SHARED: ClassVar = ("post_hoc", "correct", "lowest", "highest")

    post_hoc: str = setting(
        "tukey", Choice("Post-hoc test", POST_HOC, help=_EVERYWHERE, expert=True)
    )
    correct: bool = setting(
        True,
        Toggle(
            "Correct for the number of attributes",
            help=f"Without it, one attribute in twenty differs by chance. {_EVERYWHERE}",
            expert=True,
        ),
    )
    lowest: dict[str, float] = setting({}, _scale_end("Scale from"))
    highest: dict[str, float] = setting({}, _scale_end("Scale to"))

    @classmethod
    def of(cls, context: Context) -> Self:
        conventions = cls.saved_in(context.study.settings)
        return conventions.fitted("post_hoc", context)[0]
