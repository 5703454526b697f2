"""English inflection of the verbs and nouns in the lexicon."""

import re
from functools import cache

from quillprint.rewriting.drafts import make_word_set

_IRREGULAR_VERBS = """
arise arose arisen, awake awoke awoken, bear bore borne, become became become, begin began begun,
behold beheld beheld, beget begot begotten, bend bent bent,
beseech besought besought, creep crept crept, rend rent rent, smite smote smitten,
mislead misled misled, read read read, stick stuck stuck,
 break broke broken, bring brought brought, build built built,
buy bought bought, cast cast cast, catch caught caught, choose chose chosen, cling clung clung,
come came come, cut cut cut, deal dealt dealt, do did done, draw drew drawn, drive drove driven,
dwell dwelt dwelt, eat ate eaten, fall fell fallen, feel felt felt, fight fought fought,
find found found, flee fled fled, fling flung flung, forbid forbade forbidden,
forsake forsook forsaken, get got gotten, give gave given, go went gone, grow grew grown,
have had had, hear heard heard, hide hid hidden, hit hit hit, hold held held, hurt hurt hurt,
keep kept kept, know knew known, lay laid laid, lead led led, leave left left, let let let,
lose lost lost, make made made, mean meant meant, meet met met, pay paid paid, put put put,
rebuild rebuilt rebuilt, rise rose risen, run ran run, say said said, see saw seen,
seek sought sought, sell sold sold, send sent sent, set set set, shake shook shaken,
shew shewed shewn, shine shone shone, show showed shown, shrink shrank shrunk, shut shut shut,
sink sank sunk, sit sat sat, slay slew slain, sleep slept slept, speak spoke spoken,
spend spent spent, split split split, spread spread spread, spring sprang sprung,
stand stood stood, strike struck struck, strive strove striven, take took taken,
teach taught taught, tear tore torn, tell told told, think thought thought, throw threw thrown,
understand understood understood, wake woke woken, weep wept wept, win won won,
withdraw withdrew withdrawn, write wrote written
"""
_PAST_FORMS = {
    base: (past, participle)
    for base, past, participle in map(str.split, _IRREGULAR_VERBS.split(","))
}
_BASE_FORMS = {
    **{form: base for base, forms in _PAST_FORMS.items() for form in forms},
    **dict.fromkeys(make_word_set("am is are was were been being 'm 's 're"), "be"),
    **{"has": "have", "'ve": "have", "having": "have", "does": "do", "goes": "go"},
}
IRREGULAR_PARTICIPLES = frozenset(
    participle for _, participle in _PAST_FORMS.values()
) | make_word_set(
    "beat bet blown bound burnt burst cost dug drunk fed flown hung lit quit shot slit spent "
    "spoilt sung sworn upset wet worn wound"
)
_CONSONANT_DOUBLING_VERBS = make_word_set(
    "admit aver begin commit compel confer dispel extol forbid impel infer inter "
    "control occur omit permit prefer refer regret submit transmit"
)
_ONE_SHORT_SYLLABLE = re.compile(r"(?:qu|[^aeiou])*[aeiou][^aeiouwxy]")
_IRREGULAR_PLURALS = {
    "person": "people",
    "child": "children",
    "man": "men",
    "woman": "women",
    "crisis": "crises",
}


@cache
def inflect_verb(phrase: str) -> dict[str, str]:
    """Map each Penn verb tag to the form of ``phrase``, whose first word is a verb."""
    verb, space, rest = phrase.partition(" ")
    doubles_consonant = verb in _CONSONANT_DOUBLING_VERBS or _ONE_SHORT_SYLLABLE.fullmatch(verb)
    stem = verb + verb[-1] if doubles_consonant else verb
    regular = re.sub(r"(?<=[^aeiou])y$", "i", stem).removesuffix("e") + "ed"
    past, participle = _PAST_FORMS.get(verb, (regular, regular))
    gerund = re.sub(r"(?<=[^eo])e$", "", re.sub("ie$", "y", stem)) + "ing"
    third_person = {"have": "has", "do": "does", "go": "goes"}.get(verb) or _append_s(verb)
    forms = {
        "VB": verb,
        "VBP": verb,
        "VBZ": third_person,
        "VBD": past,
        "VBN": participle,
        "VBG": gerund,
    }
    return {tag: form + space + rest for tag, form in forms.items()}


def get_base_form(verb: str) -> str:
    """Return the infinitive of an irregular form. Any other ``verb`` is returned unchanged."""
    return _BASE_FORMS.get(verb, verb)


def inflect_noun(phrase: str) -> dict[str, str]:
    """Map ``NN`` and ``NNS`` to the forms of ``phrase``, whose last word is a noun."""
    rest, space, noun = phrase.rpartition(" ")
    return {"NN": phrase, "NNS": rest + space + (_IRREGULAR_PLURALS.get(noun) or _append_s(noun))}


def select_article(word: str) -> str:
    """Return ``a`` or ``an``, by the first sound of ``word``."""
    has_vowel_sound = re.match(
        r"(?!uni[^dmn]|unan|us[eau]|ut[io]|eu|one\b|once)[aeiou]|hono|hones|hour", word
    )
    return "an" if has_vowel_sound else "a"


def _append_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
