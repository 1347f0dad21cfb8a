"""The most memory that work on some data takes, in bytes, by which a small server admits it.

`benchmarks/needs.py` compares them with measured peaks. The server keeps a margin for a shortfall.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from tdscore.data import Dataset, Study
from tdscore.data.memory import MB

_LEAST = 8 * MB
# Analyses work through their data in blocks of about this size.
_BLOCKS = 32 * MB


def _n_rows(datasets: Iterable[Dataset]) -> int:
    return sum(len(frame) for data in datasets for frame in (*data.frames.values(), data.facts))


def to_store(study: Study) -> float:
    """A stored study takes this for as long as it is open."""
    return _LEAST + 200 * _n_rows(source.data for source in study.sources)


def to_edit(study: Study) -> float:
    """This is also what it takes to load, check or save it."""
    return _LEAST + 300 * _n_rows(source.data for source in study.sources)


def to_analyse(arguments: Mapping[str, Any]) -> float:
    """An analysis whose size depends on its settings asks for the rest as it goes."""
    datasets = [value for value in arguments.values() if isinstance(value, Dataset)]
    return _BLOCKS + 200 * _n_rows(datasets)
