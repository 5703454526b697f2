"""English lemmas, by the rules and exception tables of the spaCy pipeline that tags the texts."""

from functools import cache
from typing import Any

import numpy as np
lazy import spacy
lazy from spacy.tokens import Doc

from quillprint.models.spacy_import import import_spacy
from quillprint.runtime.arrays import Ints
from quillprint.runtime.errors import OptionError
from quillprint.text.annotation import Annotation
from quillprint.text.syntax.pipelines import build_damaged_error, fetch_pipeline

_UNUSED_COMPONENTS = ("tok2vec", "tagger", "parser", "senter", "ner")
# The stems that splitting "can't", "won't" and "shan't" leaves, which are modals by their tag.
_MODAL_STEMS = {"ca": "can", "wo": "will", "sha": "shall"}


def lemmatize_tokens(tagged: Annotation) -> tuple[list[str], Ints]:
    """Return the distinct lemmas, in lower case, and each token's index among them."""
    if tagged.language != "en":
        raise OptionError(
            f"Lemmas are available for English only, and the language is {tagged.language!r}. "
            "Count words instead."
        )
    tag_count = len(tagged.tag_names)
    pairs, pair_indices = np.unique(
        tagged.words.astype(np.int64) * tag_count + tagged.tags, return_inverse=True
    )
    lemma_ids: dict[str, int] = {}
    pair_lemmas = [
        lemma_ids.setdefault(
            _lemmatize_word(tagged.vocabulary[word], tagged.tag_names[tag]), len(lemma_ids)
        )
        for word, tag in (divmod(pair, tag_count) for pair in pairs.tolist())
    ]
    return list(lemma_ids), np.array(pair_lemmas, dtype=np.int32)[pair_indices]


def _lemmatize_word(word: str, tag: str) -> str:
    word = word.lower().replace("’", "'").encode(errors="replace").decode()
    if tag == "MD" and word in _MODAL_STEMS:
        return _MODAL_STEMS[word]
    nlp = _load_lemmatizer()  # its rules replace the part of speech X, for the tags that they know
    return nlp(Doc(nlp.vocab, words=[word], tags=[tag], pos=["X"]))[0].lemma_.lower() or word


@cache
def _load_lemmatizer() -> Any:
    import_spacy()  # must precede the first use of the lazy imports
    directory = fetch_pipeline("en").directory
    try:
        return spacy.load(directory, exclude=_UNUSED_COMPONENTS)
    except (OSError, ValueError) as error:
        raise build_damaged_error("en", directory) from error
