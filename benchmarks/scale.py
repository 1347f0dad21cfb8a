"""Every section and each import, at the usual size and with ten times the people.

`python -m benchmarks.scale curves trust` measures some pages, or some sections by key.
"""

import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import tdscore
from benchmarks.measuring import allocated_mb, cpu_seconds, growth, show
from benchmarks.studies import SIZES, full_study
from db import Store
from tdscore.data import editing
from tdscore.topics.catalogue import TOPICS
from tests.making import view_of, write_files

Job = Callable[[], Any]
_QUICK_SECONDS = 1
_FILES = "files"


def run(names: Collection[str] = ()) -> None:
    usual, large = (full_study(times) for times in SIZES)
    with tempfile.TemporaryDirectory() as folder:
        pairs = zip(_jobs(usual, names, folder), _jobs(large, names, folder), strict=True)
        show([_compare(name, small, big) for (name, small), (_, big) in pairs])


def _compare(name: str, usual: Job, large: Job) -> dict[str, Any]:
    try:
        usual()  # The first call also pays for imports.
        seconds = [_least_seconds(usual), _least_seconds(large)]
    except tdscore.DataError as refusal:
        print(f"{name}: {refusal}")
        return {"job": name}
    return growth(name, seconds, [allocated_mb(usual), allocated_mb(large)])


def _least_seconds(job: Job) -> float:
    first = cpu_seconds(job)
    return first if first > _QUICK_SECONDS else min(first, cpu_seconds(job), cpu_seconds(job))


def _jobs(study: tdscore.Study, names: Collection[str], folder: str) -> Iterator[tuple[str, Job]]:
    if not names or _FILES in names:
        own = Path(tempfile.mkdtemp(dir=folder))
        for kind, path in write_files(study, own).items():
            yield f"import {kind}", partial(_import, path)
        yield "save and open a study file", partial(_round_trip, study, own / "study.tdscore")
    for page, topic in TOPICS.items():
        for key in topic.sections:
            if not names or page in names or key in names:
                yield f"{page}: {key}", partial(_draw, _PREPARED.get(key, _as_it_is)(study), key)


def _as_it_is(study: tdscore.Study) -> tdscore.Study:
    return study


def _with_an_exclusion(study: tdscore.Study) -> tdscore.Study:
    assert study.tds is not None
    trial = study.tds.trials.iloc[0]
    left_out = tdscore.Exclusion(
        "trial", trial["panelist"], "", "tds", trial["product"], trial["replicate"]
    )
    return editing.exclude(study, left_out)


def _with_batches_as_conditions(study: tdscore.Study) -> tdscore.Study:
    reviews = study.qda
    assert reviews is not None
    conditions = reviews.with_units(condition=reviews.evaluations["batch"], replicate="1")
    return tdscore.Study(study.name, qda=conditions)


_PREPARED = {"before_and_after": _with_an_exclusion, "qda_conditions": _with_batches_as_conditions}


def _draw(study: tdscore.Study, key: str) -> None:
    for figure in view_of(study, key).figures:
        figure.spec()


def _import(path: Path) -> None:
    study = tdscore.read_files(path, ask=lambda question: question.choices[0])
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder) / "store.duckdb")
        store.load(store.create(study))
        store.close()


def _round_trip(study: tdscore.Study, path: Path) -> None:
    tdscore.save_study(study, path)
    tdscore.load_study(path)


if __name__ == "__main__":
    run(sys.argv[1:])
