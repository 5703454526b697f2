"""Reader for the files of a Slack export: the user list, and one file per channel and day."""

import re

from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.documents import Document
from quillprint.corpus.readers.chats.json_fields import JsonObject, format_unix_time, get_string
from quillprint.corpus.readers.chats.messages import (
    BOT_CUT,
    BOT_GENRE,
    QUOTATION_CUT,
    SENDER_ID,
    SYSTEM_MESSAGE_CUT,
    add_message,
    format_mention,
    remove_code_and_quotations,
)
from quillprint.corpus.readers.columns import TEXT_COLUMNS, normalize_column_name
from quillprint.corpus.readers.contents import Records

_USER_SUBTYPES = ("", "thread_broadcast", "reply_broadcast", "me_message", "file_share")
# Those of channels.json, integration_logs.json and canvases.json, which hold no messages.
_AUXILIARY_KEYS = ("members", "change_type", "url_private_download")
_NAME_KEYS = ("real_name", "display_name", "name")
# A mention, channel, command or link: <@U123>, <#C123|general>, <!here>, <https://...|label>.
_REFERENCE = re.compile(r"<([@#!]|(?=\w+:))([^<>|]*)(?:\|([^<>]*))?>")


def read_slack_file(items: list[JsonObject]) -> Records | None:
    """Return the messages or the users, or ``None`` unless ``items`` are from a Slack export."""
    if not items or items[0].keys().isdisjoint(("ts", "id", *_AUXILIARY_KEYS)):
        return None
    keys = {normalize_column_name(key) for key in {key for item in items for key in item}}
    if "ts" in keys and "author" not in keys:
        has_message = any(get_string(item, "type").strip() == "message" for item in items)
        return _read_messages(items) if has_message and keys & {"user", "bot id"} else None
    if not keys.isdisjoint(TEXT_COLUMNS):
        return None
    if all("profile" in item or {"name", "real_name"} <= item.keys() for item in items):
        return _read_users(items)
    return None if items[0].keys().isdisjoint(_AUXILIARY_KEYS) else Records()


def _read_users(users: list[JsonObject]) -> Records:
    records = Records()
    for number, user in enumerate(users, start=1):
        if user_id := get_string(user, "id"):
            name = get_string(user.get("profile"), *_NAME_KEYS) or get_string(user, *_NAME_KEYS)
            author = normalize_text(name).strip() or user_id
            metadata = {SENDER_ID: user_id, "genre": BOT_GENRE if user.get("is_bot") else "chat"}
            records.add(number, Document("", "", author, metadata=metadata))
    return records


def _read_messages(messages: list[JsonObject]) -> Records:
    chat = Records()
    for number, message in enumerate(messages, start=1):
        user_id, subtype = get_string(message, "user"), get_string(message, "subtype").strip()
        if message.get("bot_id") or subtype == "bot_message" or user_id == "USLACKBOT":
            chat.cuts.append(BOT_CUT)
        elif subtype not in _USER_SUBTYPES:
            chat.cuts.append(SYSTEM_MESSAGE_CUT)
        else:
            if message.get("attachments"):  # shared messages and link previews
                chat.cuts.append(QUOTATION_CUT)
            text = _REFERENCE.sub(_format_reference, get_string(message, "text"))
            text = re.sub(r"(?m)^&gt;(?=\w)", "&gt; ", text)
            text = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
            text = remove_code_and_quotations(text, chat.cuts)
            sender = get_string(message.get("user_profile"), *_NAME_KEYS)
            date = format_unix_time(get_string(message, "ts"))
            add_message(chat, number, sender, text, date, user_id)
    return chat


def _format_reference(match: re.Match[str]) -> str:
    prefix, target, label = match.groups()
    if prefix == "!" and target.startswith("date^"):
        return label or ""
    if prefix in ("@", "!"):
        return format_mention(label or target)
    return prefix + (label or target.removeprefix("mailto:"))
