"""The fidelity checks in order of cost: text, parse, model. A failed rewrite skips the rest."""

from collections.abc import Iterator, Sequence
from itertools import batched, chain

from quillprint.rewriting.fidelity.clauses import find_clause_changes
from quillprint.rewriting.fidelity.drift import Comparison, ParsedPair, compare_pairs
from quillprint.rewriting.fidelity.grammar import find_grammar_errors
from quillprint.rewriting.fidelity.surface import find_surface_changes
from quillprint.rewriting.fidelity.vocabulary import find_class_changes
from quillprint.rewriting.rules.syntax import parse_sentences
from quillprint.rewriting.rules.typography import normalize_typography

DRIFT_REASON = "It may change the meaning."
_MAX_CONTRADICTION = 0.5


def find_violations(originals: Sequence[str], rewrites: Sequence[str]) -> list[str | None]:
    """Return why each rewrite is unfaithful or ungrammatical, as a sentence, or else None."""
    return [
        (DRIFT_REASON if result.has_drifted() else None)
        if isinstance(result, Comparison)
        else result
        for result in apply_rules(originals, rewrites)
    ]


def apply_rules(originals: Sequence[str], rewrites: Sequence[str]) -> list[str | Comparison]:
    """Return for each pair the first rule that it breaks, or else its comparison."""
    results: dict[int, str | Comparison] = {}
    texts: dict[int, tuple[str, str]] = {}
    for index, pair in enumerate(zip(originals, rewrites, strict=True)):
        old, new = (" ".join(normalize_typography(text).split()) for text in pair)
        if reason := next(chain(find_surface_changes(old, new), find_class_changes(old, new)), ""):
            results[index] = reason
        else:
            texts[index] = old, new
    parses: dict[int, ParsedPair] = {}
    sentences = parse_sentences(list(chain(*texts.values()))) if texts else ()
    for index, (original, rewrite) in zip(texts, batched(sentences, 2, strict=True), strict=True):
        reasons = find_clause_changes(original, rewrite), find_grammar_errors(original, rewrite)
        if reason := next(chain(*reasons), ""):
            results[index] = reason
        else:
            parses[index] = original, rewrite
    for index, comparison in zip(parses, compare_pairs(list(parses.values())), strict=True):
        results[index] = next(_find_content_changes(comparison), comparison)
    return [results[index] for index in range(len(results))]


def _find_content_changes(comparison: Comparison) -> Iterator[str]:
    if comparison.contradiction > _MAX_CONTRADICTION:
        yield "It contradicts the original."
    for verb, coverage in (("drops", comparison.original), ("adds", comparison.rewrite)):
        yield from (f"It {verb} {content}." for content in coverage.find_unmatched_content())
