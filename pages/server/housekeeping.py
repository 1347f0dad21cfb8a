"""What a hosted server does by the clock, whether or not anyone calls."""

import functools
import gc
import logging
import threading
import time
from contextlib import suppress

from db import free_unused
from pages.server import internals, visitors
from pages.server.memory import GAUGE
from tdscore.charts.pictures import vega_script
from tdscore.data import DataError

_EVERY_SECONDS = 30
_starting = threading.Lock()


def start() -> None:
    with _starting:
        _start_once()


@functools.cache
def _start_once() -> None:
    # The web report's script takes 200 MB to make, which only an empty server is sure to have.
    with suppress(DataError):
        vega_script()
    # Garbage is collected by its share of all objects, so the libraries' would let it pile up.
    gc.freeze()
    threading.Thread(target=_keep_house, daemon=True).start()


def _keep_house() -> None:
    while True:
        time.sleep(_EVERY_SECONDS)
        try:
            tidy_up()
        except Exception:
            logging.getLogger(__name__).exception("Housekeeping failed, and will be tried again.")


def tidy_up() -> None:
    visitors.VISITORS.erase_idle()
    internals.forget_closed_tabs()
    gc.collect()
    free_unused()
    GAUGE.tidy()
