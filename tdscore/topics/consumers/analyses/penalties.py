"""Just-about-right answers: their shares, and what being off the mark costs in liking."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from tdscore.data import (
    Claim,
    FloatArray,
    JarAnswers,
    LikingScores,
    Note,
    Result,
    analysis,
    called,
    listing,
)
from tdscore.stats.frames import long_frame
from tdscore.stats.ratios import ratio
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.consumers.analyses.tables import (
    FEWEST_CONSUMERS,
    by_consumer,
    is_monadic,
    liking_beside,
    residuals,
)

LEVELS = {"too_little": -1, "just_right": 0, "too_much": 1}
LEAST_SHARE = 0.2
_SIDES = ("too_little", "too_much")
# A lower-case "jar" after a space may be the thing that the product comes in.
_JAR_TAG = re.compile(r"^(JAR[ :-]+|(?i:jar)[_.]+)|([ -]+JAR|[_.]+(?i:jar)| *[(\[](?i:jar)[)\]])$")
_MONADIC = Note(
    "Most consumers rated one product, so a drop may partly be that generous raters say just right "
    "more often."
)


@dataclass(frozen=True, eq=False)
class JarShares(Result):
    """`shares`: product, attribute, level (too_little, just_right, too_much), n, share."""

    shares: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Penalties(Result):
    """`penalties`: product, attribute, level (too_little, too_much), share, n, n_just_right, drop,
    se, lower, upper, p, adjusted_drop, p_within, weighted_drop (share × drop), p_adjusted, differs.

    A drop is the just-right group's mean liking minus that side's, so positive is harmful. It is
    NaN where either group is empty. A side that cannot be claimed has no p_adjusted.

    `p` is the drop's pooled t test. The adjusted drop and `p_within` leave out each consumer's own
    level of liking. `p_adjusted` corrects the larger of the two p values.
    """

    penalties: pd.DataFrame
    n_consumers: int


def _memberships(jar: JarAnswers) -> dict[str, FloatArray]:
    """Return (consumers, products, attributes) by level. Replicates share a consumer's one vote."""
    side = np.sign(jar.values)
    return {
        level: np.nan_to_num(by_consumer(jar, np.where(np.isnan(side), np.nan, side == sign)))
        for level, sign in LEVELS.items()
    }


@analysis
def jar_shares(jar: JarAnswers) -> JarShares:
    """Count the answers of `jar` that say too little, just right and too much."""
    counts = np.stack([member.sum(axis=0) for member in _memberships(jar).values()], axis=-1)
    values = {"n": counts, "share": ratio(counts, counts.sum(axis=-1, keepdims=True))}
    shares = long_frame(values, product=jar.products, attribute=jar.attributes, level=list(LEVELS))
    return JarShares(
        shares,
        finding=shares_finding(shares),
        method="JAR answers were collapsed to too little, just right and too much.",
    )


def shares_finding(shares: pd.DataFrame) -> str:
    """Describe the most common complaints among some rows of `JarShares.shares`."""
    off = shares[(shares["level"] != "just_right") & (shares["share"] >= LEAST_SHARE)]
    named = [
        f"{complaint(row)} in {called('product', row['product'])} ({row['share']:.0%})"
        for row in off.nlargest(3, "share").to_dict("records")
    ]
    if not named:
        return f"No complaint comes from {LEAST_SHARE:.0%} of consumers or more."
    return f"Most often reported: {listing(named)}."


def without_jar(attribute: str) -> str:
    """Drop the tag by which a file marks a JAR column: "Sweet JAR", "jar_sweet", "Sweet (JAR)"."""
    return _JAR_TAG.sub("", attribute) or attribute


def complaint(row: dict) -> str:
    return f"{row['level'].replace('_', ' ')} {without_jar(row['attribute'])}"


@analysis
def penalty_analysis(jar: JarAnswers, liking: LikingScores, alpha: float = 0.05) -> Penalties:
    """Compare the `liking` of those who find too little or too much with the just-right group's.

    Each drop has a pooled t test. Those that 20% of the answers in `jar` report are claimed at the
    level `alpha`, corrected over all products and attributes. Generous raters who also say just
    right more often give every complaint a drop, so a claim must hold within consumers too.
    """
    scores = liking_beside(jar, liking, jar.products)[..., None]
    relative, is_within = _relative_liking(jar, liking)
    members = _memberships(jar)
    n_answers = np.sum(list(members.values()), axis=(0, 1))
    sides = [
        long_frame(
            {"share": ratio(members[level].sum(axis=0), n_answers)}
            | _drops(members[level], members["just_right"], scores, alpha)
            | _adjusted_drops(members[level], members["just_right"], relative, alpha),
            product=jar.products,
            attribute=jar.attributes,
            level=[level],
        )
        for level in _SIDES
    ]
    rows = pd.concat(sides).sort_index(kind="stable").reset_index(drop=True)
    rows["weighted_drop"] = rows["share"] * rows["drop"]
    is_common = rows["share"].round(9) >= LEAST_SHARE
    is_large = rows["p_within"].notna()
    agrees = rows["drop"] * rows["adjusted_drop"] > 0
    weaker = rows[["p", "p_within"]].max(axis=1).where(agrees, 1)
    rows["p_adjusted"] = benjamini_hochberg(weaker.where(is_common & is_large).to_numpy())
    rows["differs"] = rows["p_adjusted"] < alpha
    untested = [
        f"{complaint(row)} in {called('product', row['product'])}"
        for row in rows[is_common & ~is_large].to_dict("records")
    ]
    note = Note(
        f"Common, but not tested, since that side or the just-right group has under "
        f"{FEWEST_CONSUMERS} consumers whose liking can be compared: {listing(untested)}."
    )
    notes = [note] if untested else []
    if not is_within:
        notes.append(_MONADIC)
    return Penalties(
        rows,
        int(np.isfinite(scores).any(axis=(1, 2)).sum()),
        finding=penalty_finding(rows),
        method=(
            "Each side's mean liking was compared with the just-right group's by a pooled t test. "
            f"Sides with {LEAST_SHARE:.0%} of the answers or more were tested together, with "
            f"Benjamini and Hochberg's correction over products and attributes (α = {alpha:g})."
            + (" A drop also had to hold without each consumer's own level." if is_within else "")
        ),
        notes=tuple(notes),
        claims=penalty_claims(rows),
    )


def _relative_liking(jar: JarAnswers, liking: LikingScores) -> tuple[FloatArray, bool]:
    """Return liking less each consumer's level, and whether the design can tell those levels."""
    products = list(dict.fromkeys([*jar.products, *liking.products]))
    scores = liking_beside(jar, liking, products)
    tasted = np.isfinite(scores)
    is_within = not is_monadic(tasted)
    if is_within:
        scores = np.where(tasted.sum(axis=1, keepdims=True) > 1, residuals(scores), np.nan)
    return scores[:, : len(jar.products), None], is_within


def _adjusted_drops(
    side: FloatArray, right: FloatArray, relative: FloatArray, alpha: float
) -> dict[str, FloatArray]:
    drops = _drops(side, right, relative, alpha)
    is_large = np.minimum(drops["n"], drops["n_just_right"]) >= FEWEST_CONSUMERS
    return {"adjusted_drop": drops["drop"], "p_within": np.where(is_large, drops["p"], np.nan)}


def _group(member: FloatArray, scores: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the size, mean liking and sum of squares of each product × attribute's group."""
    n = (member * np.isfinite(scores)).sum(axis=0)
    mean = ratio(np.nansum(member * scores, axis=0), n)
    return n, mean, np.nansum(member * (scores - mean) ** 2, axis=0)


def _drops(
    side: FloatArray, right: FloatArray, scores: FloatArray, alpha: float
) -> dict[str, FloatArray]:
    n, mean, squares = _group(side, scores)
    n_right, mean_right, squares_right = _group(right, scores)
    drop, df = mean_right - mean, n + n_right - 2
    se = np.sqrt(ratio(squares + squares_right, df) * ratio(n + n_right, n * n_right))
    half_width = special.stdtrit(df, 1 - alpha / 2) * se
    return {
        "n": n,
        "n_just_right": n_right,
        "drop": drop,
        "se": se,
        "lower": drop - half_width,
        "upper": drop + half_width,
        "p": 2 * special.stdtr(df, -np.abs(drop) / se.clip(min=1e-9)),
    }


def _costliest_first(rows: pd.DataFrame) -> list[dict]:
    return rows[rows["differs"]].sort_values("weighted_drop", ascending=False).to_dict("records")


def penalty_claims(rows: pd.DataFrame) -> tuple[Claim, ...]:
    """Return the claims among some rows of `Penalties.penalties`, the costliest first."""
    return tuple(
        Claim(
            f"penalties/{row['product']}/{row['attribute']}/{row['level']}",
            f"The {row['share']:.0%} who find {complaint(row)} in "
            f"{called('product', row['product'])} like it {abs(row['drop']):.1f} points "
            f"{'less' if row['drop'] > 0 else 'more'}.",
            row["p_adjusted"],
        )
        for row in _costliest_first(rows)
    )


def _allowing(tested: pd.DataFrame) -> str:
    is_adjusted = not np.allclose(tested["drop"], tested["adjusted_drop"])
    return " once each consumer's generosity is allowed for" if is_adjusted else ""


def penalty_finding(rows: pd.DataFrame) -> str:
    """Word some rows of `Penalties.penalties`."""
    tested = rows.dropna(subset="p_adjusted")
    if not (rows["share"].round(9) >= LEAST_SHARE).any():
        return f"No complaint comes from {LEAST_SHARE:.0%} of consumers, so no penalty is tested."
    if tested.empty:
        return (
            f"This design cannot tell what the complaints cost. That needs {FEWEST_CONSUMERS} "
            "consumers with a liking score on that side, and as many who find it just right."
        )
    claims = penalty_claims(rows)
    if not claims:
        return (
            f"No complaint was found to go with lower liking{_allowing(tested)}, though a drop of "
            f"up to {max(tested['upper'].max(), 0):.2f} points could be missed."
        )
    weighted = _costliest_first(rows)[0]["weighted_drop"]
    finding = (
        f"{claims[0].sentence[:-1]} than those who find it just right. Spread over all consumers, "
        f"that is a weighted {'penalty' if weighted > 0 else 'gain'} of {abs(weighted):.2f}."
    )
    others = [
        complaint(row)
        + (f" in {called('product', row['product'])}" if rows["product"].nunique() > 1 else "")
        for row in _costliest_first(rows)[1:]
        if row["drop"] > 0
    ]
    return f"{finding} Liking is also lower with {listing(others, 3)}." if others else finding
