import base64
import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quillprint.imitation.imitate import imitate, train_imitator
from quillprint.imitation.privacy import identifiers, redaction
from quillprint.imitation.privacy.identifiers import PrivateKind
from quillprint.imitation.privacy.redaction import find_private_spans, flag_private, remove_spans
from quillprint.runtime.errors import OptionError

VALUES_BY_KIND = {
    PrivateKind.MENTION: ["@everyone", "<@123>", "@ann_b", "u/bobby"],
    PrivateKind.EMAIL: ["ann.b@example.org"],
    PrivateKind.PHONE: [
        *["+1 (202) 555-0143", "07700 900123", "555-0143", "1-800-FLOWERS", "06.39.98.12.34"],
    ],
    PrivateKind.LINK: [
        *["https://example.org/a?b=1", "www.example.org", "example.com/x", "mysite.it"],
        *["Example.Com", "luigis.pizza", "Luigis.Pizza", "my-shop.co.uk", "пример.рф"],
        *["nas.local:5000/files", "example.photography?id=4", "t.me/example"],
    ],
    PrivateKind.IP_ADDRESS: ["192.0.2.1", "10.0.0.1:8080/admin", "2001:db8::8a2e:370:7334"],
    PrivateKind.ACCOUNT: [
        *["4111 1111 1111 1111", "3782-822463-10005", "GB82 WEST 1234 5698 7654 32"],
        *["DE89370400440532013000", "nl91 abna 0417 1643 00"],
    ],
    PrivateKind.KEY: [
        "sk-test-EXAMPLE0000aaaa1111bbbb2222cccc",
        "ghp_" + "example" * 5,
        "AKIAIOSFODNN7EXAMPLE",
        "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
        "eyJhbGciOiJub25lIn0.eyJzdWIiOiJleGFtcGxlIn0.c2lnbmF0dXJl",
        "d41d8cd98f00b204e9800998ecf8427e",
        "123e4567-e89b-12d3-a456-426614174000",
        "X7K2M-9QP4R-T6W8Y-B3N5C",
        "-----BEGIN EXAMPLE KEY-----\nZXhhbXBsZQ\nabc=\n-----END EXAMPLE KEY-----",
    ],
}
PRIVATE_VALUES = [value for values in VALUES_BY_KIND.values() for value in values]
PUBLIC_TEXTS = [
    *["in 1914-1918", "$1,250,000", "on 2024-03-09", "at 8:05", "3.14159265", "Mr. Lee", "a@"],
    *["the end.Next we left", "i went home.it was late", "at home.so what", "St.George", "3 p.m."],
    *["the key is in the drawer", "the password is wrong", "my password is too long"],
    *["the area code is 202", "error code 404", "the Code of 1804", "they account for 500 jobs"],
    *["the door was built in 1887", "Shut the door. We sold 4821 of them"],
    *["a twenty-five-year-old", "ThisIsMyLongHashtag", "hahahahahahahahahaha", "4000-5000"],
    *["<:partyblob:123456789012345678>", "<a:x9Yz8Wv7Ut6Sr5Qp4:123456789012345678>"],
]
FRAGMENTS = [
    *" \n+(-./:7a",
    " ",
    "12 ",
    "www.",
    "٠٥٥٥",
    "𝟓𝟓𝟓𝟎",
    "MailTo:",
    "<@U1|Ann Lee>",
    "pin is ",
    "@\u2068A\u2069",
]
POSTS = "\n".join(
    f"{prefix} {value} {suffix}"
    for value in PRIVATE_VALUES
    for prefix, suffix in [("please ask", "about the map"), ("you can try", "for the lamp")]
)
mixed_texts = st.lists(
    st.sampled_from([*PRIVATE_VALUES, *PUBLIC_TEXTS, *FRAGMENTS]), max_size=12
).map("".join)


def redact_texts(*texts):
    spans = find_private_spans(texts)
    return [remove_spans(text, spans.get(index, [])) for index, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("kind", "value"),
    [(kind, value) for kind, values in VALUES_BY_KIND.items() for value in values],
)
def test_value_is_removed_whole_and_classified(kind, value):
    text = f"Ask {value}, then go."
    assert redact_texts(text) == ["Ask, then go."]
    assert [span.kind for span in find_private_spans([text])[0]] == [kind]


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("my card pin is{} if you need it", "4821"),
        ("PIN:{}", "0042"),
        ("the code for the back door is{}.", "1984#"),
        ("gate code{} ok", "73 19"),
        ("Your verification code is{}", "G-482913"),
        ("hi{} is your login code", "482 913"),
        ("cvv{}", "123"),
        ("the alarm is{}", "7731"),
        ("the safe is{}", "4829"),
        ("both pins are{}", "4821"),
        ("our passwords are{}", "Kitten42"),
        ("p/w:{}", "Kitten42"),
        ("use{} for the door", "4821"),
        ("the otp i got is{}", "552 190"),
        ("2FA:{}", "839201"),
        ("the door code changed, it's{} now", "8812"),
        ("my pin is{} ok", "four eight two one"),
        ("wifi pass:{}", "tulips"),
        ("the login is jane /{}", "Sunny123!"),
        ("the new password will be{}", "Dragon!"),
        ("my card ends in{}", "4242"),
        ("the wifi password is{} for now", "swordfish"),
        ("the password is{}", "correct horse battery staple"),
        ("the password is{} if asked", '"let me in"'),
        ("pw{} works", "Tr0ub4dor&3"),
        ("I changed the password to{} today", "hunter2"),
        ("export DB_PASSWORD={}", "hunter"),
        ("the token is{}", "abc123xyz"),
        ("seed phrase:{}", "apple river stone cloud maple tiger lemon chair"),
        ("sort code{}", "12-34-56"),
        ("account number{}", "123456"),
        ("das Passwort ist{}", "Sonnenblume"),
        ("Пароль:{}", "ромашка"),
        ("the menu is on{} if you want it", "pizzeria.it"),
    ],
)
def test_value_after_a_cue_is_removed(template, value):
    assert redact_texts(template.format(f" {value}")) == [template.format("")]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("mysql -pS3cretPw", "mysql -p"),
        ("run `mysqldump -u root -P3306 -ptulips shop`", "run `mysqldump -u root -P3306 -p shop`"),
        ("mysql -h db \\\n  -p'let me in' shop", "mysql -h db \\\n  -p shop"),
        ("curl -u bob:S3cretPw localhost", "curl -u localhost"),
        ('curl -s --user "bob:tulips" localhost', "curl -s --user localhost"),
        ("curl -su bob:S3cretPw, so S3cretPw works", "curl -su, so works"),
        ("sshpass -p tulips ssh -p 22 host", "sshpass -p ssh -p 22 host"),
        ("redis-cli -a tulips ping", "redis-cli -a ping"),
    ],
)
def test_password_in_a_command_is_removed(command, expected):
    assert redact_texts(command) == [expected]
    assert flag_private([command]).all()


@pytest.mark.parametrize(
    "address",
    [
        *["jane at gmail dot com", "mark at hotmail dot co dot uk", "jane dot doe at acme dot org"],
        *["will [at] house [dot] org", "jane(at)acme(dot)org", "JANE AT GMAIL DOT COM"],
        *["jdoe at cs dot stanford dot edu", "jane@gmail dot com"],
    ],
)
def test_spelled_address_is_removed(address):
    assert redact_texts(f"Ask {address}, then go.") == ["Ask, then go."]
    assert flag_private([address]).all()


def test_spelled_address_of_frequent_words_is_removed_after_a_cue():
    assert redact_texts("email me at help at house dot org ok") == ["email me at ok"]


@pytest.mark.parametrize(
    "text",
    [
        *["mysql -u root -p shop", "mkdir -p build", "ssh -p2222 host", "curl -u bob localhost"],
        *["docker run -u app:staff image", "mysql shop | grep -pattern", "mysql is up\nls -ps"],
        *["she worked at a dot com", "analysts at several dot com firms", "look at the dot in it"],
        *["we met at eight on the dot so", "I shop at zappos dot com", "stared at that dot to see"],
    ],
)
def test_text_that_resembles_a_secret_command_or_an_address_is_unchanged(text):
    assert redact_texts(text) == [text]


@pytest.mark.parametrize("text", PUBLIC_TEXTS)
def test_public_text_is_unchanged(text):
    assert redact_texts(text) == [text]


@pytest.mark.parametrize("value", ["hunter2", "Tr0ub4dor&3", "x7k2m9", "Sunny_123", "1234Abcd"])
def test_password_without_a_cue_is_removed(value):
    assert redact_texts(f"Try ({value}), then go.") == ["Try (), then go."]


@pytest.mark.parametrize(
    "value", ["1990s", "100mph", "mp3", "21st", "10:30pm", ":blob_cat2:", "B12"]
)
def test_ordinary_word_with_digits_is_unchanged(value):
    assert not find_private_spans([f"we got {value} today"], [True])


def test_bare_code_is_removed_only_from_a_post():
    texts = ["try 4821 now", "try 4821 now", "in 2019 we paid $4821 for 5000 of them"]
    assert list(find_private_spans(texts, [True, False, True])) == [0]


def test_random_keys_are_detected():
    rng = random.Random(0)
    keys = [
        *("".join(rng.choices(string.ascii_letters + string.digits, k=32)) for _ in range(300)),
        *(base64.b64encode(rng.randbytes(30)).decode() for _ in range(300)),
        *(rng.randbytes(16).hex() for _ in range(300)),
    ]
    assert redact_texts(*(f"try {key} now" for key in keys)) == ["try now"] * len(keys)


@pytest.mark.parametrize("batch_length", [1, 1 << 20])
def test_cue_applies_to_the_reply_and_to_recurrences(monkeypatch, batch_length):
    monkeypatch.setattr(redaction, "_BATCH_LENGTH", batch_length)
    texts = "did 4821 work", "what's the door code?", "4821", "wifi password?", "it's hunter2"
    assert redact_texts(*texts) == ["did work", texts[1], "", texts[3], "it's"]


def test_many_distinct_codes_are_matched_on_recurrence():
    texts = [f"the pin is {code}. i said ({code})" for code in range(4101, 4150)]
    assert set(redact_texts(*texts)) == {"the pin is. i said ()"}


@pytest.mark.parametrize("model", [None, "graft", "combined"])
def test_output_has_no_private_value(model):
    result = imitate(POSTS, model=model, n=200, seed=0)
    output = " ".join([*result.texts, *result.notices]).lower()
    assert not any(part in output for part in ["@", "example", "555", "123", "everyone", "pizza"])
    assert "keys and tokens (18), card and account numbers (10), ip addresses (6)" in output


def test_saved_model_has_no_private_value(tmp_path):
    train_imitator(POSTS).save(path := tmp_path / "bot.quill")
    assert "example" not in "".join(train_imitator(path).corpus.lexicon.token_texts).lower()


def test_copy_guard_cannot_confirm_a_pin():
    guard = train_imitator("My card pin is 4821 if you need it.").guard
    guesses = [f"My card pin is{pin} if you need it." for pin in (" 4821", " 4822", "")]
    assert [guard.check_sentences([guess])[0] for guess in guesses] == [True, True, False]


def test_tokens_cannot_combine_into_a_phone_number():
    posts = "\n".join(f"call {n} {n + 1} now" for n in range(100, 140))
    assert not flag_private(imitate(posts, order=1, n=300, seed=0).texts).any()


def test_keep_private_disables_redaction():
    assert "@" in " ".join(imitate(POSTS, keep_private=True, n=200, seed=0).texts)


def test_private_opening_is_rejected():
    with pytest.raises(OptionError, match="keep_private"):
        imitate(POSTS, opening="@everyone please")


@given(st.lists(mixed_texts, min_size=1, max_size=3))
def test_spans_are_sorted_disjoint_and_in_bounds(texts):
    for index, spans in find_private_spans(texts).items():
        offsets = [0, *(offset for span in spans for offset in span[:2]), len(texts[index])]
        assert offsets == sorted(offsets)


@given(mixed_texts)
def test_prefilter_loses_no_identifier(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(identifiers, "_CHUNK_LENGTH", 7)
        actual = list(identifiers.find_identifiers(text))
        patch.setattr(identifiers, "_find_candidates", re.compile(r"\S").finditer)
        assert actual == list(identifiers.find_identifiers(text))
