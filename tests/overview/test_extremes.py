import pandas as pd
import pytest

from tdscore.stats.comparisons import INTENSITY, extremes


@pytest.mark.parametrize(
    ("letters", "words"),
    [
        (["a", "b", "c"], "is highest in A (3.0) and lowest in Product 7 (1.0)"),
        (["a", "b", "b"], "is highest in A (3.0)"),
        (["a", "a", "b"], "is lowest in Product 7 (1.0)"),
        (["a", "ab", "b"], "is higher in A (3.0) than in Product 7 (1.0)"),
        (["a", "aa1", "a1"], "is higher in A (3.0) than in Product 7 (1.0)"),
        (["a", "b", ""], "is higher in A (3.0) than in B (2.0)"),
        (["a", "a", "a"], ""),
        (["", "", ""], ""),
    ],
)
def test_an_end_is_named_only_as_far_as_the_letters_show(letters, words):
    table = pd.DataFrame({"product": ["A", "B", "7"], "mean": [3.0, 2.0, 1.0], "letters": letters})
    sentence = extremes(table.assign(attribute="Sweet"), "Sweet", "mean", INTENSITY)
    assert sentence == (words and f"Sweet {words}.")
