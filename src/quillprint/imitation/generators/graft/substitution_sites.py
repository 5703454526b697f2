"""Substitution sites: spans of a parsed corpus, each with a signature of its dependencies.

A span may begin anywhere, and ends where all the dependents of its words are complete. Its
signature hashes the arcs that cross its edges: in ``the house | of her father`` a prepositional
phrase depends on ``house``, and in ``she had | gone home`` a participle governs ``she`` and
``had``. Exchanging spans with equal signatures preserves agreement and government.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quillprint.features.counting import factorize, hash_ngrams
from quillprint.imitation.generators.ngrams import counting_sort
from quillprint.imitation.training_corpus.corpus import Spans, TrainingCorpus
from quillprint.imitation.training_corpus.lexicon import (
    BOUNDARY,
    JOINS_LEFT,
    JOINS_RIGHT,
    QUOTE,
    WORD,
)
from quillprint.runtime.arrays import (
    Array,
    Bools,
    Hashes,
    Ints,
    compute_offsets,
    concatenate_ranges,
)
from quillprint.runtime.kernels import kernel
from quillprint.text.syntax.labels import PARTS_OF_SPEECH, match_labels

_MAX_SPAN_LENGTH, _MAX_SPANS_PER_START = 80, 4  # the length is in positions
_SIGNATURE, _LEXICAL_SIGNATURE, _LEXICAL_WEIGHT = range(3)
_INCOMING, _OUTGOING = range(2)  # the span contains an arc's dependent, or its head

_CLOSED_CLASSES = "PRON AUX DET ADP CCONJ SCONJ PART PUNCT"
_SUBJECTS = "nsubj nsubjpass csubj csubjpass expl"
# Any word of the right phrase type may be the head of these relations.
_UNSELECTED_RELATIONS = "conj cc advcl relcl appos parataxis intj"
# Before their head, these relations do not constrain it.
_FRONTED_ADJUNCTS = "advcl prep intj cc ccomp npadvmod parataxis"
_COMPLEMENTS = "dobj dative prt ccomp xcomp attr acomp oprd auxpass"
_CORRELATIVES = {
    "than": "more less rather other",
    "as": "as so such same",
    "that": "so such",
    "nor": "neither",
    "or": "either whether",
    "and": "both between",
}
_MAX_CORRELATIVE_DISTANCE = 16  # positions
# How much the meaning depends on the exact words at the two ends of an arc.
_LEXICAL_WEIGHTS = {
    "pobj pcomp attr acomp": 12,
    "conj relcl appos nsubj nsubjpass": 5,
    "det poss aux auxpass": 2,
}
_DEFAULT_LEXICAL_WEIGHT, _MAX_LEXICAL_WEIGHT = 3, 20


@dataclass(frozen=True)
class SubstitutionSites:
    """Spans with an equal ``signature`` are grammatically interchangeable.

    Those with an equal ``lexical_signature`` also attach to the same words. ``lexical_weight`` is
    how much that matters to the meaning.
    """

    spans: Spans
    signature: Hashes
    lexical_signature: Hashes
    lexical_weight: Ints


def hash_columns(*columns: Array) -> Hashes:
    """Return one hash for each row of ``columns``."""
    hashes = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        hashes = hash_ngrams(hashes + column.astype(np.uint64) + np.uint64(1), 1)
    return hashes


def find_substitution_sites(corpus: TrainingCorpus) -> SubstitutionSites:
    """Return every span that shares its signature with another span."""
    features = _ArcFeatures(corpus)
    arcs = np.stack(
        [np.stack(features.hash_incoming_arcs(), 1), np.stack(features.hash_outgoing_arcs(), 1)], 1
    )
    has_head = features.is_word & (features.heads != features.positions)
    children = counting_sort(np.flatnonzero(has_head).astype(np.int32), features.heads)
    child_offsets = compute_offsets(np.bincount(features.heads[has_head], minlength=len(has_head)))
    # The size is an upper bound; the system commits only the pages that are written.
    span_ranges = np.empty((len(has_head) * _MAX_SPANS_PER_START, 2), dtype=np.int32)
    hash_sums = np.empty((len(span_ranges), 3), dtype=np.uint64)
    masks = features.is_word, corpus.token_ids == BOUNDARY, features.can_start, features.can_end
    span_count = _enumerate_spans(
        features.heads, children, child_offsets, arcs, masks, span_ranges, hash_sums
    )
    starts, stops = span_ranges[:span_count].T.copy()
    break_counts = compute_offsets(
        corpus.lexicon.has_flag(QUOTE)[corpus.token_ids] | features.match_words(". ! ?")
    )
    signature = hash_columns(
        hash_sums[:span_count, _SIGNATURE],
        features.hash_left_contexts()[starts],
        features.hash_right_contexts()[stops - 1],
        break_counts[stops] - break_counts[starts],
    )
    signature_indices, _ = factorize(signature)
    shared_indices = np.flatnonzero(np.bincount(signature_indices)[signature_indices] > 1)
    lexical_weight = np.minimum(
        hash_sums[shared_indices, _LEXICAL_WEIGHT], _MAX_LEXICAL_WEIGHT
    ).astype(np.uint8)
    return SubstitutionSites(
        Spans(starts, stops)[shared_indices],
        signature[shared_indices],
        hash_sums[shared_indices, _LEXICAL_SIGNATURE],
        lexical_weight,
    )


class _ArcFeatures:
    """The features from which arcs are hashed. Every array has shape (n_positions,)."""

    def __init__(self, corpus: TrainingCorpus) -> None:
        assert corpus.syntax is not None and corpus.syntax.parse is not None
        self.corpus, self.syntax, self.parse = corpus, corpus.syntax, corpus.syntax.parse
        self.positions = np.arange(len(corpus.token_ids), dtype=np.int32)
        self.heads = self.positions + self.parse.head_offsets
        self.flags = corpus.lexicon.flags[corpus.token_ids]
        self.is_word = self.flags & WORD > 0
        self.word_hashes = corpus.lexicon.folded_hashes[corpus.token_ids]
        self.arc_hashes = hash_columns(self.parse.relations, np.sign(self.parse.head_offsets))
        # Other languages inflect for case and gender, which only the word form shows.
        self.is_non_english = self.syntax.language != "en"
        is_closed_class = (
            self.match_pos(_CLOSED_CLASSES)
            | self.match_relations("aux auxpass neg")
            | ~self.is_word
        )
        self.category_hashes = np.where(
            is_closed_class | self.is_non_english,
            self.word_hashes,
            self.syntax.tags.astype(np.uint64),
        )
        self.lexical_weight = np.full(len(self.positions), _DEFAULT_LEXICAL_WEIGHT, dtype=np.uint64)
        for relations, weight in _LEXICAL_WEIGHTS.items():
            self.lexical_weight[self.match_relations(relations)] = weight

    def match_relations(self, names: str) -> Bools:
        return match_labels(self.parse.relations, self.parse.relation_names, names)

    def match_pos(self, names: str) -> Bools:
        return match_labels(self.syntax.pos_tags, PARTS_OF_SPEECH, names)

    def match_words(self, words: str) -> Bools:
        return self.corpus.lexicon.match_words(words)[self.corpus.token_ids]

    def has_dependent(self, is_dependent: Bools) -> Bools:
        return np.bincount(self.heads[is_dependent], minlength=len(self.positions)) > 0

    @property
    def can_start(self) -> Bools:
        """A mask of the valid span starts, which are never within a contraction or a compound."""
        joins_left, joins_right = self.flags & JOINS_LEFT > 0, self.flags & JOINS_RIGHT > 0
        is_hyphen = self.match_words("-") & joins_left
        is_word_internal = (
            joins_left & self.is_word | is_hyphen | np.roll(is_hyphen & joins_right, 1)
        )
        return ~is_word_internal

    @property
    def can_end(self) -> Bools:
        """A mask of the valid last positions. A conjunction belongs to the following span."""
        return np.roll(self.can_start, -1) & ~self.match_pos("CCONJ")

    def hash_phrase_types(self) -> Hashes:
        """Hash each word's phrase type: its tag, and a verb's subject, marker and auxiliaries."""
        is_auxiliary = self.match_relations("aux auxpass mark") & (self.parse.head_offsets > 0)
        is_infinitive = self.has_dependent(
            is_auxiliary & match_labels(self.syntax.tags, self.syntax.tag_names, "TO")
        )
        has_subject = self.has_dependent(self.match_relations(_SUBJECTS))
        has_marker = self.has_dependent(self.match_relations("mark"))
        has_auxiliary = self.has_dependent(self.match_relations("aux auxpass"))
        is_verb = self.match_pos("VERB AUX")
        tags = np.where(is_verb & has_auxiliary & has_subject, 0, self.syntax.tags)
        return hash_columns(
            tags, is_verb * (is_infinitive + 2 * has_subject + 4 * has_marker + 8 * has_auxiliary)
        )

    def sum_over_dependents(self, is_dependent: Bools, hashes: Hashes) -> Hashes:
        """Return, for each word, the sum of ``hashes`` over its dependents in ``is_dependent``."""
        hash_sums = np.zeros(len(hashes), dtype=np.uint64)
        np.add.at(hash_sums, self.heads[is_dependent], hashes[is_dependent])
        return hash_sums

    def hash_subcategorization(self) -> Hashes:
        """Hash each word's subcategorization frame: the complements that it has."""
        particle = self.word_hashes * self.match_relations("prt")
        return self.sum_over_dependents(
            self.match_relations(_COMPLEMENTS), hash_columns(self.arc_hashes, particle)
        )

    def swap_across_copula(self, hashes: Hashes) -> Hashes:
        """Return for a subject the hash of its predicative complement, and the reverse."""
        is_subject = self.match_relations(_SUBJECTS)
        is_complement = self.match_relations("attr acomp")
        subject_hashes = self.sum_over_dependents(is_subject, hashes)
        complement_hashes = self.sum_over_dependents(is_complement, hashes)
        return (
            complement_hashes[self.heads] * is_subject + subject_hashes[self.heads] * is_complement
        )

    def mask_gapped(self) -> Bools:
        """Mask the words whose subtree may have a gap, as in ``what he wanted to speak of``."""
        is_fronted = self.match_relations("dobj pobj attr acomp dative dep") & (
            self.parse.head_offsets > 0
        )
        is_comparison = self.match_relations("mark") & self.match_words("as than")
        is_gapped = self.match_relations("relcl acl")
        is_gapped |= self.has_dependent(is_fronted | is_comparison)
        for _ in range(3):
            is_gapped |= is_gapped[self.heads] & self.match_relations("xcomp ccomp prep acomp")
        return is_gapped

    def hash_incoming_arcs(self) -> tuple[Hashes, Hashes, Hashes]:
        """Return the two signatures and the weight of an arc whose dependent is in the span."""
        heads, phrase_types = self.heads, self.hash_phrase_types()
        is_coordinated = self.has_dependent(self.match_relations("conj"))
        dependent_hashes = phrase_types * ~(
            self.match_pos("NOUN") & self.match_relations("pobj dobj")
        )
        needs_agreement = (
            self.match_relations(_SUBJECTS)
            | self.match_pos("PRON")
            | (self.is_non_english & (heads > self.positions))
        )
        dependent_hashes = np.where(
            needs_agreement, hash_columns(self.category_hashes, is_coordinated), dependent_hashes
        )
        head_hashes = np.where(
            self.match_relations(_UNSELECTED_RELATIONS),
            phrase_types[heads],
            hash_columns(self.word_hashes, phrase_types, self.hash_subcategorization())[heads],
        )
        is_gapped = self.mask_gapped()
        has_head = heads != self.positions
        signature = hash_columns(
            self.arc_hashes,
            dependent_hashes,
            head_hashes * has_head,
            is_gapped[heads],
            is_gapped,
            self.swap_across_copula(self.category_hashes),
        )
        # An unlabelled dependency gets a unique signature, so it is never substituted.
        signature += self.positions.astype(np.uint64) * self.match_relations("dep")
        # A preposition or a copula carries little meaning, so the word beyond it counts too.
        indirect_hashes = self.word_hashes[heads[heads]] * self.match_pos("ADP")[heads]
        indirect_hashes += self.swap_across_copula(self.word_hashes)
        return (
            signature,
            hash_columns(self.arc_hashes, self.word_hashes[heads] * has_head, indirect_hashes),
            self.lexical_weight * has_head,
        )

    def hash_outgoing_arcs(self) -> tuple[Hashes, Hashes, Hashes]:
        """Return the two signatures and the weight of an arc whose head is in the span."""
        is_modifier = self.match_relations("amod compound nmod advmod")
        dependent_hashes = np.where(is_modifier, self.word_hashes, self.category_hashes)
        signature = hash_columns(self.arc_hashes, dependent_hashes, self.syntax.tags[self.heads])
        is_adjunct = self.match_relations(_FRONTED_ADJUNCTS)
        return (
            signature * ~is_adjunct,
            hash_columns(self.arc_hashes, self.word_hashes) * ~is_adjunct,
            self.lexical_weight * ~is_adjunct,
        )

    def hash_left_contexts(self) -> Hashes:
        """Hash the constraints, other than arcs, that the preceding token puts on each start."""
        lexicon, token_ids = self.corpus.lexicon, self.corpus.token_ids
        is_capitalized = np.array([text[:1].isupper() for text in lexicon.token_texts])[token_ids]
        is_always_capitalized = self.match_pos("PROPN") | self.match_words("i")
        follows_punctuation = np.roll(~self.is_word & ~self.match_words(","), 1)
        case = np.where(is_always_capitalized, 2 * follows_punctuation, is_capitalized) * np.roll(
            token_ids != BOUNDARY, 1
        )
        return hash_columns(
            np.roll(hash_columns(self.category_hashes, self.flags, self.open_constructions), 1),
            case,
        )

    def hash_right_contexts(self) -> Hashes:
        """Hash the state that must hold after each position, if a span ends there."""
        ends_question = np.roll(self.match_words("?"), -1)
        is_stranded = self.match_pos("ADP PART AUX") | self.match_words("be been is was are were")
        return hash_columns(self.open_constructions, ends_question, is_stranded)

    @cached_property
    def open_constructions(self) -> Ints:
        """After each position, a bit for each open delimiter and correlative (more ... than)."""
        states = self.corpus.delimiter_states.astype(np.int32)
        is_boundary = self.corpus.token_ids == BOUNDARY
        is_comparative = match_labels(self.syntax.tags, self.syntax.tag_names, "JJR RBR")
        for bit, (second_word, first_words) in enumerate(_CORRELATIVES.items(), start=8):
            is_first_word = self.match_words(first_words) | (
                is_comparative & (second_word == "than")
            )
            last_starts = np.maximum.accumulate(
                np.where(is_first_word | is_boundary, self.positions, 0)
            )
            stops = np.flatnonzero(self.match_words(second_word) & ~self.match_pos("DET PRON"))
            starts = last_starts[stops - 1]
            is_paired = is_first_word[starts] & (stops - starts < _MAX_CORRELATIVE_DISTANCE)
            states[concatenate_ranges(starts[is_paired], stops[is_paired])] |= 1 << bit
        return states


@kernel
def _enumerate_spans(
    heads: Array,
    children: Array,
    child_offsets: Array,
    arcs: Array,
    masks: tuple[Array, ...],
    span_ranges: Array,
    hash_sums: Array,
) -> int:
    """Extend a span from each start, keeping the sum of the hashes of the arcs that cross it.

    ``pending_dependents`` and ``pending_heads`` count the arcs that lead to later positions.
    """
    (is_word, is_boundary, can_start, can_end), span_count = masks, 0
    totals = np.zeros(3, dtype=np.uint64)
    for start in range(1, len(heads)):
        totals[:] = pending_dependents = pending_heads = 0
        first_span, has_punctuation = span_count, False
        for position in range(
            start, start + _MAX_SPAN_LENGTH if can_start[start] and is_word[start] else 0
        ):
            if is_boundary[position] or span_count - first_span == _MAX_SPANS_PER_START:
                break
            if not is_word[position]:
                has_punctuation = True
                continue
            is_internal = start <= heads[position] < position and is_word[heads[position]]
            pending_dependents -= is_internal
            pending_heads += heads[position] > position
            for column in range(3):
                if is_internal:
                    totals[column] -= arcs[position, _OUTGOING, column]
                else:
                    totals[column] += arcs[position, _INCOMING, column]
            for child in children[child_offsets[position] : child_offsets[position + 1]]:
                is_internal = start <= child < position
                pending_dependents += child > position
                pending_heads -= is_internal
                for column in range(3):
                    if is_internal:
                        totals[column] -= arcs[child, _INCOMING, column]
                    else:
                        totals[column] += arcs[child, _OUTGOING, column]
            if not pending_dependents and pending_heads <= (position > start) and can_end[position]:
                span_ranges[span_count, 0], span_ranges[span_count, 1] = start, position + 1
                for column in range(3):
                    hash_sums[span_count, column] = totals[column]
                # A comma between a subject and its verb must close one that the subject opened.
                hash_sums[span_count, _SIGNATURE] += np.uint64(
                    pending_heads * (has_punctuation + 2 * is_word[position + 1])
                )
                span_count += 1
    return span_count
