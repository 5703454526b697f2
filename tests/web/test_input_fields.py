"""Adding and correcting texts, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

from quillprint import inventory, read_corpus

PHONE_NUMBERS = ("+44 7700 900123", "+44 7700 900456")


def write_texts(directory, names):
    for name in names:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(f"A well-known text, called {name}.", "utf-8")
    return directory


def run_inventory(tab):
    tab.run_job("Take the inventory")
    return json.loads(tab.download("result.json").read_text("utf-8"))


def list_labels(tab):
    return [(item["id"], item["author"]) for item in run_inventory(tab)["documents"]]


@pytest.mark.parametrize(
    ("pattern", "drops"),
    [
        ("federalist_{}.txt", [["."]]),
        ("federalist_{}.txt", [["Hamilton", "Madison"]]),
        ("federalist_{}.txt", [["Hamilton"], ["Madison"]]),
        ("essays/{}.txt", [["Hamilton"], ["Madison"]]),
        ("{}.txt", [["Hamilton"], ["Madison"]]),
    ],
)
def test_dropped_directories_give_the_authors_of_the_command_line(
    new_tab, tmp_path, pattern, drops
):
    names = [f"{author}/{pattern.format(n)}" for author in ("Hamilton", "Madison") for n in "12"]
    directory = write_texts(tmp_path / "papers", names)
    tab = new_tab("corpus")
    for dropped_names in drops:
        tab.drop_paths("source", *(directory / name for name in dropped_names))
    assert list_labels(tab) == [(item.id, item.author) for item in read_corpus(directory).documents]


def test_a_dropped_directory_of_over_a_hundred_files_is_read_whole(new_tab, tmp_path):
    tab = new_tab("corpus")  # the browser lists a directory in batches of 100
    tab.drop_paths("source", write_texts(tmp_path / "Åse", [f"{n}.txt" for n in range(130)]))
    expect(tab.page.locator(".summary")).to_contain_text("130 texts by Åse")


def test_ambiguous_directories_can_name_the_authors(new_tab, tmp_path):
    tab = new_tab("corpus")
    for author in ("Ann", "Ben"):
        tab.drop_paths("source", write_texts(tmp_path / author, ["essay_1.txt", "letter_1.txt"]))
    expect(tab.page.get_by_label("Name of essay")).to_be_visible()
    tab.click_button("Use the folders’ names instead: Ann, Ben")
    expect(tab.page.get_by_label("Name of Ann")).to_be_visible()
    assert [author for _, author in list_labels(tab)] == ["Ann", "Ann", "Ben", "Ben"]


def test_a_corrected_author_is_not_relabelled_by_a_later_drop(new_tab, tmp_path):
    tab = new_tab("corpus")
    tab.drop_paths("source", write_texts(tmp_path / "new", ["essay_1.txt", "essay_2.txt"]))
    tab.page.get_by_label("Name of essay").fill("Ann")
    tab.drop_paths("source", write_texts(tmp_path / "Ben", ["essay_3.txt"]))
    assert [author for _, author in list_labels(tab)] == ["Ann", "Ann", "Ben"]


def test_corrections_on_a_result_survive_a_reload_and_a_link(new_tab, tmp_path):
    tab = new_tab("corpus")
    tab.add_files("source", write_texts(tmp_path / "all", ["Ann_1.txt", "Ben_1.txt"]))
    run_inventory(tab)
    expect(tab.page.locator("#outdated")).to_be_hidden()
    tab.page.click("#form-toggle > summary")
    tab.page.get_by_label("Name of Ann").fill("Anna")
    tab.click_button("Save the corrections")
    expect(tab.page.locator("#outdated")).to_be_visible()
    tab.page.reload()
    expect(tab.page.locator("#outdated")).to_be_visible()
    tab.page.get_by_label("Name of Ben").fill("Benjamin")  # not saved
    tab.page.click(".result-actions a:text('Attribute')")
    for name in ("Anna", "Benjamin"):
        expect(tab.get_input_field("known").get_by_label(f"Name of {name}")).to_be_visible()
    tab.page.go_back()
    tab.run_job("Run it again with the changes")
    expect(tab.page.locator("#outdated")).to_be_hidden()
    expect(tab.page.get_by_role("cell", name="Benjamin").first).to_be_visible()


def test_the_field_and_the_inventory_agree_on_words_and_unlabelled_texts(new_tab, tmp_path):
    directory = write_texts(tmp_path / "papers", [f"{n}.txt" for n in range(5)])
    (tmp_path / "authors.csv").write_text("file,author\n3.txt,John Jay\n")
    tab = new_tab("corpus")
    tab.add_files("source", directory)
    tab.page.locator("[data-picker=table]").set_input_files(tmp_path / "authors.csv")
    expected = f"5 texts (1 by John Jay, 4 unlabelled), {inventory(directory).words} words"
    expect(tab.page.locator(".summary strong")).to_have_text(expected)
    run_inventory(tab)
    expect(tab.page.locator(".lead")).to_have_text(f"{expected}.")


def test_the_text_of_a_closed_paste_box_is_not_used(new_tab, tmp_path):
    tab = new_tab("corpus")
    tab.add_files("source", write_texts(tmp_path, ["Ann_1.txt"]) / "Ann_1.txt")
    tab.paste_text("source", "This text is hidden.")
    tab.click_button("Paste text")
    assert list_labels(tab) == [("Ann_1.txt", "Ann")]


def test_the_chosen_author_follows_a_rename(new_tab, small_corpus):
    tab = new_tab("verify")
    tab.drop_paths("known", small_corpus / "known")
    tab.drop_paths("questioned", small_corpus / "questioned/2013.txt")
    tab.page.get_by_label("Whom are you asking about?").select_option("Obama")
    tab.page.get_by_label("Name of Obama").fill("B. Obama")  # not saved
    tab.run_job("Weigh the evidence")
    expect(tab.page.locator("h1")).to_contain_text("B. Obama")


def test_a_blend_follows_a_rename_when_another_author_takes_the_name(new_tab, tmp_path):
    tab = new_tab("imitate")
    tab.drop_paths("source", write_texts(tmp_path / "all", ["Ann_1.txt", "Ben_1.txt", "Cy_1.txt"]))
    tab.page.get_by_role("checkbox", name="Ben", exact=True).check()
    tab.page.get_by_label("parts of Ben").fill("3")
    tab.page.get_by_label("Name of Ben").fill("Dee")
    tab.page.get_by_label("Name of Ann").fill("Ben")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("checkbox", name="Dee", exact=True)).to_be_checked()
    expect(tab.page.get_by_role("checkbox", name="Ben", exact=True)).not_to_be_checked()
    expect(tab.page.get_by_label("parts of Dee")).to_have_value("3")


def test_senders_phone_numbers_are_masked(new_tab, small_corpus, tmp_path):
    sentences = (small_corpus / "questioned/1997.txt").read_text("utf-8").replace("\n", " ")
    path = tmp_path / f"WhatsApp Chat with {PHONE_NUMBERS[0]}.txt"
    lines = (
        f"13/01/2024, 10:{index % 60:02} - {PHONE_NUMBERS[index % 2]}: {sentence}.\n"
        for index, sentence in enumerate(sentences.split(". "))
    )
    path.write_text("".join(lines), "utf-8")
    tab = new_tab("imitate")
    tab.add_files("source", path)
    tab.page.get_by_role("checkbox", name="Sender 2").check()
    assert "7700" not in tab.page.content()
    tab.page.locator("[name=n]").fill("2")
    tab.run_job("Write")
    expect(tab.page.locator("h1")).to_contain_text("Sender 2")
    assert "7700" not in tab.page.content()
    assert "7700" not in tab.open().page.locator(".history li").first.inner_html()


def test_setting_the_encoding_reads_the_last_upload_again(new_tab, tmp_path, console):
    path = tmp_path / "Ann_1.txt"
    path.write_text("My naïve résumé.", "cp1252")
    tab = new_tab("corpus")
    tab.add_files("source", path)
    expect(tab.get_input_field("source").get_by_role("alert")).to_contain_text("“Text encoding”")
    assert [error for error in console if "status of 400" not in error] == []
    console.clear()
    for encoding, expected in (("windows-1251", "naпve"), ("windows-1252", "naïve")):
        tab.page.get_by_label("Text encoding").fill(encoding)
        tab.page.keyboard.press("Tab")
        expect(tab.get_input_field("source").locator("blockquote")).to_contain_text(expected)
    expect(tab.get_input_field("source")).to_contain_text("Ann_1.txt by Ann, 3 words")
