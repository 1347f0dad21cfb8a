"""The choices that hold for a whole study, so that a lab can get the tables that it reports."""

from dataclasses import dataclass
from typing import ClassVar, Self

from tdscore.sections.context import Context
from tdscore.sections.controls import Choice, Number, Toggle
from tdscore.sections.settings import Settings, setting
from tdscore.stats.tukey import POST_HOC

_EVERYWHERE = "This holds for the whole study, and for its reports."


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
