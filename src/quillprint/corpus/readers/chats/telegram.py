"""Reader for Telegram Desktop's JSON export."""

from quillprint.corpus.readers.chats.json_fields import (
    JsonObject,
    get_field,
    get_string,
    select_objects,
)
from quillprint.corpus.readers.chats.messages import (
    BOT_CUT,
    CODE_CUT,
    POLL_CUT,
    QUOTATION_CUT,
    SYSTEM_MESSAGE_CUT,
    add_message,
    format_mention,
)
from quillprint.corpus.readers.contents import Records

_CUTS_BY_ENTITY_TYPE = {"blockquote": QUOTATION_CUT, "pre": CODE_CUT}
_SERVICE_ACCOUNT_ID = "user777000"  # sends the login codes


def read_telegram_chats(chats: list[JsonObject]) -> Records:
    records = Records()
    messages = [message for chat in chats for message in select_objects(chat["messages"])]
    # No field marks a bot, but it has a chat type of its own, and only a bot can attach buttons.
    bot_ids = {
        _SERVICE_ACCOUNT_ID,
        *(f"user{chat.get('id')}" for chat in chats if chat.get("type") == "bot_chat"),
        *(
            get_string(message, "from_id")
            for message in messages
            if "inline_bot_buttons" in message
            and message.keys().isdisjoint(("via_bot", "forwarded_from"))
            and get_string(message, "from_id").startswith("user")
        ),
    }
    for number, message in enumerate(messages, start=1):
        sender_id = get_string(message, "from_id")
        if get_string(message, "type").strip().lower() == "service":
            records.cuts.append(SYSTEM_MESSAGE_CUT)
        elif "forwarded_from" in message:
            records.cuts.append(QUOTATION_CUT)
        elif "via_bot" in message or sender_id in bot_ids:
            records.cuts.append(BOT_CUT)
        elif "poll" in message:
            records.cuts.append(POLL_CUT)
        else:
            sender = get_string(message, "from", "author") or get_string(
                message.get("author"), "name", "username"
            )
            text, date = _join_text(message, records), get_string(message, "date", "timestamp")
            add_message(records, number, sender, text, date, sender_id)
    return records


def _join_text(message: JsonObject, chat: Records) -> str:
    """Join the ``text`` field, which is a string or a list of strings and styled entities."""
    parts: list[str] = []
    entities, follows_cut = get_field(message, "text"), False
    for entity in entities if isinstance(entities, list) else [entities]:
        kind = get_string(entity, "type")
        text = entity if isinstance(entity, str) else get_string(entity, "text")
        if kind in _CUTS_BY_ENTITY_TYPE:
            chat.cuts.append(_CUTS_BY_ENTITY_TYPE[kind])
        elif follows_cut and parts:  # a block is displayed on lines of its own
            parts[-1] = parts[-1].rstrip() + "\n"
            parts.append(text.lstrip())
        else:
            parts.append(format_mention(text) if kind == "mention_name" else text)
        follows_cut = kind in _CUTS_BY_ENTITY_TYPE
    return "".join(parts)
