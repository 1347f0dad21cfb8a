"""Which samples the Curves page draws, and under what titles."""

from collections.abc import Collection, Sequence

from tdscore.sections import Context, View
from tdscore.topics.curves.analyses.wording import named
from tdscore.topics.curves.settings import MOST_FACETS, TASK, CurveSettings


def chosen_products(context: Context, settings: CurveSettings) -> list[str]:
    samples = context.data(TASK).samples
    return ([name for name in settings.products if name in samples] or samples)[:MOST_FACETS]


def with_coverage(view: View, shown: Collection[str], offered: Sequence[str]) -> View:
    """Say what the charts leave out, if anything."""
    hidden = [name for name in offered if name not in shown]
    if not hidden:
        return view
    left_out = named("product", hidden, 2)
    return view.with_caution(
        f"This is of {len(shown)} of the {len(offered)} products, without {left_out}."
    )


def sample_titles(context: Context) -> dict[str, str]:
    """Title the samples whose condition is a bare number by its column: "Yogurt (Sip 1)"."""
    data = context.optional(TASK)
    return data.titles if data else {}
