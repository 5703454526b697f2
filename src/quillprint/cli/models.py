"""``quillprint models``."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from quillprint.runtime.errors import OptionError
lazy from quillprint.cli.output import print_content, print_json, showing_progress
lazy from quillprint.reports.models import render_terminal
lazy from quillprint.runtime.progress import emit_notice
lazy from quillprint.text.holdings import fetch_models, list_models, remove_models


class Action(StrEnum):
    LIST = "list"
    FETCH = "fetch"
    REMOVE = "remove"


def manage_models(
    action: Annotated[Action, Argument(help="What to do.")] = Action.LIST,
    languages: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME]...",
            help="Languages such as en or de, the vectors en_core_web_md, or neural models such "
            "as openai-community/gpt2. [default for fetch: en]",
        ),
    ] = None,
    parses: Annotated[
        bool, Option("--parses", help="With remove: delete the cached tags and parses.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    if parses and action != Action.REMOVE:
        raise OptionError("--parses goes with remove: `quillprint models remove --parses`.")
    if languages and action == Action.LIST:
        raise OptionError("list takes no language. Use `quillprint models fetch` or `remove`.")
    with showing_progress():
        match action:
            case Action.LIST:
                result = list_models()
            case Action.FETCH:
                result = fetch_models(languages or ["en"])
            case Action.REMOVE:
                result = remove_models(languages or [], parses=parses)
        for notice in result.notices:
            emit_notice(notice)
    if as_json:
        print_json(result)
    else:
        print_content(render_terminal(result))
