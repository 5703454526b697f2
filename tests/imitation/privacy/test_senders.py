import zipfile

import pytest

from quillprint.imitation.imitate import describe_training, imitate, train_imitator
from quillprint.imitation.privacy.senders import assign_aliases
from quillprint.reports.imitation import render_html
from quillprint.runtime.errors import InputError
from quillprint.runtime.model_files import open_model, save_model

PHONE = "+1 202-555-0143"
MESSAGES = [
    ("Jane Roe", "my card pin is 4821 if you need it"),
    (PHONE, "the door is open if you need it"),
    ("Jane Roe", "we can order from luigis.pizza again tonight"),
    (PHONE, "we can walk from the station again"),
    ("Jane Roe", "did 4821 work for the door"),
    ("ann@example.org", "the bus is late again if you need it"),
]


@pytest.fixture
def chat_path(tmp_path):
    path = tmp_path / f"WhatsApp Chat with {PHONE}.txt"
    lines = (f"04/03/2024, 10:00 - {sender}: {text}\n" for sender, text in MESSAGES)
    path.write_text("".join(lines), encoding="utf-8")
    return path


def assert_no_private_value(text):
    assert not any(value in text for value in ["555-0143", "5550143", "ann@", "luigis"])


def assert_archive_has_no_private_value(path):
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            assert_no_private_value(archive.read(member).replace(b"\0", b"").decode("latin-1"))


def save_unredacted_model(chat_path, path, model):
    """Save a model as a release without ``redaction_version`` did: with every private value."""
    train_imitator(chat_path, model=model, keep_private=True).save(path)
    with open_model(path, "imitator") as saved:
        header, arrays = dict(saved.header, keep_private=False), dict(saved.arrays)
    del header["redaction_version"]
    save_model(path, "imitator", header, arrays)


def test_only_contacts_get_aliases():
    names = ["jane.roe", "1011311", PHONE, "Sender 1", "Ann <a@example.org>", "447700900123", PHONE]
    assert assign_aliases(names) == {
        PHONE: "Sender 2",
        "Ann <a@example.org>": "Sender 3",
        "447700900123": "Sender 4",
    }


@pytest.mark.parametrize(
    "author", [PHONE, "+12025550143", "12025550143", f"{PHONE}=2", {PHONE: 1}, "sender 1"]
)
def test_sender_is_selected_but_not_shown(chat_path, author):
    result = imitate(chat_path, author=author, seed=0)
    assert result.authors == ("Sender 1",)
    assert_no_private_value(result.to_json() + render_html(result))
    rerun = imitate(chat_path, author=result.signature.arguments["author"], seed=0)
    assert rerun.texts == result.texts


@pytest.mark.parametrize("author", ["Nobody", "+1 202-555-0144", "+1 202-555"])
def test_unknown_author_error_lists_aliases(chat_path, author):
    with pytest.raises(InputError, match="Sender 1, Sender 2") as error:
        imitate(chat_path, author=author)
    assert_no_private_value(str(error.value))


@pytest.mark.parametrize("author", [None, PHONE, "Jane Roe"])
def test_saved_model_has_no_contact(chat_path, tmp_path, author):
    imitator = train_imitator(chat_path, author=author)
    imitator.save(path := tmp_path / "bot.quill")
    assert_archive_has_no_private_value(path)
    assert_no_private_value(describe_training(imitator, path).to_json())
    assert imitate(path, seed=0).texts == imitate(imitator, seed=0).texts


def test_keep_private_keeps_sender_names(chat_path):
    assert PHONE in imitate(chat_path, keep_private=True).authors


@pytest.mark.parametrize("model", ["markov", "graft", "combined"])
def test_unredacted_model_is_redacted_on_loading(chat_path, tmp_path, model):
    save_unredacted_model(chat_path, path := tmp_path / "old.quill", model)
    result = imitate(path, n=100, seed=0)
    assert_no_private_value(result.to_json())
    assert "4821" not in " ".join(result.texts)
    assert "model_file_not_redacted" in [notice.code for notice in result.notices]
    assert imitate(path, author=PHONE).authors == ("Sender 1",)
    assert PHONE in imitate(path, keep_private=True).authors
    train_imitator(path).save(new_path := tmp_path / "new.quill")
    assert_archive_has_no_private_value(new_path)
    assert imitate(new_path, n=100, seed=0).texts == result.texts
