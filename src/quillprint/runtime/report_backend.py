"""The function that renders a result's report. The package's ``__init__`` supplies it.

Reports are in a layer above the results, so a result cannot import them.
"""

from collections.abc import Callable

_backends: list[Callable[[], object]] = []


def set_report_backend(load_backend: Callable[[], object]) -> None:
    """Register ``load_backend``, which returns the backend when a report is first needed."""
    _backends[:] = [load_backend]


def get_report_backend() -> object:
    """Return the backend, which follows ``presentation.ReportBackend``."""
    return _backends[0]()
