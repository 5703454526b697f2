"""Selection of compatible edits with the highest gain per cost: a greedy knapsack search.

An edit's cost is its fluency cost plus a constant. Edits are selected in order of gain per cost,
while that ratio exceeds a threshold, the document's fluency budget lasts, and the document has
not reached the objective's target.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from quillprint.rewriting.documents import ParsedDraft
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.protocols import EditLists, EditScores, StyleObjective
from quillprint.rewriting.rules.spelling_convention import CONVERSION_GROUP
from quillprint.rewriting.rules.typography import normalize_typography
from quillprint.runtime.arrays import Ints


@dataclass(frozen=True)
class Strength:
    """How much a draft is edited.

    Attributes:
        min_gain_ratio: The lowest gain per unit of cost at which an edit is selected.
        budget_per_word: The total fluency cost allowed, per word of the draft.
        max_fluency_cost: The highest fluency cost of one edit.
        rounds: For each round of the language model, the fraction of the sentences that it
            receives, and the number of candidates for each.
    """

    min_gain_ratio: float
    budget_per_word: float
    max_fluency_cost: float
    rounds: tuple[tuple[float, int], ...]


STRENGTHS = {
    "light": Strength(0.8, 0.01, 2.5, ((0.15, 1),)),
    "normal": Strength(0.08, 0.05, 5.0, ((1.0, 1),)),
    "strong": Strength(0.02, 0.15, 7.0, ((1.0, 2), (0.5, 2))),
}
_BASE_COST, _MIN_COST = 1.5, 0.5
_BASE_BUDGET = 2.0  # enough for one ordinary edit in a single sentence
# Repeating one replacement would create a new style marker, so each repetition costs more.
_REPETITION_COST, _REPETITION_WINDOW_WORDS = 0.6, 600
_REPEATABLE_KINDS = ("contraction", "comma", "function")
_FRACTION_PER_ROUND = 0.05  # of the eligible edits; gains are recomputed between rounds
_MAX_ALTERNATIVES = 2


@dataclass(frozen=True)
class GainFilter:
    """Keeps the best few replacements of each span, so that slow filters see few edits."""

    objective: StyleObjective
    strength: Strength

    def filter_edits(self, documents: Sequence[ParsedDraft], edits: EditLists) -> EditLists:
        scores = self.objective.score_edits(documents, edits)
        return list(map(self._prune_edits, edits, scores, strict=True))

    def _prune_edits(self, edits: Sequence[Proposal], scores: EditScores) -> list[Proposal]:
        gains, min_gain = scores.compute_gains(), 2 * self.strength.min_gain_ratio
        retained, counts_by_end = [], Counter[int]()
        for index in np.argsort(-gains):
            edit = edits[index]
            if edit.is_required or edit.group:
                retained.append(edit)
            elif gains[index] >= min_gain and counts_by_end[edit.end] < _MAX_ALTERNATIVES:
                counts_by_end[edit.end] += 1
                retained.append(edit)
        return retained


class _Selection:
    """The edits selected so far, with the characters and exclusion keys that they occupy."""

    def __init__(self, text: str) -> None:
        self.text, self.edits = text, list[Proposal]()
        self._exclusion_keys: set[Hashable] = set()
        self._is_occupied = np.zeros(len(text) + 1, dtype=bool)

    def is_compatible(self, edit: Proposal) -> bool:
        is_free = not self._is_occupied[edit.start : max(edit.end, edit.start + 1)].any()
        return is_free and self._exclusion_keys.isdisjoint(edit.exclusion_keys)

    def add_edits(self, edits: Sequence[Proposal]) -> None:
        """Add each of ``edits`` that is compatible with the selection."""
        for edit in filter(self.is_compatible, edits):
            self._is_occupied[edit.start : max(edit.end, edit.start + 1)] = True
            self._exclusion_keys.update(edit.exclusion_keys)
            self.edits.append(edit)

    def add_group(self, group: Sequence[Proposal]) -> bool:
        """Add ``group`` unless one of its family was added. Return whether any edit was added."""
        family = group[0].group.partition(":")[0]
        if family in self._exclusion_keys or not any(map(self.is_compatible, group)):
            return False
        self.add_edits(group)
        self._exclusion_keys.update([family] if family else [])
        return True


@dataclass(frozen=True)
class GreedySearch:
    """The filter that selects the edits to apply. They are sorted and disjoint."""

    objective: StyleObjective
    strength: Strength

    def filter_edits(self, documents: Sequence[ParsedDraft], edits: EditLists) -> EditLists:
        scores = self.objective.score_edits(documents, edits)
        return list(map(self._select_edits, documents, edits, scores, strict=True))

    def _select_edits(
        self, document: ParsedDraft, edits: Sequence[Proposal], scores: EditScores
    ) -> list[Proposal]:
        selection = _Selection(document.text)
        # The conversion is first, so that no overlapping edit can leave it incomplete.
        selection.add_edits(self._select_conversion(edits, scores))
        normalizations: list[Proposal] = []
        for edit in (edit for edit in edits if edit.is_required):
            old = document.text[edit.start : edit.end]
            if edit.kind != "paraphrase" and normalize_typography(old) == edit.new:
                normalizations.append(edit)
            else:
                selection.add_edits([edit])
        selected = set(selection.edits)
        for index in (index for index, edit in enumerate(edits) if edit in selected):
            scores.accept_edit(index)
        self._add_optional_edits(selection, edits, scores)
        # These are last: every replacement is normalized, so an edit that covers one performs it.
        selection.add_edits(normalizations)
        return sorted(selection.edits, key=lambda edit: edit.start)

    def _select_conversion(self, edits: Sequence[Proposal], scores: EditScores) -> list[Proposal]:
        """Return the whole spelling conversion if it is required or worth its cost, else none."""
        conversion = [edit for edit in edits if edit.group == CONVERSION_GROUP]
        if not conversion or conversion[0].is_required:
            return conversion
        group_indices = np.array([0 if edit.group == CONVERSION_GROUP else -1 for edit in edits])
        (gain,) = scores.merge_edits(group_indices, 1).compute_gains()
        cost = sum(edit.fluency_cost + _BASE_COST for edit in conversion)
        return conversion if gain >= self.strength.min_gain_ratio * cost else []

    def _add_optional_edits(
        self, selection: _Selection, edits: Sequence[Proposal], scores: EditScores
    ) -> None:
        groups, group_indices = self._group_edits(edits)
        if not groups:
            return
        scores, sizes = scores.merge_edits(group_indices, len(groups)), list(map(len, groups))
        fluency_costs = np.array([sum(edit.fluency_cost for edit in group) for group in groups])
        costs = np.maximum(fluency_costs / sizes + _BASE_COST, _MIN_COST) * sizes
        word_count = len(selection.text.split())
        replaced_count = sum(len(edit.new.split()) for edit in selection.edits)
        budget = _BASE_BUDGET + self.strength.budget_per_word * max(word_count - replaced_count, 0)
        repetition_cost = _REPETITION_COST * min(_REPETITION_WINDOW_WORDS / max(word_count, 1), 1)
        replacements = [
            "" if group[0].kind in _REPEATABLE_KINDS else group[0].new.lower() for group in groups
        ]
        use_counts, is_pending = Counter[str](), np.ones(len(groups), dtype=bool)
        while scores.compute_excess() > 0:
            repetitions = np.array([use_counts[new] if new else 0 for new in replacements])
            ratios = scores.compute_gains() / (costs + repetition_cost * repetitions)
            is_eligible = (ratios >= self.strength.min_gain_ratio) & (fluency_costs <= budget)
            if not len(eligible := np.flatnonzero(is_pending & is_eligible)):
                return
            round_size = 1 + int(_FRACTION_PER_ROUND * len(eligible))
            for index in eligible[np.argsort(-ratios[eligible])][:round_size]:
                is_pending[index] = False
                if fluency_costs[index] <= budget and selection.add_group(groups[index]):
                    budget -= fluency_costs[index]
                    use_counts[replacements[index]] += 1
                    scores.accept_edit(index)

    def _group_edits(self, edits: Sequence[Proposal]) -> tuple[list[list[Proposal]], Ints]:
        """Return the groups of optional edits, and each edit's group index or -1."""
        members: dict[Hashable, list[int]] = defaultdict(list)
        for index, edit in enumerate(edits):
            is_optional = not edit.is_required and edit.group != CONVERSION_GROUP
            if is_optional and (edit.group or edit.fluency_cost <= self.strength.max_fluency_cost):
                members[edit.group or index].append(index)
        group_indices = np.full(len(edits), -1)
        for group_index, indices in enumerate(members.values()):
            group_indices[indices] = group_index
        return [[edits[index] for index in indices] for indices in members.values()], group_indices
