"""Events from tags and phrase-structure trees. Saved models hold their hashes."""

from collections.abc import Iterable

import numpy as np

from quillprint.features.counting import Stream, hash_ngrams_at
from quillprint.features.extractors.lexical import hash_string
from quillprint.features.sample import Sample
from quillprint.runtime.arrays import Hashes, Ints, compute_offsets, compute_row_indices
lazy from quillprint.text.annotation import Annotation


def hash_labels(labels: Iterable[str]) -> Hashes:
    """Return symbols for tags or phrase labels that do not depend on a pipeline's numbering."""
    return np.array([hash_string(label) for label in labels], dtype=np.uint64)


def extract_tags(sample: Sample) -> Stream:
    """Return the part-of-speech tag of each token."""
    tagged = sample.tagged
    return Stream(hash_labels(tagged.tag_names)[tagged.tags], tagged.bounds)


def name_tags(sample: Sample, stream: Stream, positions: Ints) -> list[str]:
    """Name the events of ``extract_tags``."""
    return [sample.tagged.tag_names[tag] for tag in sample.tagged.tags[positions].tolist()]


def extract_productions(sample: Sample) -> Stream:
    """Return one symbol per phrase, for its production rule, such as NP -> DT JJ NN."""
    parsed = sample.parsed
    trees, children = parsed.trees, parsed.trees.children
    phrase_symbols = hash_labels(trees.names)[trees.labels]
    tag_symbols = hash_labels(parsed.tag_names)[parsed.tags]
    # A child that is a token has a negative index, which counts from the end of this array.
    node_symbols = np.concatenate([phrase_symbols, tag_symbols[::-1]])
    rules = np.insert(node_symbols[children.items], children.offsets[:-1], phrase_symbols)
    rule_starts = children.offsets[:-1] + np.arange(len(trees))
    keys = hash_ngrams_at(rules, rule_starts, np.diff(children.offsets) + 1)
    return Stream(keys, trees.offsets[parsed.text_sentence_offsets])


def extract_pq_grams(sample: Sample) -> Stream:
    """Return the pq-grams of each text, with p = 2 and q = 3."""
    grams = compute_pq_grams(sample.parsed)
    return Stream(grams.symbols, grams.offsets[sample.parsed.text_sentence_offsets])


def compute_pq_grams(parsed: Annotation, p: int = 2, q: int = 3) -> Stream:
    """Return a row of pq-grams (Augsten, Böhlen and Gamper, 2005) for each sentence.

    A pq-gram is an anchor node, its ``p - 1`` nearest ancestors and ``q`` consecutive children,
    such as PP, NP over DT JJ NN. The leaves are tags, and ``*`` stands for a missing node.
    """
    trees, children = parsed.trees, parsed.trees.children
    # The nodes are the phrases, then the tags, then ``*``, whose index is also -1.
    phrase_symbols = hash_labels(trees.names)[trees.labels]
    tag_symbols = hash_labels(parsed.tag_names)[parsed.tags]
    node_symbols = np.concatenate([phrase_symbols, tag_symbols, hash_labels(["*"])])
    parents = np.concatenate([trees.parents, trees.token_parents, [-1]])
    child_nodes = np.where(children.items < 0, len(trees) + ~children.items, children.items)
    child_nodes = np.append(child_nodes, -1)
    child_counts = np.pad(np.diff(children.offsets), (0, len(parsed))).astype(int)
    child_starts = np.pad(children.offsets[:-1], (0, len(parsed))).astype(int)

    gram_offsets = compute_offsets(np.where(child_counts > 0, child_counts + q - 1, 1))
    anchors = compute_row_indices(gram_offsets)
    gram_count = len(anchors)
    last_child = np.arange(gram_count) - gram_offsets[anchors]
    columns = [anchors]
    for _ in range(p - 1):
        columns.insert(0, parents[columns[0]])
    for shift in reversed(range(q)):
        child = last_child - shift
        exists = (child >= 0) & (child < child_counts[anchors])
        columns.append(child_nodes[np.where(exists, child_starts[anchors] + child, -1)])
    symbols = node_symbols[np.column_stack(columns)].ravel()
    keys = hash_ngrams_at(symbols, np.arange(gram_count) * (p + q), np.full(gram_count, p + q))

    sentence_indices = np.append(
        compute_row_indices(trees.offsets), compute_row_indices(parsed.sentence_bounds)
    )[anchors]
    lengths = np.bincount(sentence_indices, minlength=len(trees.offsets) - 1)
    return Stream(keys[np.argsort(sentence_indices, kind="stable")], compute_offsets(lengths))
