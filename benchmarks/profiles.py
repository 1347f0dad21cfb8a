"""The mixed model of every attribute against R's lmerTest, and a large panel."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import tdscore
from benchmarks.calibration.panels import Panel
from benchmarks.measuring import against, best_times, show
from benchmarks.studies import reference_data
from tdscore.data import Profiles
from tdscore.topics.profiles.analyses.means import attribute_fits

# Prints the best of three CPU times, which a busy machine does not lengthen, and then each F.
_LMERTEST = """
suppressMessages(library(lmerTest))
scores <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
scores$panelist <- factor(scores$panelist)
fit_all <- function() sapply(split(scores, scores$position), function(own) anova(suppressMessages(
  lmer(score ~ product + (1 | panelist) + (1 | product:panelist), own)))[["F value"]])
seconds <- Inf
for (round in 1:3) seconds <- min(seconds, system.time(f <- fit_all())[["user.self"]])
cat(seconds, f)
"""


def _by_lmertest(qda: Profiles) -> tuple[float, list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        script, table = Path(folder, "fit.R"), Path(folder, "scores.csv")
        script.write_text(_LMERTEST)
        position = pd.Index(qda.attributes).get_indexer(qda.scores["attribute"])
        qda.scores.assign(position=position).to_csv(table)
        done = subprocess.run(["Rscript", script, table], capture_output=True, check=True)
    seconds, *f = map(float, done.stdout.split())
    return seconds, f


def _f_values(qda: Profiles) -> list[float]:
    return [fit.product_test().f for fit in attribute_fits(qda)]


def _wines(folder: Path) -> None:
    table = pd.read_csv(folder / "wine_qda_with_blanks.csv").replace("I__MERLOT", "I_MERLOT")
    evaluations = table.iloc[:, :3].set_axis(["panelist", "product", "replicate"], axis=1)
    scores = table.iloc[:, 3:]
    qda = Profiles.from_values(evaluations, scores.to_numpy(float), list(scores.columns))
    theirs, their_f = _by_lmertest(qda)
    tests, whole = best_times(lambda: _f_values(qda), lambda: tdscore.qda_means(qda), rounds=40)
    gap = {"largest gap in F": np.abs(np.subtract(_f_values(qda), their_f)).max()}
    show(
        [
            against("wines with blanks: fits and F tests", "lmerTest", tests, theirs) | gap,
            against("the same, and Tukey's letters", "lmerTest, no letters", whole, theirs) | gap,
        ]
    )


def run() -> None:
    folder = reference_data("real")
    if folder and shutil.which("Rscript"):
        _wines(folder)
    else:
        print("The wines need TDSCORE_REFERENCE_DIR, and R with lmerTest (r-cran-lmertest).")
    large = Panel(n_products=30, n_attributes=60, n_panelists=30, n_replicates=3, spread=1)
    qda = large.profiles(0)
    jobs = {
        "means, tests and letters": lambda: tdscore.qda_means(qda),
        "PCA": lambda: tdscore.sensory_map(qda),
        "CVA": lambda: tdscore.sensory_map(qda, "cva"),
        "against the control": lambda: tdscore.compare_with_control(qda, "P1", 1.0),
    }
    size = "30 panelists × 30 products × 3 × 60 attributes, simulated"
    show([{size: job, "s": s} for job, s in zip(jobs, best_times(*jobs.values()), strict=True)])
