import pytest

from quillprint import decompose
from quillprint.corpus.documents import Document
from quillprint.decomposition.constants import load_constants
from quillprint.decomposition.document.segments import segment_document
from quillprint.decomposition.explanations.verdicts import explain_uncertainty
from quillprint.decomposition.screening.alternatives import ALTERNATIVES
from quillprint.decomposition.screening.pair_scores import compute_pair_statistics


def measure_pairs(paragraphs):
    return compute_pair_statistics(segment_document(Document("text", "\n\n".join(paragraphs))))


@pytest.mark.parametrize("start", [10, 20, 30])
def test_a_compilation_by_many_authors_is_not_cleared(load_paragraphs, start):
    presidents = ("Madison", "Reagan", "Polk", "Truman", "Grant", "Obama", "Taft", "Nixon")
    paragraphs = [text for name in presidents for text in load_paragraphs(name)[start : start + 5]]
    assert decompose("\n\n".join(paragraphs)).verdict != "one_hand"
    address = load_paragraphs("Obama", 2014)[:40]
    assert measure_pairs(paragraphs).adjacency_gap > measure_pairs(address).adjacency_gap


@pytest.mark.parametrize(
    "presidents",
    [("Madison", "Monroe"), ("Hayes", "Arthur"), ("Harding", "Hoover"), ("Clinton", "Obama")],
)
def test_an_article_by_two_contemporaries_is_not_cleared(load_paragraphs, presidents):
    result = decompose("\n\n".join(p for name in presidents for p in load_paragraphs(name)[2:22]))
    assert result.verdict != "one_hand"


def test_the_weakest_split_is_lower_between_two_authors(load_paragraphs, distinct_halves):
    joined = measure_pairs(distinct_halves[0] + distinct_halves[1])
    assert joined.weakest_split < measure_pairs(load_paragraphs("Obama", 2014)[:20]).weakest_split


def test_dissimilar_parts_withhold_one_hand(load_paragraphs, monkeypatch):
    texts = ("\n\n".join(load_paragraphs("Obama", year)[:20]) for year in range(2010, 2017))
    text = next(text for text in texts if decompose(text).verdict == "one_hand")
    monkeypatch.setitem(load_constants()["cleared_essay"], "min_weakest_split", 2.0)
    result = decompose(text)
    assert (result.verdict, result.authors) == ("uncertain", 1)
    assert result.explanation == explain_uncertainty("low_similarity")


def test_one_sentence_has_no_pair_statistics():
    assert measure_pairs(["It rained all day."]) is None


@pytest.mark.parametrize("reason", [*ALTERNATIVES, "unmeasured", "few_words", "unlike_samples"])
def test_an_uncertain_verdict_says_what_would_settle_it(reason):
    assert "To settle it" in explain_uncertainty(reason)
    assert "`known`" not in explain_uncertainty(reason, has_samples=True)


def test_samples_are_not_requested_again(load_paragraphs):
    text = " ".join(" ".join(load_paragraphs("Obama", 2013)).split()[:600])
    text = text.replace(".", "").replace("?", "").replace("!", "")
    known = {"Obama": "\n\n".join(load_paragraphs("Obama", 2010))}
    assert "`known`" in decompose(text).explanation
    result = decompose(text, known=known)
    assert result.verdict == "uncertain"
    assert "more samples" in result.explanation


def test_confidences_are_said_to_assume_the_given_author_count(load_paragraphs):
    result = decompose("\n\n".join(load_paragraphs("Obama", 2013)[:20]), authors=2)
    assert "confidence assumes that number" in result.explanation
    (notice,) = (item for item in result.notices if item.code == "similar_hands")
    assert "assume 2 writers" in notice
