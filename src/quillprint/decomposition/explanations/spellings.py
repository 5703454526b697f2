"""Words that a document spells in several ways, such as e-mail and email, or colour and color."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from quillprint.decomposition.document.segments import SegmentedDocument
from quillprint.features.counting import factorize
from quillprint.text.tokens import tokenize

# (pattern, replacement) pairs that turn a British spelling into an American one.
_RULES = (
    (r"(?<=\w{3})our(?=(s|ed|ing|able|ably|ite|ites|al|ful|er|ers|hood)?$)", "or"),
    (r"(?<=\w{3}[iy])s(?=(e|es|ed|er|ers|ing|ation|ations)$)", "z"),
    (r"(?<=cent|heat|.met|.lit|.fib)re(?=s?$)", "er"),
    (r"(?<=vel|del|bel|cel|uel|nal|tal|sel)l(?=(ed|ing|er|ers|or|ors)$)", ""),
    (r"(?<=defen|offen|licen)c(?=es?$)", "s"),
    (r"(?<=ward)s$", ""),
)
_ANY_RULE = re.compile("|".join(f"(?P<rule{i}>{rule[0]})" for i, rule in enumerate(_RULES)))
_IRREGULAR_VARIANTS = {
    **{"whilst": "while", "amongst": "among", "amidst": "amid", "okay": "ok", "grey": "gray"},
    **{"learnt": "learned", "spelt": "spelled", "programme": "program", "advisor": "adviser"},
    **{"judgement": "judgment", "sceptical": "skeptical", "ageing": "aging", "%": "percent"},
}
# Without its hyphen or its last letter, each of these is a different word.
_EXCEPTIONS = re.compile(
    r"re-(sign|cover|creat|form|sent|sort|press)|(re|a|ste|co|ed|ho)?wards$|co-op$"
)


class SpellingVariants(NamedTuple):
    """The ``counts`` (n_rows, n_spellings), and for each word the columns of its spellings."""

    spellings: list[str]
    counts: csr_array
    groups: list[list[int]]


def count_spelling_variants(document: SegmentedDocument) -> SpellingVariants:
    """Count, outside quotations, each spelling of the words that have more than one."""
    tokens = tokenize(document.tokens.texts, compounds=True)  # a hyphenated word is one token
    token_indices = np.searchsorted(document.tokens.starts, tokens.starts)
    word_ids, first_positions = factorize(tokens.folded_hashes)
    words = [word.lower() for word in tokens.get_token_texts(first_positions)]
    ids_by_form = defaultdict(list)
    for word_id, word in enumerate(words):
        ids_by_form[_normalize_spelling(word)].append(word_id)
    groups = [ids for form, ids in ids_by_form.items() if form and len(ids) > 1]
    variant_ids = [word_id for group in groups for word_id in group]
    word_columns = np.full(len(words), -1)
    word_columns[variant_ids] = np.arange(len(variant_ids))
    rows, columns = document.token_rows[token_indices], word_columns[word_ids]
    mask = (rows >= 0) & (columns >= 0) & ~document.is_quoted[token_indices]
    entries = np.ones(mask.sum(), dtype=np.int32), (rows[mask], columns[mask])
    return SpellingVariants(
        [words[word_id] for word_id in variant_ids],
        csr_array(entries, shape=(document.row_count, len(variant_ids))),
        [word_columns[group].tolist() for group in groups],
    )


def _normalize_spelling(word: str) -> str:
    if word in _IRREGULAR_VARIANTS or _EXCEPTIONS.match(word) or not word[0].isalpha():
        return _IRREGULAR_VARIANTS.get(word, word)
    return _ANY_RULE.sub(_get_replacement, word.replace("-", ""))


def _get_replacement(match: re.Match[str]) -> str:
    return _RULES[int(str(match.lastgroup).removeprefix("rule"))][1]
