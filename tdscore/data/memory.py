"""Work says how much memory it will take, so that a small server can queue or refuse it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

MB = 2**20
Gate = Callable[[float, bool], AbstractContextManager[object]]

_gate: Gate | None = None


class NoRoom(Exception):
    """The server lacks the memory.

    It is no `DataError`, which callers take to mean that the data cannot answer their question.
    """


def room_for(n_bytes: float, *, lasting: bool = False) -> AbstractContextManager[object]:
    """Hold this much memory during a block. It is `lasting` if the block leaves it taken.

    Once a gate is set, this may wait, or raise `NoRoom`.
    """
    return _gate(n_bytes, lasting) if _gate else nullcontext()


def expect_growth(n_bytes: float) -> None:
    """Wait for room, where work finds as it goes that it will take more."""
    with room_for(n_bytes):
        pass


def set_gate(gate: Gate) -> None:
    global _gate
    _gate = gate
