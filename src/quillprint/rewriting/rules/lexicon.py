"""The lexicon: interchangeable words and phrases, and the conditions on each substitution.

A file in ``lexicon_data/`` has these kinds of line, and comments after ``#``::

    [kind part | conditions]   a section; with ``?`` after the part it is context-dependent
    a = b = c | conditions     any of these for any other
    a, b > c, d | conditions   one direction only

The part is ``verb``, ``noun``, ``adjective``, ``adverb`` or ``any``. Verbs and nouns are inflected.
In a condition, ``$NAME`` is a word class from ``classes.txt``. A rule's condition overrides its
section's condition of the same name. A word that governs a preposition is replaced only by a rule
that lists it in ``takes:``. Beside a noun that the rule does not list, the substitution is
context-dependent, and is never made for a word in ``$AMBIGUOUS``.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from quillprint.rewriting.rules.conditions import (
    CONDITION_FUNCTIONS,
    Match,
    find_governed_prepositions,
)
from quillprint.rewriting.rules.inflection import inflect_noun, inflect_verb

type Conditions = list[tuple[str, frozenset[str]]]

_RULE_FILES = ("function_words", "phrases", "adverbs", "adjectives", "nouns", "verbs", "rare_words")
_COLLOCATION_CONDITIONS = ("noun", "object")
_TAGS_BY_PART_OF_SPEECH = {"adjective": ("JJ", "JJR", "JJS"), "adverb": ("RB",)}


@dataclass(frozen=True)
class Rule:
    """``replacements`` maps each tag that the matched words can have to their substitutes."""

    kind: str
    part_of_speech: str
    is_context_dependent: bool
    conditions: Conditions
    replacements: dict[str, list[str]]

    def accepts_match(self, match: Match, *, ignore_collocations: bool = False) -> bool:
        """Test the conditions. ``ignore_collocations`` skips the lists of accompanying nouns."""
        can_govern = self.part_of_speech in ("verb", "noun", "adjective")
        if can_govern and find_governed_prepositions(match) - dict(self.conditions).get(
            "takes", frozenset()
        ):
            return False
        return all(
            values.isdisjoint(CONDITION_FUNCTIONS[name.lstrip("!")](match)) == name.startswith("!")
            for name, values in self.conditions
            if name != "takes" and not (ignore_collocations and name in _COLLOCATION_CONDITIONS)
        )


@cache
def load_rules() -> dict[tuple[str, ...], list[Rule]]:
    """Return the rules, keyed by the sequence of lower-case words that they match."""
    rules: dict[tuple[str, ...], list[Rule]] = defaultdict(list)
    section: list[str] = []
    section_conditions: Conditions = []
    for line in (line for name in _RULE_FILES for line in read_lexicon_file(name)):
        body, _, conditions = line.strip("[]").partition(" | ")
        if line.startswith("["):
            section, section_conditions = body.split(), _parse_conditions(conditions)
        else:
            rule_conditions = _parse_conditions(conditions)
            merged = rule_conditions + [
                condition
                for condition in section_conditions
                if condition[0] not in dict(rule_conditions)
            ]
            for old, new in _parse_substitutions(body):
                for form, replacements_by_tag in _inflect_substitution(
                    old, new, section[1]
                ).items():
                    rule = Rule(section[0], section[1], "?" in section, merged, replacements_by_tag)
                    rules[tuple(form.split())].append(rule)
    return dict(rules)


def read_lexicon_file(name: str) -> list[str]:
    """Return the lines of a lexicon file, without comments and empty lines."""
    text = files(__package__).joinpath(f"lexicon_data/{name}.txt").read_text("utf-8")
    return [content for line in text.splitlines() if (content := line.partition("#")[0].strip())]


@cache
def load_word_class(name: str) -> frozenset[str]:
    """Return the words of the class ``name`` in ``classes.txt``."""
    rows = (line.split() for line in read_lexicon_file("classes"))
    return frozenset(word for row in rows if row[0] == f"${name}" for word in row[1:])


def _parse_conditions(source: str) -> Conditions:
    parts = (condition.partition(":") for condition in source.split())
    return [
        (name, frozenset().union(*map(_parse_values, values.split("|"))))
        for name, _, values in parts
    ]


@cache
def _parse_values(source: str) -> frozenset[str]:
    return load_word_class(source[1:]) if re.fullmatch(r"\$[A-Z]+", source) else frozenset([source])


def _parse_substitutions(body: str) -> Iterator[tuple[str, list[str]]]:
    if " > " in body:
        sources, replacements = (side.split(", ") for side in body.split(" > "))
    else:
        sources = replacements = body.split(" = ")
    for old in sources:
        yield old, [new for new in replacements if new != old]


def _inflect_substitution(
    old: str, replacements: list[str], part_of_speech: str
) -> dict[str, dict[str, list[str]]]:
    """Map each form of ``old`` to its tags, and each tag to the inflected replacements."""
    if part_of_speech not in ("verb", "noun"):
        return {
            old: dict.fromkeys(_TAGS_BY_PART_OF_SPEECH.get(part_of_speech, ("",)), replacements)
        }
    inflect = inflect_verb if part_of_speech == "verb" else inflect_noun
    table: dict[str, dict[str, list[str]]] = defaultdict(dict)
    replacement_forms = [inflect(new) for new in replacements]
    for tag, form in inflect(old).items():
        # "Gotten" and "got" would reveal an American or a British writer.
        table[form][tag] = [
            new[tag] for new in replacement_forms if not new[tag].startswith("gotten")
        ]
    return table
