"""Long names made short where they agree, and never where they differ."""

import json
import re
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import pandas as pd

from tdscore.data import spoken

LONGEST = 26
_OPENING = 8
_MOST_NAMES = 600
_GUIDES = {"x": "axis", "y": "axis", "color": "legend", "fill": "legend", "shape": "legend"}


def shortened(names: Iterable[str], longest: int = LONGEST) -> dict[str, str]:
    """Map each name to one of about `longest` letters that tells it from the others, in order.

    Underscores become spaces, as in sentences.
    """
    given = list(dict.fromkeys(names))
    words = [spoken(name) for name in given]
    if words != given and len(set(words)) == len(given):
        return dict(zip(given, shortened(words, longest).values(), strict=True))
    ordered = sorted(given)
    short = {}
    for position, name in enumerate(ordered):
        neighbours = ordered[max(position - 1, 0) : position] + ordered[position + 1 : position + 2]
        shared = max((_n_shared(name, other) for other in neighbours), default=0)
        short[name] = _around(name, shared, longest)
    clashes = pd.Series(short, dtype="str").duplicated(keep=False)
    short |= _without_shared_opening([name for name in ordered if clashes[name]])
    return {name: short[name] for name in given}


def _without_shared_opening(ordered: list[str]) -> dict[str, str]:
    """Drop the words with which all the names open."""
    if not ordered:
        return {}
    start = ordered[0].rfind(" ", 0, _n_shared(ordered[0], ordered[-1])) + 1
    return {name: f"…{name[start:]}" if start > _OPENING else name for name in ordered}


def _n_shared(name: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(name, other, strict=False))))


def _around(name: str, first_difference: int, longest: int) -> str:
    """Keep the name's opening, and the word in which it first differs from its likest."""
    if len(name) <= longest:
        return name
    if first_difference < longest - 4:
        return f"{name[: longest - 1].rstrip()}…"
    room = longest - _OPENING - 1
    word = len(re.sub(r"[^\W_]*$", "", name[:first_difference]))
    start = max(word, min(first_difference, len(name)) - room + 4)
    rest = name[start:] if len(name) - start <= room else f"{name[start : start + room - 1]}…"
    return f"{name[:_OPENING].rstrip()}…{rest}"


def with_short_labels(spec: dict[str, Any], frames: Iterable[pd.DataFrame]) -> dict[str, Any]:
    """Return a copy of the spec whose axes and legends show long names shortened."""
    names: dict[str, set[str]] = {}
    for frame in frames:
        for column in frame.select_dtypes(["str", "category"]):
            names.setdefault(column, set()).update(map(str, frame[column].dropna().unique()))
    expressions = {
        field: label_expression(own)
        for field, own in names.items()
        if len(own) <= _MOST_NAMES and any(len(name) > LONGEST or "_" in name for name in own)
    }
    return _relabelled(spec, expressions) if expressions else dict(spec)


def label_expression(names: set[str]) -> str:
    """Return a Vega expression for the short labels. Names go in as JSON, and so stay text."""
    short = shortened(sorted(names))
    full, labels = json.dumps(list(short)), json.dumps(list(short.values()))
    return f"{labels}[indexof({full}, datum.label)] || datum.label"


def _relabelled(part: Any, expressions: dict[str, str]) -> Any:
    if isinstance(part, list):
        return [_relabelled(item, expressions) for item in part]
    if not isinstance(part, dict):
        return part
    copied = {key: _relabelled(value, expressions) for key, value in part.items()}
    for channel, guide in _GUIDES.items():
        encoded = copied.get("encoding", {}).get(channel, {})
        if encoded.get("field") in expressions and encoded.get(guide, {}) is not None:
            own = {"labelExpr": expressions[encoded["field"]], "labelLimit": 0}
            encoded[guide] = own | encoded.get(guide, {})
    return copied
