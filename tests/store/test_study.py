"""Files put together, exclusions and renamings."""

import pytest

from tdscore import DataError, Exclusion, Study
from tdscore.data import Source, checks
from tdscore.data.exclusions import possible_exclusions
from tests.making import qda_of, tds_of


def excluding(study, *exclusions):
    return study.changed(edits=study.edits.excluding(*exclusions))


@pytest.mark.parametrize(
    ("exclusion", "sizes"),
    [
        (Exclusion("trial", "J01", "", "tds", "Brew A", "1"), [383, 336, 960, 960]),
        (Exclusion("panelist", "J01"), [368, 322, 960, 960]),
        (Exclusion("panelist", "R01", "", "qda"), [384, 336, 928, 960]),
        (Exclusion("consumer", "C01"), [384, 336, 960, 952]),
        (Exclusion("product", "Brew A"), [336, 288, 840, 840]),
    ],
)
def test_an_exclusion_takes_what_it_names_and_can_be_undone(demo, exclusion, sizes):
    study = excluding(demo, exclusion)
    assert [len(data) for data in study.included.values()] == sizes
    assert exclusion in possible_exclusions(
        demo.included, exclusion.scope, exclusion.kind, exclusion.product
    )
    assert study.edits.restoring(exclusion) == demo.edits


def test_an_excluded_attribute_leaves_every_kind(demo):
    study = excluding(demo, Exclusion("attribute", "Sweet"))
    assert "Sweet" not in {
        *study.tds.attributes,
        *study.tds.events["attribute"],
        *study.qda.scores["attribute"],
    }


@pytest.mark.parametrize(
    ("choice", "first", "n_trials"), [("skip", "A", 3), ("replace", "B", 3), ("add", "A", 4)]
)
def test_trials_that_an_earlier_file_has(choice, first, n_trials):
    study = Study(
        "s",
        sources=[
            Source("1", tds_of(J="AA", K="AA")),
            Source("2", tds_of(J="BB", L="BB"), on_duplicate=choice),
        ],
    )
    rows = study.tds.events.join(study.tds.trials, on="trial").query(
        "panelist == 'J' and replicate == '1'"
    )
    assert (rows["attribute"].tolist(), len(study.tds)) == ([first], n_trials)
    assert "2 repeats 1 trial" in checks.duplicates_between_files(study)[0]


def test_pairing_two_names_carries_an_exclusion_along():
    study = Study(
        "s",
        tds=tds_of(J="AB").relabel("product", {"P": "Merlo"}),
        qda=qda_of([("Merlot", 1)], "Product Sweet"),
    )
    assert checks.unmatched_products(study)["perhaps_the_same_as"].tolist() == ["Merlot", "Merlo"]
    study = excluding(study, Exclusion("trial", "J", "", "tds", "Merlo", "1"))
    paired = study.changed(edits=study.renaming("product", {"Merlo": "Merlot"}))
    assert (paired.products, paired.tds) == (["Merlot"], None)


def test_a_renaming_that_would_lose_data_is_refused(demo):
    for column, names in (("product", {"Brew A": "Brew B"}), ("attribute", {"Sweet": "Sour"})):
        with pytest.raises(DataError, match="rated separately"):
            demo.renaming(column, names)


def test_missing_trials_are_counted(demo):
    result = checks.completeness(demo.tds.take(demo.tds.trials.index > 2))
    assert result.irregular[["panelist", "found"]].values.tolist() == [["J01", 0], ["J02", 1]]
    assert "3 are missing" in result.finding
