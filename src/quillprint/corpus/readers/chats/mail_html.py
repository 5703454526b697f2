"""Conversion of an HTML e-mail body to the conventions of plain-text e-mail."""

import re

from lxml import etree

from quillprint.corpus.archives import Element, check_element_count
from quillprint.corpus.readers.chats.mail_replies import HISTORY_MARKER, SIGNATURE_CUT
from quillprint.corpus.readers.chats.messages import CODE_CUT

_UNRENDERED_TAGS = {"head", "title", "style", "script", "xml", "svg", "template"}
_PARAGRAPH_TAGS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "table", "pre", "hr"}
_LINE_TAGS = {"div", "li", "tr", "blockquote", "dd", "dt", "center", "section", "article"}
# Lowercase classes and ids. Outlook prefixes them with "x_" when it quotes a message.
_HISTORY_NAMES = {
    "divrplyfwdmsg",
    "olk_src_body_section",
    "mail-editor-reference-message-container",
    "moz-forward-container",
}
_QUOTATION_NAMES = {"yahoo_quoted", "protonmail_quote"}
_SIGNATURE_NAMES = {
    "gmail_signature",
    "gmail_signature_prefix",
    "signature",
    "moz-signature",
    "ms-outlook-mobile-signature",
    "protonmail_signature_block",
}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none")
_INDENT_STYLE = re.compile(r"border\s*:\s*none\s*(?!.*border-left)")  # Gmail's indent button
_WHITESPACE = re.compile(r"[ \t\r\n\f\xa0]+")
# Placeholders for the edge of a block: adjacent ones collapse, unlike <br> elements.
_LINE_EDGE, _PARAGRAPH_EDGE = "\x01", "\x02"
_EDGES = re.compile(r"\n?[\x01\x02][\x01\x02 ]*")


def convert_html_body(html: str, cuts: list[str]) -> str:
    """Return the text of ``html`` with ">" for each quotation, and without marked signatures."""
    markup = (re.sub(r"(?i)</(?:body|html)\s*>|[\x00-\x02]", "", html) + " <p>").encode()
    check_element_count(markup)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(markup, parser)
    if root is None:
        return ""
    parts: list[str] = []
    walk, preformatted_depth = etree.iterwalk(root, events=("start", "end")), 0
    for event, element in walk:
        is_start = event == "start"
        if element.tag == "pre":
            preformatted_depth += 1 if is_start else -1
        parts.append(_get_edge(element, is_start))
        if is_start and (replacement := _find_replacement(element, cuts)) is not None:
            parts.append(replacement)
            walk.skip_subtree()
        elif text := element.text if is_start else element.tail:
            parts.append(text if preformatted_depth else _WHITESPACE.sub(" ", text))
    text = _EDGES.sub(lambda match: "\n\n" if _PARAGRAPH_EDGE in match[0] else "\n", "".join(parts))
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))


def _get_edge(element: Element, is_start: bool) -> str:
    if element.tag == "br":
        return "\n" if is_start else ""
    if element.tag == "p" and "MsoNormal" in element.get("class", ""):  # one line in Outlook
        is_blank = is_start and not "".join(element.itertext()).strip()
        return _PARAGRAPH_EDGE if is_blank else _LINE_EDGE
    if element.tag in _PARAGRAPH_TAGS:
        return _PARAGRAPH_EDGE
    return _LINE_EDGE if element.tag in _LINE_TAGS else " " if element.tag == "td" else ""


def _find_replacement(element: Element, cuts: list[str]) -> str | None:
    """Return the text that replaces ``element``, or ``None`` if its contents are to be read."""
    style = element.get("style", "")
    names = set(f"{element.get('class', '')} {element.get('id', '')}".lower().split())
    if element.tag in _UNRENDERED_TAGS or _HIDDEN_STYLE.search(style):
        return ""
    if names & _HISTORY_NAMES:
        return f"\n{HISTORY_MARKER}\n"
    if names & _QUOTATION_NAMES or (
        element.tag == "blockquote" and (element.get("type") or not _INDENT_STYLE.search(style))
    ):
        return "\n>\n"
    if names & _SIGNATURE_NAMES:
        cuts.append(SIGNATURE_CUT)
        return ""
    if element.tag == "pre" and element.find("code") is not None:
        cuts.append(CODE_CUT)
        return ""
    return None
