"""Penn Treebank attachment rules: which phrases a word projects, and where dependents attach.

A word's projections are ordered by level. In "that he will not sing it", ``sing`` heads "sing it"
at CORE, "will not sing it" at FIRST_AUXILIARY, "he will not sing it" at CLAUSE and the whole at
SUBORDINATED. Later rules override earlier ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from quillprint.runtime.arrays import Bools, Ints
from quillprint.text.syntax.labels import PHRASES, TAGS, match_labels

CORE, MODIFIED, FIRST_AUXILIARY = range(3)
LAST_AUXILIARY, COORDINATED, CLAUSE, COORDINATED_CLAUSES, SUBORDINATED = range(4, 9)
NO_PHRASE = -1

_FINITE_TAGS = "VBD VBP VBZ MD"
_SUBJECT_LABELS = "nsubj nsubjpass csubj csubjpass expl"
_PREMODIFIER_LABELS = "amod compound nummod nmod det predet quantmod"
_TAGS_BY_PHRASE = {
    "VP": "VB VBD VBG VBN VBP VBZ MD",
    "ADJP": "JJ JJR JJS AFX",
    "ADVP": "RB RBR RBS WRB RP",
    "PP": "IN TO",
    "INTJ": "UH",
    "X": ". , : `` '' ( ) HYPH NFP",
}


@dataclass(frozen=True)
class Dependencies:
    """Dependency parses without punctuation. Every array and mask is (n_words,)."""

    tags: Ints
    heads: Ints
    labels: Ints
    label_names: Sequence[str]

    def has_tag(self, names: str) -> Bools:
        return match_labels(self.tags, TAGS, names)

    def has_label(self, names: str) -> Bools:
        return match_labels(self.labels, self.label_names, names)

    def has_dependent(self, is_dependent: Bools) -> Bools:
        """Return whether each word is the head of a word in the mask ``is_dependent``."""
        is_head = np.zeros(len(self.heads), dtype=bool)
        is_head[self.heads[is_dependent & ~self.is_root]] = True
        return is_head

    def flatten_coordination(self) -> Dependencies:
        """Return a copy with every conjunct and conjunction attached to the first conjunct."""
        heads, is_conjunct = self.heads.copy(), self.has_label("conj") & ~self.is_root
        # In "it rained, so we left" the parser attaches "so" to "rained", and that to "left".
        links_clauses = self.has_label("cc") & ~self.is_left
        links_clauses &= ~self.has_dependent(is_conjunct)[heads]
        links_clauses &= (self.has_label("ccomp") & self.is_left)[heads]
        heads[links_clauses] = heads[heads[links_clauses]]
        pending = np.flatnonzero(self.has_label("conj cc") & ~self.is_left)
        while len(pending := pending[is_conjunct[heads[pending]]]):
            heads[pending] = heads[heads[pending]]
        return replace(self, heads=heads)

    @cached_property
    def is_root(self) -> Bools:
        return self.heads == np.arange(len(self.heads))

    @cached_property
    def is_left(self) -> Bools:
        """Whether each word precedes its head."""
        return self.heads > np.arange(len(self.heads))

    @cached_property
    def is_leaf(self) -> Bools:
        return ~self.has_dependent(~self.is_root)

    @cached_property
    def is_verb(self) -> Bools:
        in_noun_phrase = self.has_label("amod compound nmod") & self.is_left
        return self.has_tag(_TAGS_BY_PHRASE["VP"]) & ~in_noun_phrase & ~self.has_label("prep")

    @cached_property
    def has_subject(self) -> Bools:
        return self.has_dependent(self.has_label(_SUBJECT_LABELS))

    @cached_property
    def has_auxiliary(self) -> Bools:
        return self.has_dependent(self.has_label("aux auxpass"))

    @cached_property
    def is_finite(self) -> Bools:
        has_finite_tag = self.has_tag(_FINITE_TAGS)
        return has_finite_tag | self.has_dependent(has_finite_tag & self.has_label("aux auxpass"))

    @cached_property
    def is_wh(self) -> Bools:
        """Whether each word heads a phrase such as "who", "how much" or "in whose house"."""
        is_wh_phrase = self.has_tag("WDT WP WP$ WRB")
        for relations in ("advmod", "det poss amod", "pobj"):
            is_wh_phrase |= (
                self.has_dependent(is_wh_phrase & self.has_label(relations)) & ~self.is_verb
            )
        return is_wh_phrase

    @cached_property
    def is_fronted(self) -> Bools:
        return self.is_wh & self.is_left & self.is_verb[self.heads]

    @cached_property
    def has_subordinator(self) -> Bools:
        return self.has_dependent(self.is_fronted | self.has_label("mark"))

    @cached_property
    def is_bare_conjunct(self) -> Bools:
        """Whether each word is in a list of single words, which the treebank leaves flat."""
        is_conjunct = self.has_label("conj")
        is_modified = self.has_dependent(~self.is_left & ~self.has_label("conj cc case"))
        is_flat = ~self.has_dependent(is_conjunct & ~self.is_leaf) & ~is_modified & ~self.is_verb
        return is_conjunct & is_flat[self.heads]


def assign_levels(parse: Dependencies) -> Ints:
    """Return the level of its head's projection at which each word attaches."""
    heads, is_left = parse.heads, parse.is_left
    has_verb_head = parse.is_verb[heads]
    levels = np.full(len(heads), CORE, dtype=np.int32)
    levels[~is_left & (_assign_core_labels(parse) == PHRASES.index("NP"))[heads]] = MODIFIED
    levels[parse.has_label("case") | (parse.has_label("nummod") & parse.is_leaf)] = CORE
    levels[has_verb_head & is_left] = CLAUSE
    is_auxiliary = parse.has_label("aux auxpass") & is_left
    first_auxiliary = np.full(len(heads), len(heads))
    np.minimum.at(first_auxiliary, heads[is_auxiliary], np.flatnonzero(is_auxiliary))
    levels[is_left & (np.arange(len(heads)) >= first_auxiliary[heads])] = FIRST_AUXILIARY
    levels[parse.has_label(_SUBJECT_LABELS)] = CLAUSE
    has_complement = parse.has_dependent(~is_left & ~parse.has_label(_SUBJECT_LABELS))
    is_paratactic = parse.has_label("ccomp") & is_left & parse.has_subject & has_complement[heads]
    levels[is_paratactic] = COORDINATED_CLAUSES
    # "a chance to help" is one flat noun phrase.
    levels[parse.has_label("acl") & parse.has_dependent(parse.has_tag("TO") & is_auxiliary)] = CORE
    _assign_conjunct_levels(parse, levels)
    follows_clause = parse.has_dependent(is_left & (levels == COORDINATED_CLAUSES))[heads]
    levels[parse.has_label("cc") & is_left & follows_clause] = COORDINATED_CLAUSES
    levels[parse.is_fronted | (parse.has_label("mark") & is_left)] = SUBORDINATED
    return levels


def _assign_conjunct_levels(parse: Dependencies, levels: Ints) -> None:
    is_conjunct, heads = parse.has_label("conj") & ~parse.is_left, parse.heads
    levels[is_conjunct] = COORDINATED
    levels[is_conjunct & parse.is_verb & ~parse.is_finite & ~parse.has_auxiliary] = MODIFIED
    levels[is_conjunct & parse.has_subject] = COORDINATED_CLAUSES
    levels[is_conjunct & parse.is_bare_conjunct] = CORE
    conjuncts = np.flatnonzero(is_conjunct)
    conjunctions = np.flatnonzero(parse.has_label("cc") & ~parse.is_left)
    if len(conjuncts):
        # A conjunction attaches at the level of its head's next conjunct.
        sort_keys = np.sort(heads[conjuncts] << 32 | conjuncts)
        positions = np.searchsorted(sort_keys, heads[conjunctions] << 32 | conjunctions)
        next_conjuncts = sort_keys[np.minimum(positions, len(sort_keys) - 1)] & 0xFFFFFFFF
        has_same_head = heads[next_conjuncts] == heads[conjunctions]
        levels[conjunctions[has_same_head]] = levels[next_conjuncts[has_same_head]]


def compute_required_levels(parse: Dependencies) -> Ints:
    """Return, for each word, a bit mask of the levels that it projects even with no dependent."""
    is_subjectless = parse.has_label("conj aux auxpass")
    is_subjectless |= parse.has_label("acl") & ~parse.has_auxiliary
    heads_clause = parse.is_verb & (~is_subjectless | parse.has_subordinator)
    is_complement = parse.has_label("ccomp") & ~parse.is_left & parse.is_finite
    heads_subordinate_clause = parse.is_verb & (is_complement | parse.has_label("relcl"))
    masks = 1 << CORE | heads_clause << CLAUSE | heads_subordinate_clause << SUBORDINATED
    return masks.astype(np.int32)


def assign_phrase_labels(parse: Dependencies, phrase_heads: Ints, phrase_levels: Ints) -> Ints:
    """Return the label of each phrase, given by its head and level, or ``NO_PHRASE``."""
    core_labels = _assign_core_labels(parse)
    for label, wh_label in (("NP", "WHNP"), ("ADVP", "WHADVP"), ("ADJP", "WHADJP"), ("PP", "WHPP")):
        core_labels[parse.is_wh & (core_labels == PHRASES.index(label))] = PHRASES.index(wh_label)
    core_labels[_find_non_projecting_words(parse) & ~parse.is_root] = NO_PHRASE
    clause_labels = np.full(len(core_labels), PHRASES.index("S"))
    subordinate_labels = np.full(len(core_labels), PHRASES.index("SBAR"))
    is_subject = parse.has_label("nsubj nsubjpass")
    first_subject = np.full(len(core_labels), -1)
    first_subject[parse.heads[is_subject]] = np.flatnonzero(is_subject)
    precedes_subject = np.arange(len(core_labels)) < first_subject[parse.heads]
    has_late_subject = parse.has_dependent(is_subject & ~parse.is_left) & parse.is_verb
    clause_labels[has_late_subject] = PHRASES.index("SINV")
    is_finite_auxiliary = parse.has_label("aux auxpass") & parse.is_finite
    is_inverted = parse.has_dependent(is_finite_auxiliary & precedes_subject)
    is_wh_question = parse.has_dependent(parse.is_fronted) & parse.is_finite
    is_wh_question &= is_inverted | parse.is_root
    clause_labels[is_inverted | is_wh_question] = PHRASES.index("SQ")
    subordinate_labels[is_wh_question] = PHRASES.index("SBARQ")
    labels = np.stack([core_labels, clause_labels, subordinate_labels])
    return labels[np.digitize(phrase_levels, [CLAUSE, SUBORDINATED]), phrase_heads]


def _assign_core_labels(parse: Dependencies) -> Ints:
    phrase_by_tag = {
        tag: phrase for phrase, tags in _TAGS_BY_PHRASE.items() for tag in tags.split()
    }
    labels = np.array([PHRASES.index(phrase_by_tag.get(tag, "NP")) for tag in TAGS])[parse.tags]
    is_nominal = parse.has_label("nsubj nsubjpass dobj pobj") & ~parse.is_verb
    is_premodifier = parse.has_label(_PREMODIFIER_LABELS) & parse.is_left
    rules = (
        ("ADVP", parse.has_label("advmod") & ~parse.is_verb),
        ("ADJP", parse.has_label("amod acomp") & ~parse.is_verb),
        ("NP", is_nominal | parse.has_label("expl")),
        ("QP", parse.has_label("nummod") & is_premodifier),
        ("PP", parse.has_label("prep agent")),
        ("PRT", parse.has_label("prt")),
    )
    for name, is_match in rules:
        labels[is_match] = PHRASES.index(name)
    return labels


def _find_non_projecting_words(parse: Dependencies) -> Bools:
    has_verb_head = parse.is_verb[parse.heads]
    is_function_word = parse.has_label("aux auxpass mark cc preconj case neg") & ~parse.is_wh
    is_premodifier = parse.has_label(f"{_PREMODIFIER_LABELS} advmod")
    is_premodifier &= parse.is_left & ~has_verb_head
    is_pronoun = parse.has_tag("PRP$ WP$")
    is_flat = parse.is_bare_conjunct | (parse.has_label("intj") & parse.has_tag("UH")[parse.heads])
    is_single_word = parse.is_leaf & (is_function_word | is_premodifier | is_pronoun | is_flat)
    return is_single_word | parse.has_label("compound nmod")
