"""Aliases for authors whose name is a phone number, an e-mail address or an IP address."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import wraps
from itertools import count

from quillprint.corpus.authors import normalize_author
from quillprint.corpus.documents import Corpus, format_names
from quillprint.imitation.privacy.identifiers import PrivateKind, count_digits, find_identifiers
from quillprint.runtime.messages import Notice
from quillprint.runtime.results import Result

_CONTACT_KINDS = PrivateKind.PHONE, PrivateKind.EMAIL, PrivateKind.IP_ADDRESS
_FORMATTED_NUMBER = re.compile(r"\+?[\d\s().\u2010-\u2015\u200e\u200f\u202a-\u202e-]+")
# Only unambiguous forms, since file names and notices also hold dates and counts.
_CONTACT = re.compile(
    r"\+ ?\d(?:[\s()._\u2010-\u2015-]{0,2}\d){6,}|\(\d{3}\)\s?\d{3}[\s\u2011-]\d{4}"
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
)
_MIN_PHONE_DIGITS = 7
_UNFORMATTED_PHONE_DIGITS = range(9, 16)  # outside a chat, other lengths are record ids


def is_contact(name: str, *, is_chat: bool = False) -> bool:
    """Return whether the author ``name`` holds a phone number or an address."""
    if name.isdecimal():
        return len(name) in _UNFORMATTED_PHONE_DIGITS or (
            is_chat and len(name) >= _MIN_PHONE_DIGITS
        )
    if _CONTACT.search(name):
        return True
    return any(span.kind in _CONTACT_KINDS for span in find_identifiers(name))


def assign_aliases(names: Iterable[str], *, is_chat: bool = False) -> dict[str, str]:
    """Map each contact in ``names`` to "Sender 1", "Sender 2" and so on, by first occurrence."""
    distinct_names = dict.fromkeys(names)
    used_keys = set(map(normalize_author, distinct_names))
    aliases = (f"Sender {number}" for number in count(1) if f"sender {number}" not in used_keys)
    return {name: next(aliases) for name in distinct_names if is_contact(name, is_chat=is_chat)}


def alias_corpus(corpus: Corpus, aliases: Mapping[str, str]) -> Corpus:
    """Return ``corpus`` with ``aliases`` applied to its authors, name and notes."""
    documents = tuple(
        replace(document, author=aliases[document.author])
        if document.author and document.author in aliases
        else document
        for document in corpus.documents
    )
    notes = tuple(
        replace(
            note,
            source=mask_contacts(note.source, aliases),
            message=mask_contacts(note.message, aliases),
        )
        for note in corpus.notes
    )
    return Corpus(mask_contacts(corpus.name, aliases), documents, notes)


def mask_contacts(text: str, aliases: Mapping[str, str]) -> str:
    """Replace the contacts in a file name or notice by their ``aliases``, or by "[contact]"."""
    for name in sorted((name for name in aliases if name in text), key=len, reverse=True):
        text = text.replace(name, aliases[name])
    return _CONTACT.sub("[contact]", text)


def redact_arguments[**P, R: Result](job: Callable[P, R]) -> Callable[P, R]:
    """Decorate a repeatable ``job`` so that its recorded arguments hold no contact.

    ``author`` is recorded by alias, which selects the same sender in a rerun. A path that holds
    a contact is recorded as None, like an input that is not a file.
    """

    @wraps(job)
    def run_job(*args: P.args, **kwargs: P.kwargs) -> R:
        result = job(*args, **kwargs)
        settings, arguments = result.signature.settings, dict(result.signature.arguments)
        if settings["keep_private"]:
            return result
        if "author" in arguments and is_contact(str(arguments["author"])):
            arguments["author"] = dict(settings["author"])
        for name in arguments.keys() & {"source", "metadata"}:
            if _CONTACT.search(_format_file_names(arguments[name])):
                arguments[name] = None
        return replace(result, signature=replace(result.signature, arguments=arguments))

    return run_job


def _format_file_names(argument: object) -> str:
    """Return a recorded path argument as text, without any e-mail-like parent directory."""
    return re.sub(r"[^/\\]*@[^/\\]*[/\\]", "", str(argument))


def normalize_contact(name: str) -> str:
    """Return a lookup key for ``name`` that ignores case, spacing and phone number formatting."""
    if count_digits(name) >= _MIN_PHONE_DIGITS and _FORMATTED_NUMBER.fullmatch(name):
        return "".join(filter(str.isdecimal, name))
    return normalize_author(name)


def format_alias_notices(aliases: Mapping[str, str]) -> list[Notice]:
    message = (
        f"Authors named by a phone number or an address ({len(aliases):,}) are shown as "
        f"{format_names(list(aliases.values()))}, in the order of their first texts."
    )
    return [Notice("senders_aliased", message)] if aliases else []
