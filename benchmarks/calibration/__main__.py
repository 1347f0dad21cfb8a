"""Calibrate some pages or scenarios alone: `python -m benchmarks.calibration trust`."""

import argparse

from benchmarks.calibration.running import N_STUDIES, SUITES, report

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", help=", ".join(SUITES))
    parser.add_argument("--studies", type=int, default=N_STUDIES, help="for each scenario")
    parser.add_argument("--match", default="", help="a part of the scenarios' names")
    parser.add_argument("--workers", type=int, default=1, help="processes")
    given = parser.parse_args()
    report(given.pages or SUITES, given.studies, given.match, given.workers)
