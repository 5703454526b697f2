"""Head-percolation rules, which derive dependencies from given phrase-structure trees."""

from quillprint.text.brackets import Tree
from quillprint.text.syntax.labels import LABELS, PART_BY_TAG

_VERBS = "VB VBD VBG VBN VBP VBZ MD"
_NOUNS = "NN NNS NNP NNPS NX NML PRP"
# For each label, the child categories to search in order. As in the parser's output, the main
# verb heads a clause, not its auxiliary or conjunction. A "<" searches from the right.
_HEAD_SEARCHES = {
    "S SINV SQ SBAR SBARQ RRC": ("VP", "S SINV SQ SBAR", _VERBS),
    "VP": ("VP", _VERBS),
    "NP NX NML NAC WHNP": (f"< {_NOUNS}", "NP WHNP", "< CD QP JJ JJR JJS ADJP"),
    "PP WHPP": ("IN TO VBG VBN RP", "PP"),
    "ADJP WHADJP": ("JJ JJR JJS VBN VBG ADJP",),
    "ADVP WHADVP": ("< RB RBR RBS WRB ADVP",),
    "QP": ("< CD",),
}
_HEAD_RULES = {
    label: [set(categories.split()) for categories in searches]
    for labels, searches in _HEAD_SEARCHES.items()
    for label in labels.split()
}
# The phrase (* is any), a child of it that is not its head, and that child's relation to the head.
_RELATIONS = {
    (parent, child): LABELS.index(relation)
    for parents, children, relation in (
        ("S SINV SQ", "NP", "nsubj"),
        ("VP SINV SQ", f"{_VERBS} TO", "aux"),
        ("VP", "NP", "dobj"),
        ("VP", "ADJP", "acomp"),
        ("VP", "S", "xcomp"),
        ("VP", "SBAR", "ccomp"),
        ("VP NP S", "CC", "cc"),
        ("VP", "VP", "conj"),
        ("S", "S", "conj"),
        ("S", "SBAR", "advcl"),
        ("SBAR", "IN", "mark"),
        ("PP WHPP", "NP WHNP", "pobj"),
        ("PP", "S SBAR", "pcomp"),
        ("NP", "SBAR", "relcl"),
        ("NP", "VP S", "acl"),
        ("NP", "NP", "appos"),
        ("NP", _NOUNS, "compound"),
        ("*", "DT WDT", "det"),
        ("*", "PRP$ WP$", "poss"),
        ("*", "POS", "case"),
        ("*", "JJ JJR JJS ADJP", "amod"),
        ("*", "CD QP", "nummod"),
        ("*", "RB RBR RBS ADVP WHADVP", "advmod"),
        ("*", "PP", "prep"),
        ("*", "PRT", "prt"),
        ("*", "INTJ", "intj"),
        ("*", ". , : `` '' ( ) HYPH NFP", "punct"),
    )
    for parent in parents.split()
    for child in children.split()
}
_ROOT, _UNKNOWN = LABELS.index("ROOT"), LABELS.index("dep")

Child = tuple[str, int]  # a tag or label, and its head word


def find_heads(tree: Tree) -> tuple[list[int], list[int], list[int]]:
    """Return each phrase's head word, and each word's head and relation. A root heads itself."""
    word_heads, relations = list(range(len(tree.leaves))), [_ROOT] * len(tree.leaves)
    phrase_heads = []
    # At each word, the largest finished node that starts there, and where that node ends.
    nodes = [((leaf.tag, position), position + 1) for position, leaf in enumerate(tree.leaves)]
    for label, start, end in reversed(tree.phrases):
        children, position = [], start
        while position < end:
            child, position = nodes[position]
            children.append(child)
        head = _select_head(label, children)
        for name, word in children:
            if word != head:
                default_relation = _RELATIONS.get(("*", name), _UNKNOWN)
                word_heads[word] = head
                relations[word] = _RELATIONS.get((label, name), default_relation)
        nodes[start] = (label, head), end
        phrase_heads.append(head)
    return phrase_heads[::-1], word_heads, relations


def _select_head(label: str, children: list[Child]) -> int:
    for categories in _HEAD_RULES.get(label, ()):
        for name, word in reversed(children) if "<" in categories else children:
            if name in categories:
                return word
    words = (word for name, word in children if PART_BY_TAG.get(name) != "PUNCT")
    return next(words, children[0][1])
