"""One process draws for all visitors, in turn."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from tdscore.data import DataError
from tdscore.data.files import MB

_SCRIPT = Path(__file__).with_name("renderer_process.py")
_IDLE_SECONDS, _MOST_SECONDS, _WATCH_SECONDS = 5, 60, 0.02
# What the process grows by for any picture, and for each character of a chart's spec.
_PICTURE_BYTES, _BYTES_A_CHARACTER = 18 * MB, 45
_TOO_LARGE = "A chart was too large to draw. Show fewer products or attributes in it."


class Renderer:
    """The process never gives memory back, so it ends when idle, and is replaced when it has grown.

    It is replaced before a picture could take it past `usual_bytes`, and ended past `most_bytes`.
    """

    def __init__(self, usual_bytes: float = 400 * MB, most_bytes: float = 2000 * MB) -> None:
        self.usual_bytes, self.most_bytes = usual_bytes, most_bytes
        self._turn = threading.RLock()
        self._process: Any = None
        self._when_idle: threading.Timer | None = None

    @property
    def n_bytes(self) -> int:
        """The memory that the process holds now."""
        process = self._process
        with suppress(psutil.Error):
            return process.memory_info().rss if process else 0
        return 0

    def __call__(self, function: str, argument: str, **options: Any) -> Any:
        """Call a function of vl-convert."""
        growth = _PICTURE_BYTES + _BYTES_A_CHARACTER * len(argument)
        with self._turn:
            if self._when_idle:
                self._when_idle.cancel()
            if not 0 < self.n_bytes <= self.usual_bytes - growth:
                self.end()
            try:
                answer = self._watched((function, argument, options))
            finally:
                if self.n_bytes > self.usual_bytes - _PICTURE_BYTES:
                    self.end()
                self._when_idle = threading.Timer(_IDLE_SECONDS, self.end)
                self._when_idle.daemon = True
                self._when_idle.start()
        if isinstance(answer, ValueError):
            raise answer
        return answer

    def end(self) -> None:
        with self._turn:
            process, self._process = self._process, None
            if process:
                with suppress(psutil.Error, OSError), process:
                    process.kill()

    def _watched(self, request: object) -> Any:
        self._process = self._process or psutil.Popen(
            [sys.executable, "-P", _SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"MALLOC_ARENA_MAX": "1"},  # One heap for all its threads.
        )
        deadline = time.monotonic() + _MOST_SECONDS
        with ThreadPoolExecutor(1) as thread:
            answer = thread.submit(_exchange, self._process, request)
            try:
                while not wait([answer], _WATCH_SECONDS).done:
                    if time.monotonic() > deadline or self.n_bytes > self.most_bytes:
                        raise DataError(_TOO_LARGE)
                return answer.result()
            except (EOFError, OSError, pickle.UnpicklingError) as error:
                self.end()
                raise DataError(_TOO_LARGE) from error
            except BaseException:
                self.end()  # Its late answer would be taken for the next picture's.
                raise


def _exchange(process: Any, request: object) -> Any:
    pickle.dump(request, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)


RENDERER = Renderer()
atexit.register(RENDERER.end)
