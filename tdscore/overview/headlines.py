"""The questions that a study is run for, and which of them its data answer."""

from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np

from tdscore.data import Claim, DataError, Outcome, Study, no_progress, require
from tdscore.data.outcome import Worded
from tdscore.sections import Context, Section, View
from tdscore.sections.context import fitting
from tdscore.sections.memo import Memo
from tdscore.stats.testing import benjamini_hochberg
from tdscore.topics.catalogue import SECTIONS
from tdscore.topics.trust.raters import is_by_consumers

ALPHA = 0.05


@dataclass(frozen=True, eq=False)
class Question:
    """A section on some of the study's `datasets`, which are named by need."""

    section: Section
    subject: str
    datasets: dict[str, str]

    @property
    def key(self) -> str:
        return "/".join([self.section.key, *self.datasets.values()])

    def asked_in(self, context: Context) -> Context:
        """Return the context of a study in which the section's page has chosen these data sets."""
        return self.section.choosing(context, self.datasets)


@dataclass(frozen=True, eq=False)
class Answer(Worded):
    """What one question gave. `datasets` names those in use, where there is a choice."""

    question: Question
    datasets: list[str]
    view: View
    outcome: Outcome

    @property
    def section(self) -> Section:
        return self.question.section

    @property
    def subject(self) -> str:
        """What it is about: "Liking · after liking"."""
        return " · ".join([self.question.subject, *self.datasets])

    @property
    def p(self) -> float:
        return min((claim.p for claim in self.claims), default=1.0)


@dataclass(frozen=True, eq=False)
class Summary:
    """`answers` has one for each question that the data could be asked, the most important first.

    A study is asked many things, so the `headlines` are those that stand after Benjamini and
    Hochberg's correction over all `n_questions`. An answer that is not known yet counts as no
    effect, so a headline stays one when the slower answers come.
    """

    answers: list[Answer]
    n_questions: int

    @property
    def headlines(self) -> list[Answer]:
        p = np.ones(self.n_questions)
        p[: len(self.answers)] = [found.p for found in self.answers]
        return list(compress(self.answers, benjamini_hochberg(p) < ALPHA))

    @property
    def claims(self) -> tuple[Claim, ...]:
        """All the claims of the `headlines`."""
        return tuple(claim for found in self.headlines for claim in found.claims)

    @property
    def undecided(self) -> list[Answer]:
        """The other answers, but for those that test nothing."""
        headlines = self.headlines
        return [a for a in self.answers if a not in headlines and a.outcome.kind != "described"]

    def brief(self, found: Answer) -> str:
        """Give an undecided answer in a line."""
        if found.claims:
            return f"{found.claims[0].sentence} {self.weakness}"
        return found.finding if found.outcome.kind == "cannot tell" else found.headline

    @property
    def weakness(self) -> str:
        """What is said of a claim that is no headline."""
        return f"That is significant alone, but not among the study's {self.n_questions} questions."


def questions(context: Context) -> list[Question]:
    """Return what can make a headline of this study, the most important first."""
    askable = [(s.asked, s) for s in SECTIONS.values() if s.asked and s.is_possible(context.study)]
    found = []
    for asked, section in sorted(askable, key=lambda pair: pair[0].rank):
        for datasets in _datasets_to_ask(asked.of_every, context):
            question = Question(section, asked.subject, datasets)
            if (asked.when or section.applies)(question.asked_in(context)):
                found.append(question)
    return found


def _datasets_to_ask(need: str, context: Context) -> list[dict[str, str]]:
    names = fitting(context.study.datasets, need)
    if len(names) < 2:
        return [{}]
    if need == "qda":
        # Consumers' own intensities are no profile, and often not of the products at all.
        names = [name for name in names if not is_by_consumers(context.study, name)] or names
    return [{need: name} for name in names]


def answer(context: Context, question: Question) -> Answer | None:
    """Ask one question, or return None if the data cannot be asked it."""
    section = question.section
    context = question.asked_in(context)
    try:
        view = section.build(context)
    except DataError:
        return None
    return Answer(
        question, section.datasets_in_use(section.prepared(context)[0]), view, view.outcome
    )


def summary_in(context: Context) -> Summary:
    asked = questions(context)
    return Summary(list(filter(None, (answer(context, one) for one in asked))), len(asked))


def summarise(study: Study) -> Summary:
    """Ask `study` every question that its data allow, as the Overview page does."""
    require(isinstance(study, Study), "A summary takes a study, such as read_files gives.")
    return summary_in(Context(study, partial(Memo(), no_progress)))
