"""Just-about-right answers: their shares, and the complaints that outnumber their opposite."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    Claim,
    FloatArray,
    JarAnswers,
    Outcome,
    Result,
    analysis,
    called,
    not_found,
    spoken,
    tested,
)
from tdscore.stats.arrays import long_frame, ratio
from tdscore.stats.testing import adjusted, correction, correction_over, graded
from tdscore.topics.consumers.analyses.tables import by_consumer

LEVELS = {"too_little": -1, "just_right": 0, "too_much": 1}
MAJORITY = 0.5
_SPLIT_SHARE = 0.3
LEAST_SHARE = 0.2
NO_COMPLAINT = not_found(
    f"No complaint comes from {LEAST_SHARE:.0%} of consumers or more.", test="JAR shares"
)
# A lower-case "jar" after a space may be the thing that the product comes in.
_JAR_TAG = re.compile(r"^(JAR[ :-]+|(?i:jar)[_.]+)|([ -]+JAR|[_.]+(?i:jar)| *[(\[](?i:jar)[)\]])$")


@dataclass(frozen=True, eq=False)
class JarShares(Result):
    """`shares`: product, attribute, level (too_little, just_right, too_much), n, share.

    `complaints` has the commoner side of each product and attribute: product, attribute, level,
    share, opposite (the other side's share), p, p_adjusted, differs, significance. One that under
    20% make has no p_adjusted.
    """

    shares: pd.DataFrame
    complaints: pd.DataFrame

    def of_product(self, product: str) -> Outcome:
        own = self.complaints[self.complaints["product"] == product]
        return _outcome(own, self.settings["alpha"], self.settings["correct"])


def memberships(jar: JarAnswers) -> dict[str, FloatArray]:
    """Return (consumers, products, attributes) by level. Replicates share a consumer's one vote."""
    side = np.sign(jar.values)
    return {
        level: np.nan_to_num(by_consumer(jar, np.where(np.isnan(side), np.nan, side == sign)))
        for level, sign in LEVELS.items()
    }


@analysis
def jar_shares(jar: JarAnswers, alpha: float = 0.05, *, correct: bool = True) -> JarShares:
    """Count the answers of `jar` that say too little, just right and too much.

    A complaint of 20% or more is claimed if it outnumbers its opposite, by a sign test at the level
    `alpha`. Without `correct`, p is not corrected over the products and attributes.
    """
    counts = np.stack([member.sum(axis=0) for member in memberships(jar).values()], axis=-1)
    share = ratio(counts, counts.sum(axis=-1, keepdims=True))
    names = {"product": jar.products, "attribute": jar.attributes}
    too_little, _, too_much = counts.round().astype(int).transpose(2, 0, 1)
    fewer = np.minimum(too_little, too_much)
    sides = {
        "level": np.where(too_much > too_little, "too_much", "too_little"),
        "share": share[..., ::2].max(axis=-1),
        "opposite": share[..., ::2].min(axis=-1),
        "p": (2 * stats.binom.cdf(fewer, too_little + too_much, 0.5)).clip(max=1),
    }
    complaints = long_frame(sides, **names).dropna(subset="share")
    is_common = complaints["share"].round(9) >= LEAST_SHARE
    p_adjusted = np.where(is_common, adjusted(complaints["p"].to_numpy(), correct), np.nan)
    complaints = graded(complaints.assign(p_adjusted=p_adjusted), alpha)
    return JarShares(
        long_frame({"n": counts, "share": share}, **names, level=list(LEVELS)),
        complaints,
        outcome=_outcome(complaints, alpha, correct),
        method=(
            "JAR answers were collapsed to too little, just right and too much. The two sides "
            "were compared by a sign test, "
            f"{correction_over('products and attributes', alpha, correct)}."
        ),
    )


def without_jar(attribute: str) -> str:
    """Drop the tag by which a file marks a JAR column: "Sweet JAR", "jar_sweet", "Sweet (JAR)"."""
    return _JAR_TAG.sub("", attribute) or attribute


def complaint(row: dict) -> str:
    return f"{row['level'].replace('_', ' ')} {spoken(without_jar(row['attribute']))}"


def complaint_claim(row: dict) -> Claim:
    """Make the claim of a row of `JarShares.complaints`."""
    return Claim(
        f"jar/{row['product']}/{row['attribute']}/{row['level']}",
        f"In {called('product', row['product'])}, consumers",
        f"find {row['level'].replace('_', ' ')}",
        spoken(without_jar(row["attribute"])),
        row["p_adjusted"],
        row["p"],
        row["share"],
        unit="share",
        statistic=f"{row['share']:.0%} against {row['opposite']:.0%} on the other side",
    )


def _outcome(complaints: pd.DataFrame, alpha: float, correct: bool) -> Outcome:
    common = complaints.dropna(subset="p_adjusted").sort_values("share", ascending=False)
    if common.empty:
        return NO_COMPLAINT
    rows = common.to_dict("records")
    outcome = tested(
        map(complaint_claim, rows),
        alpha,
        sought="complaint",
        test=f"Sign test, {correction(correct)}",
        caution=split_of(complaints),
    )
    if common["significance"].any():
        return outcome
    commonest = (
        f"{rows[0]['share']:.0%} find {complaint(rows[0])} in "
        f"{called('product', rows[0]['product'])} and {rows[0]['opposite']:.0%} the opposite, "
        "but with this many consumers that gap could be chance."
    )
    return replace(
        outcome,
        statement=outcome.caution or "No complaint is significantly commoner than its opposite.",
        details=(commonest,),
        caution="",
    )


def split_of(complaints: pd.DataFrame) -> str:
    """Name the attribute that most divides consumers, if many are on each side of one."""
    divided = complaints[complaints["opposite"] >= _SPLIT_SHARE]
    if divided.empty:
        return ""
    row = divided.nlargest(1, "opposite").to_dict("records")[0]
    return (
        f"Consumers are split on {spoken(without_jar(row['attribute']))} in "
        f"{called('product', row['product'])}: only "
        f"{1 - row['share'] - row['opposite']:z.0%} find it just right."
    )
