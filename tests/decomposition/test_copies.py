import docx
import pytest

from quillprint.corpus.sources import read_corpus
from quillprint.decomposition.copies import write_hands, write_marked_copy
from quillprint.decomposition.decompose import decompose
from quillprint.runtime.errors import InputError, OutputError


@pytest.fixture
def essay(tmp_path, distinct_halves):
    """A heading, and then two authors who change in the middle of a bold run."""
    first, second = distinct_halves
    document = docx.Document()
    document.add_heading("A joint report", 1)
    for text in first[:-1]:
        document.add_paragraph(text)
    document.add_paragraph().add_run(f"{first[-1]} {second[0]}").bold = True
    for text in second[1:]:
        document.add_paragraph(text.replace(". ", ".\t", 1))
    document.save(tmp_path / "essay.docx")
    return tmp_path / "essay.docx"


def get_fill(run):
    return "".join(run.element.xpath("w:rPr/w:shd/@w:fill"))


def test_the_copy_has_the_same_text_with_clusters_shaded_and_change_points_commented(
    essay, tmp_path
):
    result = decompose(essay, authors=2)
    write_marked_copy(result, essay, tmp_path / "copy.docx")
    assert read_corpus(tmp_path / "copy.docx").texts == [result.text]
    copy = docx.Document(tmp_path / "copy.docx")
    text_by_fill = {}
    for run in (run for paragraph in copy.paragraphs for run in paragraph.runs):
        text_by_fill[get_fill(run)] = text_by_fill.get(get_fill(run), "") + "".join(
            run.text.split()
        )
    assert list(text_by_fill.values()) == [
        "".join(result.get_text(i).split()) for i in (None, 0, 1)
    ]
    assert all(run.bold for run in copy.paragraphs[10].runs if run.text)
    assert len(copy.comments) == len(result.seams) + 1  # one is the first outlier's
    comment = next(iter(copy.comments)).text
    assert comment.startswith("The style changes here, from Hand 1 to Hand 2")
    assert result.seams[0].reasons[0] in comment


def test_existing_comments_are_preserved(essay, tmp_path):
    document = docx.Document(essay)
    document.add_comment(document.paragraphs[2].runs, text="Check this figure.")
    document.save(essay)
    write_marked_copy(decompose(essay, authors=2), essay, tmp_path / "copy.docx")
    comments = list(docx.Document(tmp_path / "copy.docx").comments)
    assert comments[0].text == "Check this figure."
    assert len({comment.comment_id for comment in comments}) == len(comments) > 1


def test_a_copy_of_another_text_or_over_the_original_is_refused(essay, tmp_path):
    other_result = decompose("It rained. We stayed in.")
    with pytest.raises(InputError, match="not the text that was decomposed"):
        write_marked_copy(other_result, essay, tmp_path / "copy.docx")
    with pytest.raises(OutputError, match="would replace an input"):
        write_marked_copy(other_result, essay, essay)


def test_every_word_is_in_one_clusters_file_or_set_aside(essay, tmp_path):
    result = decompose(essay, authors=2)
    paths = write_hands(result, tmp_path / "hands")
    assert [path.name for path in paths] == ["hand-1.txt", "hand-2.txt", "set-aside.txt"]
    written = " ".join(path.read_text(encoding="utf-8") for path in paths)
    assert sorted(written.split()) == sorted(result.text.split())
    with pytest.raises(OutputError, match="would replace an input"):
        write_hands(result, tmp_path / "hands", protect=[paths[1]])


def test_stale_output_files_cause_an_error_and_are_not_deleted(cli, tmp_path):
    (tmp_path / "note.txt").write_text("A few words. No more than that.")
    (tmp_path / "hands").mkdir()
    (tmp_path / "hands/hand-2.txt").write_text("From another document.")
    status, _, error = cli("decompose", tmp_path / "note.txt", "--split", tmp_path / "hands")
    assert (status, "earlier division" in error) == (1, True)
    assert [path.name for path in (tmp_path / "hands").iterdir()] == ["hand-2.txt"]


def test_a_single_run_is_split_at_the_change_points(distinct_halves, tmp_path):
    first, second = distinct_halves
    document = docx.Document()
    document.add_paragraph().add_run("\n".join(first) + " " + "\n".join(second)).italic = True
    document.save(essay := tmp_path / "essay.docx")
    result = decompose(essay, authors=2)
    write_marked_copy(result, essay, tmp_path / "copy.docx")
    runs = [run for run in docx.Document(tmp_path / "copy.docx").paragraphs[0].runs if run.text]
    assert "".join(run.text for run in runs) == result.text
    assert all(run.italic for run in runs)
    first_text = "".join(run.text for run in runs if get_fill(run) == get_fill(runs[0]))
    assert first_text.split() == result.get_text(0).split()
