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
"""The room for views of one product or one pair, over all of a report's sections."""
_FEWEST_PRODUCTS = 2

Views = Mapping[str, list[Overrides]]
"""The settings of each view, by the key of its section."""


@dataclass(frozen=True)
class Focus:
    """The `views` that stay, and the `account` of those that do not, or "" if all stay."""

    views: Views
    account: str = ""


def is_by_product(section: Section) -> bool:
    controls = section.settings.controls()
    return any(controls[name].names == "sample" for name in section.repeats)


def on_chosen(every: Views, context: Context, products: Sequence[str]) -> Focus:
    """Keep the views that are of no other product than the analyst's."""
    kept = _of_products(every, context, products)
    return _accounted(every, kept, f"{listing(products, len(products))}, as chosen")


def within_room(every: Views, context: Context) -> Focus:
    """Further data sets give way first, and then the products of least interest.

    No test of a view decides whether it stays, so those that stay are not the lucky ones.
    """
    if _n_views(every) <= MOST_SINGLE_VIEWS:
        return Focus(every)
    firsts = {key: [v for v in views if "datasets" not in v] for key, views in every.items()}
    reasons = _by_interest(context)
    products = list(reasons)[:_FEWEST_PRODUCTS]
    for product in list(reasons)[_FEWEST_PRODUCTS:]:
        if _n_views(_of_products(firsts, context, [*products, product])) > MOST_SINGLE_VIEWS:
            break
        products.append(product)
    named = [f"{name} ({reasons[name]})" if reasons[name] else name for name in products]
    which = "every product" if len(products) == len(reasons) else listing(named, len(named))
    if firsts != every:
        which += ", in the first data set of each kind"
    return _accounted(every, _of_products(firsts, context, products), which)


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


def _accounted(every: Views, kept: Views, which: str) -> Focus:
    cut = [SECTIONS[key].title for key in every if kept[key] != every[key]]
    if not cut:
        return Focus(every)
    n_left = count(_n_views(every) - _n_views(kept), "view")
    return Focus(
        kept,
        f"Single products and pairs are shown for {which}. That leaves out {n_left}, of: "
        f"{'; '.join(cut)}. For others, choose “Products in detail” on the Report page. "
        "The Excel workbook has the findings and numbers of all.",
    )
