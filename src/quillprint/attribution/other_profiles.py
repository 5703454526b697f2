"""Profiles of writers who are no candidates. They calibrate the test against outsiders."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from quillprint.attribution.candidate_profiles import CandidateProfiles, sample_writer_chunks
from quillprint.attribution.function_word_profile import FunctionWordProfile
from quillprint.attribution.genre_distances import compute_distances, compute_nearest_distances
from quillprint.attribution.outsider_test import MIN_OTHER_WRITERS
from quillprint.corpus.documents import Document, format_names
from quillprint.features.counting import sum_rows
from quillprint.features.fingerprints import Fingerprints
from quillprint.runtime.errors import InputError
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.scoring.calibration.constants import load_constants
from quillprint.scoring.other_writers import (
    MIN_WRITER_WORDS,
    find_original_texts,
    group_by_writer,
    remove_known_writers,
)
from quillprint.scoring.typicality import fit_population_profile
from quillprint.text.tokens import tokenize

_MAX_WRITERS = 40  # the nearest of more is harder to beat than in the fit, which had 18


def add_other_writers(
    profiles: CandidateProfiles,
    function_words: FunctionWordProfile,
    others: Sequence[Document],
    candidate_names: Sequence[str],
    compared: Iterable[Fingerprints],
) -> tuple[CandidateProfiles, list[Notice]]:
    """Return ``profiles`` with the centroids of ``others``, or unchanged if they suit no candidate.

    Texts by one of ``candidate_names``, or that repeat a ``compared`` text, are dropped.
    """
    notices: list[Notice] = []
    others = remove_known_writers(others, candidate_names, notices)
    tokens = tokenize([document.text for document in others])
    originals = find_original_texts(others, tokens, compared, notices)
    writers = group_by_writer(others, originals, tokens.count_words(), notices)
    if len(writers) < 2:
        raise InputError(
            t"{OptionRef('others')} needs two or more usable writers who are not candidates, and "
            t"has {len(writers)}. Give {MIN_OTHER_WRITERS} or more, with at least "
            t"{MIN_WRITER_WORDS} words each, or leave it out."
            t"{''.join(f' {notice}' for notice in notices)}"
        )
    if len(writers) > _MAX_WRITERS:
        message = f"Of the {len(writers):,} other writers, {_MAX_WRITERS} were used."
        notices.append(Notice("others_sampled", message))
        writers = [writers[index * len(writers) // _MAX_WRITERS] for index in range(_MAX_WRITERS)]
    labels = np.repeat(np.arange(len(writers)), [len(indices) for indices in writers])
    chunks, text_indices = sample_writer_chunks(
        tokens.select_texts(np.concatenate(writers)), labels
    )
    vectors, labels = profiles.embedding_model.embed_chunks(chunks), labels[text_indices]
    centroids = vectors.average_groups(labels, len(writers))
    population = fit_population_profile(centroids, np.bincount(labels))
    typicality = population.compute_typicality(profiles.centroids, profiles.chunk_counts)
    constants, candidates = load_constants(), np.arange(len(candidate_names))
    counts = sum_rows(function_words.count_features(chunks), labels, len(writers)).toarray()
    word_counts = np.bincount(labels, chunks.count_words())
    distances = [
        compute_distances(function_words, label, counts, word_counts)
        for label in candidates.tolist()
    ]
    is_peer = np.array(distances) <= constants.max_peer_distance
    # A candidate without a peer gains from peers among the others, even if the rest are unlike it.
    nearest_distances = compute_nearest_distances(function_words, candidates)[:, 0]
    is_isolated = nearest_distances > constants.max_peer_distance
    is_suitable = (typicality >= constants.population.min_typicality) | (
        is_isolated & (is_peer.sum(axis=1) >= MIN_OTHER_WRITERS)
    )
    if not is_suitable.any():
        message = (
            "The other writers were not used, because their texts differ from the candidates' in "
            "genre, period or language. Give other writers who match the candidates."
        )
        return profiles, [*notices, Notice("others_unsuitable", message)]
    if not is_suitable.all():
        names = format_names(
            [candidate_names[label] for label in np.flatnonzero(~is_suitable).tolist()]
        )
        message = (
            f"The other writers are not used for a text that is closest to {names}, because they "
            "write in another genre."
        )
        notices.append(Notice("others_partly_unsuitable", message))
    if len(writers) < MIN_OTHER_WRITERS:
        message = (
            f"There are only {len(writers)} other writers, so they can prevent an attribution but "
            f"cannot support one. Give {MIN_OTHER_WRITERS} or more."
        )
        notices.append(Notice("few_other_writers", message))
    return replace(profiles, other_centroids=centroids, has_suitable_others=is_suitable), notices
