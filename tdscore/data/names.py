"""How names of products, people and attributes are compared and ordered."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count

from natsort import natsorted

# Latin accents only: the voicing marks of kana also decompose, and they change the word.
_ACCENTS_AND_SPACES = re.compile(r"[\u0300-\u036f\s\u200b]")
_TYPOGRAPHY = str.maketrans("‘’“”‐–—", "''\"\"---")
# A full stop, or the ".0" that software adds to whole numbers in a column with a blank.
_STRAY_ENDING = re.compile(r"\.$|(?<=\d)\.0$")
_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_IDEAL = re.compile(r"(my|the|your|product|produit|producto)?_?ideale?_?(product|sample)?(\(.*\))?")


def name_key(name: str) -> str:
    """Return what is left of a name without case, accents, spacing and typography."""
    if name.isascii() and name.isalnum():
        return name.lower()
    plain = unicodedata.normalize("NFKD", name).casefold().translate(_TYPOGRAPHY)
    return _STRAY_ENDING.sub("", _ACCENTS_AND_SPACES.sub("", plain))


def is_ideal(name: str) -> bool:
    """Whether a product's name stands for the consumers' ideal."""
    return bool(_IDEAL.fullmatch(name_key(name)))


def in_order(names: Iterable[str]) -> list[str]:
    """Return the distinct names as a person would sort them: P2 before P10, and 0.15 before 0.2."""
    ordered = natsorted(sorted(set(names)), key=str.casefold)
    if all(map(_NUMBER.fullmatch, ordered)):
        by_number = {float(name.replace(",", ".")): name for name in ordered}
        if len(by_number) == len(ordered):  # Else they are codes, such as 1.1 and 1.10.
            return [by_number[number] for number in sorted(by_number)]
    return ordered


def arranged(names: Iterable[str], first: Sequence[str]) -> list[str]:
    """Return the names with those of `first` in front, in that order."""
    position = {name: n for n, name in enumerate(first)}
    return sorted(names, key=lambda name: position.get(name, len(first)))


def unused_name(wanted: str, taken: Collection[str]) -> str:
    """Return the name or, if that is taken, the name with a number."""
    numbered = (f"{wanted} ({n})" for n in count(2))
    return next(name for name in chain([wanted], numbered) if name not in taken)


def match_names(names: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Map each name to the known name that it spells differently, or else to itself.

    Codes such as tFl and TFl can be different products, so a spelling matches only where
    neither list has a second candidate.
    """
    wanted, present = dict.fromkeys(names), set(known)
    if not present or present.issuperset(wanted):
        return {name: name for name in wanted}
    candidates: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for side, group in enumerate((wanted, present)):
        for name in group:
            candidates[name_key(name)][side].add(name)
    return {
        name: next(iter(theirs)) if len(ours) == len(theirs) == 1 else name
        for ours, theirs in candidates.values()
        for name in ours
    }
