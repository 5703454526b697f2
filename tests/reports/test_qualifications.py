"""What limits a verdict is shown beside it, in the terminal and in HTML."""

import lxml.html
import pytest
from rich.console import Console

from quillprint import attribute, train_attributor, verify
from quillprint.corpus.demo import KNOWN_YEARS, load_address
from quillprint.reports import attribution, verification

KNOWN = {
    name: [load_address(year, name)[:9000] for year in years[:3]]
    for name, years in KNOWN_YEARS.items()
}
EARLY_OTHERS = {
    name: [load_address(year, name)[:9000] for year in years]
    for name, years in {
        "Jackson": (1831, 1832),
        "Polk": (1845, 1846),
        "Grant": (1873, 1874),
    }.items()
}
HELD_OUT = load_address(2013, "Obama")[:9000]
GERMAN = (
    "Die Regierung hat in diesem Jahr viel versprochen, aber sie ist mit den Gesetzen nicht weit "
    "gekommen. Es war ein langer Winter, und auch die Bauern warten auf eine Antwort von dem Rat. "
) * 5


@pytest.fixture(scope="module")
def model():
    return train_attributor(KNOWN)


def render_terminal_lines(module, result):
    console = Console(width=400)
    with console.capture() as capture:
        console.print(module.render_terminal(result))
    return capture.get().splitlines()


def parse_report(module, result):
    return lxml.html.fromstring(module.render_html(result))


@pytest.mark.parametrize("text_count", [1, 4])
@pytest.mark.parametrize("module", [attribution, verification])
def test_a_copy_of_a_known_text_is_marked_beside_its_verdict(module, text_count, model):
    texts = [KNOWN["Obama"][0], HELD_OUT, HELD_OUT[:6000], HELD_OUT[3000:]][:text_count]
    is_attribution = module is attribution
    result = attribute(model, texts) if is_attribution else verify(KNOWN, texts, author="Obama")
    (line,) = (line for line in render_terminal_lines(module, result) if "[copy of a" in line)
    assert line.startswith(result.results[0].id)
    page = parse_report(module, result)
    assert "no evidence of authorship" in page.find_class("lead")[0].text_content()
    marked_rows = page.xpath("//tr[contains(., 'copy of a known text')]")
    assert len(marked_rows) == (text_count > 1)


@pytest.mark.parametrize("text_count", [1, 4])
def test_a_withheld_ratio_is_never_shown_as_a_number(text_count):
    texts = [HELD_OUT[index * 500 :] for index in range(text_count)]
    result = verify(KNOWN["Obama"], texts, others=EARLY_OTHERS)
    assert {item["log10_lr"] for item in result.to_dict()["results"]} == {0}
    page = parse_report(verification, result)
    terminal = " ".join(render_terminal_lines(verification, result))
    for output in (terminal, page.find(".//main").text_content()):
        assert "withheld" in output
        assert "0.00" not in output
    assert "[few other writers" in terminal
    assert "only 3 other writers" in page.find(".//header").text_content()
    assert not page.xpath("//svg")


@pytest.mark.parametrize("closed_set", [False, True])
def test_a_text_in_another_language_gets_no_author(closed_set, model):
    headlines = "Jobs, taxes, energy: Congress must act now. " * 20
    result = attribute(model, [GERMAN, HELD_OUT, headlines, GERMAN[:400]], closed_set=closed_set)
    assert result.results[0].verdict == "uncertain"
    (notice,) = (item for item in result.notices if item.code == "questioned_language_differs")
    assert [item.id in notice for item in result.results] == [True, False, False, True]
    row = next(line for line in render_terminal_lines(attribution, result) if "[another" in line)
    assert not any(name in row for name in KNOWN)
    page = parse_report(attribution, result)
    assert "closest to" not in page.find_class("card")[0].text_content()


def test_an_english_text_gets_no_author_among_candidates_of_an_unlisted_language():
    cipher = str.maketrans("aeiouthn", "eiouakzm")
    known = {name: [text.translate(cipher) for text in texts] for name, texts in KNOWN.items()}
    result = attribute(known, [HELD_OUT, HELD_OUT.translate(cipher)], closed_set=True)
    assert result.results[0].author is None
    assert ["not in the language" in item.explanation for item in result.results] == [True, False]


def test_a_text_in_another_language_gets_no_ratio():
    result = verify(KNOWN, [GERMAN, HELD_OUT], author="Obama")
    assert [item.is_withheld for item in result.results] == [True, False]
    assert result.results[0].verdict == "uncertain"
    assert "questioned_language_differs" in {notice.code for notice in result.notices}
