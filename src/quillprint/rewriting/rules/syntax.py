"""Dependency parses as linked words, the representation that the grammar rules use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from quillprint.rewriting.drafts import make_word_set
from quillprint.text.annotation import annotate

SUBJECT_RELATIONS = ("nsubj", "nsubjpass", "expl", "csubj", "csubjpass")
SUBJECT_PRONOUNS = frozenset(["i", "we", "he", "she", "they"])
FINITE_TAGS = ("VBD", "VBP", "VBZ", "MD")
NEGATIONS = make_word_set("not n't never no nor neither none nothing without hardly scarcely")


class Word:
    """A token with its Penn ``tag``, its dependency relation ``dep``, and links to other tokens.

    ``before`` and ``after`` are its neighbours. They and ``head`` are ``NULL_WORD``, which is
    falsy, where there is no such token in the sentence.
    """

    __slots__ = (
        *("after", "before", "children", "dep", "end", "head"),
        *("index", "lower", "start", "tag", "text"),
    )

    def __init__(self, text: str, start: int, end: int, tag: str, dep: str, index: int) -> None:
        self.text, self.lower = text, text.lower().replace("’", "'")
        self.start, self.end, self.tag, self.dep, self.index = start, end, tag, dep, index
        self.head = self.before = self.after = self
        self.children: list[Word] = []

    def __bool__(self) -> bool:
        return bool(self.text)

    def get_child(self, *deps: str) -> Word:
        """Return the first dependent with a relation in ``deps``, or ``NULL_WORD``."""
        return next((child for child in self.children if child.dep in deps), NULL_WORD)

    def get_subtree(self) -> list[Word]:
        """Return this word and its descendants, in sentence order."""
        subtree = [self]
        for word in subtree:
            subtree += word.children
        return sorted(subtree, key=lambda word: word.index)

    @property
    def is_clause(self) -> bool:
        """Whether this is a finite verb that follows a subject of its own."""
        subject = self.get_child(*SUBJECT_RELATIONS)
        auxiliary = self.get_child("aux", "auxpass")
        first_verb = auxiliary if auxiliary and auxiliary.index < self.index else self
        return bool(subject) and first_verb.tag in FINITE_TAGS and subject.index < first_verb.index


NULL_WORD = Word("", 0, 0, "", "", -1)


@dataclass
class Sentence:
    """``text`` is the whole draft. ``next_sentence`` is None at the end of a paragraph."""

    text: str = field(repr=False)
    words: list[Word]
    root: Word
    next_sentence: Sentence | None = field(default=None, repr=False)
    opens_paragraph: bool = False

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end

    @property
    def is_statement(self) -> bool:
        """Whether it is a clause that opens with a capital and closes with a full stop."""
        return (
            self.root.is_clause and self.words[-1].text == "." and self.words[0].text[0].isupper()
        )

    def get_text(self, first: Word, last: Word) -> str:
        """Return the text from the start of ``first`` to the end of ``last``."""
        return self.text[first.start : last.end]

    def get_gap_after(self, word: Word) -> str:
        """Return the whitespace between ``word`` and the next word."""
        return self.text[word.end : word.after.start] if word.after else ""

    def has_any(self, words: frozenset[str] | set[str]) -> bool:
        return any(word.lower in words for word in self.words)

    def is_standalone(self, first: Word, last: Word) -> bool:
        """Return whether no hyphen, slash or apostrophe attaches these words to a neighbour."""
        text = self.text
        neighbours = text[max(first.start - 1, 0) : first.start] + text[last.end : last.end + 1]
        return not any(
            character.isalnum() or character in "-‐‑/'’_\\@#" for character in neighbours
        )


def parse_sentences(texts: Sequence[str]) -> Iterator[list[Sentence]]:
    """Yield the sentences of each text. The parse cache is not used."""
    parsed = annotate(texts, cache=False)
    assert parsed.heads is not None and parsed.labels is not None
    for text, (first_sentence, stop_sentence) in zip(
        texts, pairwise(parsed.text_sentence_offsets.tolist()), strict=True
    ):
        sentences: list[Sentence] = []
        for sentence_index in range(first_sentence, stop_sentence):
            first_token, stop_token = parsed.sentence_bounds[
                sentence_index : sentence_index + 2
            ].tolist()
            columns = (parsed.starts, parsed.ends, parsed.tags, parsed.labels)
            words = [
                Word(
                    text[start:end],
                    start,
                    end,
                    parsed.tag_names[tag],
                    parsed.label_names[dep],
                    index,
                )
                for index, (start, end, tag, dep) in enumerate(
                    zip(
                        *(column[first_token:stop_token].tolist() for column in columns),
                        strict=True,
                    )
                )
            ]
            if not words:
                continue
            sentence = Sentence(
                text,
                words,
                _link_words(words, (parsed.heads[first_token:stop_token] - first_token).tolist()),
            )
            sentence.opens_paragraph = bool(parsed.opens_paragraph[sentence_index])
            if sentences and not sentence.opens_paragraph:
                sentences[-1].next_sentence = sentence
            sentences.append(sentence)
        yield sentences


def _link_words(words: list[Word], heads: list[int]) -> Word:
    """Link ``words`` to their neighbours and heads, and return the root."""
    root, padded = words[0], [NULL_WORD, *words, NULL_WORD]
    for word, head in zip(words, heads, strict=True):
        word.before, word.after = padded[word.index], padded[word.index + 2]
        if head == word.index:
            root, word.head = word, NULL_WORD
        else:
            word.head = words[head]
            word.head.children.append(word)
    return root


def capitalize_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def get_mid_sentence_form(word: Word) -> str | None:
    """Return a sentence's first ``word`` as cased elsewhere, or None if it may be a name."""
    if word.text == "I":
        return word.text
    is_closed_class = word.tag in ("DT", "PRP", "PRP$", "EX", "IN", "CC", "WRB", "TO", "RB", "PDT")
    is_common_word = word.lower in (
        "many",
        "most",
        "such",
        "other",
        "people",
        "few",
        "much",
        "several",
    )
    is_title_case = word.text[1:].islower() or word.text == "A"
    return word.text.lower() if (is_closed_class or is_common_word) and is_title_case else None
