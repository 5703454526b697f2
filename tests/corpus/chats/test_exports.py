import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quillprint.corpus.readers.chats.json_exports import read_json_chat
from quillprint.corpus.readers.chats.text_logs import read_chat_log
from quillprint.corpus.sources import read_corpus
from quillprint.runtime.errors import InputError


def read_messages(source):
    return [(document.author, document.text) for document in read_corpus(source).documents]


def build_slack_message(user, text, **fields):
    return {"type": "message", "user": user, "text": text, "ts": "1709546400.0001", **fields}


SLACK_FILES = {
    "users.json": [
        {"id": "U1", "name": "ann", "profile": {"real_name": "Ann Ray"}},
        {"id": "U2", "name": "bo", "profile": {"real_name": "Bo"}},
        {"id": "U3", "name": "bo2", "profile": {"real_name": "Bo"}},
        {"id": "U5", "name": "ci", "is_bot": True, "profile": {}},
        {"id": "U4", "name": "ann2", "profile": {"real_name": "Ann Ray"}},
    ],
    "channels.json": [{"id": "C1", "name": "general", "members": ["U1"]}],
    "general/2024-03-04.json": [
        build_slack_message("U1", "<@U1> has joined", subtype="channel_join"),
        build_slack_message("U1", "&gt; old\n<@U2> see <https://example.org|this> &amp;lt; &lt;3"),
        build_slack_message("U5", "Deployed"),
        build_slack_message("U9", "Build passed", bot_id="B1"),
        build_slack_message("U2", "it fails\n```x = 1```", user_profile={"real_name": "Old name"}),
    ],
    "random/2024-03-05.json": [build_slack_message("U3", "in <#C1|general>")],
}
SLACK_MESSAGES = [
    ("Ann Ray", "@Bo see this &lt; <3"),
    ("Bo (U2)", "it fails"),
    ("Bo (U3)", "in #general"),
]


def test_slack_directory_takes_names_from_the_user_list(write_file, tmp_path):
    for name, items in SLACK_FILES.items():
        write_file(name, json.dumps(items))
    assert read_messages(tmp_path) == SLACK_MESSAGES
    assert "shared_display_name" in {
        getattr(note.message, "code", None) for note in read_corpus(tmp_path).notes
    }


def test_slack_archive(write_file, pack_zip):
    members = {name: json.dumps(items) for name, items in SLACK_FILES.items()}
    assert read_messages(write_file("export.zip", pack_zip(members))) == SLACK_MESSAGES


def test_a_table_with_time_stamps_is_not_taken_for_slack(write_file):
    rows = [{"ts": 1, "type": "message", "author": "Ann", "text": "> &amp;"}]
    assert read_messages(write_file("a.json", json.dumps(rows))) == [("Ann", "> &amp;")]


def test_an_html_export_is_refused(write_file):
    html = '<div class="page_wrap"><div class="message default clearfix">Ann Hello</div></div>'
    with pytest.raises(InputError, match="as JSON"):
        read_corpus(write_file("messages.html", html))


def test_messenger_namesakes_have_no_author(write_file):
    names = ["Ann", "Ann", "Bo"]
    export = {
        "participants": [{"name": name} for name in names],
        "messages": [{"sender_name": name, "content": "hi"} for name in names],
    }
    corpus = read_corpus(write_file("a.json", json.dumps(export)))
    assert [document.author for document in corpus.documents] == [None, None, "Bo"]
    assert [note.message.code for note in corpus.notes] == ["ambiguous_sender"]


def test_reddit_private_messages_are_read_by_sender(write_file):
    table = "id,permalink,thread_id,from,to,body\nm1,/m,t1,ann,bo,Hi.\nm2,/m,t1,bo,ann,Yes.\n"
    assert read_messages(write_file("messages.csv", table)) == [("ann", "Hi."), ("bo", "Yes.")]


def test_reddit_dump(write_file):
    rows = [
        {"author": "ann", "body": "&gt;old\nstill old\n\nFish &amp; [chips](http://a.b/c_(d))."},
        {"author": "ann", "body": "Try:\n\n    x = 1\n\n&amp;#x200B;\n\n&gt;!It works!&lt;"},
        {"author": "[deleted]", "body": "[removed]"},
        {"author": "[deleted]", "body": "No account."},
        {"author": "AutoModerator", "body": "Read the rules."},
        {"author": "converter", "body": "3 km\n\n^(I am a bot)"},
        {"author": "talbot", "title": "A post", "selftext": "Its text."},
    ]
    lines = (json.dumps(row | {"subreddit": "food", "created_utc": 1}) for row in rows)
    path = write_file("a.jsonl", "\n".join(lines))
    assert read_messages(path) == [
        ("ann", "Fish & chips."),
        ("ann", "Try:\n\nIt works"),
        (None, "No account."),
        ("talbot", "Its text."),
    ]
    assert read_corpus(path).documents[0].metadata["subreddit"] == "food"


@pytest.mark.parametrize(("directory", "author"), [("", "Reddit account"), ("Ann/", "Ann")])
def test_reddit_account_export_has_one_author(write_file, tmp_path, directory, author):
    header, cells = "id,permalink,date,ip,subreddit,body\n", "/r/a,2024,192.0.2.1,food"
    write_file(f"{directory}comments.csv", f'{header}c1,{cells},"> old\n\nNew."\n')
    write_file(f"{directory}posts.csv", f"{header}p1,{cells},Post.\n")
    assert read_messages(tmp_path) == [(author, "New."), (author, "Post.")]
    assert "ip" not in read_corpus(tmp_path).documents[0].metadata


def test_messenger_and_instagram(write_file):
    messages = [
        {"sender_name": "Zoë Li", "content": "I’ll be at the café 🙂"},
        {"sender_name": "Zoë Li", "content": "Zoë sent an attachment."},
        {"sender_name": "Bo", "content": "Reacted ❤ to your message "},
        {"sender_name": "Bo", "content": "Bo created a poll: When?"},
        {"sender_name": "Bo", "content": "You called Zoë.", "call_duration": 5},
        {"sender_name": "Bo", "content": "You sent it late."},
    ]
    export = {"messages": [message | {"timestamp_ms": 1} for message in reversed(messages)]}
    escaped = json.dumps(json.loads(json.dumps(export, ensure_ascii=False).encode().decode("l1")))
    assert read_messages(write_file("message_1.json", escaped)) == [
        ("Zoë Li", "I’ll be at the café 🙂"),
        ("Bo", "You sent it late."),
    ]
    encrypted_chat = {"messages": [{"senderName": "Zoë", "text": "café", "type": "text"}]}
    assert read_messages(write_file("a.json", json.dumps(encrypted_chat))) == [("Zoë", "café")]


def test_telegram_account(write_file):
    def build_message(number, text, **fields):
        return {"from": "Ann", "from_id": f"user{number}", "text": text, **fields}

    code = ["Why does", {"type": "pre", "text": "x = 1"}, "fail?"]
    group = {"messages": [build_message(1, code), build_message(1, "", poll={"question": "When?"})]}
    bot_chat = {"type": "bot_chat", "id": 9, "messages": [build_message(9, "Welcome")]}
    left_chat = {"messages": [build_message(2, "Bye")]}
    export = {"chats": {"list": [group, bot_chat]}, "left_chats": {"list": [left_chat]}}
    path = write_file("result.json", json.dumps(export))
    assert read_messages(path) == [("Ann (user1)", "Why does\nfail?"), ("Ann (user2)", "Bye")]
    assert {author for author, _ in read_messages({"Cy": path})} == {"Cy"}


def test_discord_code_quotations_and_namesakes(write_file):
    contents = ["> old\nnew >_<", "```py\nx = 1\n```\nmine\n>>> old\nold"]
    messages = [
        {"author": {"id": str(number), "name": "Ann"}, "content": content}
        for number, content in enumerate(contents)
    ]
    path = write_file("a.json", json.dumps({"messages": messages}))
    assert read_messages(path) == [("Ann (0)", "new >_<"), ("Ann (1)", "mine")]


@pytest.mark.parametrize(
    "body",
    [
        "\u200ePOLL:\nWhen?\n\u200eOPTION: Friday (2 votes)\n\u200eOPTION: Never (1 vote)",
        "ОПРОС:\nКогда?\nВАРИАНТ: пятница (2 голоса)\nВАРИАНТ: никогда (0 голосов)",
        "Вы удалили данное сообщение",
        "\u200fتم حذف هذه الرسالة.",
        "このメッセージは削除されました。",
        "IMG-20240304-WA0001.jpg (súbor je priložený)",
        "```x = 1\ny = 2```",
        "[3/4, 10:00] Cy: pasted",
    ],
)
def test_whatsapp_cuts_what_the_sender_did_not_write(write_file, body):
    log = f"04/03/2016, 10:00:05: Ann: {body}\n04/03/2016, 10:01:10: Bo: plan:\nday: one (2)\n"
    corpus = read_corpus(write_file("a.txt", log))
    assert read_messages(corpus) == [("Bo", "plan:\nday: one (2)")]
    assert corpus.notes


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(st.from_regex(r"[aé]([a:é1 \n-]{0,20}a)?", fullmatch=True), min_size=1, max_size=4),
    st.sampled_from(["3/9/24, 8:05 PM - ", "[09.03.24, 20:05:11] ", "04/03/2016, 10:00:05: "]),
)
def test_whatsapp_round_trip(texts, timestamp):
    chat = read_chat_log("".join(f"{timestamp}Ann: {text}\n" for text in texts))
    assert [document.text for document in chat.documents] == texts


KEYS = "messages chats list text ts type user id profile sender_name content author timestamp_ms"
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.sampled_from(["", "a", "1e999", "pre"]),
    lambda values: (
        st.lists(values, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=5)
    ),
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(JSON_VALUES, max_size=2), st.booleans())
def test_unexpected_json_does_not_crash(items, is_wrapped):
    if chat := read_json_chat({"messages": items} if is_wrapped else items):
        assert all(isinstance(document.text, str) for document in chat.documents)
