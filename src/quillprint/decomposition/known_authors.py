"""Match clusters to known authors, from samples of their writing.

An attributor scores every row, and the hidden Markov model smooths those scores: this is rolling
attribution by sentence. Alone, it would assign an unknown author's text to the nearest known
author. So it replaces a cluster only if most of that cluster's text, compared in long excerpts,
matches the authors that it was assigned to.
"""

from dataclasses import dataclass, field, replace
from itertools import permutations

import numpy as np

from quillprint.attribution.attribute import train_attributor
from quillprint.attribution.attributor import Attributor
from quillprint.corpus.documents import Corpus, Document
from quillprint.decomposition.document.segments import SegmentedDocument, segment_document
from quillprint.decomposition.segmentation import AuthorMatch, Segmentation, count_clusters
from quillprint.decomposition.sequence.hmm import smooth_scores
from quillprint.decomposition.sequence.short_pairs import score_against_sample
from quillprint.runtime.arrays import Bools

MAX_RESEMBLANCE_LOG_ODDS = -2.0  # of different authors
_MIN_LOG_ODDS_MARGIN = 1.0
_MIN_EXCERPT_WORDS = 150
_CHUNK_WORDS, _MAX_CHUNK_COUNT = 600, 4
_MIN_CHUNK_PROBABILITY = 0.7  # in every chunk of a cluster, for an attribution
_MIN_LEADER_PROBABILITY = 0.9  # for a resemblance
_MIN_MATCHED_FRACTION = 2 / 3
_SCORE_SCALE = 0.6  # neighbouring sentences share a topic, so their errors are correlated


def match_known_authors(
    document: SegmentedDocument,
    segmentation: Segmentation,
    known: Corpus,
    *,
    keep_cluster_count: bool,
    seed: int,
) -> Segmentation:
    """Return ``segmentation``, refined by the ``known`` texts and with each cluster's match."""
    has_several_authors = len({sample.author for sample in known.documents}) > 1
    attributor = train_attributor(known, seed=seed) if has_several_authors else None
    matcher = _AuthorMatcher(document, known, attributor)
    if attributor is not None:
        refined = _refine_by_rolling_attribution(matcher, attributor, segmentation)
        counts = {count_clusters(candidate.posteriors) for candidate in (segmentation, refined)}
        if len(counts) == 1 or not keep_cluster_count:
            segmentation = refined
    labels, clusters = segmentation.posteriors.argmax(axis=1), segmentation.posteriors.shape[1]
    matches = tuple(matcher.match_rows(labels == cluster) for cluster in range(clusters))
    return replace(segmentation, matches=matches)


@dataclass(frozen=True)
class _AuthorMatcher:
    """With one known author there is no ``attributor``, and rows can at most resemble them."""

    document: SegmentedDocument
    known: Corpus
    attributor: Attributor | None
    _sample_excerpts: dict[str, str] = field(default_factory=dict)

    def match_rows(self, row_mask: Bools) -> AuthorMatch | None:
        """Return the known author whom the rows in ``row_mask`` match, if any."""
        if self.document.word_counts[row_mask].sum() < _MIN_EXCERPT_WORDS:
            return None
        author = str(self.known.documents[0].author)
        if self.attributor is not None:
            excerpt = Document("cluster", self.document.build_excerpt(row_mask))
            prediction = self.attributor.attribute_documents([excerpt])[0]
            author, probability = prediction.ranking[0].author, prediction.ranking[0].probability
            min_probability = self._compute_min_chunk_probability(self.attributor, row_mask, author)
            if prediction.verdict == "attributed" and min_probability >= _MIN_CHUNK_PROBABILITY:
                return AuthorMatch(author, is_attributed=True)
            if (
                prediction.verdict in ("none_of_these", "too_short")
                or min_probability < 1 - _MIN_LEADER_PROBABILITY
                or probability < _MIN_LEADER_PROBABILITY
            ):
                return None
        if self._score_difference(row_mask, author) < MAX_RESEMBLANCE_LOG_ODDS:
            return AuthorMatch(author, is_attributed=False)
        return None

    def confirm_authors(self, row_masks: dict[str, Bools]) -> list[str]:
        """Return the authors whose rows match them, if they are distinct and cover most rows."""
        matches = {
            author: match
            for author, mask in row_masks.items()
            if (match := self.match_rows(mask)) and match.author == author
        }
        is_ambiguous = any(
            self._score_difference(row_masks[author], author)
            > self._score_difference(row_masks[author], other) - _MIN_LOG_ODDS_MARGIN
            for author, other in permutations(matches, 2)
            if not matches[author].is_attributed
        )
        sizes = {
            author: self.document.word_counts[mask].sum() for author, mask in row_masks.items()
        }
        matched_size = sum(sizes[author] for author in matches)
        covers_most = matched_size >= _MIN_MATCHED_FRACTION * sum(sizes.values())
        return list(matches) if covers_most and not is_ambiguous else []

    def _compute_min_chunk_probability(
        self, attributor: Attributor, row_mask: Bools, author: str
    ) -> float:
        """A cluster with two authors matches the main one as a whole, but not in every chunk."""
        rows = np.flatnonzero(row_mask)
        word_count = self.document.word_counts[rows].sum()
        chunk_count = int(np.clip(word_count // _CHUNK_WORDS, 1, min(_MAX_CHUNK_COUNT, len(rows))))
        texts = [
            self.document.build_excerpt(np.isin(np.arange(len(row_mask)), chunk))
            for chunk in np.array_split(rows, chunk_count)
        ]
        return float(attributor.predict_proba(texts)[:, attributor.authors.index(author)].min())

    def _score_difference(self, row_mask: Bools, author: str) -> float:
        """Return the log odds that ``author`` did not write the rows in ``row_mask``."""
        if author not in self._sample_excerpts:
            texts = [sample.text for sample in self.known.documents if sample.author == author]
            samples = segment_document(Document("samples", "\n\n".join(texts)), set_aside=False)
            self._sample_excerpts[author] = samples.build_excerpt()
        excerpt = self.document.build_excerpt(row_mask)
        return score_against_sample(excerpt, self._sample_excerpts[author])


def _refine_by_rolling_attribution(
    matcher: _AuthorMatcher, attributor: Attributor, segmentation: Segmentation
) -> Segmentation:
    """Relabel the confirmed clusters by known author, and keep the other clusters."""
    document, labels = matcher.document, segmentation.posteriors.argmax(axis=1)
    scores = _SCORE_SCALE * np.log(attributor.predict_proba(document.get_row_texts()) + 1e-6)
    predicted = smooth_scores(scores, document.starts_paragraph).argmax(axis=1)
    confirmed = {
        cluster: matcher.confirm_authors(
            {
                author: (labels == cluster) & (predicted == index)
                for index, author in enumerate(attributor.authors)
            }
        )
        for cluster in np.unique(labels).tolist()
    }
    columns = sorted({attributor.authors.index(a) for names in confirmed.values() for a in names})
    if not columns:
        return segmentation
    unconfirmed = [cluster for cluster, authors in confirmed.items() if not authors]
    is_confirmed, remaining = ~np.isin(labels, unconfirmed), segmentation.posteriors[:, unconfirmed]
    posteriors = np.zeros((len(labels), len(columns) + len(unconfirmed)))
    posteriors[~is_confirmed, len(columns) :] = remaining[~is_confirmed]
    posteriors[is_confirmed, : len(columns)] = smooth_scores(
        scores[is_confirmed][:, columns], document.starts_paragraph[is_confirmed]
    )
    posteriors[is_confirmed] *= 1 - remaining[is_confirmed].sum(axis=1, keepdims=True)
    # The error rates were measured without an attributor, so none is carried over.
    confidence = segmentation.count_confidence if posteriors.shape[1] == 1 else 1.0
    return Segmentation(posteriors, confidence)
