import pytest

from quillprint.decomposition.decompose import decompose


@pytest.fixture(scope="module")
def known(load_paragraphs):
    years_by_name = {
        "Coolidge": (1923, 1924, 1926),
        "Obama": (2010, 2011, 2012),
        "Reagan": (1982, 1984, 1986),
    }
    return {
        name: ["\n\n".join(load_paragraphs(name, year)) for year in years]
        for name, years in years_by_name.items()
    }


@pytest.fixture(scope="module")
def text(load_paragraphs, distinct_halves):
    """Two authors who are too similar to be separated without samples."""
    return "\n\n".join(load_paragraphs("Coolidge", 1925)[2:12] + distinct_halves[1])


def get_names(result):
    return [hand.name or hand.resembles for hand in result.hands]


def test_both_clusters_are_named(text, known, distinct_halves):
    result = decompose(text, known=known)
    assert get_names(result) == ["Coolidge", "Obama"]
    assert [change.offset for change in result.seams] == [text.index(distinct_halves[1][0])]
    assert "known" in result.signature.inputs


def test_an_unknown_author_gets_no_name(known, distinct_halves):
    text = "\n\n".join(distinct_halves[0] + distinct_halves[1])
    assert get_names(decompose(text, known=known)) == [None, "Obama"]


def test_with_one_known_author_a_cluster_can_only_resemble_them(text, known):
    result = decompose(text, authors=2, known={"Coolidge": known["Coolidge"]})
    assert [hand.label for hand in result.hands] == ["Hand 1 (resembles Coolidge)", "Hand 2"]


def test_an_unknown_author_between_two_known_authors_is_neither_split_nor_named(
    load_paragraphs, known
):
    result = decompose("\n\n".join(load_paragraphs("Clinton", 1998)[:25]), known=known)
    assert [hand.name for hand in result.hands] == [None]


def test_one_author_is_one_named_cluster(load_paragraphs, known):
    result = decompose("\n\n".join(load_paragraphs("Obama", 2015)[:20]), known=known)
    assert (result.authors, get_names(result)) == (1, ["Obama"])


def test_the_summary_says_when_no_known_author_matches(cli, load_paragraphs, known, tmp_path):
    (tmp_path / "essay.txt").write_text("\n\n".join(load_paragraphs("Madison")[:10]), "utf-8")
    (tmp_path / "known/Obama").mkdir(parents=True)
    (tmp_path / "known/Obama/address.txt").write_text(known["Obama"][0], "utf-8")
    _, output, _ = cli("decompose", tmp_path / "essay.txt", "--known", tmp_path / "known")
    assert "The whole text differs in style from the samples by Obama" in " ".join(output.split())
