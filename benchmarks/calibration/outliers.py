"""The Outliers page. It marks trials for review, and claims nothing."""

from benchmarks.calibration.scenario import Calibration

CALIBRATION = Calibration(
    (),
    {
        "outliers": "Lists trials to review, beside the count that a flawless panel would give",
        "similarity": "Lists trials to review, beside the count that a flawless panel would give",
        "trial": "Describes one trial beside the panel's curves",
        "before_and_after": "Measures how far an exclusion moved the curves",
        "resolutions": "Suggests a setting, by how the similarities correlate",
        "pairwise": "Gives mean similarities, and says that its clusters are no sign of groups",
    },
)
