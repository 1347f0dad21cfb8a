"""The views that a section gives, one for each product or data set, and which of them have room."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tdscore.data import DataError, count, listing
from tdscore.report.sections import SECTIONS
from tdscore.sections import Context, Section
from tdscore.sections.context import fitting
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

Overrides = dict[str, Any]
Views = Mapping[str, list[Overrides]]
"""The settings of each view, by the key of its section."""


def repeats(section: Section, context: Context) -> list[Overrides]:
    """Return the settings of each view. What the context's settings choose does not repeat."""
    chosen = context.study.settings.get(section.settings.PAGE, {})
    names = [name for name in section.repeats if not chosen.get(name)]
    views: list[Overrides] = []
    for datasets in [{}] if chosen.get("datasets") else _dataset_choices(section, context):
        try:
            every = list(_combinations(section, context, datasets, names))
        except DataError:  # Building the view gives the reason.
            every = []
        # A against B is the same pair as B against A.
        distinct: dict[frozenset[Any], Overrides] = {}
        for overrides in every or [datasets]:
            distinct.setdefault(frozenset(overrides.get(name) for name in names), overrides)
        views += distinct.values()
    return [overrides for overrides in views if _applies(section, context, overrides)] or views[:1]


def _dataset_choices(section: Section, context: Context) -> list[Overrides]:
    """Return a choice for each further data set, beside the first of the other kinds."""
    return [{}] + [
        {"datasets": {need: name}}
        for need in section.data_in(context.study)
        for name in fitting(context.study.datasets, need)[1:]
    ]


def _combinations(
    section: Section, context: Context, fixed: Overrides, names: Sequence[str]
) -> Iterator[Overrides]:
    if not names:
        yield fixed
        return
    context, settings = section.prepared(context, **fixed)
    _, options = settings.fitted(names[0], context)
    for value in options or ():
        yield from _combinations(section, context, fixed | {names[0]: value}, names[1:])


def _applies(section: Section, context: Context, overrides: Mapping[str, Any]) -> bool:
    with suppress(DataError):
        return section.when is None or section.when(*section.prepared(context, **overrides))
    return True


def subject_of(section: Section, context: Context, settings: Any) -> str:
    """Say what a prepared view is of: "A against B · Texture TDS"."""
    names = (str(value) for name in section.repeats if (value := getattr(settings, name)))
    chosen = [context.titles.get(name, name) for name in names]
    return " · ".join(filter(None, [" against ".join(chosen), *section.datasets_in_use(context)]))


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
    """Cut the views down to the room that a report has.

    Further data sets give way first, and then the products of least interest.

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
    """Recognise a panel with no experience or batches, whose trusted profiles add nothing."""
    fits = [SECTIONS[key].applies(context) for key in ("performance", "classes", "batches")]
    return context.has("qda") and fits == [True, False, False]


def _that_fit(views: Views, context: Context, products: list[str]) -> list[str]:
    for n in range(_FEWEST_PRODUCTS, len(products)):
        if _n_repeated(_of_products(views, context, products[: n + 1])) > MOST_SINGLE_VIEWS:
            return products[:n]
    return products


def _n_repeated(views: Views) -> int:
    """Count the views of one product, pair or further data set, which have their own settings."""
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
