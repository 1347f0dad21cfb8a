"""What an analyst looks at before trusting an import: gaps, repeats and unmatched names."""

import difflib
from dataclasses import dataclass

import pandas as pd

from tdscore.data.dataset import KIND_LABELS, Dataset
from tdscore.data.names import name_key
from tdscore.data.notes import count
from tdscore.data.study import Study
from tdscore.data.trials import Trials


@dataclass(frozen=True, eq=False)
class Completeness:
    """`counts` has people in rows and products in columns. `irregular` lists the unusual cells."""

    counts: pd.DataFrame
    irregular: pd.DataFrame
    finding: str


def completeness(data: Dataset) -> Completeness:
    """Compare each person's number of tastings of each product with the commonest number."""
    product = data.sample_labels() if isinstance(data, Trials) else data.units["product"]
    products = data.samples if isinstance(data, Trials) else data.products
    cells = data.units.groupby([data.PERSON, product]).size()
    counts = cells.unstack(fill_value=0).reindex(index=data.people, columns=products)
    usual = int(cells.mode().max())
    found = counts.stack().rename("found").reset_index().assign(usual=usual)
    irregular = found[found["found"] != usual]
    missing, extra = ((sign * (usual - irregular["found"])).clip(lower=0).sum() for sign in (1, -1))
    each = f"{count(usual, data.UNIT)} of each product"
    finding = f"Complete: every {data.PERSON} has {each}."
    if len(irregular):
        finding = (
            f"A {data.PERSON} usually has {each}. Against that, {missing:,} are missing and "
            f"{extra:,} extra."
        )
    return Completeness(
        counts.rename_axis(index=data.PERSON.capitalize(), columns=None),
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
        for position, source in enumerate(study.sources)
        if any(s.data.KIND == source.data.KIND for s in study.sources[:position])
        and (n := study.changed(sources=study.sources[:position]).repeats(source))
    ]


def unmatched_products(study: Study) -> pd.DataFrame:
    """List products that some kinds of data lack, each with the likeliest other name for it."""
    kinds = {
        name: {k for k, d in study.imported.items() if name in d.products}
        for name in study.products
    }
    rows = []
    for name, has in kinds.items():
        if lacks := [kind for kind in study.imported if kind not in has]:
            others = {name_key(other): other for other, theirs in kinds.items() if not theirs & has}
            close = difflib.get_close_matches(name_key(name), others, n=1, cutoff=0.5)
            labels = (
                ", ".join(KIND_LABELS[k] for k in KIND_LABELS if k in group)
                for group in (has, lacks)
            )
            rows.append((name, *labels, others[close[0]] if close else ""))
    return pd.DataFrame(
        rows, columns=["product", "found_in", "missing_from", "perhaps_the_same_as"]
    )


def repairs(study: Study) -> pd.DataFrame:
    """List every note of every file, with its source rows."""
    notes = [(source.name, note) for source in study.sources for note in source.data.notes]
    notes += [("(all files)", note) for note in study.notes]
    rows = [(name, note.text, ", ".join(map(str, note.rows))) for name, note in notes]
    return pd.DataFrame(rows, columns=["file", "repair", "source_rows"])
