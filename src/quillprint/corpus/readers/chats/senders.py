"""Assignment of one author name to each account, across all the files of a corpus.

A reader receives one file, but an account's messages may be in many, and Slack stores the names
in a file of their own. Readers therefore record the account in ``metadata[SENDER_ID]``, and list
a user without a message as a document with no text.
"""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from quillprint.corpus.authors import normalize_author
from quillprint.corpus.documents import Corpus, Document, Note, format_names
from quillprint.corpus.readers.chats.messages import (
    BOT_CUT,
    BOT_GENRE,
    REDDIT_ACCOUNT,
    SENDER_ID,
    format_mention,
)
from quillprint.runtime.messages import Notice

_SLACK_MENTION = re.compile(r"@([UW][A-Z\d]+)\b")
_REDDIT_FILE_STEMS = ("comments", "posts")


def resolve_senders(corpus: Corpus) -> Corpus:
    """Name each account by its most frequent display name, with its id if another shares that."""
    name_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for document in corpus.documents:
        if sender_id := document.metadata.get(SENDER_ID):
            if document.author and document.author != sender_id:
                # The user list outweighs the names that are stored with messages.
                weight = 1 if document.text else len(corpus.documents)
                name_counts[sender_id][document.author] += weight
            else:
                name_counts.setdefault(sender_id, Counter())
    if not name_counts:
        return corpus
    corpus = _apply_user_list(corpus)
    documents = corpus.documents
    names: dict[str, str] = {}
    ids_by_name: dict[str, list[str]] = defaultdict(list)
    for sender_id in dict.fromkeys(document.metadata.get(SENDER_ID) for document in documents):
        if sender_id and sender_id != REDDIT_ACCOUNT:
            counts = name_counts[sender_id]
            names[sender_id] = max(counts, key=counts.__getitem__, default=sender_id)
            ids_by_name[normalize_author(names[sender_id])].append(sender_id)
    notes = list(corpus.notes)
    for sender_ids in ids_by_name.values():
        if len(sender_ids) > 1:
            names |= {sender_id: f"{names[sender_id]} ({sender_id})" for sender_id in sender_ids}
            listed_names = format_names([names[sender_id] for sender_id in sender_ids])
            message = f"{listed_names} have one display name, but count as different authors."
            notes.append(Note("notice", corpus.name, Notice("shared_display_name", message)))
    return Corpus(corpus.name, tuple(_set_author(doc, names) for doc in documents), tuple(notes))


def _apply_user_list(corpus: Corpus) -> Corpus:
    """Remove the listed users and the messages of bots, and replace mentioned ids by names."""
    users = {
        document.metadata[SENDER_ID]: document
        for document in corpus.documents
        if not document.text and SENDER_ID in document.metadata
    }
    if not users:
        return corpus

    def format_user_mention(match: re.Match[str]) -> str:
        return format_mention(users[match[1]].author or match[1]) if match[1] in users else match[0]

    documents, bot_notes = [], []
    for document in corpus.documents:
        user = users.get(document.metadata.get(SENDER_ID, ""))
        if user and not document.text:
            continue
        if user and user.metadata.get("genre") == BOT_GENRE:
            bot_notes = [Note("cut", corpus.name, BOT_CUT)]
        elif SENDER_ID in document.metadata and "@" in document.text:
            text = _SLACK_MENTION.sub(format_user_mention, document.text)
            documents.append(replace(document, text=text))
        else:
            documents.append(document)
    return Corpus(corpus.name, tuple(documents), (*corpus.notes, *bot_notes))


def _set_author(document: Document, names: dict[str, str]) -> Document:
    """Replace the sender's id by its name. Without the id, a second resolution changes nothing."""
    if SENDER_ID not in document.metadata:
        return document
    metadata = dict(document.metadata)
    sender_id = metadata.pop(SENDER_ID)
    default_name = sender_id if document.author in _REDDIT_FILE_STEMS else document.author
    return replace(document, author=names.get(sender_id, default_name), metadata=metadata)
