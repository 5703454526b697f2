import pytest

from quillprint.text.languages import guess_language, is_english

GERMAN = "Der Hund ist nicht mit den Kindern in die Stadt gegangen, und das war gut."
ENGLISH = "The harbour had silted up long before the railway came."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ENGLISH, "en"),
        ("A fox swam to a boat.\nA cat went to a barn.\nA cow came to a gate.", "en"),
        ("A girl ran to a café.", "en"),
        ("War on drugs", "en"),
        ("I’m late", "en"),
        ("Th\u00ade cat an\u200bd th\u00ade dog", "en"),
        (
            "Shares rose sharply after Monday's quarterly report beat forecasts for it",
            "en",
        ),
        (GERMAN, "de"),
        ("Il ne savait pas que le chat est dans la maison et que vous dormez.", "fr"),
        ("No me gusta el café de la esquina.", "es"),
        ("A to je to, co jsem chtěl, ale on se na to nedíval.", "cs"),
        ("Он не знал, что все так и было.", "ru"),
        ("今天下雨。我们在家。", "zh"),
        ("今日は雨です。", "ja"),
        ("Die hard", None),
        ("12 34 56", None),
    ],
)
def test_guess_language(text, expected):
    assert guess_language([text]) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ENGLISH, True),
        ("Die hard", True),
        ("Quarterly report", True),
        ("", True),
        (GERMAN, False),
        ("Привет", False),
        ("Habari za asubuhi rafiki yangu mpendwa karibu sana nyumbani kwetu", False),
    ],
)
def test_is_english(text, expected):
    assert is_english(text) is expected


def test_sample_covers_the_whole_input():
    assert guess_language([ENGLISH * 2000 + GERMAN * 400 + ENGLISH * 2000]) == "en"
    assert guess_language([ENGLISH] * 300 + [GERMAN] * 3000) == "de"
    assert not is_english([ENGLISH, GERMAN] * 50)
