"""The search with a language model: a mock server with the real filters, or the smallest model."""

import json
import socket
from types import SimpleNamespace

import pytest

from quillprint import DownloadError, RewriteInterrupt, apply_edits, obfuscate
from quillprint.rewriting import engine
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.neural.filters import FluencyFilter
from quillprint.rewriting.options import RewriteOptions
from quillprint.runtime.progress import using_listener

pytestmark = pytest.mark.usefixtures("filter_models")

LATE = "Although the hour was late, I did not wish to wait at the door of the house."
LATE_REWRITE = "Even though it was late, I didn't want to wait at the house's door."
BOOK = "He put the book upon the table; and it seemed to be very old."
BOOK_REWRITE = "He placed the book on the table, and it looked very old."
DOOR = "The colour of the door was singular, and I came upon it at length."


@pytest.fixture
def run_obfuscate(writer, chat_server):
    chat_server.rewrites = {LATE: [LATE_REWRITE], BOOK: [BOOK_REWRITE]}

    def run(draft, **options):
        return obfuscate(draft, mine=writer, paraphrase="any", server=chat_server.url, **options)

    return run


def list_paraphrases(rewrite):
    return [edit.old for edit in rewrite.edits if edit.kind == "paraphrase"]


def test_the_default_uses_a_local_model_offline(writer, monkeypatch):
    def refuse_connection(*_):
        raise AssertionError("the network was used")

    monkeypatch.setattr(socket.socket, "connect", refuse_connection)
    monkeypatch.setattr(socket, "getaddrinfo", refuse_connection)
    result = obfuscate([BOOK], mine=writer)
    assert result.signature.settings["paraphrase"] == "HuggingFaceTB/SmolLM2-135M-Instruct"
    assert "paraphrases_accepted" in [notice.code for notice in result.notices]
    assert result.results[0].text != BOOK


def test_the_light_strength_uses_no_sentence_model(writer):
    result = obfuscate([BOOK], mine=writer, strength="light")
    assert result.signature.settings["paraphrase"] is None
    assert "rules_only" in [notice.code for notice in result.notices]


def test_a_sentence_without_a_faithful_rewrite_keeps_the_rules_and_is_marked(
    run_obfuscate, chat_server
):
    chat_server.rewrites[DOOR] = ["The door's color wasn't unusual, and I finally found it."]
    (rewrite,) = run_obfuscate([f"{LATE}\u200b {DOOR}"]).results
    assert list_paraphrases(rewrite) == [LATE]
    assert apply_edits(rewrite.original, rewrite.edits) == rewrite.text
    (sentence,) = rewrite.unrewritten
    assert rewrite.text[sentence.start : sentence.end] == sentence.text
    assert sentence.text.startswith("The color of the door")
    assert "negation" in sentence.reason


def test_the_candidate_least_like_the_writer_wins_and_others_are_alternatives(
    run_obfuscate, chat_server
):
    similar = "Although the hour was late, I did not wish to wait at the house's door."
    chat_server.rewrites[LATE] = [similar, LATE_REWRITE]
    (rewrite,) = run_obfuscate([LATE]).results
    assert "want to wait" in rewrite.text
    assert all(rewrite.text not in sentence.alternatives for sentence in rewrite.sentences)


def test_a_candidate_follows_the_drafts_spelling_and_typography(run_obfuscate, chat_server):
    sentence = "He put the book upon the table; and the colour of it was “very red” to me."
    chat_server.rewrites[sentence.replace("“", '"').replace("”", '"')] = [
        'He placed the book on the table, and its colour was "very red" to me.'
    ]
    (rewrite,) = run_obfuscate([f"{sentence}\n\nThe harbour."]).results
    assert list_paraphrases(rewrite) == [sentence]
    assert 'color was "very red"' in rewrite.text
    assert "harbor" in rewrite.text


def test_the_slow_filters_see_no_edit_of_a_replaced_sentence(run_obfuscate, monkeypatch):
    tested, filter_edits = [], FluencyFilter.filter_edits

    def record_edits(self, documents, edits):
        tested.extend(edit for edit in edits[0] if not edit.is_required)
        return filter_edits(self, documents, edits)

    monkeypatch.setattr(FluencyFilter, "filter_edits", record_edits)
    (rewrite,) = run_obfuscate([f"{BOOK} {DOOR}"]).results
    assert list_paraphrases(rewrite) == [BOOK]
    assert tested
    assert all(edit.start >= len(BOOK) for edit in tested)


def test_the_search_stops_at_the_target(run_obfuscate, chat_server, monkeypatch):
    draft = [f"{LATE} {BOOK}"]
    assert len(list_paraphrases(run_obfuscate(draft).results[0])) == 2
    chat_server.requests.clear()
    monkeypatch.setattr("quillprint.rewriting.objectives._MARGIN", -1000)
    assert (run_obfuscate(draft).results[0].edits, chat_server.requests) == ((), [])


def test_a_draft_in_another_language_is_not_sent(run_obfuscate, chat_server):
    text = "Der Hund lief über die Straße.  Er hatte die Katze in dem Garten gesehen."
    result = run_obfuscate(text, check=False)
    assert (result.results[0].text, chat_server.requests) == (text.replace("  ", " "), [])


def test_finished_work_survives_a_server_error(run_obfuscate, chat_server, monkeypatch):
    monkeypatch.setattr("quillprint.rewriting.pipeline._MODEL_BATCH_CHARACTERS", 10)
    chat_server.status, chat_server.failure_after = 500, 1
    result = run_obfuscate([LATE, BOOK, DOOR])
    assert list(map(list_paraphrases, result.results)) == [[LATE], [], []]
    assert "color" in result.results[2].text
    assert chat_server.sentences == [LATE, BOOK]
    (notice,) = (notice for notice in result.notices if notice.code == "server_failed")
    assert "the model ran out of memory" in notice


def test_finished_work_survives_an_interrupt_and_replaces_no_file(run_obfuscate, writer, tmp_path):
    def interrupt_model(task, completed_count, total):
        if task == "Rewriting sentences" and completed_count == 1:
            raise KeyboardInterrupt

    (output := tmp_path / "out.txt").write_text("An earlier result.")
    listener = SimpleNamespace(on_notice=lambda notice: None, on_progress=interrupt_model)
    with using_listener(listener), pytest.raises(RewriteInterrupt) as raised:
        run_obfuscate([f"{LATE} {BOOK}"], output=output)
    (partial,) = raised.value.result.results
    assert len(list_paraphrases(partial)) == 1
    assert output.read_text() == "An earlier result."
    assert (tmp_path / "out-partial-1.txt").read_text() == partial.text
    replayed = obfuscate([partial.original], mine=writer, replay=raised.value.result)
    assert replayed.results[0].text == partial.text


def test_a_markdown_link_survives_the_rewrite_of_its_sentence(run_obfuscate, tmp_path):
    (tmp_path / "draft.md").write_text(BOOK.replace("book", "[book](https://example.invalid/b)"))
    result = run_obfuscate(tmp_path / "draft.md", output=tmp_path / "out.md")
    assert "placed the [book](https://example.invalid/b) on" in (tmp_path / "out.md").read_text()
    assert json.loads(result.to_json())["results"][0]["edits"][0]["kind"] == "paraphrase"


def test_a_declined_download_states_its_size_and_fetches_nothing(writer, monkeypatch):
    name, notices = "HuggingFaceTB/SmolLM2-135M-Instruct", []
    monkeypatch.setattr("quillprint.models.download_sizes.find_model", lambda other: other != name)
    listener = SimpleNamespace(on_notice=notices.append, confirm=lambda: False)
    with using_listener(listener), pytest.raises(DownloadError, match="Nothing was downloaded"):
        obfuscate([BOOK], mine=writer)
    assert f"downloads 0.3 GB from Hugging Face: {name}" in notices[0]


def test_suggestions_stream_for_the_present_text(writer, chat_server):
    chat_server.rewrites = {LATE: [LATE_REWRITE], BOOK: [BOOK_REWRITE]}
    rewriter = engine.RewriteEngine(RewriteOptions(paraphrase="any", server=chat_server.url))
    draft = Draft("draft", f"\u200b{LATE} {BOOK}")
    suggestions = list(rewriter.stream_suggestions(draft, writer.goal))
    assert {draft.text[item.start : item.end] for item in suggestions} == {LATE, BOOK}
    end = len(draft.text)
    (requested,) = rewriter.stream_suggestions(draft, writer.goal, [(end - 5, end)])
    assert requested.alternatives[0].startswith("He placed the book")
    assert len(requested.alternatives) > 1


def test_a_suggested_rewrite_gets_the_same_rule_edits_as_the_variants(writer, chat_server):
    chat_server.rewrites = {BOOK: [BOOK.replace("put", "placed")]}
    rewriter = engine.RewriteEngine(RewriteOptions(paraphrase="any", server=chat_server.url))
    (sentence,) = rewriter.stream_suggestions(Draft("draft", BOOK), writer.goal)
    assert sentence.alternatives[0].startswith("He placed the book on the table")
