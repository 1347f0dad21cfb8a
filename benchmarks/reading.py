"""How quickly a large survey is read. All data are simulated."""

import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import tdscore
from benchmarks.measuring import allocated_mb, best_times, growth, show

_N_ROWS, _N_PRODUCTS = 10_000, 8


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        cpu_seconds: dict[int, list[float]] = defaultdict(list)
        for n_rows in (_N_ROWS, 10 * _N_ROWS):
            path = Path(folder) / f"survey_{n_rows}.csv"
            _survey(n_rows).to_csv(path, index=False)
            jobs.append(partial(_read, path, n_rows, cpu_seconds[n_rows]))
        seconds = best_times(*jobs, rounds=2)
        show([{"rows": n, "cpu_seconds": min(own)} for n, own in cpu_seconds.items()])
        show([growth("Survey of 10,000 × 100", seconds, [allocated_mb(job) for job in jobs])])


def _survey(n_rows: int) -> pd.DataFrame:
    """A person's code, three descriptors, and twelve questions on each of eight products."""
    rng = np.random.default_rng(0)
    columns = {
        "Respondent": [f"R{n}" for n in range(n_rows)],
        "Age": rng.integers(18, 80, n_rows),
        "Gender": rng.choice(["Female", "Male"], n_rows),
        "Region": rng.choice(["North", "South", "West"], n_rows),
    }
    for product in (f"Tea {letter}" for letter in "ABCDEFGH"[:_N_PRODUCTS]):
        columns[f"{product} - Liking"] = rng.integers(1, 10, n_rows)
        for question in ("Sweetness", "Strength", "Colour"):
            answers = ["Too little", "Just right", "Too much"]
            columns[f"{product} - {question}"] = rng.choice(answers, n_rows)
        for term in ("Bitter", "Malty", "Floral", "Smoky", "Grassy", "Nutty", "Dry", "Fruity"):
            columns[f"{product} - {term}"] = rng.integers(0, 2, n_rows)
    return pd.DataFrame(columns)


def _read(path: Path, n_rows: int, cpu_seconds: list[float]) -> None:
    """CPU time is noted too, since it changes less with what else the machine is doing."""
    start = time.process_time()
    sizes = {data.kind: len(data) for data in tdscore.read_files(path).imported.values()}
    cpu_seconds.append(time.process_time() - start)
    assert sizes == dict.fromkeys(["liking", "cata", "jar"], n_rows * _N_PRODUCTS), sizes
