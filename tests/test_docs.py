import re
from pathlib import Path

import pytest

import tdscore

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text_of(doc):
    return doc.read_text(encoding="utf-8")


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for doc in DOCS:
        exec("\n".join(EXAMPLE.findall(text_of(doc))), {})
    assert (tmp_path / "spring.html").stat().st_size


def test_every_public_function_is_in_the_manual():
    manual = text_of(ROOT / "docs" / "python.md")
    assert [name for name in tdscore.__all__ if name.islower() and f"{name}(" not in manual] == []


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_lead_to_files(doc):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text_of(doc))
    assert [target for target in targets if not (doc.parent / target).exists()] == []
