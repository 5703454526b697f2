"""Removal of quoted replies, forwarded text and signatures from a plain-text e-mail body.

Only the ">" prefix and the "-- " line are standard (RFC 3676). The other rules match what mail
programs write, by its structure where possible, so that they hold in any language.
"""

import re

from quillprint.corpus.readers.chats.messages import (
    DIRECTION_MARKS,
    QUOTATION_CUT,
    remove_code_and_quotations,
    remove_matches,
)

SIGNATURE_CUT = "signatures, disclaimers and the footers of mailing lists."
HISTORY_MARKER = "-----Original Message-----"

_QUOTED_LINE = re.compile(r" {0,3}>(?![_.:=]\W|\d)")
_RULE = re.compile(r"[\s_=*-]*")
_HISTORY_TITLE = re.compile(
    r"(?i)\s*(?:-{2,} ?(?:original (?:message|appointment)|forwarded (?:message|by)|reply message)"
    r".*|begin forwarded message:|anfang der weitergeleiteten .*:|début du message .*:"
    r"|inicio del mensaje reenviado:|inizio messaggio inoltrato:|begin doorgestuurd bericht:)\s*"
)
_DASHED_TITLE = re.compile(r"\s*-{4,} ?\w[^-]{3,60}-{4,}\s*")
_FROM_FIELD = re.compile(
    r"(?i)\s*\*?(?:from|von|de|da|van|från|fra|od|kimden|lähettäjä|feladó|от|от кого|від|από"
    r"|发件人|寄件者|差出人|보낸 ?사람)\s?[:：]"
)
_SUBJECT_FIELD = re.compile(
    r"(?i)\s*\*?(?:subject|sent|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat"
    r"|předmět|konu|aihe|tárgy|тема|θέμα|主题|主旨|件名|제목)\s?[:：]"
)
_LOTUS_FIELDS = re.compile(r"\s*To:.*\n(?:.*\n)*?\s*cc:.*\n(?:.*\n)*?\s*Subject:")
_ANY_FIELD = re.compile(r"\s*\*?[^\W\d][\w -]{0,20}\s?[:：]")
_ADDRESS = re.compile(r"\w@\w[\w-]*\.\w")
_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[./-]\d\d?[./-]\d")
_TIME = re.compile(r"\d[:.h]\d\d")
_WROTE = re.compile(
    r"(?i)\b(?:wrote|writes|schrieb|écrit|escribió|escreveu|scritto|schreef|geschreven|skrev"
    r"|kirjoitti|napisał|pisze|napsal|írta|yazdı|написал|пишет|έγραψε)|写道|寫道|작성|のメール"
)
_ATTRIBUTION_START = re.compile(r"(?:On|Am|Le|El|Em|Il|Op|Den|W dniu|Dne|At|In article) ")
_NAME_WROTE = re.compile(r"(?!(?:As|You|I|We|He|She|They) )(?:[A-ZÀ-Þ]\S* ){1,4}(?:wrote|writes):")
_FOOTER = re.compile(
    r"^(?:(?:Sent from (?:my|Yahoo|Mail for|Outlook|Gmail)|Sent with Proton|Get Outlook for"
    r"|Envoyé de(?:puis)? mon|Enviado d(?:esde mi|o meu)|Inviato da(?:l mio| iP)|Sendt fra min"
    r"|Verstuurd vanaf mijn|Skickat från min|Wysłane z iP|Отправлено с iP)[^\n,]{0,50}(?:<.*>)?"
    r"|Von meinem .{1,30} gesendet|iPhoneから送信|发自我的.{1,20})$"
    r"|^_{20,}\n.{0,80} mailing list(?:.*\n?){1,5}"
    r"|^You received this message because you are subscribed(?:.+\n?)+"
    r"|^-{5,} next part -{5,}\n(?:.+\n?)*"
    r"|^-----BEGIN PGP SIGNED MESSAGE-----\n(?:Hash: .*\n)*"
    r"|^-----BEGIN PGP (?:SIGNATURE|MESSAGE|PUBLIC KEY BLOCK)-----\n(?:(?!-----).*\n)*+-----.*",
    re.MULTILINE,
)
_DISCLAIMER = re.compile(
    r"(?is)(?=.*\b(?:this|the) (?:e-?mail|message|communication|transmission))"
    r"(?=.*(?:confidential|privileged))"
    r"(?=.*(?:intended\s+(?:recipient|solely|only)|addressee|received\s.{0,40}\sin\s+error))"
)
_SENTENCE_END = re.compile(r"(?i)\b\w+ \w+ \w+[.!?]$|[!?]$|^p\.? ?s\b")
_COMPANY_SUFFIX = re.compile(r"\b(?:Inc|Ltd|Corp|Co|St|Ave|Rd|LLC)\.$")
_MAX_LINE_LENGTH = 300  # of an attribution or a header field
_MAX_HEADER_LINES = 8
_MAX_SIGNATURE_LINES, _MAX_SIGNATURE_LINE_LENGTH = 12, 90


def extract_own_text(body: str, sender_name: str, cuts: list[str]) -> str:
    """Return the lines of ``body`` that its sender wrote. Omissions are added to ``cuts``."""
    body = remove_matches(_FOOTER, DIRECTION_MARKS.sub("", body), SIGNATURE_CUT, cuts)
    runs = _split_at_quotations(body.split("\n"), cuts)
    text = "\n\n".join("\n".join(_remove_delimited_signature(lines, cuts)) for lines in runs)
    text = "\n".join(line.rstrip() for line in remove_code_and_quotations(text, cuts).split("\n"))
    paragraphs = [paragraph.strip("\n") for paragraph in text.split("\n\n") if paragraph.strip()]
    while paragraphs[1:] and (_DISCLAIMER.match(paragraphs[-1]) or _RULE.fullmatch(paragraphs[-1])):
        if not _RULE.fullmatch(paragraphs.pop()):
            cuts.append(SIGNATURE_CUT)
    lines = _remove_named_signature("\n\n".join(paragraphs).split("\n"), sender_name, cuts)
    return "\n".join(lines).strip()


def _split_at_quotations(lines: list[str], cuts: list[str]) -> list[list[str]]:
    """Return the runs of ``lines`` between quotations, up to any unprefixed earlier message."""
    runs: list[list[str]] = [[]]
    for index, line in enumerate(lines):
        if _QUOTED_LINE.match(line):
            if runs[-1]:
                _remove_attribution(runs[-1], precedes_quotation=True)
                runs.append([])
            cuts.append(QUOTATION_CUT)
            continue
        starts_history = _starts_history(lines, index) or _remove_lotus_sender(
            runs[-1], lines, index
        )
        if not starts_history:
            runs[-1].append(line)
            starts_history = (
                line.rstrip().endswith((":", "："))
                and not _QUOTED_LINE.match(_find_next_line(lines, index))
                and _remove_attribution(runs[-1], precedes_quotation=False)
            )
        if starts_history:
            while runs[-1] and _RULE.fullmatch(runs[-1][-1]):
                runs[-1].pop()
            cuts.append(QUOTATION_CUT)
            break
    return runs


def _find_next_line(lines: list[str], index: int) -> str:
    """Return the first nonblank line shortly after ``index``, or ``""``."""
    return next(filter(str.strip, lines[index + 1 : index + _MAX_HEADER_LINES]), "")


def _starts_history(lines: list[str], index: int) -> bool:
    """Return whether an earlier message starts at ``index``, with a title or its header fields."""
    line = lines[index][:_MAX_LINE_LENGTH]
    if _HISTORY_TITLE.fullmatch(line):
        return True
    has_title = bool(_DASHED_TITLE.fullmatch(line))
    if not (has_title or _FROM_FIELD.match(line)):
        return False
    fields = list(filter(_ANY_FIELD.match, lines[index : index + _MAX_HEADER_LINES]))
    # An itinerary has "From:" and "To:" too, but no address or subject.
    return len(fields) >= 2 and (
        bool(_ADDRESS.search(fields[0])) or any(map(_SUBJECT_FIELD.match, fields))
    )


def _remove_lotus_sender(own_lines: list[str], lines: list[str], index: int) -> bool:
    """Return whether Lotus Notes' header fields start at ``index``. They have no "From:".

    If so, remove the name and the date above them from ``own_lines``.
    """
    if not lines[index].lstrip().startswith("To:"):
        return False
    if not _LOTUS_FIELDS.match("\n".join(lines[index : index + 2 * _MAX_HEADER_LINES])):
        return False
    for start in reversed(range(max(len(own_lines) - _MAX_HEADER_LINES, 0), len(own_lines))):
        if _DATE.search(line := own_lines[start]) and _TIME.search(line):
            has_name_above = start > 0 and line.lstrip()[0].isdigit()
            del own_lines[start - has_name_above :]
            break
    return True


def _remove_attribution(lines: list[str], *, precedes_quotation: bool) -> bool:
    """Remove "On <date>, <name> wrote:" from the end of ``lines``. Return whether it was there."""
    while lines and not lines[-1].strip():
        lines.pop()
    # A wrapped attribution starts with a known word or a date. Otherwise it is the last line.
    for line_count in (1, 2, 3):
        candidate_lines = lines[-line_count:]
        if len(lines) < line_count or not candidate_lines[0].strip():
            break
        first_line = candidate_lines[0].strip()[:_MAX_LINE_LENGTH]
        has_date = _DATE.search(first_line) and (line_count == 1 or _TIME.search(first_line))
        is_start = has_date or (_ATTRIBUTION_START.match(first_line) and _DATE.search(first_line))
        if line_count > 1 and first_line.endswith((".", "!", "?")):
            break
        if is_start and _is_attribution(" ".join(candidate_lines), precedes_quotation):
            del lines[-line_count:]
            return True
    if lines and _is_attribution(lines[-1], precedes_quotation):
        lines.pop()
        return True
    return False


def _is_attribution(text: str, precedes_quotation: bool) -> bool:
    text = text.strip()
    if len(text) > _MAX_LINE_LENGTH:
        return False
    has_address, has_date, has_time, has_verb = (
        bool(pattern.search(text)) for pattern in (_ADDRESS, _DATE, _TIME, _WROTE)
    )
    if not text.endswith((":", "：")):
        return precedes_quotation and has_date and has_address and text.endswith(">")
    if not precedes_quotation:  # "In 1813 Austen wrote:" is the sender's own line
        return has_address + has_date + has_time + has_verb >= 3
    is_dated = has_date and (has_time or (has_verb and bool(_ATTRIBUTION_START.match(text))))
    return is_dated or (has_address and (has_verb or has_date)) or bool(_NAME_WROTE.fullmatch(text))


def _remove_delimited_signature(lines: list[str], cuts: list[str]) -> list[str]:
    """Cut from "-- " on. Without its space, the line may be the author's own separator."""
    for index, line in enumerate(lines):
        if line in ("-- ", "--\xa0") or (line.strip() == "--" and _is_signature(lines, index + 1)):
            cuts.append(SIGNATURE_CUT)
            return lines[:index]
    return lines


def _remove_named_signature(lines: list[str], sender_name: str, cuts: list[str]) -> list[str]:
    """Cut from a line with the sender's full name on, if only contact details follow it."""
    name_words = set(re.findall(r"\w\w+", sender_name.casefold()))
    for index in range(max(1, len(lines) - 2 * _MAX_SIGNATURE_LINES), len(lines)):
        words = re.findall(r"\w\w+", re.split(r"[,|(]| [-–—] ", lines[index])[0].casefold())
        is_name = len(name_words) > 1 and name_words <= set(words[: len(name_words) + 1])
        if is_name and len(words) <= len(name_words) + 1 and _is_signature(lines, index):
            cuts.append(SIGNATURE_CUT)
            while index and _RULE.fullmatch(lines[index - 1]):
                index -= 1
            return lines[:index]
    return lines


def _is_signature(lines: list[str], start: int) -> bool:
    """Return whether the lines from ``start`` on are few and short, and none is a sentence."""
    remainder = [line.strip() for line in lines[start : start + 4 * _MAX_SIGNATURE_LINES]]
    return len(list(filter(None, remainder))) <= _MAX_SIGNATURE_LINES and all(
        len(line) <= _MAX_SIGNATURE_LINE_LENGTH
        and (not _SENTENCE_END.search(line) or _COMPANY_SUFFIX.search(line))
        for line in remainder
    )
