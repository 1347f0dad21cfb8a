import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import vl_convert

from tdscore import DataError
from tdscore.charts import pictures


@pytest.fixture
def render(monkeypatch):
    """A renderer that can also say which process it is, and hang."""
    monkeypatch.setattr(vl_convert, "getpid", os.getpid, raising=False)
    monkeypatch.setattr(vl_convert, "hang", time.sleep, raising=False)
    return pictures._Renderer()


def test_threads_share_one_process_until_it_has_drawn_its_share(render, monkeypatch):
    monkeypatch.setattr(pictures, "_PICTURES_A_PROCESS", 5)
    with ThreadPoolExecutor(5) as visitors:
        [shared] = set(visitors.map(render, ["getpid"] * 5))
    assert render("getpid") not in (shared, os.getpid())


def test_a_picture_that_hangs_is_refused_and_the_next_is_drawn(render, monkeypatch):
    first = render("getpid")
    with monkeypatch.context() as hurried, pytest.raises(DataError, match="too large to draw"):
        hurried.setattr(pictures, "_MOST_SECONDS", 0.1)
        render("hang", 600)
    assert render("getpid") != first
