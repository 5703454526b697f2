import pytest

from quillprint.rewriting.fidelity.checks import DRIFT_REASON, find_violations

FAITHFUL = [
    ("We did not recieve the parcel in time.", "We didn't receive the parcel in time."),
    (
        "Although the hour was late, I did not wish to wait at the door of the house.",
        "Even though it was late, I didn't want to wait at the door of the house.",
    ),
    (
        "The council met on Monday, and it approved the plan for a new library.",
        "The council met on Monday. It approved the plan for a new library.",
    ),
    (
        "The train was full. We stood for two hours.",
        "The train was full, and we stood for two hours.",
    ),
    (
        "Perhaps the results are wrong, because the sample was small.",
        "Maybe the results are wrong, since the sample was small.",
    ),
    (
        "They were not able to repair the bridge before winter.",
        "They were unable to fix the bridge before winter.",
    ),
    (
        "Dr. Hale called the plan “a costly mistake” in her report [3].",
        'In her report [3], Dr. Hale called the plan "a costly mistake".',
    ),
    ("Why do we keep buying things?", "Why do we continue to buy things?"),
    (
        "I tried to show her the letter, but she didn't want to read it.",
        "I endeavoured to shew her the letter; but she did not wish to read it.",
    ),
    (
        "While we were waiting for the bus, it started to rain.",
        "Whilst we were waiting for the bus, it began to rain.",
    ),
    (
        "He walked home after the party because he had no money for a taxi.",
        "He walked home after the party, for he had no money for a taxi.",
    ),
]
# Each is rejected before the entailment model is loaded.
RULE_VIOLATIONS = [
    ("I sent the letter.", "We sent the letter.", "first person"),
    ("He locked the gate.", "She locked the gate.", "pronoun"),
    ("They did not sign or pay.", "They did sign or pay.", "drops a negation"),
    ("It is not new and not cheap.", "It is not new and it is cheap.", "drops a negation"),
    ("The drug may help.", "The drug helps.", "drops a possibility"),
    ("The plan seems sound.", "The plan is sound.", "drops an appearance"),
    ("Staff must wear a badge.", "Staff should wear a badge.", "obligation"),
    ("Costs rose last year.", "Costs rose significantly last year.", "adds an intensifier"),
    ("Trains are late here.", "Trains are often late here.", "adds a word of frequency"),
    ("The shop shut and sales fell.", "The shop shut because sales fell.", "adds a cause"),
    ("Is the shop open?", "The shop is open.", "drops a question"),
    ("It took 12 days.", "It took 21 days.", "number"),
    ("It cost $40 in the end.", "It cost £40 in the end.", "number"),
    ("We hired 3 cooks and 5 waiters.", "We hired 5 cooks and 3 waiters.", "two numbers"),
    ("We read a story by Poe.", "We read a story by Edgar Poe.", "name"),
    ("Mark opened the window.", "Someone opened the window.", "name"),
    ('She wrote "too late" on it.', 'She wrote "so late" on it.', "quotation"),
    ("The farm was small.", "The farm is small.", "tense"),
    ("As they talk, they would smile.", "As they chatted, they would smile.", "tense"),
    ("Later Anna accused Peter.", "Later Peter accused Anna.", "who does what"),
    ("The dog chased the cat.", "The dog was chased by the cat.", "who does what"),
    ("She said that he lied.", "He said that she lied.", "who does what"),
    ("Tea is cheaper than coffee.", "Coffee is cheaper than tea.", "who does what"),
    ("They paid but did not sign.", "They signed but did not pay.", "moves a negation"),
    ("Prices may rise, and wages fall.", "Prices rise, and wages may fall.", "moves a hedge"),
    ("The results show a trend.", "The results shows a trend.", "agree"),
    ("It was a large apple.", "It was a enormous apple.", "ungrammatical"),
    ("We sat in the garden.", "We sat in the the garden.", "ungrammatical"),
    ("We left because it rained.", "We left. Because it rained.", "main clause"),
    ("We sat in the garden.", "We sat down in the", "incomplete"),
    ("We sat in the garden.", "We sat in the *garden*.", "symbol"),
    ("We sat in the garden.", "", "shorter"),
    ("", "We sat.", "no words"),
    ("We are shut Monday-Friday.", "We are shut on Monday, Friday.", "range"),
    ("She lit the thurifex lamp at dusk.", "She lit the old lamp at dusk.", "drops a rare term"),
    ("The soldiers ate and slept.", "The sojers ate and slept.", "not standard English"),
    ("We ate bread and cheese.", "We ate bread an' cheese.", "not standard English"),
    ("The class begins at 4 pm today.", "The class starts at 4 today.", "changes a time"),
]
MODEL_VIOLATIONS = [
    ("The soup was hot when it arrived.", "The soup was cold when it arrived.", "contradicts"),
    (
        "The box held maps, candles, rope and a small knife.",
        "The box contained maps, rope and a small knife.",
        "drops an item of a list",
    ),
    (
        "The school teaches history and music in the evening.",
        "The school teaches history, chemistry and music in the evening.",
        "adds an item of a list",
    ),
    (
        "The mayor, who owns a bakery, opened the new bridge over the river on Friday.",
        "The mayor opened the new bridge over the river on Friday.",
        "drops a",
    ),
    (
        "The committee reviewed the budget and postponed the vote on the harbor.",
        "People looked at money matters and put off deciding about the town.",
        "",
    ),
]


def test_faithful_rewrites_pass(filter_models):
    assert find_violations(*zip(*FAITHFUL, strict=True)) == [None] * len(FAITHFUL)


@pytest.mark.parametrize(("original", "rewrite", "expected"), RULE_VIOLATIONS)
def test_a_rule_names_the_violation(original, rewrite, expected):
    (reason,) = find_violations([original], [rewrite])
    assert expected in reason


@pytest.mark.parametrize(("original", "rewrite", "expected"), MODEL_VIOLATIONS)
def test_the_model_finds_changed_content(filter_models, original, rewrite, expected):
    (reason,) = find_violations([original], [rewrite])
    assert expected in reason


def test_a_rewrite_that_breaks_no_rule_can_still_be_too_far(filter_models):
    original = "Rising rents have pushed young families out of the city center."
    rewrite = "The middle of town has lost youthful households to growing housing costs."
    assert find_violations([original], [rewrite]) == [DRIFT_REASON]


def test_results_keep_their_order_whichever_stage_decides(filter_models):
    pairs = [
        MODEL_VIOLATIONS[0][:2],
        FAITHFUL[0],
        RULE_VIOLATIONS[0][:2],
        ("It was small.", "It is small."),
    ]
    assert find_violations(*zip(*pairs, strict=True)) == [
        "It contradicts the original.",
        None,
        "It drops the first person singular.",
        "It changes the tense.",
    ]
    assert find_violations([], []) == []
