"""The study's neural models, which are all fetched before the slow work starts."""

from dataclasses import dataclass

from quillprint.models.neural import (
    INSTALL_COMMAND,
    NeuralModel,
    fetch_model,
    has_neural,
    load_model,
)
from quillprint.obfuscation.measures import EMBEDDING_MODEL, ENTAILMENT_MODEL, PERPLEXITY_MODEL
from quillprint.rewriting.neural.round_trips import DEFAULT_ROUND_TRIPS, RoundTrip, parse_round_trip
from quillprint.runtime.errors import DownloadError, OptionError
from quillprint.runtime.messages import Notice
from quillprint.studies.obfuscation.options import ObfuscationStudyOptions


@dataclass(frozen=True)
class StudyModels:
    """The available models. ``notices`` names the parts of the study that are left out."""

    embedder: NeuralModel | None = None
    fidelity_models: tuple[NeuralModel, NeuralModel] | None = None
    round_trips: tuple[RoundTrip, ...] = ()
    notices: tuple[Notice, ...] = ()


def load_study_models(options: ObfuscationStudyOptions) -> StudyModels:
    """Fetch the models. An unavailable default is left out, but a named one is an error."""
    routes = DEFAULT_ROUND_TRIPS if options.round_trips is None else options.round_trips
    trips = list(dict.fromkeys(parse_round_trip(route) for route in routes if route != "none"))
    if len({trip.name for trip in trips}) < len(trips):
        raise OptionError("Two round trips go through one language. Give each a run of its own.")
    if not (options.neural and has_neural()):
        omitted = "the cosine and its sanity table, round trips"
        omitted += ", the judges" if options.judged else ""
        remedy = f" They need the extra `neural`: {INSTALL_COMMAND}" if options.neural else ""
        notice = Notice("neural_measures_omitted", f"Left out: {omitted}.{remedy}")
        return StudyModels(notices=(notice,))
    notices: list[Notice] = []

    def try_fetch(purpose: str, is_required: bool, *names: str) -> bool:
        try:
            for name in names:
                fetch_model(name)
        except DownloadError as error:
            if is_required:
                raise
            notices.append(Notice("model_unavailable", t"Left out: {purpose}. {error}"))
            return False
        return True

    available_trips = tuple(
        trip
        for trip in trips
        if try_fetch(trip.name, bool(options.round_trips), trip.forward_model, trip.backward_model)
    )
    embedder_name, embedder, fidelity_models = options.embedder or EMBEDDING_MODEL, None, None
    if try_fetch("the cosine and its sanity table", bool(options.embedder), embedder_name):
        embedder = load_model(embedder_name, "encoder")
    if options.judged:
        entailment_model = load_model(ENTAILMENT_MODEL, "classifier")
        fidelity_models = entailment_model, load_model(PERPLEXITY_MODEL, "causal")
    return StudyModels(embedder, fidelity_models, available_trips, tuple(notices))
