"""The brief in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from tdscore.data import (
    SIZE,
    Claim,
    Limit,
    Note,
    Outcome,
    called,
    cannot_tell,
    count,
    in_a_headline,
    listing,
    not_found,
    tested,
)
from tdscore.topics.brief.analyses.evidence import (
    CATA,
    DURATIONS,
    JAR,
    LEVEL,
    OVER_TIME,
    PROFILE,
    SHARES,
    STRAIGHT_LINES,
    TIMED,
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
from tdscore.topics.consumers.analyses.complaints import without_jar
from tdscore.topics.prediction.analyses.gains import WHEN

Row = Mapping[Any, Any]
_BY_PLS = (
    "PLS of mean liking on the {} valued a change of each of them, with a jackknife over "
    "products. Its interval also allows for effects borrowed from the others."
)
_METHODS = {
    OVER_TIME: (
        "The reservoir valued a change of each attribute's rate, throughout and in each third of "
        "the tasting, with a jackknife over products. In TDS, a change also had to gain in "
        f"exchange for the attribute of middle worth (two-sided p < {ALPHA:g})."
    ),
    PROFILE: _BY_PLS.format("QDA means"),
    DURATIONS: _BY_PLS.format("durations in each third of the tasting"),
    SHARES: _BY_PLS.format("shares who tick"),
    JAR: (
        "A JAR gain is the share who complain × their drop in liking, which tends to be too "
        "high. No change was advised where the opposite complaint had a drop "
        f"(p < {ALPHA:g}) that cost "
        f"{ABOUT_AS_MUCH:.0%} as much or more."
    ),
    CATA: (
        "A CATA gain takes the lift within consumers and products, and reads a "
        "tick as an intensity above a threshold. Its lower limit counts the new ticks alone."
    ),
}


def instruction(row: Row) -> str:
    """Word a change, with its time if the curves gave it."""
    when = f" {WHEN[row['phase']]}" if row["source"] in TIMED else ""
    return f"{row['direction']} {called('attribute', without_jar(row['attribute']))}{when}"


def outcome_of(
    changes: pd.DataFrame,
    considered: pd.DataFrame,
    sources: Sequence[Evidence],
    product: str,
    benchmark: str | None,
    scale_widths: Mapping[str, float],
) -> Outcome:
    if len(changes):
        return _advice(changes, sources, product)
    unadvised = _no_advice(considered, sources, product, benchmark, scale_widths)
    general = [f"{what} ({share:.0%})" for one in sources for what, share in one.unmeasured.items()]
    if not general:
        return unadvised
    name = called("product", product)
    return replace(
        unadvised,
        statement=in_a_headline(lambda n: f"In {name}, most find {listing(general[:n])}."),
        details=(
            "Too few find it just right to measure what correcting that would gain.",
            "No other change is advised.",
        ),
        caution="",
        limit=None,
    )


def _no_advice(
    considered: pd.DataFrame,
    sources: Sequence[Evidence],
    product: str,
    benchmark: str | None,
    scale_widths: Mapping[str, float],
) -> Outcome:
    name = called("product", product)
    withheld = [_dispute(considered), *_even_splits(considered, sources)]
    what = name + (f" towards {called('product', benchmark)}" if benchmark else "")
    judged = considered[considered["verdict"] != UNCHECKED]
    test = f"One-sided tests of {count(len(judged), 'change')}, adaptive Benjamini–Hochberg"
    if indirect := listing(judged["attribute"][judged["verdict"] == DISPLACES].unique(), 3):
        withheld.append(
            f"Changing {indirect} seems to gain, but perhaps only by moving time to or from other "
            "sensations."
        )
    if any(withheld):
        return not_found(f"No change to {what} is advised.", *withheld, test=test)
    if len(judged):
        largest = judged.loc[judged["upper"].idxmax()]
        untold = listing(one.source for one in sources if one.doubt)
        unraised = not_found(
            f"No change to {what} was found to raise liking.",
            untold and f"These sources cannot tell: {untold}.",
            test=test,
        )
        span = scale_widths[largest["source"]]
        return replace(unraised, limit=Limit(max(largest["upper"], 0), span, noun="gain in liking"))
    if doubts := [one.doubt for one in sources if one.doubt]:
        return cannot_tell(f"what to change in {name}", "more products or consumers", doubts[0])
    example = "a benchmark" if benchmark else "a rated product"
    needs = f"{example} that clearly differs from it, or a complaint that many share"
    return cannot_tell(f"what to change in {what}", needs)


def _dispute(considered: pd.DataFrame) -> str:
    clash = listing(disputed(considered), 3)
    return clash and f"The sources disagree on {clash}, so no change is advised there."


def _even_splits(considered: pd.DataFrame, sources: Sequence[Evidence]) -> list[str]:
    """Say where a change would gain, but is not advised since the other side loses as much."""
    withheld = set(considered["attribute"][considered["verdict"] == SPLIT])
    return [
        f"Consumers are split on {called('attribute', attribute)}, so neither way is advised: "
        + listing(
            f"{share:.0%} want {way} (weighted penalty {cost:.2f})"
            for way, (share, cost) in sides.items()
        )
        + "."
        for one in sources
        for attribute, sides in one.split.items()
        if attribute in withheld
    ]


def _advice(changes: pd.DataFrame, sources: Sequence[Evidence], product: str) -> Outcome:
    rows = changes.to_dict("records")
    effects = [
        Claim(
            f"brief/{product}/{row['attribute']}/{row['direction']}",
            called("product", product),
            f"{'may' if _opposition(row, sources) else 'should'} gain {SIZE} in liking with",
            instruction(row),
            row["p_adjusted"],
            None,
            row["gain"],
            row["lower"],
            row["upper"],
        )
        for row in rows
    ]
    first, *others = rows
    example = f", at the level of {called('product', first['example'])}" if first["example"] else ""
    interval = f"The {LEVEL:.0%} interval is {first['lower']:.2f} to {first['upper']:.2f}{example}"
    if first["source"] in STRAIGHT_LINES:
        interval += ", if liking keeps rising that far"
    rest = listing(f"{instruction(row)} (+{row['gain']:.2f})" for row in others)
    # A JAR gain counts those who want the change, and not those who want its opposite.
    opposed = listing(
        f"{sides[0]:.0%} want {'less' if row['direction'] == 'more' else 'more'} "
        f"{called('attribute', row['attribute'])} (weighted penalty {sides[1]:.2f})"
        for row in rows
        if (sides := _opposition(row, sources))
    )
    return tested(
        effects,
        ALPHA,
        sought="gain",
        test=f"Sources: {first['evidence']}",
        details=[f"{interval}.", rest and f"Next comes {rest}; gains do not add up."],
        caution=opposed and f"But consumers are split: {opposed}.",
    )


def _opposition(row: Row, sources: Sequence[Evidence]) -> tuple[float, float] | None:
    return next(one for one in sources if one.source == row["source"]).opposed.get(row["attribute"])


def notes_of(
    changes: pd.DataFrame,
    considered: pd.DataFrame,
    levels: pd.DataFrame,
    sources: Sequence[Evidence],
    product: str,
) -> tuple[Note, ...]:
    notes = [
        Note(
            f"In these products, {row['attribute']} varies with {listing(others, 3)}. The gain may "
            "come from any of them, so move them together, towards the example."
        )
        for row in changes.to_dict("records")
        if not row["is_upper_bound"] and (others := companions(levels, row))
    ]
    if changes["is_upper_bound"].any():
        notes.append(
            Note("Liking colours JAR and CATA answers, so their gains tend to be too high.")
        )
    if len(changes):
        notes += map(Note, filter(None, [_dispute(considered), *_even_splits(considered, sources)]))
    for doubt in dict.fromkeys(one.doubt for one in sources if one.doubt):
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
