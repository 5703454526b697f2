"""Reader for the JSON exports of Messenger and Instagram."""

import re
import unicodedata
from collections import Counter

from quillprint.corpus.documents import format_names
from quillprint.corpus.readers.chats.json_fields import JsonObject, format_unix_time, get_string
from quillprint.corpus.readers.chats.messages import (
    BOT_CUT,
    POLL_CUT,
    SYSTEM_MESSAGE_CUT,
    add_message,
    remove_code_and_quotations,
)
from quillprint.corpus.readers.contents import Records
from quillprint.runtime.messages import Notice

_USER_MESSAGE_TYPES = ("", "generic", "share", "text", "link", "media")
_SYSTEM_KEYS = ("is_unsent", "isUnsent", "call_duration", "missed", "users")
# Every deleted account gets one of these names, so they identify nobody.
_DELETED_ACCOUNT_NAMES = ("facebook user", "instagram user")
# No field marks these events. The first two patterns follow "You" or the sender's name.
_POLL_EVENT = re.compile(
    r"created a poll: .*|(?:voted|(?:changed|removed) \w+ vote) (?:for|to) \".* the poll.*"
    r"|added \".*\" to the poll.*"
)
_SYSTEM_EVENT = re.compile(
    r"(?:sent (?:an attachment|a (?:photo|video|sticker|GIF|link|voice message|(?:live )?location))"
    r"|sent \d+ photos|shared a (?:story|post|reel)|unsent a message|(?:un)?pinned a message"
    r"|(?:left|created) the group|(?:added|removed) .+ (?:to|from) the group|named the group .+"
    r"|changed the (?:group photo|(?:chat )?theme.*)|(?:set|cleared) (?:\w+ ){1,2}nickname.*"
    r"|set the (?:emoji|quick reaction) to .+|waved at .+|missed (?:a|your) (?:video )?call.*"
    r"|(?:started|joined) (?:an?|the) (?:video |audio )?(?:call|chat))\.|liked a message"
    r"|reacted \S+ to your message|started (?:an audio call|a video chat)"
)
_STANDALONE_EVENT = re.compile(
    r"Liked a message|Reacted \S+ to your message|This poll is no longer available\."
    r"|(?:The video chat|Video chat|Audio call) ended\.?|You are now connected on Messenger\.?"
    r"|Say hi to your new Facebook friend, .+"
)
_EDIT_MARKER = " (edited)"


def read_messenger_messages(messages: list[JsonObject], participants: list[JsonObject]) -> Records:
    """Return the messages in chronological order. Meta's account export stores them reversed."""
    chat, numbered_messages = Records(), list(enumerate(messages, start=1))
    names = Counter(_decode_escaped_bytes(get_string(user, "name")) for user in participants)
    ambiguous_names = [name for name, count in names.items() if name and count > 1]
    if ambiguous_names:
        remark = (
            f"several participants are named {format_names(ambiguous_names)}. The export does "
            "not tell their messages apart, so those have no author."
        )
        chat.remarks.append(Notice("ambiguous_sender", remark))
    is_reversed = any("timestamp_ms" in message for message in messages)
    for number, message in reversed(numbered_messages) if is_reversed else numbered_messages:
        sender = _decode_escaped_bytes(get_string(message, "sender_name", "senderName"))
        text = _decode_escaped_bytes(get_string(message, "content", "text")).strip()
        event = _remove_subject(text, sender)
        if sender == "Meta AI":
            chat.cuts.append(BOT_CUT)
        elif _POLL_EVENT.fullmatch(event):
            chat.cuts.append(POLL_CUT)
        elif (
            get_string(message, "type").strip().lower() not in _USER_MESSAGE_TYPES
            or any(message.get(key) for key in _SYSTEM_KEYS)
            or _SYSTEM_EVENT.fullmatch(event)
            or _STANDALONE_EVENT.fullmatch(text)
        ):
            chat.cuts.append(SYSTEM_MESSAGE_CUT)
        else:
            text = remove_code_and_quotations(text.removesuffix(_EDIT_MARKER), chat.cuts)
            date = format_unix_time(get_string(message, "timestamp_ms", "timestamp"), 1000)
            is_ambiguous = sender in ambiguous_names or sender.lower() in _DELETED_ACCOUNT_NAMES
            add_message(chat, number, "" if is_ambiguous else sender, text, date)
    return chat


def _decode_escaped_bytes(text: str) -> str:
    """Undo Meta's encoding, which writes each UTF-8 byte as the character of that number."""
    try:
        return unicodedata.normalize("NFC", text).encode("latin-1").decode()
    except UnicodeError:  # the export of end-to-end encrypted chats is ordinary JSON
        return text


def _remove_subject(text: str, sender: str) -> str:
    """Return what follows "You" or the ``sender``'s name at the start of ``text``, or ``""``."""
    for subject in (sender, sender.partition(" ")[0], "You"):
        if text.startswith(f"{subject} "):
            return text[len(subject) + 1 :][:300]
    return ""
