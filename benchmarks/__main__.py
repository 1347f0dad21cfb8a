"""Run the benchmarks, or the named ones: `make bench ARGS="trust scale"`."""

import argparse
import importlib
import os
import platform

from benchmarks.measuring import in_fresh_process

BENCHMARKS = [
    "accuracy",
    "calibration",
    "consumers",
    "overview",
    "overall_drivers",
    "prefmap",
    "prototypes",
    "brief",
    "intervals",
    "truths",
    "reservoir",
    "intra_brand",
    "synergies",
    "profiles",
    "trust",
    "steadiness",
    "pairs",
    "reading",
    "scale",
    "dashboard",
    "tabs",
    "controls",
    "edits",
    "command",
    "needs",
    "visitors",
    "decks",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"No benchmark is named {', '.join(unknown)}.")
    print(f"Python {platform.python_version()} on {os.cpu_count()} {platform.machine()} cores")
    for name in names:
        benchmark = importlib.import_module(f"benchmarks.{name}")
        print(f"\n## {name}: {benchmark.__doc__}", flush=True)
        in_fresh_process(benchmark.run)


if __name__ == "__main__":
    main()
