"""Steering: the effect of each likely next token on a style objective."""

from collections.abc import Sequence

import numpy as np

from quillprint.models.token_options import TokenOption
from quillprint.rewriting.protocols import StyleObjective

_MIN_LOSS_CHANGE, _MAX_LOSS_CHANGE = -1.5, 2.5
_WINDOW_WORDS = 2  # the objective's longest n-gram has three tokens


def select_plausible_options(options: Sequence[TokenOption], max_gap: float) -> list[TokenOption]:
    """Return the ``options`` whose log probability is within ``max_gap`` of the first's."""
    threshold = options[0].log_probability - max_gap
    return [option for option in options if option.log_probability >= threshold]


def compute_token_losses(
    objective: StyleObjective, texts: Sequence[str], options: Sequence[Sequence[TokenOption]]
) -> list[list[float]]:
    """Return how much each of a text's ``options`` would add to the loss of that text."""
    windows = [
        " ".join(text.split(" ")[-_WINDOW_WORDS:]) + suffix
        for text, text_options in zip(texts, options, strict=True)
        if len(text_options) > 1
        for suffix in ("", *(option.text for option in text_options))
    ]
    losses = iter(objective.compute_losses(windows).tolist() if windows else ())
    changes = []
    for text_options in options:
        if len(text_options) > 1:
            base_loss = next(losses)
            row = np.array([next(losses) for _ in text_options]) - base_loss
            changes.append(row.clip(_MIN_LOSS_CHANGE, _MAX_LOSS_CHANGE).tolist())
        else:
            changes.append([0.0])
    return changes
