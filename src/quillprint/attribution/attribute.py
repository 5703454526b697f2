"""The ``attribute`` and ``train_attributor`` jobs, and their results."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from quillprint.attribution.attributor import Attributor, fit_attributor
from quillprint.attribution.options import AttributeOptions, TrainAttributorOptions
from quillprint.attribution.other_languages import create_language_notices
from quillprint.attribution.other_profiles import add_other_writers
from quillprint.attribution.predictions import AttributionPrediction, CandidateSummary, Reliability
from quillprint.attribution.storage import load_attributor
from quillprint.attribution.verdicts import OTHER_LANGUAGE_EXPLANATION
from quillprint.corpus.candidates import read_labelled_corpus
from quillprint.corpus.documents import Corpus
from quillprint.corpus.sources import read_corpus
from quillprint.features.exclusions import apply_exclusions
from quillprint.features.fingerprints import compute_fingerprints, create_duplicate_notices
from quillprint.runtime.errors import OptionError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.model_files import is_model_file
from quillprint.runtime.results import Result, Signature
from quillprint.runtime.tables import Row, flatten_record
from quillprint.text.tokens import tokenize


@dataclass(frozen=True, kw_only=True)
class Attribution(Result):
    """The result of ``attribute``. ``results`` has one item for each questioned text, in order."""

    results: tuple[AttributionPrediction, ...]
    candidates: tuple[CandidateSummary, ...]
    reliability: tuple[Reliability, ...]

    def _build_main_row(self, record: AttributionPrediction) -> Row:
        row, leader = flatten_record(record), record.ranking[0]
        verdict = {name: row[name] for name in ("id", "verdict", "author")}
        closest = {"closest": leader.author, "closed_set_probability": leader.probability}
        if record.verdict == "too_short" or record.explanation == OTHER_LANGUAGE_EXPLANATION:
            return verdict | dict.fromkeys(closest) | row
        return verdict | closest | row


@dataclass(frozen=True, kw_only=True)
class AttributorTraining(Result):
    """A saved attributor's training data and cross-validated accuracy."""

    main_table = "candidates"

    path: str
    candidates: tuple[CandidateSummary, ...]
    reliability: tuple[Reliability, ...]


@job_function(AttributeOptions)
def attribute(options: AttributeOptions) -> Attribution:
    """Rank the known authors for each questioned text, and give a verdict and the evidence."""
    known = options.known
    others = None if options.others is None else read_corpus(options.others)
    if isinstance(known, Attributor) or is_model_file(known):
        model = known if isinstance(known, Attributor) else load_attributor(Path(str(known)))
        _check_options_match_model(options, model)
        questioned = read_corpus(options.questioned, keep_empty=True)
    else:
        corpus = read_labelled_corpus(known, options.metadata)
        questioned = read_corpus(options.questioned, keep_empty=True)
        model = fit_attributor(corpus, options.resolve_settings(), options.seed or 0)
    if others is not None:
        model = _add_others(model, others, questioned)
    predictions = model.attribute_documents(questioned.documents, closed_set=options.closed_set)
    repeats = create_duplicate_notices(
        (prediction.id, prediction.repeats) for prediction in predictions
    )
    languages = create_language_notices(
        item.id for item in predictions if item.explanation == OTHER_LANGUAGE_EXPLANATION
    )
    return Attribution(
        results=predictions,
        candidates=model.candidates,
        reliability=model.reliability,
        signature=_build_signature(
            "attribute", model, options.closed_set, questioned=questioned.compute_fingerprint()
        ),
        notices=(*model.notices, *questioned.notices, *repeats, *languages),
    )


@job_function(TrainAttributorOptions)
def train_attributor(options: TrainAttributorOptions) -> Attributor:
    """Train a model once, to pass to ``attribute`` many times or to ``save``."""
    corpus = read_labelled_corpus(options.known, options.metadata)
    others = None if options.others is None else read_corpus(options.others)
    model = fit_attributor(corpus, options.resolve_settings(), options.seed)
    return model if others is None else _add_others(model, others)


def describe_training(model: Attributor, path: Path) -> AttributorTraining:
    """Return the result of training ``model`` and saving it to ``path``."""
    return AttributorTraining(
        path=str(path),
        candidates=model.candidates,
        reliability=model.reliability,
        signature=_build_signature("train attributor", model),
        notices=model.notices,
    )


def _add_others(model: Attributor, others: Corpus, questioned: Corpus | None = None) -> Attributor:
    if model.candidate_profiles is None or model.others_fingerprint is not None:
        cause = "has others already" if model.others_fingerprint else "is of an older format"
        raise OptionError(
            t"This model {cause}, so it cannot take {OptionRef('others')}. "
            t"Leave it out, or give the known texts in place of the model."
        )
    compared = [model.fingerprints]
    if questioned is not None:
        ids = tuple(document.id for document in questioned.documents)
        compared.append(compute_fingerprints(tokenize(questioned.texts), ids))
    profiles, notices = add_other_writers(
        model.candidate_profiles,
        model.profile,
        apply_exclusions(others.documents, model.settings.exclude),
        model.authors,
        compared,
    )
    return replace(
        model,
        candidate_profiles=profiles,
        others_fingerprint=others.compute_fingerprint(),
        notices=(*model.notices, *others.notices, *notices),
    )


def _build_signature(
    job: str, model: Attributor, closed_set: bool = False, **inputs: dict[str, Any]
) -> Signature:
    if model.others_fingerprint is not None:
        inputs["others"] = model.others_fingerprint
    return Signature(
        job=job,
        settings=model.settings.get_given_settings() | ({"closed_set": True} if closed_set else {}),
        seed=model.seed,
        inputs={"known": model.corpus_fingerprint, **inputs},
    )


def _check_options_match_model(options: AttributeOptions, model: Attributor) -> None:
    trained = {**model.settings.get_given_settings(), "seed": model.seed}
    requested = {**options.get_given_settings(), "seed": options.seed, "metadata": options.metadata}
    for name, value in requested.items():
        if value is not None and (name not in trained or value != trained[name]):
            raise OptionError(
                t"A trained model's {OptionRef(name)} cannot be changed. "
                t"Leave it out, or give the known texts in place of the model."
            )
