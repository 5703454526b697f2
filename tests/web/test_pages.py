"""Each job in Chromium, from upload to download."""

import json
import re
import zipfile

import docx
import pytest
from playwright.sync_api import expect

from quillprint import explore
from quillprint.web.menu import PAGES

SCRIPT = "<script>window.ran=1</script><img src=x onerror=window.ran=1>'\""
NAME = "<img src=x onerror=window.ran=1>.txt"


def download_and_reproduce(tab, cli):
    """Download the result, and assert that the page's command reproduces it."""
    result = json.loads(tab.download("result.json").read_text("utf-8"))
    status, out, err = cli(*tab.unpack_command(), "--json")
    assert status == 0, err
    reproduced = json.loads(out)
    for key in result.keys() - {"signature", "notices", "name"}:
        assert reproduced[key] == result[key], key
    return result


def test_home_leads_to_an_example_by_keyboard(new_tab):
    tab = new_tab()
    tab.check_accessibility()
    for _ in range(40):
        tab.page.keyboard.press("Tab")
        if tab.page.evaluate("document.activeElement.dataset.example") == "decompose":
            break
    tab.page.keyboard.press("Enter")
    tab.wait_for_result()
    expect(tab.page.locator("h1")).to_contain_text("merged.txt")
    expect(tab.open().page.locator(".history li").first).to_contain_text("merged.txt")


@pytest.mark.parametrize("name", PAGES)
def test_every_example_fills_its_form_and_starts(client, name):
    run = client.post(f"{name}/example").json()
    client.post(f"runs/{run['id']}/cancel")
    page = client.get(run["address"]).text
    filled = re.findall(r'name="(\w+)" value="\w+" data-corpus-id', page)
    assert set(filled) >= {
        field.name for field in PAGES[name].inputs if PAGES[name].is_required(field)
    }


def test_corpus(new_tab, small_corpus, cli):
    tab = new_tab("corpus")
    tab.add_files("source", small_corpus / "known")
    expect(tab.page.locator(".summary")).to_contain_text("12 texts by 4 authors")
    tab.page.get_by_label("Name of Bush").fill("G. W. Bush")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_label("Name of G. W. Bush")).to_be_visible()
    tab.page.reload()
    tab.page.click(".document-list summary")
    tab.page.get_by_label("Author of Obama/2010.txt").fill("A speechwriter")
    tab.page.get_by_label("Leave out Reagan/1982.txt").check()
    tab.check_accessibility()
    tab.run_job("Take the inventory")
    tab.check_accessibility()
    authors = {
        item["author"]: item["documents"] for item in download_and_reproduce(tab, cli)["authors"]
    }
    assert authors == {"G. W. Bush": 3, "Clinton": 3, "Obama": 2, "A speechwriter": 1, "Reagan": 2}
    tab.page.click(".result-actions a:text('Attribute')")
    expect(tab.get_input_field("known")).to_contain_text("11 texts by 5 authors")


def test_attribute(new_tab, small_corpus, cli):
    tab = new_tab("attribute")
    tab.add_files("known", small_corpus / "known")
    tab.paste_text("questioned", (small_corpus / "questioned/1997.txt").read_text("utf-8"))
    tab.check_accessibility()
    tab.run_job("Compare")
    expect(tab.page.locator(".lead")).to_be_in_viewport()
    tab.check_accessibility()
    assert download_and_reproduce(tab, cli)["results"][0]["ranking"][0]["author"] == "Clinton"
    assert tab.page.locator(".passage mark").count()
    assert "How far to trust this" in tab.download("report.html").read_text("utf-8")


def test_attribute_with_a_closed_set_and_others(new_tab, small_corpus, cli):
    tab = new_tab("attribute")
    for name in ("known", "others"):
        tab.add_files(name, small_corpus / name)
    tab.add_files("questioned", small_corpus / "questioned/1997.txt")
    tab.page.get_by_label("One of the candidates certainly wrote it").check()
    tab.run_job("Compare")
    signature = download_and_reproduce(tab, cli)["signature"]
    assert signature["settings"]["closed_set"]
    assert "others" in signature["inputs"]


def test_verify(new_tab, small_corpus, cli):
    tab = new_tab("verify")
    tab.add_files("known", small_corpus / "known")
    tab.add_files("questioned", small_corpus / "questioned/2013.txt")
    tab.click_button("Weigh the evidence")
    expect(tab.get_input_field("known").get_by_role("alert")).to_contain_text("several")
    tab.page.get_by_label("Whom are you asking about?").select_option("Obama")
    tab.add_files("others", small_corpus / "others")
    tab.run_job("Weigh the evidence")
    tab.check_accessibility()
    result = download_and_reproduce(tab, cli)
    assert result["author"] == "Obama"
    assert result["results"][0]["log10_lr"] > 0


def test_explore(new_tab, small_corpus, cli):
    tab = new_tab("explore")
    for author in ("Obama", "Reagan"):
        tab.add_files("source", small_corpus / "known" / author)
    tab.page.get_by_label("Words to look up").fill("people, of course")
    tab.page.get_by_label("Most frequent words").fill("100")
    tab.run_job("Draw the figures")
    tab.check_accessibility()
    result = download_and_reproduce(tab, cli)
    assert [group["name"] for group in result["groups"]] == ["Obama", "Reagan"]
    assert [item["word"] for item in result["contexts"]] == ["people", "of course"]
    assert "tree.svg" in zipfile.ZipFile(tab.download("figures.zip")).namelist()
    word = result["distinctive"][0]["markers"][0]["word"]
    tab.page.get_by_role("button", name=word, exact=True).first.click()
    dialog = tab.page.get_by_role("dialog", name=word)
    expect(dialog).to_be_visible()
    (expected,) = explore(tab.directory / "source.jsonl", words=[word], mfw=100).contexts
    assert dialog.locator(".contexts p").all_text_contents() == [
        line.before + line.match + line.after for line in expected.lines
    ]
    for width in (360, 1280):
        tab.page.set_viewport_size({"width": width, "height": 800})
        assert dialog.evaluate("element => element.scrollWidth <= element.clientWidth")
    tab.check_accessibility()
    tab.click_button("Close")
    expect(dialog).to_be_hidden()


def test_imitate(new_tab, small_corpus, cli):
    tab = new_tab("imitate")
    tab.add_files("source", small_corpus / "known")
    tab.page.get_by_role("checkbox", name="Reagan").check()
    tab.page.get_by_role("checkbox", name="Bush").check()
    tab.page.get_by_label("parts of Reagan").fill("3")
    tab.page.get_by_label("Begin with").fill("We")
    tab.page.get_by_label("Manner of writing").select_option("markov")
    tab.run_job("Write")
    tab.page.click("#form-toggle summary")
    tab.check_accessibility()
    expect(tab.page.locator("#similarity")).to_contain_text("Reagan (imitated)")
    result = download_and_reproduce(tab, cli)
    assert result["signature"]["settings"]["author"] == {"Bush": 0.25, "Reagan": 0.75}
    lines = tab.download("imitation.txt").read_text("utf-8").splitlines()
    assert lines == result["texts"]
    assert all(line.startswith("We") for line in lines)
    tab.run_job("Write something new")
    assert tab.download("imitation.txt").read_text("utf-8").splitlines() != lines


def test_decompose(new_tab, small_corpus, tmp_path, cli):
    document = docx.Document()
    for paragraph in re.split("\n+", (small_corpus / "merged.txt").read_text("utf-8").strip()):
        document.add_paragraph(paragraph)
    document.save(tmp_path / "joint work.docx")
    tab = new_tab("decompose")
    tab.add_files("document", tmp_path / "joint work.docx")
    tab.run_job("Analyse the document")
    tab.run_job("3")
    tab.check_accessibility()
    expect(tab.page.locator("[aria-pressed=true]")).to_have_text("3")
    expect(tab.page.locator(".seam").first).to_contain_text("The style changes")
    assert download_and_reproduce(tab, cli)["authors"] == 3
    marked = tab.download("marked.docx")
    assert [p.text for p in docx.Document(marked).paragraphs] == [
        p.text for p in document.paragraphs
    ]
    assert b"The style changes here" in zipfile.ZipFile(marked).read("word/comments.xml")
    assert "hand-3.txt" in zipfile.ZipFile(tab.download("hands.zip")).namelist()


def test_an_error_is_shown_beside_its_field_and_loses_nothing(
    new_tab, small_corpus, tmp_path, console
):
    tab = new_tab("imitate")
    tab.page.get_by_label("Use the word").fill("xylophone")
    tab.page.get_by_label("Manner of writing").select_option("markov")
    tab.click_button("Write")
    expect(tab.get_input_field("source").get_by_role("alert")).to_contain_text("Choose a file")
    (tmp_path / "old.doc").write_bytes(b"x")
    tab.add_files("source", tmp_path / "old.doc")
    expect(tab.get_input_field("source").get_by_role("alert")).to_contain_text("save as .docx")
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(200_000_001)
    tab.get_input_field("source").locator("[data-picker=files]").set_input_files(
        tmp_path / "huge.txt"
    )
    expect(tab.get_input_field("source").get_by_role("alert")).to_contain_text("limit of 200 MB")
    assert [error for error in console if "status of 400" not in error] == []
    console.clear()
    tab.add_files("source", small_corpus / "known/Obama")
    tab.click_button("Write")
    expect(tab.page.locator("form .error")).to_contain_text("xylophone")
    tab.check_accessibility()
    expect(tab.page.get_by_label("Use the word")).to_have_value("xylophone")
    tab.page.get_by_label("Use the word").fill("")
    tab.page.locator("[name=n]").fill("40")  # ten sentences can be too few words to rank
    tab.run_job("Write")
    expect(tab.page.locator("#similarity")).to_contain_text("The author’s rank")


def test_two_tabs_share_texts_and_do_not_disturb_each_other(new_tab, demo_corpus):
    first = new_tab("explore")
    first.add_files("source", demo_corpus / "known")
    first.page.get_by_label("Words to look up").fill("freedom")
    second = new_tab("corpus")
    second.click_button("24 texts by 4 authors")
    second.page.get_by_label("Name of Obama").fill("Someone else")
    second.run_job("Take the inventory")
    expect(second.page.locator("main")).to_contain_text("Someone else")
    # The job is short, so Cancel is pressed from inside the page, the moment that it shows.
    first.page.evaluate(
        """() => new MutationObserver(() => {
            const cancel = document.querySelector("#cancel");
            if (cancel.checkVisibility()) cancel.click();
        }).observe(document.querySelector("#progress"), { attributeFilter: ["hidden"] })"""
    )
    first.click_button("Draw the figures")
    expect(first.page.locator("#start .error")).to_contain_text("Cancelled")
    first.page.reload()
    expect(first.page.get_by_label("Name of Obama")).to_be_visible()
    expect(first.page.get_by_label("Words to look up")).to_have_value("freedom")


def test_jobs_that_run_together_give_what_they_give_alone(client, small_corpus):
    def upload_authors(field_path, *directories):
        paths = [path for name in directories for path in (small_corpus / "known" / name).iterdir()]
        return client.upload(
            field_path, [(f"{path.parent.name}/{path.name}", path.read_bytes()) for path in paths]
        )

    pairs = [("Bush", "Obama"), ("Clinton", "Reagan")]
    questioned = client.upload(
        "attribute/questioned", text=(small_corpus / "draft.txt").read_text("utf-8")
    )
    known = [upload_authors("attribute/known", *pair) for pair in pairs]
    runs = [client.start_run("attribute", known=item, questioned=questioned) for item in known]
    for pair, run in zip(pairs, runs, strict=True):
        assert client.wait_for_run(run)["state"] == "done"
        alone = client.run_job(
            "attribute", known=upload_authors("attribute/known", *pair), questioned=questioned
        )
        assert client.get(f"runs/{run['id']}/result.json").json() == alone


def test_markup_in_texts_authors_and_names_stays_text(new_tab, small_corpus):
    tab = new_tab("attribute")
    tab.add_files("known", small_corpus / "known")
    tab.page.get_by_label("Name of Clinton").fill(f"</main>{SCRIPT}")
    excerpt = (small_corpus / "questioned/1997.txt").read_text("utf-8")[:900]
    text = f"{SCRIPT} {excerpt} </style>{SCRIPT}"
    drop = """(field, [name, text]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], name));
      field.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    tab.get_input_field("questioned").evaluate(drop, [NAME, text])
    expect(tab.get_input_field("questioned")).to_contain_text(NAME)
    tab.run_job("Compare")
    expect(tab.page.locator("h1")).to_have_text(f"Who wrote {NAME}?")
    expect(tab.page.locator(".bars")).to_contain_text(f"</main>{SCRIPT}")
    for _ in ("the result", "the first page"):
        assert tab.page.locator("main script, main img").count() == 0
        assert tab.page.evaluate("window.ran") is None
        tab.open()


def test_a_copy_of_a_known_text_is_flagged_beside_the_verdict(new_tab, small_corpus):
    for job, button in (("verify", "Weigh the evidence"), ("attribute", "Compare")):
        tab = new_tab(job)
        tab.add_files("known", small_corpus / ("known/Obama" if job == "verify" else "known"))
        tab.add_files("questioned", small_corpus / "known/Obama/2010.txt")
        if job == "verify":
            tab.add_files("others", small_corpus / "others")
        tab.run_job(button)
        expect(tab.page.locator("#result").get_by_text("Obama/2010.txt").first).to_be_in_viewport()


def test_one_other_writer_is_refused(new_tab, small_corpus, demo_corpus):
    tab = new_tab("verify")
    tab.drop_paths("known", small_corpus / "known/Obama")
    tab.drop_paths("questioned", small_corpus / "questioned/2013.txt")
    tab.drop_paths("others", demo_corpus / "known/Reagan")
    tab.click_button("Weigh the evidence")
    expect(tab.page.locator("form .error")).to_contain_text("two", timeout=20_000)


def test_back_restores_the_form_and_home_tells_runs_apart(new_tab, small_corpus):
    tab = new_tab("attribute")
    tab.add_files("known", small_corpus / "known")
    tab.page.get_by_label("One of the candidates certainly wrote it").check()
    leads = {}
    for name in ("1997.txt", "2013.txt"):
        tab.add_files("questioned", small_corpus / "questioned" / name)
        tab.run_job("Compare")
        leads[name] = " ".join(tab.page.inner_text(".lead").split())
        tab.page.go_back()
        expect(tab.page.locator("h1")).to_have_text("Who wrote this?")
        expect(tab.get_input_field("known")).to_contain_text("12 texts by 4 authors")
        expect(tab.get_input_field("questioned").locator(".summary")).to_contain_text(name)
        expect(tab.page.get_by_label("One of the candidates certainly wrote it")).to_be_checked()
        tab.click_button("Remove", tab.get_input_field("questioned"))
        expect(tab.get_input_field("questioned").locator(".summary")).to_have_count(0)
    runs = tab.open().page.locator(".history li")
    for index, name in enumerate(reversed(leads)):
        expect(runs.nth(index).get_by_role("link")).to_contain_text(name)
        expect(runs.nth(index)).to_contain_text(leads[name][:150])
        expect(runs.nth(index)).to_contain_text("certainly wrote it: yes")
    tab.check_accessibility()


def test_posts_have_a_count_and_a_length(new_tab, small_corpus, cli):
    tab = new_tab("imitate")
    tab.add_files("source", small_corpus / "known/Reagan")
    tab.page.locator("[name=model]").select_option("markov")
    tab.page.get_by_label("Number of sentences or posts").fill("7")
    tab.page.get_by_label("Maximum characters").fill("90")
    tab.run_job("Write")
    texts = download_and_reproduce(tab, cli)["texts"]
    assert len(set(texts)) == 7
    assert max(map(len, texts)) <= 90


def test_a_chat_with_keywords_gives_new_posts_or_the_reason(new_tab, small_corpus, tmp_path, cli):
    paths = sorted((small_corpus / "known/Reagan").iterdir())
    messages = " ".join(" ".join(path.read_text("utf-8").split()) for path in paths).split(". ")
    lines = [f"13/01/2024, 10:00 - Ann: {message}.\n" for message in messages]
    lines += [f"13/01/2024, 10:0{n} - Ben: I practise the xylophone at {n}.\n" for n in range(5)]
    (tmp_path / "chat.txt").write_text("".join(lines), "utf-8")
    tab = new_tab("imitate")
    tab.add_files("source", tmp_path / "chat.txt")
    tab.page.get_by_role("checkbox", name="Ann", exact=True).check()
    tab.page.locator("[name=keyword]").fill("xylophone")
    tab.click_button("Write")
    expect(tab.page.locator("form .error")).to_contain_text("this speaker never uses it")
    tab.page.locator("[name=keyword]").fill("government, the")
    tab.page.locator("[name=opening]").fill("We")
    tab.page.locator("[name=n]").fill("15")
    tab.run_job("Write")
    texts = download_and_reproduce(tab, cli)["texts"]
    assert len(set(texts) - {f"{message}." for message in messages}) == len(texts) > 0
    for text in texts:
        assert text.startswith("We")
        assert {"government", "the"} <= set(re.findall(r"\w+", text.lower()))
    assert len(texts) == 15 or "15" in " ".join(tab.page.locator(".caveat").all_inner_texts())


@pytest.mark.parametrize("word_count", [120, 1400])
def test_an_undivided_document_has_no_coloured_copy(new_tab, small_corpus, tmp_path, word_count):
    words = (small_corpus / "questioned/1997.txt").read_text("utf-8").split()
    document = docx.Document()
    document.add_paragraph(" ".join(words[:word_count]))
    document.save(tmp_path / "single.docx")
    tab = new_tab("decompose")
    tab.add_files("document", tmp_path / "single.docx")
    tab.run_job("Analyse the document")
    result = json.loads(tab.download("result.json").read_text("utf-8"))
    assert result["seams"] == []
    expect(tab.page.locator("#downloads")).not_to_contain_text("coloured", ignore_case=True)
    marked_copy = tab.page.get_by_role("button", name="unusual passages")
    assert marked_copy.count() == bool(result["outliers"]) == (result["verdict"] != "too_short")
