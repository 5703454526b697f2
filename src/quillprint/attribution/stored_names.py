"""The names under which an attributor's classes and fields are stored in a ``.quill`` file.

The stored names are the file format and never change. The Python names may.
"""

from typing import Any

from quillprint.attribution.candidate_profiles import CandidateProfiles
from quillprint.attribution.function_word_profile import FunctionWordProfile
from quillprint.attribution.outliers import OutlierDetector
from quillprint.attribution.predictions import CandidateSummary
from quillprint.features.counting import Vocabulary
from quillprint.features.embedding_model import EmbeddingModel
from quillprint.features.embeddings import Embeddings
from quillprint.features.fingerprints import Fingerprints
from quillprint.scoring.calibration.length_bins import Calibration, LengthBin
from quillprint.scoring.calibration.normalization import EnsembleWeights, ScoreNormalizer
from quillprint.scoring.classifiers.centroids import GaussianBayes
from quillprint.scoring.classifiers.delta import DeltaClassifier
from quillprint.scoring.classifiers.nearest_text import NearestTextClassifier
from quillprint.scoring.classifiers.oele import MinMaxVectorizer
from quillprint.scoring.classifiers.vector_models import (
    DecisionTree,
    LinearClassifier,
    NeighboursClassifier,
)
from quillprint.scoring.classifiers.vectorizer import Vectorizer
from quillprint.scoring.distances.frequencies import ZScaler
from quillprint.scoring.ensemble.likelihoods import LikelihoodModel
from quillprint.scoring.ensemble.model import Ensemble
from quillprint.scoring.ensemble.score_profiles import ScoreProfiles
from quillprint.scoring.ensemble.views import RidgeClassifier, View
from quillprint.scoring.settings import MethodSettings
from quillprint.scoring.training import ClassifierPipeline

# Stored field name -> Python field name, where they differ.
type FieldNames = dict[str, str]

ATTRIBUTOR_CLASS_NAME = "Attributor"
ATTRIBUTOR_FIELD_NAMES: FieldNames = {
    "source": "corpus_fingerprint",
    "samples": "candidates",
    "habits": "profile",
    "tolerance": "outlier_detector",
}
# The components of an attributor, by stored class name.
STORED_CLASSES: dict[str, tuple[Any, FieldNames]] = {
    "Band": (
        LengthBin,
        {
            "words": "word_count",
            "typical": "median_word_count",
            "style_weight": "style_temperature",
            "tested": "test_count",
            "right": "correct_count",
            "same_works": "uses_same_works",
        },
    ),
    "Blend": (EnsembleWeights, {"style": "style_index", "adaptive": "is_adaptive"}),
    "Calibration": (Calibration, {"footing": "normalizer", "bands": "bins"}),
    "CandidateProfiles": (CandidateProfiles, {}),
    "Classic": (ClassifierPipeline, {}),
    "Delta": (
        DeltaClassifier,
        {"measure": "distance_name", "scale": "scaler", "firsts": "author_starts"},
    ),
    "EmbeddingModel": (EmbeddingModel, {}),
    "Embeddings": (Embeddings, {}),
    "Ensemble": (Ensemble, {"piece_words": "chunk_size"}),
    "Fingerprints": (Fingerprints, {}),
    "Footing": (ScoreNormalizer, {"blend": "ensemble_weights"}),
    "Gaussian": (GaussianBayes, {}),
    "Habits": (
        FunctionWordProfile,
        {
            "labels": "feature_names",
            "uses": "counts",
            "words": "word_counts",
            "drift": "dispersion",
        },
    ),
    "Likelihood": (
        LikelihoodModel,
        {"per_symbol": "symbol_intercepts", "counts_once": "is_binary"},
    ),
    "Linear": (LinearClassifier, {"priors": "intercepts"}),
    "Nearest": (
        NearestTextClassifier,
        {"analysis": "distance_name", "known": "counts", "firsts": "author_starts"},
    ),
    "Neighbours": (
        NeighboursClassifier,
        {"known": "vectors", "authors": "labels", "count": "neighbour_count"},
    ),
    "Ridge": (RidgeClassifier, {"emphasis": "feature_weights"}),
    "Sample": (CandidateSummary, {}),
    "Scale": (ZScaler, {"kept": "columns", "deviations": "stds"}),
    "Scaled": (
        MinMaxVectorizer,
        {
            "terms": "term_vectorizer",
            "lows": "feature_minima",
            "spans": "feature_ranges",
            "peaks": "term_maxima",
        },
    ),
    "ScoreProfiles": (ScoreProfiles, {}),
    "Settings": (MethodSettings, {}),
    "Tolerance": (OutlierDetector, {"limit": "threshold"}),
    "Tree": (DecisionTree, {"shares": "class_fractions"}),
    "Vectorizer": (
        Vectorizer,
        {
            "rarity": "idf",
            "axes": "lsa_components",
            "origin": "lsa_offsets",
            "relative": "uses_percentages",
            "scale": "scaler",
        },
    ),
    "View": (View, {"stream": "name", "likelihoods": "likelihood_models"}),
    "Vocabulary": (Vocabulary, {}),
}
STORED_CLASS_NAMES = {cls: name for name, (cls, _) in STORED_CLASSES.items()}
