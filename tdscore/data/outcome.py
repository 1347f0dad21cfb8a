"""How an analysis came out, and the one writer that puts that into words."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from tdscore.data.claims import Claim, number_text, p_text, sentence_of, size_text
from tdscore.data.notes import count, listing

HEADLINE_WORDS, FINDING_WORDS = 15, 50
BORDERLINE = "The test is borderline, so do not act on it."
_FURTHER_SENTENCES = 2
_MOST_NAMED = 3


@dataclass(frozen=True)
class Limit:
    """The largest effect that a study could have missed, on a scale that has this `span`.

    `noun` says what kind of effect that is.
    """

    size: float
    span: float
    unit: str = "points"
    noun: str = "difference"

    @classmethod
    def of_scores(cls, size: float, scores: Any, noun: str = "difference") -> "Limit":
        """Return a limit on a scale that runs from 1, or from a lower score, to the highest one."""
        return cls(float(size), float(scores.max() - min(scores.min(), 1)), noun=noun)

    @property
    def sentence(self) -> str:
        if math.isnan(self.size) or not float(number_text(self.size, self.unit).rstrip("%")):
            return ""
        if self.unit == "r":
            return f"A real correlation of up to {self.size:.2f} could be missed."
        if self.size > self.span / 2:
            return f"The study is too small to rule out even a large {self.noun}."
        return f"A real {self.noun} of up to {size_text(self.size, self.unit)} could be missed."


@dataclass(frozen=True)
class Outcome:
    """Make one with `tested`, `not_found`, `cannot_tell` or `described`.

    `claims` are significant, the most important first, and those in `alone` are so only before
    correction. `clearest` is the effect that the evidence quotes, and `test` names its test.
    A `statement` is the headline where that is no claim. Each of `details` is one sentence, and so
    is the `caution`, which changes the decision and is therefore never cut. `question` names a
    further liking question, and opens the headline where there is room.
    """

    kind: Literal["found", "not found", "cannot tell", "described"]
    statement: str = ""
    claims: tuple[Claim, ...] = ()
    alone: tuple[Claim, ...] = ()
    details: tuple[str, ...] = ()
    caution: str = ""
    limit: Limit | None = None
    test: str = ""
    clearest: Claim | None = None
    alpha: float = 0.05
    n_tested: int = 0
    counted: str = ""
    question: str = ""

    @property
    def headline(self) -> str:
        """The answer, in at most 15 words unless the names in it are very long."""
        return self._opening()[0]

    @property
    def further(self) -> tuple[str, ...]:
        """The sentences that follow the headline, as far as there is room."""
        headline, stated = self._opening()
        told = self.details or _continued(self.claims, stated)
        alone = [_alone(self.alone)] if self.alone else []
        wanted = [*told, *alone]
        if not self.claims:
            wanted = [*alone, self.limit.sentence if self.limit else "", *told]
        kept = [self.caution] if self.caution else []
        for sentence in filter(None, wanted):
            if len(kept) < _FURTHER_SENTENCES and _fits([headline, *kept, sentence], FINDING_WORDS):
                kept.append(sentence)
        return tuple(sorted(kept, key=lambda sentence: sentence == self.caution))

    @property
    def finding(self) -> str:
        """The headline and at most two more sentences, in 50 words."""
        return " ".join([self.headline, *self.further])

    @property
    def evidence(self) -> str:
        """One line for a statistician."""
        parts = [self.test]
        if self.clearest:
            parts.append(_figures(self.clearest, self.alpha, is_named=self.n_tested > 1))
        elif not self.test:
            parts.append("Not tested")
        elif self.kind == "described":
            parts.append("descriptive")
        if self.counted and self.n_tested > 1:
            parts.append(f"{len(self.claims)} of {count(self.n_tested, self.counted)} significant")
        if self.alone:
            parts.append(f"{len(self.alone):,} significant alone")
        return "; ".join(filter(None, parts))

    def _opening(self) -> tuple[str, list[Claim]]:
        """Return the headline, and the claims that it states."""
        if self.question:
            words, stated = self._answer(HEADLINE_WORDS - len(self.question.split()))
            if _fits([self.question, words], HEADLINE_WORDS):
                return f"{self.question}: {words}", stated
        return self._answer(HEADLINE_WORDS)

    def _answer(self, n_words: int, *, is_all: bool = False) -> tuple[str, list[Claim]]:
        """Word the first claims. Where that `is_all` that is said of them, count the rest."""
        if self.statement:
            return self.statement, []
        lead = self.claims[0]
        joining = [claim for claim in self.claims if lead.joins(claim)]
        if self.counted and len(joining) > _MOST_NAMED:
            share = f"{lead.subject} {lead.direction} {len(joining)} of {self.n_tested}"
            opening = f"{share} {self.counted}s"
            for n in range(_MOST_NAMED, 0, -1):
                words = f"{opening}, most clearly {listing(c.about for c in joining[:n])}."
                if _fits([words], n_words):
                    return words, joining
            return f"{opening}.", joining
        for n_named, n_sized in ((3, 3), (3, 1), (2, 2), (2, 1), (1, 1), (1, 0)):
            words = sentence_of(
                joining[: None if is_all else n_named], n_sized=n_sized, most=n_named
            )
            if _fits([words], n_words):
                break
        return words, joining[:n_named]

    def beside(self, other: "Outcome") -> "Outcome":
        """Return both as one: this headline, a sentence more if it fits, then the other's."""
        claims = tuple(dict.fromkeys([*self.claims, *other.claims]))
        judged = other if self.kind == "described" != other.kind else self
        caution = self.caution or other.caution
        own, theirs = ([s for s in one.further if s != one.caution] for one in (self, other))
        if caution or not _fits([self.headline, *own[:1], other.headline], FINDING_WORDS):
            own = []
        return replace(
            judged,
            kind="found" if claims else judged.kind,
            statement=self.headline if own else self._answer(HEADLINE_WORDS, is_all=True)[0],
            claims=claims,
            alone=(),
            limit=None,
            details=(*own[:1], other.headline, *theirs),
            caution=caution,
            counted="",
        )

    def titled(self, titles: Mapping[str, str]) -> "Outcome":
        """Return it with the data's names written as their `titles`. Keys stay as they are."""
        if not titles:
            return self
        names = "|".join(map(re.escape, sorted(titles, key=len, reverse=True)))
        pattern = re.compile(rf"(?<!\w)(?:{names})(?!\w)")

        def written(words: str) -> str:
            return pattern.sub(lambda name: titles[name[0]], words)

        def of_claim(claim: Claim) -> Claim:
            subject, direction, about = map(written, (claim.subject, claim.direction, claim.about))
            return replace(claim, subject=subject, direction=direction, about=about)

        return replace(
            self,
            statement=written(self.statement),
            claims=tuple(map(of_claim, self.claims)),
            alone=tuple(map(of_claim, self.alone)),
            details=tuple(map(written, self.details)),
            caution=written(self.caution),
            clearest=self.clearest and of_claim(self.clearest),
        )


def tested(
    effects: Iterable[Claim],
    alpha: float,
    *,
    sought: str,
    test: str,
    needs: str = "more data",
    limit: Limit | None = None,
    details: Sequence[str] = (),
    caution: str = "",
    counted: str = "",
) -> Outcome:
    """Judge some `effects`, the most important first, at the level `alpha`.

    `sought` names one, as in "No difference in liking was found". Those with no p were not tested,
    and if none was, the outcome says what the design `needs`. `details` take the place of the
    claims that the headline has no room for. With `counted`, a noun, it gives their number.
    """
    judged = [effect for effect in effects if not math.isnan(effect.p)]
    if not judged:
        return cannot_tell(f"whether there is any {sought}", needs)
    claims = tuple(effect for effect in judged if effect.p < alpha)
    alone = tuple(e for e in judged if e.p >= alpha and (e.p_alone or 0) < alpha)
    absent = f"No {sought} {'is significant after correction' if alone else 'was found'}."
    return Outcome(
        "found" if claims else "not found",
        "" if claims else absent,
        claims,
        alone,
        tuple(filter(None, details)),
        caution,
        limit,
        test,
        claims[0] if claims else min(judged, key=lambda effect: (effect.p_alone, effect.p)),
        alpha,
        len(judged),
        counted,
    )


def not_found(statement: str, *details: str, test: str, caution: str = "") -> Outcome:
    """Return a verdict that one p does not settle. `test` has its figures."""
    return Outcome("not found", statement, details=details, caution=caution, test=test)


def cannot_tell(question: str, needs: str, *details: str) -> Outcome:
    statement = f"These data cannot tell {question}."
    return Outcome("cannot tell", statement, details=details, caution=f"That needs {needs}.")


def described(statement: str, *details: str, method: str = "", caution: str = "") -> Outcome:
    """Return what was observed, with no test. `method` says how it was measured."""
    return Outcome("described", statement, details=details, caution=caution, test=method)


def in_a_headline(make: Callable[[int], str]) -> str:
    """Return `make(n)`, which lists n names, for the largest n that a headline has room for."""
    fitting = (make(n) for n in range(_MOST_NAMED, 1, -1))
    return next((words for words in fitting if _fits([words], HEADLINE_WORDS)), make(1))


def _fits(sentences: Iterable[str], n_words: int) -> bool:
    """Return whether sentences fit a limit. A numbered condition counts twice, for its noun."""
    words = " ".join(sentences)
    return len(words.split()) + len(re.findall(r"\(\d+\)", words)) <= n_words


def _continued(claims: Sequence[Claim], stated: Sequence[Claim]) -> list[str]:
    """State the other claims, a sentence for each subject."""
    done = {claim.key for claim in stated}
    sentences: list[str] = []
    rest = [claim for claim in claims if claim.key not in done]
    while rest and len(sentences) < _FURTHER_SENTENCES:
        joining = [claim for claim in rest if rest[0].joins(claim)]
        also = bool(stated) and stated[0].joins(rest[0])
        sentences.append(sentence_of(joining, n_sized=3, most=_MOST_NAMED, also=also))
        rest = [claim for claim in rest if not rest[0].joins(claim)]
    if rest:
        sentences[-1] = f"{sentences[-1][:-1]}; the table has {len(rest):,} more."
    return sentences


def _alone(effects: Sequence[Claim]) -> str:
    joining = [effect for effect in effects if effects[0].joins(effect)]
    sentence = sentence_of(joining, n_sized=1, most=2)
    return f"Significant alone, without correcting for multiple tests: {sentence}"


def _figures(claim: Claim, alpha: float, *, is_named: bool) -> str:
    figures = [claim.statistic]
    if claim.size is not None and (claim.lower is not None or not claim.statistic):
        figures.append(size_text(claim.size, claim.unit))
        if claim.lower is not None and claim.upper is not None:
            interval = f"{1 - alpha:.0%} CI {claim.lower:z.2f} to {claim.upper:z.2f}"
            figures[-1] = f"{claim.size:z.2f} {claim.unit} ({interval})"
    alone, adjusted = p_text(claim.p_alone or 0), p_text(claim.p)
    figures += [alone, f"adjusted {adjusted}" if adjusted != alone else ""]
    name = f"{claim.about}: " if is_named and claim.about else ""
    return name + ", ".join(filter(None, figures))


class Worded:
    """Gives whatever has an `outcome` its words."""

    outcome: Outcome

    @property
    def headline(self) -> str:
        """The answer in at most 15 words, with no p. It can be a slide's title."""
        return self.outcome.headline

    @property
    def finding(self) -> str:
        """The headline and at most two more sentences. It asserts no effect but the `claims`."""
        return self.outcome.finding

    @property
    def evidence(self) -> str:
        """The test and its figures, in one line for a statistician."""
        return self.outcome.evidence

    @property
    def claims(self) -> tuple[Claim, ...]:
        """The effects that are significant, the most important first."""
        return self.outcome.claims
