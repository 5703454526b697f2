"""Reader for e-mail: one message (RFC 5322 with MIME) or an mbox file (RFC 4155)."""

import codecs
import re
from functools import lru_cache
lazy import email
lazy import email.policy
lazy import quopri
lazy from email.message import Message
lazy from email.utils import parseaddr, parsedate_to_datetime

from quillprint.corpus.decoding import decode_text, normalize_text
from quillprint.corpus.documents import UnreadableError
from quillprint.corpus.readers.chats.messages import BOT_CUT, QUOTATION_CUT, add_message
from quillprint.corpus.readers.contents import Records
from quillprint.runtime.messages import Notice
lazy from quillprint.corpus.readers.chats.mail_html import convert_html_body
lazy from quillprint.corpus.readers.chats.mail_replies import extract_own_text

_ATTACHMENT_CUT = "attachments and encrypted parts."
_NESTING_ERROR = "its MIME parts are nested too deeply."
_DUPLICATE_CUT = "further copies of a message."

# The standard library's ``mailbox`` needs a path, and splits at any line that starts with "From ".
_MBOX_SEPARATOR = re.compile(rb"^From (?:(?=.*\d:\d\d).*|\S* ?)\n(?=[\w-]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.MULTILINE)
_HEADER_BLOCK = re.compile(rb"(?:[\w.-]+:.*\n(?:[ \t].*\n)*+)++")
# A typed memo has "From:" too, but none of the headers that mail software adds.
_TRANSPORT_HEADER = re.compile(rb"(?im)^(?:message-id|received|mime-version|return-path):")
_FROM_HEADER = re.compile(rb"(?im)^from:")
_AUTOMATIC_ADDRESS = re.compile(r"(?:mailer-daemon|postmaster|notifications?)@|.*no-?t?-?reply.*@")
_PIPERMAIL_SENDER = re.compile(r"^(\S+) at (\S+)(?= \(|$)")
# Mail software labels these encodings with the name of a subset.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}
_FLOWED_LINE = re.compile(r"^(?!>|-- $)(.*) \n(?!>|-- $|$)", re.MULTILINE)
# RFC 2045 allows white space after a soft line break, which the standard library does not accept.
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]+\n")
_SNIFF_LENGTH, _MAX_HEADER_LENGTH = 50_000, 500


def is_mail(data: bytes) -> bool:
    """Return whether ``data``, from a file with no telling suffix, is a message or an mbox file."""
    start = _normalize_bytes(data[:_SNIFF_LENGTH])
    separator = _MBOX_SEPARATOR.match(start)
    if not (headers := _HEADER_BLOCK.match(start, separator.end() if separator else 0)):
        return False
    return bool(
        separator or (_FROM_HEADER.search(headers[0]) and _TRANSPORT_HEADER.search(headers[0]))
    )


def read_mail(data: bytes) -> Records:
    """Return one document per message, with only its sender's own words."""
    data, records, message_ids = _normalize_bytes(data), Records(), set()
    if _MBOX_SEPARATOR.match(data):
        sources = [_ESCAPED_FROM.sub(b"", part) for part in _MBOX_SEPARATOR.split(data)[1:]]
    elif _HEADER_BLOCK.match(data):
        sources = [data]
    else:
        raise UnreadableError(
            "it does not start with e-mail headers. Save the message again as .eml or .mbox."
        )
    for number, source in enumerate(sources, start=1):
        try:
            message = email.message_from_bytes(source)
            headers = {name.lower(): value for name, value in reversed(list(message.raw_items()))}
            name, address = _parse_sender(headers.get("x-original-from", headers.get("from", "")))
            if _is_automatic(message, headers, address):
                records.cuts.append(BOT_CUT)
                continue
            text = extract_own_text(_extract_body(message, records.cuts), name, records.cuts)
        except (UnreadableError, RecursionError) as error:
            if len(sources) == 1 and isinstance(error, UnreadableError):
                raise
            cause = error.message if isinstance(error, UnreadableError) else _NESTING_ERROR
            records.remarks.append(
                Notice("message_skipped", t"message {number} is skipped: {cause}")
            )
            continue
        if (message_id := (headers.get("message-id", number), text)) in message_ids:
            records.cuts.append(_DUPLICATE_CUT)
        elif text:
            message_ids.add(message_id)
            date = _format_date(headers.get("date", ""))
            add_message(records, number, name, text, date, address, genre="email")
    return records


def _normalize_bytes(data: bytes) -> bytes:
    """Undo what an editor may change. Each MIME part is decoded later, by its own charset."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    return data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


@lru_cache(maxsize=4096)
def _parse_sender(header: str) -> tuple[str, str]:
    """Return the display name and the lowercase address in a raw From ``header``."""
    header = header[:_MAX_HEADER_LENGTH].encode("ascii", "surrogateescape").decode(errors="replace")
    header = _PIPERMAIL_SENDER.sub(r"\1@\2", " ".join(header.split()))
    name, bracket, address = header.rpartition("<")  # the name may have an unquoted comma
    if not bracket:
        name, address = parseaddr(header) if "@" in header else (header, "")
    name = str(email.policy.default.header_factory("comments", name))  # decodes RFC 2047 words
    name, address = name.replace("\\", "").strip("\"' "), address.strip("> ").lower()
    name, via, _ = name.partition(" via ")  # a mailing list that substitutes its own address
    return name.strip("' "), "" if via else address


def _is_automatic(message: Message, headers: dict[str, str], address: str) -> bool:
    return (
        headers.get("auto-submitted", "no").strip().lower() != "no"  # RFC 3834
        or "x-autoreply" in headers
        or message.get_content_type() == "multipart/report"
        or bool(_AUTOMATIC_ADDRESS.match(address))
    )


def _extract_body(part: Message, cuts: list[str]) -> str:
    """Return the text of the MIME tree ``part``, in which quoted lines start with ">"."""
    content_type = part.get_content_type()
    if content_type == "message/rfc822":
        cuts.append(QUOTATION_CUT)
    elif part.get_content_maintype() == "multipart" and part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if content_type != "multipart/alternative":
            return "\n\n".join(_extract_body(child, cuts) for child in children)
        # HTML is preferred: it marks signatures, and has no line wrapping.
        children.sort(key=lambda child: child.get_content_type() == "text/plain")
        return next(filter(str.strip, (_extract_body(child, cuts) for child in children)), "")
    elif (
        content_type not in ("text/plain", "text/html")
        or part.get_content_disposition() == "attachment"
        or part.get_filename()
    ):
        cuts.append(_ATTACHMENT_CUT)
    elif content_type == "text/html":
        return convert_html_body(_decode_payload(part), cuts)
    elif str(part.get_param("format")).lower() == "flowed":  # RFC 3676
        replacement = r"\1" if str(part.get_param("delsp")).lower() == "yes" else r"\1 "
        return _FLOWED_LINE.sub(replacement, re.sub(r"(?m)^ (?!>)", "", _decode_payload(part)))
    else:
        return _decode_payload(part)
    return ""


def _decode_payload(part: Message) -> str:
    if str(part.get("content-transfer-encoding")).strip().lower() == "quoted-printable":
        part.replace_header("content-transfer-encoding", "8bit")
        source = _PADDED_SOFT_BREAK.sub(b"=\\n", _get_bytes(part))
        payload = quopri.decodestring(source)
    else:
        payload = _get_bytes(part)
    charset = part.get_content_charset("ascii")
    try:
        return normalize_text(payload.decode(_SUPERSETS.get(charset, charset)))
    except LookupError, ValueError:  # the part declares no charset, or a wrong one
        return decode_text(payload)


def _get_bytes(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _format_date(header: str) -> str:
    try:
        return parsedate_to_datetime(header).isoformat()
    except ValueError, OverflowError:
        return ""
