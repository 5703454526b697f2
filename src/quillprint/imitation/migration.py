"""Redaction, on loading, of a model that was saved with weaker privacy rules."""

from dataclasses import replace

import numpy as np

from quillprint.imitation.privacy.redaction import find_private_spans, format_counts
from quillprint.imitation.privacy.senders import assign_aliases, format_alias_notices, mask_contacts
from quillprint.imitation.state import ImitatorState
from quillprint.imitation.training_corpus.corpus import TrainingCorpus
from quillprint.imitation.training_corpus.lexicon import (
    BOUNDARY,
    CLOSER,
    JOINS_LEFT,
    JOINS_RIGHT,
    OPENER,
    SILENT,
    Lexicon,
    concatenate_lexicons,
)
from quillprint.runtime.arrays import Ints, compute_offsets
from quillprint.runtime.messages import Notice
from quillprint.text.alphabet import encode_code_points


def redact_state(state: ImitatorState) -> ImitatorState:
    """Return ``state`` with aliased senders and with private tokens made silent.

    Tokens are replaced, not deleted, so that tags and parse trees stay aligned with them.
    """
    aliases = assign_aliases(state.author_names[index] for index in state.author_indices.tolist())
    source_name = mask_contacts(state.source["name"], aliases)
    corpus, context_index = state.corpus, state.context_index
    text, token_ends = _render_text(corpus)
    spans = find_private_spans([text], [corpus.is_mostly_posts]).get(0, [])
    notices = format_alias_notices(aliases)
    if spans:
        token_ids = corpus.token_ids.copy()
        for start, end, _ in spans:
            first, last = np.searchsorted(token_ends, [start, end - 1], side="right")
            token_ids[first : last + 1] = len(corpus.lexicon)
        token_ids[corpus.boundaries] = BOUNDARY
        silent_entry = Lexicon(
            encode_code_points("_"),
            compute_offsets([1]),
            np.full(1, SILENT, np.uint8),
            np.zeros(1, np.uint32),
        )
        lexicon = concatenate_lexicons([corpus.lexicon, silent_entry])
        corpus = replace(corpus, lexicon=lexicon, token_ids=token_ids).drop_unused_tokens()
        context_index = None
        message = f"Private values were removed from the loaded model: {format_counts(spans)}."
        notices.append(Notice("private_values_removed", message))
    if notices or source_name != state.source["name"]:
        message = "The model file still holds private values. Train again before sharing it."
        notices.append(Notice("model_file_not_redacted", message))
    blend = state.blend and {
        aliases.get(name, name): fraction for name, fraction in state.blend.items()
    }
    return replace(
        state,
        corpus=corpus,
        context_index=context_index,
        author_names=tuple(aliases.get(name, name) for name in state.author_names),
        aliases=aliases,
        blend=blend,
        source={**state.source, "name": source_name},
        notices=tuple(notices),
    )


def _render_text(corpus: TrainingCorpus) -> tuple[str, Ints]:
    """Return the text of ``corpus``, one sentence a line, and each token's end offset in it."""
    lexicon, token_ids = corpus.lexicon, corpus.token_ids
    token_texts = ["\n", *lexicon.token_texts[1:]]
    joins_left = lexicon.has_flag(JOINS_LEFT | CLOSER | SILENT)[token_ids]
    joins_right = lexicon.has_flag(JOINS_RIGHT | OPENER | SILENT)[token_ids]
    has_space = ~(joins_left | np.roll(joins_right, 1))
    variants = np.array(
        [token_texts, [f" {token_text}" for token_text in token_texts]], dtype=object
    )
    lengths = np.array([len(token_text) for token_text in token_texts])[token_ids] + has_space
    return "".join(variants[has_space.astype(np.intp), token_ids].tolist()), np.cumsum(lengths)
