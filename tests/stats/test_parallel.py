import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info

from tdscore.stats.parallel import in_parallel


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def overlap_two_jobs():
    """The first ends while the second runs."""
    first_began, second_began, first_ended = (threading.Event() for _ in range(3))

    def first(_):
        first_began.set()
        second_began.wait(30)

    def second(_):
        second_began.set()
        first_ended.wait(30)
        return blas_threads()

    before = blas_threads()
    with ThreadPoolExecutor(2) as jobs:
        earlier = jobs.submit(in_parallel, first, [0])
        first_began.wait(30)
        later = jobs.submit(in_parallel, second, [0])
        earlier.result()
        first_ended.set()
        assert later.result() == [{1}]
        assert blas_threads() == before


def test_overlapping_jobs_leave_blas_as_they_found_it():
    # A process of its own, since the test workers limit BLAS themselves.
    subprocess.run(
        [sys.executable, __file__], env=os.environ | {"OPENBLAS_NUM_THREADS": "2"}, check=True
    )


if __name__ == "__main__":
    overlap_two_jobs()
