"""An attributor's components as a JSON header, in which each array is a numbered reference."""

import dataclasses
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from quillprint.attribution.candidate_profiles import CandidateProfiles
from quillprint.attribution.function_word_profile import FunctionWordProfile
from quillprint.attribution.stored_names import (
    ATTRIBUTOR_CLASS_NAME,
    ATTRIBUTOR_FIELD_NAMES,
    STORED_CLASS_NAMES,
    STORED_CLASSES,
    FieldNames,
)
from quillprint.features.counting import Vocabulary
from quillprint.features.embedding_model import EmbeddingModel
from quillprint.features.embeddings import Embeddings
from quillprint.runtime.arrays import Array
from quillprint.runtime.files import FilePath
from quillprint.runtime.messages import Notice
from quillprint.runtime.model_files import save_model
from quillprint.scoring.calibration.normalization import EnsembleWeights
from quillprint.scoring.ensemble.model import Ensemble
from quillprint.scoring.ensemble.views import RidgeClassifier, View

MODEL_KIND = "attributor"

_FORMAT_VERSION = 3  # 2 adds the candidate profiles, and 3 ridge classifiers on several views
_MAX_NGRAM_ORDER = 1000
_NOTICE_CODE = "saved_model_notice"  # a file holds the text of a notice, but not its code


def write_attributor_file(path: FilePath, attributor: Any) -> None:
    """Save the fields of the dataclass ``attributor``."""
    arrays: dict[str, Array] = {}
    header = _encode_object(attributor, ATTRIBUTOR_CLASS_NAME, ATTRIBUTOR_FIELD_NAMES, arrays)
    save_model(path, MODEL_KIND, header, arrays, _FORMAT_VERSION)


def decode_attributor_fields(header: dict[str, Any], arrays: dict[str, Array]) -> dict[str, Any]:
    """Return the arguments of ``Attributor`` from the contents of a model file."""
    if header["part"] != ATTRIBUTOR_CLASS_NAME:
        raise ValueError(f"the root object is {header['part']!r}")
    fields = _decode_fields(header["fields"], ATTRIBUTOR_FIELD_NAMES, arrays)
    if not all(isinstance(text, str) for text in fields["notices"]):
        raise TypeError("a notice is not a string")
    return fields | {"notices": tuple(Notice(_NOTICE_CODE, text) for text in fields["notices"])}


def _encode_object(
    instance: Any, class_name: str, field_names: FieldNames, arrays: dict[str, Array]
) -> dict[str, Any]:
    stored_names = {python: stored for stored, python in field_names.items()}
    fields = {
        stored_names.get(field.name, field.name): _encode_value(
            getattr(instance, field.name), arrays
        )
        for field in dataclasses.fields(instance)
    }
    return {"part": class_name, "fields": fields}


def _encode_value(value: Any, arrays: dict[str, Array]) -> Any:
    """Return ``value`` as JSON data, and add its arrays to ``arrays``."""
    match value:
        case np.ndarray():
            name = str(len(arrays))
            arrays[name] = value
            return {"array": name}
        case csr_array():
            encoded = _encode_value((value.data, value.indices, value.indptr), arrays)
            return {"sparse": encoded, "shape": [int(size) for size in value.shape]}
        case dict():
            return {"mapping": value}
        case tuple():
            return [_encode_value(item, arrays) for item in value]
        case np.generic():
            return value.item()
    if dataclasses.is_dataclass(value):
        class_name = STORED_CLASS_NAMES[type(value)]
        return _encode_object(value, class_name, STORED_CLASSES[class_name][1], arrays)
    return value


def _decode_fields(
    stored: dict[str, Any], field_names: FieldNames, arrays: dict[str, Array]
) -> dict[str, Any]:
    return {field_names.get(name, name): _decode_value(stored[name], arrays) for name in stored}


def _decode_value(stored: Any, arrays: dict[str, Array]) -> Any:
    match stored:
        case {"array": name}:
            return arrays[name]
        case {"sparse": encoded, "shape": shape}:
            matrix = csr_array(_decode_value(encoded, arrays), shape=tuple(shape))
            matrix.check_format(full_check=True)  # SciPy's compiled loops do not check indices
            return matrix
        case {"part": class_name, "fields": dict(fields)}:
            cls, field_names = STORED_CLASSES[class_name]
            component = cls(
                **_migrate_fields(class_name, _decode_fields(fields, field_names, arrays))
            )
            if not _is_consistent(component):
                raise ValueError(f"the fields of {class_name} are inconsistent")
            return component
        case {"mapping": mapping}:
            return mapping
        case list():
            return tuple(_decode_value(item, arrays) for item in stored)
    return stored


def _migrate_fields(class_name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Convert the fields of older formats. Of format 1's open-set thresholds, one is still used."""
    if class_name == "Ridge" and "count_power" not in fields:
        fields |= {"weights": fields["weights"][:, None], "count_power": None}
    if class_name == "Ensemble" and "scorer_indices" not in fields:
        output_count = sum(view.output_count for view in fields["views"])
        fields |= {"scorer_indices": tuple(range(output_count)), "chunk_tolerance": 250}
    if class_name == "Band" and "limits" in fields:
        fields["genuine_score"] = float(fields.pop("limits")[0])
    if class_name == "Footing":
        fields.pop("handicaps", None)
    if class_name == "CandidateProfiles":
        fields.pop("is_other_peer", None)
    return fields


def _is_consistent(component: Any) -> bool:
    """Check for damage that a test prediction would miss, or that would exhaust the memory."""
    match component:
        case FunctionWordProfile():
            return len(component.feature_names) == len(component.keys)
        case View(ridge=RidgeClassifier() as ridge):
            return len(ridge.feature_weights) == len(component.vocabulary)
        case Ensemble(scorer_indices=indices):
            return set(indices) == set(range(len(set(indices))))
        case Embeddings():
            return component.projections.ndim == 2 and component.vectors.shape[0] == len(component)
        case EmbeddingModel():
            return len(component.weights) - 1 == len(component.keys) == len(component.basis)
        case CandidateProfiles():
            columns = (
                component.chunk_counts,
                component.mean_cohort_similarities,
                component.max_cohort_similarities,
                component.separations,
            )
            shape = (len(component.centroids),)
            if component.other_centroids is not None and (
                getattr(component.has_suitable_others, "shape", None) != shape
            ):
                return False
            return all(column.shape == shape and column.dtype.kind in "if" for column in columns)
        case Vocabulary():
            return max(component.orders) <= _MAX_NGRAM_ORDER
        case EnsembleWeights():
            return component.style_index is None or type(component.style_index) is int
    return True
