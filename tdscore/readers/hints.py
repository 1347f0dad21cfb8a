"""What the words of a header suggest. They are evidence: the table's structure has the verdict."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from tdscore.data import name_key
from tdscore.readers.vocabulary import TOPICS

_BREAKS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[^\W\d_])|(?<=[^\W\d_])(?=\d)|[\W_]+")
_QUESTION_PREFIX = re.compile(r"^Q\d+(?:[_.]+\d+)*(?:__+|[_.:]\s*|\s+)(?=\D)", re.IGNORECASE)
_PATTERNS = {topic: re.compile(rf"\b(?:{words})\b") for topic, words in TOPICS.items()}


@lru_cache(maxsize=4096)
def _spaced(header: str) -> str:
    return " ".join(name_key(word) for word in _BREAKS.split(header) if word)


def mentions(header: str, topic: str) -> bool:
    """Whether some word of a header belongs to a topic."""
    return bool(_PATTERNS[topic].search(_spaced(header)))


def only_mentions(header: str, topic: str) -> bool:
    """Whether every word does: "Age group", but not "City Roast"."""
    return mentions(header, topic) and not _PATTERNS[topic].sub("", _spaced(header)).strip()


def splits(header: str) -> list[tuple[str, str]]:
    """Return every way to cut a header in two between its words."""
    text = _QUESTION_PREFIX.sub("", header)
    halves = ((text[: cut.start()], text[cut.end() :]) for cut in _BREAKS.finditer(text))
    return [(_trimmed(left), _trimmed(right)) for left, right in halves if left and right]


def _trimmed(part: str) -> str:
    return part if "(" in part or "[" in part else part.rstrip(")]")


def shape_of(name: str) -> str:
    """Return a name without its numbers: C1 and C20 have one shape."""
    return re.sub(r"\d+", "#", name)


def series_shape(names: Sequence[str]) -> str | None:
    """Return the shape that most names share, if they are a numbered series."""
    if len(names) < 2:
        return None
    shape, n = Counter(map(shape_of, names)).most_common(1)[0]
    return shape if "#" in shape and n >= max(0.6 * len(names), 2) else None


def without_question_prefixes(names: Sequence[str]) -> list[str]:
    """Drop prefixes such as Q1_2__, except where they alone tell two names apart."""
    stripped = [_QUESTION_PREFIX.sub("", name) for name in names]
    uses = Counter(map(name_key, stripped))
    return [
        old if uses[name_key(new)] > 1 else new for old, new in zip(names, stripped, strict=True)
    ]
