import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from pages.server.admission import Admission, NoRoom, while_waiting


@dataclass
class Gauge:
    """Of what is `used`, the `cached` part can be dropped."""

    used: float = 400
    cached: float = 0
    least: float = 300

    def in_use(self):
        return self.used

    def lasting(self):
        return self.used - self.cached

    def tidy(self):
        pass

    def reclaim(self, target):
        dropped = min(self.cached, max(self.used - target, 0))
        self.used, self.cached = self.used - dropped, self.cached - dropped


def server(gauge, **options):
    """It admits work up to 900 bytes."""
    return Admission(1000, gauge, **{"work_room": 200, "quiet_seconds": 0} | options)


def enter(admission, n_bytes, lasting=False):
    with admission.room_for(n_bytes, lasting):
        return "served"


def test_work_that_could_never_fit_is_refused():
    assert enter(server(Gauge(used=300)), 600) == "served"
    with pytest.raises(NoRoom, match="more than this server has"):
        enter(server(Gauge(used=300)), 601)


def test_work_waits_until_other_work_has_ended():
    admission, has_waited = server(Gauge()), threading.Event()

    def second():
        while_waiting.set(has_waited.set)
        return enter(admission, 300)

    with ThreadPoolExecutor(2) as others:
        with admission.room_for(300):
            queued = others.submit(second)
            assert has_waited.wait(30)
            assert others.submit(enter, admission, 100).result(30) == "served"
            assert not queued.done()
        assert queued.result(30) == "served"


def test_a_page_gives_up_waiting_and_a_job_can_be_cancelled():
    admission = server(Gauge(), patience_seconds=0)

    def cancel():
        raise CancelledError

    def job():
        while_waiting.set(cancel)
        enter(admission, 300)

    with admission.room_for(300), ThreadPoolExecutor(1) as other:
        assert "busy" in str(other.submit(enter, admission, 300).exception(30))
        assert isinstance(other.submit(job).exception(30), CancelledError)


def test_cached_results_give_way_before_work_is_refused():
    gauge = Gauge(used=800, cached=150)
    assert enter(server(gauge), 200) == "served"
    assert gauge.cached == 50
    with pytest.raises(NoRoom, match="too full"):
        enter(server(gauge), 300)


def test_data_may_not_take_the_room_for_work():
    admission = server(Gauge(used=650))
    assert enter(admission, 100) == "served"
    with pytest.raises(NoRoom, match="too full"):
        enter(admission, 100, lasting=True)


def test_two_that_hold_memory_and_want_more_do_not_wait_for_each_other_for_ever():
    admission, both_hold = server(Gauge()), threading.Barrier(2)

    def grow():
        while_waiting.set(lambda: None)
        with admission.room_for(200):
            both_hold.wait(30)
            return enter(admission, 200)

    with ThreadPoolExecutor(2) as pair:
        failures = [job.exception(30) for job in [pair.submit(grow), pair.submit(grow)]]
    assert sorted(isinstance(failure, NoRoom) for failure in failures) == [False, True]


def test_work_that_overruns_is_stopped_unless_the_cache_can_make_room():
    server(Gauge(used=980, cached=100)).abort_if_overrun()
    with pytest.raises(NoRoom, match="ran short"):
        server(Gauge(used=980)).abort_if_overrun()


def test_a_job_outwaits_memory_that_a_page_would_not():
    gauge = Gauge(used=800)
    admission, looks = server(gauge, quiet_seconds=0.25), []
    with pytest.raises(NoRoom, match="too full"):
        enter(admission, 200)

    def free_at_the_sixth_look():
        looks.append(1)
        gauge.used = 800 if len(looks) < 6 else 600

    def job():
        while_waiting.set(free_at_the_sixth_look)
        return enter(admission, 200)

    with ThreadPoolExecutor(1) as other:
        assert other.submit(job).result(30) == "served"
