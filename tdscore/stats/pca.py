"""Principal components with a fixed sign."""

import numpy as np

from tdscore.data import FloatArray


def principal_components(table: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return every component that the centred columns have: scores, loadings, variance shares.

    Each component's largest absolute loading is positive.
    """
    centred = table - table.mean(axis=0)
    _, singular, axes = np.linalg.svd(centred, full_matrices=False)
    rank = int((singular > 1e-10 * max(singular[0], 1e-3)).sum())
    loadings = with_fixed_signs(axes[:rank].T)
    return centred @ loadings, loadings, singular[:rank] ** 2 / (singular**2).sum()


def with_fixed_signs(axes: FloatArray) -> FloatArray:
    """Turn each column so that its largest absolute value is positive."""
    largest = np.abs(axes).round(12).argmax(axis=0)
    return axes * np.sign(axes[largest, np.arange(axes.shape[1])])


def principal_plane(table: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the first two of `principal_components`. One that the data lacks is all zero."""
    scores, loadings, explained = principal_components(table)
    columns = ((0, 0), (0, 2))
    return (
        np.pad(scores, columns)[:, :2],
        np.pad(loadings, columns)[:, :2],
        np.pad(explained, (0, 2))[:2],
    )
