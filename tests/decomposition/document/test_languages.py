import pytest

from quillprint import decompose
from quillprint.corpus.documents import Document
from quillprint.decomposition.document.languages import find_mixed_languages
from quillprint.decomposition.document.segments import segment_document

GERMAN = (
    "Der Zug war nicht pünktlich, und ich saß mit den anderen auf der Bank vor dem Bahnhof. "
    "Es ist auch eine Frage der Geduld, sagte sie zu dem Mann, der sich von uns entfernte. "
)
FRENCH = (
    "Le train est arrivé dans la nuit, et je ne savais pas que la ville était si petite. "
    "Elle a pris une chambre pour les enfants, qui dormaient au fond du couloir. "
)


def find_languages(paragraphs):
    return find_mixed_languages(segment_document(Document("text", "\n\n".join(paragraphs))))


def test_an_english_text_with_a_german_part_gets_a_notice_and_no_error_rates(load_paragraphs):
    paragraphs = [*load_paragraphs("Coolidge", 1925)[2:14], *[GERMAN * 3] * 3]
    result = decompose("\n\n".join(paragraphs))
    (notice,) = result.notices
    assert notice.code == "mixed_languages" and "(en, de)" in notice
    assert result.verdict != "one_hand" and result.miss_rate is None


def test_two_other_languages_are_found():
    assert find_languages([FRENCH * 4] * 6 + [GERMAN * 4] * 3) == ["fr", "de"]


@pytest.mark.parametrize("president", ["Madison", "Coolidge", "Obama"])
def test_one_foreign_sentence_is_not_a_mixture(load_paragraphs, president):
    paragraphs = load_paragraphs(president)[:12]
    paragraphs[5] += " " + FRENCH.split(". ")[0] + "."
    assert find_languages(paragraphs) == []


def test_one_other_language_is_not_a_mixture():
    assert find_languages([GERMAN * 4] * 8) == []
