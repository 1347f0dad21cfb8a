"""Which information an anonymised report may show: groups, and never a person."""

import re
from collections.abc import Callable

import pandas as pd

_SMALLEST_GROUP, _MOST_GROUPS = 5, 12
_THIRDS = ["Lowest third", "Middle third", "Highest third"]
_EVERYDAY_WORDS = """
male female man woman men women other non binary homme femme yes no oui non ja nein true false
never rarely sometimes often always daily weekly monthly once twice times day week month year
years low medium high light heavy user users under over less more than to or and per lowest middle
highest third
"""
_HARMLESS = set(_EVERYDAY_WORDS.split())
_IDENTIFYING = re.compile(
    r"name|\bnom\b|pr[eé]nom|nombre|\bnome\b|navn|naam|apellido|initials|mail|courriel|phone|mobile"
    r"|\bt[eé]l\b|address|adresse|zip|post.?code|birth|naissance|\bid\b|\bip\b|user|login|comment"
    r"|remark|interviewer|recruiter|operator|staff|氏名|名前|姓名|имя|фамилия",
    re.IGNORECASE,
)


def identifies(heading: str) -> bool:
    """Say whether a heading promises a name, a way to reach someone, or free text."""
    return bool(_IDENTIFYING.search(heading.replace("_", " ")))


def safe_facts(facts: pd.DataFrame, names_someone: Callable[[str], bool]) -> pd.DataFrame:
    """Keep the fields that name nobody and, of people, those that sort them into a few groups.

    A group has at least five people. Numbers with many values become thirds, and a rare value is
    left blank.
    """
    kept = [facts.iloc[:0]]
    for (about, heading), own in facts.groupby(["about", "field"], sort=False):
        if about in ("panelist", "consumer"):
            own = _in_groups(own)
        if not (identifies(heading) or any(map(names_someone, [heading, *own["value"].unique()]))):
            kept.append(own)
    return pd.concat(kept)


def _in_groups(descriptor: pd.DataFrame) -> pd.DataFrame:
    values = _as_thirds(descriptor["value"])
    is_shared = values.map(values.value_counts()) >= _SMALLEST_GROUP
    is_a_grouping = is_shared.mean() >= 0.75 and values[is_shared].nunique() <= _MOST_GROUPS
    return descriptor.assign(value=_without_free_text(values))[is_shared & is_a_grouping]


def _without_free_text(values: pd.Series) -> pd.Series:
    """Number groups with unknown words, since one may be named for its host or interviewer."""
    groups = values.value_counts().index
    if all(set(re.findall(r"[^\W\d_]{2,}", group.casefold())) <= _HARMLESS for group in groups):
        return values
    return values.map({group: f"Group {number}" for number, group in enumerate(groups, 1)})


def _as_thirds(values: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.isna().any() or numbers.nunique() <= _MOST_GROUPS:
        return values
    return pd.cut(numbers.rank(pct=True), [0, 1 / 3, 2 / 3, 1], labels=_THIRDS).astype("str")
