"""The ``.quill`` format of an imitator. The array and header names are the format: never rename.

The kernels do no bounds checks, so every array is validated on loading.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from quillprint.imitation.copy_guard import CopyGuard
from quillprint.imitation.generators.ngrams import ContextIndex
from quillprint.imitation.migration import redact_state
from quillprint.imitation.settings import MAX_ORDER, MODELS
from quillprint.imitation.state import ImitatorState
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.imitation.training_corpus.lexicon import BOUNDARY, CLOSER, OPENER, Lexicon
from quillprint.imitation.training_corpus.syntax import Parse, Syntax
from quillprint.runtime.arrays import Array, compute_offsets, compute_row_indices
from quillprint.runtime.files import FilePath
from quillprint.runtime.model_files import open_model, save_model
from quillprint.text.syntax.labels import PARTS_OF_SPEECH

type _Arrays = Mapping[str, Array]

_KIND = "imitator"
_REDACTION_VERSION = 2  # a model saved with a lower version, or none, is redacted on loading
_CODE_POINT_COUNT = 0x110000


def save_state(state: ImitatorState, path: FilePath) -> None:
    """Write ``state`` to ``path``, without the lexicon entries that its sentences do not use."""
    corpus = state.corpus.drop_unused_tokens()
    header = {
        "model": state.model,
        "order": state.order,
        "names": state.author_names,
        "blend": state.blend,
        "has_incidental_labels": state.has_incidental_labels,
        "keep_private": state.keep_private,
        "redaction_version": _REDACTION_VERSION,
        "source": state.source,
    }
    arrays = {
        "spellings": corpus.lexicon.codes,
        "spelling_bounds": corpus.lexicon.offsets,
        "traits": corpus.lexicon.flags,
        "partners": corpus.lexicon.matching_codes,
        "pieces": corpus.token_ids,
        "inside": corpus.delimiter_states,
        "documents": corpus.document_indices,
        "opens_paragraph": corpus.starts_paragraph,
        "writers": state.author_indices,
        "guard": state.guard.bloom_filter,
    }
    if context_index := state.context_index:
        arrays |= {"places": context_index.positions, "shared": context_index.shared_levels}
    if syntax := corpus.syntax:
        header |= {"language": syntax.language, "tag_names": syntax.tag_names}
        arrays |= {"tags": syntax.tags, "parts": syntax.pos_tags}
        if parse := syntax.parse:
            header["relation_names"] = parse.relation_names
            arrays |= {
                "reach": parse.head_offsets,
                "relations": parse.relations,
                "opened": parse.phrase_counts,
                "phrases": parse.phrase_labels,
                "widths": parse.phrase_lengths,
            }
    save_model(path, _KIND, header, arrays)


def load_state(path: FilePath, *, keep_private: bool = False) -> ImitatorState:
    """Read a file that ``save_state`` wrote. ``keep_private`` disables redaction on loading."""
    with open_model(path, _KIND) as saved:
        header, arrays = saved.header, saved.arrays
        author_names = tuple(map(str, header["names"]))
        author_indices = _check_array(arrays["writers"], np.int32, limit=len(author_names))
        corpus = _read_corpus(arrays, len(author_indices))
        if "tags" in arrays:
            corpus = replace(corpus, syntax=_read_syntax(header, arrays, corpus.boundaries))
        bloom_filter, order = _check_array(arrays["guard"], np.uint64), header["order"]
        _require(header["model"] in MODELS and 0 < len(bloom_filter) < 1 << 32)
        _require(type(order) is int and 0 <= order <= MAX_ORDER)
        state = ImitatorState(
            model=header["model"],
            order=order,
            corpus=corpus,
            guard=CopyGuard(bloom_filter),
            author_names=author_names,
            author_indices=author_indices,
            blend=_read_blend(header["blend"]),
            has_incidental_labels=bool(header.get("has_incidental_labels")),
            keep_private=header["keep_private"] is True,
            source={key: str(header["source"][key]) for key in ("name", "sha256")},
            context_index=_read_context_index(arrays, len(corpus.token_ids) - 1),
        )
        _require(state.supports_model(state.model))
        if state.keep_private or header.get("redaction_version", 0) >= _REDACTION_VERSION:
            return state
    return replace(state, keep_private=True) if keep_private else redact_state(state)


def _read_corpus(arrays: _Arrays, document_count: int) -> TrainingCorpus:
    codes = _check_array(arrays["spellings"], np.uint32, limit=_CODE_POINT_COUNT)
    flags = _check_array(arrays["traits"], np.uint8)
    offsets = _check_array(arrays["spelling_bounds"], np.int64, len(flags) + 1, len(codes) + 1)
    matching_codes = _check_array(arrays["partners"], np.uint32, len(flags), _CODE_POINT_COUNT)
    lengths = np.diff(offsets)
    _require(offsets[0] == offsets[1] == 0 and offsets[-1] == len(codes) and lengths[1:].min() > 0)
    _require((lengths[flags & (OPENER | CLOSER) > 0] == 1).all())
    token_ids = _check_array(arrays["pieces"], np.int32, limit=len(flags))
    document_indices = _check_array(arrays["documents"], np.int32, limit=document_count)
    corpus = TrainingCorpus(
        Lexicon(codes, offsets, flags, matching_codes),
        token_ids,
        _check_array(arrays["inside"], np.uint8, len(token_ids)),
        document_indices,
        _check_array(arrays["opens_paragraph"], np.bool_, len(document_indices)),
    )
    _require(token_ids[0] == BOUNDARY == token_ids[-1] and corpus.starts_paragraph[0])
    _require(len(corpus.boundaries) == len(corpus) + 1 and np.diff(corpus.boundaries).min() > 1)
    return corpus


def _read_syntax(header: Mapping[str, Any], arrays: _Arrays, boundaries: Array) -> Syntax:
    tag_names, length = tuple(map(str, header["tag_names"])), boundaries[-1] + 1
    tags = _check_array(arrays["tags"], np.int16, length, len(tag_names))
    pos_tags = _check_array(arrays["parts"], np.uint8, length, len(PARTS_OF_SPEECH))
    _require(not tags[boundaries].any())
    parse = _read_parse(header, arrays, boundaries) if "reach" in arrays else None
    return Syntax(str(header["language"]), tags, tag_names, pos_tags, parse)


def _read_parse(header: Mapping[str, Any], arrays: _Arrays, boundaries: Array) -> Parse:
    relation_names, length = tuple(map(str, header["relation_names"])), boundaries[-1] + 1
    head_offsets = _check_array(arrays["reach"], np.int32, length)
    relations = _check_array(arrays["relations"], np.uint8, length, len(relation_names))
    phrase_counts = _check_array(arrays["opened"], np.int16, length, 1 << 15)
    phrase_labels = _check_array(arrays["phrases"], np.int16, int(phrase_counts.sum()), 1 << 15)
    phrase_lengths = _check_array(arrays["widths"], np.int32, len(phrase_labels), length)
    sentence_indices = np.append(compute_row_indices(boundaries), len(boundaries) - 1)
    heads, phrase_offsets = np.arange(length) + head_offsets, compute_offsets(phrase_counts)
    starts = compute_row_indices(phrase_offsets)
    _require((sentence_indices[heads] == sentence_indices).all() and phrase_lengths.min() > 0)
    _require(heads.min() == 0 and not phrase_counts[boundaries].any())
    _require((starts + phrase_lengths <= boundaries[sentence_indices[starts] + 1]).all())
    _require(phrase_counts[boundaries[:-1] + 1].all())
    _require((phrase_lengths[phrase_offsets[boundaries[:-1]]] == np.diff(boundaries) - 1).all())
    return Parse(
        head_offsets, relations, relation_names, phrase_counts, phrase_labels, phrase_lengths
    )


def _read_context_index(arrays: _Arrays, length: int) -> ContextIndex | None:
    if "places" not in arrays:
        return None
    positions = _check_array(arrays["places"], np.int32, length, length)
    return ContextIndex(positions, _check_array(arrays["shared"], np.uint8, length))


def _read_blend(stored_blend: Any) -> dict[str, float] | None:
    if stored_blend is None:
        return None
    blend = {str(name): float(fraction) for name, fraction in dict(stored_blend).items()}
    _require(bool(blend) and all(0 < fraction <= 1 for fraction in blend.values()))
    return blend


def _check_array(
    array: Array, dtype: type, length: int | None = None, limit: int | None = None
) -> Array:
    """Return the 1-D ``array`` if it has ``dtype``, ``length``, and values in ``range(limit)``."""
    _require(array.dtype == dtype and array.ndim == 1 and length in (None, len(array)))
    _require(limit is None or 0 <= array.min() <= array.max() < limit)
    return array


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("the model's arrays and header are inconsistent")
