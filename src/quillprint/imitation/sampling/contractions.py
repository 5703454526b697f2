"""Repair of English contractions whose two treebank tokens were sampled independently."""

import re

_STEMS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_NEGATED_STEMS = {full_form: stem for stem, full_form in _STEMS.items() if stem != "ai"}
_AUXILIARIES = (
    "do does did is are was were has have had could would should might must need dare ought may"
)
_HOSTS = {*_AUXILIARIES.split(), *_STEMS}
_CLITICS = {"s": "is", "re": "are", "m": "am", "ve": "have", "ll": "will", "d": "would"}

_NOT = re.compile(r"n['’]t(?!\w)")
_LAST_WORD = re.compile(r"\w*\Z")
_LONE_STEM = re.compile(r"(?<![\w'’-])(ca|wo|sha|ai)(?![\w'’.-])")
_LONE_CLITIC = re.compile(r"['’](?<![\w.)]['’])(s|re|m|ve|ll|d)(?![\w'’])")
_PREFILTER = re.compile(r"['’](?:[tsmd]|re|ve|ll)| (?:ca|wo|sha|ai)\b")


def repair_contractions(sentence: str) -> str:
    """Join compatible tokens (``can`` + ``n't``), and expand the others to their full forms."""
    sentence = sentence.replace(" can not ", " cannot ")
    if not (_PREFILTER.search(sentence) or sentence.startswith(tuple(_STEMS))):
        return sentence
    repaired, position = "", 0
    for match in _NOT.finditer(sentence):
        repaired = _append_negation(repaired + sentence[position : match.start()], match[0])
        position = match.end()
    repaired = _LONE_STEM.sub(lambda match: _STEMS[match[1]], repaired + sentence[position:])
    return _LONE_CLITIC.sub(_expand_clitic, repaired)


def _append_negation(prefix: str, clitic: str) -> str:
    match = _LAST_WORD.search(prefix, max(len(prefix) - 8, 0))
    host = match[0] if match else ""
    if host.lower() in _HOSTS:
        return prefix + clitic
    if host.lower() in _NEGATED_STEMS:
        return prefix[: len(prefix) - len(host) + 1] + _NEGATED_STEMS[host.lower()][1:] + clitic
    return f"{prefix}{_get_separator(prefix)}not"


def _expand_clitic(match: re.Match[str]) -> str:
    return _get_separator(match.string[: match.start()]) + _CLITICS[match[1]]


def _get_separator(text: str) -> str:
    omits_space = text[-1:] in ("", " ", "(", "[", "“", "‘", "-", "—") or text[-2:] in ('"', ' "')
    return "" if omits_space else " "
