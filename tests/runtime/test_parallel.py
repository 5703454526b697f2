import threading

import pytest
from joblib import parallel_config

from quillprint.runtime.errors import OptionError
from quillprint.runtime.parallel import (
    get_job_count,
    parallel_map,
    start_background_task,
    using_jobs,
)


@pytest.mark.parametrize("jobs", [1, 3])
def test_results_are_ordered_and_workers_respect_the_job_limit(jobs):
    with using_jobs(jobs):
        assert list(parallel_map(lambda n: n * n, range(20))) == [n * n for n in range(20)]
        assert max(parallel_map(lambda _: get_job_count(), range(6))) <= jobs


def test_zero_jobs_is_rejected():
    with pytest.raises(OptionError, match="1 or more"), using_jobs(0):
        pass


def test_background_task_uses_a_thread_only_without_a_job_limit():
    assert start_background_task(threading.get_ident)() != threading.get_ident()
    with using_jobs(1):
        assert start_background_task(threading.get_ident)() == threading.get_ident()


def test_threads_share_memory_whatever_backend_the_host_has_chosen():
    items = []
    with parallel_config("loky"), using_jobs(2):
        list(parallel_map(items.append, range(4)))
    assert sorted(items) == [0, 1, 2, 3]
