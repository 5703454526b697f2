"""Readers for Discord's JSON and CSV: DiscordChatExporter's, and those of the data package."""

from collections import Counter

from quillprint.corpus.readers.chats.json_fields import (
    JsonObject,
    get_field,
    get_string,
    select_objects,
)
from quillprint.corpus.readers.chats.messages import (
    BOT_CUT,
    SYSTEM_MESSAGE_CUT,
    add_message,
    format_mention,
    remove_code_and_quotations,
)
from quillprint.corpus.readers.columns import Table
from quillprint.corpus.readers.contents import Records

_COLUMN_SETS = (
    {"authorid", "author", "date", "content", "attachments"},
    {"id", "timestamp", "contents", "attachments"},
)
_USER_MESSAGE_TYPES = ("default", "reply", "0", "19", "")
# DiscordChatExporter's CSV and text have no message type, and write these as the content.
SYSTEM_MESSAGES = ("Pinned a message.", "Joined the server.", "Changed the channel icon.")


def read_discord_messages(messages: list[JsonObject]) -> Records:
    chat = Records()
    for number, message in enumerate(messages, start=1):
        author = message.get("author")
        if get_string(message, "type").strip().lower() not in _USER_MESSAGE_TYPES:
            chat.cuts.append(SYSTEM_MESSAGE_CUT)
        elif get_field(author, "isBot") or get_field(author, "bot"):
            chat.cuts.append(BOT_CUT)
        else:
            text = remove_code_and_quotations(get_string(message, "content"), chat.cuts)
            for user in select_objects(message.get("mentions")):
                if name := get_string(user, "nickname"):
                    text = text.replace(f"@{name}", format_mention(name))
            sender = get_string(author, "name", "username") or get_string(message, "author", "from")
            date = get_string(message, "date", "timestamp")
            add_message(chat, number, sender, text, date, get_string(author, "id"))
    return chat


def read_discord_table(table: Table) -> Records | None:
    """Return the messages, or ``None`` unless ``table`` has the columns of a Discord export."""
    if not any(columns <= set(table.columns) for columns in _COLUMN_SETS):
        return None
    chat = Records()
    rows = [(number, dict(zip(table.columns, cells, strict=True))) for number, cells in table.rows]
    # An id with several names identifies nobody: a webhook posts for many people, and a
    # spreadsheet rounds 18-digit ids.
    accounts = {(get_string(row, "authorid"), get_string(row, "author")) for _, row in rows}
    name_counts = Counter(sender_id for sender_id, _ in accounts)
    for number, row in rows:
        text = remove_code_and_quotations(get_string(row, "content", "contents"), chat.cuts)
        text = "" if text in SYSTEM_MESSAGES else text
        sender, date = get_string(row, "author"), get_string(row, "date", "timestamp")
        sender_id = get_string(row, "authorid")
        add_message(
            chat, number, sender, text, date, sender_id if name_counts[sender_id] == 1 else ""
        )
    return chat
