"""The drafts, reference texts and adversaries of the rewriting protocols.

Each protocol has a ``tuning`` part and a ``reporting`` part with different writers. Spooky has only
three, so its tuning rows come from the training file.
"""

import json
from dataclasses import dataclass, field, replace

import numpy as np
import splits
from obfuscation_adversaries import (
    fit_character_bayes,
    fit_function_word_ridge,
    fit_masked_ridge,
    fit_ngram_ridge,
    make_attributor_fitter,
)

from quillprint import Document

DOCUMENT_ADVERSARIES = {
    "our attributor": make_attributor_fitter("ensemble"),
    "n-gram ridge": fit_ngram_ridge,
    "masked ridge": fit_masked_ridge,
    "function words": fit_function_word_ridge,
}
NOVELISTS = {
    "reporting": ("Austen", "Dickens", "Eliot", "Fielding", "Sterne", "Trollope"),
    "tuning": ("ABronte", "CBronte", "Thackeray"),
}
RESTYLE_WORDS, JUDGE_CHUNKS_PER_AUTHOR = 300, 200


@dataclass
class Protocol:
    """``drafts`` carry the author to hide or to adopt, whose texts are in ``references``.

    ``adversaries`` maps a name to a fit function and its training documents.
    """

    drafts: list
    references: list
    adversaries: dict = field(default_factory=dict)
    job: str = "obfuscate"
    uses_others: bool = False


def load_essays(data, part, selection_path):
    """Twenty new-topic essays of about 500 words. The last 15 writers are for tuning."""
    known, questioned = splits.ebg_new_topic(data)
    tuning_writers = sorted({text.author for text in known})[-15:]
    pool = [text for text in questioned if (text.author in tuning_writers) == (part == "tuning")]
    return build_document_protocol(known, pool, 20, 500, selection_path)


def load_blogs(data, part, selection_path):
    """Fifteen posts among 50 bloggers, whose last four posts are held out."""
    with (data / "blogs.jsonl").open(encoding="utf-8") as file:
        bloggers = list(
            splits.group_by_author(Document(**json.loads(row)) for row in file).values()
        )
    bloggers = bloggers[400:450] if part == "tuning" else bloggers[:50]
    known = [post for posts in bloggers for post in posts[:-4]]
    pool = [post for posts in bloggers for post in posts[-4:]]
    return build_document_protocol(known, pool, 15, 300, selection_path)


def build_document_protocol(known, pool, count, word_count, selection_path):
    """Take one text per writer, nearest to ``word_count``, that our attributor gets right.

    The selection is saved, so that a change of the attributor does not discard the rewrites.
    """
    if not selection_path.exists():
        rank_authors = DOCUMENT_ADVERSARIES["our attributor"](known)
        leaders = rank_authors([text.text for text in pool])[:, 0]
        correct = [
            text for text, leader in zip(pool, leaders, strict=True) if leader == text.author
        ]
        selected = [
            min(texts, key=lambda text: abs(len(text.text.split()) - word_count)).id
            for _, texts in sorted(splits.group_by_author(correct).items())
        ]
        selection_path.write_text(json.dumps(selected[:count]))
    by_id = {text.id: text for text in pool}
    drafts = [by_id[key] for key in json.loads(selection_path.read_text())]
    return Protocol(
        drafts, known, {name: (fit, known) for name, fit in DOCUMENT_ADVERSARIES.items()}
    )


def load_spooky(data, part, selection_path):
    """The first 200 rows. The search and the blind adversary each have half the training rows."""
    known, drafts = splits.spooky(data)
    if part == "tuning":
        known, drafts = known[:-200], known[-200:]
    adversaries = {
        "Oele's adversary": (make_attributor_fitter("oele"), known),
        "character naive Bayes": (fit_character_bayes, known[1::2]),
    }
    return Protocol(drafts[:200], known[0::2], adversaries, uses_others=True)


def load_restyle(data, part, selection_path):
    """An essay and a blog post toward each novelist's first novel. The judge has the others."""
    novels = [
        replace(novel, author=novel.id.partition("_")[0])
        for novel in splits.read_documents(data / "british")
    ]
    by_author, novelists = splits.group_by_author(novels), NOVELISTS[part]
    sources = [by_author[name][0] for name in novelists]
    chunks = []
    for author, works in by_author.items():
        words = [word for work in works if work not in sources for word in work.text.split()]
        starts = np.linspace(1000, len(words) - 1000, JUDGE_CHUNKS_PER_AUTHOR).astype(int)
        texts = (" ".join(words[start : start + RESTYLE_WORDS]) for start in starts)
        chunks += (Document(f"{author}{index}", text, author) for index, text in enumerate(texts))
    with (data / "blogs.jsonl").open(encoding="utf-8") as file:
        posts = [Document(**json.loads(row)) for row in file]
    drafts, first = [], 6 if part == "tuning" else 0
    for texts in (splits.read_documents(data / "ebg/test"), posts):
        long_texts = (text for text in texts if len(text.text.split()) > RESTYLE_WORDS + 20)
        writers = list(splits.group_by_author(long_texts).values())[first:]
        for name, (text, *_) in zip(novelists, writers, strict=False):
            end = len(" ".join(text.text.split()[: RESTYLE_WORDS - 10]))
            stop = text.text.find(". ", end) + 1 or None
            drafts.append(Document(text.id, text.text[:stop], name))
    return Protocol(drafts, sources, {"masked ridge": (fit_masked_ridge, chunks)}, job="restyle")


LOADERS = {
    "essays": load_essays,
    "blogs": load_blogs,
    "spooky": load_spooky,
    "restyle": load_restyle,
}
