"""Mean liking predicted from the sensory profile, and whether that holds for a new product."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from tdscore.data import (
    Claim,
    FloatArray,
    LikingScores,
    Note,
    Outcome,
    Result,
    analysis,
    called,
    cannot_tell,
    count,
    listing,
    not_found,
    p_text,
    require,
    size_text,
    tested,
)
from tdscore.stats.arrays import long_frame
from tdscore.stats.resampling import stream
from tdscore.topics.consumers.analyses.liking import fit_liking
from tdscore.topics.prefmap.analyses.conditions import between_products
from tdscore.topics.prefmap.analyses.models import PlsFit, fit_pls
from tdscore.topics.prefmap.analyses.paired_products import PairedProducts, pair_products
from tdscore.topics.prefmap.analyses.stand_ins import Described, means_of
from tdscore.topics.trust.analyses.trust import TrustScores

COVERAGE = 0.8
_ALPHA = 0.05
_USUAL_COMPONENTS = 2
_USEFUL_Q2 = 0.3
_SHUFFLES = 999
# With n products, an error's variance moves this over (n − 1)² of the way to that of liking.
_DOUBT = 6
_MOST_NAMED = 2


@dataclass(frozen=True, eq=False)
class SensoryDrivers(Result):
    """`coefficients`: attribute, coefficient (liking points per SD), vip, mean, sd,
    panel_differs (False where the panel found no difference, so that it is no driver).

    `predictions`: product, liking, lower, upper (an 80% interval), observed. A product with an
    `observed` mean is predicted from the others alone.
    `refits`: left_out, attribute, coefficient. Each product is left out in turn, and the
    coefficients are per `sd` of all the products, so that they serve a jackknife.
    `p` tests `q2` against shuffled liking.
    """

    coefficients: pd.DataFrame
    predictions: pd.DataFrame
    refits: pd.DataFrame
    r2: float
    q2: float
    rmsep: float
    p: float
    n_components: int

    @property
    def can_predict(self) -> bool:
        return bool(self.claims)

    @property
    def untasted(self) -> pd.DataFrame:
        """The `predictions` for products that have no liking."""
        return self.predictions[self.predictions["observed"].isna()]

    @property
    def forecast(self) -> str:
        """The best of the `untasted` in a sentence."""
        doubt = "" if self.can_predict else ", which is only a guess"
        return f"The attributes put the liking of {_estimates(self.untasted)}{doubt}."


def mean_liking(liking: LikingScores, pairing: PairedProducts) -> pd.Series:
    """Return the paired products' mean liking, adjusted for who rated what."""
    fit, _, _ = fit_liking(liking)
    means = pd.Series(fit.means, liking.products).rename(pairing.names)[pairing.means.index]
    require(
        means.std() > 1e-9,
        "Every product has the same mean liking, so there is nothing for attributes to explain.",
    )
    return means


@between_products
@analysis
def sensory_drivers(
    qda: Described,
    liking: LikingScores,
    n_components: int | None = None,
    *,
    trust_weighted: bool | TrustScores = False,
) -> SensoryDrivers:
    """Regress mean `liking` on the standardised means of `qda` by PLS, and predict every product.

    `n_components` is 2 unless given: a number picked by Q² would flatter Q². `trust_weighted` is
    that of `preference_map`. TDS, TCATA or CATA can stand in for `qda`. Checked against R's pls.
    """
    pairing = pair_products(qda, liking, trust_weighted)
    means, observed = pairing.means, mean_liking(liking, pairing).to_numpy()
    profiles, n = means.to_numpy(), len(means)
    n_components = _USUAL_COMPONENTS if n_components is None else n_components
    most = min(n - 2, means.shape[1])
    require(
        1 <= n_components <= most,
        f"These products and attributes allow from 1 to {most} PLS components, not {n_components} "
        "(in Python, n_components).",
    )
    fit = fit_pls(profiles, observed[None], n_components)

    # Shuffled in the order of liking, so that what the products are called changes no draw.
    shuffled = stream(0, "drivers").permuted(np.tile(np.sort(observed), (_SHUFFLES, 1)), axis=1)
    shuffled = shuffled[:, np.lexsort([profiles.sum(axis=1), observed]).argsort()]
    responses = np.vstack([observed, shuffled])
    held_out, refits = _leave_one_out(profiles, responses, n_components)
    total = n * observed.var()
    q2s = 1 - np.square(held_out - responses).sum(axis=1) / total
    q2, p = float(q2s[0]), float((q2s >= q2s[0] - 1e-12).mean())

    predictions = _predictions(pairing, observed, held_out[0], fit)
    rmsep = float(np.sqrt(np.square(held_out[0] - observed).mean()))
    coefficients = {
        "attribute": means.columns,
        "coefficient": fit.coefficients[0],
        "vip": fit.vip[0],
        "mean": fit.centre,
        "sd": fit.sd,
        "panel_differs": ~means.columns.isin(pairing.alike),
    }
    return SensoryDrivers(
        pd.DataFrame(coefficients),
        predictions,
        long_frame({"coefficient": refits * fit.sd}, left_out=means.index, attribute=means.columns),
        float(1 - np.square(fit.predict(profiles)[0] - observed).sum() / total),
        q2,
        rmsep,
        p,
        n_components,
        outcome=_outcome(predictions, q2, p, rmsep),
        method=(
            f"The adjusted mean liking of {n} products was regressed on their standardised "
            f"{means_of(qda)} "
            f"by PLS with {count(n_components, 'component')}. Leaving out one product at a "
            f"time gave Q² = {q2:.2f} ({p_text(p)} against {_SHUFFLES} shuffles of the products). "
            f"Prediction is claimed from Q² = {_USEFUL_Q2:g} and α = {_ALPHA:g}. An interval is "
            "t × the root mean square of the other products' held-out errors. It is wider with "
            "few products, and for an "
            "untasted product that lies far from the tasted ones."
        ),
        settings={"n_components": n_components, "trust_weighted": bool(trust_weighted)},
        notes=(*pairing.notes, *_extrapolations(pairing)),
    )


def _leave_one_out(
    profiles: FloatArray, responses: FloatArray, n_components: int
) -> tuple[FloatArray, FloatArray]:
    """Return the held-out predictions, and each fold's slopes per scale point for response 0."""
    held_out, slopes = np.empty_like(responses), np.empty_like(profiles)
    for product, others in enumerate(~np.eye(len(profiles), dtype=bool)):
        fold = fit_pls(profiles[others], responses[:, others], n_components)
        held_out[:, product] = fold.predict(profiles[[product]])[:, 0]
        slopes[product] = fold.coefficients[0] / fold.sd
    return held_out, slopes


def _predictions(
    pairing: PairedProducts, observed: FloatArray, held_out: FloatArray, fit: PlsFit
) -> pd.DataFrame:
    new = fit.predict(pairing.untasted.to_numpy())[0]
    n, squares = len(observed), np.square(held_out - observed)
    n_others = np.append(np.full(n, n - 1), np.full(len(new), n))
    of_others = (squares.sum() - np.pad(squares, (0, len(new)))) / n_others
    # Few products are predicted well only by luck, and it is the lucky studies that are shown.
    doubted = _DOUBT / (n - 1) ** 2
    variance = of_others + doubted * np.maximum(observed.var(ddof=1) - of_others, 0)
    margin = stats.t.ppf((1 + COVERAGE) / 2, n_others) * np.sqrt(variance)
    margin[n:] *= _widening(pairing.untasted.to_numpy(), fit)
    predicted = np.append(held_out, new)
    scale = pairing.ratings.min(axis=None), pairing.ratings.max(axis=None)
    # Where the scores are themselves means, their range says nothing of the scale's ends.
    if pairing.ratings.shape[1] == 1:
        scale = -np.inf, np.inf
    return pd.DataFrame(
        {
            "product": [*pairing.means.index, *pairing.untasted.index],
            "liking": predicted.clip(*scale),
            "lower": (predicted - margin).clip(*scale),
            "upper": (predicted + margin).clip(*scale),
            "observed": np.append(observed, np.full(len(new), np.nan)),
        }
    )


def _widening(untasted: FloatArray, fit: PlsFit) -> FloatArray:
    """Held-out errors are those of products about one SD out, and a prototype may lie further.

    A third of the error's variance is taken to grow with the squared distance, as leverage does.
    """
    squared_distance = np.square((untasted - fit.centre) / fit.sd).mean(axis=1)
    return np.sqrt((2 + squared_distance.clip(min=1)) / 3)


def _extrapolations(pairing: PairedProducts) -> list[Note]:
    tasted, untasted = pairing.means, pairing.untasted
    beyond = np.maximum(untasted - tasted.max(), tasted.min() - untasted) > tasted.std() / 2
    return [
        Note(
            f"{called('product', product)} lies beyond every tasted product in "
            f"{listing(row.index[row], 4)}, so its prediction is an extrapolation."
        )
        for product, row in beyond.iterrows()
        if row.any()
    ]


def _estimates(untasted: pd.DataFrame) -> str:
    return listing(
        f"{called('product', row.product)} at {row.liking:.1f} ({COVERAGE:.0%} interval "
        f"{row.lower:.1f} to {row.upper:.1f})"
        for row in untasted.nlargest(_MOST_NAMED, "liking").itertuples()
    )


def _outcome(predictions: pd.DataFrame, q2: float, p: float, rmsep: float) -> Outcome:
    untasted = predictions[predictions["observed"].isna()]
    test, estimates = f"PLS, leaving one product out, Q² = {q2:.2f}", _estimates(untasted)
    if q2 >= _USEFUL_Q2 and p < _ALPHA:
        within = f"predicts a new product's liking to within about {size_text(rmsep, 'points')}"
        claim = Claim(
            "sensory_drivers/predicts",
            "The profile",
            within,
            "",
            p,
            size=rmsep,
            statistic=f"RMSEP = {rmsep:.2f}",
        )
        forecast = estimates and f"It puts {estimates}."
        return tested([claim], _ALPHA, sought="prediction", test=test, details=[forecast])
    guess = estimates and f"It puts {estimates}, which is only a guess."
    if q2 >= _USEFUL_Q2:
        needs = f"more than these {len(predictions) - len(untasted)} products"
        unknown = cannot_tell("whether the profile predicts liking", needs, guess)
        return replace(unknown, test=f"{test}, {p_text(p)}")
    return not_found(
        "The profile was not found to predict a new product's liking.",
        f"It is about {size_text(rmsep, 'points')} off, hardly better than guessing the average."
        if q2 > 0
        else f"It is about {size_text(rmsep, 'points')} off, no better than guessing the average.",
        guess,
        test=f"{test}; {p_text(p)}",
    )
