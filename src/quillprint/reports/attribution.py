"""An attribution result as terminal text and as HTML."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType

from quillprint.attribution.attribute import Attribution, AttributorTraining
from quillprint.attribution.evidence import FeatureContribution
from quillprint.attribution.predictions import AttributionPrediction
from quillprint.attribution.verdicts import OTHER_LANGUAGE_EXPLANATION
from quillprint.reports.page import Page, format_count, format_percent, render_page
from quillprint.reports.qualifications import (
    DETAILS_HINT,
    Qualification,
    append_labels,
    list_copy_qualifications,
    list_notice_qualifications,
    summarize_copies,
)
from quillprint.reports.terminal import render_line, render_table
from quillprint.runtime.messages import Message
from quillprint.scoring.calibration.constants import load_constants
from quillprint.scoring.registry import SCORERS
from quillprint.text.excerpts import extract_excerpt
lazy from quillprint.reports.attribution_figures import (
    draw_accuracy_curve,
    draw_probability_map,
    select_excerpt,
)
lazy from quillprint.reports.figures import to_svg

_MAX_TERMINAL_DETAILS, _MAX_HTML_DETAILS, _MAX_MAP_ROWS, _MAX_RANKS = 3, 60, 100, 5
_PROBABILITY_HEADER = "Closed-set probability"
_PROBABILITY_CONDITION = (
    "The closed-set probability is the probability that the closest candidate wrote the text, "
    "assuming that one of the candidates did. A text by someone else can also get a high one."
)
_CLOSED_SET = Qualification(
    "closed set",
    "You stated that one of the candidates wrote each text, so no other writer was considered. If "
    "that is wrong, a text by someone else is often attributed to the closest candidate.",
)
_SAME_WORKS = Qualification(
    "tested within single works",
    "Too few candidates have two or more works, so the method was tested on parts of the works "
    "that it was trained on. Its accuracy and its probabilities are probably overestimated.",
)
_CONTEXT_LENGTH = 18  # characters on each side of a feature


def render_terminal(result: Attribution) -> RenderableType:
    """Render a few texts in detail, or more as a table."""
    predictions = result.results
    cautions = [*_list_cautions(result), *list_notice_qualifications(result)]
    if len(predictions) <= _MAX_TERMINAL_DETAILS:
        blocks: list[RenderableType] = []
        for prediction in predictions:
            blocks += [render_line(""), *_render_details(prediction, cautions)]
        return Group(*blocks[1:])
    rows = [
        (
            prediction.id,
            append_labels(format_verdict(prediction.verdict), _list_labels(prediction)),
            *_format_leader(prediction),
            f"{prediction.words:,}",
        )
        for prediction in predictions
    ]
    reliability = sorted({item.reliability for item in predictions}, key=lambda item: item.words)
    summary = append_labels(_summarize_verdicts(predictions), cautions)
    return Group(
        render_table(
            ("Text", "Verdict", "Closest", _PROBABILITY_HEADER, "Words"), rows, text_columns=3
        ),
        render_line(f"\n{summary}", "bold"),
        render_line(_PROBABILITY_CONDITION),
        *_render_advice(result),
        *(render_line(item.summary) for item in reliability),
        render_line(DETAILS_HINT, "dim"),
    )


def render_training_terminal(result: AttributorTraining) -> RenderableType:
    word_count = sum(candidate.words for candidate in result.candidates)
    rows = [
        (f"{item.words:,}", f"{item.tested:,}", format_percent(item.accuracy))
        for item in result.reliability
        if item.tested
    ]
    return Group(
        render_line(
            f"Learned {len(result.candidates):,} authors from {word_count:,} words: {result.path}\n"
        ),
        render_line("Accuracy on passages that were held out of training:"),
        render_table(("Words in the passage", "Tests", "Correct"), rows, text_columns=0),
    )


def render_html(result: Attribution) -> Page:
    mapped = [item for item in result.results if has_ranking(item)][:_MAX_MAP_ROWS]
    return render_page(
        "attribution.html",
        result=result,
        detailed=result.results[:_MAX_HTML_DETAILS],
        probability_map=draw_probability_map(mapped, to_svg) if len(mapped) > 1 else None,
        map_row_count=len(mapped),
        accuracy_curve=draw_accuracy_curve(result, to_svg)
        if result.reliability[0].tested
        else None,
        method=SCORERS[result.signature.settings["method"]],
        verdict_summary=_summarize_verdicts(result.results),
        probability_header=_PROBABILITY_HEADER,
        error_rates=load_constants().rates["attribute"]["default"]["all"],
        probability_condition=_PROBABILITY_CONDITION,
        cautions=_list_cautions(result),
        list_qualifications=_list_qualifications,
        list_labels=_list_labels,
        has_ranking=has_ranking,
        format_leader=_format_leader,
        select_excerpt=select_excerpt,
        format_verdict=format_verdict,
        format_headline=format_headline,
        format_rates=_format_rates,
        get_context=_get_context,
    )


def format_verdict(verdict: str) -> str:
    return verdict.replace("_", " ")


def format_headline(prediction: AttributionPrediction) -> str:
    """Return the attributed author, or else the verdict, with the leader if it is uncertain."""
    if prediction.verdict == "uncertain" and has_ranking(prediction):
        return f"uncertain, closest to {prediction.ranking[0].author}"
    if prediction.author is None:
        return format_verdict(prediction.verdict)
    return f"{prediction.author} (attributed)"


def has_ranking(prediction: AttributionPrediction) -> bool:
    """Return whether the ranking is meaningful enough to show."""
    return prediction.verdict != "too_short" and not _is_foreign(prediction)


def _is_foreign(prediction: AttributionPrediction) -> bool:
    return prediction.explanation == OTHER_LANGUAGE_EXPLANATION


def _format_leader(prediction: AttributionPrediction) -> tuple[str, str]:
    """Return a table's cells for the closest author and their probability."""
    leader = prediction.ranking[0]
    return (
        (leader.author, format_percent(leader.probability)) if has_ranking(prediction) else ("", "")
    )


def _list_qualifications(prediction: AttributionPrediction) -> list[Qualification]:
    return list_copy_qualifications(prediction.repeats)


def _list_labels(prediction: AttributionPrediction) -> list[Qualification]:
    """Return the qualifications for a table, which does not show the explanation."""
    language = [Qualification("another language", prediction.explanation)]
    return _list_qualifications(prediction) + language * _is_foreign(prediction)


def _list_cautions(result: Attribution) -> list[Qualification]:
    """Return the qualifications of all the verdicts that no notice states."""
    cautions = [_CLOSED_SET] if result.signature.settings.get("closed_set") else []
    has_notice = any(notice.code == "single_work_authors" for notice in result.notices)
    if not has_notice and any(
        item.reliability.same_works and item.reliability.tested for item in result.results
    ):
        cautions.append(_SAME_WORKS)
    return cautions


def _render_advice(result: Attribution) -> Iterator[RenderableType]:
    """Give the commonest explanation of each verdict that names nobody, with its remedy."""
    for verdict in ("uncertain", "none_of_these", "too_short"):
        predictions = [item for item in result.results if item.verdict == verdict]
        for explanation, count in Counter(item.explanation for item in predictions).most_common(1):
            example = next(item for item in predictions if item.explanation == explanation)
            label = format_verdict(verdict)
            subject = example.id if count == 1 else f"{example.id} and {count - 1:,} more"
            yield render_line(Message(t"{subject} ({label}): {example.explanation}"))


def _summarize_verdicts(predictions: Sequence[AttributionPrediction]) -> str:
    authors = Counter(item.author for item in predictions if item.author)
    verdicts = Counter(item.verdict for item in predictions if not item.author)
    phrases = [f"{count:,} to {author}" for author, count in authors.most_common()]
    if len(phrases) > _MAX_RANKS:
        phrases = [f"{authors.total():,} attributed"]
    phrases += [f"{count:,} {format_verdict(verdict)}" for verdict, count in verdicts.most_common()]
    copies = summarize_copies(item.repeats for item in predictions)
    return f"{format_count(len(predictions), 'text')}: {', '.join(phrases)}.{copies}"


def _format_rates(item: FeatureContribution) -> tuple[str, ...]:
    return tuple(f"{rate:.1f}" for rate in (item.rate, item.leader_rate, item.runner_up_rate))


def _get_context(text: str, item: FeatureContribution) -> tuple[str, str, str]:
    """Return the whole words before a feature's first occurrence, the occurrence, and after."""
    if not item.spans:
        return "(low rate in this text)" if item.count else "(not in this text)", "", ""
    return extract_excerpt(text, *item.spans[0], _CONTEXT_LENGTH)


def _render_details(
    prediction: AttributionPrediction, cautions: Sequence[Qualification]
) -> Iterator[RenderableType]:
    qualifications = _list_qualifications(prediction)
    headline = append_labels(format_headline(prediction), [*qualifications, *cautions])
    yield render_line(f"{prediction.id}: {headline}", "bold")
    yield from (render_line(qualification.sentence) for qualification in qualifications)
    yield render_line(prediction.explanation)
    if not has_ranking(prediction):
        return
    ranking = prediction.ranking[:_MAX_RANKS]
    ranks = (f"{candidate.author} {format_percent(candidate.probability)}" for candidate in ranking)
    yield render_line(f"Probabilities, if one of the candidates wrote it: {', '.join(ranks)}.")
    yield render_line(
        f"The text has {format_count(prediction.words, 'word')}. {prediction.reliability.summary}"
    )
    if prediction.evidence:
        authors = ranking[0].author, ranking[1].author
        yield render_line(
            f"\nFunction words and punctuation that separate {' from '.join(authors)}, in uses per "
            "1,000 words:"
        )
        headers = ("Feature", "Favours", "Example", "This text", *authors)
        rows = [
            (item.feature, item.favours, context, *_format_rates(item))
            for item in prediction.evidence
            for context in ["".join(_get_context(prediction.text, item))]
        ]
        yield render_table(headers, rows, text_columns=3)
