"""Conversion of other annotation schemes to the English one, so that one rule set finds phrases.

The German pipeline follows the TIGER treebank, and the others follow Universal Dependencies.
"""

from collections.abc import Sequence

import numpy as np

from quillprint.runtime.arrays import Ints
from quillprint.text.syntax.labels import LABELS, PART_BY_TAG, PARTS_OF_SPEECH, TAGS, match_labels

_SOURCE_LABELS = {
    "nsubj": "sb ep",
    "dobj": "obj oa og",
    "dative": "iobj da",
    "npadvmod": "obl",
    "appos": "nmod ag app",
    "compound": "flat fixed pnc",
    "aux": "cop pm",
    "attr": "pd",
    "advmod": "mo",
    "prep": "mnr op pg sbp",
    "mark": "cp",
    "neg": "ng",
    "cc": "cd ju",
    "conj": "cj",
    "relcl": "rc acl:relcl",
    "xcomp": "oc",
    "prt": "svp",
    "intj": "discourse dm",
}
_ENGLISH_LABELS = {
    source_label: english_label
    for english_label, source_labels in _SOURCE_LABELS.items()
    for source_label in source_labels.split()
}
# TIGER has one label, nk, for the parts of a noun phrase, and one, mo, for all modifiers.
_PART_SPECIFIC_LABELS = (
    ("nk", "NOUN PROPN PRON", "pobj"),
    ("nk", "DET", "det"),
    ("nk", "ADJ", "amod"),
    ("nk", "NUM", "nummod"),
    ("mo", "ADP", "prep"),
    ("mo", "VERB AUX", "advcl"),
)


def convert_to_english_scheme(
    parts: Ints, heads: Ints, labels: Ints, names: Sequence[str]
) -> tuple[Ints, Ints, Ints]:
    """Return the closest Penn Treebank tags, heads and English dependency labels."""
    tag_by_part = {part: tag for tag, part in reversed(PART_BY_TAG.items())} | {"VERB": "VBZ"}
    tags = np.array([TAGS.index(tag_by_part.get(part, "IN")) for part in PARTS_OF_SPEECH])[parts]
    english_labels = np.array([_get_english_label(name) for name in names], dtype=np.uint8)[labels]
    for source_label, part_names, english_label in _PART_SPECIFIC_LABELS:
        is_match = match_labels(labels, names, source_label)
        is_match &= match_labels(parts, PARTS_OF_SPEECH, part_names)
        english_labels[is_match] = LABELS.index(english_label)
    # Universal Dependencies attach a preposition to its noun; the Penn Treebank makes it the head.
    heads, indices = heads.copy(), np.arange(len(heads))
    is_case_marker = match_labels(english_labels, LABELS, "case")
    prepositions = np.flatnonzero(is_case_marker & (heads > indices) & (heads[heads] != heads))
    nouns, first_indices = np.unique(heads[prepositions], return_index=True)
    prepositions = prepositions[first_indices]
    heads[prepositions], heads[nouns] = heads[nouns], prepositions
    english_labels[prepositions], english_labels[nouns] = LABELS.index("prep"), LABELS.index("pobj")
    return tags, heads, english_labels


def _get_english_label(name: str) -> int:
    base_label = name.partition(":")[0]
    label = _ENGLISH_LABELS.get(name) or _ENGLISH_LABELS.get(base_label, base_label)
    return LABELS.index(label if label in LABELS else "dep")
