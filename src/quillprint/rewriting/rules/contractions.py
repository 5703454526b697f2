"""Contracting and expanding negations and auxiliaries."""

from collections.abc import Iterator

from quillprint.rewriting.drafts import make_word_set
from quillprint.rewriting.edits import Proposal
from quillprint.rewriting.rules.inflection import IRREGULAR_PARTICIPLES
from quillprint.rewriting.rules.syntax import SUBJECT_RELATIONS, Sentence, Word, capitalize_first

_NEGATABLE_AUXILIARIES = "do does did is are was were has have had could would should will can"
_IRREGULAR_NEGATIVES = {"will": "won't", "can": "can't"}
_IRREGULAR_EXPANSIONS = {"wo": "will not", "ca": "cannot"}
_CLITICS_AND_HOSTS = {
    "am": ("'m", "i"),
    "are": ("'re", "we you they"),
    "is": ("'s", "it he she that there"),
    "have": ("'ve", "i we you they"),
    "has": ("'s", "it he she"),
    "will": ("'ll", "i we you they he she"),
    "would": ("'d", "i we you they he she"),
    "had": ("'d", "i we you they he she"),
}
_UNAMBIGUOUS_CLITICS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will"}
_NEGATION_FOCUS_WORDS = make_word_set("only merely just to but a one so without ,")
_HOSTS = make_word_set("i we you they he she it that there")
_QUANTIFIERS = make_word_set("much many little few enough several more less such")
_APPROXIMATORS = make_word_set("about around over under at like since")
_CONTRACTION_COST, _EXPANSION_COST = 1.0, 0.5


def propose_contractions(sentence: Sentence) -> Iterator[Proposal]:
    for word in sentence.words:
        next_word = word.after
        is_contracted = next_word.lower == "n't" or next_word.lower.startswith("'")
        new = (
            _expand_contraction(word)
            if is_contracted
            else _contract_negation(word) or _contract_auxiliary(word)
        )
        pair = sentence.get_text(word, next_word) if new else ""
        if pair[1:].islower() and sentence.is_standalone(word, next_word):
            new = capitalize_first(new) if pair[0].isupper() else new
            fluency_cost = _EXPANSION_COST if is_contracted else _CONTRACTION_COST
            yield Proposal(word.start, next_word.end, new, "contraction", fluency_cost=fluency_cost)


def _follows_subject(auxiliary: Word) -> bool:
    """Return False in a question, where word order differs: "isn't it", but "is it not"."""
    verb = auxiliary.head if auxiliary.dep in ("aux", "auxpass") else auxiliary
    subject, word_after_pair = verb.get_child(*SUBJECT_RELATIONS), auxiliary.after.after
    if word_after_pair.tag in ("PRP", "EX") or auxiliary.before.tag == "WRB":
        return False
    return subject.index < auxiliary.index if subject else word_after_pair.tag.startswith("VB")


def _skip_adverbs(word: Word) -> Word:
    """Return the first word after ``word`` that is not an adverb."""
    word = word.after
    while word.tag == "RB":
        word = word.after
    return word


def _expand_contraction(word: Word) -> str:
    clitic = word.after
    if clitic.lower == "n't":
        is_auxiliary = (
            word.lower in _IRREGULAR_EXPANSIONS or word.lower in _NEGATABLE_AUXILIARIES.split()
        )
        # "He don't" is dialect, but "he do not" is an error.
        agrees = word.lower != "do" or word.before.lower not in ("he", "she", "it")
        if not (is_auxiliary and agrees and _follows_subject(word)):
            return ""
        return _IRREGULAR_EXPANSIONS.get(word.lower, f"{word.lower} not")
    verb = _skip_adverbs(clitic)
    if word.lower not in _HOSTS or verb.lower in ("got", "better", "gonna"):
        return ""
    expansion = _UNAMBIGUOUS_CLITICS.get(clitic.lower, "")
    if clitic.lower in ("'s", "'re") and _may_be_possessive(word, verb):
        return ""
    if clitic.lower == "'s":
        expansion = "has" if verb.lower == "been" else "is" if _is_copula(word, verb) else ""
    elif clitic.lower == "'d" and verb.lower == "have" and word.before.lower in ("if", "wish"):
        expansion = ""  # "If I'd have known" stands for "had".
    elif clitic.lower == "'d":
        expansion = {"been": "had", "be": "would", "like": "would", "have": "would"}.get(
            verb.lower, ""
        )
    return f"{word.lower} {expansion}" if expansion else ""


def _may_be_possessive(host: Word, complement: Word) -> bool:
    """Return whether "it's", "you're" or "they're" may misspell "its", "your" or "their"."""
    if host.lower not in ("it", "you", "they"):
        return False
    after_preposition = host.before.tag in ("IN", "TO") and host.before.dep != "mark"
    return after_preposition or complement.lower == "own" or complement.tag in ("NN", "NNS")


def _may_be_participle(word: Word) -> bool:
    """Return whether ``word`` has the tag or the form of a past participle."""
    has_form = word.lower in IRREGULAR_PARTICIPLES or word.lower.endswith(("ed", "en"))
    return has_form or word.tag in ("VBN", "VBD")


def _is_copula(host: Word, complement: Word) -> bool:
    """Return whether the "'s" between ``host`` and ``complement`` can only stand for "is".

    It can stand for "has" before a participle ("he's gone"), a noun phrase ("she's no idea") or
    an infinitive ("he's to leave"), and the tagger does not distinguish the two.
    """
    clitic = host.after
    if clitic.tag != "VBZ" or not complement.text.isalpha() or _may_be_participle(complement):
        return False
    if complement.tag == "IN" and _precedes_complement(complement):
        return False
    if complement.after.lower == "to" and complement.after.after.lower == "do":
        return False  # "That's nothing to do with it" takes either verb.
    if host.lower == "there" or (host.lower == "that" and host.tag == "DT"):
        return not complement.tag.startswith("VB") or complement.tag == "VBG"
    if complement.tag == "VBG":
        # A participle before a noun may modify it: "he's shooting pains".
        is_attributive = (
            complement.after.tag in ("NN", "NNS") and complement.after.dep != "npadvmod"
        )
        return clitic.head is complement and not is_attributive
    if complement.tag == "JJ":
        is_quantifier = complement.lower in _QUANTIFIERS
        is_attributive = complement.after.tag.startswith(("NN", "JJ"))
        is_adverbial = complement.after.tag in ("VBN", "VBD")  # "he's sure made a mess"
        return complement.dep == "acomp" and not (is_quantifier or is_attributive or is_adverbial)
    if complement.tag == "PRP":  # It is an object in "she's me to thank".
        return not complement.after.text.isalpha() or complement.after.lower in ("who", "that")
    return complement.tag == "WRB" or (
        complement.tag == "IN" and complement.lower not in _APPROXIMATORS
    )


def _precedes_complement(preposition: Word) -> bool:
    """Return whether a participle or an object may follow the phrase that ``preposition`` opens.

    Examples are "he's for years wanted it" and "he's in his pocket a knife".
    """
    word = preposition.after
    while word.text and word.tag != "." and word.text != ";":
        opens_object = word.tag in ("DT", "PRP$", "CD") and word.before.tag[:2] in ("NN", "PR")
        if opens_object or (_may_be_participle(word) and not word.tag.startswith("NN")):
            return True
        word = word.after
    return False


def _contract_negation(word: Word) -> str:
    word_after_pair = word.after.after
    if word.after.lower != "not" or word.lower not in _NEGATABLE_AUXILIARIES.split():
        return ""
    # "Could not go" may be a choice not to go, and "not only" belongs to what follows.
    if word_after_pair.lower in _NEGATION_FOCUS_WORDS:
        return ""
    if word.lower == "can" and word.end != word.after.start:  # "can not" may mean "may refrain"
        return ""
    if word.lower in ("have", "has", "had") and _skip_adverbs(word).tag != "VBN":
        return ""
    if word.before.lower == "to" or word.before.tag == "MD" or not _follows_subject(word):
        return ""
    return _IRREGULAR_NEGATIVES.get(word.lower, f"{word.lower}n't")


def _contract_auxiliary(word: Word) -> str:
    verb = word.after
    clitic, hosts = _CLITICS_AND_HOSTS.get(verb.lower, ("", ""))
    if (
        word.lower not in hosts.split()
        or word.dep not in SUBJECT_RELATIONS
        or (word.before.tag == "CC" and word.before.head.tag[:2] != "VB")
    ):
        return ""
    if word.head not in (verb, verb.head) or word.tag == "WDT":
        return ""
    # A verb whose complement is elided or fronted is stressed: "taller than he is".
    complement = _skip_adverbs(verb)
    if verb.lower in ("have", "has", "had"):
        has_complement = complement.lower == "been" or (
            verb.lower != "has" and complement.tag == "VBN" and complement.lower.endswith("ed")
        )
    elif verb.tag == "MD":
        has_complement = complement.tag == "VB" and not _may_be_participle(complement)
    elif verb.lower == "is" and _may_be_participle(complement):
        has_complement = False  # "He's beaten" reads as "he has beaten".
    else:
        has_complement = verb.after.tag in ("DT", "JJ", "VBG", "RB", "PRP$", "VBN") and bool(
            verb.dep in ("aux", "auxpass") or verb.get_child("attr", "acomp").index > verb.index
        )
    return word.lower + clitic if has_complement and word.before.lower not in ("as", "than") else ""
