"""The width for which figures are being drawn: a file's, or that of the analyst's window."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

FILE_WIDTH = 820
# Most charts need it, and only to place their labels, so it is not passed through every call.
_WIDTH = ContextVar("width", default=FILE_WIDTH)
_LARGEST_MAP, _MOST_ENLARGED = 560, 1.6


@contextmanager
def drawn_at(width: int) -> Iterator[None]:
    token = _WIDTH.set(width)
    try:
        yield
    finally:
        _WIDTH.reset(token)


def full_width() -> int:
    """Return the pixels across a figure that has a row to itself, less one axis."""
    return _WIDTH.get()


def map_size() -> int:
    """Return the side of a square map, of which two fit in a row."""
    return min(full_width() // 2 - 40, _LARGEST_MAP)


def scaled(pixels: float) -> int:
    """Return a length that suits a file, for the width in use. A map must still fit the height."""
    return round(pixels * min(full_width() / FILE_WIDTH, _MOST_ENLARGED))
