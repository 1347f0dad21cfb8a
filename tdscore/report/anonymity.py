"""A study from which no report can say who took part."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from tdscore.data import (
    KINDS,
    Dataset,
    Edits,
    Exclusion,
    InformationSheet,
    Source,
    Study,
    in_order,
    match_names,
    name_key,
)
from tdscore.data.information import with_names
from tdscore.data.names import unused_name
from tdscore.data.sources import CONSUMER_INTENSITIES, OF_CONSUMERS
from tdscore.report.descriptors import identifies, safe_facts
from tdscore.report.settings import ReportSettings
from tdscore.sections.controls import Names
from tdscore.topics.catalogue import renamed_settings

TITLE = "Anonymised study"
WITHHELD = "(withheld)"
_LABEL_COLUMNS = ("product", "attribute", "condition", "replicate", "batch")
# A capital inside a word starts another, as in BrewOmar.
_WORD = re.compile(r"[^\W\d_](?:(?<![a-z])[^\W\d_]|[^\W\d_A-Z])*")
_SHORTEST_NAME, _SHORTEST_INSIDE_A_WORD = 3, 5

Codes = Mapping[str, Mapping[str, str]]
"""The code of each name, for panelists and for consumers."""


def anonymised(study: Study) -> Study:
    """Return the study with codes for people, and with no free text or identifying descriptor.

    Rows are put in the order of the codes, since a file's order is often alphabetical. Resampled
    figures therefore move as they would with another seed.
    """
    codes = {person: _codes(study, person) for person in ("panelist", "consumer")}
    name_words = _name_words(study)
    is_a_name = partial(_is_among, name_words)
    labels = {column: _safe_labels(study, column, name_words) for column in _LABEL_COLUMNS}
    labels["dataset"] = _dataset_names(study, is_a_name)
    sources = [
        source for name in study.imported for source in _coded_sources(study, name, codes, labels)
    ]
    facts = safe_facts(study.information.facts, lambda text: any(map(is_a_name, _words(text))))
    sources.append(
        Source("Information", InformationSheet(facts=_coded_facts(facts, codes | labels)))
    )
    exclusions = tuple(
        _coded(exclusion, {**codes, **labels}[about], labels)
        for exclusion in study.exclusions
        for about in _sorts_named(study, exclusion)
    )
    settings = _coded_settings(study.settings, codes, labels | {"sample": _samples(study, labels)})
    return Study(TITLE, sources=sources, edits=Edits(exclusions), settings=settings)


def _codes(study: Study, person: str) -> dict[str, str]:
    """Return each person's code, in an order drawn from raw data that a reader does not have."""
    own = [data for name, data in study.imported.items() if study.people_in(name, person)]
    names = study.people(person)
    secret = hashlib.sha256()
    for frame in (frame for data in own for frame in data.frames.values()):
        secret.update(pd.util.hash_pandas_object(frame).to_numpy().tobytes())
    numbers = np.random.default_rng(list(secret.digest())).permutation(len(names)) + 1
    width = len(str(len(names)))
    return {
        name: f"{person[0].upper()}{number:0{width}}"
        for name, number in zip(names, numbers, strict=True)
    }


def _name_words(study: Study) -> set[str]:
    """Return the words of people's names. One that most people share, like "Judge", is none."""
    rosters: list[Iterable[str]] = [data.people for data in study.imported.values()]
    for person in ("panelist", "consumer"):
        headings = filter(identifies, study.information.fields(person))
        rosters += [study.information.values(person, heading).unique() for heading in headings]
    found: set[str] = set()
    for roster in map(list, rosters):
        words = Counter(word for name in roster for word in set(_words(name)))
        # Two letters alone are initials or a code, but beside another word they are a name.
        in_full_names = {word for name in roster if len(own := _words(name)) > 1 for word in own}
        found |= {
            word
            for word, n in words.items()
            if (n == 1 or n <= len(roster) / 2)
            and (
                len(word) >= _SHORTEST_NAME
                or not word.isascii()
                or (len(word) > 1 and word in in_full_names)
            )
        }
    return found


def _is_among(names: set[str], word: str) -> bool:
    inside = (name for name in names if len(name) >= _SHORTEST_INSIDE_A_WORD)
    return word in names or word.removesuffix("s") in names or any(name in word for name in inside)


def _words(text: str) -> list[str]:
    return [name_key(word) for word in _WORD.findall(text)]


def _safe_labels(study: Study, column: str, names: set[str]) -> dict[str, str]:
    """Map each label of a column to itself, less any name. Labels that differed still differ."""
    if column == "attribute":
        labels = study.attributes
    else:
        used = (data.units.get(column, ()) for data in study.imported.values())
        labels = in_order(label for own in used for label in set(own))
    safe: dict[str, str] = {}
    for label in labels:
        # The attribute Rose is vocabulary. To hide it would only tell that a Rose took part.
        is_vocabulary = column in ("product", "attribute") and name_key(label) in names
        hidden = _WORD.sub(lambda w: "[name]" if _is_among(names, name_key(w[0])) else w[0], label)
        if is_vocabulary:
            hidden = label
        elif hidden != label and hidden in safe.values():
            hidden = f"{hidden} {len(safe) + 1}"
        safe[label] = hidden
    return safe


def _dataset_names(study: Study, is_a_name: Callable[[str], bool]) -> dict[str, str]:
    """Return safe names for the data sets. A file's name or a typed one may name a person."""
    headings = {CONSUMER_INTENSITIES, *(source.mapping.get("measure") for source in study.sources)}
    names: dict[str, str] = {}
    for name, data in study.imported.items():
        is_safe = name in headings and not any(map(is_a_name, _words(name)))
        names[name] = unused_name(name if is_safe else KINDS[data.kind].label, names.values())
    return names


def _coded_sources(study: Study, dataset: str, codes: Codes, labels: Codes) -> list[Source]:
    """Return a data set's coded sources. A consumer has one code in all their answers."""
    data, name = study.without_spellings(dataset), labels["dataset"][dataset]
    if dataset not in study.scoring_consumers:
        return [Source(name, _coded_data(data, {**codes, **labels}), dataset=name)]
    of_panel = data.units["panelist"].isin(study.people_in(dataset, "panelist"))
    panel = _coded_data(data.take(of_panel), {**codes, **labels})
    consumers = _coded_data(data.take(~of_panel), {"panelist": codes["consumer"], **labels})
    sources = [
        Source(name, panel, dataset=name),
        Source(f"{name}, by consumers", consumers, mapping=dict(OF_CONSUMERS), dataset=name),
    ]
    return [source for source in sources if len(source.data)]


def _coded_data(data: Dataset, codes: Codes) -> Dataset:
    for column, names in codes.items():
        data = data.relabel(column, names)
    by_code = np.argsort(data.units[data.PERSON].to_numpy(str), kind="stable")
    assumed = tuple(replace(note, rows=()) for note in data.notes if note.is_an_assumption)
    return replace(data.at(by_code), notes=assumed)


def _coded_facts(facts: pd.DataFrame, codes: Codes) -> pd.DataFrame:
    """Code the facts, and drop those about anyone or anything that the data does not have."""
    coded = [facts.iloc[:0]]
    for about, own in facts.groupby("about"):
        names = codes.get(about, {})
        coded.append(with_names(own[own["name"].isin(names)], about, names))
    return pd.concat(coded).sort_values("name", kind="stable")


def _translated(name: str, names: Mapping[str, str]) -> str:
    """Return a name's code. One that the data no longer has could be anyone's, and is withheld."""
    return names.get(match_names([name], names)[name], WITHHELD) if name else ""


def _sorts_named(study: Study, exclusion: Exclusion) -> list[str]:
    """Say what an exclusion's name is that of. A trial, or a "panelist", may be a consumer's."""
    if exclusion.scope not in ("trial", "panelist"):
        return [exclusion.scope]
    reached = [
        name
        for name, data in study.imported.items()
        if exclusion.applies_to(name, data.kind) and exclusion.scope in ("trial", data.PERSON)
    ]
    sorts = []
    for person in ("panelist", "consumer"):
        names = {name for dataset in reached for name in study.people_in(dataset, person)}
        if match_names([exclusion.name], names)[exclusion.name] in names:
            sorts.append(person)
    return sorts or ["panelist"]


def _coded(exclusion: Exclusion, names: Mapping[str, str], labels: Codes) -> Exclusion:
    return replace(
        exclusion,
        name=_translated(exclusion.name, names),
        reason=WITHHELD if exclusion.reason else "",
        spelling=WITHHELD if exclusion.spelling else "",
        product=_translated(exclusion.product, labels["product"]),
        replicate=_translated(exclusion.replicate, labels["replicate"]),
        condition=_translated(exclusion.condition, labels["condition"]),
        dataset=_translated(exclusion.dataset, labels["dataset"]),
    )


def _samples(study: Study, labels: Codes) -> dict[str, str]:
    samples: dict[str, str] = {}
    for data in study.imported.values():
        safe = data.relabel("product", labels["product"]).relabel("condition", labels["condition"])
        samples |= dict(zip(data.sample_labels(), safe.sample_labels(), strict=True))
    return samples


def _coded_settings(
    settings: Mapping[str, dict[str, Any]], codes: Codes, labels: Codes
) -> dict[str, dict[str, Any]]:
    # The Trust page calls the consumers who scored intensities panelists.
    people = {**codes["consumer"], **codes["panelist"]}

    def rename(names: Names, name: str) -> str:
        if names == "tasting":
            person, _, replicate = name.rpartition("/")
            return f"{people.get(person, '')}/{labels['replicate'].get(replicate, '')}"
        return {**codes, **labels, "panelist": people}[names].get(name, name and WITHHELD)

    coded = renamed_settings(settings, rename, _OrWithheld(labels["dataset"]))
    # What the analyst typed, or put into a template, could name anyone.
    for private in ("comments", "recommendation", "template"):
        coded.get(ReportSettings.PAGE, {}).pop(private, None)
    return coded


class _OrWithheld(dict[str, str]):
    """The names of data sets, where one that the study no longer has is withheld."""

    def get(self, name: str, default: Any = None) -> str:
        return super().get(name, WITHHELD)
