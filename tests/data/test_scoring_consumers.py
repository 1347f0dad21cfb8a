"""Consumers' intensities are theirs, and a panelist with the same code is someone else."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

from tdscore import Edits, Exclusion, Study, load_study, read_files, save_study
from tdscore.data import Fact, checks, editing, information_tables
from tdscore.data.exclusions import possible_exclusions

OWN, PANEL = "Consumer intensities", "QDA"


def csv(name, header, rows):
    file = BytesIO("\n".join([header, *rows]).encode())
    file.name = name
    return file


def consumer_test():
    """Consumers 1 to 20, of whom the last gave no liking."""
    rng = np.random.default_rng(0)
    rows = [
        f"{n},{product},{rng.integers(1, 10) if n < 20 else ''},{n + rng.random():.2f}"
        for n in range(1, 21)
        for product in "ABC"
    ]
    return read_files(csv("test.csv", "Consumer,Product,Liking,Sweet", rows))


def panel():
    rows = [f"{n},{p},{n / 3 + k:.1f},{k}.5" for n in (12, 31, 32) for k, p in enumerate("ABC")]
    return read_files(csv("panel.csv", "Panelist,Product,Sweet,Sour", rows))


def both():
    return editing.add_files(panel(), consumer_test().sources)


def as_released(study, *exclusions):
    """Return the study as 0.2.0 kept it, with no mark on the consumers' intensities."""
    sources = [
        replace(source, mapping={k: v for k, v in source.mapping.items() if k != "people"})
        for source in study.sources
    ]
    return load_study(saved(Study("Old", sources=sources, edits=Edits(exclusions))))


def saved(study):
    file = BytesIO()
    save_study(study, file)
    return BytesIO(file.getvalue())


def having(study, code="12"):
    return {name for name, data in study.datasets.items() if code in data.people}


@pytest.mark.parametrize("study", [both(), as_released(both())])
def test_a_consumer_is_excluded_from_all_their_data_and_from_no_panel(study):
    assert having(study) == {PANEL, OWN, "Consumer liking"}
    without = editing.exclude(study, Exclusion("consumer", "12"))
    assert having(without) == {PANEL} and "12" not in without.as_screened[OWN].people
    assert having(editing.restore(without, *without.exclusions)) == having(study)


@pytest.mark.parametrize("dataset", [OWN, "Consumer liking"])
def test_an_exclusion_from_one_data_set_stays_there(dataset):
    without = editing.exclude(both(), Exclusion("consumer", "12", dataset=dataset))
    assert having(both()) - having(without) == {dataset}


def test_the_exclusion_holds_once_the_liking_is_removed():
    study = editing.exclude(both(), Exclusion("consumer", "12"))
    liking = [source for source in study.sources if source.data.kind == "liking"]
    assert having(editing.remove_files(study, liking)) == {PANEL}


def test_a_panel_in_the_same_data_set_keeps_its_people():
    moved = [replace(source, dataset=OWN) for source in panel().sources]
    study = editing.add_files(consumer_test(), moved)
    without = editing.exclude(study, Exclusion("consumer", "31"), Exclusion("consumer", "5"))
    assert having(without, "31") == {OWN} and not having(without, "5")


def test_excluding_a_panelist_spares_the_consumer_with_that_code():
    panelist = Exclusion("panelist", "12")
    after = editing.exclude(both(), panelist)
    before = editing.add_files(editing.exclude(panel(), panelist), consumer_test().sources)
    merged = read_files(saved(consumer_test()), saved(editing.exclude(panel(), panelist)))
    for study in (after, before, merged):
        assert having(study) == {OWN, "Consumer liking"}
        assert not editing.restore(study, panelist).exclusions


def test_a_kept_exclusion_of_a_panelist_means_what_it_did():
    study = as_released(both(), Exclusion("panelist", "12"), Exclusion("panelist", "5"))
    edited = editing.add_files(editing.exclude(study, Exclusion("product", "A")), [])
    for kept in (study, edited):
        assert having(kept) == having(kept, "5") == {"Consumer liking"}
    assert not editing.restore(study, *study.exclusions).exclusions


def test_they_are_listed_and_described_as_consumers():
    study = editing.describe(both(), [Fact("consumer", "20", "Age", "40")])
    assert information_tables.table_of(study, "consumer").loc["20", "Age"] == "40"
    assert study.people("panelist") == ["12", "31", "32"]
    for scope, n in [("consumer", 20), ("panelist", 0)]:
        offered = possible_exclusions(study.datasets, scope, OWN, "", study.scoring_consumers)
        assert len(offered) == n
    gaps = checks.completeness(study.imported[OWN].at(np.arange(1, 60)), "consumer")
    assert gaps.counts.index.name == "Consumer" and gaps.irregular["consumer"].tolist() == ["1"]
