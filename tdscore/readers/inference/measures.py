"""Type the measures: liking, CATA ticks, JAR answers and intensities."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tdscore.data import FloatArray, listing
from tdscore.readers import roles
from tdscore.readers.hints import mentions, only_mentions, series_shape
from tdscore.readers.inference.candidate import Candidate
from tdscore.readers.inference.profile import Column
from tdscore.readers.plan import MEASURES, USES
from tdscore.readers.reshaping import part_column
from tdscore.readers.scores import joined_terms, parse_tick, says_liking

_USE_OF_KIND = {kind: use for use, kind in MEASURES.items()}
_FEWEST_TO_SEE_A_PEAK = 100
_FEWEST_TO_SEE_A_SCALE = 6
_FEWEST_TO_DOUBT_A_SCALE = 20
_FEWEST_CONSUMERS = 30


def type_measures(reading: Candidate) -> None:
    """Give each free column of answers a use in `MEASURES`."""
    profile, wanted = reading.profile, _USE_OF_KIND.get(reading.corrections.kind or "")
    if reading.corrections.values is not None:
        listed = [column for column in reading.corrections.values if column not in reading.uses]
        reading.uses |= dict.fromkeys(listed, wanted or "intensity")
        return
    for column in reading.free:
        own = profile[column]
        if own.is_graded:
            reading.uses[column] = "intensity"
        elif own.is_jar_words or (own.is_numeric and mentions(column, "jar")):
            reading.uses[column] = "jar"
        elif roles.is_hedonic(column) or (own.is_numeric and says_liking(own.filled_words)):
            reading.uses[column] = "liking" if own.is_numeric or own.n_levels <= 11 else "unused"
    _type_ticks(reading)
    _type_ones_and_twos(reading)
    _find_liking(reading)
    _type_jar(reading)
    if reading.having("jar") and not {"liking", "use"} & {
        key.partition(":")[0] for key in reading.doubts.asked
    }:
        _find_liking(reading)  # Beside JAR, a longer scale is often liking.
    reading.uses |= dict.fromkeys(reading.numeric, "intensity")
    if not reading.having("cata"):
        lists = [
            column for column in reading.free if _lists_ticks(profile[column], wanted == "cata")
        ]
        reading.uses |= dict.fromkeys(lists, "cata")


def _type_ticks(reading: Candidate) -> None:
    """Take columns of 0 and 1 for CATA or for intensities, and ask in doubt.

    An attribute that a panel hardly finds also has only 0 and 1, among others that have more.
    """
    ticks = [column for column in reading.free if reading.profile[column].is_ticks]
    scored = [column for column in reading.numeric if column not in ticks]
    varied = [
        c for c in ticks if len(reading.profile[c].words) > 1 and _has_a_tick(reading.profile[c])
    ]
    if not varied or reading.corrections.kind == "qda":
        return
    is_sure = reading.corrections.kind == "cata" or len(varied) >= min(len(scored), 5)
    is_sure |= not any(0 in reading.profile[column].scale for column in scored) and len(varied) > 1
    use = "cata"
    if not is_sure:
        uses = ["cata", "intensity"] if reading.having("liking") else ["intensity", "cata"]
        text = f"{listing(varied)}: only 0 and 1 occur here. What are they?"
        use = reading.doubts.choose("ticks", text, {USES[use]: use for use in uses})
    reading.uses |= {c: use for c in ticks if use == "cata" or reading.profile[c].is_numeric}


def _type_ones_and_twos(reading: Candidate) -> None:
    """Survey tools write yes and no as 1 and 2."""
    columns = [c for c in reading.numeric if set(reading.profile[c].points) <= {1, 2}]
    n_varied = sum(len(reading.profile[column].points) == 2 for column in columns)
    if reading.corrections.kind == "cata" and not reading.having("cata"):
        reading.uses |= dict.fromkeys(columns, "cata")
    elif (
        not reading.corrections.kind
        and n_varied > 1
        and len(reading.table) >= _FEWEST_TO_DOUBT_A_SCALE
    ):
        text = f"{listing(columns)}: only 1 and 2 occur here. What are they?"
        meanings = {USES[use]: use for use in ("cata", "intensity")}
        reading.uses |= dict.fromkeys(
            columns, reading.doubts.choose("ones and twos", text, meanings)
        )


def _has_a_tick(column: Column) -> bool:
    return any(parse_tick(word) == 1 for word in column.filled_words)


def _lists_ticks(column: Column, is_wanted: bool) -> bool:
    """Whether cells list terms from one short ballot, as comments do not."""
    if column.n_levels < 3 or column.is_numeric:
        return False
    lists = list(joined_terms(column.filled_words[:2000]).values())
    uses = Counter(term for terms in lists for term in terms)
    is_often_joined = sum(len(terms) > 1 for terms in lists) >= len(lists) / 4
    is_ballot = 1 < len(uses) <= 100 and np.median(list(uses.values())) >= (1 if is_wanted else 3)
    return is_often_joined and bool(is_ballot)


def _find_liking(reading: Candidate) -> None:
    """Look for liking that is not headed as such."""
    rest = reading.numeric
    if (
        any(map(roles.is_liking, reading.having("liking")))
        or not rest
        or reading.corrections.kind == "qda"
    ):
        return
    person = reading.column("panelist")
    overall = [column for column in rest if mentions(column, "overall")]
    unknown = [column for column in rest if not mentions(column, "attribute")]
    if reading.corrections.kind == "liking":
        reading.uses |= dict.fromkeys(overall or unknown or rest, "liking")
        return
    n_people = reading.profile[person].n_levels if person else 0
    named_consumers = part_column("product") in reading.uses or mentions(person or "", "consumer")
    named_consumers |= bool(reading.having("cata", "jar"))
    by_consumers = named_consumers or n_people >= _FEWEST_CONSUMERS
    is_single = len(rest) == len(unknown) == 1 and not reading.having("experience")
    if is_single and by_consumers and mentions(rest[0], "rating"):
        reading.uses[rest[0]] = "liking"
    elif overall and named_consumers:
        reading.uses |= dict.fromkeys(overall, "liking")
    elif (overall or is_single) and not reading.corrections.kind:
        column = (overall or rest)[0]
        uses = ["liking", "intensity"] if overall or by_consumers else ["intensity", "liking"]
        use = reading.ask_use(column, f"What was scored in {listing(overall or rest)}?", uses)
        reading.uses |= dict.fromkeys(overall or rest, use)
    elif not reading.corrections.kind and (
        (unknown == rest and (named_consumers or not reading.identified) and not series_shape(rest))
        or (by_consumers and _may_be_hedonic(reading, rest))
    ):
        text = "Does one of these columns say how much the product was liked?"
        meanings = {"None of them": [], **{column: [column] for column in rest}}
        meanings |= {"All of them": rest} if len(rest) > 1 else {}
        reading.uses |= dict.fromkeys(reading.doubts.choose("liking", text, meanings), "liking")


def _may_be_hedonic(reading: Candidate, columns: Sequence[str]) -> bool:
    """Return whether scores may be liking, as "Aroma" and "Texture" on nine points often are."""
    on_nine = all(set(reading.profile[column].points) <= set(range(1, 10)) for column in columns)
    n_broad = sum(only_mentions(column, "sense") for column in columns)
    return on_nine and 2 * n_broad >= len(columns) and not reading.having("replicate", "experience")


def _type_jar(reading: Candidate) -> None:
    """Find JAR among bare scales, by liking that peaks in their middle, and ask in doubt."""
    if reading.corrections.kind == "jar":
        short = [c for c in reading.numeric if reading.profile[c].is_whole]
        short = [c for c in short if np.ptp(reading.profile[c].points) <= 4] or short
        reading.uses |= dict.fromkeys([] if reading.having("jar") else short, "jar")
    if reading.corrections.kind or len(reading.table) < _FEWEST_TO_SEE_A_SCALE:
        return
    for middle, reach in ((0, 2), (3, 2), (2, 1)):
        columns = [c for c in reading.numeric if _is_around(reading.profile[c], middle, reach)]
        longer = [c for c in reading.numeric if c not in columns and reading.profile[c].is_whole]
        if not columns or (len(longer) >= len(columns) and len(reading.table) < 50):
            continue
        is_likely = _is_likely_jar(reading, columns, middle)
        if is_likely is not None:
            meanings = {"Just-about-right: the middle is best": "jar", "Intensities": "intensity"}
            text = f"What kind of scale is that of {listing(columns)}?"
            order = meanings if is_likely else dict(reversed(meanings.items()))
            reading.uses |= dict.fromkeys(
                columns, reading.doubts.choose(f"jar:{middle}", text, order)
            )


def _is_around(column: Column, middle: int, reach: int) -> bool:
    low, high = column.points[0], column.points[-1]
    is_inside = middle - reach <= low <= middle <= high <= middle + reach
    return column.is_whole and is_inside and (high > middle if middle else low < 0)


def _peaks_in_the_middle(liking: pd.Series, side: FloatArray) -> bool:
    """Whether those in the middle like it more than those on each side, beyond a standard error."""
    by_side = liking.groupby(side).agg(["mean", "count"]).query("count > 0")
    if 0 not in by_side.index or len(by_side) < 2:
        return False
    middle, sides = by_side.loc[0], by_side.drop(index=0)
    error = liking.std() * np.sqrt(1 / middle["count"] + 1 / sides["count"])
    return bool((middle["mean"] - sides["mean"] > error).all())


def _may_be_bare_jar(reading: Candidate, columns: Sequence[str], middle: int) -> bool:
    """Return whether bare scores may be JAR.

    Replicates, reviews, other scales, or answers piled at one end, speak for intensities.
    """
    if len(reading.table) < _FEWEST_TO_DOUBT_A_SCALE:
        return False
    if mentions(reading.column("panelist") or "", "consumer") or reading.having("cata", "jar"):
        return True
    is_alone = len(columns) == len(reading.numeric) and not reading.having(
        "replicate", "experience"
    )
    medians = np.array([np.nanmedian(reading.profile[column].values) for column in columns])
    return is_alone and bool(np.abs(medians - middle).mean() <= 0.5)


def _is_likely_jar(reading: Candidate, columns: Sequence[str], middle: int) -> bool | None:
    """Return whether JAR is the likelier reading, or None if it is not worth a question."""
    profile = reading.profile
    in_middle = np.array(
        [(profile[c].values == middle).sum() / profile[c].n_filled for c in columns]
    )
    liking = next(iter(reading.having("liking")), None)
    if all(mentions(column, "ideal") for column in columns):
        return True
    if liking is None:
        if middle == 0:
            return True
        if in_middle.min() >= 0.35:
            return bool(in_middle.mean() > 0.45)
        return False if _may_be_bare_jar(reading, columns, middle) else None
    scores = pd.Series(profile[liking].values)
    scores = scores.where(scores.isin(profile[liking].points))
    n_peaked = 0
    for column in columns:
        if _peaks_in_the_middle(scores, np.sign(profile[column].values - middle)):
            n_peaked += 1
    if 2 * n_peaked > len(columns) or middle == 0:
        return True
    return None if len(scores) >= _FEWEST_TO_SEE_A_PEAK and in_middle.mean() < 0.35 else False
