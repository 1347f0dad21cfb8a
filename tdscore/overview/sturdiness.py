"""Does a claim rest on a few odd tastings, or on a few people?"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf, isfinite

from tdscore.data import (
    DataError,
    Exclusion,
    Progress,
    Study,
    editing,
    no_progress,
    part_of,
    summarise_exclusions,
)
from tdscore.overview.state import flagged
from tdscore.sections import Context, Section
from tdscore.sections.context import fitting
from tdscore.sections.memo import Memo
from tdscore.stats.resampling import stream

N_DRAWS = 10
# The draws stop after so many, if p has always been under this share of the level of significance.
_FAR_BELOW = {1: 1e-3, 2: 0.2}
_FEWEST_PEOPLE = 5


@dataclass(frozen=True)
class Sturdiness:
    """`flagged` counts what was left out in words, and is "" if nothing is flagged.

    The claim held in `n_held` of `n_draws` studies that each lacked a random tenth of the people.
    A claim that is far from its level of significance is tried in only one or two.
    """

    flagged: str
    holds_without_flagged: bool
    n_held: int
    n_draws: int

    @property
    def is_sturdy(self) -> bool:
        return self.holds_without_flagged and self.n_held >= 0.8 * self.n_draws

    def __str__(self) -> str:
        sentences = []
        if self.flagged:
            verb = "holds" if self.holds_without_flagged else "does not hold"
            sentences.append(f"It {verb} without what is flagged ({self.flagged}).")
        if self.n_draws:
            sentences.append(f"Stable in {self.n_held} of {self.n_draws} resamples.")
        return " ".join(sentences) or "Too few people took part to try it without some."


def sturdiness(
    context: Context, section: Section, key: str, progress: Progress = no_progress
) -> Sturdiness:
    """Make the section again on less data, and look for the claim of that `key` on its own page."""
    study = context.study
    whole = _share_of_alpha(context, section, key)
    context, _ = section.prepared(context)
    needs = [need for need in section.data_in(context.study) if fitting(study.datasets, need)]
    used = {context.name_of(need): context.data(need) for need in needs}
    # A claim about a panelist is not put to the test by leaving that panelist out.
    odd = [] if section.key == "performance" else [e for e in flagged(context) if e.dataset in used]
    people = sorted(
        {
            ("consumer" if name in study.scoring_consumers.get(dataset, ()) else data.PERSON, name)
            for dataset, data in used.items()
            for name in data.people
            if name
        }
    )
    n_draws = N_DRAWS if len(people) >= _FEWEST_PEOPLE else 0

    def tried(left_out: Sequence[Exclusion], step: int) -> float:
        report = part_of(progress, step, n_draws + 1)
        report(0)
        fewer = Context(_without(study, left_out), partial(Memo(), report))
        return _share_of_alpha(fewer, section, key)

    shares: list[float] = []
    for draw in range(n_draws):
        shares.append(tried(_a_tenth(people, key, draw), draw))
        if max(whole, *shares) < _FAR_BELOW.get(len(shares), 0):
            break
    holds = not odd or isfinite(tried(odd, n_draws))
    return Sturdiness(summarise_exclusions(odd), holds, sum(map(isfinite, shares)), len(shares))


def _share_of_alpha(context: Context, section: Section, key: str) -> float:
    """Return a claim's p over the level at which it is judged, or infinity if it is not made."""
    with suppress(DataError):
        outcome = section.view(*section.prepared(context)).outcome
        return min((c.p / outcome.alpha for c in outcome.claims if c.key == key), default=inf)
    return inf


def _a_tenth(people: Sequence[tuple[str, str]], key: str, draw: int) -> list[Exclusion]:
    """Draw a tenth of the panelists and a tenth of the consumers, sparing whom the claim names."""
    rng, dropped = stream(0, "a tenth", draw), []
    for scope in ("panelist", "consumer"):
        names = [name for who, name in people if who == scope and name not in key.split("/")[1:]]
        n_dropped = max(1, round(len(names) / 10)) if names else 0
        dropped += [Exclusion(scope, names[i]) for i in rng.permutation(len(names))[:n_dropped]]
    return dropped


def _without(study: Study, exclusions: Sequence[Exclusion]) -> Study:
    every = (*study.edits.exclusions, *editing.sparing_consumers(study, exclusions))
    return study.changed(edits=replace(study.edits, exclusions=every))
