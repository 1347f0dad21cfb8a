"""Work that follows changes on a thread of its own."""

import atexit
import threading
import time
from collections.abc import Callable

_LEAST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 30.0
_PAUSE_TO_WORK = 4


class Paced:
    """One run serves all requests before it. Slow work pauses longer, to leave the disk free."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work, self._pause = work, _LEAST_PAUSE_SECONDS
        self._timer: threading.Timer | None = None
        self._planning, self._working = threading.Lock(), threading.Lock()
        atexit.register(self.finish)

    def request(self) -> None:
        with self._planning:
            if self._timer is None:
                self._timer = threading.Timer(self._pause, self.finish)
                self._timer.daemon = True
                self._timer.start()

    def finish(self) -> None:
        """Do now what has been requested, and return once no work is left."""
        with self._working:
            with self._planning:
                timer, self._timer = self._timer, None
            if timer:
                timer.cancel()
                began = time.monotonic()
                self._work()
                wanted = _PAUSE_TO_WORK * (time.monotonic() - began)
                self._pause = min(max(wanted, _LEAST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)

    def close(self) -> None:
        self.finish()
        atexit.unregister(self.finish)
