import json

import pytest

from quillprint.corpus.sources import read_corpus

MESSAGES = [("Ann", "note: bring it\nand the map"), ("Bob", "fine"), ("Ann", "see you")]
ANDROID = """\
3/9/24, 8:04\u202fPM - Messages and calls are end-to-end encrypted. Tap to learn more.
3/9/24, 8:04\u202fPM - Bob changed the subject to "Trip: May"
3/9/24, 8:05\u202fPM - Ann: note: bring it
and the map
3/9/24, 8:06\u202fPM - Ann: <Media omitted>
3/9/24, 8:06\u202fPM - Bob: fine <This message was edited>
3/9/24, 8:07\u202fPM - Bob: This message was deleted
3/9/24, 8:08\u202fPM - Ann: IMG-1.jpg (file attached)
see you
"""
IOS = """\
[09.03.24, 20:04:00] Trip: \u200eMessages and calls are end-to-end encrypted.
[09.03.24, 20:05:11] Ann: note: bring it
and the map
\u200e[09.03.24, 20:06:00] Ann: \u200eimage omitted
[09.03.24, 20:06:30] ~\u202fBob: fine \u200e<attached: 0001-PHOTO.jpg>
[3/9/24, 8:08:00\u202fPM] Ann: see you
"""
TELEGRAM = {
    "messages": [
        {"type": "service", "actor": "Ann", "text": ""},
        {"from": "Ann", "text": ["note: ", {"type": "bold", "text": "bring"}, " it\nand the map"]},
        {"type": "message", "from": "Ann", "forwarded_from": "News", "text": "not hers"},
        {"type": "message", "from": "Ann", "photo": "1.jpg", "text": ""},
        *({"type": "message", "from": name, "text": text} for name, text in MESSAGES[1:]),
    ]
}
DISCORD = {
    "messages": [
        {"type": "GuildMemberJoin", "author": {"name": "Bob"}, "content": "Joined the server."},
        {"type": "Default", "author": {"name": "Helper", "isBot": True}, "content": "Welcome"},
        *({"type": "Reply", "author": {"name": name}, "content": text} for name, text in MESSAGES),
    ]
}
SEPARATOR = "=" * 62
EXPORTS = {
    "android.txt": ANDROID,
    "24-hour.txt": ANDROID.replace("3/9/24, 8:", "09/03/2024 20:").replace("\u202fPM", ""),
    "spanish.txt": ANDROID.replace("\u202fPM", " p.\xa0m."),
    "ios.txt": IOS.replace("\n", "\r\n"),
    "telegram.json": json.dumps(TELEGRAM),
    "account.json": json.dumps({"chats": {"list": [TELEGRAM]}}),
    "discord.json": json.dumps(DISCORD),
    "discord.csv": "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    + "".join(f'1,{name},2024-03-09,"{text}",,\n' for name, text in MESSAGES),
    "discord.txt": f"{SEPARATOR}\nGuild: Trip\nChannel: plans\n{SEPARATOR}\n\n"
    + "".join(
        f"[3/9/2024 8:05 PM] {name}\n{text}\n\n{{Reactions}}\nx\n\n" for name, text in MESSAGES
    )
    + f"{SEPARATOR}\nExported 3 message(s)\n{SEPARATOR}\n",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_messages_are_read_without_dates_or_placeholders(write_file, name):
    documents = read_corpus(write_file(name, EXPORTS[name])).documents
    assert [(document.author, document.text) for document in documents] == MESSAGES
    assert {document.metadata["genre"] for document in documents} == {"chat"}


@pytest.mark.parametrize(
    "timestamp",
    [
        "09.03.24, 20:05 -",
        "09/03/2024 à 20:05 -",
        "2024-03-09, 20 h 05 -",
        "09/03/24, 2:05 da madrugada -",
        "9.3.2024 klo 20.05 -",
        "9.03.24 г., 20:05 ч. -",
        "2024. 03. 09. 20:05 -",
        "20:05, 09/03/2024 -",
        "2024/3/9 下午8:05 -",
        "2024년 3월 9일 오후 8:05 -",
        "٩\u200f/٣\u200f/٢٠٢٤، ٨:٠٥ م -",
        "3/9/24,\xa08:05\xa0PM\xa0-",
        "[2024/3/9 晚上8:05:00]",
        "[8:05\u202fpm, 09/03/2024]",
    ],
)
def test_whatsapp_in_the_phones_language(write_file, timestamp):
    lines = (
        'Ann "Nan" Li: hello <Se editó este mensaje.>',
        "Bo: <Medien ausgeschlossen>",
        "Bo: Ce message a été supprimé",
        "Bo : at 9:15 - or later",
    )
    documents = read_corpus(
        write_file("a.txt", "".join(f"{timestamp} {line}\n" for line in lines))
    ).documents
    messages = [(document.author, document.text) for document in documents]
    assert messages == [('Ann "Nan" Li', "hello"), ("Bo", "at 9:15 - or later")]


def test_a_mention_of_a_full_name_becomes_one_word(write_file):
    log = write_file("a.txt", "3/9/24, 8:05 PM - Ann: ask @\u2068Bo Li\u2069 now")
    parts = ["ask ", {"type": "mention_name", "text": "Bo Li"}, " now"]
    data = write_file("a.json", json.dumps({"messages": [{"from": "Ann", "text": parts}]}))
    assert read_corpus([log, data]).texts == ["ask @Bo_Li now"] * 2


@pytest.mark.parametrize(
    "text",
    [
        "3/9/24, 8:05 PM - Walked to town.\n3/9/24, 9:00 PM - Came home.\n",
        "She wrote to me:\n3/9/24, 8:05 PM - Ann: bring it\nI never did, and I regret it.\n",
    ],
)
def test_a_diary_or_an_essay_is_not_taken_for_a_chat(write_file, text):
    assert read_corpus(write_file("a.txt", text)).texts == [text]
