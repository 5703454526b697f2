"""Open-set verdicts on State of the Union addresses, whose authors overlap in topic and period."""

import dataclasses
from itertools import combinations

import pytest

from quillprint import QuillprintError, attribute, cross_validate, load_attributor, train_attributor
from quillprint.corpus.demo import KNOWN_YEARS, QUESTIONED_AUTHORS, load_address

PASSAGE_LENGTH = 6000  # characters


def split_into_passages(year, president, count=3):
    text = load_address(year, president)
    return [text[i * PASSAGE_LENGTH : (i + 1) * PASSAGE_LENGTH] for i in range(count)]


def load_addresses(years_by_author):
    return {
        name: [load_address(year, name)[:15_000] for year in years]
        for name, years in years_by_author.items()
    }


def get_notice_codes(result):
    return {notice.code for notice in result.notices}


KNOWN = load_addresses(KNOWN_YEARS)
HELD_OUT = {name: split_into_passages(year, name) for year, name in QUESTIONED_AUTHORS.items()}
RECENT_OTHERS = load_addresses(
    {"Nixon": (1970, 1971), "Ford": (1975, 1976), "Trump": (2018, 2019), "Biden": (2022, 2023)}
)
EARLY_OTHERS = load_addresses(
    {"Jackson": (1831, 1832), "Polk": (1845, 1846), "Grant": (1873, 1874)}
)


@pytest.fixture(scope="module")
def pair_models():
    return {
        pair: train_attributor({name: KNOWN[name] for name in pair})
        for pair in combinations(KNOWN, 2)
    }


def attribute_passages(pair_models, *, by_candidates, **options):
    """Return (true author, prediction) for the passages by each pair's candidates or outsiders."""
    outcomes = []
    for pair, model in pair_models.items():
        names = [name for name in KNOWN if (name in pair) == by_candidates]
        texts = [text for name in names for text in HELD_OUT[name]]
        authors = [name for name in names for _ in HELD_OUT[name]]
        outcomes += zip(authors, attribute(model, texts, **options).results, strict=True)
    return outcomes


def count_named(outcomes):
    return sum(prediction.verdict == "attributed" for _, prediction in outcomes)


def test_outsiders_are_seldom_named_although_they_lead_clearly(pair_models):
    outcomes = attribute_passages(pair_models, by_candidates=False)
    assert sum(item.ranking[0].probability >= 0.9 for _, item in outcomes) >= len(outcomes) / 3
    assert count_named(outcomes) <= len(outcomes) / 10


def test_candidates_are_often_named_and_never_rejected(pair_models):
    outcomes = attribute_passages(pair_models, by_candidates=True)
    assert all(item.author in (author, None) for author, item in outcomes)
    assert all(item.verdict != "none_of_these" for _, item in outcomes)
    assert count_named(outcomes) >= len(outcomes) / 3


def test_a_closed_set_names_more_with_the_same_rankings(pair_models):
    open_set = attribute_passages(pair_models, by_candidates=True)
    closed_set = attribute_passages(pair_models, by_candidates=True, closed_set=True)
    assert count_named(closed_set) > count_named(open_set)
    for (author, before), (_, after) in zip(open_set, closed_set, strict=True):
        assert before.ranking == after.ranking
        assert after.author in (author, before.author)
        assert after.author is None or "Given that one of the candidates" in after.explanation


def test_a_closed_set_never_rejects_all_candidates(presidents):
    text = load_address(1925, "Coolidge")
    assert attribute(presidents, text).results[0].verdict == "none_of_these"
    assert attribute(presidents, text, closed_set=True).results[0].verdict == "uncertain"


def test_an_uncertain_result_names_the_leader_and_a_remedy(presidents):
    paragraphs = load_address(1997, "Clinton").split("\n\n")[:60]
    texts = [*paragraphs, *split_into_passages(2018, "Trump")]
    uncertain = [row for row in attribute(presidents, texts).results if row.verdict == "uncertain"]
    assert len({row.explanation for row in uncertain}) > 4
    for row in uncertain:
        assert row.ranking[0].author in row.explanation
        assert "could settle it" in row.explanation or "`closed_set`" in row.explanation


def test_a_writer_among_the_others_is_not_taken_for_a_candidate(pair_models):
    """The others hold the candidates' texts too, which are dropped."""
    options = {"others": KNOWN | RECENT_OTHERS}
    assert count_named(attribute_passages(pair_models, by_candidates=False, **options)) == 0
    outcomes = attribute_passages(pair_models, by_candidates=True, **options)
    assert all(item.author in (author, None) for author, item in outcomes)
    assert count_named(outcomes) >= len(outcomes) / 3


def test_unsuitable_others_are_reported_and_change_nothing(presidents):
    result = attribute(presidents, HELD_OUT, others=EARLY_OTHERS)
    assert "others_unsuitable" in get_notice_codes(result)
    assert result.results == attribute(presidents, HELD_OUT).results


def test_others_that_are_candidates_or_questioned_are_dropped(presidents):
    query = load_address(2013, "Obama")
    others = RECENT_OTHERS | {"obama": KNOWN["Obama"][:1], "Mislabelled": [query]}
    result = attribute(presidents, query, others=others)
    assert {"others_by_known_writer", "others_repeat_compared_text"} <= get_notice_codes(result)
    assert result.results[0].author == "Obama"
    with pytest.raises(QuillprintError, match="who are not candidates, and has 0"):
        attribute(presidents, query, others=KNOWN)


def test_a_model_is_saved_with_its_others(tmp_path):
    known = {name: KNOWN[name] for name in ("Clinton", "Reagan")}
    others = KNOWN | RECENT_OTHERS
    train_attributor(known, others=others).save(tmp_path / "model.quill")
    result = attribute(tmp_path / "model.quill", HELD_OUT)
    assert result == attribute(known, HELD_OUT, others=others)
    assert result.results != attribute(known, HELD_OUT).results
    with pytest.raises(QuillprintError, match="has others already"):
        attribute(load_attributor(tmp_path / "model.quill"), HELD_OUT, others=others)


def test_a_model_without_profiles_is_cautious_too(pair_models):
    models = {
        pair: dataclasses.replace(model, candidate_profiles=None)
        for pair, model in pair_models.items()
    }
    outcomes = attribute_passages(models, by_candidates=False)
    assert count_named(outcomes) <= len(outcomes) / 10
    assert count_named(attribute_passages(models, by_candidates=True)) > count_named(outcomes)


def test_cross_validation_takes_a_closed_set():
    known = {name: [text[:5000] for text in texts] for name, texts in KNOWN.items()}
    open_set, closed_set = (
        cross_validate(known, folds=3, closed_set=flag) for flag in (False, True)
    )
    assert open_set.confusion == closed_set.confusion
    assert closed_set.verdicts["attributed"] > open_set.verdicts.get("attributed", 0)


@pytest.mark.parametrize("text_count", [1, 5])
def test_the_command_states_the_condition_of_its_percentages(text_count, cli, demo_corpus):
    paths = sorted((demo_corpus / "questioned").iterdir())[-text_count:]
    options = ("--closed-set", "--others", demo_corpus / "others")
    status, out, _ = cli("attribute", demo_corpus / "known", *paths, *options)
    assert status == 0
    assert "%" not in out.splitlines()[0]
    assert "one of the candidates" in " ".join(out.split())


@pytest.mark.parametrize("has_profiles", [True, False])
def test_a_leader_without_a_peer_is_not_named_for_outsiders_of_its_genre(has_profiles):
    model = train_attributor({"Obama": KNOWN["Obama"], "Polk": EARLY_OTHERS["Polk"]})
    if not has_profiles:
        model = dataclasses.replace(model, candidate_profiles=None)
    results = attribute(
        model, {name: HELD_OUT[name] for name in HELD_OUT if name != "Obama"}
    ).results
    assert all(row.author is None for row in results)
    assert any("writers of Obama's genre with `others`" in row.explanation for row in results)


def test_others_of_an_isolated_leaders_genre_settle_the_verdict():
    known = {"Obama": KNOWN["Obama"], "Polk": EARLY_OTHERS["Polk"]}
    others = RECENT_OTHERS | {name: KNOWN[name] for name in KNOWN if name != "Obama"}
    result = attribute(known, HELD_OUT["Obama"], others=others)
    assert "Obama" in {row.author for row in result.results}
    outsider_texts = split_into_passages(1980, "Carter")
    assert all(
        row.author is None for row in attribute(known, outsider_texts, others=others).results
    )
    assert "others_partly_unsuitable" in get_notice_codes(result)
