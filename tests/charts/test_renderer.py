import json
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tdscore import DataError
from tdscore.charts import renderer
from tdscore.data.files import MB


def label(words):
    return json.dumps({"data": {"values": [{}]}, "mark": {"type": "text", "text": words}})


@pytest.fixture
def draw():
    own = renderer.Renderer()
    yield own
    own.end()


def test_threads_share_one_process_and_each_gets_its_own_picture(draw):
    words = [f"Visitor {number}" for number in range(5)]
    before = set(psutil.Process().children())
    with ThreadPoolExecutor(5) as visitors:
        pictures = list(visitors.map(draw, ["vegalite_to_svg"] * 5, map(label, words)))
    assert all(own in picture for own, picture in zip(words, pictures, strict=True))
    assert len(set(psutil.Process().children()) - before) == 1


def test_a_process_that_has_grown_is_replaced(draw):
    draw("vegalite_to_svg", label("First"))
    first = draw._process
    draw.usual_bytes = draw.n_bytes
    assert "Second" in draw("vegalite_to_svg", label("Second"))
    assert not first.is_running()


def test_a_picture_that_hangs_is_refused_and_the_next_is_drawn(draw, monkeypatch):
    draw("vegalite_to_svg", label("First"))
    draw._process.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as hurried, pytest.raises(DataError, match="too large to draw"):
        hurried.setattr(renderer, "_MOST_SECONDS", 0.1)
        draw("vegalite_to_svg", label("Hangs"))
    assert "Next" in draw("vegalite_to_svg", label("Next"))


def test_a_picture_that_takes_too_much_memory_is_refused(draw):
    draw.most_bytes = 20 * MB
    with pytest.raises(DataError, match="too large to draw"):
        draw("vegalite_to_svg", label("Large"))
    assert draw.n_bytes == 0


def test_a_faulty_spec_raises_its_error_and_spares_the_process(draw):
    with pytest.raises(ValueError, match="failed"):
        draw("vegalite_to_svg", "{}")
    assert draw.n_bytes > 0
