"""Products that two files name differently."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from tdscore.data import Study, name_key

_NUMBERED = re.compile(r"(\D*?)0*(\d+)")
_SURE_LIKENESS = 0.85


def propose_pairs(study: Study) -> dict[str, str]:
    """Map product names to what other data sets call them: "1" to "P01". Nothing where unsure.

    Accept them with `editing.pair_products(study, pairs)`.
    """
    lists = list(dict.fromkeys(tuple(data.products) for data in study.imported.values()))
    pairs: dict[str, str] = {}
    for earlier, later in combinations(lists, 2):
        ours = [name for name in later if name not in earlier]
        theirs = [name for name in earlier if name not in later]
        for name, other in (respelt(ours, theirs) | _by_number(ours, theirs)).items():
            old, new = (
                (other, name) if other.isdecimal() and len(name) > len(other) else (name, other)
            )
            together = any(old in own and new in own for own in lists)
            if not together and new not in pairs and old not in pairs.values():
                pairs.setdefault(old, new)
    return pairs


def _by_number(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Pair two numbered series, if one's prefix is bare or is short for the other's."""

    def series(names: Sequence[str]) -> tuple[str, dict[str, str]]:
        found = [(name, m) for name in names if (m := _NUMBERED.fullmatch(_letters(name)))]
        prefixes = Counter(match[1] for _, match in found)
        numbers = {match[2]: name for name, match in found}
        is_series = len(prefixes) == 1 and len(numbers) == len(found)
        return (next(iter(prefixes)), numbers) if is_series else ("", {})

    (our_prefix, our_names), (their_prefix, their_names) = series(ours), series(theirs)
    shared = [number for number in our_names if number in their_names]
    alike = our_prefix.startswith(their_prefix) or their_prefix.startswith(our_prefix)
    if not alike or 2 * len(shared) <= min(len(our_names), len(their_names)):
        return {}
    return {our_names[number]: their_names[number] for number in shared}


def _is_respelling(name: str, other: str) -> bool:
    """Return whether names differ by a slip, which changes no digit and no word such as "A"."""

    def marks(text: str) -> list[str]:
        return re.findall(r"\d+|\b[^\W\d]{1,2}\b", text.casefold().replace("_", " "))

    one, two = _letters(name), _letters(other)
    likeness = difflib.SequenceMatcher(None, one, two).ratio()
    return one == two or (likeness >= _SURE_LIKENESS and marks(name) == marks(other))


def respelt(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Pair the names that are each other's only misspelling."""
    found = [(name, other) for name in ours for other in theirs if _is_respelling(name, other)]
    uses = Counter(name for pair in found for name in pair)
    return {name: other for name, other in found if uses[name] == uses[other] == 1}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name_key(name))
