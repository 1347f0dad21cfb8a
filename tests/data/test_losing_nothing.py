"""Random imports, renamings, merges, exclusions and undos, which must account for every score.

Each score is a number that no other has, so it can be followed whatever its names become.
"""

import itertools
import random
from contextlib import suppress

import pandas as pd
import pytest

from db import Store
from pages.server import imports
from pages.server.workspaces import Workspace
from tdscore import DataError, Exclusion, Study
from tdscore.data import Source, editing
from tdscore.data.scores import LikingScores, Profiles
from tdscore.data.staging import ImportChoices

SPELLINGS = {
    "product": [["Alpine", "ALPINE", "Alpnie"], ["Brie", "brie"], ["Comté", "Comte"]],
    "attribute": [["Salty", "SALTY", "Slaty"], ["Firm", "firm"]],
}


def scores_of(datasets):
    return {score for data in datasets.values() for score in data.ratings["score"]}


class Session:
    """`owed` maps each file that is in the study to its scores."""

    def __init__(self, seed):
        self.rng, self.workspace = random.Random(seed), Workspace(Store())
        self.workspace.create(Study("s"))
        self.numbers, self.owed, self.last_file = itertools.count(1.0), {}, None
        self.reload()

    def reload(self):
        self.entry, self.study = self.workspace.load(self.workspace.store.studies()[0])

    def change(self, edit, *args):
        self.workspace.change(self.entry, lambda study: edit(study, *args))

    def a_file(self):
        rng = self.rng
        products, attributes = (
            [rng.choice(own) for own in rng.sample(every, rng.randint(1, 2))]
            for every in SPELLINGS.values()
        )
        units = pd.DataFrame(
            itertools.product(products, rng.sample("JKL", 2)), columns=["product", "panelist"]
        )
        if rng.random() < 0.25:
            scores = [next(self.numbers) for _ in range(len(units))]
            data = LikingScores(units.rename(columns={"panelist": "consumer"}).assign(score=scores))
        else:
            values = [[next(self.numbers) for _ in attributes] for _ in range(len(units))]
            units = units.assign(replicate=rng.choice("112"))
            data = Profiles.from_values(units, pd.DataFrame(values).to_numpy(), attributes)
        name = rng.choice(["export.csv", f"week {rng.randint(1, 4)}.csv"])
        return Source(name, data, sha256=str(next(self.numbers)))

    def add(self):
        source = self.a_file()
        choices = ImportChoices(ways={source.id: "add"} if self.rng.random() < 0.3 else {})
        imports.into(self.workspace, self.entry, lambda s: editing.add_files(s, [source], choices))
        self.owed[source.id], self.last_file = set(source.data.ratings["score"]), source.id

    def undo_import(self):
        if last := imports.last_of(self.workspace, self.entry, self.study):
            imports.undo(self.workspace, self.entry, last)
            del self.owed[self.last_file]

    def remove(self):
        source = self.rng.choice(self.study.sources)
        self.change(editing.remove_files, [source])
        del self.owed[source.id]

    def rename(self):
        """A name that something else has makes this a merge."""
        column = self.rng.choice(list(SPELLINGS))
        if names := sorted(set(self.study.names_in_files(column).values())):
            new = self.rng.choice([*names, "New", "Other"])
            self.change(editing.rename, column, {self.rng.choice(names): new})

    def rename_occasion(self):
        name = self.rng.choice(["", "week 1", "week 2"])
        self.change(editing.name_occasion, self.rng.choice(self.study.sources), name)

    def exclude(self):
        if not self.study.datasets:
            return
        name, data = self.rng.choice(list(self.study.datasets.items()))
        unit = data.units.iloc[self.rng.randrange(len(data))]
        offers = [Exclusion("product", unit["product"]), Exclusion(data.PERSON, unit[data.PERSON])]
        if data.kind == "qda":
            product, person, replicate, condition = unit[data.KEY]
            offers += [
                Exclusion("trial", person, "", "qda", product, replicate, condition, name),
                Exclusion("attribute", self.rng.choice(data.attributes)),
            ]
        self.change(editing.exclude, self.rng.choice(offers))

    def undo_exclusion(self):
        if self.study.exclusions:
            self.change(editing.restore, self.rng.choice(self.study.exclusions))


@pytest.mark.parametrize("seed", range(4))
def test_every_score_is_in_use_or_listed_as_excluded_or_was_removed_by_name(seed):
    session = Session(seed)
    renamings = [session.rename, session.rename, session.rename, session.rename_occasion]
    steps = [*renamings, *[session.add] * 4, *[session.exclude] * 3]
    steps += [session.remove, session.undo_import, session.undo_exclusion]
    for _ in range(30):
        step = session.rng.choice(steps) if session.study.sources else session.add
        before = scores_of(session.study.datasets)
        with suppress(DataError):  # A refusal changes nothing, which the same checks confirm.
            step()
        session.reload()
        study, in_use = session.study, scores_of(session.study.datasets)
        with_the_list_undone = editing.restore(study, *study.exclusions)
        assert scores_of(with_the_list_undone.datasets) == set().union(*session.owed.values())
        if step in renamings:
            assert in_use == before, step.__name__
        if step == session.add:
            assert in_use >= before
