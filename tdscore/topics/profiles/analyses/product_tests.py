"""Product means of each QDA attribute, with their tests and Tukey letters."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import (
    Claim,
    Limit,
    Note,
    Outcome,
    Profiles,
    Result,
    analysis,
    codes_of,
    described,
    listing,
    spoken,
    tested,
)
from tdscore.stats.anova import anova_table
from tdscore.stats.arrays import long_frame
from tdscore.stats.comparisons import (
    ADJUSTED,
    INTENSITY,
    ONE_PRODUCT,
    UNLINKED,
    extremes,
    pair_letters,
    pair_tests,
    unlinked_notes,
    widest_difference,
)
from tdscore.stats.mixed import MixedFit, f_text
from tdscore.stats.testing import (
    SIGNIFICANT,
    corrected,
    correction,
    correction_over,
)
from tdscore.stats.tukey import POST_HOC
from tdscore.topics.profiles.analyses.means import attribute_fits

_NEEDS = "several panelists' own scores of each product"


@dataclass(frozen=True, eq=False)
class QdaMeans(Result):
    """`means`: product, attribute, mean (adjusted), z among the products, letters.

    `anova`: attribute, f, df1, df2, p, p_adjusted (over the attributes), significance; NaN where
    untestable.
    `alike` names the attributes that were tested with no difference found.
    """

    means: pd.DataFrame
    anova: pd.DataFrame
    n_reviews: int
    alike: tuple[str, ...]

    @property
    def differing(self) -> list[str]:
        """The attributes on which the products are shown to differ."""
        return list(self.anova["attribute"][self.anova["significance"] == SIGNIFICANT])

    def of_attribute(self, name: str) -> Outcome:
        """Return one attribute's part of the outcome, still corrected over them all."""
        row = self.anova.set_index("attribute").loc[name]
        means = self.means.loc[self.means["attribute"] == name, "mean"]
        effect = _effect(name, "The products", row, means.max() - means.min())
        # The study's own claim says where it is one panelist's.
        effect = next((claim for claim in self.claims if claim.key == effect.key), effect)
        return tested(
            [effect],
            self.settings["alpha"],
            sought=f"difference in {spoken(name)}",
            test=self.outcome.test,
            needs=_NEEDS,
            details=[extremes(self.means, name, "mean", INTENSITY)]
            if effect in self.claims
            else [],
            caution=self.outcome.caution,
        )


@analysis
def qda_means(
    qda: Profiles, alpha: float = 0.05, *, post_hoc: str = "tukey", correct: bool = True
) -> QdaMeans:
    """Give each product's adjusted mean on each attribute, and test whether the products differ.

    `qda` holds the descriptive scores. The letters and `p` are each attribute's own, at the level
    `alpha`. `post_hoc` is "tukey" for Tukey HSD or "lsd" for Fisher's LSD. Claims rest on
    `p_adjusted`, which is `p` unless `correct` is set. Checked against lmerTest.
    """
    fits = attribute_fits(qda)
    anova = pd.DataFrame([asdict(fit.product_test()) for fit in fits])
    anova.insert(0, "attribute", list(qda.attributes))
    anova = corrected(anova, alpha, correct).drop(columns="differs")
    table = pd.DataFrame(np.column_stack([fit.means for fit in fits]))
    lettered = [pair_letters(fit, pair_tests(fit, post_hoc), alpha) for fit in fits]
    columns = {
        "mean": table,
        "z": (table - table.mean()) / table.std().where(table.std() > 1e-9),
        "letters": np.column_stack(lettered),
    }
    means = long_frame(columns, product=qda.products, attribute=qda.attributes)
    is_mixed = any(fit.within_people or fit.has_interaction for fit in fits)
    test = (
        f"{'Mixed' if is_mixed else 'One-way'} ANOVA, {POST_HOC[post_hoc]}, {correction(correct)}"
    )
    return QdaMeans(
        means,
        anova,
        len(qda),
        tuple(anova["attribute"][anova["p_adjusted"] >= alpha]),
        outcome=_outcome(qda, fits, anova, means, alpha, test),
        method=_qda_method(
            anova, is_mixed, post_hoc, correction_over("attributes", alpha, correct)
        ),
        notes=_qda_notes(qda, fits),
    )


def anova_tables(qda: Profiles) -> pd.DataFrame:
    """Return each attribute's `anova_table`, below each other."""
    qda = qda.by_sample()
    product = codes_of(qda.evaluations["product"], qda.products)
    panelist = codes_of(qda.evaluations["panelist"], qda.people)
    tables = {
        name: anova_table(scores, product, panelist, "Panelist")
        for name, scores in zip(qda.attributes, qda.values.T, strict=True)
    }
    return pd.concat(tables, names=["attribute", None]).reset_index(0).reset_index(drop=True)


def unlike_least_squares(result: QdaMeans, tables: pd.DataFrame) -> list[Note]:
    """Name the attributes whose F is not that of their table among `anova_tables`."""
    mixed = result.anova.set_index("attribute")["f"]
    classic = tables[tables["source"] == "Product"].set_index("attribute")["f"]
    is_unlike = (mixed / classic.reindex(mixed.index) - 1).abs() > 0.01
    text = (
        f"F differs from the least-squares table's for {listing(mixed.index[is_unlike])}. The "
        "mixed model allows for missing scores, and pools a variance that it estimates as 0."
    )
    return [Note(text)] if is_unlike.any() else []


def _effect(attribute: str, subject: str, test: Any, span: float) -> Claim:
    key, statistic = f"qda_means/{attribute}", f_text(test.f, test.df1, test.df2)
    return Claim(
        key, subject, "differ in", attribute, test.p_adjusted, test.p, span, statistic=statistic
    )


def _outcome(
    qda: Profiles,
    fits: list[MixedFit],
    anova: pd.DataFrame,
    means: pd.DataFrame,
    alpha: float,
    test: str,
) -> Outcome:
    if len(qda.products) == 1:
        return described(ONE_PRODUCT)
    if all(fit.is_constant for fit in fits):
        return described("No attribute's scores vary, so nothing tells the products apart.")
    is_one_person = len(qda.people) == 1 and qda.people != [""]
    # Far beyond doubt, p follows the degrees of freedom more than the F that the reader sees.
    ranked = anova.assign(span=[fit.span for fit in fits], doubt=anova["p"].clip(lower=1e-6))
    ranked = ranked.sort_values(["doubt", "f"], ascending=[True, False])
    subject = "To this panelist, the products" if is_one_person else "The products"
    effects = [_effect(row.attribute, subject, row, row.span) for row in ranked.itertuples()]
    clearest = ranked["attribute"][ranked["p_adjusted"] < alpha][:2]
    return tested(
        effects,
        alpha,
        sought="difference between the products",
        test=test,
        needs=_NEEDS,
        limit=Limit.of_scores(widest_difference(fits, alpha), qda.ratings["score"]),
        details=[extremes(means, name, "mean", INTENSITY) for name in clearest],
        caution=UNLINKED if unlinked_notes(fits, qda.products) else "",
        counted="attribute",
    )


def _qda_method(anova: pd.DataFrame, is_mixed: bool, post_hoc: str, with_correction: str) -> str:
    if anova["p"].isna().all():
        return "The scores are shown without a test."
    model = (
        "a mixed model with random effects of panelist and, where there are replicates, of "
        "product × panelist (REML, Satterthwaite's df)"
        if is_mixed
        else "one-way ANOVA"
    )
    return (
        f"Each attribute was analysed by {model}, {with_correction}. The letters are from "
        f"{POST_HOC[post_hoc]}."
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
