"""What a section is calibrated on, and one trial of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from tdscore.data import Claim, Study, no_progress
from tdscore.report.sections import SECTIONS
from tdscore.sections import Context
from tdscore.sections.memo import Memo


def any_claim(claim: Claim) -> bool:
    return True


@dataclass(frozen=True)
class Scenario:
    """A family of simulated studies, one for each seed, and the sections that are run on them.

    In a null scenario a claim that `counts` is a false alarm. With `least_power` set, an effect is
    planted: `counts` recognises the claim that finds it, which that share of studies must make.
    `n_quick` is how many studies the tests can afford.
    """

    name: str
    make: Callable[[int], Study]
    sections: tuple[str, ...]
    counts: Callable[[Claim], bool] = any_claim
    least_power: float | None = None
    n_quick: int = 6


@dataclass(frozen=True)
class Calibration:
    """One page's scenarios. `descriptive` says of each other section why it makes no claim."""

    scenarios: tuple[Scenario, ...]
    descriptive: Mapping[str, str]


def claiming_sections(scenario: Scenario, seed: int) -> list[str]:
    """Return the sections that make a claim that counts, on the study of this seed."""
    study = scenario.make(seed)
    context = Context(study, partial(Memo(), no_progress))
    claiming = []
    for name in scenario.sections:
        view = SECTIONS[name].build(context)
        if any(map(scenario.counts, view.claims)):
            claiming.append(name)
    return claiming
