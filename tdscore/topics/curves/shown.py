"""Which samples the Curves page draws, and under what titles."""

from collections.abc import Collection, Sequence

from tdscore.data import called
from tdscore.sections import Context
from tdscore.topics.curves.analyses.wording import named
from tdscore.topics.curves.settings import MOST_FACETS, TASK, CurveSettings


def chosen_products(context: Context, settings: CurveSettings) -> list[str]:
    samples = context.data(TASK).samples
    return ([name for name in settings.products if name in samples] or samples)[:MOST_FACETS]


def with_coverage(finding: str, shown: Collection[str], offered: Sequence[str]) -> str:
    """Add a sentence on what the charts leave out, if anything."""
    hidden = [name for name in offered if name not in shown]
    if not hidden:
        return finding
    verb = "is" if len(shown) == 1 else "are"
    return (
        f"{finding} {len(shown)} of the {len(offered)} products {verb} drawn, without "
        f"{named('product', hidden)}."
    )


def sample_titles(context: Context) -> dict[str, str]:
    """Title the samples whose condition is a bare number by its column: "Yogurt (Sip 1)"."""
    data = context.optional(TASK)
    if data is None:
        return {}
    sources = [source for source in context.study.sources if source.data.kind == data.kind]
    headers = {str(source.mapping.get("columns", {}).get("condition") or "") for source in sources}
    noun = headers.pop() if len(headers) == 1 and all(headers) else "condition"
    samples = data.units.assign(sample=data.sample_labels()).drop_duplicates("sample")
    return {
        row.sample: f"{called('product', row.product)} ({called(noun, row.condition)})"
        for row in samples.itertuples()
        if row.sample != row.product and row.condition.isdecimal()
    }
