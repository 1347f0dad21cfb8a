"""What an analyst looks at before trusting an import: gaps, repeats and unmatched names."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from tdscore.data.dataset import Dataset
from tdscore.data.names import in_order, is_ideal
from tdscore.data.notes import count
from tdscore.data.study import Study


@dataclass(frozen=True, eq=False)
class Completeness:
    """`counts` has people in rows and products in columns. `irregular` lists the unusual cells."""

    counts: pd.DataFrame
    irregular: pd.DataFrame
    finding: str


def completeness(data: Dataset, person: str = "") -> Completeness:
    """Compare each person's number of tastings of each product with the commonest number.

    `person` is what to call them, if not what the kind of data does.
    """
    person = person or data.PERSON
    cells = data.units.groupby(
        [data.units[data.PERSON].rename(person), data.sample_labels()]
    ).size()
    counts = cells.unstack(fill_value=0).reindex(index=data.people, columns=data.samples)
    usual = int(cells.mode().max())
    found = counts.stack().rename("found").reset_index().assign(usual=usual)
    irregular = found[found["found"] != usual]
    missing, extra = ((sign * (usual - irregular["found"])).clip(lower=0).sum() for sign in (1, -1))
    each = f"{count(usual, data.unit_noun)} of each product"
    finding = f"Complete: every {person} has {each}."
    if len(irregular):
        finding = (
            f"A {person} usually has {each}. Against that, {missing:,} are missing and "
            f"{extra:,} extra."
        )
    return Completeness(
        counts.rename_axis(index=person.capitalize(), columns=None),
        irregular.assign(
            problem=(irregular["found"] < usual).map({True: "missing", False: "extra"})
        ),
        finding,
    )


def duplicates_between_files(study: Study) -> list[str]:
    """Say what became of each file's trials that an earlier file has too."""
    outcomes = {"skip": "skipped", "replace": "used instead", "add": "added as further replicates"}
    return [
        f"{source.name} repeats {count(n, source.data.UNIT)} of earlier files: "
        f"{outcomes[source.on_duplicate]}."
        for source in study.sources
        if (n := study.joined.n_repeats.get(source.id))
    ]


def unmatched_products(study: Study) -> pd.DataFrame:
    """List the products that some data sets lack: product, found_in and missing_from."""
    rows = [
        (product, ", ".join(has), ", ".join(name for name in study.imported if name not in has))
        for product, has in _datasets_of_products(study).items()
        if len(has) < len(study.imported)
    ]
    return pd.DataFrame(rows, columns=["product", "found_in", "missing_from"])


@dataclass(frozen=True, eq=False)
class ProductPairs:
    """`table` has product, found_in and same_as, which is "" or one of `candidates`."""

    table: pd.DataFrame
    candidates: list[str]


def pairing(study: Study, proposed: Mapping[str, str]) -> ProductPairs:
    """List the `proposed` pairs, then each other product that an earlier data set may name."""
    found_in = _datasets_of_products(study)
    position = {name: n for n, name in enumerate(study.imported)}

    def apart_from(product: str) -> list[str]:
        own = set(found_in[product])
        return [other for other, theirs in found_in.items() if own.isdisjoint(theirs)]

    paired = {*proposed, *proposed.values()}
    unsure = [
        product
        for product, has in found_in.items()
        if product not in paired
        and any(
            other not in paired and position[found_in[other][0]] < position[has[0]]
            for other in apart_from(product)
        )
    ]
    listed = [*in_order(proposed), *unsure]
    rows = [(name, ", ".join(found_in[name]), proposed.get(name, "")) for name in listed]
    return ProductPairs(
        pd.DataFrame(rows, columns=["product", "found_in", "same_as"], dtype="str"),
        in_order(other for product in listed for other in apart_from(product)),
    )


def _datasets_of_products(study: Study) -> dict[str, list[str]]:
    return {
        product: [name for name, data in study.imported.items() if product in data.products]
        for product in study.products
        if not is_ideal(product)
    }


def repairs(study: Study) -> pd.DataFrame:
    """List every note of every file, with its source rows."""
    notes = [(source.name, note) for source in study.sources for note in source.data.notes]
    notes += [("(all files)", note) for note in study.notes]
    rows = [(name, note.text, ", ".join(map(str, note.rows))) for name, note in notes]
    return pd.DataFrame(rows, columns=["file", "repair", "source_rows"])
