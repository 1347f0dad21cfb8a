"""The Trust page's settings, and the scores that they ask for."""

from dataclasses import dataclass
from typing import ClassVar

from tdscore.sections import Choice, Context, Number, Settings, Toggle, seed_setting, setting
from tdscore.topics.trust.analyses.experience import experience_of, tertiles
from tdscore.topics.trust.analyses.reviewers import reviews_of
from tdscore.topics.trust.analyses.trust import TrustScores, batch_names, score_trust

SCORING = (
    "reference_batch",
    "lower_cut",
    "upper_cut",
    "k",
    "experience_as_axis",
    "learned_metric",
    "seed",
)


def scores(context: Context, settings: "TrustSettings") -> TrustScores:
    """A cut that the analyst leaves empty stays at its tertile."""
    usual = _tertiles(context)
    cuts = None
    if usual and (settings.lower_cut, settings.upper_cut) != (None, None):
        lower = usual[0] if settings.lower_cut is None else settings.lower_cut
        cuts = (lower, max(lower, usual[1]) if settings.upper_cut is None else settings.upper_cut)
    return context.run(
        score_trust,
        context.qda,
        cuts=cuts,
        k=settings.k,
        experience_as_axis=settings.experience_as_axis,
        learned_metric=settings.learned_metric,
        reference_batch=settings.reference_batch,
        seed=settings.seed,
    )


def scores_as_on_the_page(context: Context) -> TrustScores:
    """Return the scores of the QDA in use, under the Trust page's own settings."""
    settings = TrustSettings.saved_in(context.study.settings)
    for name in SCORING:
        settings, _ = settings.fitted(name, context)
    return scores(context, settings)


def _tertiles(context: Context) -> tuple[float, float] | None:
    return tertiles(experience_of(context.qda)[0])


def has_experience(context: Context, _: "TrustSettings") -> bool:
    return _tertiles(context) is not None


def has_batches(context: Context, _: "TrustSettings") -> bool:
    return bool(batch_names(context.qda))


def _cut(label: str, position: int) -> Number:
    def tertile(context: Context, _: "TrustSettings") -> str:
        cuts = _tertiles(context)
        return f"{cuts[position]:g}" if cuts else ""

    return Number(label, step=1.0, placeholder=tertile, expert=True, when=has_experience)


def _reference_batches(context: Context, _: "TrustSettings") -> dict[str, str]:
    return {"": "No reference"} | {name: name for name in batch_names(context.qda)}


def _reviews(context: Context, settings: "TrustSettings") -> dict[str, str]:
    own = reviews_of(scores(context, settings), settings.product)
    ranked = own.sort_values("trust", kind="stable")[["review", "trust"]]
    return {name: f"{name} · {trust:.0f}" for name, trust in ranked.to_numpy()}


@dataclass(frozen=True)
class TrustSettings(Settings):
    PAGE: ClassVar = "trust"

    product: str = setting(
        "", Choice("Product", lambda context, _: context.qda.samples, width=380, names="sample")
    )
    review: str = setting(
        "", Choice("Review, the least trusted first", _reviews, width=380, names="tasting")
    )
    lower_cut: float | None = setting(None, _cut("Least experienced, up to", 0))
    upper_cut: float | None = setting(None, _cut("Average, up to", 1))
    k: int | None = setting(
        None,
        Number("Neighbours (k)", 1, 1000, placeholder="About √n", expert=True, when=has_experience),
    )
    experience_as_axis: bool = setting(
        False, Toggle("Add experience as an axis", expert=True, when=has_experience)
    )
    learned_metric: bool = setting(
        False,
        Toggle(
            "Learn the metric (NCA)",
            help="Slower. Reviewers are held out while it learns.",
            expert=True,
            when=has_experience,
        ),
    )
    reference_batch: str = setting(
        "",
        Choice(
            "Reference batch",
            _reference_batches,
            width=250,
            names="batch",
            when=has_batches,
            help="A batch known to be good. Without one, two batches can only be said to differ.",
        ),
    )
    seed: int = seed_setting()
