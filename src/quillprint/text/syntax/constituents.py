"""Conversion of dependency parses to Penn-style phrase-structure trees.

Each word projects nested phrases, and ``attachment`` gives the level at which each dependent
attaches. This module turns those levels into spans. As in the treebank, punctuation belongs to the
smallest phrase that has words on both sides of it.
"""

from collections.abc import Sequence

import numpy as np

from quillprint.runtime.arrays import Array, Bools, Ints, compute_offsets, compute_row_indices
from quillprint.runtime.kernels import inline_kernel, kernel
from quillprint.text.syntax.attachment import (
    FIRST_AUXILIARY,
    LAST_AUXILIARY,
    NO_PHRASE,
    Dependencies,
    assign_levels,
    assign_phrase_labels,
    compute_required_levels,
)
from quillprint.text.syntax.labels import PART_BY_TAG, TAGS, match_labels
from quillprint.text.syntax.trees import Trees, link_phrases

_PUNCTUATION_TAGS = " ".join(tag for tag, part in PART_BY_TAG.items() if part == "PUNCT")


def derive_trees(
    tags: Ints, heads: Ints, labels: Ints, label_names: Sequence[str], sentence_offsets: Ints
) -> Trees:
    """Return one tree per sentence, from Penn tags and dependencies with one root each."""
    is_punctuation = match_labels(tags, TAGS, _PUNCTUATION_TAGS)
    is_punctuation |= match_labels(labels, label_names, "punct")
    is_word = ~is_punctuation | (heads == np.arange(len(heads)))
    word_indices = np.flatnonzero(is_word)
    word_heads = _remove_punctuation_heads(heads, is_word)
    parse = Dependencies(tags[word_indices], word_heads, labels[word_indices], label_names)
    parse = parse.flatten_coordination()
    _make_projective(parse.heads)
    phrase_heads, phrase_levels, first_words, last_words = _compute_phrase_spans(parse)
    phrase_labels = assign_phrase_labels(parse, phrase_heads, phrase_levels)
    starts, ends = word_indices[first_words], word_indices[last_words] + 1
    roots = np.flatnonzero(parse.is_root[phrase_heads] & (np.diff(phrase_heads, append=-1) != 0))
    starts[roots], ends[roots] = sentence_offsets[:-1], sentence_offsets[1:]
    order = np.flatnonzero(phrase_labels != NO_PHRASE)[::-1]  # of equal spans, higher levels first
    order = order[np.argsort(starts[order] << 32 | (len(tags) - ends[order]), kind="stable")]
    return link_phrases(
        phrase_labels[order], starts[order], ends[order], word_indices[phrase_heads[order]]
    )


def _remove_punctuation_heads(heads: Ints, is_word: Bools) -> Ints:
    """Return each word's closest ancestor that is a word, as an index among the words."""
    word_heads = heads[is_word]
    pending = np.flatnonzero(~is_word[word_heads])
    while len(pending):
        word_heads[pending] = heads[word_heads[pending]]
        pending = pending[~is_word[word_heads[pending]]]
    return (np.cumsum(is_word) - 1)[word_heads]


def _compute_phrase_spans(parse: Dependencies) -> tuple[Ints, Ints, Ints, Ints]:
    """Return each phrase's head, level, first word and last word, sorted by head and level."""
    levels, level_masks = assign_levels(parse), compute_required_levels(parse)
    _enforce_level_order(parse.heads, parse.has_label("aux auxpass"), levels, level_masks)
    phrase_offsets = compute_offsets(np.bitwise_count(level_masks))
    phrase_heads = compute_row_indices(phrase_offsets)
    lower_level_counts = np.bitwise_count(level_masks[parse.heads] & ((1 << levels) - 1))
    parent_phrases = phrase_offsets[parse.heads] + lower_level_counts
    outputs = np.empty_like(phrase_heads), phrase_heads.copy(), phrase_heads.copy()
    _expand_spans(parse.heads, level_masks, phrase_offsets, parent_phrases, *outputs)
    return phrase_heads, *outputs


@kernel
def _make_projective(heads: Array) -> None:
    """Reattach each word with a non-projective arc to a higher ancestor, in place."""
    changed = True
    while changed:
        changed = False
        for word in range(len(heads)):
            while _is_non_projective(heads, word):
                heads[word], changed = heads[heads[word]], True


@inline_kernel
def _is_non_projective(heads: Array, word: int) -> bool:
    head = heads[word]
    low, high = min(word, head), max(word, head)
    crosses = False
    for ancestor in range(low + 1, high if heads[head] != head else low):
        if heads[ancestor] == ancestor or not low <= heads[ancestor] <= high:
            while ancestor != head and heads[ancestor] != ancestor:
                ancestor = heads[ancestor]
            crosses |= ancestor != head
    return crosses


@kernel
def _enforce_level_order(
    heads: Array, is_auxiliary: Array, levels: Array, level_masks: Array
) -> None:
    """Attach no dependent below one nearer to the head. Each auxiliary adds a level."""
    min_levels = np.zeros((2, len(heads)), dtype=np.uint8)
    for step in range(len(heads)):
        for side, word in ((0, len(heads) - 1 - step), (1, step)):
            head = heads[word]
            if word != head and (word > head) == side:
                level = levels[word] = max(levels[word], min_levels[side, head])
                adds_level = is_auxiliary[word] and FIRST_AUXILIARY <= level < LAST_AUXILIARY
                min_levels[side, head] = level + adds_level
                level_masks[head] |= 1 << level


@kernel
def _expand_spans(
    heads: Array,
    level_masks: Array,
    phrase_offsets: Array,
    parent_phrases: Array,
    phrase_levels: Array,
    first_words: Array,
    last_words: Array,
) -> None:
    """Expand each phrase over its dependents, whose spans are complete by then."""
    for step in range(len(heads)):
        word = step
        for phrase in range(phrase_offsets[word] + 1, phrase_offsets[word + 1]):
            first_words[phrase] = min(first_words[phrase], first_words[phrase - 1])
        if word < heads[word]:
            parent, top = parent_phrases[word], phrase_offsets[word + 1] - 1
            first_words[parent] = min(first_words[parent], first_words[top])
        word = len(heads) - 1 - step
        phrase = phrase_offsets[word]
        for level in range(16):
            if level_masks[word] >> level & 1:
                phrase_levels[phrase] = level
                last_words[phrase] = max(last_words[phrase], last_words[phrase - (level > 0)])
                phrase += 1
        if word > heads[word]:
            parent = parent_phrases[word]
            last_words[parent] = max(last_words[parent], last_words[phrase - 1])
