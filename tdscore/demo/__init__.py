"""Seeded, simulated studies with planted answers. No person tasted anything here."""

from tdscore.demo.consumers import simulate_consumer_test, simulate_consumers
from tdscore.demo.design import (
    ATTRIBUTE_VALUES,
    FAULT,
    ODD_TRIALS,
    PROTOTYPE,
    WEAK_REVIEWERS,
    Design,
)
from tdscore.demo.panels import simulate_reviews, simulate_tcata, simulate_tds, simulate_tl
from tdscore.demo.story import DEMO_NAME, demo_study

__all__ = [
    "ATTRIBUTE_VALUES",
    "DEMO_NAME",
    "FAULT",
    "ODD_TRIALS",
    "PROTOTYPE",
    "WEAK_REVIEWERS",
    "Design",
    "demo_study",
    "simulate_consumer_test",
    "simulate_consumers",
    "simulate_reviews",
    "simulate_tcata",
    "simulate_tds",
    "simulate_tl",
]
