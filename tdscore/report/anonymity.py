"""A study with codes in place of people's names."""

from dataclasses import replace

from tdscore.data import (
    KIND_LABELS,
    Edits,
    Exclusion,
    Source,
    Study,
    in_order,
    match_names,
    name_key,
)

WITHHELD = "(withheld)"


def anonymised(study: Study) -> Study:
    """Number panelists and consumers. Codes keep the names' order, so every draw stays the same."""
    codes = {person: _codes(study, person) for person in ("panelist", "consumer")}
    sources = [
        Source(KIND_LABELS[kind], data.relabel(data.PERSON, codes[data.PERSON]))
        for kind, data in study.imported.items()
    ]
    exclusions = tuple(_coded(exclusion, codes) for exclusion in study.edits.exclusions)
    settings = {page: dict(choices) for page, choices in study.settings.items()}
    for page, setting in (("outliers", "trial"), ("trust", "review")):
        name, _, replicate = str(settings.setdefault(page, {}).get(setting, "")).rpartition("/")
        settings[page][setting] = f"{codes['panelist'].get(name, '')}/{replicate}"
    chosen = settings.setdefault("prefmap", {}).get("consumer", "")
    settings["prefmap"]["consumer"] = codes["consumer"].get(str(chosen), "")
    return Study(study.name, sources=sources, edits=Edits(exclusions), settings=settings)


def _codes(study: Study, person: str) -> dict[str, str]:
    names = in_order(
        name
        for data in study.imported.values()
        if person == data.PERSON
        for name in data.people
        if name
    )
    width = len(str(len(names)))
    return {name: f"{person[0].upper()}{number:0{width}}" for number, name in enumerate(names, 1)}


def _coded(exclusion: Exclusion, codes: dict[str, dict[str, str]]) -> Exclusion:
    """A reason is free text, so it is withheld wherever it is about someone, or names anyone."""
    if exclusion.scope in ("product", "attribute"):
        people = (
            name_key(name) for names in codes.values() for name in names if not name.isdecimal()
        )
        names_someone = any(name in name_key(exclusion.reason) for name in people)
        return replace(exclusion, reason=WITHHELD) if names_someone else exclusion
    own = codes["consumer" if exclusion.scope == "consumer" else "panelist"]
    spelling = match_names([exclusion.name], own)[exclusion.name]
    return replace(exclusion, name=own.get(spelling, WITHHELD), reason=WITHHELD)
