"""Loading a saved attributor, and checking that it works."""

import json

import numpy as np

from quillprint.attribution.attributor import Attributor
from quillprint.attribution.serialization import MODEL_KIND, decode_attributor_fields
from quillprint.corpus.documents import Document
from quillprint.runtime.files import FilePath
from quillprint.runtime.model_files import open_model
from quillprint.text.tokens import tokenize

_TEST_TEXT = "It was a test, and it is over."


def load_attributor(path: FilePath) -> Attributor:
    """Load a model that ``Attributor.save`` or ``quillprint train attributor`` wrote.

    Args:
        path: The ``.quill`` file.

    Raises:
        ModelFileError: If the file is damaged, or holds another kind of model.
    """
    # Inside this block, any inconsistency is reported as damage to the file.
    with open_model(path, MODEL_KIND) as saved:
        model = Attributor(**decode_attributor_fields(saved.header, saved.arrays))
        if len(model.calibration.normalizer.scales) != len(model.candidates):
            raise ValueError("the calibration is for another number of candidates")
        if (profiles := model.candidate_profiles) is not None:
            if len(profiles.centroids) != len(model.candidates):
                raise ValueError("the profiles are for another number of candidates")
            profiles.compute_features(tokenize([_TEST_TEXT]), np.zeros(1, dtype=np.int64))
        (prediction,) = model.attribute_documents([Document("", _TEST_TEXT)])
        probabilities = [candidate.probability for candidate in prediction.ranking]
        recorded = (
            model.settings.get_given_settings(),
            {**model.corpus_fingerprint, **(model.others_fingerprint or {})},
        )
        json.dumps([probabilities, recorded], allow_nan=False)
        return model
