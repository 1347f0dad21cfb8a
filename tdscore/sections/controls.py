"""The sorts of setting. Each says how it is shown, and what value fits the data at hand."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from tdscore.sections.context import Context

Labels = Mapping[Any, str]
Options = Iterable[Any] | Labels
"""Values, or values with their labels."""
Names = Literal["", "sample", "product", "attribute", "panelist", "consumer", "tasting", "batch"]
"""What a setting's values name. A tasting is "person/replicate"."""


def labelled(options: Options) -> Labels:
    return options if isinstance(options, Mapping) else {value: str(value) for value in options}


@dataclass(frozen=True)
class Control:
    """An `expert` one folds away. Unless `when` holds, it is hidden and has its default value.

    Functions here and below take the context and the page's settings.
    """

    label: str
    _: KW_ONLY
    help: str | None = None
    expert: bool = False
    width: int | None = None
    names: Names = ""
    when: Callable[[Context, Any], bool] | None = None

    def labels(self, context: Context, settings: Any) -> Labels:
        """Return what there is to choose from."""
        return {}

    def offers_a_choice(self, labels: Labels) -> bool:
        """Return whether its widget is worth drawing."""
        return True

    def fitted(self, value: Any, labels: Labels) -> Any:
        """Return the value or, where it does not fit, the nearest that does."""
        return value


@dataclass(frozen=True)
class Toggle(Control):
    pass


@dataclass(frozen=True)
class Number(Control):
    """One whose default is None may be left empty, and then shows its `placeholder`.

    With `of_each`, a need, the setting maps each such data set to a number of its own.
    """

    lowest: float | None = None
    highest: float | None = None
    step: float | None = None
    placeholder: str | Callable[[Context, Any], str] | None = None
    of_each: str = ""

    def fitted(self, value: Any, labels: Labels) -> Any:
        if value is not None and self.lowest is not None:
            value = max(value, self.lowest)
        if value is not None and self.highest is not None:
            value = min(value, self.highest)
        return value


@dataclass(frozen=True)
class Slider(Number):
    format: str | None = None


@dataclass(frozen=True)
class _Listed(Control):
    options: Options | Callable[[Context, Any], Options] = ()

    def labels(self, context: Context, settings: Any) -> Labels:
        return labelled(self.options(context, settings) if callable(self.options) else self.options)

    def offers_a_choice(self, labels: Labels) -> bool:
        return len(labels) > 1


@dataclass(frozen=True)
class Choice(_Listed):
    """One of the options. A value that is not among them gives way to the first."""

    def fitted(self, value: Any, labels: Labels) -> Any:
        return value if value in labels else next(iter(labels), value)


@dataclass(frozen=True)
class Several(_Listed):
    """Up to `most` of the options. The `placeholder` says what choosing none stands for."""

    placeholder: str | Callable[[Context, Any], str] = "All"
    most: int | None = None

    def fitted(self, value: Any, labels: Labels) -> Any:
        return tuple(one for one in value if one in labels)[: self.most]


@dataclass(frozen=True)
class Weights(_Listed):
    """A number for each option. Only those that differ from the `usual` one are kept."""

    usual: float = 1.0
    lowest: float = 0.0
    highest: float = 100.0
    step: float = 0.5

    def fitted(self, value: Any, labels: Labels) -> Any:
        return {
            name: min(max(weight, self.lowest), self.highest)
            for name, weight in value.items()
            if name in labels and weight != self.usual
        }
