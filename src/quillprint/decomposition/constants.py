"""The fitted constants of decomposition, which ``benchmarks/decomposition_fit.py`` writes."""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np

from quillprint.runtime.arrays import Floats

MIN_LONG_DOCUMENT_WORDS = 8_000  # a shorter document has too little text to train a model on
# Name -> exclusive upper limit in words. Thresholds and error rates are per length bin.
LENGTH_BINS = {"essay": 3_500, "article": MIN_LONG_DOCUMENT_WORDS, "report": 50_000, "book": np.inf}


@cache
def load_constants() -> dict[str, dict[str, float]]:
    """Return the contents of ``constants.json``: values by group and name."""
    path = files("quillprint.decomposition") / "constants.json"
    return dict(json.loads(path.read_text("utf-8")))


def get_weights(group: str, names: Iterable[str]) -> Floats:
    """Return the constants of ``group`` in the order of ``names``."""
    constants = load_constants()[group]
    return np.array([constants[name] for name in names])


def get_length_bin(word_count: float) -> str:
    """Return the key of ``LENGTH_BINS`` for a document of ``word_count`` words."""
    return next(name for name, limit in LENGTH_BINS.items() if word_count < limit)
