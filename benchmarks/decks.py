"""Time and memory of the wines' decks, and of five visitors making slides at once."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from pptx import Presentation

import tdscore
from benchmarks.measuring import family_mb, in_fresh_process, show, timed
from tdscore.report.writing import make_report

_SAMPLE_SECONDS = 0.1


def _wines(preset: str) -> tdscore.Study:
    folder = Path(os.environ["TDSCORE_REFERENCE_DIR"]) / "data" / "real"
    files = folder / "wine_qda.csv", folder / "wine_liking.csv"
    study = tdscore.read_files(*files, ask=lambda question: question.choices[0])
    return study.changed(settings={"report": {"preset": preset}})


def _measure(preset: str, n_visitors: int) -> dict[str, Any]:
    """Nothing is known beforehand, and the renderer has yet to start."""
    make = partial(make_report, format="pptx")
    studies = [_wines(preset) for _ in range(n_visitors)]
    done, megabytes = threading.Event(), [family_mb(os.getpid())]

    def watch() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            megabytes.append(family_mb(os.getpid()))

    threading.Thread(target=watch, daemon=True).start()
    with ThreadPoolExecutor(n_visitors) as visitors:
        seconds, decks = timed(lambda: list(visitors.map(make, studies)))
    done.set()
    return {
        "deck": preset,
        "visitors": n_visitors,
        "slides": len(Presentation(BytesIO(decks[0])).slides),
        "s": seconds,
        "peak with renderer, MB": max(megabytes),
    }


def run() -> None:
    if "TDSCORE_REFERENCE_DIR" not in os.environ:
        print("This needs the wines. Set TDSCORE_REFERENCE_DIR.")
        return
    cases = [("director", 1), ("director", 5), ("developer", 1)]
    show([in_fresh_process(_measure, *case) for case in cases])
