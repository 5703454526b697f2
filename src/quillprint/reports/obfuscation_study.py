"""The obfuscation study as the thesis's tables, in a terminal and on a page."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from rich.console import Group, RenderableType

from quillprint.reports.figures import to_svg
from quillprint.reports.obfuscation_study_figures import (
    draw_distributions,
    draw_importances,
    draw_trade_off,
)
from quillprint.reports.page import format_count, render_page
from quillprint.reports.terminal import render_line, render_table
lazy from quillprint.studies.obfuscation.grid import AdversaryConfig
lazy from quillprint.studies.obfuscation.scores import RewriteScore
lazy from quillprint.studies.obfuscation.study import ObfuscationStudy

_WEIGHTINGS = {"tfidf": "TF-IDF", "counts": "counts"}


class TableData(NamedTuple):
    """A table whose first ``text_columns`` columns are not numeric."""

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


def render_terminal(result: ObfuscationStudy) -> RenderableType:
    parts: list[RenderableType] = [render_line(f"{_describe_scope(result)}.", "bold")]
    tables = (
        ("Classifiers", _tabulate_classifiers(result)),
        ("Rewrites", _tabulate_scores(result, is_brief=True)),
    )
    for title, (headers, rows, text_columns) in tables:
        if rows:
            table = render_table(headers, rows, text_columns=text_columns, tight=True)
            parts += [render_line(f"\n{title}", "bold"), table]
    ranked = ", ".join(feature.name for feature in result.features)
    adversary, samples = _describe_adversary(result.adversary), _describe_samples(result)
    return Group(
        *parts,
        render_line(
            f"\nThe adversary, which is the classifier that names each author, is {adversary}. "
            f"Its macro F1 on the original rows is {result.f1:.3f}, and the drop is how much of "
            "that a rewrite takes away."
        ),
        render_line(f"Features, most important first: {ranked}."),
        render_line(f"{samples}The HTML report has every table and figure.", "dim"),
    )


def render_html(result: ObfuscationStudy) -> str:
    return render_page(
        "obfuscation_study.html",
        result=result,
        scope=_describe_scope(result),
        adversary=_describe_adversary(result.adversary),
        samples=_describe_samples(result),
        scores=_tabulate_scores(result, is_brief=False),
        classifiers=_tabulate_classifiers(result),
        vectorizers=_tabulate_vectorizers(result),
        probes=[
            (probe.change, probe.first, probe.second, f"{probe.cosine:.3f}")
            for probe in result.probes
        ],
        examples=_group_examples(result),
        trade_off=draw_trade_off(result, to_svg) if result.scores else "",
        importances=draw_importances(result, to_svg),
        distributions=draw_distributions(result, to_svg),
    )


def _describe_scope(result: ObfuscationStudy) -> str:
    unit = result.signature.settings["unit"]
    authors, training_rows = format_count(len(result.authors), "author"), sum(result.training_rows)
    training = format_count(training_rows, unit)
    return f"{authors}, {training} to train on and {len(result.test):,} to test"


def _describe_adversary(config: AdversaryConfig) -> str:
    return (
        f"naive Bayes (alpha {config.alpha:g}) on {_WEIGHTINGS[config.weighting]} "
        f"of {config.terms} (min_df {config.min_df}{', no stop words' * config.drop_stop_words}) "
        f"and {config.top_features} features"
    )


def _describe_samples(result: ObfuscationStudy) -> str:
    """Describe the figures that are based on a sample of the test rows."""
    total, description = len(result.test), ""
    cosines = max((score.cosine.rows for score in result.scores if score.cosine), default=total)
    judged = max((score.judged.rows for score in result.scores if score.judged), default=total)
    for rows, measure in ((cosines, "Cosines are"), (judged, "Entailment and perplexity are")):
        description += f"{measure} from {format_count(rows, 'random row')}. " * (rows < total)
    partly_scored = [
        f"{score.name} ({score.rows:,})" for score in result.scores if score.rows < total
    ]
    return description + f"Scored on fewer rows: {', '.join(partly_scored)}. " * bool(partly_scored)


def _tabulate_classifiers(result: ObfuscationStudy) -> TableData:
    """Tabulate the best setting in cross-validation, for each classifier and LSA size."""
    groups = groupby(result.classifiers, key=attrgetter("model", "lsa"))
    best = [max(cells, key=attrgetter("cv_f1")) for _, cells in groups]
    models = [cell.model for cell in best]
    rows = [
        (
            *(cell.model, f"{cell.parameter} {cell.value:g}", str(cell.lsa or "none")),
            *(f"{cell.cv_f1:.3f}", f"{cell.test_f1:.3f}"),
        )
        for cell in sorted(best, key=lambda cell: models.index(cell.model))
    ]
    return TableData(("Classifier", "Setting", "LSA", "CV F1", "Test F1"), rows, 2)


def _tabulate_vectorizers(result: ObfuscationStudy) -> TableData:
    feature_counts = dict.fromkeys(cell.recipe.top_features for cell in result.vectorizers)
    get_terms = attrgetter(
        "recipe.terms", "recipe.weighting", "recipe.drop_stop_words", "recipe.min_df"
    )
    rows = [
        (
            *(
                f"{_WEIGHTINGS[weighting]} of {terms}",
                "dropped" if dropped else "kept",
                str(min_df),
            ),
            *(f"{cell.cv_f1:.3f} ({cell.test_f1:.3f})" for cell in cells),
        )
        for (terms, weighting, dropped, min_df), cells in groupby(result.vectorizers, get_terms)
    ]
    headers = ("Terms", "Stop words", "min_df", *(f"{count} features" for count in feature_counts))
    return TableData(headers, rows, 2)


def _tabulate_scores(result: ObfuscationStudy, *, is_brief: bool) -> TableData:
    cells = [_format_score(score, is_brief) for score in result.scores]
    return TableData(list(cells[0]) if cells else [], [list(row.values()) for row in cells])


def _format_score(score: RewriteScore, is_brief: bool) -> dict[str, str]:
    def format_estimate(value: float, dispersion: float, digits: int) -> str:
        return f"{value:z.{digits}f}" + f"\xa0±\xa0{dispersion:.{digits}f}" * (not is_brief)

    cells = {"Rewrite": score.name}
    if not (is_brief and score.judged):  # the terminal has no room for both
        cells["F1"] = f"{score.f1:.3f}"
    cells["Drop"] = format_estimate(score.drop, score.margin, 3)
    if score.cosine:
        cells["Cosine"] = format_estimate(score.cosine.mean, score.cosine.sd, 2)
    cells["BLEU"] = f"{score.bleu:.0f}"
    cells["Changes"] = format_estimate(score.changes.mean, score.changes.sd, 1)
    if score.judged:
        cells["Entailed"] = f"{score.judged.entailed:.0%}"
        cells["PPL" if is_brief else "Perplexity"] = f"{score.judged.perplexity:.2f}×"
    return cells


def _group_examples(result: ObfuscationStudy) -> list[list[tuple[str, str]]]:
    """Return each example's original, followed by its rewrites."""
    groups: dict[str, list[tuple[str, str]]] = {}
    for score in result.scores:
        if score.kind != "revision" or not score.name.partition("_")[2].endswith("_punctuation"):
            original, rewrite = score.example
            groups.setdefault(original, [("original", original)]).append((score.name, rewrite))
    return list(groups.values())
