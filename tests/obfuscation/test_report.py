"""Scores, revealing sentences, the subject, and ``check_only``."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint import OptionError, Writer, apply_edits, obfuscate
from quillprint.corpus.demo import load_address
from quillprint.reports.obfuscation import describe_ranks, render_html
from quillprint.rewriting.edits import Edit, OffsetMap

REVEALING = "He put the book upon the table; and it seemed to be very old."
PLAIN = "We got to the office early, and the team's new plan looked good to us."


def test_check_only_edits_nothing_and_offers_alternatives(writer):
    text = f'{PLAIN} {REVEALING}\n\n"I came upon the house at length; and it was very old."'
    result = obfuscate([text], mine=writer, check_only=True)
    (rewrite,) = result.results
    assert (rewrite.text, rewrite.edits) == (text, ())
    first = rewrite.sentences[0]
    assert first.text == text[first.start : first.end] == REVEALING
    assert "upon" not in first.alternatives[0]
    assert not any('"' in sentence.text for sentence in rewrite.sentences)
    assert first.alternatives[0] in render_html(result)


@pytest.mark.parametrize("options", [{"output": "a.txt"}, {"check": False}, {"method": "verbs"}])
def test_check_only_refuses_options_that_edit(writer, options):
    with pytest.raises(OptionError, match="check_only"):
        obfuscate([PLAIN], mine=writer, check_only=True, **options)


def test_alternatives_keep_protected_text(writer, tmp_path):
    (tmp_path / "draft.md").write_text(REVEALING.replace("upon the table", "`upon the table`"))
    (rewrite,) = obfuscate(tmp_path / "draft.md", mine=writer, check_only=True).results
    assert rewrite.sentences[0].alternatives
    assert all("upon the table" in text for text in rewrite.sentences[0].alternatives)


def test_a_score_moves_with_one_edit_and_agrees_with_the_rank(writer, ornate_text):
    text = ornate_text * 3
    for before, after in zip(
        writer.standings(text), writer.standings(text.replace("upon", "to", 1)), strict=True
    ):
        assert (before.rank, after.rank) == (1, 1)
        assert before.score != after.score
        assert after.score > 0
    assert all(rank.score < 0 for rank in writer.standings(f"{PLAIN} " * 9))


def test_a_draft_that_grows_past_the_minimum_length_is_scored(writer, ornate_text):
    def append_text(draft, edits):
        return [Edit(len(draft.text), len(draft.text), ornate_text * 2, "typed")]

    result = obfuscate([ornate_text], mine=writer, neural=False, review=append_text)
    assert (len(result.results[0].before), len(result.results[0].after)) == (0, 2)
    assert "rank you first" in describe_ranks(result.results[0])
    assert "Cosine Delta" in render_html(result)


def test_the_subject_is_reported_apart_from_the_style(demo_corpus):
    writer = Writer(demo_corpus / "known/Obama")
    same_subject = writer.measure_subject(load_address(2013, "Obama")[:6000])
    assert same_subject.is_revealing
    assert "the" not in same_subject.words
    assert not writer.measure_subject(f"{PLAIN} {REVEALING} " * 3).is_revealing


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3), st.integers(0, 4)), max_size=5))
def test_an_offset_map_follows_the_text_between_edits(lengths):
    original, edits, gaps = "", [], []
    for gap_length, old_length, new_length in lengths:
        gaps.append((len(original), len(original) + gap_length))
        original += "g" * gap_length + "o" * old_length
        edits.append(Edit(len(original) - old_length, len(original), "n" * new_length, "word"))
    text, offsets = apply_edits(original, edits), OffsetMap(edits)
    for gap, edit in zip(gaps, edits, strict=True):
        assert (
            text[slice(*offsets.map_span((gap[0], gap[1] + 1)))]
            == "g" * (gap[1] - gap[0]) + edit.new
        )
