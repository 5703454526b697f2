"""Conversion of messages to documents, shared by all chat and e-mail readers."""

import re

from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.documents import Document
from quillprint.corpus.readers.contents import Records

SENDER_ID = "sender_id"  # no column has this name, since their underscores become spaces
BOT_GENRE = "bot"  # marks a bot in a user list
# Reddit's account export has no author column, and its file names do not name the author.
REDDIT_ACCOUNT = "Reddit account"

SYSTEM_MESSAGE_CUT = "system lines, and placeholders for media and deleted messages."
QUOTATION_CUT = "forwarded and quoted messages."
BOT_CUT = "the messages of bots, and automatic messages."
CODE_CUT = "code blocks."
POLL_CUT = "polls."

DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# The markup of Discord, Slack and WhatsApp. A quotation needs the space: ">_<" is an emoticon.
_CODE_BLOCK = re.compile(r"```(?s:.+?)```\n?")
_QUOTATION = re.compile(r"^>>> (?s:.*)|^>(?: .*|$)\n?", re.MULTILINE)


def add_message(
    chat: Records,
    number: int,
    sender: str,
    text: str,
    date: str,
    sender_id: str = "",
    genre: str = "chat",
) -> None:
    """Add a document to ``chat``, or a cut if ``text`` is empty.

    ``sender`` is the display name. ``sender_id`` identifies the account, if the format has ids.
    """
    sender, text = (
        normalize_text(DIRECTION_MARKS.sub("", part)).strip() for part in (sender, text)
    )
    if not text:
        chat.cuts.append(SYSTEM_MESSAGE_CUT)
        return
    metadata = {"genre": genre, "date": date} | ({SENDER_ID: sender_id} if sender_id else {})
    author = sender.lstrip("~\u202f ") or sender_id or None
    chat.add(number, Document("", text, author, metadata=metadata))


def remove_matches(pattern: re.Pattern[str], text: str, cut: str, cuts: list[str]) -> str:
    """Return ``text`` without the matches of ``pattern``. If any, append ``cut`` to ``cuts``."""
    text, match_count = pattern.subn("", text)
    if match_count:
        cuts.append(cut)
    return text


def remove_code_and_quotations(text: str, cuts: list[str]) -> str:
    """Remove the blocks between triple backticks, and the lines that start with "> "."""
    if "```" in text:
        text = remove_matches(_CODE_BLOCK, text, CODE_CUT, cuts)
    return remove_matches(_QUOTATION, text, QUOTATION_CUT, cuts) if ">" in text else text


def format_mention(name: str) -> str:
    """Return a mention as one token, so that the privacy filter removes the whole ``name``."""
    return "@" + re.sub(r"\W+", "_", name).strip("_")
