"""Every topic and section, and what follows from their declarations."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from tdscore.data import Study
from tdscore.data.moves import moved_names
from tdscore.sections import Conventions, Section, Topic
from tdscore.sections.controls import Names

_FOLDERS = (
    "curves",
    "outliers",
    "prediction",
    "synergies",
    "profiles",
    "trust",
    "consumers",
    "prefmap",
    "brief",
)


def load_topic(folder: str) -> Topic:
    """Return a folder's topic, with the sections of `sections.py` and of any `*_sections.py`."""
    package = importlib.import_module(f"tdscore.topics.{folder}")
    first = importlib.import_module(f"{package.__name__}.sections")
    for module in pkgutil.iter_modules(package.__path__):
        if module.name.endswith("_sections"):
            importlib.import_module(f"{package.__name__}.{module.name}")
    return first.TOPIC


TOPICS = {topic.settings.PAGE: topic for topic in map(load_topic, _FOLDERS)}


def sections_of(topics: Iterable[Topic]) -> dict[str, Section]:
    """Return the topics' sections by key."""
    sections: dict[str, Section] = {}
    for topic in topics:
        if taken := sections.keys() & topic.sections.keys():
            raise ValueError(f"Two sections have the key {min(taken)}.")
        sections |= topic.sections
    return sections


SECTIONS = sections_of(TOPICS.values())
_DECLARED = {need for section in SECTIONS.values() for need in (*section.needs, *section.uses)}
NEEDS = sorted({alternative for need in _DECLARED for alternative in need.split(">")})


def renamed_settings(
    settings: Mapping[str, Mapping[str, Any]],
    rename: Callable[[Names, str], str],
    datasets: Mapping[str, str],
) -> dict[str, dict[str, Any]]:
    """Return a study's settings with the names in them changed, those of its data sets too."""
    renamed = {page: dict(choices) for page, choices in settings.items()}
    for page in renamed.keys() & TOPICS.keys():
        settings_type = TOPICS[page].settings
        renamed[page] = settings_type.renamed(settings[page], rename)
        if chosen := settings_type.saved_in(settings).datasets:
            renamed[page]["datasets"] = {n: datasets.get(name, name) for n, name in chosen.items()}
    for end in {"lowest", "highest"} & renamed.get(Conventions.PAGE, {}).keys():
        ends = getattr(Conventions.saved_in(settings), end).items()
        renamed[Conventions.PAGE][end] = {datasets.get(name, name): at for name, at in ends}
    # The report keeps settings of its own, and those of each view that was added to it.
    report = renamed.get("report", {})
    if isinstance(report.get("products"), list | tuple):
        report["products"] = [rename("sample", str(name)) for name in report["products"]]
    if "basis" in report:
        report["basis"] = _renamed_within(report, "basis", rename, datasets)
    if isinstance(report.get("added"), dict):
        report["added"] = {
            key: view | {"settings": _renamed_within(view, "settings", rename, datasets)}
            for key, view in report["added"].items()
            if isinstance(view, dict)
        }
    return renamed


def _renamed_within(
    holder: Mapping[str, Any],
    name: str,
    rename: Callable[[Names, str], str],
    datasets: Mapping[str, str],
) -> dict[str, dict[str, Any]]:
    """Rename within the pages' settings that a report holds, and drop anything else there."""
    held = holder[name] if isinstance(holder.get(name), dict) else {}
    pages = {page: own for page, own in held.items() if page in TOPICS and isinstance(own, dict)}
    return renamed_settings(pages, rename, datasets)


def with_settings_following(before: Study, after: Study) -> Study:
    """Return the changed study with its settings under the names that the change gave."""
    moves = {c: moved_names(before, after, c) for c in ("sample", "product", "attribute")}
    new_places = {source.id: source.dataset for source in after.sources}
    datasets = {s.dataset: new_places[s.id] for s in before.sources if s.id in new_places}

    def rename(names: Names, name: str) -> str:
        return moves.get(names, {}).get(name, name)

    return after.changed(settings=renamed_settings(after.settings, rename, datasets))
