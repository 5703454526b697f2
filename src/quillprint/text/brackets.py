"""A reader for trees in Penn Treebank bracket notation.

Function tags, indices, traces and transcription codes are dropped, along with any phrase that is
then empty. The result is plain text with its trees attached.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from quillprint.runtime.errors import InputError
from quillprint.text.invisible import remove_invisible

_ITEM = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|\)|[^\s()]+")
_WRAPPER_LABELS = ("", "ROOT", "TOP", "S1", "VROOT")
_NON_WORD_TAGS = ("-NONE-", "CODE", "SU")
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_UNESCAPED = _BRACKETS | {"``": '"', "''": '"', "`": "'", "\\/": "/", "\\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _UNESCAPED)))
_UNSPACED_WORD = re.compile(r"[,.;:?!%)\]}]+|n['’]t|['’](s|d|m|ll|re|ve)", re.IGNORECASE)
_NO_SPACE_BEFORE_TAGS, _NO_SPACE_AFTER_TAGS = ("''", "POS", "HYPH"), ("``", "(", "$", "HYPH")
_MAX_LABEL_COUNT = 4096
_MAX_DEPTH = 10_000  # an imitator counts the phrases that open at a word in 16 bits


class Leaf(NamedTuple):
    """A word and its part-of-speech tag."""

    tag: str
    word: str


class Phrase(NamedTuple):
    """A label over the leaves ``start:end`` of its sentence."""

    label: str
    start: int
    end: int


@dataclass
class Tree:
    """One sentence. Its phrases are in preorder, and the first covers every leaf."""

    leaves: list[Leaf] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)

    def compute_spacing(self) -> list[bool]:
        """Return whether a space precedes each leaf in the detokenized sentence."""
        previous_tags = ["", *(leaf.tag for leaf in self.leaves)]
        return [
            not (
                previous_tag in _NO_SPACE_AFTER_TAGS
                or tag in _NO_SPACE_BEFORE_TAGS
                or _UNSPACED_WORD.fullmatch(word)
            )
            for previous_tag, (tag, word) in zip(previous_tags, self.leaves, strict=False)
        ]

    def __str__(self) -> str:
        spaced = zip(self.compute_spacing(), self.leaves, strict=True)
        return "".join(" " * has_space + leaf.word for has_space, leaf in spaced).lstrip(" ")


class TreebankText(str):
    """A text of one sentence per paragraph, whose ``trees`` ``annotate`` uses unchanged."""

    trees: list[Tree]


def read_brackets(source: str) -> TreebankText:
    """Return the text of bracketed trees, as a string that keeps them for ``annotate``.

    Args:
        source: Trees in Penn Treebank notation, with or without an outer ``ROOT`` or ``TOP``.

    Raises:
        InputError: If ``source`` is malformed. The message gives the line.
    """
    trees = [tree for tree in _parse_trees(remove_invisible(source)) if tree.leaves]
    if not trees:
        raise InputError("There are no bracketed trees with words, such as (S (NP (PRP I)) ...).")
    labels = {item[0] for tree in trees for item in (*tree.leaves, *tree.phrases)}
    if len(labels) > _MAX_LABEL_COUNT:
        raise InputError(
            f"The trees have {len(labels):,} different labels; the limit is {_MAX_LABEL_COUNT:,}. "
            "Save them without head words or other marks on the labels."
        )
    text = TreebankText("\n\n".join(map(str, trees)))
    text.trees = trees
    return text


def _parse_trees(source: str) -> Iterator[Tree]:
    tree, open_phrases, tree_start = Tree(), list[int](), 0
    for item in _ITEM.finditer(source):
        tag, word, label = item.groups()
        if not open_phrases:
            tree_start = item.start()
        if tag:
            if tag not in _NON_WORD_TAGS:
                tree.leaves.append(_build_leaf(tag, word))
        elif label is not None:
            open_phrases.append(len(tree.phrases))
            if len(open_phrases) > _MAX_DEPTH:
                raise _build_syntax_error(
                    source, tree_start, f"begins a tree past the limit of {_MAX_DEPTH:,} levels"
                )
            tree.phrases.append(Phrase(_strip_function_tags(label), len(tree.leaves), 0))
        elif item[0] != ")":
            raise _build_syntax_error(source, item.start(), "has a word without a tag of its own")
        elif not open_phrases:
            raise _build_syntax_error(source, item.start(), "closes a bracket that is not open")
        else:
            index = open_phrases.pop()
            tree.phrases[index] = tree.phrases[index]._replace(end=len(tree.leaves))
        if not open_phrases:
            yield _normalize_root(tree)
            tree = Tree()
    if open_phrases:
        raise _build_syntax_error(source, tree_start, "begins a tree that is never closed")


def _strip_function_tags(label: str) -> str:
    """Return ``NP`` for ``NP-SBJ-1`` or ``NP=2``."""
    return label[:1] + re.split("[-=|]", label[1:])[0]


def _build_leaf(tag: str, word: str) -> Leaf:
    tag = "()"[tag[1] == "R"] if tag in _BRACKETS else _strip_function_tags(tag)
    return Leaf(tag, _ESCAPE.sub(lambda escape: _UNESCAPED[escape[0]], word))


def _normalize_root(tree: Tree) -> Tree:
    phrases = [
        phrase
        for phrase in tree.phrases
        if phrase.start < phrase.end and phrase.label not in _WRAPPER_LABELS
    ]
    if not phrases or phrases[0].end - phrases[0].start < len(tree.leaves):
        phrases.insert(0, Phrase("X", 0, len(tree.leaves)))
    return Tree(tree.leaves, phrases)


def _build_syntax_error(source: str, position: int, problem: str) -> InputError:
    line = source.count("\n", 0, position) + 1
    return InputError(
        f"Line {line:,} of the bracketed trees {problem}. Write each word as (TAG word), "
        "a literal bracket as -LRB- or -RRB-, and nothing between the trees."
    )
