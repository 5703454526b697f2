"""Scores, alternatives, reports, reloading and forgetting, in Chromium."""

import json
import re

from playwright.sync_api import expect


def read_addresses(directory, prefix=""):
    return [
        (prefix + path.relative_to(directory).as_posix(), path.read_bytes())
        for path in sorted(directory.rglob("*.txt"))
    ]


def get_summary(page):
    page.wait_for_scores()
    return page.list_texts("#scores .verdict")[0]


def download_result(page):
    return json.loads(page.download("result.json").read_text("utf-8"))["results"][0]


def test_scores_and_alternatives_lead_to_a_report_and_a_command(
    open_in_chromium, small_corpus, cli
):
    inputs = {"mine": read_addresses(small_corpus / "known/Obama")}
    inputs["others"] = read_addresses(small_corpus / "others", "others/")
    page = open_in_chromium("draft.txt", (small_corpus / "draft.txt").read_bytes(), **inputs)
    assert "rank you first" in page.wait_for_scores()
    assert "Next:" in page.wait_for_scores()
    assert "Congress" in page.list_texts("#draft-text .s3")
    page.wait_until('document.querySelector("#sentence-list .suggestion")')
    page.tab.check_accessibility()

    leads, sentences = page.list_texts(".lead-score"), page.list_texts("#sentence-list blockquote")
    page.click("#sentence-list [value=accepted]")
    assert "Last change" in page.wait_for_scores()
    assert page.list_texts(".lead-score") != leads
    assert page.list_texts("#sentence-list blockquote") != sentences
    page.click("#sentence-list .select")
    page.type("A plain sentence.")
    page.click("#accept-all")
    assert "open" not in page.get_counts()
    summary = get_summary(page)
    page.tab.check_accessibility()

    text, result = page.get_text(), download_result(page)
    assert result["text"] == text
    assert {"typed", "paraphrase"} < {edit["kind"] for edit in result["edits"]}
    assert [f"{rank['score']:+.2f}" for rank in result["after"]] == page.list_texts(".lead-score")
    assert summary in page.download("report.html").read_text("utf-8")
    assert cli(*page.tab.unpack_command())[0] == 0
    assert (page.tab.directory / "disguised.txt").read_text("utf-8") == text


def test_the_report_scores_a_draft_that_grew_past_the_minimum(open_in_chromium, small_corpus):
    words = (small_corpus / "draft.txt").read_text("utf-8").split()
    page = open_in_chromium("draft.txt", " ".join([*words[:80], "THE END."]).encode())
    assert "no sign of safety" in page.wait_for_scores()
    page.move_cursor_after("THE END.")
    page.tab.page.keyboard.insert_text(" ".join(["", *words[80:160]]))
    summary = get_summary(page)
    assert "no sign of safety" not in summary
    assert summary in page.download("report.html").read_text("utf-8")
    page.move_cursor_after("THE END.")
    page.press("Control+a")
    page.press("Delete")
    assert "no sign of safety" in page.wait_for_scores()
    assert download_result(page)["text"] == ""


def test_a_spelling_conversion_is_one_suggestion(open_in_chromium):
    mine = [("mine.txt", b"I saw the colour of the harbour, and my neighbour did not. " * 250)]
    draft = b"The colour of the harbour was grey, and my neighbour saw it."
    page, words = open_in_chromium("a.txt", draft, mine=mine), ("color", "harbor", "neighbor")
    suggestion = page.tab.page.locator("#suggestion-list li", has_text="spelling convention")
    expect(suggestion).to_have_count(1)
    page.tab.click_button("Accept", suggestion)
    assert all(word in page.get_text() for word in words)
    page.tab.click_button("Reject", suggestion)
    page.click("#accept-all")
    assert not any(word in page.get_text() for word in words)


def test_work_survives_a_reload_and_a_change_of_texts(open_in_chromium, cli):
    page = open_in_chromium("a.md", b"We **can't** go.\n\n- one item\n")
    page.tab.page.on("dialog", lambda dialog: dialog.accept())
    page.move_cursor_after("one item")
    page.press("Enter")
    page.type("two")
    page.wait_for_scores()
    page.tab.page.reload()
    page.wait_for_scores()
    assert page.list_texts("#draft-text li") == ["one item", "two"]
    page.run_command("undo")
    assert page.list_texts("#draft-text li") == ["one item"]
    page.run_command("redo")
    page.tab.check_accessibility()
    assert cli(*page.tab.unpack_command())[0] == 0
    assert (page.tab.directory / "disguised.txt").read_text("utf-8").endswith("one item\n\ntwo")

    page.click("#change-texts")
    page.tab.page.wait_for_selector("#job")
    page.tab.run_job("Open the editor")
    page.wait_for_scores()
    assert page.download("disguised.md").read_text() == "We **can't** go.\n\n- one item\n- two\n"


def test_pasted_content_keeps_its_formatting_only_within_the_document(open_in_chromium):
    page = open_in_chromium("a.md", b"Some **bold** words.\n\nEnd.\n")
    page.select_text("Some", "bold")
    page.press("Control+c")
    page.move_cursor_after("End.")
    page.press("Control+v")
    page.evaluate(
        """html => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/html", html);
          document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        '<p>, <a href="https://jane.example">linked</a></p><h1>Title <img alt="Jane"></h1>',
    )
    assert page.download("disguised.md").read_text() == (
        "Some **bold** words.\n\nEnd.Some **bold**, linked\n\nTitle\n"
    )


def test_forget_clears_every_tab(open_in_chromium, new_tab, client, console):
    page = open_in_chromium("a.txt", b"Quokkas are small.")
    page.move_cursor_after("small")
    page.type(" too")
    page.wait_for_scores()
    home = new_tab()
    home.page.on("dialog", lambda dialog: dialog.accept())
    home.page.click("#forget")
    page.tab.page.wait_for_url(page.tab.address)
    assert "Quokkas" not in page.tab.page.content()

    # A tab of another browser finds out when it is next used.
    page = open_in_chromium("a.txt", b"Quokkas are small.")
    client.post("forget")
    page.evaluate("() => dispatchEvent(new Event('focus'))")
    page.tab.page.wait_for_url(page.tab.address)
    # The editor's first requests may reach the server after it has forgotten the draft.
    assert [error for error in console if "status of 404" not in error] == []
    console.clear()


def test_restyle_opens_the_same_editor(open_in_chromium, small_corpus, cli):
    draft, like = (small_corpus / "draft.txt").read_bytes(), small_corpus / "others/Nixon"
    page = open_in_chromium("a.txt", draft, "restyle", like=read_addresses(like, "Nixon/"))
    assert re.search(r"ranks Nixon \d+ of", page.wait_for_scores())
    lead = float(page.list_texts(".lead-score")[0])
    page.click("#accept-all")
    page.wait_for_scores()
    assert float(page.list_texts(".lead-score")[0]) > lead
    page.tab.check_accessibility()
    assert download_result(page)["text"] == page.get_text()
    assert cli(*page.tab.unpack_command())[0] == 0
    assert (page.tab.directory / "restyled.txt").read_text("utf-8") == page.get_text()
