import numpy as np
import pytest

from quillprint.imitation.imitate import imitate, train_imitator
from quillprint.runtime.errors import ModelFileError, OptionError
from quillprint.runtime.model_files import open_model, save_model


@pytest.mark.parametrize("options", [{}, {"keyword": "schools"}, {"author": "Bush=2,Obama"}])
def test_saving_changes_nothing(imitator, tmp_path, options):
    imitator.save(tmp_path / "all.quill")
    before, after = (
        imitate(source, n=40, seed=0, **options) for source in (imitator, tmp_path / "all.quill")
    )
    assert before.texts == after.texts
    assert before.signature == after.signature


def test_saved_model_excludes_other_authors(imitator, tmp_path):
    obama = imitator.with_settings(author="Obama")
    obama.save(tmp_path / "obama.quill")
    loaded = train_imitator(tmp_path / "obama.quill")
    assert "Saddam" not in loaded.corpus.lexicon.token_texts and "Bush" not in loaded.author_names
    assert imitate(loaded, n=40, seed=0).texts == imitate(obama, n=40, seed=0).texts


def test_a_markov_model_cannot_become_a_parsed_one(novel):
    with pytest.raises(OptionError, match="Give the texts themselves"):
        imitate(train_imitator(novel, model="markov"), model="graft")


def test_truncated_file_is_rejected(graft_imitator, tmp_path):
    graft_imitator.save(path := tmp_path / "cut.quill")
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(ModelFileError, match="cut off"):
        imitate(path)


@pytest.mark.parametrize("name", ["pieces", "tags", "reach", "relations", "opened", "widths"])
@pytest.mark.parametrize(
    "corrupt", [lambda array: array[:-1], lambda array: np.full_like(array, 120)]
)
def test_inconsistent_arrays_are_rejected(graft_imitator, tmp_path, name, corrupt):
    graft_imitator.save(path := tmp_path / "odd.quill")
    with open_model(path, "imitator") as saved:
        arrays = saved.arrays | {name: corrupt(saved.arrays[name])}
    save_model(path, "imitator", saved.header, arrays)
    with pytest.raises(ModelFileError, match="damaged"):
        imitate(path)
