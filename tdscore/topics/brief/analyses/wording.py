"""The brief in words."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from tdscore.data import Claim, Note, called, count, listing
from tdscore.topics.brief.analyses.evidence import (
    CATA,
    JAR,
    LEVEL,
    OVER_TIME,
    PROFILE,
    STRAIGHT_LINES,
    Evidence,
)
from tdscore.topics.brief.analyses.weighing import (
    ABOUT_AS_MUCH,
    ALPHA,
    DISPLACES,
    SPLIT,
    UNCHECKED,
    companions,
    disputed,
)

Row = Mapping[Any, Any]
WHEN = {"whole": "throughout", "early": "early on", "middle": "in the middle", "late": "at the end"}
_METHODS = {
    OVER_TIME: (
        "The reservoir valued a change of each attribute's rate, throughout and in each third of "
        "the tasting, with a jackknife over products. In TDS, a change also had to gain in "
        f"exchange for the attribute of middle worth (two-sided p < {ALPHA:g})."
    ),
    PROFILE: (
        "PLS of mean liking on the QDA means valued a change of each attribute's mean, with a "
        "jackknife over products. Its interval also allows for effects borrowed from the others."
    ),
    JAR: (
        "A JAR gain is the share who complain × their drop in liking, an upper bound. No change "
        f"was advised where the opposite complaint had a drop (p < {ALPHA:g}) that cost "
        f"{ABOUT_AS_MUCH:.0%} as much or more."
    ),
    CATA: (
        "A CATA gain, an upper bound, takes the lift within consumers and products, and reads a "
        "tick as an intensity above a threshold. Its lower limit counts the new ticks alone."
    ),
}


def instruction(row: Row) -> str:
    """Only the curves can say when."""
    when = f" {WHEN[row['phase']]}" if row["source"] == OVER_TIME else ""
    return f"{row['direction']} {called('attribute', row['attribute'])}{when}"


def gain_text(row: Row) -> str:
    bound = "at most " if row["is_upper_bound"] else ""
    return f"{bound}+{row['gain']:.2f}"


def _opposition(row: Row, sources: Sequence[Evidence]) -> tuple[float, float] | None:
    return next(one for one in sources if one.source == row["source"]).opposed.get(row["attribute"])


def _splits(changes: pd.DataFrame, sources: Sequence[Evidence]) -> str:
    """A JAR gain counts those who want the change, and not those who want its opposite."""
    sides = [
        f"{opposed[0]:.0%} want {'less' if row['direction'] == 'more' else 'more'} "
        f"{called('attribute', row['attribute'])} (weighted penalty {opposed[1]:.2f})"
        for row in changes.to_dict("records")
        if (opposed := _opposition(row, sources))
    ]
    if not sides:
        return ""
    return (
        f" But consumers are split: {listing(sides)}. The gains leave out what these people "
        "would lose, which may be as much."
    )


def _even_splits(considered: pd.DataFrame, sources: Sequence[Evidence]) -> str:
    """Say where a change would gain, but is not advised since the other side loses as much."""
    withheld = set(considered["attribute"][considered["verdict"] == SPLIT])
    words = ""
    for attribute, sides in (pair for one in sources for pair in one.split.items()):
        if attribute in withheld:
            wishes = listing(
                f"{share:.0%} want {direction} (weighted penalty {cost:.2f})"
                for direction, (share, cost) in sides.items()
            )
            words += (
                f" Consumers are split on {called('attribute', attribute)}, so neither way is "
                f"advised: {wishes}."
            )
    return words


def claims_of(
    changes: pd.DataFrame, sources: Sequence[Evidence], product: str
) -> tuple[Claim, ...]:
    def sentence(row: Row) -> str:
        name, gain = called("product", product), f"{instruction(row)} ({gain_text(row)} points)"
        if _opposition(row, sources):
            return f"{name} may gain in liking with {gain}, but consumers are split on it."
        return f"{name} should gain in liking with {gain}."

    return tuple(
        Claim(
            f"brief/{product}/{row['attribute']}/{row['direction']}",
            sentence(row),
            row["p_adjusted"],
        )
        for row in changes.to_dict("records")
    )


def finding_of(
    changes: pd.DataFrame,
    considered: pd.DataFrame,
    sources: Sequence[Evidence],
    product: str,
    benchmark: str | None,
) -> str:
    name = called("product", product)
    towards = f" towards {called('product', benchmark)}" if benchmark else ""
    clash = listing(disputed(considered), 3)
    dispute = f" The sources disagree on {clash}, so no change is advised there." if clash else ""
    even = _even_splits(considered, sources)
    if len(changes):
        return f"{_advice(changes, name)}{_splits(changes, sources)}{even}{dispute}"
    if dispute:
        return f"No change to {name}{towards} is advised. The sources disagree on {clash}.{even}"
    if even:
        return f"No change to {name}{towards} is advised.{even}"
    tested = considered[considered["verdict"] != UNCHECKED]
    doubts = " ".join(f"{one.source}: {one.doubt}" for one in sources if one.doubt)
    if len(tested):
        missed = max(tested["upper"].max(), 0)
        finding = (
            f"No change to {name}{towards} was found to raise liking noticeably, though a gain "
            f"of up to {missed:.2f} points could be missed among those tested."
        )
        if len(indirect := tested["attribute"][tested["verdict"] == DISPLACES].unique()):
            finding = (
                f"No change to {name}{towards} is advised. Changing {listing(indirect, 3)} seems "
                "to gain, but perhaps only by moving time to or from other sensations."
            )
        untold = listing(one.source for one in sources if one.doubt)
        return f"{finding} These sources cannot tell: {untold}." if untold else finding
    if doubts:
        return f"These data cannot tell what to change in {name}. {doubts}"
    return (
        f"These data cannot tell what to change in {name}{towards}. That needs "
        f"{'a benchmark' if benchmark else 'a rated product'} that clearly differs from it, or a "
        "complaint that many share."
    )


def _advice(changes: pd.DataFrame, name: str) -> str:
    first, *others = changes.to_dict("records")
    example = f", as in {called('product', first['example'])}" if first["example"] else ""
    words = (
        f"Give {name} {instruction(first)}{example}: {gain_text(first)} points of liking "
        f"({LEVEL:.0%} interval {first['lower']:.2f} to {first['upper']:.2f})."
    )
    if first["source"] in STRAIGHT_LINES:
        words = f"{words.removesuffix('.')}, if liking keeps rising that far."
    if others:
        rest = listing(f"{instruction(row)} ({gain_text(row)})" for row in others)
        words += f" Next, {rest}. The gains do not add up."
    if agreed := list(changes["attribute"][changes["evidence"] != changes["source"]]):
        words += f" Several kinds of data agree on {listing(agreed)}."
    return words


def notes_of(
    changes: pd.DataFrame, levels: pd.DataFrame, sources: Sequence[Evidence], product: str
) -> tuple[Note, ...]:
    notes = [
        Note(
            f"In these products, {row['attribute']} varies with {listing(others, 3)}. The gain may "
            "come from any of them, so move them together, towards the example."
        )
        for row in changes.to_dict("records")
        if not row["is_upper_bound"] and (others := companions(levels, row))
    ]
    # Where no source can tell, the finding gives their reasons.
    doubts = [] if all(one.doubt for one in sources) else [one.doubt for one in sources]
    for doubt in dict.fromkeys(filter(None, doubts)):
        untold = listing(one.source for one in sources if one.doubt == doubt)
        notes.append(Note(f"{untold}: cannot tell. {doubt}"))
    if beyond := [one.beyond for one in sources if one.beyond and not one.doubt]:
        notes.append(
            Note(
                f"{called('product', product)} lies beyond every rated product "
                f"{', and '.join(beyond)}. Gains count only within their range."
            )
        )
    return tuple(notes)


def method_of(considered: pd.DataFrame, sources: Sequence[Evidence]) -> str:
    used = " ".join(_METHODS[one.source] for one in sources if len(one.steps))
    n_tested = considered["p"].count()
    tests = (
        f"The {count(n_tested, 'change')} considered had one-sided tests, with Benjamini and "
        f"Hochberg's correction over them all (α = {ALPHA:g}), adapted to the estimated number "
        "with no effect. JAR and CATA were held to half that level."
    )
    rules = (
        "A model counted only if it predicted products left out. Intervals are "
        f"{LEVEL:.0%}, each for its change alone."
    )
    return " ".join(filter(None, [used, tests if n_tested else "", rules]))
