"""The trials that an analysis over time can use, and what to say of the others."""

from collections.abc import Sequence

from tdscore.data import Note, Trials, called, in_order, listing, require
from tdscore.stats.grid import AnyTrials, answered_only
from tdscore.topics.curves.analyses.wording import named


def usable(data: AnyTrials, products: Sequence[str] | None = None) -> tuple[AnyTrials, list[Note]]:
    """Return the answered trials of the products, with conditions apart, and what was left out."""
    require(products is None or len(products), "Choose at least one product.")
    chosen = data.by_sample() if products is None else data.of_samples(products)
    require(
        chosen.answered.any(), f"No trial of {named('product', chosen.products)} has a response."
    )
    notes = list(answered_only(chosen))
    if silent := in_order(
        set(chosen.products) - set(chosen.trials["product"][chosen.answered].unique())
    ):
        notes.append(Note(f"Left out, with no response in any trial: {listing(silent)}."))
    answered = chosen.take(chosen.answered) if notes else chosen
    return answered, [*notes, *_overlong_notes(answered)]


def _overlong_notes(data: Trials) -> list[Note]:
    if not data.overlong.any():
        return []
    trials = (
        f"{row.panelist}/{row.replicate} of {called('product', row.product)} "
        f"({row.duration:,.0f} s)"
        for row in data.trials[data.overlong].itertuples()
    )
    return [
        Note(
            f"Far longer than the usual {data.trials['duration'].median():,.0f} s: "
            f"{listing(trials, 3)}. A mistyped stop distorts durations and normalized time, so "
            "correct the file or exclude the trial. Curves in seconds end with the other trials."
        )
    ]
