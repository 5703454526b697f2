"""The list of an exploration's figures, which the page and the saved files share."""

from collections.abc import Callable
from functools import partial

lazy from matplotlib.figure import Figure

from quillprint.exploration.result import Exploration
from quillprint.reports.exploration_figures import scatter_plots, trees, words


def list_figures(result: Exploration) -> dict[str, Callable[[Figure], None]]:
    """Return, by name, the functions that draw on an empty figure from ``open_figure``."""
    figures: dict[str, Callable[..., None]] = {"tree": trees.draw_tree}
    if result.consensus:
        figures["consensus"] = partial(trees.draw_consensus, consensus=result.consensus)
    figures["pca"] = scatter_plots.draw_pca
    figures["loadings"] = words.draw_loadings
    figures["mds"] = scatter_plots.draw_mds
    figures["heat-map"] = trees.draw_heat_map
    if result.zeta:
        figures["zeta"] = partial(words.draw_zeta, zeta=result.zeta)
        figures["zeta-texts"] = partial(scatter_plots.draw_zeta_texts, zeta=result.zeta)
    for number, concordance in enumerate(result.contexts, start=1):
        if concordance.uses:
            figures[f"word-{number}"] = partial(words.draw_word_rates, concordance=concordance)
    return {name: partial(draw, result=result) for name, draw in figures.items()}
