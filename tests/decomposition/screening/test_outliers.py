import json
from itertools import combinations, permutations

import docx
import numpy as np
import pytest

from quillprint.corpus.sources import read_corpus
from quillprint.decomposition.copies import write_marked_copy
from quillprint.decomposition.decompose import decompose


def compute_overlap(outlier, text, passage):
    """Return the intersection over union of ``outlier`` and ``passage`` in ``text``."""
    start, end = text.index(passage), text.index(passage) + len(passage)
    shared = min(end, outlier.end) - max(start, outlier.start)
    return shared / (max(end, outlier.end) - min(start, outlier.start))


@pytest.fixture(scope="module")
def insertion(load_paragraphs):
    """Return a text by Coolidge, and the passage by Obama within it."""
    host, passage = (
        load_paragraphs("Coolidge", 1925)[2:16],
        "\n\n".join(load_paragraphs("Obama", 2014)[5:10]),
    )
    return "\n\n".join([*host[:6], passage, *host[6:]]), passage


@pytest.mark.parametrize("unit", ["sentence", "line", "paragraph"])
def test_insertion_is_the_first_outlier_and_is_not_cleared(insertion, unit):
    text, passage = insertion
    result = decompose(text, unit=unit)
    assert result.verdict != "one_hand"
    assert compute_overlap(result.outliers[0], text, passage) > 0.7


def test_outliers_are_sorted_and_disjoint_and_have_reasons(insertion):
    outliers = decompose(insertion[0]).to_dict()["outliers"]
    assert len(outliers) > 1
    assert all(list(outlier) == ["start", "end", "score", "reasons"] for outlier in outliers)
    assert all(outlier["reasons"] for outlier in outliers)
    for first, second in combinations(outliers, 2):
        assert first["score"] >= second["score"]
        assert first["end"] <= second["start"] or second["end"] <= first["start"]


def test_reason_gives_the_rates_inside_and_outside_the_passage(load_paragraphs):
    host = [paragraph.replace(";", ",") for paragraph in load_paragraphs("Coolidge", 1925)[2:18]]
    host[7:11] = [paragraph.replace(",", ";") for paragraph in host[7:11]]
    reasons = decompose("\n\n".join(host), authors=1).outliers[0].reasons
    assert any(reason.startswith("commas: 0 per 1,000 words here, 4") for reason in reasons)


def test_text_without_a_candidate_span_has_no_outliers():
    assert decompose("It rained. We stayed in.").outliers == ()


def test_most_single_author_texts_are_cleared_with_both_error_rates(load_paragraphs):
    results = [
        decompose("\n\n".join(load_paragraphs("Coolidge", year)[2:14]))
        for year in range(1923, 1929)
    ]
    assert sum(result.verdict == "one_hand" for result in results) >= 4
    assert all(result.authors == 1 for result in results)
    assert all(0 < result.miss_rate < 0.3 and result.false_split_rate < 0.1 for result in results)


def test_text_too_short_to_show_an_insertion_is_uncertain(load_paragraphs):
    text = " ".join(" ".join(load_paragraphs("Coolidge", 1925)[2:12]).split()[:500])
    result = decompose(text)
    assert (result.verdict, result.authors) == ("uncertain", 1)
    assert max(unit.confidence for unit in result.units) <= 0.5
    assert "600 words" in result.explanation


def test_language_without_measured_rates_is_never_cleared(load_paragraphs):
    table = str.maketrans("aeiou", "eioua")
    result = decompose("\n\n".join(load_paragraphs("Coolidge", 1925)[2:14]).translate(table))
    assert (result.verdict, result.miss_rate) == ("uncertain", None)


def test_samples_of_one_author_select_the_other_authors_passage_even_if_it_is_longer(
    load_paragraphs,
):
    passage = "\n\n".join(load_paragraphs("Obama", 2014)[3:15])
    text = "\n\n".join([*load_paragraphs("Coolidge", 1925)[2:7], passage])
    result = decompose(text, known={"Coolidge": ["\n\n".join(load_paragraphs("Coolidge", 1924))]})
    assert compute_overlap(result.outliers[0], text, passage) > 0.6
    assert all(reason.endswith("in the samples") for reason in result.outliers[0].reasons)
    assert result.verdict != "one_hand" and result.hands[-1].resembles is None


def test_text_wholly_unlike_the_samples_is_reported_as_different(load_paragraphs):
    text = "\n\n".join(load_paragraphs("Obama", 2014)[2:14])
    result = decompose(text, known={"Madison": ["\n\n".join(load_paragraphs("Madison")[:30])]})
    assert result.hands[0].resembles is None
    assert result.differs_from == "Madison"


@pytest.mark.parametrize("has_insertion", [False, True])
def test_text_mostly_by_the_samples_author_is_not_reported_as_different(
    load_paragraphs, has_insertion
):
    known = {"Coolidge": ["\n\n".join(load_paragraphs("Coolidge", 1924))]}
    insertion = load_paragraphs("Obama", 2014)[5:10] if has_insertion else []
    for year in (1923, 1925, 1927):
        text = "\n\n".join(load_paragraphs("Coolidge", year)[2:14] + insertion)
        assert decompose(text, known=known).differs_from is None


def test_terminal_and_report_show_the_first_outlier_and_the_miss_rate(cli, insertion, tmp_path):
    path, report = tmp_path / "essay.txt", tmp_path / "report.html"
    path.write_text(insertion[0], "utf-8")
    reason = json.loads(cli("decompose", path, "--json")[1])["outliers"][0]["reasons"][0]
    _, output, _ = cli("decompose", path, "--report", report)
    for rendered in (" ".join(output.split()), report.read_text("utf-8")):
        assert "most in style" in rendered and reason in rendered
        assert "passed as one hand" in rendered


def test_marked_copy_of_one_cluster_shades_and_comments_the_first_outlier(insertion, tmp_path):
    document, source, copy = docx.Document(), tmp_path / "essay.docx", tmp_path / "copy.docx"
    for paragraph in insertion[0].split("\n\n"):
        document.add_paragraph(paragraph)
    document.save(source)
    result = decompose(source, authors=1)
    write_marked_copy(result, source, copy)
    marked, outlier = docx.Document(copy), result.outliers[0]
    runs = (run for paragraph in marked.paragraphs for run in paragraph.runs)
    shaded = " ".join(run.text for run in runs if run.element.xpath("w:rPr/w:shd"))
    assert shaded.split() == result.text[outlier.start : outlier.end].split()
    assert [outlier.reasons[0] in comment.text for comment in marked.comments] == [True]
    assert read_corpus(copy).texts == [result.text]


def test_a_copy_with_nothing_to_colour_is_not_called_coloured(cli, tmp_path):
    document, source, copy = docx.Document(), tmp_path / "note.docx", tmp_path / "copy.docx"
    document.add_paragraph("It rained. We stayed in.")
    document.save(source)
    status, _, messages = cli("decompose", source, "--marked", copy)
    assert status == 0 and "nothing to colour" in messages and "coloured copy" not in messages
    assert not docx.Document(copy).comments


def test_most_insertions_are_located_and_not_cleared_for_every_pair(load_paragraphs):
    presidents = ("Madison", "Cleveland", "Coolidge", "Reagan", "Obama")
    is_located, is_cleared = [], []
    for host_name, other_name in permutations(presidents, 2):
        host, passage = load_paragraphs(host_name)[2:14], load_paragraphs(other_name)[5:9]
        text = "\n\n".join([*host[:5], *passage, *host[5:]])
        result = decompose(text)
        is_located.append(compute_overlap(result.outliers[0], text, "\n\n".join(passage)) >= 0.5)
        is_cleared.append(result.verdict == "one_hand")
    assert np.mean(is_located) >= 0.8 and np.mean(is_cleared) <= 0.3


def test_quotation_marks_are_not_reported_as_absent_from_the_samples(load_paragraphs):
    paragraphs = [f"{text} We call it “thrift”." for text in load_paragraphs("Coolidge", 1925)]
    text = "\n\n".join([*paragraphs[2:14], 'He said "no" to that.'])
    result = decompose(text, known={"Coolidge": ["\n\n".join(paragraphs[20:45])]})
    assert not any("quotation marks:" in r for outlier in result.outliers for r in outlier.reasons)
