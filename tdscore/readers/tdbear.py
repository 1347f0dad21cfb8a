"""TDbear's YAML, one document per trial, as the cells of a click list."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import yaml

from tdscore.data import DataError, require
from tdscore.readers.cells import Cells, collect_cells

_MAX_DEPTH = 8
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CLICK_COLUMNS = ["Replicate", "Attribute", "Score", "Time"]


def is_tdbear(name: str, text: str) -> bool:
    declared = name.lower().endswith((".yml", ".yaml"))
    return declared or bool(re.search(r"^meta:\s", text[:10_000], re.MULTILINE))


def tdbear_cells(text: str) -> Cells:
    """Read TDbear's YAML as cells. Only its node tree is built, so no tag runs code."""
    try:
        _check_plain(text)
        return collect_cells(_rows(text))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise DataError(
            f"The YAML is broken{f' at row {mark.line + 1}' if mark else ''}."
        ) from error


def _check_plain(text: str) -> None:
    """Refuse deep nesting, which overflows the parser, and aliases that multiply the file."""
    depth = aliases = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        aliases = 0 if isinstance(event, yaml.DocumentStartEvent) else aliases
        aliases += isinstance(event, yaml.AliasEvent)
        require(depth <= _MAX_DEPTH and aliases <= 8, "This YAML is not a list of TDbear trials.")


def _entries(node: yaml.Node | None) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        return {}
    return {str(key.value): value for key, value in node.value if isinstance(key, yaml.ScalarNode)}


def _scalars(node: yaml.Node | None) -> list[yaml.ScalarNode]:
    items: list[Any] = node.value if isinstance(node, yaml.SequenceNode) else [node]
    for item in filter(None, items):
        require(isinstance(item, yaml.ScalarNode), f"Row {_line(item)} should hold plain values.")
    return [item for item in items if item and item.value not in ("", "~", "null")]


def _line(node: yaml.Node) -> int:
    return node.start_mark.line + 1


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    meta_names: list[str] = []
    seen: Counter[tuple[str, ...]] = Counter()
    for document in yaml.compose_all(text, _LOADER):
        if isinstance(document, yaml.ScalarNode) and not document.value:
            continue
        parts = {name.lower(): node for name, node in _entries(document).items()}
        meta = {
            name.capitalize(): " ".join(item.value for item in _scalars(node))
            for name, node in _entries(parts.get("meta")).items()
        }
        require(
            meta and "data" in parts,
            f"Row {_line(document)}: a TDbear trial needs meta, duration and data.",
        )
        replicate = meta.pop("Count", "")
        if not seen:
            meta_names = list(meta)
            yield _line(document), [*meta_names, *_CLICK_COLUMNS]
        who = tuple(meta.get(name, "") for name in meta_names)
        seen[who] += 1
        trial = [*who, replicate or str(seen[who])]
        for attribute, node in _entries(parts["data"]).items():
            # A release with no time is how a click list names an attribute that nobody chose.
            yield _line(node), [*trial, attribute, "0", ""]
            for time in _scalars(node):
                yield _line(time), [*trial, attribute, "1", time.value]
        for duration in _scalars(parts.get("duration")):
            yield _line(duration), [*trial, "STOP", "1", duration.value]
