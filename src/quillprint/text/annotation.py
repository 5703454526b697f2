"""Part-of-speech tags, dependencies and phrase-structure trees, as integer arrays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from quillprint.runtime.arrays import Array, Bools, Ints, compute_offsets, compute_row_indices
from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.messages import Notice
from quillprint.runtime.progress import emit_notice
from quillprint.text.brackets import Tree, TreebankText
from quillprint.text.sentences import split_sentences
from quillprint.text.syntax.constituents import derive_trees
from quillprint.text.syntax.heads import find_heads
from quillprint.text.syntax.labels import (
    LABELS,
    PART_BY_TAG,
    PARTS_OF_SPEECH,
    PHRASES,
    TAGS,
    match_labels,
)
from quillprint.text.syntax.parse_cache import fetch_records
from quillprint.text.syntax.passages import Passages, build_passages
from quillprint.text.syntax.pipelines import Pipeline, fetch_pipeline, normalize_language_code
from quillprint.text.syntax.schemes import convert_to_english_scheme
from quillprint.text.syntax.trees import Trees, link_phrases
from quillprint.text.tokens import NO_GAP, Tokens, tokenize

# Parts of speech that a Penn tag alone does not determine: (from, dependency labels, to).
_PART_CORRECTIONS = (("VERB", "aux auxpass", "AUX"), ("ADP", "mark", "SCONJ"))


@dataclass(frozen=True, kw_only=True)
class Annotation:
    """The concatenated tokens of several texts, split as in a treebank (``do`` + ``n't``).

    Arrays are (n_tokens,) unless noted. Underscores that mark emphasis (``_very_``) are in no
    token. Texts from ``read_brackets`` have the sentences and tags of their trees, and heads and
    labels that are derived from them.

    Attributes:
        texts: The original strings.
        language: The language code.
        bounds: (n_texts + 1,). Text ``i`` has the tokens ``bounds[i]:bounds[i + 1]``.
        sentence_bounds: (n_sentences + 1,). The token offsets of the sentences.
        opens_paragraph: (n_sentences,). Whether each sentence starts a paragraph.
        starts: The code point offset of each token in its text.
        ends: The code point offset after each token.
        words: The index of each token's exact text in ``vocabulary``.
        vocabulary: The distinct token texts.
        spaced: Whether whitespace, or the start of the text, precedes the token.
        tags: Indices into ``tag_names``.
        parts: Coarse parts of speech, as indices into ``PARTS_OF_SPEECH``.
        heads: The index of the head token, or ``None`` if the texts were only tagged. Each
            sentence has one root, which is its own head.
        labels: The relation to the head, as an index into ``label_names``, or ``None``.
        tag_names: For English, Penn Treebank tags, with ``(`` and ``)`` for brackets.
        label_names: The names of the dependency relations.
        given_trees: The trees that came with the texts, if any.
    """

    texts: Sequence[str] = field(repr=False)
    language: str
    bounds: Ints
    sentence_bounds: Ints
    opens_paragraph: Bools
    starts: Ints
    ends: Ints
    words: Ints
    vocabulary: Sequence[str] = field(repr=False)
    spaced: Bools
    tags: Ints
    parts: Ints
    heads: Ints | None = None
    labels: Ints | None = None
    tag_names: tuple[str, ...] = field(default=TAGS, repr=False)
    label_names: tuple[str, ...] = field(default=LABELS, repr=False)
    given_trees: Trees | None = None

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def trees(self) -> Trees:
        """One phrase-structure tree per sentence, derived on first use unless given."""
        if self.given_trees is not None:
            return self.given_trees
        if self.heads is None or self.labels is None:
            raise OptionError("These texts were only tagged. Annotate them with parse=True.")
        parse = self.tags, self.heads, self.labels
        if self.language != "en":
            parse = convert_to_english_scheme(self.parts, self.heads, self.labels, self.label_names)
        return derive_trees(*parse, self.label_names, self.sentence_bounds)

    @property
    def text_sentence_offsets(self) -> Ints:
        """Text ``i`` has the sentences ``text_sentences[i]:text_sentences[i + 1]``."""
        return np.searchsorted(self.sentence_bounds, self.bounds)

    def get_text_indices(self, indices: Ints) -> Ints:
        """Return the index of the text that contains each token in ``indices``."""
        return np.searchsorted(self.bounds, indices, side="right") - 1

    def get_token_texts(self, indices: Ints | None = None) -> list[str]:
        """Return the tokens at ``indices``, or all, as strings."""
        words = self.words if indices is None else self.words[indices]
        return [self.vocabulary[word] for word in words.tolist()]

    def bracketed(self, sentence: int) -> str:
        """Return a tree on one line, with square brackets around its nodes.

        Args:
            sentence: The index of the sentence, counted across all texts.
        """
        tokens = np.arange(*self.sentence_bounds[sentence : sentence + 2])
        tags = [self.tag_names[tag] for tag in self.tags[tokens]]
        leaves = [
            f"[{tag} {word}]" for tag, word in zip(tags, self.get_token_texts(tokens), strict=True)
        ]
        return self.trees.format_brackets(sentence, leaves)


def annotate(
    texts: Sequence[str], *, language: str = "en", parse: bool = True, cache: bool = True
) -> Annotation:
    """Tag and parse ``texts``. Line wrapping does not affect the result.

    Args:
        texts: Strings, or results of ``read_brackets``, whose trees are used if all have them.
        language: The code of the language, whose spaCy pipeline is downloaded on first use.
        parse: Whether to find dependencies and trees too. Tagging alone is faster.
        cache: Whether to read and write the parse cache. A fully cached run does not import spaCy.
    """
    if isinstance(texts, str):
        raise InputError("annotate takes a list of texts. For one text, pass [text].")
    treebank_texts = [text for text in texts if isinstance(text, TreebankText)]
    if treebank_texts and len(treebank_texts) == len(texts):
        return _annotate_from_trees(treebank_texts, language)
    if treebank_texts:
        message = "Only some texts came as trees. All are parsed anew, so that they are comparable."
        emit_notice(Notice("trees_ignored", message))
    pipeline = fetch_pipeline(language)
    tokens = tokenize(texts)
    sentences = split_sentences(tokens)
    passages = build_passages(tokens, sentences)
    records = fetch_records(pipeline, passages, parse=parse, cache=cache)

    starts_unit = records["unit_offset"] == 0
    unit_indices = np.cumsum(starts_unit) - 1
    token_offsets = np.append(np.flatnonzero(starts_unit), len(records))
    sentence_bounds = token_offsets[np.append(passages.starts_sentence, True)]
    starts, ends = _compute_character_spans(tokens, passages, unit_indices, records["unit_offset"])
    words, vocabulary = _encode_words(passages, unit_indices, records["unit_offset"])
    heads, labels = _merge_sentence_fragments(records, sentence_bounds) if parse else (None, None)
    return Annotation(
        texts=texts,
        language=pipeline.language,
        bounds=token_offsets[passages.text_offsets],
        sentence_bounds=sentence_bounds,
        opens_paragraph=sentences.starts_paragraph,
        starts=starts,
        ends=ends,
        words=words,
        vocabulary=vocabulary,
        spaced=starts_unit & _find_spaced_units(tokens, passages)[unit_indices],
        tags=records["tag"].astype(np.int16),
        parts=_get_parts_of_speech(pipeline, records, labels),
        heads=heads,
        labels=labels,
        tag_names=pipeline.tag_names,
        label_names=pipeline.label_names,
    )


def _annotate_from_trees(texts: Sequence[TreebankText], language: str) -> Annotation:
    trees = [tree for text in texts for tree in text.trees]
    sentence_bounds = compute_offsets([len(tree.leaves) for tree in trees])
    bounds = sentence_bounds[compute_offsets([len(text.trees) for text in texts])]
    words, vocabulary = _encode_names([leaf.word for tree in trees for leaf in tree.leaves], ())
    tags, tag_names = _encode_names([leaf.tag for tree in trees for leaf in tree.leaves], TAGS)
    gaps = np.concatenate([tree.compute_spacing() for tree in trees], dtype=np.int64)
    gaps[sentence_bounds[:-1]] = len("\n\n")
    lengths = np.array([len(word) for word in vocabulary])[words]
    ends = np.cumsum(gaps + lengths)
    ends -= (ends - lengths)[bounds[:-1]][compute_row_indices(bounds)]
    linked_trees, heads, labels = _link_given_trees(trees, sentence_bounds)
    return Annotation(
        texts=texts,
        language=normalize_language_code(language),
        bounds=bounds,
        sentence_bounds=sentence_bounds,
        opens_paragraph=np.ones(len(trees), dtype=bool),
        starts=(ends - lengths).astype(np.int32),
        ends=ends.astype(np.int32),
        words=words,
        vocabulary=vocabulary,
        spaced=gaps > 0,
        tags=tags.astype(np.int16),
        parts=_map_tags_to_parts(tags, tag_names),
        heads=heads,
        labels=labels,
        tag_names=tag_names,
        given_trees=linked_trees,
    )


def _encode_names(names: list[str], reserved: Sequence[str]) -> tuple[Ints, tuple[str, ...]]:
    """Return the id of each of ``names``, and the vocabulary. ``reserved`` come first."""
    id_by_name = {name: index for index, name in enumerate(dict.fromkeys([*reserved, *names]))}
    return np.array([id_by_name[name] for name in names], dtype=np.int32), tuple(id_by_name)


def _link_given_trees(trees: list[Tree], sentence_bounds: Ints) -> tuple[Trees, Ints, Ints]:
    """Return the trees as arrays, and each token's head and relation."""
    labels, starts, ends = zip(*(phrase for tree in trees for phrase in tree.phrases), strict=True)
    label_ids, names = _encode_names(list(labels), PHRASES)
    columns = zip(*map(find_heads, trees), strict=True)
    phrase_heads, word_heads, relations = map(np.concatenate, columns)
    shifts = np.repeat(sentence_bounds[:-1], [len(tree.phrases) for tree in trees])
    positions = shifts + starts, shifts + ends, shifts + phrase_heads
    linked_trees = link_phrases(label_ids, *positions, names)
    heads = word_heads + sentence_bounds[compute_row_indices(sentence_bounds)]
    return linked_trees, heads.astype(np.int32), relations.astype(np.uint8)


def _map_tags_to_parts(tags: Ints, names: Sequence[str]) -> Ints:
    """Return the coarse part of speech of each Penn Treebank tag."""
    table = [PARTS_OF_SPEECH.index(PART_BY_TAG.get(name, "X")) for name in names]
    return np.array(table, dtype=np.uint8)[tags]


def _get_parts_of_speech(pipeline: Pipeline, records: Array, labels: Ints | None) -> Ints:
    if pipeline.language != "en":
        return records["part"].copy()
    parts = _map_tags_to_parts(records["tag"], pipeline.tag_names)
    if labels is not None:
        for old_part, relations, new_part in _PART_CORRECTIONS:
            is_match = match_labels(labels, pipeline.label_names, relations)
            is_match &= parts == PARTS_OF_SPEECH.index(old_part)
            parts[is_match] = PARTS_OF_SPEECH.index(new_part)
    return parts


def _find_spaced_units(tokens: Tokens, passages: Passages) -> Bools:
    gap_counts = compute_offsets(tokens.gaps != NO_GAP)
    return np.diff(gap_counts[passages.first_tokens + 1], prepend=0) > 0


def _compute_character_spans(
    tokens: Tokens, passages: Passages, unit_indices: Ints, unit_offsets: Ints
) -> tuple[Ints, Ints]:
    starts = tokens.starts[passages.first_tokens][unit_indices]
    ends = tokens.ends[passages.last_tokens][unit_indices]
    continuations = np.flatnonzero(unit_offsets)
    word_lengths = np.array([len(word) for word in passages.vocabulary], dtype=np.int32)
    unit_lengths = word_lengths[passages.words[unit_indices[continuations]]]
    # Unit offsets do not count the soft hyphens and line breaks that the original may have.
    irregular = continuations[ends[continuations] - starts[continuations] != unit_lengths]
    text_indices = tokens.get_text_indices(passages.first_tokens[unit_indices[irregular]])
    shifts = unit_offsets.astype(np.int32)
    for index, text_index in zip(irregular, text_indices, strict=True):
        original = tokens.texts[text_index][starts[index] : ends[index]]
        positions = [match.start() for match in re.finditer(r"[^\s\xad]", original)]
        shifts[index] = positions[shifts[index]]
    starts += shifts
    ends[continuations - 1] = starts[continuations]
    return starts, ends


def _encode_words(
    passages: Passages, unit_indices: Ints, unit_offsets: Ints
) -> tuple[Ints, list[str]]:
    """Return each token's word id and the vocabulary, after contractions are split."""
    words, subword_ends = passages.words[unit_indices], np.roll(unit_offsets, -1)
    split_indices = np.flatnonzero(unit_offsets | subword_ends)
    slices = np.column_stack([words, unit_offsets, subword_ends])[split_indices]
    distinct_slices, inverse = np.unique(slices, axis=0, return_inverse=True)
    id_by_word = {word: word_id for word_id, word in enumerate(passages.vocabulary)}
    subwords = [
        passages.vocabulary[word][start : end or None]
        for word, start, end in distinct_slices.tolist()
    ]
    subword_ids = [id_by_word.setdefault(word, len(id_by_word)) for word in subwords]
    words[split_indices] = np.array(subword_ids, dtype=np.int32)[inverse.ravel()]
    is_used = np.bincount(words, minlength=len(id_by_word)) > 0
    vocabulary = list(compress(id_by_word, is_used.tolist()))
    return (np.cumsum(is_used, dtype=np.int32) - 1)[words], vocabulary


def _merge_sentence_fragments(records: Array, sentence_bounds: Ints) -> tuple[Ints, Ints]:
    """Return heads and labels, with each sentence's extra roots attached to its first root."""
    heads = np.arange(len(records), dtype=np.int32) + records["head"]
    labels, sentence_indices = records["label"].copy(), compute_row_indices(sentence_bounds)
    is_root = (records["head"] == 0) | (sentence_indices[heads] != sentence_indices)
    fragment_roots = np.flatnonzero(is_root)
    roots = fragment_roots[np.searchsorted(fragment_roots, sentence_bounds[:-1])]
    heads[fragment_roots] = roots[sentence_indices[fragment_roots]]
    labels[fragment_roots] = LABELS.index("dep")
    labels[roots] = LABELS.index("ROOT")
    return heads, labels
