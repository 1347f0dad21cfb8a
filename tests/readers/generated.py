"""Simulated files of random design, layout, language and nuisances, and how each is read.

`python -m tests.readers.generated 2000` prints the counts for so many.
"""

import sys
from collections import Counter
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import pandas as pd

import tdscore
from tests.making import file, workbook
from tests.readers import designs, other_tables, timed_designs

RIGHT, FIRST, LATER, UNREAD, WRONG = (
    "right, with no reading question",
    "right by the first choice",
    "right by a later choice",
    "asked or refused, and no choice is right",
    "wrong unasked",
)
_LEGEND = pd.DataFrame({"Column": ["Score", "Rep"], "Meaning": ["What was given", "Which time"]})


@dataclass(frozen=True)
class Case:
    """`is_usual` says that people and products are named, in a usual layout."""

    name: str
    content: bytes
    truth: dict
    is_usual: bool

    def read(self, ask):
        source = BytesIO(self.content)
        source.name = "file"
        return tdscore.read_files(source, ask=ask)


def random_case(seed):
    rng = np.random.default_rng([seed, 1])
    language = rng.choice(designs.LANGUAGES, p=[0.4, 0.15, 0.15, 0.15, 0.15])
    if (sort := rng.random()) < 0.15:
        table = other_tables.random_table(seed)
        return Case("no tasting", _saved(rng, {"Data": table}), {}, False)
    if sort < 0.4:
        design = timed_designs.random_design(seed, nonsense=language == "nonsense")
        truth = {design.kind: sorted(map(tuple, design.spells.to_numpy()))}
        content = _saved(rng, {"Data": design.table})
        return Case(f"over time, {language}", content, truth, language != "nonsense")
    layout = rng.choice(designs.LAYOUTS)
    design = designs.random_design(seed, layout, language)
    if layout in designs.USUAL:
        design.sheets["Data"] = _with_stray_columns(rng, design.sheets["Data"])
    is_usual = layout in designs.USUAL and language not in ("Finnish", "nonsense")
    return Case(f"{layout}, {language}", _saved(rng, design.sheets), design.truth, is_usual)


def _with_stray_columns(rng, table):
    n = len(table)
    stamps = pd.Timestamp("2026-03-02") + pd.to_timedelta(rng.integers(0, 30_000, n), "s")
    strays = {
        "Comment": rng.choice(["", "", "", "nice", "too cold", "no idea"], n),
        "Timestamp": stamps.astype(str),
        "Test name": "Spring",
    }
    if table.iloc[-1, 0] in ("Mean", "Vqzk"):
        return table
    return table.assign(**{name: own for name, own in strays.items() if rng.random() < 0.2})


def _saved(rng, sheets):
    if len(sheets) > 1 or (rng.random() < 0.1 and sheets["Data"].size < 5000):
        return workbook(**sheets, **{"Read me": _LEGEND}).getvalue()
    separator, decimal = [(",", "."), (";", ","), ("\t", ".")][rng.integers(3)]
    text = sheets["Data"].to_csv(index=False, sep=separator, decimal=decimal)
    title = "Spring tasting\n\n" if rng.random() < 0.2 else ""
    return file(title + text).getvalue()


def found_in(study):
    found = {}
    for data in study.datasets.values():
        if hasattr(data, "events"):
            rows = data.events.join(data.trials, on="trial")
            value = "score" if data.kind == "tl" else "attribute"
            own = rows[["product", "panelist", "replicate", value, "start", "stop"]].to_numpy()
        else:
            own = designs.scores_of(data)
        found[data.kind] = sorted([*found.get(data.kind, []), *map(tuple, own)])
    return found


def _attempt(case, answers):
    """Read by `answers`, and else by first choices. Return whether it is right, and the doubts."""
    asked = {}

    def ask(question):
        asked[question.key] = question
        return question.choices[min(answers.get(question.key, 0), len(question.choices) - 1)]

    try:
        return found_in(case.read(ask)) == case.truth, asked
    except tdscore.DataError:
        return (None if case.truth else True), asked


def outcome(case):
    is_right, asked = _attempt(case, {})
    if is_right:
        return FIRST if "reading" in asked else RIGHT
    if not case.truth:
        return LATER if "reading" in asked else WRONG  # "Something else" is right.
    if not asked:
        return UNREAD if is_right is None else WRONG
    for reading in range(4 if "reading" in asked else 1):
        is_right, doubts = _attempt(case, {"reading": reading})
        others = [
            (k, n) for k, q in doubts.items() for n in range(1, len(q.choices)) if k != "reading"
        ]
        if is_right or any(_attempt(case, {"reading": reading, k: n})[0] for k, n in others[:12]):
            return LATER if "reading" in asked else RIGHT
    # With no question on the reading, the analyst was shown nothing that would put it right.
    return UNREAD if "reading" in asked or is_right is None else WRONG


def outcomes(seeds):
    """Count the outcomes, by whether the file is a usual one."""
    return Counter((case.is_usual, outcome(case)) for case in map(random_case, seeds))


if __name__ == "__main__":
    first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    for (is_usual, name), n in sorted(outcomes(range(first, first + int(sys.argv[1]))).items()):
        print(f"{'Usual' if is_usual else 'Other'} files, {name}: {n:,}")
