"""Random edits of a stored study, against a model that is a few sets and dictionaries."""

import itertools
import random
from dataclasses import dataclass, field

import pandas as pd
import pytest

from db import Store
from tdscore import DataError, Exclusion, Study, TdsTrials
from tdscore.data import Source, editing

PRODUCTS, PEOPLE, NAMES = "ABCD", "JKL", "ABCDXY"


@dataclass
class Model:
    """A trial is known by its duration, which no other has. `files` list (product, person, it)."""

    files: dict = field(default_factory=dict)
    names: dict = field(default_factory=dict)
    trials: set = field(default_factory=set)
    people: set = field(default_factory=set)
    spellings: set = field(default_factory=set)

    def name(self, spelling):
        return self.names.get(spelling, spelling)

    def spelled(self):
        return {row[0] for rows in self.files.values() for row in rows}

    def clashes(self):
        """Say whether one file has a person's trials of two products that now have one name."""
        keys = [(f, self.name(p), who) for f, rows in self.files.items() for p, who, _ in rows]
        return len(set(keys)) < len(keys)

    def included(self):
        excluded = set(map(self.name, self.spellings))
        return {
            (self.name(product), person, duration)
            for rows in self.files.values()
            for product, person, duration in rows
            if self.name(product) not in excluded
            and person not in self.people
            and duration not in self.trials
        }


def source_of(name, rows):
    trials = pd.DataFrame(rows, columns=["product", "panelist", "duration"]).assign(replicate="1")
    events = pd.DataFrame({"trial": trials.index, "attribute": "S", "start": 0})
    data = TdsTrials(trials, events.assign(stop=trials["duration"]), attributes=("S",))
    return Source(name, data, on_duplicate="add")


class Session:
    def __init__(self, seed):
        self.rng, self.model, self.store = random.Random(seed), Model(), Store()
        self.id = self.store.create(Study("s"))
        self.study = self.store.load(self.id)[1]
        durations, tastings = itertools.count(1.0), list(itertools.product(PRODUCTS, PEOPLE))
        self.days = {
            day: [(*tasting, next(durations)) for tasting in self.rng.sample(tastings, 4)]
            for day in ("Mon", "Tue", "Wed")
        }

    def change(self, edit, *args):
        self.store.change(self.id, lambda study: edit(study, *args))
        self.study = self.store.load(self.id)[1]

    def attempt(self, field, value, edit, *args):
        """An edit is refused exactly where the model clashes, and then changes nothing."""
        before = getattr(self.model, field)
        setattr(self.model, field, before | value)
        if self.model.clashes():
            setattr(self.model, field, before)
            with pytest.raises(DataError):
                self.change(edit, *args)
        else:
            self.change(edit, *args)

    def add(self):
        day, rows = self.rng.choice(list(self.days.items()))
        self.attempt("files", {day: rows}, editing.add_files, [source_of(day, rows)])

    def remove(self):
        source = self.rng.choice(self.study.sources)
        del self.model.files[source.name]
        self.change(editing.remove_files, [source])

    def rename(self):
        names = {self.rng.choice(sorted(self.model.spelled())): self.rng.choice(NAMES)}
        self.attempt("names", names, editing.respell, "product", names)

    def exclude(self):
        if self.study.tds is None:
            return
        trial = self.study.tds.trials.iloc[self.rng.randrange(len(self.study.tds))]
        product, person = trial["product"], trial["panelist"]
        scope = self.rng.choice(["trial", "trial", "panelist", "product"])
        if scope == "trial":
            self.model.trials.add(trial["duration"])
            exclusion = Exclusion(scope, person, "", "tds", product, trial["replicate"])
        elif scope == "panelist":
            self.model.people.add(person)
            exclusion = Exclusion(scope, person)
        else:
            self.model.spellings |= {
                s for s in self.model.spelled() if self.model.name(s) == product
            }
            exclusion = Exclusion(scope, product)
        self.change(editing.exclude, exclusion)

    def undo(self):
        if not self.study.exclusions:
            return
        undone, model = self.rng.choice(self.study.exclusions), self.model
        if undone.scope == "trial":
            data = self.study.imported["TDS"]
            model.trials.remove(data.trials["duration"][data.keys.get_loc(undone.trial)])
        elif undone.scope == "panelist":
            model.people.remove(undone.name)
        else:
            model.spellings = {s for s in model.spellings if model.name(s) != undone.name}
        self.change(editing.restore, undone)


@pytest.mark.parametrize("seed", range(4))
def test_the_study_follows_the_model(seed):
    session = Session(seed)
    steps = [session.add, session.add, session.remove, session.rename, session.rename]
    steps += [session.exclude, session.exclude, session.undo]
    for _ in range(30):
        step = session.rng.choice(steps) if session.study.sources else session.add
        step()
        tds = session.study.tds
        trials = [] if tds is None else tds.trials[["product", "panelist", "duration"]].to_numpy()
        assert set(map(tuple, trials)) == session.model.included(), step.__name__
