import dataclasses
import inspect
import re
import typing
from pathlib import Path

import pandas as pd
import pytest

import tdscore

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
FUNCTIONS = [name for name in tdscore.__all__ if inspect.isfunction(getattr(tdscore, name))]
RETURNED = [typing.get_type_hints(getattr(tdscore, name)).get("return") for name in FUNCTIONS]
RESULTS = list(dict.fromkeys(filter(dataclasses.is_dataclass, RETURNED)))


def text_of(doc):
    return doc.read_text(encoding="utf-8")


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for doc in DOCS:
        exec("\n".join(EXAMPLE.findall(text_of(doc))), {})
    assert (tmp_path / "spring.html").stat().st_size


def test_the_released_examples_run_unchanged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = EXAMPLE.findall(text_of(ROOT / "tests" / "fixtures" / "released_examples.md"))
    exec("\n".join(examples), {})
    assert (tmp_path / "spring.html").stat().st_size


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_gives_every_parameter(name):
    function = getattr(tdscore, name)
    doc = function.__doc__ or ""
    assert [key for key in inspect.signature(function).parameters if f"`{key}`" not in doc] == []


@pytest.mark.parametrize("result", RESULTS, ids=lambda result: result.__name__)
def test_a_results_docstring_gives_every_frame(result):
    frames = [field.name for field in dataclasses.fields(result) if field.type is pd.DataFrame]
    doc = " ".join(own.__doc__ or "" for own in result.__mro__)  # A base describes its own frames.
    assert [name for name in frames if f"`{name}`" not in doc] == []


def test_every_public_function_is_in_the_manual():
    manual = text_of(ROOT / "docs" / "python.md")
    assert [name for name in tdscore.__all__ if name.islower() and f"{name}(" not in manual] == []


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_lead_to_files(doc):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text_of(doc))
    assert [target for target in targets if not (doc.parent / target).exists()] == []
