"""Style markers: the punctuation, typography and function words that a reader can count."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.segments import SegmentedDocument
from quillprint.features.counting import factorize
from quillprint.runtime.arrays import Bools, Floats, Ints, compute_offsets, compute_row_indices
from quillprint.text.languages import ENGLISH_FUNCTION_WORDS
from quillprint.text.tokens import GAP, NO_GAP, TITLE, match_words, tokenize

MIN_RATE_RATIO = 1.8
QUOTATION_MARK_MARKERS = ("curly quotation marks", "straight quotation marks")
_MIN_G_STATISTIC = 6.0
_TYPOGRAPHY_PRIORITY = 3.0  # an editor can act on punctuation more easily than on a word's rate
_PUNCTUATION = {
    "semicolons": ";",
    "colons": ":",
    "commas": ",",
    "parentheses": "(",
    "question marks": "?",
    "exclamation marks": "!",
    "ellipses": "…",
    "ampersands": "&",
}
# These depend on whom a passage is about, and on its tense.
_TOPIC_DEPENDENT_WORDS = (
    "he him his himself she her hers herself they them their it its is are was were had has have"
)


@dataclass(frozen=True)
class StyleMarkers:
    """The markers' ``names``, ``counts`` (n_rows, n_markers) and ``priorities`` for display."""

    names: list[str]
    counts: csr_array
    priorities: Floats

    def rank_differences(self, totals: Ints, word_counts: Floats) -> Ints:
        """Return the markers whose ``totals`` (2, n_markers) differ significantly, best first."""
        expected = np.outer(word_counts / word_counts.sum(), totals.sum(axis=0)) + 1e-12
        g_statistics = 2 * xlogy(totals, totals / expected).sum(axis=0)
        rates = totals / word_counts[:, None]
        is_significant = g_statistics >= _MIN_G_STATISTIC
        is_significant &= rates.max(axis=0) >= MIN_RATE_RATIO * rates.min(axis=0)
        scores = (g_statistics * self.priorities)[is_significant]
        return np.flatnonzero(is_significant)[np.argsort(-scores, kind="stable")]


def count_style_markers(features: DocumentFeatures) -> StyleMarkers:
    """Count the markers in each row. A function word that starts a sentence is its own marker."""
    document, tokens = features.document, features.document.tokens
    is_topical = match_words(tokens.folded_hashes, _TOPIC_DEPENDENT_WORDS)
    positions = np.flatnonzero(features.sample.is_function_word & ~is_topical & ~document.is_quoted)
    is_initial = np.isin(positions, document.sentence_offsets, kind="table")
    is_initial &= tokens.kinds[positions] == TITLE
    is_initial &= tokens.ends[positions] - tokens.starts[positions] > 1
    word_ids, first_indices = factorize(tokens.folded_hashes[positions] ^ is_initial)
    words = tokens.get_token_texts(positions[first_indices])
    word_names = [
        f"“{word}” at the start of a sentence"
        if initial
        else f"“{word if word == 'I' else word.lower()}”"
        for word, initial in zip(words, is_initial[first_indices], strict=True)
    ]
    masks = _find_typography(document)
    matches = [np.flatnonzero(mask) for mask in masks.values()]
    rows = document.token_rows[np.concatenate([*matches, positions])]
    match_offsets = compute_offsets([len(indices) for indices in matches])
    columns = np.append(compute_row_indices(match_offsets), len(masks) + word_ids)
    entries = np.ones(np.count_nonzero(rows >= 0), np.int32), (rows[rows >= 0], columns[rows >= 0])
    return StyleMarkers(
        [*masks, *word_names],
        csr_array(entries, shape=(document.row_count, len(masks) + len(words))),
        np.repeat([_TYPOGRAPHY_PRIORITY, 1.0], [len(masks), len(words)]),
    )


def _find_typography(document: SegmentedDocument) -> dict[str, Bools]:
    """Return a token mask for each marker of punctuation or typography."""
    tokens, is_unquoted = document.tokens, ~document.is_quoted

    def match_unquoted(words: str) -> Bools:
        return match_words(tokens.folded_hashes, words) & is_unquoted

    def match_exactly(punctuation: str) -> Bools:
        return np.isin(tokens.exact_hashes, tokenize([punctuation]).exact_hashes)

    starts_sentence = np.zeros(len(tokens), dtype=bool)
    starts_sentence[document.sentence_offsets[:-1]] = True
    follows_wide_gap = (tokens.gaps == GAP) & (tokens.starts - np.roll(tokens.ends, 1) > 1)
    is_curly, is_straight = match_exactly("“"), match_exactly('"') & (tokens.gaps > NO_GAP)
    contractions = " ".join(word for word in ENGLISH_FUNCTION_WORDS.split() if "'" in word)
    return {
        **{name: match_unquoted(character) for name, character in _PUNCTUATION.items()},
        "contractions": match_unquoted(contractions),
        "a comma before “and”": match_unquoted(",") & np.roll(match_unquoted("and"), -1),
        # If the document has only one kind, these would show only who quotes.
        QUOTATION_MARK_MARKERS[0]: is_curly & is_straight.any(),
        QUOTATION_MARK_MARKERS[1]: is_straight & is_curly.any(),
        "dashes": match_exactly("— –") & is_unquoted,
        "double hyphens": match_exactly("--") & is_unquoted,
        "two spaces between sentences": starts_sentence & follows_wide_gap,
    }
