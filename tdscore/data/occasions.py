"""Names made from files' names: a study's first title, and occasions such as "month0"."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import PurePath

from tdscore.data.names import name_key
from tdscore.data.notes import listing
from tdscore.data.sources import Source

_WORD = re.compile(
    r"\d+(?:[.-]\d+)*(?:°?[^\W\d_]{1,2}(?![^\W_]))?|[^\W\d_]+"
)  # A unit stays: "4C".
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_UNIT = re.compile(r"(min|h|hour|d|day|w|wk|week|m|mo|month|year)s?", re.IGNORECASE)
_GAP = re.compile(r"([\s_.-]+)")
_SAYS_NOTHING = {"data", "export", "results", "raw", "final", "copy", "the", "of"}
_LONGEST = 120


def occasion_names(sources: Sequence[Source]) -> list[str]:
    """Return what sets each file's name apart from the others'. Equal names stay equal."""
    with_sheets = len({source.sheet[1] for source in sources}) > 1
    labels = [_label(source, with_sheet=with_sheets) for source in sources]
    words = [_words(label) for label in labels]
    n_first, n_last = _n_shared(words), _n_shared([own[::-1] for own in words])
    if any(len(own) <= n_first + n_last for own in words):
        return labels
    if all(_NUMBER.fullmatch(own[n_first]) for own in words):  # "3" says less than "week 3".
        if n_last and _UNIT.fullmatch(words[0][-n_last]):
            n_last -= 1
        elif n_first:
            n_first -= 1
    spans = ([word.span() for word in _WORD.finditer(label)] for label in labels)
    return [
        label[own[n_first][0] : own[-1 - n_last][1]]
        for label, own in zip(labels, spans, strict=True)
    ]


def named_in(source: Source, files: Iterable[Source]) -> str:
    """Return the occasion of those files that a further one's name spells out, or "" if none.

    "Jan 2027" is not the "Jan" of a file named "Jan 2026".
    """
    label = _label(source, with_sheet=True)
    spelt, years = f" {' '.join(_words(label))} ", set(_YEAR.findall(label))
    found = (
        file.occasion
        for file in files
        if f" {' '.join(_words(file.occasion))} " in spelt
        and (not years or years.issuperset(_YEAR.findall(_label(file, with_sheet=True))))
    )
    return max(found, key=len, default="")


def in_the_series(source: Source, series: Sequence[Source]) -> str:
    """Return a file's occasion if its name follows the same pattern as theirs, or else ""."""
    *theirs, own = occasion_names([*series, source])
    return own if theirs == occasion_names(series) else ""


def _label(source: Source, *, with_sheet: bool) -> str:
    label = f"{PurePath(source.name).stem} {source.sheet[1] if with_sheet else ''}"
    return " ".join(label.replace("_", " ").split()) or "file"


def _words(label: str) -> list[str]:
    return [name_key(word) for word in _WORD.findall(label)]


def _n_shared(lists: Sequence[Sequence[str]]) -> int:
    """Count the words that all the lists begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))))


def title_of_files(names: Sequence[str]) -> str:
    """Return the words that all the names share ("wine" of wine_qda.csv and liking_wine.csv).

    Names that share nothing telling are listed.
    """
    stems = list(dict.fromkeys(PurePath(name).stem for name in names))
    if len(stems) == 1:
        return stems[0]
    shared = set.intersection(*(set(_GAP.split(stem.casefold())[::2]) for stem in stems))
    if not any(len(word) > 1 and not word.isdigit() for word in shared - _SAYS_NOTHING):
        return listing(stems, 2)[:_LONGEST]
    pieces = _GAP.split(stems[0])
    words = zip(["", *pieces[1::2]], pieces[::2], strict=True)
    return "".join(gap + word for gap, word in words if word.casefold() in shared).strip(" _.-")
