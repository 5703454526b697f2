"""The reasons given for each change point, and the typical markers of each cluster.

A reason must be significant for the two clusters as wholes, and also visible in the two runs that
meet at the change point. Reasons illustrate a segmentation; they are not all of its evidence.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.explanations.markers import (
    MIN_RATE_RATIO,
    StyleMarkers,
    count_style_markers,
)
from quillprint.decomposition.explanations.spellings import count_spelling_variants
from quillprint.features.counting import sum_rows
from quillprint.runtime.arrays import Floats, Ints

MAX_REASONS = 4
_MAX_CLUSTER_MARKERS, _MAX_SPELLING_REASONS = 5, 2
_MIN_SENTENCE_LENGTH_RATIO, _MIN_SPELLING_RATIO = 1.25, 4


@dataclass(frozen=True)
class SegmentationExplainer:
    """Explains the cluster ``labels`` of the rows. A *run* is consecutive rows with one label."""

    features: DocumentFeatures
    labels: Ints

    @cached_property
    def markers(self) -> StyleMarkers:
        return count_style_markers(self.features)

    def list_typical_markers(self, cluster: int) -> tuple[str, ...]:
        """Return the names of the markers that are more frequent in ``cluster`` than elsewhere."""
        is_outside = (self.labels != cluster).astype(int)
        totals, word_counts = self._sum_groups(self.markers.counts, is_outside)
        ranked = self.markers.rank_differences(totals, word_counts)
        typical = ranked[totals[0, ranked] * word_counts[1] > totals[1, ranked] * word_counts[0]]
        return tuple(self.markers.names[marker] for marker in typical[:_MAX_CLUSTER_MARKERS])

    def explain_change_points(self) -> list[tuple[str, ...]]:
        """Return the reasons for each change point, in document order."""
        by_kind = self._compare_spellings(), self._compare_sentence_lengths(), self._compare_rates()
        return [
            (*spellings, *rates[:2], *lengths, *rates[2:])[:MAX_REASONS]
            for spellings, lengths, rates in zip(*by_kind, strict=True)
        ]

    @cached_property
    def _row_runs(self) -> Ints:
        return np.cumsum(np.diff(self.labels, prepend=self.labels[0]) != 0)

    @cached_property
    def _transitions(self) -> list[tuple[int, int]]:
        """The labels before and after each change point. Change point ``i`` follows run ``i``."""
        rows = np.flatnonzero(np.diff(self.labels))
        return list(zip(self.labels[rows].tolist(), self.labels[rows + 1].tolist(), strict=True))

    def _sum_groups(self, counts: csr_array, row_groups: Ints) -> tuple[Ints, Floats]:
        """Return each group's totals of ``counts``, and its number of unquoted words."""
        word_counts = np.bincount(row_groups, self.features.document.unquoted_word_counts, 2) + 1e-9
        return sum_rows(counts, row_groups, len(word_counts)).toarray(), word_counts

    def _compare_rates(self) -> Iterator[list[str]]:
        totals, word_counts = self._sum_groups(self.markers.counts, self._row_runs)
        cluster_totals, cluster_words = self._sum_groups(self.markers.counts, self.labels)
        rates = 1000 * totals / word_counts[:, None]
        cluster_rates = cluster_totals / cluster_words[:, None]
        rankings = {
            pair: self.markers.rank_differences(cluster_totals[[*pair]], cluster_words[[*pair]])
            for pair in set(self._transitions)
        }
        for index, (before, after) in enumerate(self._transitions):
            ranked, runs = rankings[before, after], slice(index, index + 2)
            increases = (cluster_rates[after, ranked] > cluster_rates[before, ranked]).astype(int)
            high_runs, low_runs = index + increases, index + 1 - increases
            is_visible = totals[high_runs, ranked] > 1
            is_visible &= rates[high_runs, ranked] > MIN_RATE_RATIO * rates[low_runs, ranked]
            yield [
                _describe_rates(self.markers.names[i], totals[runs, i], rates[runs, i])
                for i in ranked[is_visible][:MAX_REASONS]
            ]

    def _compare_spellings(self) -> Iterator[list[str]]:
        spellings, counts, groups = count_spelling_variants(self.features.document)
        cluster_totals = self._sum_groups(counts, self.labels)[0]
        run_totals = sum_rows(counts, self._row_runs, len(self._transitions) + 1)
        run_columns = np.split(run_totals.indices, run_totals.indptr[1:-1])
        run_spellings = [set(columns.tolist()) for columns in run_columns]
        preferences = {
            pair: _find_opposite_preferences(cluster_totals[[*pair]], groups)
            for pair in set(self._transitions)
        }
        for index, pair in enumerate(self._transitions):
            yield [
                f"spelling: “{spellings[before]}” before this point, “{spellings[after]}” after it"
                for before, after in preferences[pair]
                if before in run_spellings[index] and after in run_spellings[index + 1]
            ][:_MAX_SPELLING_REASONS]

    def _compare_sentence_lengths(self) -> Iterator[list[str]]:
        document = self.features.document
        cluster_means, run_means = (
            np.bincount(groups, document.word_counts)
            / np.bincount(groups, document.sentence_counts)
            for groups in (self.labels, self._row_runs)
        )
        for index, pair in enumerate(self._transitions):
            before, after = np.column_stack([run_means[index : index + 2], cluster_means[[*pair]]])
            ratio = _MIN_SENTENCE_LENGTH_RATIO
            differs = (after > ratio * before).all() or (before > ratio * after).all()
            reason = (
                f"words per sentence: {before[0]:.0f} before this point, {after[0]:.0f} after it"
            )
            yield [reason] if differs else []


def _describe_rates(name: str, totals: Ints, rates: Floats) -> str:
    """Describe a marker's ``totals`` and ``rates`` in the runs before and after a change point."""
    high = int(rates[1] > rates[0])
    if not totals[1 - high]:
        before, after = (f"{total:,} times" if total else "none" for total in totals)
        return f"{name}: {before} before this point, {after} after it"
    return f"{name}: {rates[0]:.1f} per 1,000 words before this point, {rates[1]:.1f} after it"


def _find_opposite_preferences(totals: Ints, groups: list[list[int]]) -> list[tuple[int, int]]:
    """Return the pairs of spellings that two clusters each clearly prefer, most frequent first."""
    pairs = []
    for group in groups:
        first, second = (group[index] for index in totals[:, group].argmax(axis=1))
        preferred, other = totals[[0, 1], [first, second]], totals[[0, 1], [second, first]]
        if (preferred > _MIN_SPELLING_RATIO * other).all():
            pairs.append((first, second))
    return sorted(pairs, key=lambda pair: -min(totals[0, pair[0]], totals[1, pair[1]]))
