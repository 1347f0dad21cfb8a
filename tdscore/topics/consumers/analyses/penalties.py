"""Penalty analysis: what being off just about right costs in liking."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    SIZE,
    Claim,
    FloatArray,
    JarAnswers,
    LikingScores,
    Limit,
    Note,
    Outcome,
    Result,
    analysis,
    called,
    described,
    listing,
    size_text,
    spoken,
    tested,
)
from tdscore.stats.arrays import long_frame, ratio
from tdscore.stats.testing import adjusted, correction, correction_over, graded
from tdscore.topics.consumers.analyses.complaints import (
    LEAST_SHARE,
    MAJORITY,
    NO_COMPLAINT,
    complaint,
    complaint_claim,
    jar_shares,
    memberships,
    split_of,
    without_jar,
)
from tdscore.topics.consumers.analyses.tables import (
    FEWEST_CONSUMERS,
    is_monadic,
    liking_beside,
    residuals,
)

# Above this p within consumers, a drop may be no more than their generosity.
_GENEROSITY_P = 0.05
_LEAST_DROP = 0.1
_SIDES = ("too_little", "too_much")
_MONADIC = Note(
    "Most consumers rated one product, so a drop may partly be that generous raters say just right "
    "more often."
)


@dataclass(frozen=True, eq=False)
class Penalties(Result):
    """`penalties`: product, attribute, level (too_little, too_much), share, n, n_just_right, drop,
    se, lower, upper, p, adjusted_drop, p_within, weighted_drop (share × drop), p_adjusted, differs.

    A drop is the just-right group's mean liking minus that side's, so positive is harmful. It is
    NaN where either group is empty. A side that cannot be claimed has no p_adjusted.

    `p` is the drop's pooled t test. The adjusted drop and `p_within` leave out each consumer's own
    level of liking. `p_adjusted` corrects the larger of the two p values.
    `complaints` are those of `JarShares`, and `span` is that of the liking scale.
    """

    penalties: pd.DataFrame
    n_consumers: int
    complaints: pd.DataFrame
    span: float

    def of_product(self, product: str) -> Outcome:
        rows, complaints = (t[t["product"] == product] for t in (self.penalties, self.complaints))
        return _outcome(
            rows, complaints, self.span, self.settings["alpha"], self.settings["correct"]
        )


@analysis
def penalty_analysis(
    jar: JarAnswers, liking: LikingScores, alpha: float = 0.05, *, correct: bool = True
) -> Penalties:
    """Compare the `liking` of those who find too little or too much with the just-right group's.

    Each drop has a pooled t test. Those that 20% of the answers in `jar` report are claimed at the
    level `alpha`, corrected over all products and attributes. Generous raters who also say just
    right more often give every complaint a drop, so a claim must hold within consumers too.
    The claims of `jar_shares` are made too, since they need no just-right group. Without `correct`,
    p is not corrected.
    """
    scores = liking_beside(jar, liking, jar.products)[..., None]
    relative, is_within = _relative_liking(jar, liking)
    members = memberships(jar)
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
    rows["p_adjusted"] = adjusted(weaker.where(is_common & is_large).to_numpy(), correct)
    rows = graded(rows, alpha)
    complaints = jar_shares(jar, alpha, correct=correct).complaints
    span = Limit.of_scores(0, liking.ratings["score"]).span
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
        complaints,
        span,
        outcome=_outcome(rows, complaints, span, alpha, correct),
        method=(
            "Each side's mean liking was compared with the just-right group's by a pooled t test. "
            f"Sides with {LEAST_SHARE:.0%} of the answers or more were tested together, "
            f"{correction_over('products and attributes', alpha, correct)}."
            + (" A drop also had to hold without each consumer's own level." if is_within else "")
        ),
        notes=tuple(notes),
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
    half_width = stats.t.ppf(1 - alpha / 2, df) * se
    return {
        "n": n,
        "n_just_right": n_right,
        "drop": drop,
        "se": se,
        "lower": drop - half_width,
        "upper": drop + half_width,
        "p": 2 * stats.t.sf(np.abs(drop) / se.clip(min=1e-9), df),
    }


def _claim(row: dict) -> Claim:
    """Return a penalty's claim. Its p alone is the pooled t test's, as other software marks."""
    how = f"like it {SIZE} {'less' if row['drop'] > 0 else 'more'}"
    return Claim(
        f"penalties/{row['product']}/{row['attribute']}/{row['level']}",
        f"{row['share']:.0%}",
        f"find {complaint(row)} in {called('product', row['product'])}, and {how}",
        "",
        row["p_adjusted"],
        row["p"],
        row["drop"],
        row["lower"],
        row["upper"],
    )


def _outcome(
    rows: pd.DataFrame, complaints: pd.DataFrame, span: float, alpha: float, correct: bool
) -> Outcome:
    """Rank the claims: a majority's complaint, the costliest penalties, then other complaints."""
    key = ["product", "attribute", "level"]
    common = rows[rows["share"].round(9) >= LEAST_SHARE]
    if common.empty:
        return NO_COMPLAINT
    voiced = {
        tuple(row[name] for name in key): complaint_claim(row)
        for row in complaints[complaints["differs"]].to_dict("records")
    }
    is_voiced = common.set_index(key).index.isin(list(voiced))
    ranked = common.assign(
        majority=common["share"].where(is_voiced & (common["share"] > MAJORITY), 0),
        cost=common["weighted_drop"].where(common["differs"]),
    ).sort_values(["majority", "cost", "share"], ascending=False)
    effects: list[Claim] = []
    told = []
    for row in ranked.to_dict("records"):
        own = list(filter(None, [_claim(row), voiced.get(tuple(row[name] for name in key))]))
        effects += own
        told += [(row, claim) for claim in own if claim.p < alpha][:1]
    details = []
    if told:
        (first, lead), *later = told
        costly = [(row, claim) for row, claim in later if row["differs"] and row["drop"] > 0]
        costliest = sorted(costly, key=lambda pair: -pair[0]["weighted_drop"])
        # A headline of complaints has listed that product's next ones already.
        elsewhere = [pair for pair in later if not lead.joins(pair[1])]
        details = [_cost(first), *(claim.sentence for _, claim in (costliest or elsewhere)[:1])]
    upper = common["upper"][common["p_adjusted"].notna()]
    outcome = tested(
        effects,
        alpha,
        sought="penalty for a complaint",
        test=f"Penalty analysis (t test, also within consumers), sign test, {correction(correct)}",
        needs=f"{FEWEST_CONSUMERS} consumers with liking on that side, and as many just right",
        limit=Limit(upper.clip(lower=0).max(), span, noun="drop in liking"),
        details=details,
    )
    if not (split := split_of(complaints)):
        return outcome
    return replace(outcome, caution=split) if outcome.claims else described(split).beside(outcome)


def _cost(row: dict) -> str:
    """Say what the complaint of a headline costs."""
    if row["differs"]:
        word = "penalty" if row["drop"] > 0 else "gain"
        size = f"{abs(row['weighted_drop']):.2f} points"
        return f"Over all consumers, that is a weighted {word} of {size}."
    if np.isnan(row["p_adjusted"]):
        attribute = spoken(without_jar(row["attribute"]))
        return f"Too few find {attribute} just right to measure its penalty."
    if abs(row["drop"]) < _LEAST_DROP:
        return f"Those who find {complaint(row)} like it about as much as the others."
    how = f"{size_text(abs(row['drop']), 'points')} {'less' if row['drop'] > 0 else 'more'}"
    drop = f"Those who find {complaint(row)} like it {how}"
    if row["significance"] and row["p_within"] > _GENEROSITY_P:
        return f"{drop}, but may just score everything lower."
    grade = "significant alone" if row["significance"] else "not significant"
    return f"{drop}, which is {grade}."
