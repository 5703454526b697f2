import json
import re
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quillprint.corpus.demo import load_address
from quillprint.decomposition.decompose import decompose
from quillprint.decomposition.sequence import assignment
from quillprint.runtime.errors import InputError, OptionError
from quillprint.studies.decomposition.merges import compute_matched_accuracy

PRESIDENTS = ("Madison", "Cleveland", "Coolidge", "Reagan", "Obama")
QUOTATION = (
    "It was the best of times, it was the worst of times, it was the age of wisdom, it was the "
    "age of foolishness, it was the epoch of belief, it was the epoch of incredulity."
)
REFERENCES = [
    "Dickens, C. (1859). A Tale of Two Cities. London: Chapman and Hall.",
    "Smith, A. (1776). The Wealth of Nations. London: Strahan and Cadell.",
]


def get_labels(result):
    return np.array([-1 if unit.author is None else unit.author for unit in result.units])


@pytest.fixture(scope="module")
def halves(load_paragraphs):
    return {name: load_paragraphs(name)[2:12] for name in PRESIDENTS}


@pytest.mark.parametrize("unit", ["sentence", "paragraph"])
def test_two_given_authors_are_separated_for_every_pair(halves, unit):
    accuracies = []
    for first, second in combinations(halves.values(), 2):
        result = decompose("\n\n".join(first + second), unit=unit, authors=2)
        change_offset = result.text.index(second[0])
        true_labels = np.array([int(span.start >= change_offset) for span in result.units])
        accuracies.append(compute_matched_accuracy(true_labels, get_labels(result)))
    assert min(accuracies) > 0.9


@pytest.mark.parametrize("unit", ["sentence", "paragraph"])
def test_estimated_change_points_are_at_the_true_one_for_every_pair(halves, unit):
    verdicts = []
    for first, second in combinations(halves.values(), 2):
        result = decompose("\n\n".join(first + second), unit=unit)
        verdicts.append(result.verdict)
        assert 0 < result.false_split_rate < 0.1
        if result.verdict == "several_hands":
            (change,) = result.seams
            assert result.text.index(first[-1]) <= change.offset <= result.text.index(second[1])
            assert result.authors == 2 and change.reasons
    assert verdicts.count("several_hands") >= 3 and verdicts.count("one_hand") <= 2


def test_three_topics_a_quotation_and_references_are_not_split(load_paragraphs):
    paragraphs = [
        *load_paragraphs("Coolidge", 1923)[3:10],
        *load_paragraphs("Coolidge", 1925)[30:37],
    ]
    paragraphs += load_paragraphs("Coolidge", 1927)[15:21]
    paragraphs[4] += " As a novelist put it:"
    parts = [*paragraphs[:5], f"    {QUOTATION}", *paragraphs[5:], "References", *REFERENCES]
    result = decompose("\n\n".join(parts))
    assert (result.authors, result.seams) == (1, ())
    runs = [run for run in result.merge_units() if run.author is None]
    non_prose = [(run.set_aside, result.text[run.start : run.end]) for run in runs]
    assert non_prose == [("quotation", QUOTATION), ("references", "\n\n".join(parts[-3:]))]


def test_a_salutation_is_not_a_separate_run():
    coolidge, obama = (
        load_address(*key).split("\n\n")[:10] for key in ((1925, "Coolidge"), (2013, "Obama"))
    )
    assert coolidge[0] == "Members of the Congress:"
    result = decompose("\n\n".join(coolidge + obama), authors=2)
    assert [change.offset for change in result.seams] == [result.text.index(obama[0])]


def test_dialogue_after_narration_is_not_split(load_paragraphs):
    paragraphs = load_paragraphs("Coolidge", 1925)
    lines = [
        "“Is that so? Tell me. Do!”",
        "“No, sir! Not I. Never.”",
        "“Well, why not? Come. Speak up.”",
        "“I can't say; ask him. He knows.”",
    ]
    scene = [part for paragraph in paragraphs[10:20] for part in (paragraph, *lines * 3)]
    assert decompose("\n\n".join(paragraphs[:10] + scene)).authors == 1


@pytest.mark.parametrize("authors", [None, 2])
def test_three_sentences_are_too_short(authors):
    result = decompose("It rained. We stayed in. Nobody called.", authors=authors)
    assert (result.verdict, result.authors, len(result.units)) == ("too_short", 1, 3)


@pytest.mark.parametrize(
    "presidents", [("Cleveland",), ("Coolidge", "Obama"), ("Jackson", "Eisenhower", "Clinton")]
)
def test_a_long_merge_is_counted_and_separated(build_merge, presidents):
    text, true_labels = build_merge(*presidents)
    result = decompose(text, unit="line")
    assert result.authors == len(presidents)
    assert compute_matched_accuracy(true_labels, get_labels(result)) > 0.93


def test_confidence_is_lower_where_the_label_is_wrong(build_merge):
    text, true_labels = build_merge("Coolidge", "Reagan", max_run_length=20)
    result = decompose(text, unit="line", authors=2)
    is_correct = get_labels(result) == true_labels
    is_correct ^= is_correct.mean() < 0.5
    confidence = np.array([unit.confidence for unit in result.units])
    assert confidence[~is_correct].mean() < confidence[is_correct].mean() - 0.1
    assert abs(confidence.mean() - is_correct.mean()) < 0.06


def test_quoted_speech_does_not_become_a_cluster(build_merge, load_sentences):
    text, true_labels = build_merge("Jackson", "Eisenhower")
    lines, speech = text.split("\n"), iter(load_sentences("Obama"))
    for index in range(len(lines)):
        if index // 15 % 2:
            lines[index] += " “" + next(speech).replace('"', "") + "”"
    result = decompose("\n".join(lines), unit="line", authors=2)
    assert compute_matched_accuracy(true_labels, get_labels(result)) > 0.93


def test_two_very_long_paragraphs_can_be_separated(load_paragraphs):
    text = "\n\n".join(
        " ".join(load_paragraphs(president)[:45]) for president in ("Obama", "Madison")
    )
    assert get_labels(decompose(text, unit="paragraph", authors=2)).tolist() == [0, 1]


def test_another_script_needs_no_option(distinct_halves):
    cyrillic = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстужшчыз")
    cyrillic |= {ord(chr(k).upper()): ord(chr(v).upper()) for k, v in cyrillic.items()}
    text = "\n\n".join(distinct_halves[0] + distinct_halves[1]).translate(cyrillic)
    result = decompose(text, unit="paragraph", authors=2)
    assert compute_matched_accuracy(np.repeat([0, 1], 10), get_labels(result)) >= 0.9
    assert decompose(text).false_split_rate is None


def test_the_result_depends_on_the_seed_and_not_on_the_cores(distinct_halves):
    text = "\n\n".join(distinct_halves[0] + distinct_halves[1])
    assert decompose(text, seed=3, jobs=1) == decompose(text, seed=3, jobs=2)


FRAGMENTS = [
    "the",
    "Cat",
    "of",
    "naps",
    ".",
    ". ",
    ", ",
    '"',
    "\n",
    "\n\n",
    "# ",
    "> ",
    "今",
    "3",
    "’",
]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=40),
    st.sampled_from([1, 150, 2500]),
    st.sampled_from(["sentence", "line", "paragraph"]),
    st.sampled_from([None, 1, 3]),
)
def test_units_cover_any_text_once(fragments, repeats, unit, authors):
    result = decompose(
        "Well, " + " ".join(fragments * repeats)[:40_000], unit=unit, authors=authors
    )
    covered = "".join(result.text[span.start : span.end] for span in result.units)
    assert "".join(covered.split()) == "".join(result.text.split())
    assert {span.author for span in result.units} - {None} <= set(range(result.authors))
    assert all(0 <= span.confidence <= 1 for span in result.units)
    json.dumps(result.to_dict(), allow_nan=False)
    if unit == "line":
        assert len(result.units) == sum(bool(line.strip()) for line in result.text.split("\n"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "word"}, "sentence, line, paragraph"),
        ({"method": "best"}, "sequence, kanu-sengupta"),
        ({"authors": 0}, "from 1 to 12"),
        ({"authors": 2.5}, "from 1 to 12"),
        ({"method": "kanu-sengupta"}, "needs the number of writers"),
        ({"features": "words"}, "need `method="),
        (
            {"method": "kanu-sengupta", "authors": 2, "without": ["magic"]},
            "'magic'. Choose from: purity",
        ),
    ],
)
def test_a_bad_option_names_its_remedy(options, message):
    with pytest.raises(OptionError, match=message):
        decompose("It rained. We stayed in.", **options)


def test_several_documents_are_refused():
    with pytest.raises(InputError, match="holds 2 documents"):
        decompose(["It rained. We stayed in.", "Nobody called. We slept."])


def test_a_text_with_no_sentence_ends_is_split_into_pseudo_sentences(distinct_halves):
    first, second = (
        " ".join(re.findall("[a-z']+", " ".join(paragraphs).lower()))
        for paragraphs in distinct_halves
    )
    result = decompose(f"{first} {second}", authors=2)
    true_labels = np.array([unit.start >= len(first) for unit in result.units], dtype=int)
    assert len(true_labels) > 40 and compute_matched_accuracy(true_labels, get_labels(result)) > 0.9
    assert "few_sentence_ends" in [notice.code for notice in result.notices]
    assert decompose(first).false_split_rate is None


def test_one_long_line_is_too_short_with_a_remedy_about_the_unit(distinct_halves):
    result = decompose(" ".join(distinct_halves[0]), unit="line")
    assert result.verdict == "too_short" and "`unit='sentence'`" in result.explanation


@pytest.mark.parametrize("presidents", [("Cleveland",), ("Coolidge", "Obama")])
def test_clusters_of_a_subsample_are_extended_to_the_whole_document(
    build_merge, monkeypatch, presidents
):
    monkeypatch.setattr(assignment, "_SUBSAMPLE_WORDS", 30_000)
    monkeypatch.setattr(assignment, "_SUBSAMPLE_WINDOW_WORDS", 5000)
    text, true_labels = build_merge(*presidents, sentence_count=2000)
    result = decompose(text, unit="line")
    assert result.authors == len(presidents) and result.notices[0].code == "document_subsampled"
    assert compute_matched_accuracy(true_labels, get_labels(result)) > 0.95
