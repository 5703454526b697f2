"""A trained imitation model of any kind."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from quillprint.imitation.blends import resolve_blend
from quillprint.imitation.generators.candidates import CandidateGenerator
from quillprint.imitation.generators.denil import CombinedModel, build_content_model
from quillprint.imitation.generators.graft.generator import GraftGenerator
from quillprint.imitation.generators.markov import MarkovChain
from quillprint.imitation.sampling.near_copies import NearCopyIndex
from quillprint.imitation.settings import (
    COMBINED,
    CONTENT,
    GRAFT,
    MARKOV,
    MAX_ORDER,
    STRUCTURE,
    Authors,
)
from quillprint.imitation.state import ImitatorState
from quillprint.imitation.storage import save_state
from quillprint.runtime.arrays import Floats
from quillprint.runtime.errors import InputError, OptionError
from quillprint.runtime.files import FilePath
from quillprint.runtime.messages import OptionRef


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Imitator(ImitatorState):
    """A trained model. Pass it to ``imitate``, or ``save`` it."""

    def __repr__(self) -> str:
        return f"<Imitator: {self.model}, {self.word_count:,} words of {self.source['name']}>"

    @cached_property
    def authors(self) -> tuple[str, ...]:
        """The names of the authors whose sentences the model holds."""
        present_indices = np.unique(self.author_indices[self.corpus.document_indices]).tolist()
        return tuple(
            self.author_names[index] for index in present_indices if self.author_names[index]
        )

    @cached_property
    def word_count(self) -> int:
        return int(self.corpus.word_counts.sum())

    @cached_property
    def weights(self) -> Floats | None:
        """Each sentence's probability, such that the authors' tokens follow ``blend``."""
        if self.blend is None or len(self.blend) == 1:
            return None
        author_indices = self.author_indices[self.corpus.document_indices]
        token_counts = np.bincount(
            author_indices, np.diff(self.corpus.boundaries), len(self.author_names)
        )
        fractions = np.array([self.blend.get(name, 0.0) for name in self.author_names])
        weights = np.maximum((fractions / np.maximum(token_counts, 1))[author_indices], 1e-300)
        return weights / weights.sum()

    @cached_property
    def generator(self) -> CandidateGenerator:
        corpus = self.corpus
        if self.model == CONTENT:
            return build_content_model(corpus, self.order, self.weights)
        if self.model in (STRUCTURE, COMBINED):
            order = self.order if self.model == COMBINED else 0
            return CombinedModel(build_content_model(corpus, order, self.weights))
        chain = MarkovChain(
            corpus,
            corpus.token_ids,
            np.arange(len(corpus.lexicon), dtype=np.int32),
            corpus.delimiter_states,
            self.order,
            self.weights,
            self.context_index,
        )
        return GraftGenerator(chain) if self.model == GRAFT else chain

    @cached_property
    def near_copy_index(self) -> NearCopyIndex | None:
        """The index for graft, whose candidates start as source sentences; otherwise None."""
        return NearCopyIndex(self.corpus) if self.model == GRAFT else None

    @property
    def splits_contractions(self) -> bool:
        """Whether the generator may sample ``n't`` or ``'ll`` apart from its host word."""
        syntax = self.corpus.syntax
        return self.model != GRAFT and syntax is not None and syntax.language == "en"

    def with_settings(
        self, *, author: Authors | None = None, model: str | None = None, order: int | None = None
    ) -> Imitator:
        """Return a model of the same texts with other settings, without parsing them again.

        Args:
            author: The authors to keep, with optional weights.
            model: The name of the generator.
            order: Tokens of context.
        """
        imitator = self
        if author is not None:
            imitator = imitator._select_authors(resolve_blend(author, self.authors, self.aliases))
        if order is not None and (order := min(order, MAX_ORDER)) != self.order:
            imitator = replace(imitator, order=order, context_index=None)
        if model is not None and model != self.model:
            if not self.supports_model(model):
                raise OptionError(
                    t"This {self.model} model lacks the tags or trees that the {model} model "
                    t"needs. Give the texts themselves, with {OptionRef('model', model)}."
                )
            imitator = replace(imitator, model=model, context_index=None)
        return imitator

    def save(self, path: FilePath) -> None:
        """Write the model to a file, atomically. The file holds the training text.

        Args:
            path: The file to write, by convention with the suffix ``.quill``.
        """
        chain = self.generator if self.model == MARKOV else None
        context_index = chain.forward.context_index if isinstance(chain, MarkovChain) else None
        authors = set(self.authors)  # the names of excluded authors are not saved
        names = tuple(name if name in authors else "" for name in self.author_names)
        save_state(replace(self, author_names=names, context_index=context_index), path)

    def _select_authors(self, blend: dict[str, float]) -> Imitator:
        if blend == self.blend:
            return self
        is_selected = np.array([name in blend for name in self.author_names])
        sentences = np.flatnonzero(is_selected[self.author_indices[self.corpus.document_indices]])
        if not len(sentences):
            raise InputError(f"There are no words by {', '.join(blend)}. Choose another author.")
        return replace(self, corpus=self.corpus.select(sentences), blend=blend, context_index=None)
