import json
import pickle
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.runtime.errors import ModelFileError
from quillprint.runtime.model_files import is_model_file, open_model, save_model


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.bin"
    save_model(path, "attributor", {"name": "Brontë"}, {"keys": np.arange(50, dtype=np.uint64)})
    return path


def read_model(path, kind="attributor"):
    with open_model(path, kind) as model:
        return model.header, model.arrays["keys"].tolist()


def test_model_round_trips_under_any_file_name(model_path):
    assert is_model_file(model_path)
    assert read_model(model_path) == ({"name": "Brontë"}, list(range(50)))


@given(st.data())
def test_truncated_or_modified_file_is_rejected_or_equivalent(model_path, data):
    content = bytearray(model_path.read_bytes())
    index = data.draw(st.integers(0, len(content) - 1))
    damaged_path = model_path.with_name("damaged.quill")
    damaged_path.write_bytes(content[:index])
    with pytest.raises(ModelFileError, match="cut off"):
        read_model(damaged_path)
    content[index] ^= data.draw(st.integers(1, 255))
    damaged_path.write_bytes(content)
    try:
        assert read_model(damaged_path) == read_model(model_path)
    except ModelFileError as error:
        assert "damaged.quill" in str(error)


def test_array_header_cannot_declare_more_bytes_than_the_file_has(model_path, tmp_path):
    with (
        zipfile.ZipFile(model_path) as original,
        zipfile.ZipFile(tmp_path / "a.quill", "w") as modified,
    ):
        for name in original.namelist():
            modified.writestr(
                name, original.read(name).replace(b"(50,), }" + b" " * 12, b"(%d,), }" % 10**13)
            )
    with pytest.raises(ModelFileError, match="damaged"):
        read_model(tmp_path / "a.quill")


def test_other_formats_kinds_and_versions_are_reported(model_path, tmp_path):
    (tmp_path / "other.quill").write_bytes(pickle.dumps({"format": 1}))
    with pytest.raises(ModelFileError, match="not a Quillprint model"):
        read_model(tmp_path / "other.quill")
    with pytest.raises(ModelFileError, match="needs an imitator"):
        read_model(model_path, "imitator")
    with zipfile.ZipFile(tmp_path / "new.quill", "w") as archive:
        archive.writestr("quillprint.json", json.dumps({"format": 99, "written_by": "9.0"}))
    with pytest.raises(ModelFileError, match="Upgrade"):
        read_model(tmp_path / "new.quill")
