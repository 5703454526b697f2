from pathlib import Path

import pytest

from quillprint.runtime.errors import OutputError
from quillprint.runtime.files import open_atomic, protect_inputs, write_files, write_text


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(tmp_path / "out.txt", "old")
    with pytest.raises(KeyboardInterrupt), open_atomic(tmp_path / "out.txt") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.txt": "old"}


def test_unwritable_path_is_reported(tmp_path):
    write_text(tmp_path / "file", "")
    with pytest.raises(OutputError, match="Cannot write"):
        write_text(tmp_path / "file" / "out.txt", "text")
    with pytest.raises(OutputError, match="is a directory"):
        write_text(tmp_path, "text")


def test_an_input_is_never_an_output(tmp_path):
    write_text(tmp_path / "known" / "a.html", "text")
    (tmp_path / "link.html").symlink_to(tmp_path / "known" / "a.html")
    with pytest.raises(OutputError, match="replace an input"):
        protect_inputs(tmp_path / "link.html", [None, tmp_path / "known"])


def test_input_is_recognized_through_a_hard_link(tmp_path):
    write_text(tmp_path / "draft.txt", "text")
    (tmp_path / "same.txt").hardlink_to(
        tmp_path / "draft.txt"
    )  # as DRAFT.TXT is on many file systems
    with pytest.raises(OutputError, match="replace an input"):
        protect_inputs(tmp_path / "same.txt", [tmp_path / "gone.txt", tmp_path / "draft.txt"])


def test_several_files_are_written_all_or_none(tmp_path):
    write_text(tmp_path / "a", "old")
    files = {tmp_path / "a": "new", tmp_path / "new/directory/b": b"new", tmp_path / "a/c": "new"}
    with pytest.raises(OutputError, match="is not a directory"):
        write_files(files)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old"}


def test_interrupt_during_renames_leaves_no_old_file(tmp_path, monkeypatch):
    def raise_interrupt(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    write_files({tmp_path / name: "old" for name in "ab"})
    monkeypatch.setattr(Path, "replace", raise_interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_files({tmp_path / name: "new" for name in "ab"})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new", "new"]
