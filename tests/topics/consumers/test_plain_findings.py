"""Simulated consumer tests whose plain answer the finding must give."""

import numpy as np
import pandas as pd

import tdscore
from tdscore.data import JarAnswers, LikingScores, Study
from tests.making import file


def liking_of(means, n=60, seed=0):
    rng = np.random.default_rng(seed)
    rows = [(p, f"C{i}", mean + rng.normal()) for p, mean in means.items() for i in range(n)]
    return pd.DataFrame(rows, columns=["product", "consumer", "score"])


def jar_of(*answers):
    who = pd.DataFrame({"product": "B", "consumer": [f"C{i}" for i in range(len(answers))]})
    return JarAnswers.from_values(who, np.array(answers, dtype=float)[:, None], ["Salt"])


def test_one_clear_loser_leads_the_finding():
    result = tdscore.liking_means(LikingScores(liking_of({"A": 6, "B": 6, "C": 6, "Fox": 3})))
    assert result.headline.startswith("Fox is liked least (")
    assert result.claims[0].p_alone <= result.claims[0].p


def test_consumers_who_are_split_are_said_to_be():
    jar = jar_of(*[-1] * 30, *[1] * 27, 0, 0, 0)
    split = "Consumers are split on Salt in B: only 5% find it just right."
    assert tdscore.jar_shares(jar).headline == split
    assert tdscore.penalty_analysis(jar, LikingScores(liking_of({"B": 5}))).headline == split


def test_a_unanimous_few_are_not_denied():
    finding = tdscore.jar_shares(jar_of(-1, -1, -1, -1)).finding
    assert "100% find too little Salt" in finding and "could be chance" in finding


def test_a_further_liking_question_opens_its_headline():
    table = liking_of({"A": 7, "B": 4}).rename(columns={"score": "Overall liking"})
    table["Texture liking"] = liking_of({"A": 5, "B": 6}, seed=1)["score"]
    study = tdscore.read_files(file(table), ask=lambda question: question.choices[-1])
    first, second = (answer.headline for answer in tdscore.summarise(study).headlines)
    assert first.startswith("A is liked most") and second.startswith("Texture liking: B is liked")


def test_the_suggested_number_of_segments_is_said_where_another_is_shown():
    sweet, dry = (
        liking_of({"A": 8, "B": 8, "C": 2, "D": 2}),
        liking_of({"A": 2, "B": 2, "C": 8, "D": 8}, 50, 1),
    )
    both = pd.concat([sweet, dry.assign(consumer="D" + dry["consumer"])])
    liking = Study("s", liking=LikingScores(both)).liking
    assert tdscore.consumer_segments(liking).finding.endswith("2 segments, and 3 are shown.")
    assert "are shown" not in tdscore.consumer_segments(liking, 2).finding
