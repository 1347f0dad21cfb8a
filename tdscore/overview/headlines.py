"""The questions that a study is run for, and which of them its data answer."""

from dataclasses import dataclass

from tdscore.data import Claim, DataError
from tdscore.sections import Context, Section, View
from tdscore.topics.catalogue import SECTIONS
from tdscore.topics.trust.raters import is_by_consumers

ALPHA = 0.05
# The sections that can make a headline, the most important first, each with what it asks about.
_QUESTIONS = {
    "liking_means": "differences in liking",
    "qda_means": "differences in the panel's scores",
    "all_pairs": "differences over time",
    "sensory_drivers": "attributes that predict liking",
    "penalties": "attributes that are not just right",
    "cata": "differences in the words ticked",
    "cata_lift": "words that go with liking",
    "durations": "differences in how long attributes last",
    "drivers": "attributes that move liking during a tasting",
    "sensitivity": "sensations that predict liking over time",
    "liking_factors": "effects of a product factor on liking",
    "segments": "distinct groups of consumers",
    "trust": "odd batches",
    "performance": "panelists who stand apart",
}


@dataclass(frozen=True, eq=False)
class Answer:
    """What one section says. `claims` are those that stand among all the study's questions."""

    section: Section
    subject: str
    view: View
    claims: tuple[Claim, ...]

    @property
    def claim(self) -> Claim | None:
        """The headline, if there is one."""
        return self.claims[0] if self.claims else None

    @property
    def detail(self) -> str:
        """The finding, less an opening that the headline has already said."""
        headline = self.claim.sentence if self.claim else ""
        opening, _, rest = self.view.finding.partition(". ")
        if headline.startswith(f"{opening.removesuffix('.')},"):
            return rest
        return self.view.finding.removeprefix(headline).strip()

    @property
    def in_full(self) -> str:
        """The headline and its detail, or the finding alone if it opens with the headline."""
        headline = self.claim.sentence if self.claim else ""
        if self.view.finding.startswith(headline.removesuffix(".")):
            return self.view.finding
        return f"{headline} {self.detail}".strip()


@dataclass(frozen=True, eq=False)
class Summary:
    """`headlines` are the answers that have a claim, the most important first."""

    headlines: list[Answer]
    undecided: list[Answer]

    @classmethod
    def of(cls, answers: list[Answer]) -> "Summary":
        return cls([a for a in answers if a.claim], [a for a in answers if not a.claim])

    @property
    def not_found(self) -> str:
        """Word what was looked for and not found, or return "" if there is nothing to say."""
        absent = [answer.subject for answer in self.undecided if not answer.view.claims]
        weak = [answer.subject for answer in self.undecided if answer.view.claims]
        sentences = [] if self.headlines or not self.undecided else ["Nothing was found."]
        if absent:
            subjects = "; ".join(absent)
            sentences.append(
                f"Not shown by these data: {subjects}. That does not prove that there are none."
            )
        if weak:
            subjects = "; ".join(weak)
            sentences.append(f"Too weak to count among this many questions: {subjects}.")
        return " ".join(sentences)


def questions(context: Context) -> list[Section]:
    """Return the sections that can make a headline of this study, the most important first."""
    sections = (SECTIONS[key] for key in _QUESTIONS)
    possible = [s for s in sections if s.is_possible(context.study) and s.applies(context)]
    # Trust in each review is asked for its batches, which it tests over all products at once.
    return [s for s in possible if s.key != "trust" or SECTIONS["batches"].applies(context)]


def answer(context: Context, section: Section, n_questions: int) -> Answer | None:
    """Ask one question, or return None if the data cannot be asked it.

    A study is asked many things, so a claim must stand at the level divided by their number.
    Unlike Holm's, that correction lets a fast answer show before a slow one is known.
    """
    try:
        view = section.build(context)
    except DataError:
        return None
    claims = tuple(claim for claim in view.claims if claim.p * n_questions < ALPHA)
    return Answer(section, _subject(context, section), view, claims)


def _subject(context: Context, section: Section) -> str:
    if section.key == "qda_means":
        prepared, _ = section.prepared(context)
        if is_by_consumers(context.study, prepared.name_of("qda")):
            return "differences in the consumers' scores"
    return _QUESTIONS[section.key]


def summarise(context: Context) -> Summary:
    asked = questions(context)
    answers = (answer(context, section, len(asked)) for section in asked)
    return Summary.of([found for found in answers if found])
