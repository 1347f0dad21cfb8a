"""Find an analysis by its usual name, however the analyst words it."""

import re
from dataclasses import dataclass
from functools import cache

from tdscore.topics.catalogue import SECTIONS
from tdscore.topics.layout import PAGES, Page, Tab

_MOST_FOUND, _MOST_WORDS = 6, 12
# These say nothing of which analysis is meant, so a name that shares only them is no match.
_FILLERS = "a analysis and by chart data for graph in method model of on plot table test the with"


@dataclass(frozen=True, eq=False)
class Place:
    """One usual name of the section that has this `key`, and where that stands."""

    name: str
    page: Page
    tab: Tab
    key: str


def _words(text: str, *, with_parts: bool = False) -> list[str]:
    """Spell words alike: "Characterization" as "characterisation", and "Fisher's" as "fisher"."""
    words = re.findall(r"\w+(?:-\w+)*", re.sub(r"['’]s\b", "", text.casefold()).replace("z", "s"))
    parts = [part for word in words for part in word.split("-")] if with_parts else []
    return [word.replace("-", "") for word in words] + parts


def _is_filler(word: str) -> bool:
    return any(word in (filler, f"{filler}s") for filler in _FILLERS.split())


@cache
def _places() -> list[Place]:
    places: dict[str, Place] = {}
    for page in PAGES.values():
        for tab in page.tabs:
            for key, names in tab.names.items():
                for name in (*names, SECTIONS[key].title):
                    places.setdefault(name, Place(name, page, tab, key))
    return list(places.values())


def _n_held(typed: list[str], name: str) -> int:
    """Count the typed words that open a word of the name, as "pref" does, or are its plural."""
    words = _words(name, with_parts=True)
    return sum(any(f"{word}s".startswith(one) for word in words) for one in typed)


def find_by_name(query: str) -> list[Place]:
    """Return the sections whose names hold most of the query's words, each by its closest name.

    Of names that hold as many, the shortest is first: "ANOVA" before "ANOVA of liking".
    """
    typed = _words(query)[:_MOST_WORDS]
    telling = [word for word in typed if not _is_filler(word)] or typed

    def closeness(place: Place) -> tuple[int, ...]:
        every_name = " ".join([*place.tab.names[place.key], SECTIONS[place.key].title])
        length = len(place.name.partition(" (")[0])
        return _n_held(telling, every_name), _n_held(typed, place.name), -length

    found: dict[str, Place] = {}
    matching = [place for place in _places() if _n_held(telling, place.name)]
    for place in sorted(matching, key=closeness, reverse=True):
        found.setdefault(place.key, place)
    return list(found.values())[:_MOST_FOUND]
