"""Smoothing, which is for drawing and never for a test."""

from scipy import ndimage

from tdscore.data import FloatArray, require_range


def smooth(curves: FloatArray, smoothing: float) -> FloatArray:
    """Smooth the last axis with a Gaussian whose SD is `smoothing` × the axis' length."""
    require_range("smoothing", smoothing, 0, 0.5)
    if not smoothing:
        return curves
    return ndimage.gaussian_filter1d(curves, smoothing * curves.shape[-1], mode="nearest")
