"""The column that says whether an attribute goes on or off."""

import math

import numpy as np
import pandas as pd

from tdscore.data import BoolArray, FloatArray, name_key
from tdscore.readers.identities import Reading
from tdscore.readers.scores import parse_tick

_ON = ("on", "check", "select", "selected", "tick", "ticked", "start", "down", "pressed", "active")
_OFF = ("off", "uncheck", "deselect", "deselected", "unselect", "unselected", "untick", "unticked")
_STATES = dict.fromkeys(_ON, 1.0) | dict.fromkeys((*_OFF, "stop", "end", "up", "released"), 0.0)


def parse_state(word: str) -> float:
    """Return a number, with words such as on and off as 1 and 0, or NaN."""
    return _STATES.get(name_key(word), parse_tick(word))


def read_states(reading: Reading, rows: BoolArray) -> FloatArray:
    """Return the states of some rows, and NaN for the others. Of two unknown words, ask."""
    table, column = reading.table.where(rows), reading.plan.column("score")
    words = [w for w in pd.unique(table.text(column)) if not table.is_blank(w)]
    meanings = {word: parse_state(word) for word in words}
    if len(words) == 2 and any(map(math.isnan, meanings.values())):
        text = f"Which value of “{column}” says that an attribute is selected?"
        on = reading.doubts.ask(f"on:{column}", text, words)
        meanings = {word: 1.0 if word == on else 0.0 for word in words}
    states = np.full(len(rows), np.nan)
    states[rows] = table.numbers([column], lambda word: meanings.get(word, math.nan))[:, 0]
    return states
