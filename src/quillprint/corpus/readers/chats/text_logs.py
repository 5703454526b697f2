"""Readers for plain-text chat exports: WhatsApp (Android and iOS) and DiscordChatExporter."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from quillprint.corpus.decoding import normalize_text
from quillprint.corpus.readers.chats.discord import SYSTEM_MESSAGES
from quillprint.corpus.readers.chats.messages import (
    BOT_CUT,
    DIRECTION_MARKS,
    POLL_CUT,
    QUOTATION_CUT,
    SYSTEM_MESSAGE_CUT,
    add_message,
    format_mention,
    remove_code_and_quotations,
    remove_matches,
)
from quillprint.corpus.readers.contents import Records

# The phone's language sets the order and the separators, and may put words around the time:
# "à 20:05", "下午8:05", "8:05 da madrugada", "20 h 05".
_DATE = r"\d{1,4}(?:\u200f?[./-] ?\d{1,2}\u200f?[./-] ?|[년年] ?\d{1,2}[월月] ?)\d{1,4}"
_FILLER_CHARACTER = r"[^\d\n\[\]:–-]"
_TIME = rf"\d{{1,2}}(?:[:.]|\sh\s)\d\d(?:[:.]\d\d)?{_FILLER_CHARACTER}{{0,14}}?"
_TIMESTAMP = rf"{_DATE}{_FILLER_CHARACTER}{{1,14}}{_TIME}|{_TIME}{_DATE}"
_SPACE = r"[ \xa0\u202f]"
_WHATSAPP_TIMESTAMP = re.compile(
    rf"^[ \t\u200e\u200f]*(?:\[({_TIMESTAMP})\]|({_TIMESTAMP})(?:{_SPACE}[-–]|:)){_SPACE}",
    re.MULTILINE,
)
# A colon within quotation marks belongs to a system line that gives the group's new name.
_SENDER = re.compile(r'((?:[^:\n"“”]|["“][^:\n"“”]{1,30}["”]){1,60}):(?=\s|$)')
_ATTACHED = (
    "file attached|Datei angehängt|archivo adjunto|fichier joint|file allegato|arquivo anexado"
    "|bestand bijgevoegd|файл добавлен|file terlampir|dosya ekli"
)
_EDITED = (
    "This message was edited|Diese Nachricht wurde bearbeitet|Se editó este mensaje"
    "|Ce message a été modifié|Questo messaggio è stato modificato|Mensagem editada"
    "|Dit bericht is bewerkt|Esta mensagem foi editada|Сообщение (?:было )?изменено"
    "|Pesan ini diedit|Bu mesaj düzenlendi"
)
_PLACEHOLDER = re.compile(
    r"\u200e.*|<[^\W\d][^<>\n]{1,200}>|null|EVENT: .*\nEvent (?s:.*)"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|This message was deleted by admin.*|Waiting for this message.*"
    r"|[A-Z]{3}-\d{8}-WA\d+\.\w* \([^()\n]{1,40}\)"
    r"|\w{1,20} ?: https://maps\.google\.com/\?q=\S+|live location shared|location: https?://\S+"
    rf"|[^\n]{{1,200}}\.\w{{2,5}} \((?:{_ATTACHED})\)"
    r"|[^\n]{1,200}\.\w{2,5}(?: • [^\n]{1,30})? \u200e?(?:document omitted|<attached: [^\n]+>)"
    r"|Messages and calls are end-to-end encrypted.*"
)
# An iPhone puts a direction mark before whatever the sender did not type.
_TRAILING_MARKER = re.compile(
    rf"<(?:{_EDITED})\.?>|\u200e<[^<>\n]{{1,200}}>|\u200e\w+ (?:omitted|weggelassen)"
)
# In any language: a label, the question, and the options, each labelled and with its vote count.
_POLL = re.compile(
    r"POLL:\n(?s:.*)|[^\W\d][^:\n]{1,20}:.*\n(?:.*\n){0,10}?"
    r"([^\W\d][^:\n]{1,20}):.*\([^()\n]*\d[^()\n]*\)(?:\n\1:.*\))+"
)
# Messages that were copied from a chat have a time stamp without the year.
_PASTED_MESSAGES = re.compile(rf"^\[\d\d?[./]\d\d?\.?,? {_TIME}\] [^:\n]{{1,60}}: (?s:.*)", re.M)
_MENTION = re.compile("@\u2068([^\u2068\u2069\n]{1,80})\u2069")

_DISCORD_HEADER = re.compile(r"\s*={20,}\s+Guild: ")
_DISCORD_TIMESTAMP = re.compile(r"^\[([^\[\]\n]{0,30}\d[:.]\d\d[^\[\]\n]{0,10})\] ", re.MULTILINE)
_DISCORD_NON_TEXT = re.compile(
    r"^(?:\{(?:Attachments|Embed|Reactions|Stickers|Forwarded Message)\}|={20,})[ \t]*$",
    re.MULTILINE,
)
_SNIFF_LENGTH = 500


def read_chat_log(text: str) -> Records | None:
    """Return the messages, or ``None`` unless ``text`` is a chat export."""
    if _DISCORD_HEADER.match(text):
        return _read_discord(text)
    return _read_whatsapp(text) if _WHATSAPP_TIMESTAMP.search(text, 0, _SNIFF_LENGTH) else None


def _split_entries(text: str, timestamp: re.Pattern[str]) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, the timestamp and the following text of each entry."""
    matches = list(timestamp.finditer(text))
    line_number, position = 1, 0
    for match, end in zip(
        matches, [*(following.start() for following in matches[1:]), len(text)], strict=False
    ):
        line_number, position = (
            line_number + text.count("\n", position, match.start()),
            match.start(),
        )
        yield line_number, match[match.lastindex or 0], text[match.end() : end].rstrip()


def _read_whatsapp(text: str) -> Records | None:
    chat, entries, message_count = Records(), list(_split_entries(text, _WHATSAPP_TIMESTAMP)), 0
    for line_number, date, entry in entries:
        if not (sender := _SENDER.match(entry)):
            chat.cuts.append(SYSTEM_MESSAGE_CUT)
            continue
        message_count += 1
        body = _MENTION.sub(lambda match: format_mention(match[1]), entry[sender.end() :].strip())
        if sender[1].strip() == "Meta AI":
            chat.cuts.append(BOT_CUT)
        elif "\n" in body and _is_poll(body):
            chat.cuts.append(POLL_CUT)
        else:
            add_message(chat, line_number, sender[1], _extract_own_text(body, chat.cuts), date)
    # A diary has time stamps too, and an essay may quote a few messages.
    first_match = _WHATSAPP_TIMESTAMP.search(text)
    preamble = text[: first_match.start()].strip() if first_match else ""
    if 3 * message_count < len(entries) or (
        preamble and (len(entries) < 3 or len(text) > 500 * message_count)
    ):
        return None
    chat.cuts.extend(["the lines above the first message."] if preamble else [])
    return chat


def _is_poll(body: str) -> bool:
    lines = DIRECTION_MARKS.sub("", body).split("\n")
    match = _POLL.fullmatch("\n".join(filter(None, map(str.strip, lines))))
    return match is not None and (match[1] is None or match[1] == match[1].upper())


def _extract_own_text(body: str, cuts: list[str]) -> str:
    """Return ``body`` without a leading placeholder, which a caption may follow, or quotations."""
    first_line = body.partition("\n")[0].rstrip()
    for part in dict.fromkeys((body, first_line)):
        if _PLACEHOLDER.fullmatch(part.strip("\u200f")) or _fold_notice(part) in _load_notices():
            body = body[len(part) :]
            cuts.append(SYSTEM_MESSAGE_CUT)
            break
    if "] " in body:
        body = remove_matches(_PASTED_MESSAGES, body, QUOTATION_CUT, cuts)
    return remove_code_and_quotations(_TRAILING_MARKER.sub("", body), cuts)


@cache
def _load_notices() -> frozenset[str]:
    lines = Path(__file__).with_name("whatsapp_notices.txt").read_text("utf-8").splitlines()
    return frozenset(
        _fold_notice(normalize_text(notice))
        for line in lines
        if not line.startswith("#")
        for notice in line.partition(" ")[2].split("|")
    )


def _fold_notice(text: str) -> str:
    return text.strip("\u200e\u200f .。।۔").lower().replace("’", "'").replace("‘", "'")


def _read_discord(text: str) -> Records:
    chat = Records()
    for line_number, date, entry in _split_entries(text, _DISCORD_TIMESTAMP):
        sender, _, body = entry.partition("\n")
        if non_text := _DISCORD_NON_TEXT.search(body):
            body = body[: non_text.start()]
            chat.cuts.append(SYSTEM_MESSAGE_CUT)
        body = (
            "" if body.strip() in SYSTEM_MESSAGES else remove_code_and_quotations(body, chat.cuts)
        )
        add_message(chat, line_number, sender.strip().removesuffix(" (pinned)"), body, date)
    return chat
