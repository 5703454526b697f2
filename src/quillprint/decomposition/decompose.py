"""The ``decompose`` job."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from quillprint.corpus.candidates import read_labelled_corpus
from quillprint.corpus.documents import Corpus, format_names
from quillprint.corpus.options import Source
from quillprint.corpus.sources import read_corpus
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.decomposition.document.segments import (
    PSEUDO_SENTENCE_TOKENS,
    SegmentedDocument,
    segment_document,
)
from quillprint.decomposition.explanations.verdicts import (
    GIVEN_COUNT,
    GIVEN_ONE,
    ONE_HAND,
    SEVERAL_HANDS,
    explain_uncertainty,
)
from quillprint.decomposition.options import DecomposeOptions
from quillprint.decomposition.result import Decomposition, Verdict
from quillprint.decomposition.result_builder import ResultBuilder
from quillprint.decomposition.screening.screener import Screener
from quillprint.decomposition.segmentation import Segmentation, count_clusters
from quillprint.decomposition.sequence.assignment import assign_authors
from quillprint.runtime.errors import InputError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Message, Notice, OptionRef
from quillprint.runtime.results import Signature
lazy from quillprint.decomposition.kanu_sengupta.pipeline import SEGMENT_SENTENCES, Pipeline
lazy from quillprint.decomposition.known_authors import match_known_authors

MAX_CHARACTERS = 80_000_000  # about 14 million words
MIN_WORDS, MIN_WORDS_PER_AUTHOR = 400, 100  # outside quotations
_UNCERTAIN_CONFIDENCE = 0.5


@job_function(DecomposeOptions)
def decompose(options: DecomposeOptions) -> Decomposition:
    """Assign each sentence, line or paragraph of one document to a writer."""
    corpora = {"document": _read_document(options.document)}
    if options.known is not None:
        corpora["known"] = read_labelled_corpus(options.known, options.metadata)
    source = corpora["document"].documents[0]
    document = segment_document(source, options.unit)
    screener = Screener(source, DocumentFeatures(document), corpora.get("known"))
    segmentation, verdict, explanation = _find_authors(screener, options)
    is_tested = options.authors is None and verdict != "too_short"
    miss_rate = screener.get_error_rate("miss_rate") if is_tested else None
    max_confidence = _UNCERTAIN_CONFIDENCE if verdict == "uncertain" else 1 - (miss_rate or 0)
    differs = verdict != "too_short" and screener.differs_from_reference
    builder = ResultBuilder(screener.features, segmentation)
    clusters = builder.build_clusters()
    return Decomposition(
        signature=_build_signature(options, corpora),
        notices=(
            *(notice for corpus in corpora.values() for notice in corpus.notices),
            *_generate_notices(screener, options, verdict, len(clusters)),
            *segmentation.notices,
        ),
        verdict=verdict,
        explanation=explanation,
        authors=len(clusters),
        text=document.tokens.texts[0],
        units=builder.build_units(max_confidence),
        hands=clusters,
        seams=builder.build_change_points(),
        false_split_rate=segmentation.false_split_rate,
        miss_rate=miss_rate,
        outliers=builder.build_outliers(screener),
        differs_from=corpora["known"].documents[0].author if differs else None,
    )


def _read_document(source: Source) -> Corpus:
    corpus = read_corpus(source)
    if len(corpus.documents) > 1:
        names = format_names([document.id for document in corpus.documents])
        raise InputError(
            f"{corpus.name} holds {len(corpus.documents):,} documents ({names}). "
            "Give one, or join them in a file."
        )
    if len(corpus.documents[0].text) > MAX_CHARACTERS:
        raise InputError(
            f"{corpus.name} is longer than the limit of {MAX_CHARACTERS:,} characters. "
            "Decompose it in parts."
        )
    return corpus


def _explain_shortfall(document: SegmentedDocument, options: DecomposeOptions) -> Message | None:
    """Return how much text is needed, or None if there is enough.

    Estimating the number of authors takes more text than using a given number.
    """
    authors, unit, min_rows = options.authors, options.unit, options.authors or 2
    min_words = MIN_WORDS if authors is None else MIN_WORDS_PER_AUTHOR * max(authors, 2)
    word_count = int(document.unquoted_word_counts.sum())
    if options.method == "kanu-sengupta":
        min_rows, min_words = SEGMENT_SENTENCES * (authors or 1), 1
        word_count = document.total_word_count
    if word_count < min_words:
        return Message(
            f"At least {min_words:,} words of prose outside quotations are needed, and the "
            f"document has {word_count:,}."
        )
    if document.row_count < min_rows:
        remedy = t" Try {OptionRef('unit', 'sentence')}." if unit != "sentence" else t""
        return Message(
            t"At least {min_rows:,} {unit}s are needed, and the document has "
            t"{document.row_count:,}.{remedy}"
        )
    return None


def _find_authors(
    screener: Screener, options: DecomposeOptions
) -> tuple[Segmentation, Verdict, str]:
    """Return the segmentation, the verdict and its explanation."""
    document, authors = screener.features.document, options.authors
    if shortfall := _explain_shortfall(document, options):
        segmentation = Segmentation(np.ones((document.row_count, 1)), count_confidence=0.0)
        return segmentation, "too_short", shortfall
    rng = np.random.default_rng(options.seed)
    if authors is None:
        segmentation = screener.add_missed_authors(assign_authors(screener.features, None, rng))
    elif authors == 1:
        segmentation = Segmentation(np.ones((document.row_count, 1)))
    elif options.method == "kanu-sengupta":
        pipeline = Pipeline(options.features or Pipeline.features, options.without)
        texts, language = document.get_row_texts(), options.language or "en"
        segmentation = Segmentation(pipeline.label_texts(texts, authors, language, rng))
    else:
        segmentation = assign_authors(screener.features, authors, rng)
    unmatched = segmentation
    if screener.known is not None:
        segmentation = match_known_authors(
            document,
            segmentation,
            screener.known,
            keep_cluster_count=authors is not None,
            seed=options.seed,
        )
        segmentation = screener.remove_refuted_matches(segmentation)
    if count_clusters(segmentation.posteriors) > 1:
        return segmentation, "several_hands", GIVEN_COUNT if authors else SEVERAL_HANDS
    if authors == 1:
        return segmentation, "one_hand", GIVEN_ONE
    if authors:
        return segmentation, "uncertain", explain_uncertainty("no_division")
    if reason := screener.find_uncertainty(unmatched):
        return segmentation, "uncertain", explain_uncertainty(reason, screener.known is not None)
    return segmentation, "one_hand", ONE_HAND


def _build_signature(options: DecomposeOptions, corpora: dict[str, Corpus]) -> Signature:
    settings: dict[str, Any] = {
        "method": options.method,
        "authors": options.authors,
        "unit": options.unit,
    }
    if options.method == "kanu-sengupta":
        features = options.features or Pipeline.features
        settings |= {"features": features, "without": options.without, "language": options.language}
    inputs = {role: corpus.compute_fingerprint() for role, corpus in corpora.items()}
    return Signature(job="decompose", settings=settings, seed=options.seed, inputs=inputs)


def _generate_notices(
    screener: Screener, options: DecomposeOptions, verdict: Verdict, cluster_count: int
) -> Iterator[Notice]:
    if screener.features.document.lacks_sentence_ends:
        yield Notice(
            "few_sentence_ends",
            t"The text has few sentence ends, so it was split into units of about "
            t"{PSEUDO_SENTENCE_TOKENS} words. Without punctuation, a second writer is seldom "
            t"detected unless you give {OptionRef('authors')}.",
        )
    if screener.mixed_languages:
        yield Notice(
            "mixed_languages",
            f"The document mixes languages ({', '.join(screener.mixed_languages)}). A change of "
            "language looks like a change of writer, so decompose each language's text separately.",
        )
    if verdict != "too_short" and cluster_count < (options.authors or 0):
        yield Notice(
            "fewer_hands_than_requested",
            f"The method could fill only {cluster_count} of the {options.authors} hands that were "
            "requested. The others got no text.",
        )
