"""Answers as people and survey tools write them: labelled scores, ticks and JAR words."""

import math
import re
from collections.abc import Collection

from tdscore.data import name_key
from tdscore.readers.numbers import parse_number
from tdscore.readers.vocabulary import GRADES

MISSING_CODES = (-1, -9, -99, -999, -9999, 88, 98, 99, 999, 9999)
_LABEL_AFTER = re.compile(r"([+-]?\d{1,2})(?:\s*[-–—=:.)]\s*|\s*\(|\s+)[^\W\d_][^\d]{2,}")
_LABEL_BEFORE = re.compile(r"[^\W\d_][^\d]{2,}[(\[=]\s*([+-]?\d{1,2})[)\]]?")
_HEDONIC = {
    name_key(label): float(score)
    for score, label in enumerate(
        [
            *(f"dislike {how}" for how in ("extremely", "very much", "moderately", "slightly")),
            "neither like nor dislike",
            *(f"like {how}" for how in ("slightly", "moderately", "very much", "extremely")),
        ],
        1,
    )
}
_TICKS = dict.fromkeys(["true", "vrai", "yes", "y", "oui", "ja", "si", "x", "checked", "✓"], 1.0)
_TICKS |= dict.fromkeys(["false", "faux", "no", "n", "non", "nein", "unchecked"], 0.0)

_JUST_RIGHT = re.compile(r"\b(jar|just|right|juste|ideal|justo|genau|richtig)\b")
_PLAIN_JAR = re.compile(r"^(jar|just (about )?right|(much |far )?too \w+|not (\w+ )?enough)$")
_EXCESS = re.compile(r"\b(too|t|trop|demasiado|zu|troppo)\b")
_LACK = re.compile(r"\b(not|n e|pas assez|insuffi\w+|nicht|poco)\b")
_LOW_END = re.compile(
    r"\b(little|few|weak|low|light|pale|thin|fluid|runny|soft|small|mild|bland|short|cold|fine"
    r"|peu|faible|clair|liquide|mou|wenig|schwach|debil)\b"
)
_FAR = re.compile(
    r"\b(much too|far too|way too|really|r|very|nearly|at all|beaucoup|vraiment|viel)\b"
)


def parse_score(word: str) -> float:
    """Return a number, also from "7 - Like moderately" or the nine-point scale's words, or NaN."""
    if not math.isnan(number := parse_number(word)):
        return number
    if "±" in word:  # A mean, as a paper prints it.
        return parse_number(word.partition("±")[0].strip())
    if labelled := _LABEL_AFTER.fullmatch(word) or _LABEL_BEFORE.fullmatch(word):
        return float(labelled[1])
    return _HEDONIC.get(name_key(word), math.nan)


def parse_tick(word: str) -> float:
    """Return a number, with words such as yes and no as 1 and 0, or NaN."""
    return _TICKS.get(name_key(word), parse_number(word))


def says_liking(words: Collection[str]) -> bool:
    """Whether a column's answers are labelled with degrees of liking."""
    return any(re.search(r"\b(dis)?like (ext|very|mod|sli)", word.lower()) for word in words)


def stated_scale(header: str, words: Collection[str]) -> tuple[float, float] | None:
    """Return the ends of a liking scale, from a header such as "Liking (1-9)" or from its labels.

    Other scales share the nine-point scale's labels, but give the liked ones other scores.
    """
    if ends := re.search(r"(?<![\d.])([01]) ?(?:-|–|to) ?(5|7|9|10|15|100)(?![\d.])", header):
        return float(ends[1]), float(ends[2])
    if points := re.search(r"(?<!\d)([579])[ _-]?(?:pts?|points?)\b", header, re.IGNORECASE):
        return 1.0, float(points[1])
    liked = {label: score for label, score in _HEDONIC.items() if score > 5}
    is_nine_point = any(
        label in name_key(word) and parse_score(word) == score
        for word in words
        for label, score in liked.items()
    )
    return (1.0, 9.0) if is_nine_point else None


def _spaced(word: str) -> str:
    return " ".join(name_key(part) for part in re.split(r"[\W_]+", word))


def jar_levels(words: Collection[str]) -> dict[str, float] | None:
    """Map a question's answers to -2…2, or return None if they are no JAR scale in words."""
    if len(words) > 15:
        return None
    levels = {word: _jar_level(_spaced(word)) for word in words}
    known = {word: level for word, level in levels.items() if level is not None}
    is_scale = 0 in known.values() or {-1, 1} <= set(known.values())
    is_scale = is_scale and any(known.values()) and 2 * len(known) > len(words)
    is_unanimous = bool(words) and all(_PLAIN_JAR.search(_spaced(word)) for word in words)
    return known if is_scale or is_unanimous else None


def grades_of(words: Collection[str]) -> dict[str, int] | None:
    """Number intensities in words, such as low, medium and high, or return None."""
    for grades in GRADES if len(words) > 2 else ():
        if all(word.lower() in grades for word in words):
            return {word: grades.index(word.lower()) for word in words}
    return None


def jar_excesses(words: Collection[str]) -> dict[str, str]:
    """Map each answer such as "much too dry" to what it finds too much of."""
    parts = {word: _EXCESS.split(_spaced(word)) for word in words}
    return {word: found[-1].strip() for word, found in parts.items() if len(found) > 1}


def _jar_level(text: str) -> float | None:
    size = 2.0 if _FAR.search(text) else 1.0
    if _LACK.search(text):
        return -size
    if _EXCESS.search(text):
        return -size if _LOW_END.search(text) else size
    return 0.0 if _JUST_RIGHT.search(text) else None


def joined_terms(words: Collection[str]) -> dict[str, list[str]]:
    """Return the ticks that each cell lists.

    A comma is part of its term if it is in brackets, or if most cells have another separator.
    """
    n_others = sum(";" in word or "|" in word for word in words)
    marks = "[;|]" if 2 * n_others > sum("," in word for word in words) else "[,;|]"
    cut = {word: re.split(rf"{marks}(?![^(]*\))", word) for word in words}
    return {word: [term.strip() for term in own if term.strip()] for word, own in cut.items()}
