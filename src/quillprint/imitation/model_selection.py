"""The choice of a generator when the user names none."""

import numpy as np

from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.imitation.training_corpus.lexicon import WORD
from quillprint.runtime.messages import Message, OptionRef
from quillprint.text.syntax.pipelines import has_parser

_MIN_GRAFT_WORDS = 2000  # with fewer, hardly any two spans share a signature


def find_markov_reason(
    corpus: TrainingCorpus, language: str | None, is_chat: list[bool]
) -> str | None:
    """Return the reason to use Markov and not graft, if any. ``is_chat`` is by document."""
    word_counts = corpus.word_counts
    ends_in_word = corpus.lexicon.has_flag(WORD)[corpus.token_ids[corpus.boundaries[1:] - 1]]
    if 2 * word_counts[np.array(is_chat)[corpus.document_indices]].sum() > word_counts.sum():
        return "The source is chat, which parsers misread"
    if language is not None and not has_parser(language):
        return f"There is no parser for the source's language ({language})"
    if word_counts.sum() < _MIN_GRAFT_WORDS:
        return f"The source has fewer than {_MIN_GRAFT_WORDS:,} words, too few for the graft model"
    if 2 * word_counts[ends_in_word].sum() > word_counts.sum():
        return "The source is mostly lines without full stops, which parsers misread"
    if language is None:
        return Message(t"The source's language is unclear (see {OptionRef('language')})")
    return None
