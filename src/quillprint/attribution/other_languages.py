"""Questioned texts that are not in the language of the known texts."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from quillprint.attribution.function_word_profile import FunctionWordProfile
from quillprint.corpus.documents import format_names
from quillprint.runtime.arrays import Bools, Ints
from quillprint.runtime.messages import Notice
from quillprint.text.languages import MAX_FOREIGN_RATE_RATIO, differs_in_language
from quillprint.text.tokens import Tokens

_REFERENCE_WORD_COUNT = 2000


def find_foreign_texts(
    profile: FunctionWordProfile, tokens: Tokens, counts: csr_array, leaders: Ints
) -> Bools:
    """Return which texts are in another language than the known texts of their ``leaders``.

    A saved model holds no text, so the language is that of the function words in ``profile``.
    ``counts`` are the texts' counts of its features.
    """
    columns = np.flatnonzero([name.isalpha() for name in profile.feature_names])
    words = [profile.feature_names[column].lower() for column in columns]
    rates = profile.counts[:, columns] / np.maximum(profile.word_counts, 1)[:, None]
    expected_counts = rates.sum(axis=1)[leaders] * tokens.count_words()
    is_foreign: Bools = counts[:, columns].sum(axis=1) < MAX_FOREIGN_RATE_RATIO * expected_counts
    for leader in np.unique(leaders[is_foreign]):
        word_counts = np.round(rates[leader] * _REFERENCE_WORD_COUNT).astype(int).tolist()
        reference = +Counter(dict(zip(words, word_counts, strict=True)))
        reference[""] = max(_REFERENCE_WORD_COUNT - reference.total(), 0)
        for index in np.flatnonzero(is_foreign & (leaders == leader)).tolist():
            is_foreign[index] = differs_in_language(tokens.texts[index], reference)
    return is_foreign


def create_language_notices(foreign_ids: Iterable[str]) -> list[Notice]:
    """Return a notice that lists ``foreign_ids``, if there are any."""
    ids = list(foreign_ids)
    message = (
        f"These questioned texts are not in the language of the known texts: {format_names(ids)}. "
        "Style cannot be compared across languages, so their verdict is uncertain."
    )
    return [Notice("questioned_language_differs", message)] if ids else []
