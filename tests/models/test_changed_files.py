"""A model file with one mutated value or array is rejected as damaged, or still works."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from quillprint import QuillprintError, attribute, imitate
from quillprint.corpus.demo import load_address
from quillprint.runtime.errors import DownloadError
from quillprint.runtime.model_files import open_model, save_model

JSON_VALUES = [None, 0, -1, 10**30, 1.5, float("nan"), "x", [], {}, True]
ARRAY_MUTATIONS = [
    lambda array: array[:-1],
    lambda array: array[:0],
    lambda array: array[::-1],
    lambda array: array[None],
    lambda array: array * 0,
    lambda array: array.astype(str),
    lambda array: np.concatenate([array, array]),
]


def iter_json_entries(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield value, key
            yield from iter_json_entries(value[key])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    [
        "1/ensemble-sentences",
        "1/svm",
        "2/burrows-delta",
        "3/ensemble-pages",
        "1/imitator-markov",
        "1/imitator-graft",
    ],
)
def test_a_mutated_file_raises_only_quillprint_errors(name, tmp_path):
    kind = "imitator" if "imitator" in name else "attributor"
    with open_model(Path(__file__).parent / f"{name}.quill", kind) as saved:
        rng, path, rejected_count = random.Random(0), tmp_path / "changed.quill", 0
    query = load_address(2013, "Obama")[:1500]
    for _ in range(30):
        header, arrays = json.loads(json.dumps(saved.header)), dict(saved.arrays)
        if rng.random() < 0.5:
            container, key = rng.choice(list(iter_json_entries(header)))
            container[key] = rng.choice(JSON_VALUES)
        else:
            key = rng.choice(list(arrays))
            arrays[key] = rng.choice(ARRAY_MUTATIONS)(arrays[key])
        save_model(path, kind, header, arrays)
        try:
            imitate(path, n=1, seed=0) if kind == "imitator" else attribute(path, query)
        except QuillprintError:
            rejected_count += 1
    assert rejected_count


def test_a_failed_download_is_not_reported_as_damage(tmp_path, monkeypatch):
    with open_model(Path(__file__).parent / "1/burrows-delta.quill", "attributor") as saved:
        for container, key in iter_json_entries(saved.header):
            if key == "settings":
                container[key]["fields"] |= {"features": "tags", "language": "sl"}
    save_model(tmp_path / "tags.quill", "attributor", saved.header, saved.arrays)
    monkeypatch.setenv("QUILLPRINT_CACHE", str(tmp_path))
    monkeypatch.setenv("QUILLPRINT_CHANNEL", str(tmp_path / "empty"))
    with pytest.raises(DownloadError, match="Cannot fetch"):
        attribute(tmp_path / "tags.quill", "It was a test.")
