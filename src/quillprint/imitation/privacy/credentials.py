"""Detection of keys by their randomness, and of passwords and codes by a preceding cue word."""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_letters, digits
from typing import Any

import numpy as np

from quillprint.imitation.privacy.command_lines import find_command_passwords
from quillprint.imitation.privacy.identifiers import PrivateKind, PrivateSpan, count_digits
from quillprint.runtime.arrays import Array
from quillprint.runtime.kernels import kernel
from quillprint.text.alphabet import encode_code_points

_PASSWORD_CUES = (
    "password|passwd|passphrase|passcode|pwd|pw|passwort|kennwort|wachtwoord|mot de passe|mdp"
    "|contraseña|senha|lösenord|hasło|пароль|seed phrase|recovery phrase|mnemonic"
    "|wifi pass|wifi key|passwords|passcodes|p/w"
)
_KEY_CUES = "key|apikey|token|secret|bearer|pass|login|creds|credentials|wifi|wi-fi|clave"
_CODE_CUES = (
    "pin|pincode|code|codes|doorcode|keycode|otp|totp|mfa|puk|cvv|cvc|combination|combo|lockbox"
    "|keypad|padlock|código|codigo|codice|kod|kode|türcode|geheimzahl|код|пин"
    "|pins|fa"  # "fa" as in "2FA"
)
_LOCK_CUES = "door|gate|alarm|lock|unlock|garage|locker|safe"
_ACCOUNT_CUES = "account|acct|card|iban|routing|ssn|passport|konto|kontonummer"
_CUE = re.compile(
    rf"(?:(?P<password>{_PASSWORD_CUES})|(?P<key>{_KEY_CUES})|(?P<code>{_CODE_CUES})"
    rf"|(?P<account>{_ACCOUNT_CUES})|(?P<lock>{_LOCK_CUES}))(?![^\W_])",
    re.IGNORECASE,
)
_COPULA = (
    r"(?:is|was|are|(?:will |should )?be|end(?:s|ing) in|ist|lautet|est|es|é|è|är|это"
    r"|(?:changed|set|reset)(?: it)? to)"
)
_ADVERBS = r"(?: (?:now|still|just|actually|always|probably)\b)*"
_QUALIFIER = r"(?: (?:for|to|of|on|at|für|pour|para|de|del|от|для)(?: [^\s.,!?:=]{1,20}){1,4}?)?"
# What may stand between a cue and its value. The named groups are explicit assignments.
_CONNECTOR = re.compile(
    rf"(?: (?:number|num|no\.?|nr\.?))?(?:{_QUALIFIER}"
    r"""(?:(?P<operator>["'*]{0,2} ?[:=]=? ?\n?)"""
    rf"|(?P<copula>(?: {_COPULA}|(?-i:(?<=[a-z]))['’]s){_ADVERBS}(?: ?:\s?|\s)))"
    r"| to | [-–—] | ?#|, | ) *",
    re.IGNORECASE,
)
# The rest of a question that holds the cue, and the start of the next line or message.
_QUESTION = re.compile(
    r"[^\n.!?]{0,40}\?* *\n{1,2}(?:(?:it['’]?s|it is|try|use) )?"
    r"(?=\S{3,64}(?: \S{1,12})? *(?:\n|\Z))",
    re.IGNORECASE,
)
_NUMERIC_CODE = re.compile(
    r"[\"'“‘`*#]{0,2}(?:[A-Z]-?)?\d(?:[ -]?\d){2,}[A-Z]?[\"'”’`*#]{0,2}(?![\w%]|[.,:]\d)"
)
_CODE_BEFORE_CUE = re.compile(
    r"(?<![\w.,])((?:[A-Z]-)?\d(?:[ -]?\d){3,7}) (?:is|as|ist) (?:your|the|my|our|ihr|dein) "
    r"(?:[\w-]+ ){0,3}\Z",
    re.IGNORECASE,
)
# A number that is no year, round number, amount or measurement, in the same sentence as a cue.
_NEARBY_CODE = re.compile(
    r"(?<![^\s#*(:])(?<!\d )(?!(?:1[5-9]|20)\d\d\b|[1-9]\d?00+\b)"
    r"(?:\d{4,8}|\d{3} \d{3})#?(?![\w%/-]|[.,: ]\d)"
)
_NEARBY_PASSWORD = re.compile(r"(?<!\S)[^\W\d]{3,}\d{2,}[\w!@#$%^&*]*(?![^\s.,])")
_DIGIT = re.compile("[0-9]")
_SENTENCE_BOUNDARY = re.compile(r"[.!?]\s|\n")
_DIGIT_NAME = "(?:zero|oh|one|two|three|four|five|six|seven|eight|nine)"
_SPELLED_CODE = re.compile(rf"{_DIGIT_NAME}(?:[ -]{_DIGIT_NAME}){{3,}}\b", re.IGNORECASE)
_VALUE = re.compile(
    r"""["“][^"“”\n]{1,200}["”]|['‘`][^'‘’`\n]{1,200}['’`]|\S{0,500}[^\s.,;:?)"”]"""
)
_NEXT_WORD = re.compile(r" ([^\s.,;:!?()]+)")
_FUNCTION_WORD = re.compile(
    "a|an|the|my|your|his|her|our|their|its|it|it's|this|that|these|those|i|we|you|he|she|they|in|on"
    "|at|to|for|of|by|with|from|as|like|and|or|but|if|so|not|no|too|very|also|only|what|which|when"
    "|where|how|why|is|was|are|be|being|been|now|here|there|again|then|all|under|because|about|btw"
    "|ok|lol|pls|please|thanks|something|really|never|going|der|die|das|nicht|le|la|el|pas|не",
    re.IGNORECASE,
)
_PREDICATE = re.compile(
    r"wrong|right|correct|incorrect|invalid|weak|strong|long|short|easy|hard|same|different|good|bad"
    r"|fine|safe|secure|secret|case|written|sent|set|reset|gone|lost|\w{3,}ed|\w{3,}ing|\w{3,}ly",
    re.IGNORECASE,
)
_PUBLIC_CODE_PREFIX = re.compile(
    r"\b(?:area|zip|post|postal|error|status|exit|country|dress|penal|tax|source|of|into) \Z",
    re.IGNORECASE,
)
_PASSWORD_FORM = re.compile(r"[^\W\d]\W*+\d|\d\W*+[^\W\d]{3}|\w[!@#$%^&*+]++\w|\w_\w|[a-z][A-Z]")
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z\d ]{1,40}-----"
    r"(?:(?s:[^-]|-(?!----)){0,20000}+-----END [A-Z\d ]{1,40}-----|(?:\s+[A-Za-z\d+/=]{16,})*)"
)
_KEY_RUN = re.compile(r"[A-Za-z\d_+/-]+(?:\.[A-Za-z\d_-]{6,})*=*")
_PREFIXED_KEY = re.compile(
    r"(?<![A-Za-z\d])(?:(?:[spr]k|gh[pousr]|github_pat|glpat|xox[a-z]|xapp|hf|npm|pypi|whsec|gsk"
    r"|shpat|tok|key)[_-](?=[\w-]*(?:\d|[^\W_]{16}))[\w-]{12,}|(?:AKIA|ASIA)[A-Z\d]{16}|AIza|eyJ)"
)
_HEX_KEY = re.compile(r"(?=[\da-f-]*[a-f])(?=[a-f-]*\d)(?:[\da-f]{4,}+-?)+", re.IGNORECASE)
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z\d]{4}\d{8,26}")
_PLAIN_WORDS = re.compile(r"(?:[A-Z]?[a-z]++(?:[/_-]++|\Z))++")
_CASE_SEGMENT = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")
_DIGIT_BOUNDARY = re.compile(r"(?<=[A-Za-z])\d|(?<=\d)[A-Za-z]")

_MIN_KEY_LENGTH, _MIN_DISTINCT_CHARACTERS, _MIN_VALUE_LENGTH = 16, 10, 5
_MAX_PASSPHRASE_WORDS, _MAX_PASSWORD_WORDS, _LOOKBEHIND_LENGTH = 24, 4, 60
_MAX_CUE_DISTANCE = 40
_HASH_FACTOR, _HASH_MASK, _LETTER_MASK = 37, (1 << 18) - 1, 31  # the letter mask removes the case
_IS_LETTER, _IS_KEY_CHARACTER, _CLASSIFIED_CODES = 1, 2, 0x2000
_CHUNK_LENGTH = 1 << 18
_CHUNK_BOUNDARY = re.compile(r"\s|\Z")


def find_credentials(text: str) -> Iterator[PrivateSpan]:
    """Yield the keys, passwords and codes in ``text``. Spans are unordered and may overlap."""
    yield from find_command_passwords(text)
    for block in _KEY_BLOCK.finditer(text):
        yield PrivateSpan(*block.span(), PrivateKind.KEY)
    start = key_end = value_end = 0
    while start < len(text):
        boundary = _CHUNK_BOUNDARY.search(text, start + _CHUNK_LENGTH)
        end = boundary.end() if boundary else len(text)
        codes = encode_code_points(f"{text[start:end]} ")
        cue_starts, run_starts = _find_candidates(codes, *_build_tables())
        for position in (cue_starts + start).tolist():
            if position >= value_end and (cue := _CUE.match(text, position)):
                for span in _find_cued_values(cue):
                    if span.start == cue.end() + 1:  # skip cues inside the value of "key=value"
                        value_end = span.end
                    yield span
        for position in (run_starts + start).tolist():
            if position >= key_end and (run := _KEY_RUN.match(text, position)):
                key_end = run.end()
                if _is_key(run[0]):
                    yield PrivateSpan(*run.span(), PrivateKind.KEY)
        start = end


def is_distinctive(value: str) -> bool:
    """Return whether other occurrences of the cued ``value`` are likely to be the same secret."""
    if value.isdecimal():
        return len(value) >= 4 and not re.fullmatch(r"(?:19|20)\d\d|[1-9]\d?00+", value)
    return len(value) >= _MIN_VALUE_LENGTH and bool(
        _PASSWORD_FORM.search(value) or count_digits(value) >= 4
    )


def _is_key(run: str) -> bool:
    """Return whether ``run``, of at least ``_MIN_KEY_LENGTH`` characters, looks generated."""
    if _IBAN.fullmatch(run):  # reported as an account number by ``find_identifiers``
        return False
    if _PREFIXED_KEY.search(run) or _HEX_KEY.fullmatch(run.removeprefix("0x")):
        return True
    if _PLAIN_WORDS.fullmatch(run) or len(set(run)) < _MIN_DISTINCT_CHARACTERS:
        return False
    longest_part = max(re.split(r"[_./-]", run), key=len)
    is_long = len(longest_part) >= _MIN_KEY_LENGTH
    if len(_DIGIT_BOUNDARY.findall(run)) >= (2 if is_long else 4):
        return True
    if is_long and 8 <= count_digits(longest_part) <= len(longest_part) - 4:
        return True
    # Random mixed-case text changes case about every two characters; words do so far less often.
    encoded_part = max(re.split(r"[_.-]", run), key=len)
    is_mixed_case = len(_CASE_CHANGE.findall(encoded_part)) >= 2
    has_short_segments = len(encoded_part) < 3.2 * len(_CASE_SEGMENT.findall(encoded_part))
    return len(encoded_part) >= _MIN_KEY_LENGTH and is_mixed_case and has_short_segments


def _find_cued_values(cue: re.Match[str]) -> Iterator[PrivateSpan]:
    """Yield the values that ``cue`` introduces: before it, after it, or in the reply to it."""
    text, group = cue.string, cue.lastgroup
    window = max(cue.start() - _LOOKBEHIND_LENGTH, 0), cue.start()
    kind = {"key": PrivateKind.KEY, "account": PrivateKind.ACCOUNT}.get(
        group or "", PrivateKind.PASSWORD
    )
    if group == "code" and _PUBLIC_CODE_PREFIX.search(text, *window):
        return
    if group in ("code", "password", "lock"):
        yield from _find_nearby(_NEARBY_CODE, cue)
    if group == "password" or cue[0].lower() in ("login", "creds", "credentials", "wifi"):
        yield from _find_nearby(_NEARBY_PASSWORD, cue)
    if group == "lock":
        return
    if group in ("code", "password") and (code := _CODE_BEFORE_CUE.search(text, *window)):
        yield PrivateSpan(*code.span(1), kind)
    connector = _CONNECTOR.match(text, cue.end())
    if connector and (end := _match_value(cue, connector.end(), connector.lastgroup is not None)):
        yield PrivateSpan(connector.end(), end, kind)
    elif (question := _QUESTION.match(text, cue.end())) and (
        end := _match_value(cue, question.end(), is_assigned=False)
    ):
        yield PrivateSpan(question.end(), end, kind)


def _find_nearby(pattern: re.Pattern[str], cue: re.Match[str]) -> Iterator[PrivateSpan]:
    """Yield the matches of ``pattern`` within ``_MAX_CUE_DISTANCE`` of ``cue``, in its sentence."""
    text, limit = cue.string, cue.end() + _MAX_CUE_DISTANCE
    start = max(cue.start() - _MAX_CUE_DISTANCE, 0)
    if not _DIGIT.search(text, start, limit + _MAX_CUE_DISTANCE):
        return
    # The search runs past ``limit`` so that a value which begins before it is not truncated.
    for match in pattern.finditer(text, start, limit + _MAX_CUE_DISTANCE):
        between = min(match.end(), cue.end()), max(match.start(), cue.start())
        if match.start() < limit and not _SENTENCE_BOUNDARY.search(text, *between):
            yield PrivateSpan(*match.span(), PrivateKind.PASSWORD)


def _match_value(cue: re.Match[str], start: int, is_assigned: bool) -> int | None:
    """Return the end of the secret at ``start``. ``is_assigned`` means after "is", ":" or "="."""
    text, group = cue.string, cue.lastgroup
    if code := _NUMERIC_CODE.match(text, start):
        needs_more_evidence = group in ("key", "account") and not is_assigned
        return code.end() if not needs_more_evidence or count_digits(code[0]) > 4 else None
    if group in ("code", "password") and (code := _SPELLED_CODE.match(text, start)):
        return code.end()
    if not (value := _VALUE.match(text, start)):
        return None
    has_digits = count_digits(value[0]) > 0
    is_password_form = " " not in value[0] and bool(_PASSWORD_FORM.search(value[0]))
    if group != "password":
        is_secret = is_password_form and has_digits and (is_assigned or value[0].isalnum())
        is_secret |= is_assigned and len(value[0]) >= _MIN_KEY_LENGTH and value[0].isalnum()
        is_secret |= text[start - 1] == "="
        return value.end() if is_secret and len(value[0]) >= _MIN_VALUE_LENGTH else None
    if is_password_form or (is_assigned and value[0][0] in "\"“'‘`"):
        return value.end()
    if not is_assigned or _FUNCTION_WORD.fullmatch(value[0]):
        return None
    is_phrase = cue[0].lower().endswith(("phrase", "mnemonic"))
    end, word_count = value.end(), 1
    while word_count < (_MAX_PASSPHRASE_WORDS if is_phrase else _MAX_PASSWORD_WORDS):
        word = _NEXT_WORD.match(text, end)
        if not word or (not is_phrase and _FUNCTION_WORD.fullmatch(word[1])):
            break
        end, word_count = word.end(), word_count + 1
    is_predicate = text[start - 1] == " " and text[start - 2] not in ":=" and word_count < 3
    return None if is_predicate and _PREDICATE.fullmatch(value[0]) else end


@cache
def _build_tables() -> tuple[Array, Array]:
    """Return each code point's class bits, and a mask of the hashes of the cues' first words."""
    classes = np.zeros(_CLASSIFIED_CODES + 1, dtype=np.uint8)
    classes[0xC0:_CLASSIFIED_CODES] = [chr(n).isalpha() for n in range(0xC0, _CLASSIFIED_CODES)]
    classes[encode_code_points(ascii_letters)] = _IS_LETTER | _IS_KEY_CHARACTER
    classes[encode_code_points(f"{digits}/+-_")] = _IS_KEY_CHARACTER
    is_cue = np.zeros(_HASH_MASK + 1, dtype=bool)
    for cue in f"{_PASSWORD_CUES}|{_KEY_CUES}|{_CODE_CUES}|{_ACCOUNT_CUES}|{_LOCK_CUES}".split("|"):
        for variant in (cue, cue.upper(), cue.title()):
            word_hash = 0
            for letter in re.split("[ /-]", variant)[0]:
                word_hash = word_hash * _HASH_FACTOR + (ord(letter) & _LETTER_MASK)
            is_cue[word_hash & _HASH_MASK] = True
    return classes, is_cue


@kernel
def _find_candidates(codes: Array, classes: Array, is_cue: Array) -> tuple[Array, Array]:
    """Return the starts of words with a cue's hash, and of long runs of key characters.

    Word ends are unpredictable, so the counters are reset by bit masks and not by branches.
    """
    cue_starts, run_starts = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    word_hash = word_length = run_length = cue_count = run_count = 0
    for index in range(len(codes)):
        character_class: Any = np.int64(classes[min(codes[index], np.uint32(_CLASSIFIED_CODES))])
        letter_mask, key_mask = -(character_class & _IS_LETTER), -(character_class >> 1)
        if is_cue[np.uint64(word_hash & ~letter_mask & _HASH_MASK)]:
            cue_starts[cue_count], cue_count = index - word_length, cue_count + 1
        word_hash = (word_hash * _HASH_FACTOR + (codes[index] & _LETTER_MASK)) & letter_mask
        word_length, run_length = (word_length + 1) & letter_mask, (run_length + 1) & key_mask
        if run_length == _MIN_KEY_LENGTH:
            run_starts[run_count], run_count = index + 1 - run_length, run_count + 1
    return cue_starts[:cue_count], run_starts[:run_count]
