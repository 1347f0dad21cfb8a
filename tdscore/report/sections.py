"""The sections that a report can have, and their content for one study."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from tdscore.data import (
    DataError,
    Progress,
    Study,
    listing,
    no_progress,
    part_of,
    require,
    require_choice,
    summarise_exclusions,
)
from tdscore.sections import Context, View
from tdscore.sections.memo import Memo
from tdscore.sections.view import exclusion_table
from tdscore.topics.catalogue import SECTIONS


@dataclass(frozen=True, eq=False)
class Report:
    """`views` are by title. `left_out` says why a section could not be made."""

    title: str
    date: str
    data: list[str]
    exclusions: pd.DataFrame
    excluded: str
    views: dict[str, View]
    left_out: list[str]


def available(study: Study) -> list[str]:
    """Return the sections that the study's kinds of data allow."""
    return [name for name, section in SECTIONS.items() if section.is_possible(study)]


def usual(study: Study) -> list[str]:
    context = Context(study, partial(Memo(), no_progress))
    return [
        name
        for name in available(study)
        if SECTIONS[name].usual and SECTIONS[name].applies(context)
    ]


def gather(study: Study, sections: Sequence[str], memo: Memo, progress: Progress) -> Report:
    """Build each section with the settings last used on its page."""
    require(sections, "There is nothing to report. Import a file, or choose a section.")
    views, left_out = {}, []
    for name in sections:
        require_choice("A section", name, SECTIONS)
    for position, section in enumerate(SECTIONS[name] for name in SECTIONS if name in sections):
        step = part_of(progress, position, len(sections))
        step(0)
        try:
            views[section.title] = section.build(Context(study, partial(memo, step)))
        except DataError as error:
            left_out.append(f"{section.title}: {error}")
    require(views, f"No section could be made. {' '.join(left_out)}")
    exclusions = study.exclusions
    labels = listing((exclusion.label for exclusion in exclusions), 3)
    return Report(
        study.name,
        datetime.date.today().isoformat(),
        [f"{name}: {data.describe()}" for name, data in study.datasets.items()],
        exclusion_table(study),
        f"Excluded: {summarise_exclusions(exclusions)} ({labels})."
        if exclusions
        else "Nothing is excluded.",
        views,
        left_out,
    )
