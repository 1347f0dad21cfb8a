"""Which samples can be predicted, and which samples and panelists to learn from."""

from collections.abc import Collection, Mapping

from tdscore.data import AttributeTrials, LikingTrials, match_names
from tdscore.data.information import Information
from tdscore.topics.curves.analyses.paired_samples import same_conditions, whole_products

_SMALLEST_GROUP = 4


def samples_to_predict(
    tds: AttributeTrials, tl: LikingTrials, paired: Mapping[str, str]
) -> dict[str, bool]:
    """Say whether each sample with TDS was rated. Those with no liking, or far less, come first."""
    products = whole_products(tds)
    tds_alike, tl, _ = same_conditions(tds, tl)
    n_rated = tl.sample_labels(tds_alike.multi_condition_products).value_counts()
    few = n_rated.median() / 2
    by_product = n_rated.groupby(dict(paired)).sum()

    def amount(sample: str) -> tuple[float, float]:
        of_product = by_product.get(products[sample], 0)
        of_sample = n_rated.get(sample, of_product if sample == products[sample] else 0)
        return min(of_product, few), min(of_sample, few)

    rated = {*paired, *paired.values()}
    ordered = sorted((sample for sample in tds.samples if sample in products), key=amount)
    return {sample: sample in rated for sample in ordered}


def panel_groups(information: Information, tl: LikingTrials) -> dict[str, list[str]]:
    """Return the panelists of each "descriptor: value" that enough raters have, but not all."""
    groups = {}
    for field in information.fields("panelist"):
        values = information.values("panelist", field)
        values = values[values.index.isin(tl.people)]
        for value, members in values.groupby(values):
            if _SMALLEST_GROUP <= len(members) < len(tl.people):
                groups[f"{field}: {value}"] = list(members.index)
    return groups


def of_panelists(
    tds: AttributeTrials, tl: LikingTrials, panelists: Collection[str]
) -> tuple[AttributeTrials, LikingTrials]:
    """Keep some raters' trials. A sample that none of them described keeps everyone's TDS."""
    spelt = match_names(panelists, tds.people)
    is_member = tds.trials["panelist"].isin([spelt.get(name, name) for name in panelists])
    has_member = (is_member & tds.answered).groupby(tds.sample_labels()).transform("any")
    return tds.take(is_member | ~has_member), tl.take(tl.trials["panelist"].isin(list(panelists)))
