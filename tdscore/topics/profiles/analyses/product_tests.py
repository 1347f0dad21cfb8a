"""Product means of each QDA attribute, with their tests and Tukey letters."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from tdscore.data import (
    Claim,
    Note,
    Profiles,
    Result,
    analysis,
    count,
    listing,
)
from tdscore.stats.comparisons import (
    ADJUSTED,
    ONE_PRODUCT,
    could_be_missed,
    tukey_letters,
    tukey_pairs,
    unlinked_notes,
)
from tdscore.stats.extremes import INTENSITY, extremes
from tdscore.stats.frames import long_frame
from tdscore.stats.mixed import MixedFit
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.profiles.analyses.means import attribute_fits

NO_ERROR = (
    "With one score a product, this design cannot tell whether the products differ. That needs "
    "several panelists' scores of each."
)
UNLINKED = " Products that no panelist links could not be compared."


@dataclass(frozen=True, eq=False)
class QdaMeans(Result):
    """`means`: product, attribute, mean (adjusted), z among the products, letters.

    `anova`: attribute, f, df1, df2, p, p_adjusted (over the attributes); NaN where untestable.
    `alike` names the attributes that were tested with no difference found.
    """

    means: pd.DataFrame
    anova: pd.DataFrame
    n_reviews: int
    alike: tuple[str, ...]

    @property
    def differing(self) -> list[str]:
        """The attributes on which the products are shown to differ."""
        tested = self.anova["attribute"][self.anova["p"].notna()]
        return [name for name in tested if name not in self.alike]


@analysis
def qda_means(qda: Profiles, alpha: float = 0.05) -> QdaMeans:
    """Give each product's adjusted mean on each attribute, and test whether the products differ.

    The letters and `p` are each attribute's own, at the level `alpha`. Claims rest on
    `p_adjusted`. Checked against lmerTest.

    `qda` holds the descriptive scores.
    """
    fits = attribute_fits(qda)
    anova = pd.DataFrame([asdict(fit.product_test()) for fit in fits])
    anova.insert(0, "attribute", list(qda.attributes))
    anova["p_adjusted"] = benjamini_hochberg(anova["p"].to_numpy())
    table = pd.DataFrame(np.column_stack([fit.means for fit in fits]))
    columns = {
        "mean": table,
        "z": (table - table.mean()) / table.std().where(table.std() > 1e-9),
        "letters": np.column_stack([tukey_letters(fit, tukey_pairs(fit), alpha) for fit in fits]),
    }
    differing = anova[anova["p_adjusted"] < alpha].sort_values(["p", "f"], ascending=[True, False])
    means = long_frame(columns, product=qda.products, attribute=qda.attributes)
    return QdaMeans(
        means,
        anova,
        len(qda),
        tuple(anova["attribute"][anova["p_adjusted"] >= alpha]),
        finding=_qda_finding(qda, fits, anova, list(differing["attribute"]), alpha),
        method=_qda_method(fits, anova, alpha),
        notes=_qda_notes(qda, fits),
        claims=tuple(
            Claim(f"qda_means/{attribute}", _difference_in(attribute, means), p)
            for attribute, p in zip(differing["attribute"], differing["p_adjusted"], strict=True)
        ),
    )


def _difference_in(attribute: str, means: pd.DataFrame) -> str:
    own = means[means["attribute"] == attribute].set_index("product")
    ends = extremes(own["mean"], own["letters"], INTENSITY)
    return f"{attribute} {ends}." if ends else f"The products differ in {attribute}."


def _qda_finding(
    qda: Profiles, fits: list[MixedFit], anova: pd.DataFrame, differing: list[str], alpha: float
) -> str:
    n_tested = int(anova["p"].count())
    if len(qda.products) == 1:
        return ONE_PRODUCT
    if all(fit.is_constant for fit in fits):
        return "No attribute's scores vary, so nothing tells the products apart."
    if not n_tested:
        return NO_ERROR
    tested = count(n_tested, "attribute") + (" tested" if n_tested < len(anova) else "")
    caveat = UNLINKED if unlinked_notes(fits, qda.products) else ""
    if not differing:
        return (
            f"No difference between the products was found on the {tested}"
            f"{could_be_missed(fits, alpha)}.{caveat}"
        )
    named = ", most clearly" if len(differing) > 3 else ":"
    is_one_person = len(qda.people) == 1 and qda.people != [""]
    subject = "To this one panelist, the products" if is_one_person else "The products"
    clearest = listing(differing[:3])
    return f"{subject} differ on {len(differing)} of {tested}{named} {clearest}.{caveat}"


def _qda_method(fits: list[MixedFit], anova: pd.DataFrame, alpha: float) -> str:
    if anova["p"].isna().all():
        return "The scores are shown without a test."
    model = (
        "a mixed model with random effects of panelist and, where there are replicates, of "
        "product × panelist (REML, Satterthwaite's df)"
        if any(fit.within_people or fit.has_interaction for fit in fits)
        else "one-way ANOVA"
    )
    return (
        f"Each attribute was analysed by {model}, with Tukey's letters (α = {alpha:g}). The count "
        "of attributes that differ is corrected by Benjamini and Hochberg's method."
    )


def _is_balanced(qda: Profiles) -> bool:
    """Say whether everyone scored every product on every attribute, equally often."""
    cells = [qda.evaluations["product"], qda.evaluations["panelist"]]
    n_scores = pd.DataFrame(qda.values, copy=False).groupby(cells).count().to_numpy()
    is_complete = len(n_scores) == len(qda.products) * len(qda.people)
    return is_complete and n_scores.min() == n_scores.max()


def _qda_notes(qda: Profiles, fits: list[MixedFit]) -> tuple[Note, ...]:
    notes = list(unlinked_notes(fits, qda.products))
    if not _is_balanced(qda) and any(fit.within_people for fit in fits):
        notes.append(ADJUSTED)
    if any(fit.thinly_linked for fit in fits):
        notes.append(
            Note("Few panelists link some products, so only each one's own comparisons are used.")
        )
    constant = [name for name, fit in zip(qda.attributes, fits, strict=True) if fit.is_constant]
    if constant and len(qda) > 1:
        notes.append(Note(f"Not tested, since the scores never vary: {listing(constant, 12)}."))
    return tuple(notes)
