"""Quillprint: a toolkit for writing style.

The imports are lazy, so ``import quillprint`` loads no heavy library.
"""

from quillprint.runtime.errors import (
    ClusterError,
    DownloadError,
    InputError,
    ModelFileError,
    OptionError,
    OutputError,
    QuillprintError,
)
from quillprint.runtime.report_backend import set_report_backend as _set_report_backend
from quillprint.runtime.version import VERSION as __version__
lazy from quillprint.attribution.analyses import ANALYSES, analyse
lazy from quillprint.attribution.attribute import attribute, train_attributor
lazy from quillprint.attribution.estimator import AuthorClassifier
lazy from quillprint.attribution.storage import load_attributor
lazy from quillprint.corpus.documents import Corpus, Document
lazy from quillprint.corpus.sources import read_corpus
lazy from quillprint.decomposition.copies import write_hands, write_marked_copy
lazy from quillprint.decomposition.decompose import decompose
lazy from quillprint.exploration.explore import explore
lazy from quillprint.exploration.inventory import inventory
lazy from quillprint.features.extractor import FeatureExtractor
lazy from quillprint.features.sets import FEATURE_SETS, Sample
lazy from quillprint.features.transformer import FeatureVectorizer
lazy from quillprint.imitation.imitate import imitate, train_imitator
lazy from quillprint.jobs import result_reports as _result_reports
lazy from quillprint.jobs.rerun import rerun
lazy from quillprint.obfuscation.edits import apply_edits
lazy from quillprint.obfuscation.measures import (
    bleu,
    changes,
    cosines,
    entailment,
    perplexity_ratio,
)
lazy from quillprint.obfuscation.obfuscate import obfuscate
lazy from quillprint.obfuscation.thesis.revisions import Reviser
lazy from quillprint.obfuscation.writer import Writer
lazy from quillprint.reports.attribution_files import save_attribution
lazy from quillprint.reports.exploration_files import save_exploration
lazy from quillprint.restyling.restyle import restyle
lazy from quillprint.restyling.target_author import TargetAuthor
lazy from quillprint.rewriting.results import RewriteInterrupt
lazy from quillprint.runtime.cluster import using_cluster
lazy from quillprint.runtime.messages import Notice
lazy from quillprint.runtime.results import Result, Signature
lazy from quillprint.studies.cross_validation import cross_validate
lazy from quillprint.studies.decomposition.study import study_decomposition
lazy from quillprint.studies.grid import grid
lazy from quillprint.studies.imitation import study_imitation
lazy from quillprint.studies.novelty import study_novelty
lazy from quillprint.studies.obfuscation import study_obfuscation
lazy from quillprint.text.annotation import Annotation, annotate
lazy from quillprint.text.brackets import read_brackets
lazy from quillprint.text.holdings import fetch_models, list_models, remove_models
lazy from quillprint.verification.verify import verify

_set_report_backend(lambda: _result_reports)

__all__ = [
    "ANALYSES",
    "FEATURE_SETS",
    "Annotation",
    "AuthorClassifier",
    "ClusterError",
    "Corpus",
    "Document",
    "DownloadError",
    "FeatureExtractor",
    "FeatureVectorizer",
    "InputError",
    "ModelFileError",
    "Notice",
    "OptionError",
    "OutputError",
    "QuillprintError",
    "Result",
    "Reviser",
    "RewriteInterrupt",
    "Sample",
    "Signature",
    "TargetAuthor",
    "Writer",
    "__version__",
    "analyse",
    "annotate",
    "apply_edits",
    "attribute",
    "bleu",
    "changes",
    "cosines",
    "cross_validate",
    "decompose",
    "entailment",
    "explore",
    "fetch_models",
    "grid",
    "imitate",
    "inventory",
    "list_models",
    "load_attributor",
    "obfuscate",
    "perplexity_ratio",
    "read_brackets",
    "read_corpus",
    "remove_models",
    "rerun",
    "restyle",
    "save_attribution",
    "save_exploration",
    "study_decomposition",
    "study_imitation",
    "study_novelty",
    "study_obfuscation",
    "train_attributor",
    "train_imitator",
    "using_cluster",
    "verify",
    "write_hands",
    "write_marked_copy",
]
