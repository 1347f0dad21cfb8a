"""Work says how much memory it will take, so that a small server can queue or refuse it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

MB = 2**20
Gate = Callable[[float], AbstractContextManager[object]]

_gate: Gate = nullcontext


class NoRoom(Exception):
    """The server lacks the memory.

    It is no `DataError`, which callers take to mean that the data cannot answer their question.
    """


def room_for(n_bytes: float) -> AbstractContextManager[object]:
    """Hold this much memory during a block. It may wait or raise `NoRoom`, once a gate is set."""
    return _gate(n_bytes)


def set_gate(gate: Gate) -> None:
    global _gate
    _gate = gate
