"""Which products a report shows one by one, where it has no room for them all."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from tdscore.data import DataError, count, listing
from tdscore.report.repeats import Overrides
from tdscore.report.sections import SECTIONS
from tdscore.sections import Context, Section
from tdscore.topics.consumers.analyses.liking import liking_means

MOST_SINGLE_VIEWS = 30
"""The room for views of one product, one pair or a further data set, over a whole report."""
_FEWEST_PRODUCTS = 2
_FOR_EVERY_DATA_SET = {key for key, s in SECTIONS.items() if s.is_main_question} | {"curves"}
_ON_SINGLE_REVIEWS = ("trusted_profile", "trust")
_REMEDY = (
    "Choose “Products in detail” on the Report page, or “Add to report” on their tabs. The Excel "
    "workbook has the findings and numbers of all."
)

Views = Mapping[str, list[Overrides]]
"""The settings of each view, by the key of its section."""


@dataclass(frozen=True)
class Focus:
    """The `views` that stay, and the `account` of those that do not, or "" if all stay."""

    views: Views
    account: str = ""

    @property
    def lines(self) -> list[tuple[str, str]]:
        """The remedy has a line of its own, since a slide cuts a long one short."""
        return [("Left out", self.account), ("To get them", _REMEDY)] if self.account else []


def is_by_product(section: Section) -> bool:
    controls = section.settings.controls()
    return any(controls[name].names == "sample" for name in section.repeats)


def on_chosen(every: Views, context: Context, products: Sequence[str]) -> Focus:
    """Keep the views that are of no other product than the analyst's."""
    kept = _of_products(every, context, products)
    names = listing(products, len(products))
    return _accounted(every, kept, f"Single products and pairs are shown for {names}, as chosen.")


def within_room(every: Views, context: Context) -> Focus:
    """Further data sets give way first, and then the products of least interest.

    No test of a view decides whether it stays, so those that stay are not the lucky ones.
    """
    every = {key: views for key, views in every.items() if key not in _FOR_EVERY_DATA_SET}
    kept, rules = dict(every), []
    if _is_a_plain_panel(context):
        kept |= {key: kept[key][:1] for key in _ON_SINGLE_REVIEWS if key in kept}
    if kept != every:
        rules += ["Trust has one example, since the panel's data has no experience or batches."]
    if _n_repeated(kept) > MOST_SINGLE_VIEWS:
        firsts = {key: [v for v in views if "datasets" not in v] for key, views in kept.items()}
        if firsts != kept:
            rules += ["Beyond the main questions, only the first data set of each kind is shown."]
        kept = firsts
    if _n_repeated(kept) > MOST_SINGLE_VIEWS:
        reasons = _by_interest(context)
        products = _that_fit(kept, context, list(reasons))
        named = [f"{name} ({reasons[name]})" if reasons[name] else name for name in products]
        rules += [f"Single products and pairs are shown for {listing(named, len(named))}."]
        kept |= _of_products({k: v for k, v in kept.items() if len(v) > 1}, context, products)
    return _accounted(every, kept, " ".join(rules))


def _is_a_plain_panel(context: Context) -> bool:
    """Its trusted profiles repeat the plain ones, and each product has its few odd reviews."""
    fits = [SECTIONS[key].applies(context) for key in ("performance", "classes", "batches")]
    return context.has("qda") and fits == [True, False, False]


def _that_fit(views: Views, context: Context, products: list[str]) -> list[str]:
    for n in range(_FEWEST_PRODUCTS, len(products)):
        if _n_repeated(_of_products(views, context, products[: n + 1])) > MOST_SINGLE_VIEWS:
            return products[:n]
    return products


def _n_repeated(views: Views) -> int:
    """The view of all products in the first data sets has no settings of its own."""
    return sum(bool(view) for own in views.values() for view in own)


def _n_views(views: Views) -> int:
    return sum(map(len, views.values()))


def _of_products(every: Views, context: Context, products: Collection[str]) -> Views:
    others = set(context.study.samples) - set(products)
    return {
        key: [v for v in views if others.isdisjoint(v.get(name) for name in SECTIONS[key].repeats)]
        for key, views in every.items()
    }


def _by_interest(context: Context) -> dict[str, str]:
    """Return every sample with the reason for its place. Those with none keep the study's order."""
    samples, control = context.study.samples, context.study.information.control
    leading = [(control, "the control")]
    with suppress(DataError):
        rated = context.run(liking_means, context.liking, 0.05).means["product"].tolist()
        unrated = [(name, "not rated by consumers") for name in samples if name not in rated]
        leading += [(rated[0], "highest mean liking"), *unrated[:1]]
        leading += [(rated[-1], "lowest mean liking")]
    reasons: dict[str, str] = {}
    for name, reason in [*leading, *((name, "") for name in samples)]:
        if name in samples:
            reasons.setdefault(name, reason)
    return reasons


def _accounted(every: Views, kept: Views, rules: str) -> Focus:
    cut = [SECTIONS[key].title for key in every if kept[key] != every[key]]
    if not cut:
        return Focus(every)
    n_left = count(_n_views(every) - _n_views(kept), "view")
    return Focus(kept, f"{rules} That leaves out {n_left}, of: {'; '.join(cut)}.")
