"""Cleaning of Reddit's tables: dumps of comments and posts, and the account export."""

import html
import re
from dataclasses import replace
from functools import cache

lazy from markdown_it import MarkdownIt

from quillprint.corpus.readers.chats.messages import (
    BOT_CUT,
    CODE_CUT,
    QUOTATION_CUT,
    REDDIT_ACCOUNT,
    SENDER_ID,
    SYSTEM_MESSAGE_CUT,
)
from quillprint.corpus.readers.columns import AUTHOR_COLUMNS, TEXT_COLUMNS, Table

_TEXT_COLUMNS = ("body", "selftext")
_REDDIT_COLUMNS = {"created utc", "link id", "parent id", "permalink"}
_PRIVATE_MESSAGE_COLUMNS = {"permalink", "thread id", "from", "to"}
_DELETED = re.compile(r"\[ ?(?:deleted|removed)(?: by \w+)? ?\]", re.IGNORECASE)
_BOT_NAME = re.compile(r"AutoModerator|.*(?:[-_][Bb]ot|[a-z]Bot|-ModTeam)")
_BOT_FOOTER = re.compile(r"^[ *_^(]*I(?:[\s^(]+am|'m)[\s^(]+a[\s^(]+bot\b", re.MULTILINE)
_ENTITY = re.compile(r"&#?\w{1,10};")
_BLOCK_START = re.compile(r"^ {0,3}(?:>|```|~~~)|^(?: {4}|\t)", re.MULTILINE)
_SPOILER = re.compile(r">!(.{1,2000}?)!<")
_LINK = re.compile(r"(!?)\[([^\[\]\n]*)\]\((?:[^()\s]|\([^()\s]*\))+(?: \"[^\"\n]*\")?\)")
_CUTS_BY_TOKEN_TYPE = {"blockquote_open": QUOTATION_CUT, "fence": CODE_CUT, "code_block": CODE_CUT}


def clean_reddit_table(table: Table) -> Table:
    """Return ``table`` with only the authors' own words, or unchanged if it is not Reddit's."""
    text_columns = [name for name in _TEXT_COLUMNS if name in table.columns]
    if not text_columns or "text" in table.columns:
        return table
    if set(table.columns) >= _PRIVATE_MESSAGE_COLUMNS:
        table = replace(
            table, columns=["author" if name == "from" else name for name in table.columns]
        )
    elif "subreddit" not in table.columns or _REDDIT_COLUMNS.isdisjoint(table.columns):
        return table
    author_index = table.find_column(AUTHOR_COLUMNS)
    text_indices = [table.columns.index(name) for name in text_columns]
    omitted_columns = (*TEXT_COLUMNS, "body html", "selftext html", "ip")
    indices = [index for index, name in enumerate(table.columns) if name not in omitted_columns]
    rows, cuts = [], list(table.cuts)
    for number, cells in table.rows:
        text = "".join(cells[index] for index in text_indices)
        author = "" if author_index is None else cells[author_index].strip()
        if _BOT_NAME.fullmatch(author) or ("bot" in text and _BOT_FOOTER.search(text)):
            cuts.append(BOT_CUT)
        elif _DELETED.fullmatch(text.strip()) or not (text := _extract_own_text(text, cuts)):
            cuts.append(SYSTEM_MESSAGE_CUT)
        else:
            other_cells = ["" if cells[index] == "[deleted]" else cells[index] for index in indices]
            sender_id = REDDIT_ACCOUNT if author_index is None else ""
            rows.append((number, [text, sender_id, *other_cells]))
    columns = ["text", SENDER_ID, *(table.columns[index] for index in indices)]
    return replace(table, columns=columns, rows=rows, cuts=tuple(dict.fromkeys(cuts)))


def _extract_own_text(markdown: str, cuts: list[str]) -> str:
    """Remove quotations, code blocks, images and link targets. Emphasis marks remain as typed."""
    for _ in range(2):  # the API escapes the Markdown, which has entities of its own
        markdown = _ENTITY.sub(lambda match: html.unescape(match[0]), markdown)
    markdown = _SPOILER.sub(r"\1", markdown.replace("\u200b", ""))
    if _BLOCK_START.search(markdown):
        lines = markdown.split("\n")
        for token in _get_block_parser().parse(markdown):
            if token.type in _CUTS_BY_TOKEN_TYPE and token.map:
                start, end = token.map
                lines[start:end] = [""] * len(lines[start:end])
                cuts.append(_CUTS_BY_TOKEN_TYPE[token.type])
        markdown = "\n".join(lines)
    markdown = _LINK.sub(lambda match: "" if match[1] else match[2], markdown)
    return re.sub(r"\n{3,}", "\n\n", markdown).strip()


@cache
def _get_block_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable("inline")
