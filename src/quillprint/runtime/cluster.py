"""Running tasks on a Dask cluster."""

import logging
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
lazy from concurrent.futures import CancelledError
lazy from importlib.util import find_spec

lazy from cloudpickle import dumps
lazy from distributed import Client, KilledWorker

from quillprint.runtime.errors import ClusterError, QuillprintError
from quillprint.runtime.version import VERSION

_TIMEOUT_SECONDS = 10
_WORKER_RESTART_TIMEOUT_SECONDS = 60
_START_INSTRUCTIONS = "Start it with `dask scheduler`, and each worker with `dask worker ADDRESS`."


class Cluster:
    """A connection to the Dask scheduler at ``address``."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address

    def map[Item, Output](
        self, function: Callable[[Item], Output], items: Sequence[Item]
    ) -> Iterator[Output]:
        """Yield ``function(item)`` for each item, in order.

        joblib's Dask backend is unsuitable: it runs locally when the cluster has one thread, and
        hangs on a task that kills its workers.
        """
        # Each task carries its pickled inputs, so the scheduler can reassign it if a worker is
        # lost. The number of pending tasks is limited, since each includes the function too.
        pickled_function, pending_futures = dumps(function), deque[Any]()
        with self._translate_errors():
            max_pending = 2 * sum(self._client.nthreads().values())
            for item in items:
                pending_futures.append(
                    self._client.submit(
                        _run_task, VERSION, pickled_function, dumps(item), pure=False
                    )
                )
                if len(pending_futures) > max_pending:
                    yield self._wait_for_output(pending_futures.popleft())
            while pending_futures:
                yield self._wait_for_output(pending_futures.popleft())

    def _wait_for_output(self, future: Any) -> Any:
        while True:
            try:
                output = future.result(timeout=_TIMEOUT_SECONDS)
            except TimeoutError:
                if future.status == "error":
                    raise
                # Without workers, Dask would keep the task pending indefinitely.
                self._client.wait_for_workers(1, timeout=_WORKER_RESTART_TIMEOUT_SECONDS)
                continue
            if isinstance(output, QuillprintError):
                raise output
            return output

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            is_cluster_failure = isinstance(
                error, KilledWorker | CancelledError | OSError | ImportError
            )
            if not is_cluster_failure and self._client.status == "running":
                raise
            raise ClusterError(
                f"The cluster at {self._address} could not finish the work "
                f"({type(error).__name__}). Read its logs, and check that it is running, and that "
                "its workers have Quillprint and enough memory."
            ) from error


_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def get_current_cluster() -> Cluster | None:
    """Return the cluster of the enclosing ``using_cluster`` block, if any."""
    return _cluster.get()


@contextmanager
def using_cluster(address: str | None) -> Iterator[None]:
    """Run the heavy tasks of the jobs in this block on a Dask cluster. It receives their texts.

    Args:
        address: The scheduler's address, such as ``tcp://host:8786``, or ``None`` to run locally.

    Raises:
        ClusterError: If the scheduler is unreachable or has no workers.
    """
    if address is None:
        yield
        return
    with _silence_client(), _connect_client(address) as client:
        token = _cluster.set(Cluster(client, address))
        try:
            yield
        finally:
            _cluster.reset(token)


@contextmanager
def _silence_client() -> Iterator[None]:
    """Suppress the client's tracebacks on a lost scheduler, which ``ClusterError`` reports."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # the texts are in it
            yield
    finally:
        logger.disabled = was_disabled


def _connect_client(address: str) -> Any:
    if not find_spec("distributed"):
        raise ClusterError(
            'A scheduler needs the extra `cluster`. From a clone: pip install ".[cluster]"'
        )
    try:
        client: Any = Client(address, timeout=_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(
            f"No Dask scheduler answers at {address}. {_START_INSTRUCTIONS}"
        ) from error
    try:
        client.wait_for_workers(1, timeout=_TIMEOUT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise ClusterError(
            f"The scheduler at {address} has no workers. {_START_INSTRUCTIONS}"
        ) from error
    return client


def _run_task(version: str, function: bytes, item: bytes) -> Any:
    """Return a ``QuillprintError`` unraised: workers log exceptions, and some quote a text."""
    if version != VERSION:
        return ClusterError(
            f"A worker has Quillprint {VERSION}, and this machine {version}. Install one on all."
        )
    try:
        return pickle.loads(function)(pickle.loads(item))
    except QuillprintError as error:
        return error
