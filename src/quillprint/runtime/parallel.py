"""Parallel execution on threads, processes or a cluster, behind one interface."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache, partial
lazy from concurrent.futures import ThreadPoolExecutor

lazy from joblib import Parallel, cpu_count, delayed
lazy from threadpoolctl import threadpool_limits

from quillprint.runtime.cluster import get_current_cluster
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.signals import block_sigint_in_workers

_job_limit: ContextVar[int | None] = ContextVar("jobs", default=None)


@contextmanager
def using_jobs(jobs: int | None) -> Iterator[None]:
    """Use at most ``jobs`` cores inside the block. ``None`` leaves the limit as it is."""
    if jobs is None:
        yield
        return
    if jobs < 1:
        raise OptionError(t"{OptionRef('jobs')} is {jobs}. Give 1 or more, or leave it out.")
    token = _job_limit.set(jobs)
    try:
        with threadpool_limits(jobs):
            yield
    finally:
        _job_limit.reset(token)


def get_job_count() -> int:
    """Return the number of cores that the current job may use."""
    return _job_limit.get() or _count_cores()


def parallel_map[Item, Output](
    function: Callable[[Item], Output],
    items: Sequence[Item],
    *,
    processes: bool = False,
    portable: bool = False,
) -> Iterator[Output]:
    """Yield ``function(item)`` for each item, in order.

    Args:
        function: The task. It runs on threads by default, which suits kernels and NumPy.
        items: One argument for each task.
        processes: Whether to use processes, or the cluster if there is one. For pure Python.
        portable: Whether ``function`` has no side effects, so that it may run on the cluster.
    """
    if (processes or portable) and len(items) > 1 and (cluster := get_current_cluster()):
        return cluster.map(partial(_run_on_one_core, function), items)
    if len(items) < 2 or get_job_count() == 1:
        return map(function, items)
    worker_count = min(get_job_count(), len(items))
    core_count = get_job_count() // worker_count
    if not processes and _job_limit.get() is None and len(items) < 2 * worker_count:
        worker_count = len(items)  # avoids idle cores during a partial second round
    executor = Parallel(
        n_jobs=worker_count,
        prefer="processes" if processes else "threads",
        # Other tasks may write to shared arrays, whatever backend the host program selected.
        require=None if processes or portable else "sharedmem",
        return_as="generator",
        max_nbytes=None,  # keeps large arrays derived from the texts out of temporary files
    )
    with block_sigint_in_workers() if processes else nullcontext():
        return iter(
            executor(delayed(_run_with_core_limit)(core_count, function, item) for item in items)
        )


def map_on_cluster[Item, Output](
    function: Callable[[Item], Output], items: Sequence[Item]
) -> Iterator[Output]:
    """Map large portable tasks on the cluster, or else sequentially, each with every core."""
    return (
        parallel_map(function, items, portable=True)
        if get_current_cluster()
        else map(function, items)
    )


def start_background_task[Output](task: Callable[[], Output]) -> Callable[[], Output]:
    """Return a function that waits for the result of ``task``.

    ``task`` starts on another thread, unless ``using_jobs`` has limited the cores.
    """
    if _job_limit.get() is not None:
        return task
    executor = ThreadPoolExecutor(1)
    future = executor.submit(copy_context().run, task)
    executor.shutdown(wait=False)
    return future.result


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Limit BLAS and OpenMP to one thread in this block.

    Sums are then identical on any number of cores, and a busy machine is not oversubscribed.
    """
    with threadpool_limits(1):
        yield


@cache
def _count_cores() -> int:
    return int(cpu_count())


def _run_on_one_core[Item, Output](function: Callable[[Item], Output], item: Item) -> Output:
    with using_jobs(1):
        return function(item)


def _run_with_core_limit[Item, Output](
    core_count: int, function: Callable[[Item], Output], item: Item
) -> Output:
    """Limit the nested parallel calls of one worker to ``core_count`` cores."""
    token = _job_limit.set(core_count)
    try:
        return function(item)
    finally:
        _job_limit.reset(token)
