"""The tag and label inventories. The parse cache stores their indices, so the order is fixed."""

from collections.abc import Sequence

import numpy as np

from quillprint.runtime.arrays import Bools, Ints

# Penn's tags as OntoNotes extends them, each with its Universal Dependencies part of speech.
# Brackets are tagged "(" and ")", so that no escape such as -LRB- reaches the output.
_TAGS_BY_PART = {
    "X": "XX ADD FW LS",
    "NOUN": "NN NNS",
    "PROPN": "NNP NNPS",
    "PRON": "PRP PRP$ WP WP$ EX",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "AUX": "MD",
    "ADJ": "JJ JJR JJS AFX",
    "ADV": "RB RBR RBS WRB",
    "DET": "DT PDT WDT",
    "ADP": "IN RP",
    "CCONJ": "CC",
    "SCONJ": "",
    "PART": "TO POS",
    "NUM": "CD",
    "INTJ": "UH",
    "SYM": "SYM $ #",
    "PUNCT": ". , : `` '' ( ) HYPH NFP",
}
PARTS_OF_SPEECH = tuple(_TAGS_BY_PART)
PART_BY_TAG = {tag: part for part, tags in _TAGS_BY_PART.items() for tag in tags.split()}
TAGS = tuple(PART_BY_TAG)
RENAMED_TAGS = {"-LRB-": "(", "-RRB-": ")", "_SP": "XX"}

_LABELS = (
    "dep ROOT acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp compound "
    "conj csubj csubjpass dative det dobj expl intj mark meta neg nmod npadvmod nsubj nsubjpass "
    "nummod oprd parataxis pcomp pobj poss preconj predet prep prt punct quantmod relcl xcomp"
)
LABELS = tuple(_LABELS.split())

_PHRASES = (
    "X S SBAR SBARQ SINV SQ NP VP PP ADJP ADVP PRT QP NML NX NAC WHNP WHPP WHADJP WHADVP "
    "PRN INTJ FRAG UCP CONJP LST RRC"
)
PHRASES = tuple(_PHRASES.split())


def match_labels(label_ids: Ints, names: Sequence[str], requested_names: str) -> Bools:
    """Return whether each ``names[label_id]`` is in the space-separated ``requested_names``."""
    return np.isin(names, requested_names.split())[label_ids]
