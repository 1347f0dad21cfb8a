"""Which product gets the advice, in a report that has room for one."""

from contextlib import suppress

from tdscore.data import DataError
from tdscore.sections import Context
from tdscore.topics.brief.analyses.brief import PAIRS, samples_in, sources_in
from tdscore.topics.brief.settings import datasets_in_use
from tdscore.topics.consumers.analyses.liking import liking_means
from tdscore.topics.curves.analyses.liking_curves import liking_curves


def advised_product(context: Context) -> tuple[str, str]:
    """Return a prototype, else the control, else the least liked, and the reason in words.

    Both are "" where there is nothing to choose from. The advice itself plays no part, so the
    product is not the lucky one.
    """
    datasets = datasets_in_use(context)
    samples = samples_in(datasets)
    if len(samples) < 2:
        return "", ""
    likings = [datasets[PAIRS[source][1]] for source in sources_in(datasets)]
    rated = {name for liking in likings for name in liking.samples}
    control = context.study.information.control
    of_control = {
        sample
        for data in datasets.values()
        if data is not None
        for sample in data.sample_labels()[data.units["product"] == control]
    }
    ranked = [
        *(
            (name, "has no liking scores, like a prototype")
            for name in samples
            if name not in rated
        ),
        *((name, "is the control") for name in samples if name in of_control),
    ]
    if not ranked:
        by_liking = _least_liked_first(context, {liking.kind for liking in likings})
        ranked = [
            (name, "has the lowest mean liking of those described")
            for name in by_liking
            if name in samples
        ]
    return ranked[0] if ranked else (samples[0], "comes first")


def _least_liked_first(context: Context, kinds: set[str]) -> list[str]:
    """Consumers' liking counts before temporal liking."""
    with suppress(DataError):
        if "liking" in kinds:
            means = context.run(liking_means, context.liking, 0.05).means
            return list(means.dropna(subset="liking").sort_values("liking")["product"])
        sizes = context.run(liking_curves, context.data("tl")).sizes
        return list(sizes.dropna(subset="mean_liking").sort_values("mean_liking")["product"])
    return []
