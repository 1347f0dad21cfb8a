"""How well the people who taste several products link those products."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from tdscore.data import BoolArray, IntArray


@dataclass(frozen=True, eq=False)
class Links:
    """`sets` numbers the sets that a chain of shared people joins, with -1 for the untasted.

    `efficiency` is the share of its information that lies within people, for the comparison in a
    set that has least: the design's smallest canonical efficiency factor. A complete one has 1.
    """

    sets: IntArray
    n_sets: int
    efficiency: float


def links_of(tasted: BoolArray) -> Links:
    """Find the sets of products that people link, and how well.

    `tasted` is (people, products).

    Where most people taste one product, the design means to compare between people, and is taken
    as linked.
    """
    is_tasted = tasted.any(axis=0)
    sets = np.where(is_tasted, 0, -1)
    n_tasted = tasted.sum(axis=1)
    is_monadic = (n_tasted == 1).sum() > (n_tasted > 1).sum()
    if is_monadic or np.isin(n_tasted, (0, is_tasted.sum())).all():
        return Links(sets, 1, 1.0)
    design = tasted[:, is_tasted] / np.sqrt(np.outer(n_tasted.clip(1), tasted.sum(0)[is_tasted]))
    shared = design.T @ design
    n_sets, sets[is_tasted] = connected_components(shared > 0, directed=False)
    between_people = np.linalg.eigvalsh(shared)[:-n_sets]
    return Links(sets, n_sets, float(1 - between_people.max(initial=0)))
