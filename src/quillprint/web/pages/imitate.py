"""The page of ``imitate``, which also shows whom an attributor takes the generated text for."""

from typing import NamedTuple

from quillprint.attribution.author_ranks import AuthorRank, AuthorRanker
from quillprint.attribution.predictions import AttributionPrediction
from quillprint.corpus.documents import Document
from quillprint.imitation.imitate import train_imitator
from quillprint.imitation.settings import MARKOV
from quillprint.jobs.table import JOBS
from quillprint.runtime.errors import InputError
from quillprint.text.languages import is_english
from quillprint.web.attributor_cache import apply_aliases, train_cached_attributor
from quillprint.web.downloads import Download
from quillprint.web.errors import RequestError
from quillprint.web.inputs.author_choices import parse_author_weights
from quillprint.web.inputs.corpora import UploadedCorpus
from quillprint.web.job_pages import InputField, JobOutput, JobPage, JobRequest
from quillprint.web.runs import claim_worker_pool


class Similarity(NamedTuple):
    """The attributor's prediction or, with only one author, ranks among background writers."""

    prediction: AttributionPrediction | None = None
    ranks: tuple[AuthorRank, ...] = ()


def run_imitation(request: JobRequest) -> JobOutput:
    source, weights = request.corpora["source"], None
    if len(source.index_authors()) > 1 and not (
        weights := parse_author_weights(request.form, source)
    ):
        raise RequestError("Tick the author to imitate, or several for a blend.", "source")
    training_settings = request.select_settings(JOBS["train imitator"])
    if request.settings.get("about"):
        training_settings.setdefault("model", MARKOV)  # the language model needs no parse
    with claim_worker_pool() as jobs:
        imitator = train_imitator(source.corpus, author=weights, jobs=jobs, **training_settings)
    result = request.call_job(source=imitator, **dict.fromkeys(training_settings))
    text = ("\n\n" if {"words", "about"} & request.settings.keys() else "\n").join(
        result.texts
    ) + "\n"
    aliases = imitator.aliases
    aliased_source = apply_aliases(source, tuple(aliases.items()))
    return request.build_output(
        result,
        {"imitation.txt": Download("Text", text.encode)},
        {"similarity": _measure_similarity(aliased_source, " ".join(result.texts))},
        author=[f"{aliases.get(name, name)}={weight}" for name, weight in (weights or {}).items()],
        seed=result.signature.seed,
    )


def _measure_similarity(source: UploadedCorpus, text: str) -> Similarity:
    if len(source.index_authors()) < 2:
        ranker = AuthorRanker(source.corpus, None, seed=0)
        return Similarity(ranks=ranker.rank_author([text])[0] if is_english(text) else ())
    try:
        attributor = train_cached_attributor(source)
        (prediction,) = attributor.attribute_documents(
            [Document("imitation", text)], closed_set=True
        )
    except InputError:
        return Similarity()  # too little to train on; the page says that nothing was measured
    return Similarity(None if prediction.verdict == "too_short" else prediction)


PAGE = JobPage(
    JOBS["imitate"],
    question="How would they have put it?",
    summary="Write new sentences or posts in the style of an author, or of a blend of several, "
    "and see whom an attributor takes them for.",
    action="Write",
    custom_inputs=[
        InputField(
            "source",
            "Texts to learn from",
            "The more the better: 20,000 words is a good start. Chat exports work too.",
            author_control="blend",
        )
    ],
    run=run_imitation,
    summarize_result=lambda result: " ".join(result.texts[:3]),
    example={"source": "known", "include:Reagan": "on", "n": "12"},
    choices={"model": {"graft": "Graft: the best grammar", "markov": "Markov chain: the fastest"}},
    hints={
        "model": "How the text is generated.",
        "about": "A language model then writes text that makes sense. It takes minutes, and its "
        "first use downloads 6.2 GB.",
    },
    trailing_options=("model", "keep_private", "encoding"),
    template="imitate.html",
    is_featured=True,
)
