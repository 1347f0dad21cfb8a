"""Durations and ticks as a profile, so that they can stand in for QDA."""

import numpy as np

from tdscore.data import AttributeTrials, CataTicks, Profiles, require
from tdscore.stats.grid import PHASES, TimeAxis, dominance_sums
from tdscore.topics.consumers.analyses.cata_counts import is_ideal
from tdscore.topics.curves.analyses.usable import usable

Described = Profiles | AttributeTrials | CataTicks
"""Any data that says what the products are like."""


def as_profile(data: Described) -> Profiles:
    """Return intensities as they are, and other data as percentages.

    A trial gives the percent of each third for which each attribute was selected, named as
    "Sweet (early)". A tick is 100, and an Ideal product is left out.
    """
    require(
        isinstance(data, Described),
        "Relating liking to the profile needs QDA, TDS, TCATA or CATA data, and there is none.",
    )
    if isinstance(data, AttributeTrials):
        trials, _ = usable(data)
        thirds = dominance_sums(trials, TimeAxis("normalized", len(PHASES)), np.arange(len(trials)))
        names = [f"{attribute} ({phase})" for attribute in trials.attributes for phase in PHASES]
        shares = (100 * thirds.reshape(len(trials), -1)).round(6)
        return Profiles.from_values(trials.trials[Profiles.KEY], shares, names)
    if isinstance(data, CataTicks):
        real = data.take(~data.evaluations["product"].map(is_ideal).to_numpy(bool))
        require(len(real), "There is only an Ideal product. Add the ticks of the real ones.")
        who = real.evaluations.rename(columns={"consumer": "panelist"})
        return Profiles.from_values(who, 100 * real.values, real.attributes)
    return data


def attribute_and_phase(name: str) -> tuple[str, str]:
    """Take apart the name of a duration in `as_profile`."""
    attribute, _, phase = name.removesuffix(")").rpartition(" (")
    return attribute, phase


def means_of(data: Described) -> str:
    """Name what a profile of the data holds, for a method."""
    if isinstance(data, AttributeTrials):
        return f"{data.TASK} durations (percent of each third of the tasting)"
    return "CATA shares (percent who tick)" if isinstance(data, CataTicks) else "QDA means"
