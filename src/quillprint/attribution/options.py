"""The options models of ``attribute`` and ``train_attributor``."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from quillprint.corpus.options import Columns, Encoding, Metadata, Source
from quillprint.runtime.option_models import Jobs, Option, Seed
from quillprint.scoring.settings import MethodOptions
lazy from quillprint.attribution.attributor import Attributor

type SourceOrAttributor = Source | Attributor

LabelledSource = Annotated[
    Source, Option("Texts with their authors.", role="input", metavar="SOURCE", cli_type=Path)
]
ClosedSet = Annotated[
    bool,
    Option(
        "State that one of the candidates wrote each text. Other writers are then not considered.",
        label="One of the candidates certainly wrote it",
    ),
]
Others = Annotated[
    Source | None,
    Option(
        "Texts of the same genre by writers who are not candidates, to test the verdicts on.",
        role="input",
        metavar="SOURCE",
    ),
]


@dataclass(frozen=True)
class AttributeOptions(MethodOptions):
    """The parameters of ``attribute``."""

    known: Annotated[
        SourceOrAttributor,
        Option(
            "Texts with their authors, or a trained or saved model.",
            role="input",
            metavar="KNOWN",
            cli_type=Path,
        ),
    ]
    questioned: Annotated[
        Source,
        Option(
            "The texts to attribute.", role="input", metavar="QUESTIONED...", cli_type=list[Path]
        ),
    ]
    _: KW_ONLY
    closed_set: ClosedSet = False
    others: Others = None
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Annotated[
        int | None,
        Option(
            "Selects the passages that calibration tests on.",
            role="execution",
            minimum=0,
            default_text="0",
            metavar="N",
        ),
    ] = None
    jobs: Jobs = None


@dataclass(frozen=True)
class TrainAttributorOptions(MethodOptions):
    """The parameters of ``train_attributor``."""

    known: LabelledSource
    _: KW_ONLY
    others: Others = None
    metadata: Metadata = None
    columns: Columns = None
    encoding: Encoding = None
    seed: Seed = 0
    jobs: Jobs = None
