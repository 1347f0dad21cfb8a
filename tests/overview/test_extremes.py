import pandas as pd
import pytest

from tdscore.stats.extremes import INTENSITY, extremes


@pytest.mark.parametrize(
    ("letters", "words"),
    [
        (["a", "b", "c"], "is highest in A and lowest in Product 7"),
        (["a", "b", "b"], "is highest in A"),
        (["a", "a", "b"], "is lowest in Product 7"),
        (["a", "ab", "b"], "is higher in A than in Product 7"),
        (["a", "aa1", "a1"], "is higher in A than in Product 7"),
        (["a", "b", ""], "is higher in A than in B"),
        (["a", "a", "a"], ""),
        (["", "", ""], ""),
    ],
)
def test_an_end_is_named_only_as_far_as_the_letters_show(letters, words):
    means = pd.Series({"A": 3.0, "B": 2.0, "7": 1.0})
    assert extremes(means, pd.Series(letters, means.index), INTENSITY) == words
