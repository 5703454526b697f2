"""The flag ``--review`` of ``obfuscate`` and ``restyle``: a prompt for each edit."""

import sys
from collections.abc import Sequence

from rich.console import Console

from quillprint.reports.edits import render_edit_in_context
from quillprint.reports.terminal import render_line
from quillprint.rewriting.drafts import Draft
from quillprint.rewriting.edits import Edit
from quillprint.rewriting.reasons import CONVERSION_REASON
from quillprint.runtime.errors import InputError

_PROMPT = "Make it? y yes, n no, k all of this kind, x none of this kind, a all, q no more: "


def review_edits(draft: Draft, edits: Sequence[Edit]) -> list[Edit]:
    """Return the ``edits`` that the user accepts. The prompts go to standard error.

    The edits of a spelling conversion share one decision, so that conventions are never mixed.
    """
    console = Console(stderr=True, highlight=False)
    accepted_edits = []
    kind_decisions: dict[str, bool] = {}
    conversion_decision: bool | None = None
    for number, edit in enumerate(edits, start=1):
        is_conversion = edit.reason == CONVERSION_REASON
        if is_conversion and conversion_decision is not None:
            is_accepted = conversion_decision
        elif edit.kind in kind_decisions:
            is_accepted = kind_decisions[edit.kind]
        else:
            heading = f"\n{draft.id}: {number} of {len(edits)}, {edit.kind}. {edit.reason}"
            console.print(render_line(heading, "dim"))
            console.print(render_edit_in_context(draft.text, edit))
            answer = _read_answer(console)
            is_accepted = answer in "yka"
            if answer in "kx":
                kind_decisions[edit.kind] = is_accepted
            elif answer in "aq":
                kind_decisions = {other.kind: is_accepted for other in edits} | kind_decisions
        if is_conversion:
            conversion_decision = is_accepted
        if is_accepted:
            accepted_edits.append(edit)
    return accepted_edits


def _read_answer(console: Console) -> str:
    while True:
        console.print(render_line(_PROMPT), end="", soft_wrap=True)
        line = sys.stdin.readline()
        if not line:
            raise InputError("The review ended early, so nothing was written. Answer q to stop it.")
        if (answer := line.strip().lower()[:1]) and answer in "ynkxaq":
            return answer
