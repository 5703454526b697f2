import json
import sys

import lxml.html
import numpy as np
import pytest

from quillprint import QuillprintError
from quillprint.corpus.demo import KNOWN_YEARS, load_address
from quillprint.text.tokens import tokenize
from quillprint.verification.verify import verify

YEARS = {
    **KNOWN_YEARS,
    "Truman": (1948, 1949, 1950),
    "Nixon": (1970, 1971, 1972),
    "Ford": (1975, 1976),
}
TEXTS = {
    name: [load_address(year, name)[:9000] for year in years[:3]] for name, years in YEARS.items()
}
OBAMA = TEXTS["Obama"]
OTHERS = {name: texts for name, texts in TEXTS.items() if name != "Obama"}
SAME_AUTHOR, OTHER_AUTHOR = (
    load_address(2013, "Obama")[:9000],
    load_address(1925, "Coolidge")[:9000],
)


@pytest.mark.parametrize("method", ["correlation", "background-cosine", "imposters", "lambdag"])
def test_every_writer_is_told_from_the_three_nearest_in_time(method):
    """All 16 pairs of a known writer and a held-out address, with no pair picked out."""
    years = {"Reagan": 1985, "Clinton": 1997, "Bush": 2005, "Obama": 2013}
    questioned = [load_address(year, name)[:9000] for name, year in years.items()]
    results = [verify(TEXTS, questioned, author=name, method=method) for name in years]
    ratios = np.array([[item.log10_lr for item in result.results] for result in results])
    is_same_author = np.eye(len(years), dtype=bool)
    assert ratios.argmax(axis=0).tolist() == ratios.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert ratios[is_same_author].mean() > 0.2
    assert ratios[~is_same_author].mean() < -0.2
    # Some ratios point the wrong way, but none far enough for a verdict.
    assert ratios[is_same_author].min() > -1
    assert ratios[~is_same_author].max() < 1
    assert all(abs(row).max() < r.trials[0].bound for row, r in zip(ratios, results, strict=True))


def test_each_text_is_tokenized_once(monkeypatch):
    lengths = []

    def record_lengths(texts):
        lengths.extend(map(len, texts))
        return tokenize(texts)

    for name, module in list(sys.modules.items()):
        if name.startswith(
            ("quillprint.verification", "quillprint.features", "quillprint.scoring")
        ):
            monkeypatch.setitem(vars(module), "tokenize", record_lengths)
    verify(TEXTS, [SAME_AUTHOR, OTHER_AUTHOR[:3000]], author="Obama")
    assert len(lengths) == sum(map(len, TEXTS.values())) + 2


def test_the_default_gives_verdicts_in_words():
    same, different = verify(OBAMA, [SAME_AUTHOR, OTHER_AUTHOR], others=OTHERS).results
    assert (same.verdict, different.verdict) == ("same", "different")
    assert "support for the known writer" in same.explanation


def test_a_text_scores_the_same_alone_and_among_others():
    (alone,) = verify(OBAMA, SAME_AUTHOR, others=OTHERS).results
    in_batch = verify(
        OBAMA, [OTHER_AUTHOR, SAME_AUTHOR, SAME_AUTHOR[:900] + " More."], others=OTHERS
    ).results[1]
    assert alone.log10_lr == pytest.approx(in_batch.log10_lr, abs=1e-4)


def test_the_least_similar_passages_include_an_inserted_one():
    inserted = OTHER_AUTHOR[2000:3500]
    (comparison,) = verify(
        OBAMA, f"{SAME_AUTHOR[:4000]}\n\n{inserted}\n\n{SAME_AUTHOR[4000:]}", others=OTHERS
    ).results
    start = comparison.text.index(inserted[20:80])
    least_similar = [p for p in comparison.passages if p.weight < 0]
    assert any(start - 200 < (p.start + p.end) / 2 < start + len(inserted) for p in least_similar)


def test_others_that_repeat_a_known_or_questioned_text_are_dropped_and_named():
    containing_text = f"{load_address(1926, 'Coolidge')}\n\n{SAME_AUTHOR}"
    result = verify(OBAMA, SAME_AUTHOR, others={**OTHERS, "X": [OBAMA[0][2000:], containing_text]})
    (notice,) = (item for item in result.notices if item.code == "others_repeat_compared_text")
    assert "X/text-1, X/text-2" in notice
    assert result.results == verify(OBAMA, SAME_AUTHOR, others=OTHERS).results


def test_unlabelled_others_are_used_with_a_notice():
    result = verify(
        OBAMA[0], [SAME_AUTHOR, OTHER_AUTHOR], others=[texts[0] for texts in OTHERS.values()]
    )
    assert result.results[0].log10_lr > 0 > result.results[1].log10_lr
    assert "calibrated_within_works" in {notice.code for notice in result.notices}


def test_short_posts_are_joined_into_works():
    posts = {name: " ".join(texts).split(". ") for name, texts in TEXTS.items()}
    (comparison,) = verify(posts, SAME_AUTHOR, author="obama").results
    assert comparison.log10_lr > 0


@pytest.mark.parametrize(
    ("known", "questioned"),
    [(OBAMA, "A few words, only."), (OBAMA, ""), (SAME_AUTHOR[:500], OTHER_AUTHOR)],
)
def test_too_little_text_is_an_answer_that_says_how_much_is_needed(known, questioned):
    (comparison,) = verify(known, [questioned], others=OTHERS).results
    assert (comparison.verdict, comparison.log10_lr) == ("too_short", 0)
    assert "100 questioned words and 300 known words" in comparison.explanation


@pytest.mark.parametrize(
    ("known", "options", "message"),
    [
        (OBAMA, {"others": TEXTS["Ford"]}, "at least 4 texts"),
        (OBAMA, {"others": OBAMA}, "repeating a known"),
        (OBAMA, {}, "`others`"),
        ({name: TEXTS[name] * 2 for name in ("Bush", "Obama")}, {"author": "Bush"}, "two or more"),
        (OBAMA, {"others": {"Ford": [*TEXTS["Ford"], *TEXTS["Nixon"]]}}, "all by one writer"),
        (TEXTS, {"others": OTHERS}, "`author`"),
        (TEXTS, {"author": "Taft"}, "no text by Taft"),
        (OBAMA, {"others": OTHERS, "method": "gi"}, "imposters"),
    ],
)
def test_unusable_input_raises_an_error_with_a_remedy(known, options, message):
    with pytest.raises(QuillprintError, match=message):
        verify(known, SAME_AUTHOR, **options)


def test_the_command_sets_the_known_writer_apart_from_the_others(cli, demo_corpus, tmp_path):
    known, report = demo_corpus / "known", tmp_path / "report.html"
    arguments = ("verify", known, demo_corpus / "questioned", "--author", "Bush")
    status, out, _ = cli(*arguments, "--others", known, "--json", "--report", report)
    ratios = {comparison["id"]: comparison["log10_lr"] for comparison in json.loads(out)["results"]}
    assert status == 0
    assert [name for name, ratio in ratios.items() if ratio > 0] == ["2005.txt"]
    page = lxml.html.fromstring(report.read_text("utf-8"))
    assert page.xpath("//svg[contains(@aria-label, 'Tippett')]")
    assert f"{ratios['2005.txt']:+.2f}" in cli(*arguments)[1]


def test_two_texts_of_a_kind_that_the_others_lack_are_not_called_the_same():
    cipher = str.maketrans("aeiou", "eioua")
    (comparison,) = verify(
        OBAMA[0].translate(cipher), OTHER_AUTHOR.translate(cipher), others=OTHERS
    ).results
    assert (comparison.verdict, comparison.log10_lr) == ("uncertain", 0)
    assert "other writers of the same genre" in comparison.explanation


@pytest.mark.parametrize("author", KNOWN_YEARS)
def test_others_of_another_century_give_no_ratio_either_way(author):
    years = {"Jackson": (1831, 1832), "Polk": (1845, 1846), "Grant": (1873, 1874)}
    others = {name: [load_address(year, name)[:9000] for year in years[name]] for name in years}
    questioned = [load_address(KNOWN_YEARS[name][-1], name)[:9000] for name in KNOWN_YEARS]
    for comparison in verify(TEXTS[author], questioned, others=others).results:
        assert (comparison.verdict, comparison.log10_lr) == ("uncertain", 0)
        assert "other writers of the same genre" in comparison.explanation
        assert not comparison.passages


def test_suitable_others_in_another_language_give_a_ratio():
    cipher = str.maketrans("aeiou", "eioua")
    texts = {name: [text.translate(cipher) for text in TEXTS[name]] for name in TEXTS}
    questioned = [SAME_AUTHOR.translate(cipher), OTHER_AUTHOR.translate(cipher)]
    same, different = verify(texts, questioned, author="Obama").results
    assert same.log10_lr > 0 > different.log10_lr


def write_directory(directory, texts):
    directory.mkdir()
    for index, text in enumerate(texts):
        (directory / f"{index}.txt").write_text(text, encoding="utf-8")
    return directory


def test_the_directory_of_one_other_author_is_refused(tmp_path):
    known = write_directory(tmp_path / "Obama", OBAMA)
    others = write_directory(tmp_path / "Ford", [texts[0] for texts in OTHERS.values()])
    with pytest.raises(QuillprintError, match="Ford is beside Obama"):
        verify(known, SAME_AUTHOR, others=others)
    result = verify(known, SAME_AUTHOR, others=others.rename(tmp_path / "others"))
    assert "others_unlabelled" in {notice.code for notice in result.notices}


def test_three_later_writers_do_not_make_earlier_outsiders_the_same(demo_corpus):
    result = verify(demo_corpus / "known", demo_corpus / "others", author="Reagan")
    assert (result.other_writers, len(result.results)) == (3, 16)
    assert "same" not in {comparison.verdict for comparison in result.results}
    assert max(comparison.log10_lr for comparison in result.results) < result.trials[0].bound
