import json
import re
from collections import Counter
from dataclasses import replace
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline

from quillprint import read_corpus
from quillprint.obfuscation.obfuscate import obfuscate
from quillprint.rewriting.details import find_details
from quillprint.runtime.errors import DownloadError, InputError, OptionError
from quillprint.runtime.progress import using_listener

PLAIN_TEXT = (
    "We got to the office early. The team met at noon, and the new plan looked good to us. "
)


@pytest.fixture
def run_obfuscate(writer):
    def run(draft, **options):
        return obfuscate(draft, **{"mine": writer, "neural": False, **options})

    return run


def test_the_json_has_each_edit_and_its_reason(run_obfuscate, ornate_text):
    result = run_obfuscate(ornate_text * 3)
    rewrite = json.loads(json.dumps(result.to_dict()))["results"][0]
    assert {"id", "original", "text", "edits"} <= rewrite.keys()
    assert {"start", "end", "new", "kind"} <= rewrite["edits"][0].keys()
    assert all(edit["reason"] for edit in rewrite["edits"])
    assert "colour" not in rewrite["text"]
    assert "safe_edits_only" in [notice.code for notice in result.notices]


@pytest.fixture(scope="module")
def speeches(demo_corpus):
    """Return the training documents, and each author's rewrite of a held-out speech's start."""
    documents = read_corpus(demo_corpus / "known").documents
    held_out = {document.author: document for document in documents}
    training = [document for document in documents if document is not held_out[document.author]]
    rewrites = {}
    for author, document in held_out.items():
        mine = [item for item in training if item.author == author]
        result = obfuscate([document.text[:8000]], mine=mine, neural=False, check=False)
        rewrites[author] = result.results[0]
    return training, rewrites


def test_edits_lower_every_authors_score_under_an_independent_classifier(speeches):
    training, rewrites = speeches
    vectorizer = TfidfVectorizer(
        token_pattern=r"[\w']+|[,;:.]", max_features=300, sublinear_tf=True
    )
    classifier = make_pipeline(vectorizer, RidgeClassifier())
    classifier.fit([item.text for item in training], [item.author for item in training])
    assert len(rewrites) == 4
    for column, author in enumerate(classifier.classes_):
        texts = [rewrites[author].original, rewrites[author].text]
        score_before, score_after = classifier.decision_function(texts)[:, column]
        assert score_after < score_before, author


def test_real_prose_keeps_its_numbers_names_and_negations(speeches):
    def count_invariants(text):
        text = re.sub(r"n['’]t\b|(?<=can)not", " not", text)
        return Counter(re.findall(r"\d+|\b(?:not|never|America|Congress|United States)\b", text))

    for rewrite in speeches[1].values():
        assert len(rewrite.edits) > 20
        assert count_invariants(rewrite.text) == count_invariants(rewrite.original) != {}


@pytest.mark.parametrize(
    "template",
    [
        'She wrote "{}" on it.',
        "She wrote “{}” on it.",
        "She wrote '{}' on it.",
        "Run `{}` now.",
        "Notes:\n\n> {}",
    ],
)
@pytest.mark.parametrize("wording", ["we recieve it", "it lay upon the table"])
def test_wording_that_is_edited_elsewhere_is_unchanged_where_protected(
    run_obfuscate, template, wording
):
    (unprotected,) = run_obfuscate([f"She says that {wording}."], strength="strong").results
    (protected,) = run_obfuscate([template.format(wording)], strength="strong").results
    assert wording not in unprotected.text
    assert wording in protected.text


def test_names_and_dates_survive_edits_beside_them_and_are_reported(run_obfuscate):
    text = "We did not recieve it, although Dr. Okafor shewed v2.1.4 on 3 May."
    rewrite = run_obfuscate(text, strength="strong").results[0]
    assert re.search(
        r"(did not|didn't) receive.* Dr\. Okafor showed v2\.1\.4 on 3 May", rewrite.text
    )
    assert {(detail.kind, detail.text) for detail in rewrite.details} == {
        ("name", "Dr. Okafor"),
        ("date", "3 May"),
    }


FRAGMENTS = [
    "upon",
    "it",
    "is",
    "not",
    "I",
    "the colour",
    "and",
    ";",
    ".",
    ",",
    '"',
    "“",
    "’",
    "\n",
]
FRAGMENTS += ["  ", "\u200b", "However,", "that", "which", "e\u0301", "\t", "--"]
FRAGMENTS += ["Ann", "didn't", "12"]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25))
@example(["it", "is", "upon", "\u200b", "the colour", ",", "and", "I", "didn't", "  ", "."])
def test_edits_are_ordered_disjoint_and_account_for_every_change(writer, fragments):
    draft = [f"We recieve it. So {' '.join(fragments)}"]
    rewrite = obfuscate(draft, mine=writer, neural=False, strength="strong").results[0]
    characters, limit = list(rewrite.original), len(rewrite.original)
    for edit in reversed(rewrite.edits):
        assert 0 <= edit.start <= edit.end <= limit
        assert "".join(characters[edit.start : edit.end]) == edit.old != edit.new
        characters[edit.start : edit.end], limit = edit.new, edit.start
    assert "".join(characters) == rewrite.text
    assert "\u200b" not in rewrite.text


def test_strength_trades_edits_for_safety(run_obfuscate, ornate_text):
    edit_counts = [
        len(run_obfuscate(ornate_text * 4, strength=strength).results[0].edits)
        for strength in ("light", "strong")
    ]
    assert 0 < edit_counts[0] < edit_counts[1]


def test_a_kept_word_is_not_edited(run_obfuscate, ornate_text):
    assert "colour" in run_obfuscate(ornate_text, keep=["Colour"]).results[0].text


def test_edits_do_not_depend_on_the_batch(run_obfuscate, ornate_text):
    assert (
        run_obfuscate([PLAIN_TEXT, ornate_text, " "]).results[1].text
        == run_obfuscate(ornate_text).results[0].text
    )


def test_one_spelling_convention_throughout(run_obfuscate):
    text = run_obfuscate("The colour of the harbour was grey. My neighbour likes that colour.")
    assert "our" not in text.results[0].text


def test_marker_spans_cover_their_labels(writer, ornate_text):
    text = f"We recieve it. {ornate_text}"
    markers = writer.tells(text)
    assert (markers[0].kind, markers[0].label) == ("misspelling", "recieve")
    assert {"phrase", "habit"} <= {marker.kind for marker in markers}
    for marker in markers:
        assert all(text[start:end].lower() == marker.label.lower() for start, end in marker.places)


def test_attributors_rank_the_writer_and_need_enough_text(writer, ornate_text):
    assert [rank.rank for rank in writer.standings(ornate_text * 3)] == [1, 1]
    assert all(rank.rank > 1 for rank in writer.standings(PLAIN_TEXT * 8))
    assert writer.standings("Too short.") == ()


def test_others_add_the_full_attributor(earlier_texts, ornate_text):
    others = {"Ann": [f"{PLAIN_TEXT * 6}Note {number}." for number in range(12)]}
    rewrite = obfuscate(ornate_text, mine=earlier_texts, others=others, neural=False).results[0]
    assert rewrite.before[0].candidates == 2
    assert rewrite.before[0].probability > 0.5


def test_the_draft_is_left_out_of_the_earlier_texts(earlier_texts):
    result = obfuscate(earlier_texts[0], mine=earlier_texts, neural=False, check=False)
    assert "copies_excluded" in [notice.code for notice in result.notices]


def test_another_language_is_not_edited(run_obfuscate):
    text = "Der Hund lief über die Straße, weil er also die Katze in dem Garten gesehen hatte."
    result = run_obfuscate(text)
    assert result.results[0].text == text
    assert "draft_not_english" in [notice.code for notice in result.notices]


def test_review_and_replay(run_obfuscate, ornate_text):
    first = run_obfuscate(ornate_text, review=lambda draft, edits: edits[:1])
    assert len(first.results[0].edits) == 1
    assert run_obfuscate(ornate_text, replay=first).results[0].text == first.results[0].text
    with pytest.raises(InputError, match="another text"):
        run_obfuscate(PLAIN_TEXT, replay=first)


def test_a_saved_edit_without_an_offset_is_refused(run_obfuscate, tmp_path):
    edit = {"start": None, "end": 2, "new": "I", "kind": "word"}
    (tmp_path / "edits.json").write_text(
        json.dumps({"results": [{"original": PLAIN_TEXT, "edits": [edit]}]})
    )
    with pytest.raises(InputError, match="holds no edits"):
        run_obfuscate(PLAIN_TEXT, replay=tmp_path / "edits.json")


def test_a_revision_model_by_name(run_obfuscate):
    assert (
        run_obfuscate("Yes, we came, at last.", method="less_punctuation").results[0].text
        == "Yes we came at last."
    )


@pytest.mark.parametrize(
    "options",
    [
        {"strength": "huge"},
        {"method": "magic"},
        {"server": "http://localhost:1"},
        {"method": "verbs", "keep": ["a"]},
    ],
)
def test_bad_options(run_obfuscate, options):
    with pytest.raises(OptionError):
        run_obfuscate(PLAIN_TEXT, **options)


def test_too_little_or_too_much_text(run_obfuscate):
    with pytest.raises(InputError, match="too little text"):
        obfuscate(PLAIN_TEXT, mine="Just a line, no more.", neural=False)
    with pytest.raises(InputError, match="too long"):
        run_obfuscate(PLAIN_TEXT * 20_000)


def test_personal_details():
    text = "My manager wrote to ann@example.org. Call +1 202 555 0143. I work at the mill. The end."
    kinds = {detail.kind: detail.text for detail in find_details(text)}
    assert kinds == {
        "e-mail address": "ann@example.org",
        "phone or account number": "+1 202 555 0143",
        "about you": "I work at the mill",
    }


def test_the_report_does_not_depend_on_the_batch(run_obfuscate, ornate_text):
    # The first two end and begin in the middle of one of the writer's phrases.
    drafts = ["We recieve it. I came upon the", "house at length; and", "", "a", ornate_text * 2]
    together = run_obfuscate(drafts).results
    for index in (0, 1, 4):
        alone = run_obfuscate([drafts[index]]).results[0]
        assert replace(together[index], id=alone.id) == alone


@pytest.mark.skipif(bool(find_spec("en_core_web_sm")), reason="the pipeline is installed")
def test_a_download_is_announced_before_processes_start(run_obfuscate, tmp_path, monkeypatch):
    monkeypatch.setenv("QUILLPRINT_CACHE", str(tmp_path))
    monkeypatch.setenv("QUILLPRINT_CHANNEL", str(tmp_path / "empty"))
    monkeypatch.setattr("quillprint.rewriting.pipeline._BATCH_CHARACTERS", 50)
    notices = []
    listener = SimpleNamespace(on_notice=notices.append, on_progress=lambda *_: None)
    with using_listener(listener), pytest.raises(DownloadError):
        run_obfuscate([PLAIN_TEXT] * 4, jobs=2)
    assert sum("Fetching" in notice for notice in notices) == 1
