"""The rule-based rewriter. A new rule is one function and one entry in ``RULES``."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from quillprint.rewriting.documents import ParsedDraft
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.protocols import EditLists, StyleObjective
from quillprint.rewriting.rules import commas, optional_words, sentence_boundaries, word_order
from quillprint.rewriting.rules.contractions import propose_contractions
from quillprint.rewriting.rules.spelling import propose_spelling_corrections
from quillprint.rewriting.rules.substitutions import propose_substitutions
from quillprint.rewriting.rules.syntax import Sentence
from quillprint.rewriting.rules.typography import normalize_typography, propose_typography

RULES: tuple[Callable[[Sentence], Iterable[Proposal]], ...] = (
    propose_spelling_corrections,
    propose_contractions,
    propose_substitutions,
    optional_words.propose_optional_that,
    optional_words.propose_relative_pronouns,
    optional_words.propose_relative_that,
    optional_words.propose_preposition_ellipsis,
    optional_words.propose_subject_ellipsis,
    optional_words.propose_infinitive_variants,
    optional_words.propose_initial_and_removal,
    optional_words.propose_purpose_phrases,
    commas.propose_introductory_commas,
    commas.propose_conjunction_commas,
    commas.propose_serial_commas,
    commas.propose_redundant_comma_removals,
    commas.propose_final_clause_commas,
    commas.propose_adjective_commas,
    commas.propose_parenthetical_comma_removals,
    sentence_boundaries.propose_semicolon_replacements,
    sentence_boundaries.propose_splits,
    sentence_boundaries.propose_joins,
    word_order.propose_parenthetical_fronting,
    word_order.propose_medial_adverbs,
    word_order.propose_adverb_fronting,
    word_order.propose_clause_swaps,
    word_order.propose_possessives,
    word_order.propose_conjunct_swaps,
)
# Beyond this length a parse is often wrong and the rules are quadratic, so only the first runs.
_MAX_SENTENCE_TOKENS = 250


@dataclass(frozen=True)
class RuleRewriter:
    """Proposes edits that respect the protected spans and keep to one spelling convention.

    Attributes:
        includes_context_dependent: Whether to propose the edits that need the neural filters.
        normalizes_typography: Whether to make quotation marks, dashes and spacing plain.
    """

    includes_context_dependent: bool = False
    normalizes_typography: bool = True

    def propose_edits(
        self, documents: Sequence[ParsedDraft], objective: StyleObjective
    ) -> EditLists:
        return [self._propose_document_edits(document) for document in documents]

    def _propose_document_edits(self, document: ParsedDraft) -> list[Proposal]:
        is_allowed = document.protected_spans.allows_edit
        typography = propose_typography(document.draft, is_english=document.is_english)
        wording = (
            replace(proposal, new=normalize_typography(proposal.new))
            for proposal in apply_rules(document.sentences)
            if self.includes_context_dependent or not proposal.is_context_dependent
        )
        harmonized = document.spelling_convention.harmonize_edits(list(filter(is_allowed, wording)))
        return [*filter(is_allowed, typography if self.normalizes_typography else ()), *harmonized]


def apply_rules(sentences: Iterable[Sentence]) -> list[Proposal]:
    """Return the distinct proposals of all rules. Of duplicates, a context-independent one wins."""
    proposals: dict[tuple[int, int, str], Proposal] = {}
    for sentence in sentences:
        for rule in RULES if len(sentence.words) <= _MAX_SENTENCE_TOKENS else RULES[:1]:
            for proposal in rule(sentence):
                key = proposal.start, proposal.end, proposal.new
                if key not in proposals or proposals[key].is_context_dependent:
                    proposals[key] = proposal
    return list(proposals.values())
