"""Reader for TEI P5. Other XML is read by TEI's tag names."""

import re
from collections.abc import Callable
from functools import partial
from html.entities import html5
from itertools import pairwise

from quillprint.corpus.archives import Element, get_local_name, parse_xml
from quillprint.corpus.documents import Document, UnreadableError
from quillprint.corpus.readers.contents import Prose, Records, join_paragraphs
from quillprint.corpus.readers.gutenberg import strip_boilerplate
from quillprint.corpus.readers.html import read_html
from quillprint.corpus.readers.hyphenation import rejoin_broken_words
from quillprint.corpus.readers.markup import (
    BLOCK,
    CELL,
    INLINE,
    LINE_BREAK,
    NO_SPACE,
    OMITTED,
    SOURCE_LINE_BREAK,
    SOURCE_PAGE_BREAK,
    WORD_BREAK,
    ElementRole,
    ParagraphCollector,
)

_BLOCK_TAGS = (
    "ab argument body byline chapter closer dateline div div0 div1 div2 div3 div4 div5 epilogue "
    "item lg list opener p para postscript prologue row salute section signed sp speech text u"
)
_FRONT_MATTER = ElementRole(block=True, cut="front and back matter.")
_VARIANT = ElementRole(cut="deletions and variant readings.")
_SPACE = ElementRole(prefix=" ")
_ROLES_BY_TAG = {
    **dict.fromkeys(_BLOCK_TAGS.split(), BLOCK),
    **dict.fromkeys(("front", "back", "titlepage", "trailer", "fm"), _FRONT_MATTER),
    **dict.fromkeys(("castlist", "personae", "scndescr", "playsubt"), _FRONT_MATTER),
    **dict.fromkeys(("facsimile", "sourcedoc", "standoff", "figdesc", "desc"), OMITTED),
    **dict.fromkeys(("l", "line"), LINE_BREAK),
    **dict.fromkeys(("stage", "stagedir"), ElementRole(cut="stage directions.")),
    **dict.fromkeys(("del", "rdg", "wit"), _VARIANT),
    **dict.fromkeys(("head", "subhead"), ElementRole(block=True, kind="heading")),
    "teiheader": ElementRole(block=True, cut="the TEI header."),
    "note": ElementRole(cut="notes."),
    "fw": ElementRole(cut="running heads and catchwords."),
    "figure": ElementRole(cut="captions."),
    "speaker": ElementRole(cut="speakers' names."),
    "epigraph": ElementRole(block=True, kind="quotation"),
    "listbibl": ElementRole(block=True, kind="references"),
    "table": ElementRole(block=True, kind="table"),
    "eg": ElementRole(block=True, kind="code", verbatim=True),
    "cell": CELL,
    "s": _SPACE,
}
_SPEECH_TAGS, _TOKEN_TAGS = ("{*}sp", "{*}SPEECH", "{*}speech"), ("{*}w", "{*}pc", "{*}c")
_RUNNING_TEXT_TAGS = {"p", "l", "s", "head", "hi", "q", "said", "item", "cit"}
_ENTITY = re.compile(rb"&([A-Za-z][A-Za-z0-9]{1,30};)")
_INCLUDE = ".//{http://www.w3.org/2001/XInclude}include"
_INCLUDE_CUT = "the files that it includes, which are never opened."
_OFFICE_NAMESPACE = re.compile("schemas[.-]microsoft[.-]com|urn:oasis:names:tc:opendocument")
# Tokens that take no space on one side: punctuation, clitics, and Chinese or Japanese words.
_ATTACHES_LEFT = re.compile(r"[.,;:!?…)\]}”’»%\u3000-\u9fff\uff00-\uff65]|-$|'\w{1,2}$|n['’]t$")
_ATTACHES_RIGHT = re.compile(r"[(\[{“‘«¿¡\u3000-\u9fff\uff00-\uff65]$|^(?:-|(?:\w|qu)['’])$")


def read_xml(data: bytes) -> Prose | Records:
    root = parse_xml(_ENTITY.sub(_replace_named_entity, data))
    if get_local_name(root) == "html":
        return read_html(data)
    if _OFFICE_NAMESPACE.search(str(root.tag)):
        raise UnreadableError("it is an office program's own XML. Save it as .docx or .xlsx.")
    classify = partial(_classify_element, _select_alternatives(root) | _separate_tokens(root))
    full_text = strip_boilerplate(_extract_prose(root, classify))
    play = Records(cuts=list(full_text.cuts), full_text=full_text)
    speeches = (
        speech
        for speech in root.iter(*_SPEECH_TAGS)
        if next(speech.iterancestors(*_SPEECH_TAGS), None) is None
    )
    for number, speech in enumerate(speeches, start=1):
        names = _get_speakers(speech)
        if len(names) > 1:
            play.cuts.append("speeches that several characters share.")
        elif names and (text := _extract_prose(speech, classify).text):
            play.add(number, Document("", text, names[0], metadata={"genre": "play"}))
    spoken_length = sum(len(speech.text) for speech in play.documents)
    return play if 2 * spoken_length > len(full_text.text) else full_text


def _replace_named_entity(entity: re.Match[bytes]) -> bytes:
    """Return numeric references: older editions define &mdash; in a DTD, which is not fetched."""
    characters = html5.get(entity[1].decode(), "")
    return b"".join(b"&#%d;" % ord(character) for character in characters) or entity[0]


def _extract_prose(root: Element, classify: Callable[[Element], ElementRole]) -> Prose:
    collector = ParagraphCollector(cuts=[_INCLUDE_CUT] if root.find(_INCLUDE) is not None else [])
    collector.read(root, classify)
    return join_paragraphs(rejoin_broken_words(collector.paragraphs), collector.cuts)


def _get_speakers(speech: Element) -> list[str]:
    """Return the speakers, preferring ``who``, which is constant where the printed label varies."""
    if who := speech.get("who"):
        return [name.lstrip("#") for name in who.split()] if "#" in who else [who]
    labels = (child for child in speech if get_local_name(child).lower() == "speaker")
    names = (" ".join("".join(label.itertext()).split()).rstrip(".:") for label in labels)
    return [name for name in names if name]


def _select_alternatives(root: Element) -> dict[Element, ElementRole]:
    """Return the roles of the alternatives that are omitted from each choice and apparatus entry.

    The indentation is removed from these elements, since their content model has no text.
    """
    roles: dict[Element, ElementRole] = {}
    for parent in root.iter("{*}choice", "{*}app", "{*}rdgGrp", "{*}subst"):
        if not (parent.text or "").strip():
            parent.text = ""
        for child in parent:
            if not (child.tail or "").strip():
                child.tail = ""
        if get_local_name(parent) != "subst":
            children = [child for child in parent if get_local_name(child) not in ("note", "wit")]
            children.sort(key=_rank_alternative)
            omitted_role = OMITTED if get_local_name(parent) == "choice" else _VARIANT
            roles |= dict.fromkeys(children[:1], INLINE) | dict.fromkeys(children[1:], omitted_role)
    return roles


def _rank_alternative(element: Element) -> int:
    """Prefer the lemma, the author's spelling and the correction of a printer's error."""
    tag = get_local_name(element)
    if tag in ("lem", "orig", "corr", "abbr") or element.find("{*}lem") is not None:
        return 0
    return 2 if tag in ("sic", "reg", "expan", "witDetail") else 1


def _separate_tokens(root: Element) -> dict[Element, ElementRole]:
    """Return roles that put the right spacing before each ``w`` and ``pc`` element.

    If the file spells out its spaces, only the ``join`` attributes change them.
    """
    tokens = [
        token
        for token in root.iter(*_TOKEN_TAGS)
        if next(token.iterancestors(*_TOKEN_TAGS), None) is None
    ]
    if not any(get_local_name(token) == "w" for token in tokens):
        return {}
    texts = ["".join(token.itertext()) for token in tokens]
    has_spaces = any(token.tail == " " for token in tokens) or any(
        text.endswith(" ") and "\n" not in text for text in texts
    )
    has_joins = any(token.get("join") for token in tokens)
    roles = {}
    for (previous, previous_text), (token, text) in pairwise(zip(tokens, texts, strict=True)):
        is_joined = token.get("join") in ("left", "both") or previous.get("join") in (
            "right",
            "both",
        )
        if is_joined or token.get("part") in ("M", "F"):
            roles[token] = NO_SPACE
        elif not has_spaces:
            is_attached = _ATTACHES_LEFT.match(text) or _ATTACHES_RIGHT.search(previous_text)
            roles[token] = NO_SPACE if is_attached and not has_joins else _SPACE
    return roles


def _classify_element(known_roles: dict[Element, ElementRole], element: Element) -> ElementRole:
    if role := known_roles.get(element):
        return role
    tag, parent = get_local_name(element).lower(), element.getparent()
    parent_tag = "" if parent is None else get_local_name(parent).lower()
    if tag in ("lb", "pb", "cb"):
        if element.get("break") == "no" or element.get("type") in ("inWord", "worddiv"):
            return WORD_BREAK
        return SOURCE_LINE_BREAK if tag == "lb" else SOURCE_PAGE_BREAK
    if tag == "quote" and parent_tag not in _RUNNING_TEXT_TAGS:
        return ElementRole(block=True, kind="quotation")
    if tag == "title" and parent_tag in ("play", "act", "scene", "chapter", "section", "book"):
        return _ROLES_BY_TAG["head"]
    if tag == "div" and element.get("type") == "notes":
        return _ROLES_BY_TAG["note"]
    if tag == "bibl" and parent_tag == "listbibl":
        return BLOCK
    if tag in _ROLES_BY_TAG:
        return _ROLES_BY_TAG[tag]
    # In XML of an unknown schema, consecutive fields of the root must not run together.
    is_field = parent is not None and parent.text is None and element.tail is None
    return BLOCK if is_field and parent is not None and parent.getparent() is None else INLINE
