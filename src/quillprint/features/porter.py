"""Porter's stemmer (1980), with the changes that he made in his reference implementation.

Those are ``bli`` to ``ble``, ``logi`` to ``log``, and no stemming of one- and two-letter words.
"""

# Not a library: Snowball's "porter" lacks those changes, so saved hashes of stems would not match,
# and NLTK, which has them, imports SciPy's statistics and scikit-learn.

import re


def _parse_rules(rules: str) -> dict[str, str]:
    """Parse ``suffix>replacement`` items. A suffix with no replacement is deleted."""
    return dict(rule.partition(">")[::2] for rule in rules.split())


# Within a step the first matching suffix decides, so a suffix precedes those that it ends with.
_STEP_2 = _parse_rules(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e "
    "ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous "
    "aliti>al iviti>ive biliti>ble logi>log"
)
_STEP_3 = _parse_rules("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_STEP_4 = _parse_rules(
    "al ance ence er ic able ible ant ement ment ent ion ou ism ate iti ous ive ize"
)


def stem_word(word: str) -> str:
    """Return the stem of ``word``, which must be English and in lower case."""
    if len(word) <= 2:
        return word
    word = _remove_inflection(word)
    for rules, min_measure in ((_STEP_2, 1), (_STEP_3, 1), (_STEP_4, 2)):
        word = _replace_suffix(word, rules, min_measure)
    if word.endswith("e") and _compute_measure(word[:-1]) > _ends_with_cvc(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _compute_measure(word) > 1 else word


def _classify_letters(word: str) -> str:
    """Return ``c`` for each consonant and ``v`` for each vowel, as is ``y`` after a consonant."""
    classes = [""]
    for letter in word:
        classes.append("v" if letter in "aeiou" or (letter == "y" and classes[-1] == "c") else "c")
    return "".join(classes)


def _compute_measure(stem: str) -> int:
    """Return Porter's *m*, the number of vowel-consonant sequences."""
    return _classify_letters(stem).count("vc")


def _ends_with_cvc(stem: str) -> bool:
    return _classify_letters(stem).endswith("cvc") and stem[-1] not in "wxy"


def _remove_inflection(word: str) -> str:
    """Apply step 1."""
    word = re.sub(r"(ss|i)es$|(?<!s)s$", r"\1", word)
    stem = re.sub("(ed|ing)$", "", word)
    if word.endswith("eed"):
        word = word[:-1] if _compute_measure(word[:-3]) else word
    elif stem != word and "v" in _classify_letters(stem):
        word = _restore_ending(stem)
    return word[:-1] + "i" if word.endswith("y") and "v" in _classify_letters(word[:-1]) else word


def _restore_ending(stem: str) -> str:
    """Finish step 1b: ``hopp`` becomes ``hop``, and ``hop`` becomes ``hope``."""
    if stem.endswith(("at", "bl", "iz")):
        return stem + "e"
    if stem[-2:] == 2 * stem[-1] and _classify_letters(stem)[-1] == "c":
        return stem if stem[-1] in "lsz" else stem[:-1]
    return stem + "e" if _compute_measure(stem) == 1 and _ends_with_cvc(stem) else stem


def _replace_suffix(word: str, rules: dict[str, str], min_measure: int) -> str:
    if not word.endswith(tuple(rules)):
        return word
    suffix = next(suffix for suffix in rules if word.endswith(suffix))
    stem = word.removesuffix(suffix)
    is_allowed = suffix != "ion" or stem.endswith(("s", "t"))
    return stem + rules[suffix] if is_allowed and _compute_measure(stem) >= min_measure else word
