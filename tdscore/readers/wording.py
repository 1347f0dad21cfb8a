"""What was read, said as a design."""

from collections.abc import Sequence

from tdscore.data import KINDS, Dataset, LikingScores, Source, count, listing


def design_of(sources: Sequence[Source]) -> str:
    """Return "8 products × 106 consumers: liking (1–9) and 6 JAR questions" for one table."""
    tastings = [source for source in sources if source.data.kind != "information"]
    if not tastings:
        return "; ".join(source.data.describe() for source in sources)
    main = max((source.data for source in tastings), key=len)
    consumers = any(source.data.PERSON == "consumer" for source in tastings)
    sizes = [count(len(main.products), "product")]
    if n_people := len(set(main.people) - {""}):
        n_conditions = main.units["condition"].nunique()
        sizes += [count(n_conditions, "condition")] if n_conditions > 1 else []
        sizes.append(count(n_people, "consumer" if consumers else "panelist"))
        n_replicates = _n_replicates(main)
        sizes += [count(n_replicates, "replicate")] if n_replicates > 1 else []
    elif len(main) > len(main.samples):
        sizes[0] += f", {count(len(main), 'anonymous rating')}"
    return f"{' × '.join(sizes)}: {listing(map(_measure, tastings))}"


def _n_replicates(data: Dataset) -> int:
    return int(data.units.groupby([data.PERSON, "product", "condition"]).size().mode().max())


def _measure(source: Source) -> str:
    data = source.data
    if isinstance(data, LikingScores):
        scores = data.ratings["score"]
        return f"{source.dataset or 'liking'} ({scores.min():.3g}–{scores.max():.3g})"
    if noun := KINDS[data.kind].counted:
        return count(len(data.attributes), noun)
    if not data.attributes:
        return KINDS[data.kind].label.lower()
    return f"{KINDS[data.kind].label} of {count(len(data.attributes), 'attribute')}"
