"""The ``explore`` job: cluster and map texts, and find the words that distinguish their groups."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from quillprint.corpus.documents import Corpus, format_names
from quillprint.corpus.frequency_tables import is_frequency_table, read_frequency_table
from quillprint.corpus.sources import read_corpus
from quillprint.exploration import trees, zeta
from quillprint.exploration.concordance import build_concordance
from quillprint.exploration.frequencies import (
    Frequencies,
    check_row_count,
    convert_frequency_table,
    count_frequencies,
)
from quillprint.exploration.groups import (
    add_unlabelled_texts,
    choose_labels,
    find_group,
    get_groups,
    join_documents,
)
from quillprint.exploration.network import EdgeWeights, build_edges, weigh_nearest_neighbours
from quillprint.exploration.options import ExploreOptions
from quillprint.exploration.projections import compute_mds, compute_pca
from quillprint.exploration.result import Exploration, ExploredText, TextGroup
from quillprint.features.sets import Sample
from quillprint.runtime.arrays import Bools, Floats, Ints
from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import Notice, OptionRef
from quillprint.runtime.parallel import single_threaded_blas
from quillprint.runtime.progress import track_progress
from quillprint.runtime.results import Signature
from quillprint.scoring.distances.frequencies import compute_distance_matrix, fit_scaler

_MIN_CONSENSUS_TREES = 3


class _FeatureList(NamedTuple):
    """The ``columns`` of the frequency table that one combination of mfw and culling selects."""

    culling: float
    columns: Ints


@job_function(ExploreOptions)
def explore(options: ExploreOptions) -> Exploration:
    """Cluster and map texts by their most frequent features, and find each group's own words.

    Labels colour the figures and define the groups; they have no effect on any distance.
    """
    source = options.source
    table = read_frequency_table(Path(str(source))) if is_frequency_table(source) else None
    corpus = read_corpus(table.corpus if table else source, metadata=options.metadata)
    inputs = {"source": corpus.compute_fingerprint()}
    if options.join and not table:
        corpus = join_documents(corpus, options.join)
    if options.questioned is not None:
        if table:
            raise OptionError("Texts cannot be added to a table of frequencies. Give all as texts.")
        questioned = read_corpus(options.questioned, keep_empty=True)
        corpus = add_unlabelled_texts(corpus, questioned)
        inputs["questioned"] = questioned.compute_fingerprint()
    check_row_count(len(corpus.documents), minimum=0)
    groups = get_groups(corpus.documents, options.colour)
    settings = options.get_settings()
    signature = Signature(job="explore", settings=settings, seed=options.seed, inputs=inputs)
    if table:
        frequencies = convert_frequency_table(table, options)
        return _analyse_frequencies(corpus, groups, frequencies, options, signature)
    sample = Sample(corpus.texts, options.language or "en")
    frequencies = count_frequencies(corpus, sample, options)
    result = _analyse_frequencies(corpus, groups, frequencies, options, signature)
    ids = [document.id for document in corpus.documents]
    concordances = tuple(
        build_concordance(word, sample.tokens, ids, groups, options.lines) for word in options.words
    )
    return _add_zeta(replace(result, contexts=concordances), sample, groups, frequencies, options)


def _analyse_frequencies(
    corpus: Corpus,
    groups: list[str | None],
    frequencies: Frequencies,
    options: ExploreOptions,
    signature: Signature,
) -> Exploration:
    """Compute the trees, projections and network, which need only the frequency table."""
    feature_lists = _select_feature_lists(frequencies, options)
    size_count = sum(culling == feature_lists[0].culling for culling, _ in feature_lists)
    main_list = feature_lists.pop((size_count - 1) // 2)
    feature_lists.append(main_list)  # last, so that the loop leaves its tree and distances
    edge_weights, all_trees = EdgeWeights(), []
    with single_threaded_blas():
        for _, columns in track_progress(feature_lists, "Clustering", len(feature_lists)):
            distances = compute_distance_matrix(frequencies.percentages[:, columns], options.method)
            all_trees.append(trees.build_tree(distances, options.linkage))
            edge_weights.update(weigh_nearest_neighbours(distances))
    tree, consensus = all_trees[-1], None
    if len(all_trees) >= _MIN_CONSENSUS_TREES:
        consensus = trees.find_consensus(all_trees, options.consensus, tree.order)
    texts = _describe_texts(corpus, groups, frequencies, distances)
    sizes = [len(columns) for _, columns in feature_lists]
    feature_names = [frequencies.features[column] for column in main_list.columns]
    notices = _create_notices(texts, distances, max(sizes), options)
    return Exploration(
        signature=signature,
        notices=(*corpus.notices, *frequencies.notices, *notices),
        name=corpus.name,
        texts=texts,
        groups=_describe_groups(texts, tree, consensus),
        mfw=len(main_list.columns),
        culling=main_list.culling,
        distances=distances,
        tree=tree,
        consensus=consensus,
        consensus_mfw=(min(sizes), max(sizes)),
        pca=compute_pca(frequencies.percentages[:, main_list.columns], feature_names, options.pca),
        mds=compute_mds(distances),
        network=build_edges(edge_weights),
        features=frequencies.features,
        frequencies=frequencies.percentages,
    )


def _select_feature_lists(frequencies: Frequencies, options: ExploreOptions) -> list[_FeatureList]:
    """Return the distinct lists. One that is shorter than several mfw values counts only once."""
    feature_lists, varying_columns = [], fit_scaler(frequencies.percentages).columns
    for culling in options.culling_values:
        columns = frequencies.select_columns(culling, options)
        for size in dict.fromkeys(min(mfw, len(columns)) for mfw in options.mfw_values):
            if np.isin(columns[:size], varying_columns).any():
                feature_lists.append(_FeatureList(culling, columns[:size]))
    if not feature_lists:
        raise InputError(
            t"The texts do not differ in any of the {options.features} that are left to compare. "
            t"Give texts that differ, or lower {OptionRef('culling')} or {OptionRef('start_at')}."
        )
    return feature_lists


def _describe_texts(
    corpus: Corpus, groups: list[str | None], frequencies: Frequencies, distances: Floats
) -> tuple[ExploredText, ...]:
    documents, labels = corpus.documents, choose_labels(corpus.documents)
    indices = frequencies.document_indices
    work_keys = [(document.author, document.work or i) for i, document in enumerate(documents)]
    work_ids: dict[object, int] = {}
    works = np.array([work_ids.setdefault(work_keys[index], index) for index in indices.tolist()])
    sample_counts = np.bincount(indices)
    sample_numbers = np.arange(len(indices)) - np.searchsorted(indices, indices) + 1
    return tuple(
        ExploredText(
            documents[index].id,
            f"{labels[index]}_{sample_numbers[row]}" if sample_counts[index] > 1 else labels[index],
            documents[index].author,
            groups[index],
            frequencies.word_counts[row],
            _find_nearest(distances[row], works != works[row]),
        )
        for row, index in enumerate(indices.tolist())
    )


def _find_nearest(distances: Floats, allowed: Bools) -> int | None:
    return int(np.where(allowed, distances, np.inf).argmin()) if allowed.any() else None


def _describe_groups(
    texts: Sequence[ExploredText], tree: trees.Tree, consensus: trees.Consensus | None
) -> tuple[TextGroup, ...]:
    group_rows = defaultdict(list)
    for row, text in enumerate(texts):
        group_rows[text.group].append(row)
    # A text with no label may belong to any group, so it does not split one.
    labelled = trees.to_bitset(set(range(len(texts))) - set(group_rows.pop(None, [])))
    if consensus:
        splits = {trees.to_bitset(branch.texts) for branch in consensus.branches}
    else:
        splits = trees.find_splits(tree)
    clades = {side & labelled for split in splits for side in (split, ~split)}
    return tuple(
        TextGroup(
            str(name),
            len(rows),
            trees.to_bitset(rows) in clades if 1 < len(rows) < labelled.bit_count() - 1 else None,
        )
        for name, rows in sorted(group_rows.items())
    )


def _add_zeta(
    result: Exploration,
    sample: Sample,
    groups: list[str | None],
    frequencies: Frequencies,
    options: ExploreOptions,
) -> Exploration:
    """Return ``result`` with each group's distinctive words and the contrast of two groups."""
    names = [group.name for group in result.groups]
    requested = [find_group(name, names, options.colour) for name in options.contrast]
    if len(names) < 2 and not requested:
        return result
    first, second = [*(requested or _find_two_largest_groups(result.texts)), None][:2]
    sides = [
        0 if group == first else 1 if group and second in (None, group) else -1 for group in groups
    ]
    segment_size = options.segment_size
    contrast = zeta.contrast_groups(sample.words, np.array(sides), (first, second), segment_size)
    if requested and not contrast:
        raise InputError(
            t"Too little text for Zeta: {first} and {second or 'the other groups'} need "
            t"{zeta.MIN_SEGMENTS} segments each. Give more text, or a smaller "
            t"{OptionRef('segment_size')}."
        )
    group_ids: dict[str | None, int] = {name: index for index, name in enumerate(names)}
    labels = np.array([group_ids.get(group, -1) for group in groups])
    return replace(
        result,
        distinctive=zeta.find_distinctive_words(sample.words, labels, names, segment_size),
        zeta=contrast and replace(contrast, rates=contrast.rates[frequencies.document_indices]),
    )


def _find_two_largest_groups(texts: Sequence[ExploredText]) -> list[str]:
    word_counts: Counter[str] = Counter()
    for text in texts:
        if text.group:
            word_counts[text.group] += text.words or 0
    return [name for name, _ in word_counts.most_common(2)]


def _create_notices(
    texts: Sequence[ExploredText], distances: Floats, feature_count: int, options: ExploreOptions
) -> Iterator[Notice]:
    if feature_count < (requested := options.mfw_values[-1]):
        yield Notice(
            "few_features",
            f"The texts have only {feature_count:,} distinct {options.features} to compare, "
            f"fewer than the {requested:,} that were requested.",
        )
    is_identical = np.triu(distances <= 1e-9 * distances.max(), 1)
    if pairs := [
        f"{texts[row].label} = {texts[int(is_identical[:, row].argmax())].label}"
        for row in np.flatnonzero(is_identical.any(axis=0)).tolist()
    ]:
        yield Notice(
            "identical_frequencies",
            f"Some texts have the same frequencies, and may be copies: {format_names(pairs)}.",
        )
