"""Run scenarios on many studies, and judge their rates."""

import importlib
import multiprocessing
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

from threadpoolctl import threadpool_limits

from benchmarks.calibration.scenario import Calibration, claiming_sections

PAGES = (
    "curves",
    "outliers",
    "profiles",
    "trust",
    "prediction",
    "synergies",
    "consumers",
    "prefmap",
    "brief",
)
SUITES = (*PAGES, "small_panels", "real_files")
N_STUDIES, N_RERUN = 200, 1000
RERUN_OVER, FAIL_AT = 0.08, 0.07
# The tests and the building of a scenario use low seeds, so the table is made on other studies.
_FIRST_SEED, _FIRST_RERUN_SEED = 10_000, 100_000


@dataclass(frozen=True)
class Rate:
    """How often one section made a claim that counts, in one scenario."""

    section: str
    scenario: str
    n_studies: int
    share: float
    least_power: float | None
    rerun_share: float | None = None

    @property
    def passes(self) -> bool:
        if self.least_power is not None:
            return self.share >= self.least_power
        if self.rerun_share is not None:
            return self.rerun_share < FAIL_AT
        return self.share <= RERUN_OVER


def calibration_of(page: str) -> Calibration:
    return importlib.import_module(f"benchmarks.calibration.{page}").CALIBRATION


def _one_study(page: str, position: int, seed: int) -> list[str]:
    """A scenario holds closures, so a worker is told where to find it."""
    with threadpool_limits(1):
        return claiming_sections(calibration_of(page).scenarios[position], seed)


def _count(workers: Executor, page: str, position: int, seeds: range) -> Counter[str]:
    found = workers.map(partial(_one_study, page, position), seeds, chunksize=5)
    return Counter(section for sections in found for section in sections)


def measure(
    pages: Sequence[str], n_studies: int, match: str = "", n_workers: int | None = None
) -> Iterator[Rate]:
    """Yield each section's rate in each scenario whose name holds `match`.

    In a full run, a null rate over 8% is measured again on 1,000 fresh studies.
    """
    with ProcessPoolExecutor(n_workers, multiprocessing.get_context("spawn")) as workers:
        for page in pages:
            if page == "real_files" and not os.environ.get("TDSCORE_REFERENCE_DIR"):
                print("TDSCORE_REFERENCE_DIR is not set, so the real files are left out.")
                continue
            for position, scenario in enumerate(calibration_of(page).scenarios):
                if match.casefold() not in scenario.name.casefold():
                    continue
                count = partial(_count, workers, page, position)
                first = count(range(_FIRST_SEED, _FIRST_SEED + n_studies))
                is_judged = scenario.least_power is None and n_studies >= N_STUDIES
                doubted = [s for s in first if is_judged and first[s] / n_studies > RERUN_OVER]
                rerun_seeds = range(_FIRST_RERUN_SEED, _FIRST_RERUN_SEED + N_RERUN)
                second = count(rerun_seeds) if doubted else Counter()
                for section in scenario.sections:
                    yield Rate(
                        section,
                        scenario.name,
                        n_studies,
                        first[section] / n_studies,
                        scenario.least_power,
                        second[section] / N_RERUN if section in doubted else None,
                    )


def as_row(rate: Rate) -> str:
    """Return a line of a Markdown table: section, studies, what is measured, rate, verdict."""
    measured = "False alarms" if rate.least_power is None else "Power"
    rerun = "" if rate.rerun_share is None else f", then {rate.rerun_share:.1%} of {N_RERUN:,}"
    cells = [rate.section, rate.scenario, measured, f"{rate.share:.1%} of {rate.n_studies}{rerun}"]
    return f"| {' | '.join(cells)} | {'holds' if rate.passes else 'FAILS'} |"


def report(
    pages: Sequence[str] = SUITES,
    n_studies: int = N_STUDIES,
    match: str = "",
    n_workers: int | None = None,
) -> None:
    """Print the rates as they come, and exit with an error if any is out of bounds."""
    n_failed = 0
    for rate in measure(pages, n_studies, match, n_workers):
        print(as_row(rate), flush=True)
        if not rate.passes:
            n_failed += 1
    if n_failed:
        raise SystemExit(f"{n_failed} of these rates are out of bounds.")
