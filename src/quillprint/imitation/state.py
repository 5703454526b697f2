"""The data of a trained imitation model: what is saved, loaded and migrated."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from quillprint.imitation.copy_guard import CopyGuard
from quillprint.imitation.generators.ngrams import ContextIndex
from quillprint.imitation.settings import MARKOV, PARSED_MODELS
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.runtime.arrays import Ints
from quillprint.runtime.messages import Notice


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ImitatorState:
    """The settings and training data of an ``Imitator``.

    Attributes:
        author_indices: For each document, the index of its author in ``author_names``.
        blend: The fraction of each selected author, or None if all sentences have equal weight.
        source: The name and SHA-256 of the texts.
        context_index: A Markov model's sorted contexts, if they were loaded from a file.
        has_incidental_labels: ``author_names`` are merely file names, and not several writers.
        aliases: Maps senders' phone numbers and addresses to ``author_names``. Never saved.
    """

    model: str
    order: int
    corpus: TrainingCorpus
    guard: CopyGuard
    author_names: tuple[str, ...]
    author_indices: Ints
    blend: Mapping[str, float] | None
    keep_private: bool
    source: Mapping[str, str]
    notices: tuple[Notice, ...] = ()
    context_index: ContextIndex | None = None
    has_incidental_labels: bool = False
    aliases: Mapping[str, str] = field(default_factory=dict)

    def supports_model(self, model: str) -> bool:
        """Return whether the corpus has the tags or parses that the generator ``model`` needs."""
        syntax = self.corpus.syntax
        return model == MARKOV or bool(syntax and (syntax.parse or model not in PARSED_MODELS))
