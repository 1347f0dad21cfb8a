"""What a study's design offers the Trust page, which decides its tabs and controls."""

from tdscore.sections import (
    Context,
    Settings,
)
from tdscore.topics.consumers.analyses.groups import as_groups
from tdscore.topics.trust.analyses.experience import experience_of, tertiles
from tdscore.topics.trust.analyses.new_reviews import batch_label, period_ends, standard_batches
from tdscore.topics.trust.analyses.quality import raters_experience
from tdscore.topics.trust.analyses.trust import batch_names
from tdscore.topics.trust.raters import is_by_consumers

_LARGEST_PANEL = 40
_SHARE_TASTED_BY_A_PANEL = 2 / 3


def usual_cuts(context: Context) -> tuple[float, float] | None:
    return tertiles(experience_of(context.qda)[0])


def has_experience(context: Context, _: Settings) -> bool:
    return usual_cuts(context) is not None


def has_quality_by_experience(context: Context, _: Settings) -> bool:
    return bool(context.run(as_groups, context.run(raters_experience, context.qda)))


def has_batches(context: Context, _: Settings) -> bool:
    return bool(batch_names(context.qda))


def is_panel(context: Context, settings: Settings) -> bool:
    """A few people who taste most of several products are a panel, whatever their experience."""
    qda = context.qda.by_sample()
    if len(qda.people) > _LARGEST_PANEL and is_by_consumers(context.study, context.name_of("qda")):
        return False
    n_tasted = qda.evaluations.groupby("panelist")["product"].nunique().median()
    if not has_experience(context, settings):
        return len(qda.people) == 1 or n_tasted > 1
    enough = max(2, _SHARE_TASTED_BY_A_PANEL * len(qda.products))
    return len(qda.people) <= _LARGEST_PANEL and n_tasted >= enough


def has_panelists(context: Context, settings: Settings) -> bool:
    return len(context.qda.people) > 1 and is_panel(context, settings)


def standards(context: Context, _: Settings) -> dict[str, str]:
    """Return the batches and periods that can be the reference for new reviews."""
    periods = {day: f"Up to {day}" for day in period_ends(context.qda)}
    return {name: batch_label(name, "Batch") for name in standard_batches(context.qda)} | periods
