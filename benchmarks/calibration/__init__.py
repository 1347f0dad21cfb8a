"""How often each section makes a claim from noise, and how often it finds a planted effect."""

from benchmarks.calibration.running import report


def run() -> None:
    report()
