"""What a column's name says about its role."""

import re
from functools import lru_cache

from tdscore.data import name_key
from tdscore.readers.vocabulary import (
    BOOKKEEPING,
    LIKING,
    MARKERS,
    OTHER_HEDONIC,
    ROLE_NAMES,
    SUFFIXES,
)

_ROLE_BY_KEY = {
    key: (role, (rank, SUFFIXES.index(suffix)))
    for role, names in ROLE_NAMES.items()
    for rank, name in enumerate(map(name_key, names.split()))
    for suffix in SUFFIXES
    for key in (name + suffix, suffix + name, "unique" + name + suffix)
    if not suffix or (len(name) > 2 and role != "score")
}
_ROLE_BY_KEY |= {
    name + "s": _ROLE_BY_KEY[name]
    for role in ("panelist", "product")
    for name in map(name_key, ROLE_NAMES[role].split())
}
_BOOKKEEPING = re.compile(BOOKKEEPING)
_LIKING, _OTHER_HEDONIC = re.compile(LIKING), re.compile(OTHER_HEDONIC)
_UNIT = re.compile(r"[(\[].*?[)\]]|[\s_](in[\s_])?(s|sec|seconds|ms)$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", name_key(_UNIT.sub("", header)))


def role_of(header: str) -> str | None:
    return _ROLE_BY_KEY.get(_key(header), (None,))[0]


def columns_for(role: str, headers: list[str]) -> list[str]:
    """Return the headers that name a role, the likeliest first."""
    named = [header for header in headers if role_of(header) == role]
    return sorted(named, key=lambda header: _ROLE_BY_KEY[_key(header)][1])


def is_bookkeeping(header: str) -> bool:
    """Recognise serving order, blinding codes, time stamps, comments and row numbers."""
    return not _key(header) or bool(_BOOKKEEPING.fullmatch(_key(header)))


def is_liking(name: str) -> bool:
    return bool(_LIKING.search(name_key(name)))


def is_hedonic(name: str) -> bool:
    """Recognise liking, or a question of its kind such as purchase intent."""
    return is_liking(name) or bool(_OTHER_HEDONIC.search(_key(name)))


def marker_of(word: str) -> str:
    """Return "start" or "stop" for a row that marks one, and "" for any other."""
    return MARKERS.get(name_key(word).strip("_<>[]"), "")
