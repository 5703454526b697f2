"""JGAAP-style analyses: the distance from each questioned text's counts to each known text's.

The nearest known text names the author. A questioned text's distances never depend on the other
questioned texts.
"""

from collections.abc import Callable, Sequence
from functools import partial

from scipy.sparse import csr_array

from quillprint.runtime.arrays import Floats
from quillprint.runtime.errors import OptionError
from quillprint.scoring.distances.events import Profiles, compute_event_distances
from quillprint.scoring.registry import get_scorers

type Analysis = Callable[[csr_array, csr_array | Profiles, int], Floats]

RANDOM = "random"
PAPER_ANALYSES = (
    *("kullback-leibler", "manhattan", "ks", "histogram", "intersection"),
    *("naive-bayes", "cosine", "canberra", RANDOM),
)
# These analyses are classifiers: each known row should be the sum of one author's texts.
BY_AUTHOR = frozenset({"naive-bayes"})


def analyse(
    names: Sequence[str], questioned: csr_array, known: csr_array | Profiles, seed: int = 0
) -> Floats:
    """Return several analyses' distances, with shape (n_names, n_questioned, n_known).

    Args:
        names: Keys of ``ANALYSES``.
        questioned: Event counts (n_questioned, n_events). Columns past those of ``known`` are
            events that no known text has.
        known: Event counts (n_known, n_events), or their ``Profiles`` for repeated use.
        seed: The seed of the ``random`` analysis.
    """
    check_analyses(names)
    profiles = known if isinstance(known, Profiles) else Profiles(known)
    return compute_event_distances(names, questioned, profiles, seed)


def check_analyses(names: Sequence[str]) -> None:
    """Raise ``OptionError`` if one of ``names`` is not a key of ``ANALYSES``."""
    for name in names:
        if name not in ANALYSES:
            raise OptionError(
                f"There is no analysis named {name!r}. Choose from: {', '.join(ANALYSES)}."
            )


def _run_analysis(
    name: str, questioned: csr_array, known: csr_array | Profiles, seed: int = 0
) -> Floats:
    return analyse([name], questioned, known, seed)[0]


ANALYSES: dict[str, Analysis] = {
    name: partial(_run_analysis, name) for name in get_scorers("event_distance")
}
