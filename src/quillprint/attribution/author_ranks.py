"""The rank of a writer among candidates, to measure how much a rewritten text resembles theirs.

The search for edits never consults these attributors. Two need only the writer's texts, and rank
them among the writers of the background corpus. With ``others``, the default method is added.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from quillprint.corpus.documents import Corpus
from quillprint.features.background import load_writer_counts
from quillprint.runtime.tables import Row
from quillprint.text.invisible import remove_invisible
from quillprint.text.tokens import tokenize
lazy from quillprint.attribution.attributor import Attributor, fit_attributor
lazy from quillprint.scoring.classifiers.delta import DebiasedCosineDelta, fit_debiased_cosine_delta
lazy from quillprint.scoring.settings import MethodSettings

MIN_WORDS = 100  # below this, ranks among the background writers are noise
_WRITER_LABEL = "\0writer"
_STYLE_AND_SUBJECT, _STYLE_FEATURES = "style and subject", "common words"


@dataclass(frozen=True)
class AuthorRank:
    """The writer's position among the candidates of one attributor.

    Attributes:
        attributor: The attributor's name.
        rank: The writer's rank, from 1.
        candidates: The number of candidates, including the writer.
        probability: The writer's probability, which only the default method gives.
        score: The writer's lead over the best other candidate, so positive for rank 1. It is in
            log odds for the default method, and else in standard deviations of the others' scores.
        reads: What the attributor's features depend on: ``style``, or ``style and subject``.
    """

    attributor: str
    rank: int
    candidates: int
    probability: float | None = None
    score: float = 0.0
    reads: str = _STYLE_AND_SUBJECT


class AuthorRanker:
    """Fitted once on the writer's texts (``mine``), to rank any number of drafts."""

    def __init__(self, mine: Corpus, others: Corpus | None, seed: int) -> None:
        self._writer_corpus, self._other_corpus, self._seed = mine, others, seed

    def rank_author(self, texts: Sequence[str]) -> list[tuple[AuthorRank, ...]]:
        """Return each text's ranks, from the attributors for which it is long enough."""
        ranks: list[list[AuthorRank]] = [[] for _ in texts]
        if self._attributor:
            label = self._attributor.authors.index(_WRITER_LABEL)
            for index, row in enumerate(self._attributor.predict_proba(texts)):
                rank, probability = 1 + int((row > row[label]).sum()), float(row[label])
                log_row = np.log(np.maximum(row, np.finfo(float).tiny))
                lead = float(log_row[label] - np.delete(log_row, label).max())
                ranks[index].append(
                    AuthorRank("Quillprint's attributor", rank, len(row), probability, lead)
                )
        tokens = tokenize([remove_invisible(text) for text in texts])
        for name, scorer in self._background_scorers.items():
            scores = scorer.decision_function(load_writer_counts()[name].count_features(tokens))
            for index in np.flatnonzero(tokens.count_words() >= MIN_WORDS).tolist():
                own, others = scores[index, 0], scores[index, 1:]
                ranks[index].append(
                    AuthorRank(
                        f"Cosine Delta on {name}",
                        rank=1 + int((others > own).sum()),
                        candidates=scores.shape[1],
                        score=float((own - others.max()) / (others.std() or 1)),
                        reads="style" if name == _STYLE_FEATURES else _STYLE_AND_SUBJECT,
                    )
                )
        return [tuple(text_ranks) for text_ranks in ranks]

    @cached_property
    def _background_scorers(self) -> dict[str, DebiasedCosineDelta]:
        """A scorer for each feature set of the background. Author 0 is the writer."""
        tokens = tokenize([remove_invisible("\n\n".join(self._writer_corpus.texts))])
        return {
            name: fit_debiased_cosine_delta(
                np.vstack([background.count_features(tokens), background.counts]), slice(1, None)
            )
            for name, background in load_writer_counts().items()
        }

    @cached_property
    def _attributor(self) -> Attributor | None:
        if self._other_corpus is None:
            return None
        documents = (
            *(replace(text, author=_WRITER_LABEL) for text in self._writer_corpus.documents),
            *(
                replace(text, id=f"others/{text.id}", author=text.author or "others")
                for text in self._other_corpus.documents
            ),
        )
        return fit_attributor(Corpus("known", documents), MethodSettings(), self._seed)


def build_rank_columns(before: Sequence[AuthorRank], after: Sequence[AuthorRank]) -> Row:
    """Return the first attributor's ranks as table columns, which are None if there are none."""
    return {
        "rank_before": before[0].rank if before else None,
        "rank_after": after[0].rank if after else None,
        "candidates": after[0].candidates if after else None,
        "attributor": after[0].attributor if after else None,
    }
