"""The obfuscation study's output directory: its tables as CSV, its figures, and the test rows."""

import json
from dataclasses import asdict, astuple

from quillprint.reports.figure_files import export_svg
from quillprint.reports.obfuscation_study_figures import (
    draw_distributions,
    draw_importances,
    draw_trade_off,
)
from quillprint.reports.spreadsheets import build_csv
lazy from quillprint.studies.obfuscation.study import ObfuscationStudy


def _build_features_csv(result: ObfuscationStudy) -> bytes:
    header = ("feature", "importance", *(f"mean {author}" for author in result.authors))
    rows = ((feature.name, feature.importance, *feature.means) for feature in result.features)
    return build_csv(header, rows)


def _build_classifiers_csv(result: ObfuscationStudy) -> bytes:
    header = ("classifier", "parameter", "value", "lsa", "cv_f1", "test_f1")
    return build_csv(header, map(astuple, result.classifiers))


def _build_vectorizers_csv(result: ObfuscationStudy) -> bytes:
    rows = ((*astuple(cell.recipe), cell.cv_f1, cell.test_f1) for cell in result.vectorizers)
    return build_csv((*asdict(result.adversary), "cv_f1", "test_f1"), rows)


def _build_scores_csv(result: ObfuscationStudy) -> bytes:
    header = (
        *("rewrite", "kind", "rows", "f1", "drop", "margin", "bleu", "changes", "changes_sd"),
        *("cosine_rows", "cosine", "cosine_sd", "cosine_min", "cosine_max"),
        *("judged_rows", "entailed", "perplexity"),
    )
    rows = (
        (
            *(score.name, score.kind, score.rows, score.f1, score.drop, score.margin, score.bleu),
            *(score.changes.mean, score.changes.sd),
            *(astuple(score.cosine) if score.cosine else [None] * 5),
            *(astuple(score.judged) if score.judged else [None] * 3),
        )
        for score in result.scores
    )
    return build_csv(header, rows)


def _build_sanity_csv(result: ObfuscationStudy) -> bytes:
    return build_csv(("change", "first", "second", "cosine"), map(astuple, result.probes))


def _build_test_jsonl(result: ObfuscationStudy) -> bytes:
    """Return JSON Lines, since escaping formulas in CSV would alter some texts."""
    lines = (json.dumps(asdict(row), ensure_ascii=False) + "\n" for row in result.test)
    return "".join(lines).encode(errors="backslashreplace")


_TABLES = {
    "features.csv": _build_features_csv,
    "classifiers.csv": _build_classifiers_csv,
    "vectorizers.csv": _build_vectorizers_csv,
    "rewrites.csv": _build_scores_csv,
    "sanity.csv": _build_sanity_csv,
    "test.jsonl": _build_test_jsonl,
}
_FIGURES = {
    "distributions.svg": draw_distributions,
    "importance.svg": draw_importances,
    "rewrites.svg": draw_trade_off,
}
FILE_NAMES = (*_TABLES, *_FIGURES)


def build_files(result: ObfuscationStudy) -> dict[str, bytes]:
    """Return every file by name. Empty ones are included, to overwrite those of an earlier run."""
    tables = {name: build(result) for name, build in _TABLES.items()}
    return tables | {name: draw(result, export_svg) for name, draw in _FIGURES.items()}
