"""A product's sips or occasions are not independent, so they count as one product."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import ParamSpec, TypeVar

from tdscore.data import LikingScores, Note, Profiles, Result, match_names
from tdscore.topics.prefmap.analyses.paired_products import FEWEST_PRODUCTS
from tdscore.topics.prefmap.analyses.stand_ins import Described

Arguments = ParamSpec("Arguments")
Output = TypeVar("Output", bound=Result)
_AVERAGED = Note("Each product's conditions, such as sips, were averaged, so that it counts once.")
_KEPT_APART = "A product's conditions count as separate products here, so chance links pass often."


def _rated_samples(data: Described, liking: LikingScores) -> list[str]:
    """Return the product of each sample that has both a profile and liking."""
    rated = set(match_names(liking.samples, data.samples).values())
    product = dict(zip(data.sample_labels(), data.units["product"], strict=True))
    return [product[sample] for sample in data.samples if sample in rated]


def is_averaged(data: Described, liking: LikingScores) -> bool:
    """Say whether the products are to be compared over their conditions.

    QDA keeps its samples where a product has one rated, since the others can then be predicted,
    and where too few products would be left.
    """
    if not isinstance(data, Described) or not isinstance(liking, LikingScores):
        return False
    if not (data.has_conditions or liking.has_conditions):
        return False
    products = _rated_samples(data, liking)
    is_repeated = len(set(products)) < len(products)
    if isinstance(data, Profiles):
        return is_repeated and len(set(products)) >= FEWEST_PRODUCTS
    return is_repeated or not products


def comparable(data: Described, liking: LikingScores) -> tuple[Described, LikingScores]:
    """Return both with one name for each thing that is compared."""
    if is_averaged(data, liking):
        return data.over_conditions(), liking.over_conditions()
    return data.by_sample(), liking.by_sample()


def between_products(function: Callable[Arguments, Output]) -> Callable[Arguments, Output]:
    """Make an analysis of `qda` and `liking` take products as its units, and not samples."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def compared(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Output:
        call = signature.bind(*args, **kwargs)
        data, liking = call.arguments["qda"], call.arguments["liking"]
        if is_averaged(data, liking):
            call.arguments["qda"], call.arguments["liking"] = comparable(data, liking)
            result = function(*call.args, **call.kwargs)
            return replace(result, notes=(_AVERAGED, *result.notes))
        result = function(*args, **kwargs)
        products = _rated_samples(data, liking) if data.has_conditions else []
        if len(set(products)) == len(products):
            return result
        outcome = replace(result.outcome, caution=_KEPT_APART) if result.claims else result.outcome
        return replace(result, outcome=outcome, notes=(Note(_KEPT_APART), *result.notes))

    return compared
