"""A trained attributor: a scorer, its calibration, and the profiles that give the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from quillprint.attribution.candidate_profiles import CandidateProfiles, fit_candidate_profiles
from quillprint.attribution.evidence import find_evidence
from quillprint.attribution.function_word_profile import FunctionWordProfile, fit_profile
from quillprint.attribution.genre_distances import compute_nearest_distances
from quillprint.attribution.large_corpora import scan_documents, subsample_documents
from quillprint.attribution.other_languages import find_foreign_texts
from quillprint.attribution.outliers import (
    OutlierDetector,
    compute_punctuation_distances,
    fit_outlier_detector,
)
from quillprint.attribution.outsider_test import RankingSignals, run_outsider_test
from quillprint.attribution.predictions import (
    AttributionPrediction,
    Candidate,
    CandidateSummary,
    Reliability,
    describe_reliability,
)
from quillprint.attribution.serialization import write_attributor_file
from quillprint.attribution.verdicts import (
    compute_min_words,
    explain_verdict,
    find_reasons,
    find_sparse_author,
    get_verdict,
)
from quillprint.corpus.documents import Corpus, Document, format_names
from quillprint.corpus.visibility import make_visible
from quillprint.features.exclusions import apply_exclusions, iter_unused_notices, remove_exclusions
from quillprint.features.fingerprints import Fingerprints, compute_fingerprints
from quillprint.runtime.arrays import Floats, Ints
from quillprint.runtime.files import FilePath
from quillprint.runtime.messages import Notice
from quillprint.runtime.parallel import parallel_map, single_threaded_blas, start_background_task
from quillprint.runtime.progress import track_progress
from quillprint.scoring.author_scorer import AuthorScorer
from quillprint.scoring.calibration.length_bins import (
    CalibratedScores,
    Calibration,
    fit_calibration,
)
from quillprint.scoring.folds import CrossValidationPlan
from quillprint.scoring.settings import MethodSettings
from quillprint.scoring.training import train_scorer
from quillprint.scoring.training_set import (
    TrainingSet,
    build_training_set,
    encode_authors,
    encode_works,
)
from quillprint.text.invisible import remove_invisible
from quillprint.text.tokens import Tokens, split_text_batches, tokenize


@dataclass(frozen=True, repr=False)
class Attributor:
    """The result of ``train_attributor`` or ``load_attributor``. Pass it to ``attribute``.

    A model that was saved in format 1 has no ``candidate_profiles``.
    """

    settings: MethodSettings
    seed: int
    corpus_fingerprint: dict[str, Any]
    notices: tuple[Notice, ...]
    candidates: tuple[CandidateSummary, ...]
    scorer: AuthorScorer[Tokens]
    calibration: Calibration
    profile: FunctionWordProfile
    outlier_detector: OutlierDetector
    fingerprints: Fingerprints
    candidate_profiles: CandidateProfiles | None = None
    others_fingerprint: dict[str, Any] | None = None

    def __repr__(self) -> str:
        names = format_names(list(self.authors))
        return f"<Attributor of {names} by the {self.settings.method} method>"

    @cached_property
    def authors(self) -> tuple[str, ...]:
        """The candidates' names, sorted."""
        return tuple(candidate.author for candidate in self.candidates)

    @cached_property
    def reliability(self) -> tuple[Reliability, ...]:
        """The cross-validated accuracy at each text length, from the shortest."""
        return tuple(map(describe_reliability, self.calibration.bins))

    def save(self, path: FilePath) -> None:
        """Write the model atomically.

        Args:
            path: The ``.quill`` file to create or replace.
        """
        write_attributor_file(path, self)

    def predict_proba(self, texts: Sequence[str]) -> Floats:
        """Return closed-set probabilities (n_texts, n_authors), in the order of ``authors``.

        Args:
            texts: The questioned texts.
        """
        texts = remove_exclusions([remove_invisible(text) for text in texts], self.settings.exclude)
        batches = (tokenize(texts[start:stop]) for start, stop in split_text_batches(texts))
        return np.concatenate([self._score_tokens(tokens).probabilities for tokens in batches])

    def attribute_documents(
        self, documents: Sequence[Document], *, closed_set: bool = False
    ) -> tuple[AttributionPrediction, ...]:
        """Return each document's ranking, verdict and evidence.

        Args:
            documents: The questioned documents. Their authors and metadata are ignored.
            closed_set: Whether one of the candidates is known to have written each document.
        """
        ranges = split_text_batches([document.text for document in documents])
        batches = [documents[start:stop] for start, stop in ranges]
        results = parallel_map(
            partial(self._attribute_batch, closed_set=closed_set), batches, portable=True
        )
        tracked = track_progress(results, "Attributing", len(batches))
        return tuple(prediction for predictions in tracked for prediction in predictions)

    def rank_authors(
        self, tokens: Tokens, counts: csr_array
    ) -> tuple[Floats, Ints, RankingSignals]:
        """Return the probabilities and the authors' labels, best first, and the leaders' signals.

        Args:
            tokens: The questioned texts.
            counts: Their counts of the features of ``profile``.
        """
        word_counts, scores = tokens.count_words(), self._score_tokens(tokens)
        order = np.argsort(-scores.probabilities, axis=1, kind="stable")
        probabilities = np.take_along_axis(scores.probabilities, order, axis=1)
        bin_indices = self.calibration.find_nearest_bins(word_counts)
        score_outliers = partial(
            self.outlier_detector.score_texts, self.profile, counts, word_counts
        )
        signals = RankingSignals(
            candidate_count=len(self.candidates),
            min_known_words=min(candidate.words for candidate in self.candidates),
            word_counts=word_counts,
            probabilities=probabilities[:, 0],
            match_ratios=scores.match_ratios,
            style_agrees=scores.style_agrees,
            outlier_scores=np.column_stack([score_outliers(labels) for labels in order.T[:2]]),
            has_held_out_works=np.array([not row.same_works for row in self.reliability])[
                bin_indices
            ],
            accuracies=np.array([row.accuracy for row in self.reliability])[bin_indices],
            nearest_distances=compute_nearest_distances(self.profile, order[:, 0]),
            punctuation_distances=compute_punctuation_distances(
                self.profile, counts, word_counts, order[:, 0]
            ),
        )
        return probabilities, order, signals

    def _score_tokens(self, tokens: Tokens) -> CalibratedScores:
        scores = self.scorer.decision_function(tokens)
        return self.calibration.calibrate_scores(scores, tokens.count_words())

    def _attribute_batch(
        self, documents: Sequence[Document], closed_set: bool
    ) -> list[AttributionPrediction]:
        texts = [make_visible(document).text for document in documents]
        tokens = tokenize(remove_exclusions(texts, self.settings.exclude))
        word_counts, counts = tokens.count_words(), self.profile.count_features(tokens)
        ranked_probabilities, order, signals = self.rank_authors(tokens, counts)
        ranked_names = np.array(self.authors, dtype=object)[order]
        evidence = find_evidence(self.profile, tokens, counts, order[:, :2], self.authors)
        repeats = self.fingerprints.find_originals(tokens)
        bin_indices = self.calibration.find_nearest_bins(word_counts)
        min_words = compute_min_words(self.reliability, len(self.authors))
        outcomes = run_outsider_test(signals, self.candidate_profiles, tokens, order[:, 0])
        is_foreign = find_foreign_texts(self.profile, tokens, counts, order[:, 0])
        reasons = find_reasons(
            signals,
            ranked_probabilities[:, 1],
            outcomes,
            is_foreign,
            min_words,
            closed_set=closed_set,
        )
        predictions = []
        for index, word_count in enumerate(word_counts.tolist()):
            columns = ranked_names[index].tolist(), ranked_probabilities[index].tolist()
            ranking = tuple(map(Candidate, *columns, strict=True))
            verdict = get_verdict(reasons[index])
            sparse_author = find_sparse_author(*(self.candidates[i] for i in order[index, :2]))
            explanation = explain_verdict(
                reasons[index],
                ranking[0].author,
                ranking[1].author,
                min_words,
                outcomes.model_names[index],
                sparse_author,
            )
            predictions.append(
                AttributionPrediction(
                    id=documents[index].id,
                    verdict=verdict,
                    author=ranking[0].author if verdict == "attributed" else None,
                    ranking=ranking,
                    explanation=explanation,
                    words=word_count,
                    reliability=self.reliability[bin_indices[index]],
                    evidence=() if verdict == "too_short" or is_foreign[index] else evidence[index],
                    repeats=repeats[index],
                    text=tokens.texts[index],
                )
            )
        return predictions


def fit_attributor(corpus: Corpus, settings: MethodSettings, seed: int) -> Attributor:
    """Train and calibrate ``settings.method`` on ``corpus``, whose documents all have authors."""
    fingerprint = corpus.compute_fingerprint()
    notices = (*corpus.notices, *iter_unused_notices(corpus.texts, settings.exclude))
    corpus = replace(corpus, documents=apply_exclusions(corpus.documents, settings.exclude))
    documents = subsample_documents(corpus.documents)
    training_set = build_training_set(documents)
    full_scan = None if documents is corpus.documents else scan_documents(corpus.documents)
    with single_threaded_blas():
        wait_for_profiles = start_background_task(partial(_fit_profiles, training_set, full_scan))
        scorer, plan, scores, ensemble_weights = train_scorer(training_set, settings, seed)
        calibration = fit_calibration(plan, scores, ensemble_weights)
        profile, outlier_detector, fingerprints, candidate_profiles, word_counts = (
            wait_for_profiles()
        )
    return Attributor(
        settings,
        seed,
        fingerprint,
        (*notices, *_iter_training_notices(training_set.author_names, plan, word_counts)),
        _summarize_candidates(corpus.documents, word_counts),
        scorer,
        calibration,
        profile,
        outlier_detector,
        fingerprints,
        candidate_profiles,
    )


def _fit_profiles(
    training_set: TrainingSet, full_scan: tuple[Fingerprints, Ints] | None
) -> tuple[FunctionWordProfile, OutlierDetector, Fingerprints, CandidateProfiles, Ints]:
    """Return the components that every method has, and each author's word count."""
    fingerprints, word_counts = full_scan or (
        compute_fingerprints(training_set.tokens, training_set.ids),
        training_set.author_word_counts,
    )
    profile, counts = fit_profile(training_set)
    outlier_detector = fit_outlier_detector(profile, counts, training_set)
    return (
        profile,
        outlier_detector,
        fingerprints,
        fit_candidate_profiles(training_set),
        word_counts,
    )


def _summarize_candidates(
    documents: Sequence[Document], word_counts: Ints
) -> tuple[CandidateSummary, ...]:
    names, labels = encode_authors(documents)
    work_counts = np.bincount(labels[np.unique(encode_works(documents))])
    columns = np.bincount(labels).tolist(), work_counts.tolist(), word_counts.tolist()
    return tuple(map(CandidateSummary, names, *columns, strict=True))


def _iter_training_notices(
    author_names: tuple[str, ...], plan: CrossValidationPlan, word_counts: Ints
) -> Iterator[Notice]:
    names = np.array(author_names, dtype=object)
    if one_work_authors := names[plan.has_one_work].tolist():
        consequence = (
            "Accuracy was measured on parts of the works used in training, so it is probably "
            "overestimated."
            if plan.needs_same_works
            else "Accuracy was measured on the other authors' works only."
        )
        yield Notice(
            "single_work_authors",
            f"Only one work is known for {format_names(one_work_authors)}. {consequence}",
        )
    used_counts = np.bincount(plan.labels, plan.chunks.count_words())
    if (is_sampled := used_counts < 0.99 * word_counts).any():
        yield Notice(
            "known_texts_sampled",
            f"The method learned from about {round(used_counts[is_sampled].mean(), -2):,.0f} words "
            f"each by {format_names(names[is_sampled].tolist())}, taken evenly from all their "
            "texts.",
        )
