import json

import pytest

from quillprint import InputError, TargetAuthor, apply_edits, rerun, restyle

ORNATE_TEXT = (
    "I came upon the house at length; and, although the hour was late, I did not wish to wait. "
    "It is a thing which I cannot explain; but I shall endeavour to do so, in order to be fair. "
)
PLAIN_TEXT = "We got to the office early. It's a plan that we like, and we don't want to wait. "
DRAFT = "“No,” he said.  I didn’t like the plan that he wrote, and it’s Ann’s now. I can’t stay. "
SOURCE = {
    "Ada": [f"{ORNATE_TEXT * 6}Letter {number}." for number in range(12)],
    "Ben": [f"{PLAIN_TEXT * 12}Note {number}." for number in range(12)],
}


@pytest.fixture(scope="module")
def target():
    return TargetAuthor(SOURCE, "ada")


def test_the_rules_move_a_draft_toward_the_author_and_say_so(target):
    result = restyle([DRAFT * 7], like=target, neural=False)
    (text,) = result.results
    assert result.author == "Ada"
    assert "did not" in text.text
    assert apply_edits(text.original, text.edits) == text.text
    assert text.after[0].candidates == 2
    assert all(new.score > old.score for old, new in zip(text.before, text.after, strict=True))
    assert "safe_edits_only" in [notice.code for notice in result.notices]
    assert all("you" not in edit.reason.lower() for edit in text.edits)


def test_the_drafts_typography_is_kept():
    (text,) = restyle([f"{DRAFT}It is late."], like=SOURCE, author="Ben", neural=False).results
    assert text.text.startswith("“No,” he said.  ")
    assert "It’s late" in text.text
    assert "'" not in text.text


def test_the_authors_own_sentences_in_a_shared_document_are_unchanged():
    own = "I didn't think that it's a thing that I can't explain."
    other = own.replace("explain", "mend")
    result = restyle([f"{own} {other}"], like=[*SOURCE["Ada"], f"So. {own}"], neural=False)
    assert result.results[0].text.startswith(own)
    assert other not in result.results[0].text
    assert "own_sentences_kept" in [notice.code for notice in result.notices]


@pytest.mark.parametrize(
    ("like", "author", "message"),
    [
        (SOURCE, "Cy", "Choose from: Ada"),
        (SOURCE["Ada"], "Ada", "names no authors"),
        (["A few words."], None, "too little text"),
        ([DRAFT], None, "the draft itself"),
        (["Der Hund lief über die Straße, weil er die Katze gesehen hatte. " * 9], None, "English"),
    ],
)
def test_an_unusable_source_is_refused(like, author, message):
    with pytest.raises(InputError, match=message):
        restyle([DRAFT], like=like, author=author, neural=False)


def test_several_authors_are_blended_with_a_notice():
    target = TargetAuthor(SOURCE)
    assert target.name is None
    assert "blended_authors" in [notice.code for notice in target.notices]


def test_the_command_writes_reports_replays_and_reruns(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "like.txt").write_text("\n\n".join(SOURCE["Ada"]))
    (tmp_path / "draft.md").write_text(f"# It's <b>here\n\n{DRAFT * 7}\n")
    command = "restyle", "draft.md", "--like", "like.txt"
    options = "--no-neural", "-o", "out.md", "--report", "r.html", "--save-edits", "e.json"
    status, out, _ = cli(*command, *options)
    assert status == 0
    assert "Cosine Delta" in out
    assert (tmp_path / "out.md").read_text().startswith("# It's <b>here\n")
    assert "<b>" not in (tmp_path / "r.html").read_text()
    (saved,) = json.loads((tmp_path / "e.json").read_text())["results"]
    assert cli(*command, "--replay", "e.json")[1].strip() == saved["text"].strip()
    assert rerun(tmp_path / "e.json").notices[-1].code == "result_unchanged"
    assert cli(*command, "--no-neural", "-o", "like.txt")[0] == 1


def test_a_models_sentence_is_used_with_the_drafts_apostrophes(filter_models, target, chat_server):
    sentence = "Even though it was late, I didn't want to wait at Ann's door."
    chat_server.rewrites[sentence] = [
        "Although the hour was late, I did not wish to wait at Ann's door."
    ]
    options = {"like": target, "paraphrase": "any", "server": chat_server.url}
    (text,) = restyle([sentence.replace("'", "’")], **options).results
    assert text.text == "Although the hour was late, I did not wish to wait at Ann’s door."


def test_a_directory_of_plain_files_is_one_author(demo_corpus):
    assert TargetAuthor(demo_corpus / "known/Reagan").notices == []


def test_markdown_keeps_its_metadata(tmp_path):
    source = f"---\nauthor: Jane Roe\n---\n\n<!-- by Jane Roe -->\n\n{DRAFT}\n"
    (draft := tmp_path / "a.md").write_text(source, encoding="utf-8")
    restyle(draft, like=SOURCE, neural=False, check=False, output=tmp_path / "b.md")
    assert (tmp_path / "b.md").read_text("utf-8").count("Jane Roe") == 2


def test_the_frame_has_the_edit_count_and_the_first_ranks(demo_corpus):
    draft = (demo_corpus / "draft.txt").read_text("utf-8")[:1500]
    result = restyle([draft], like=demo_corpus / "known", author="Reagan", neural=False)
    (text,), row = result.results, result.to_frame().iloc[0]
    assert row["edit_count"] == len(text.edits) > 0
    assert (row["rank_before"], row["rank_after"]) == (text.before[0].rank, text.after[0].rank)
