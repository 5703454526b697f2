"""Running spaCy's tagger and parser on passages."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import chain, pairwise
from typing import Any, cast

import numpy as np
lazy import spacy
lazy from spacy.language import Language
lazy from spacy.tokens import Doc
lazy from thinc.api import use_ops

from quillprint.models.spacy_import import import_spacy
from quillprint.runtime.arrays import (
    Array,
    Bools,
    Ints,
    compute_offsets,
    concatenate_ranges,
    split_into_batches,
)
from quillprint.runtime.parallel import map_on_cluster, parallel_map, single_threaded_blas
from quillprint.runtime.progress import track_progress
from quillprint.text.syntax.labels import PARTS_OF_SPEECH, RENAMED_TAGS
from quillprint.text.syntax.passages import Passages
from quillprint.text.syntax.pipelines import Pipeline, build_damaged_error, fetch_pipeline

# The parser's output for one token. ``unit_offset`` is its character offset in its unit (2 for the
# "n't" of "don't"), and ``head`` is the index of its head minus its own. The cache stores these.
RECORD = np.dtype(
    [("unit_offset", "u1"), ("tag", "<u2"), ("part", "u1"), ("label", "u1"), ("head", "<i2")]
)

_TASK_SIZE = 1 << 14  # units; the parser is fastest on many passages at once
_ENCODER_BATCH_SIZE = 1 << 11  # the encoder is fastest on what fits the CPU cache
_MIN_MULTIPROCESS_SIZE = 1 << 16  # each new process spends seconds on importing spaCy
# Without "tokenizer" a pipeline keeps its language's own, and does not build the same one again.
_UNUSED_COMPONENTS = "tokenizer ner lemmatizer trainable_lemmatizer attribute_ruler senter"
_ASCII_PUNCTUATION = str.maketrans("’‘“”‐‑", "''\"\"--")
_RESPELLINGS = {"—": "--", "…": "..."}
_RESPELLINGS |= {"to-day": "today", "to-morrow": "tomorrow", "to-night": "tonight"}
_IT_CONTRACTIONS = ("'tis", "'twas", "'twere", "'twill", "'twould")
_FUSED_WORDS = ("cannot", "gonna", "gotta", "dont", "didnt", "doesnt", "isnt", "thats", "youre")
_MAX_SPLITTABLE_LENGTH = 255


@dataclass(frozen=True)
class _ParseTask:
    vocabulary: list[str]
    words: Ints
    is_spaced: Bools
    starts_sentence: Bools
    offsets: Ints


def run_pipeline(
    pipeline: Pipeline, passages: Passages, requested_indices: Ints, *, parse: bool
) -> Iterator[list[tuple[int, bytes]]]:
    """Yield batches of (index, records) for the passages at ``requested_indices``."""
    unit_offsets = compute_offsets(np.diff(passages.offsets)[requested_indices])
    batches = [
        requested_indices[start:end] for start, end in split_into_batches(unit_offsets, _TASK_SIZE)
    ]
    tasks = [_build_task(passages, batch) for batch in batches]
    run_task = partial(_run_task, pipeline, parse)
    if unit_offsets[-1] >= _MIN_MULTIPROCESS_SIZE:
        outputs = parallel_map(run_task, tasks, processes=True)
    else:
        outputs = map_on_cluster(run_task, tasks)
    tracked_outputs = track_progress(outputs, "Parsing" if parse else "Tagging", len(tasks))
    for records, batch in zip(tracked_outputs, batches, strict=True):
        yield list(zip(batch.tolist(), records, strict=True))


def _build_task(passages: Passages, passage_indices: Ints) -> _ParseTask:
    starts, ends = passages.offsets[passage_indices], passages.offsets[passage_indices + 1]
    unit_indices = concatenate_ranges(starts, ends)
    word_ids, words = np.unique(passages.words[unit_indices], return_inverse=True)
    vocabulary = [passages.vocabulary[word] for word in word_ids.tolist()]
    flags = passages.is_spaced[unit_indices], passages.starts_sentence[unit_indices]
    return _ParseTask(vocabulary, words, *flags, compute_offsets(ends - starts))


@cache
def _load_pipeline(pipeline: Pipeline, parse: bool) -> Language:
    import_spacy()  # must precede the first use of the lazy imports
    excluded = [*_UNUSED_COMPONENTS.split(), *([] if parse else ["parser"])]
    if not pipeline.directory.exists():  # a cluster's worker keeps its own copy
        pipeline = fetch_pipeline(pipeline.language)
    try:
        with use_ops("numpy", use_blis=False):  # NumPy multiplies twice as fast as thinc's BLIS
            return spacy.load(pipeline.directory, exclude=excluded)
    except (OSError, ValueError) as error:
        raise build_damaged_error(pipeline.language, pipeline.directory) from error


@lru_cache(maxsize=1 << 17)
def _split_unit(nlp: Language, unit_text: str) -> list[tuple[int, str, int]]:
    """Split a unit as the pipeline's treebank does, into (offset, text, norm) subwords."""
    text = unit_text.translate(_ASCII_PUNCTUATION).encode(errors="replace").decode()
    lowercased = text.lower()
    if lowercased in _IT_CONTRACTIONS:
        verb = lowercased[2:]
        return [(0, "it", nlp.vocab["it"].norm), (2, verb, nlp.vocab[verb].norm)]
    is_contraction = "'" in text[1:] or lowercased in _FUSED_WORDS
    if is_contraction and len(lowercased) == len(text) <= _MAX_SPLITTABLE_LENGTH:
        subwords = nlp.tokenizer(lowercased)
        if len(subwords) > 1:
            return [
                (subword.idx, text[subword.idx :][: len(subword)], subword.norm)
                for subword in subwords
            ]
    text = "--" if text.startswith("--") else _RESPELLINGS.get(lowercased, text)
    norm = nlp.vocab.strings.add("not") if lowercased == "n't" else nlp.vocab[text].norm
    return [(0, text, norm)]


def _build_documents(nlp: Language, task: _ParseTask) -> tuple[list[Doc], Ints, Ints]:
    """Return a ``Doc`` per passage, their token offsets, and each token's offset in its unit."""
    subwords_by_word = [_split_unit(nlp, unit_text) for unit_text in task.vocabulary]
    subword_offsets, subword_texts, norms = zip(*chain.from_iterable(subwords_by_word), strict=True)
    word_offsets = compute_offsets([len(subwords) for subwords in subwords_by_word])
    subwords = concatenate_ranges(word_offsets[task.words], word_offsets[task.words + 1])
    token_offsets = compute_offsets(np.diff(word_offsets)[task.words])
    offsets = token_offsets[task.offsets]
    spaces = np.zeros(len(subwords) + 1, dtype=bool)
    spaces[token_offsets[:-1]] = task.is_spaced
    spaces[offsets] = False
    preset_attributes: Any = np.full((len(subwords), 2), -1).astype(np.uint64)  # -1: not a start
    preset_attributes[:, 0] = np.array(norms, dtype=np.uint64)[subwords]
    preset_attributes[token_offsets[:-1][task.starts_sentence], 1] = 1
    preset_attributes[offsets[:-1], 1] = 1
    words, trailing_spaces = (
        [subword_texts[subword] for subword in subwords.tolist()],
        spaces[1:].tolist(),
    )
    documents = [
        Doc(nlp.vocab, words[start:end], trailing_spaces[start:end]).from_array(
            ["NORM", "SENT_START"], preset_attributes[start:end]
        )
        for start, end in pairwise(offsets.tolist())
    ]
    return documents, offsets, np.array(subword_offsets)[subwords]


def _run_task(pipeline: Pipeline, parse: bool, task: _ParseTask) -> list[bytes]:
    nlp = _load_pipeline(pipeline, parse)
    documents, offsets, unit_offsets = _build_documents(nlp, task)
    with single_threaded_blas():
        for name, component in nlp.pipeline:
            batch_size = _ENCODER_BATCH_SIZE if name == "tok2vec" else int(offsets[-1])
            for start, end in split_into_batches(offsets, batch_size):
                list(cast(Any, component).pipe(documents[start:end], batch_size=end - start))
    tag_attribute = "TAG" if "tagger" in nlp.pipe_names else "POS"
    attribute_names: list[int | str] = [tag_attribute, "POS", "DEP", "HEAD"]
    attributes = np.concatenate([document.to_array(attribute_names) for document in documents])
    records = np.zeros(len(attributes), dtype=RECORD)
    records["unit_offset"], records["head"] = unit_offsets, attributes[:, 3].astype(np.int64)
    records["tag"] = _encode_names(nlp, attributes[:, 0], pipeline.tag_names)
    records["part"] = _encode_names(nlp, attributes[:, 1], PARTS_OF_SPEECH)
    records["label"] = _encode_names(nlp, attributes[:, 2], pipeline.label_names)
    return [records[start:end].tobytes() for start, end in pairwise(offsets.tolist())]


def _encode_names(nlp: Language, hashes: Array, names: tuple[str, ...]) -> Ints:
    distinct_hashes, inverse = np.unique(hashes, return_inverse=True)
    spacy_names = [nlp.vocab.strings[name_hash] for name_hash in distinct_hashes.tolist()]
    renamed = [RENAMED_TAGS.get(name, name) for name in spacy_names]
    return np.array([names.index(name) if name in names else 0 for name in renamed])[inverse]
