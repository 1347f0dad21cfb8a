"""A seeded sample of the generated files. The reader may ask, but is never wrong unasked."""

from tests.readers.generated import RIGHT, WRONG, outcomes


def test_generated_files_are_read_rightly_or_asked_about():
    counts = outcomes(range(120))
    assert counts[True, WRONG] == counts[False, WRONG] == 0
    n_usual = sum(n for (is_usual, _), n in counts.items() if is_usual)
    assert counts[True, RIGHT] >= 0.9 * n_usual > 0
