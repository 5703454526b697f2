"""Detection of the application that wrote a JSON chat export."""

from typing import Any

from quillprint.corpus.readers.chats.discord import read_discord_messages
from quillprint.corpus.readers.chats.json_fields import get_field, select_objects
from quillprint.corpus.readers.chats.messenger import read_messenger_messages
from quillprint.corpus.readers.chats.slack import read_slack_file
from quillprint.corpus.readers.chats.telegram import read_telegram_chats
from quillprint.corpus.readers.contents import Records


def read_json_chat(export: Any) -> Records | None:
    """Return the messages, or ``None`` unless ``export`` is a chat export."""
    if isinstance(export, list):
        return read_slack_file(select_objects(export)) if export else Records()
    account_chats = [
        chat
        for key in ("chats", "left_chats")
        for chat in select_objects(get_field(export, key, "list"))
        if "messages" in chat
    ]
    if account_chats:
        return read_telegram_chats(account_chats)
    if not isinstance(get_field(export, "messages"), list):
        return None
    messages = select_objects(export["messages"])
    keys = {key for message in messages for key in message}
    if keys & {"sender_name", "senderName"}:
        return read_messenger_messages(messages, select_objects(export.get("participants")))
    if "text" not in keys:
        return read_discord_messages(messages)
    return read_slack_file(messages) or read_telegram_chats([export])
