"""Clocks, memory gauges and tables."""

import multiprocessing
import time
import tracemalloc
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import psutil

Output = TypeVar("Output")
_MB = 2**20


def timed(work: Callable[[], Output]) -> tuple[float, Output]:
    start = time.perf_counter()
    output = work()
    return time.perf_counter() - start, output


def cpu_seconds(work: Callable[[], Any]) -> float:
    """Return the time of all this process's threads, which other processes hardly disturb."""
    start = time.process_time()
    work()
    return time.process_time() - start


def best_times(*rivals: Callable[[], Any], rounds: int = 3) -> list[float]:
    """Return each one's shortest time. They take turns, so a busy spell hits them alike."""
    times = [[timed(work)[0] for work in rivals] for _ in range(rounds)]
    return [min(own) for own in zip(*times, strict=True)]


def allocated_mb(work: Callable[[], Any]) -> float:
    """Return the most that Python and NumPy held at once for the work."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / _MB
    finally:
        tracemalloc.stop()


def peak_mb() -> float:
    """Return this process's highest resident memory so far, libraries included. It needs Linux."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / _MB


def family_mb(pid: int) -> float:
    """Return the present resident memory of a process and its children."""
    parent, total = psutil.Process(pid), 0
    for process in (parent, *parent.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / _MB


def in_fresh_process(work: Callable[..., Output], *args: Any) -> Output:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(work, *args).result()


def _peak_after(work: Callable[[], Any]) -> float:
    work()
    return peak_mb()


def process_mb(work: Callable[[], Any]) -> float:
    """Return the peak of a process that does nothing but this work."""
    return in_fresh_process(_peak_after, work)


def show(rows: Sequence[dict[str, Any]]) -> None:
    def digits(number: float) -> str:
        return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"

    print(f"\n{pd.DataFrame(rows).to_string(index=False, float_format=digits)}", flush=True)


def against(job: str, peer: str, ours: float, theirs: float) -> dict[str, Any]:
    return {"job": job, "peer": peer, "ours, s": ours, "peer, s": theirs, "faster ×": theirs / ours}


def growth(job: str, seconds: Sequence[float], megabytes: Sequence[float]) -> dict[str, Any]:
    """Each pair is the cost at the usual size and at ten times it."""
    return {
        "job": job,
        "usual, s": seconds[0],
        "10×, s": seconds[1],
        "time ×": seconds[1] / seconds[0],
        "usual, MB": megabytes[0],
        "10×, MB": megabytes[1],
        "memory ×": megabytes[1] / megabytes[0],
    }
