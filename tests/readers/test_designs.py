"""Random designs are read rightly or asked about, whatever their headers."""

from collections import Counter

import tdscore
from tests.making import file
from tests.readers.designs import LAYOUTS, random_design, scores_of

N_SEEDS = 10


def outcome(seed, layout, nonsense=False):
    """Read by first choices, and say whether that was right and whether anything was asked."""
    design, asked = random_design(seed, layout, nonsense), []
    try:
        study = tdscore.read_files(
            file(design.table), ask=lambda question: asked.append(question) or question.choices[0]
        )
    except tdscore.DataError:
        return "asked" if asked else "refused"
    found = {d.kind: scores_of(d) for d in study.datasets.values() if d.kind in design.truth}
    if found == design.truth and len(found) == len(study.datasets):
        return "asked, and right by first choices" if asked else "right"
    return "asked" if asked else "silently wrong"


def outcomes(nonsense, n_seeds=N_SEEDS):
    return Counter(outcome(seed, layout, nonsense) for layout in LAYOUTS for seed in range(n_seeds))


def test_ordinary_headers_are_read_rightly_with_no_question():
    counts = outcomes(nonsense=False)
    assert counts["right"] >= 0.95 * counts.total()
    assert counts["silently wrong"] == counts["refused"] == 0


def test_nonsense_headers_are_read_rightly_or_asked_about():
    counts = outcomes(nonsense=True)
    assert counts["silently wrong"] == counts["refused"] == 0
