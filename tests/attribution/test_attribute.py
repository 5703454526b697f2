import dataclasses
import random
import re
import textwrap
import unicodedata
import zlib
from itertools import combinations

import pandas
import pytest

from quillprint import QuillprintError, attribute, read_corpus, train_attributor
from quillprint.corpus.demo import KNOWN_YEARS, QUESTIONED_AUTHORS, load_address
from quillprint.text.languages import ENGLISH_FUNCTION_WORDS

FUNCTION_WORDS = frozenset(ENGLISH_FUNCTION_WORDS.split())
SAILING = ["mast", "keel", "harbour", "rudder", "anchor", "tide", "deck", "jib", "hull", "wind"]
GARDENS = ["rose", "hedge", "compost", "tulip", "spade", "lawn", "seed", "shed", "pond", "weed"]


def truncate_words(text, word_count):
    return " ".join(text.split(" ")[:word_count])


def get_single_prediction(result):
    (prediction,) = result.results
    return prediction


def test_held_out_addresses_are_attributed_and_an_outsiders_is_rejected(presidents, demo_corpus):
    predictions = {
        item.id: item for item in attribute(presidents, demo_corpus / "questioned").results
    }
    for year, president in QUESTIONED_AUTHORS.items():
        assert predictions[f"{year}.txt"].author == (
            president if president in KNOWN_YEARS else None
        )
    assert predictions["1925.txt"].verdict == "none_of_these"


def test_every_ranking_is_complete_sorted_and_sums_to_one(presidents):
    texts = ["", "Hello", "!!! ???", "今天下雨。我们在家。" * 40, load_address(2013, "Obama")]
    predictions = attribute(presidents, texts).results
    assert [item.verdict for item in predictions[:3]] == ["too_short"] * 3
    assert predictions[3].author is None
    for prediction in predictions:
        probabilities = [candidate.probability for candidate in prediction.ranking]
        assert sorted(candidate.author for candidate in prediction.ranking) == sorted(KNOWN_YEARS)
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) == pytest.approx(1, abs=1e-12)


def test_two_authors_with_one_file_each_get_an_answer_and_a_notice():
    known = {"Coolidge": load_address(1925, "Coolidge"), "Obama": load_address(2010, "Obama")}
    known = {name: truncate_words(text, 5000) for name, text in known.items()}
    result = attribute(known, truncate_words(load_address(1926, "Coolidge"), 2000))
    assert get_single_prediction(result).ranking[0].author == "Coolidge"
    assert get_single_prediction(result).reliability.same_works
    assert "single_work_authors" in {notice.code for notice in result.notices}


def test_five_word_posts_train_and_one_word_is_too_short():
    def split_into_posts(year, president):
        words = load_address(year, president).split()
        return [" ".join(words[start : start + 5]) for start in range(0, 6250, 5)]

    frame = pandas.DataFrame(
        [
            (name, post)
            for year, name in ((1925, "Coolidge"), (2010, "Obama"))
            for post in split_into_posts(year, name)
        ],
        columns=["author", "text"],
    )
    word, passage = attribute(
        frame, ["jobs", truncate_words(load_address(2011, "Obama"), 300)]
    ).results
    assert word.verdict == "too_short"
    assert passage.ranking[0].author == "Obama"


def test_a_file_named_unknown_is_no_candidate_even_among_the_known(tmp_path):
    for president in ("Reagan", "Clinton", "Obama"):
        for year in KNOWN_YEARS[president][:3]:
            (tmp_path / f"{president}_{year}.txt").write_text(
                load_address(year, president), "utf-8"
            )
    (tmp_path / "unknown_1.txt").write_text(load_address(1925, "Coolidge"), "utf-8")
    result = attribute(tmp_path, tmp_path / "unknown_1.txt")
    assert {candidate.author for candidate in get_single_prediction(result).ranking} == {
        "Reagan",
        "Clinton",
        "Obama",
    }
    assert get_single_prediction(result).verdict in ("none_of_these", "uncertain")
    assert any("unknown_1.txt" in notice for notice in result.notices)


@pytest.mark.parametrize("method", ["ensemble", "cosine-delta", "naive-bayes", "manhattan"])
def test_a_prediction_is_independent_of_its_batch(method, presidents, demo_corpus):
    known = demo_corpus / "known"
    model = presidents if method == "ensemble" else train_attributor(known, method=method)
    others = load_address(1997, "Clinton").split("\n\n")[:50]
    query = truncate_words(load_address(2013, "Obama"), 900)
    batched = attribute(model, [*others[:20], query, *others[20:]]).results[20]
    assert (
        dataclasses.replace(get_single_prediction(attribute(model, query)), id=batched.id)
        == batched
    )


def build_topical_passages(president, year, topic_words):
    """Return three passages of an address, with each long content word replaced by a topic word."""

    def replace_word(match):
        word = match[0]
        if word in FUNCTION_WORDS:
            return word
        return topic_words[zlib.crc32(word.encode()) % len(topic_words)]

    words = re.sub(r"\b[a-z]{8,}\b", replace_word, load_address(year, president)).split(" ")
    return [" ".join(words[start : start + 1000]) for start in range(0, 3000, 1000)]


@pytest.mark.parametrize("closed_set", [False, True])
def test_a_text_on_another_authors_topic_is_never_attributed_to_that_author(closed_set):
    """In training, the topic predicts the author perfectly. The questioned texts swap topics."""
    outcomes, controls = [], []
    for pair in combinations(KNOWN_YEARS, 2):
        known, questioned, same_topic = {}, [], []
        for name, topic, other_topic in zip(
            pair, (SAILING, GARDENS), (GARDENS, SAILING), strict=True
        ):
            *training_years, test_year = KNOWN_YEARS[name]
            known[name] = [
                "\n\n".join(build_topical_passages(name, year, topic)) for year in training_years
            ]
            questioned += build_topical_passages(name, test_year, other_topic)
            same_topic += build_topical_passages(name, test_year, topic)
        authors = [name for name in pair for _ in range(3)]
        baseline = attribute(known, questioned, method="cosine").results
        assert [item.ranking[0].author for item in baseline] == authors[::-1]  # follows the topic
        predictions = attribute(known, questioned + same_topic, closed_set=closed_set).results
        outcomes += zip(authors, predictions[: len(authors)], strict=True)
        controls += zip(authors, predictions[len(authors) :], strict=True)
    assert all(item.author in (name, None) for name, item in outcomes)
    assert any(item.author == name for name, item in controls)  # these models do name authors
    assert sum(item.ranking[0].author == name for name, item in outcomes) >= 2 / 3 * len(outcomes)


def test_evidence_is_function_words_and_punctuation_with_correct_spans(presidents):
    prediction = get_single_prediction(attribute(presidents, load_address(2013, "Obama")))
    with_spans = [contribution for contribution in prediction.evidence if contribution.spans]
    assert with_spans
    for contribution in with_spans:
        assert all(
            word.lower() in FUNCTION_WORDS
            for word in contribution.feature.split()
            if word[0].isalpha()
        )
        for start, end in contribution.spans:
            span_text = prediction.text[start:end].lower().replace("--", "—")
            assert "".join(span_text.split()) == contribution.feature.lower().replace(" ", "")
        assert contribution.rate == pytest.approx(
            1000 * contribution.count / prediction.words, abs=0.01
        )
        assert (contribution.favours == "Obama") == (
            contribution.leader_rate > contribution.runner_up_rate
        )


def test_reliability_is_that_of_the_querys_length(presidents):
    text = load_address(2013, "Obama")
    short, long = attribute(
        presidents, [truncate_words(text, 60), truncate_words(text, 2000)]
    ).results
    assert (short.reliability.words, long.reliability.words) == (64, 2000)
    assert short.reliability.accuracy < long.reliability.accuracy
    assert "held-out known works" in long.reliability.summary


def test_a_query_among_the_known_texts_is_reported(presidents):
    known = load_address(2011, "Obama")
    result = attribute(presidents, [known, known[9000:12000].upper(), load_address(2013, "Obama")])
    assert [item.repeats for item in result.results] == ["Obama/2011.txt", "Obama/2011.txt", None]
    assert any("among the known texts" in notice for notice in result.notices)


def test_wrapping_line_ends_and_normal_form_change_nothing(presidents):
    text = truncate_words(load_address(2013, "Obama"), 1500) + " A café, a naïve résumé."
    wrapped = "\r\n\r\n".join(textwrap.fill(part, 60) for part in text.split("\n\n"))
    plain, other = attribute(presidents, [text, unicodedata.normalize("NFD", wrapped)]).results
    assert plain.ranking == other.ranking


def test_labels_of_questioned_texts_are_ignored(presidents):
    text = truncate_words(load_address(2013, "Obama"), 400)
    rankings = {
        get_single_prediction(attribute(presidents, {label: text})).ranking
        for label in ("Bush", "Obama")
    }
    assert len(rankings) == 1


def test_class_imbalance_does_not_bias_the_ranking():
    known = {
        "Clinton": [load_address(year, "Clinton") for year in KNOWN_YEARS["Clinton"]],
        "Obama": [truncate_words(load_address(year, "Obama"), 1500) for year in (2010, 2011)],
    }
    for year, name in ((1997, "Clinton"), (2013, "Obama")):
        words = load_address(year, name).split(" ")
        passages = [" ".join(words[start : start + 1000]) for start in range(0, 6000, 1000)]
        assert [item.ranking[0].author for item in attribute(known, passages).results].count(
            name
        ) >= 5


def test_many_authors_with_little_text_each():
    rng = random.Random(0)
    words = load_address(1925, "Coolidge").split()
    vocabularies = {f"{index:03}": rng.sample(words, 60) for index in range(300)}
    known = {
        name: [" ".join(rng.choices(vocabulary, k=80)) for _ in "abc"]
        for name, vocabulary in vocabularies.items()
    }
    prediction = get_single_prediction(
        attribute(known, " ".join(rng.choices(vocabularies["007"], k=80)))
    )
    assert (prediction.ranking[0].author, len(prediction.ranking)) == ("007", 300)


@pytest.mark.parametrize("method", ["ensemble", "burrows-delta", "decision-tree", "cosine"])
@pytest.mark.parametrize(
    "known", [{"A": ["yes"], "B": ["no"]}, {"A": ["a b c."] * 9, "B": ["a b c."] * 9}]
)
def test_uninformative_known_texts_give_no_author(method, known):
    assert (
        get_single_prediction(attribute(known, "Yes, a b c and yes again.", method=method)).author
        is None
    )


def test_another_script_needs_no_option(demo_corpus):
    greek = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπϙρστθωϝχυζ")
    known = [
        dataclasses.replace(
            document, text=truncate_words(document.text, 2500).lower().translate(greek)
        )
        for document in read_corpus(demo_corpus / "known").documents
    ]
    prediction = get_single_prediction(
        attribute(known, load_address(2005, "Bush").lower().translate(greek))
    )
    assert prediction.ranking[0].author == "Bush"
    assert prediction.evidence


@pytest.mark.parametrize(
    ("known", "options", "message"),
    [
        ({"A": "One writer, alone."}, {}, "only one author"),
        ({"A": "Some words here.", "B": "?!"}, {}, "B hold no words"),
        ({"A": "One.", "B": "Two."}, {"method": "detla"}, "`method` is 'detla'"),
        ({"A": "One.", "B": "Two."}, {"mfw": 100}, "has no setting `mfw`"),
        ({"A": "One.", "B": "Two."}, {"metod": "x"}, "no option metod"),
        ({"A": "One.", "B": "Two."}, {"seed": -1}, "seed"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(known, options, message):
    with pytest.raises(QuillprintError, match=message):
        attribute(known, "A questioned text, of some words.", **options)


def test_a_trained_models_method_cannot_be_changed(presidents):
    with pytest.raises(QuillprintError, match="`method` cannot be changed"):
        attribute(presidents, "A text, of some words.", method="cosine-delta")


SMALL_CORPUS = {
    name: [load_address(year, name)[:9000] for year in KNOWN_YEARS[name][:5]]
    for name in list(KNOWN_YEARS)[1:]
}


def test_placeholder_and_tiny_authors_are_excluded_without_changing_results():
    query, outsider_text = load_address(2013, "Obama")[:9000], load_address(1925, "Coolidge")[:9000]
    extras = {
        "Anonymous": outsider_text,
        "unknown2": outsider_text[::-1],
        "Notes": "Speeches, collected in 2020.",
    }
    result = attribute(SMALL_CORPUS | extras, query)
    assert result.results == attribute(SMALL_CORPUS, query).results
    assert all(name in " ".join(result.notices) for name in extras)


def test_a_text_under_two_authors_is_reported():
    notices = attribute(
        SMALL_CORPUS | {"Clone": SMALL_CORPUS["Bush"][:2]}, "A text of some words."
    ).notices
    assert any("Clone/text-1" in notice and "filed under Bush" in notice for notice in notices)


def test_folds_are_stratified_for_a_classifier_with_class_priors():
    reliability = train_attributor(SMALL_CORPUS, method="naive-bayes").reliability
    assert reliability[-1].accuracy > 1 / 2


def test_rows_and_columns_are_tables_and_pairs_are_refused():
    rows = [
        {"author": name, "text": text} for name, texts in SMALL_CORPUS.items() for text in texts
    ]
    columns = {key.title(): [row[key] for row in rows] for key in rows[0]}
    assert read_corpus(rows).documents == read_corpus(columns).documents
    assert {document.author for document in read_corpus(rows).documents} == set(SMALL_CORPUS)
    with pytest.raises(QuillprintError, match="pairs"):
        read_corpus([tuple(row.values()) for row in rows])


def test_a_tie_is_uncertain():
    text = "It was the same old story, and we had all heard it before. " * 20
    (prediction,) = attribute(dict.fromkeys("ABC", text), text.replace("old", "sad")).results
    assert prediction.verdict == "uncertain"
    assert "about equally close" in prediction.explanation
