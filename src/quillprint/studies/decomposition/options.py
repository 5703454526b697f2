"""The options of ``study_decomposition``."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Literal

from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.decomposition.options import MAX_AUTHORS, PipelineFeatures, UnitKind
from quillprint.runtime.errors import OptionError
from quillprint.runtime.messages import OptionRef
from quillprint.runtime.option_models import Jobs, Option, Options, Seed

StudyMethod = Literal["sequence", PipelineFeatures]


@dataclass(frozen=True)
class DecompositionStudyOptions(Options):
    """The parameters of ``study_decomposition``."""

    corpus: Annotated[Source, Option(f"Texts by 2 to {MAX_AUTHORS} authors.", role="input")]
    _: KW_ONLY
    runs: Annotated[
        Sequence[int],
        Option(
            "The longest run of one author's sentences in a merged document.",
            minimum=1,
            flags=("--run",),
            metavar="V",
        ),
    ] = (200, 100, 50)
    methods: Annotated[
        Sequence[StudyMethod],
        Option(
            "The default sequence model, or the features of the published pipeline.",
            default_text="sequence, and the five in the paper's tables",
            flags=("--method",),
        ),
    ] = ("sequence", "words", "tag-bigrams", "tag-trigrams", "pq-grams", "pq-grams-tfidf")
    purity: Annotated[
        bool, Option("Also run the pipeline with its purity filter, which needs a parse.")
    ] = True
    merges: Annotated[int, Option("How many merged documents to average over.", minimum=1)] = 5
    unit: Annotated[UnitKind, Option("The spans that are merged.")] = "sentence"
    language: Annotated[str, Option("The language of the parser.", metavar="CODE")] = "en"
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None

    def check_combination(self) -> None:
        for name, values in (("runs", self.runs), ("methods", self.methods)):
            if not values:
                raise OptionError(t"{OptionRef(name)} is empty. Give a value, or leave it out.")
