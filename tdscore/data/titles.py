"""The name that a study, and so its report, has until the analyst gives it one."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from tdscore.data.notes import listing

_GAP = re.compile(r"([\s_.-]+)")
_SAYS_NOTHING = {"data", "export", "results", "raw", "final", "copy", "the", "of"}
_LONGEST = 120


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
