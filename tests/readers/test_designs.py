"""Random designs are read rightly or asked about, whatever their headers."""

from collections import Counter
from itertools import product

import tdscore
from tests.making import file
from tests.readers.designs import LAYOUTS, random_design, scores_of

N_SEEDS = 5


def first_choice(question):
    return question.choices[0]


def outcome(seed, layout, nonsense=False, answer=first_choice):
    """Say whether the reading was right and whether anything was asked."""
    design, asked = random_design(seed, layout, nonsense), []
    try:
        study = tdscore.read_files(
            file(design.table), ask=lambda question: asked.append(question) or answer(question)
        )
    except tdscore.DataError:
        return "asked" if asked else "refused"
    found = {d.kind: scores_of(d) for d in study.datasets.values() if d.kind in design.truth}
    if found == design.truth and len(found) == len(study.datasets):
        return "asked, and right by first choices" if asked else "right"
    return "asked" if asked else "silently wrong"


def outcomes(nonsense, n_seeds=N_SEEDS, answer=first_choice):
    cases = product(range(n_seeds), LAYOUTS)
    return Counter(outcome(seed, layout, nonsense, answer) for seed, layout in cases)


def stop(question):
    raise question


def test_ordinary_headers_are_read_rightly_with_no_question():
    counts = outcomes(nonsense=False)
    assert counts["right"] >= 0.95 * counts.total()
    assert counts["silently wrong"] == counts["refused"] == 0


def test_nonsense_headers_are_read_rightly_or_asked_about():
    counts = outcomes(nonsense=True, answer=stop)
    assert counts["silently wrong"] == counts["refused"] == 0
