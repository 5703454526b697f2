"""The options of ``decompose``."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Jobs, Option, Options, Seed

MAX_AUTHORS = 12

UnitKind = Literal["sentence", "line", "paragraph"]
PipelineFeatures = Literal[
    "words",
    "word-bigrams",
    "word-trigrams",
    "tag-bigrams",
    "tag-trigrams",
    "pq-grams",
    "pq-grams-tfidf",
]
PipelineStage = Literal[
    "purity",
    "word-similarity",
    "sudden-change",
    "revectorizing",
    "elicitation",
    "second-revectorizing",
    "classifier",
    "trust",
]


@dataclass(frozen=True)
class DecomposeOptions(Options):
    """The parameters of ``decompose``."""

    document: Annotated[Source, Option("One document.", role="input")]
    _: KW_ONLY
    authors: Annotated[
        int | None,
        Option(
            "How many writers the document has.",
            minimum=1,
            maximum=MAX_AUTHORS,
            default_text="estimated",
            metavar="K",
            label="Number of writers",
        ),
    ] = None
    unit: Annotated[UnitKind, Option("The span that gets a label.", label="Unit")] = "sentence"
    method: Annotated[
        Literal["sequence", "kanu-sengupta"],
        Option("The default sequence model, or Kanu and Sengupta's published pipeline."),
    ] = "sequence"
    known: Annotated[
        Source | None, Option("Samples by some authors, to name the writers.", role="input")
    ] = None
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    features: Annotated[
        PipelineFeatures | None,
        Option("The features that kanu-sengupta clusters.", default_text="pq-grams-tfidf"),
    ] = None
    without: Annotated[
        Sequence[PipelineStage], Option("Stages of kanu-sengupta to turn off.", metavar="STAGE")
    ] = ()
    language: Annotated[
        str | None,
        Option("The language of kanu-sengupta's parser.", default_text="en", metavar="CODE"),
    ] = None
    seed: Seed = 0
    jobs: Jobs = None

    def check_combination(self) -> None:
        pipeline = OptionRef("method", "kanu-sengupta")
        if self.method == "kanu-sengupta" and self.authors is None:
            raise OptionError(
                t"{pipeline} needs the number of writers. Give {OptionRef('authors')}."
            )
        if self.method != "kanu-sengupta" and (self.features or self.without):
            raise OptionError(
                t"{OptionRef('features')} and {OptionRef('without')} need {pipeline}. "
                t"Give that too."
            )
        if self.known is None and self.metadata is not None:
            raise OptionError(
                t"{OptionRef('metadata')} gives the authors of known texts. "
                t"Give {OptionRef('known')} too."
            )
