"""Principal components with a fixed sign."""

import numpy as np

from tdscore.data import FloatArray


def principal_plane(table: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the first two components of the centred columns: scores, loadings, variance shares.

    Each component's largest absolute loading is positive. One that the data lacks is all zero.
    """
    centred = table - table.mean(axis=0)
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    rank = min(2, int((singular > 1e-10 * max(singular[0], 1e-3)).sum()))
    loadings, explained = np.zeros((table.shape[1], 2)), np.zeros(2)
    for component, axis in enumerate(axes[:rank]):
        loadings[:, component] = axis * np.sign(axis[np.abs(axis).round(12).argmax()])
        explained[component] = singular[component] ** 2 / (singular**2).sum()
    return centred @ loadings, loadings, explained
