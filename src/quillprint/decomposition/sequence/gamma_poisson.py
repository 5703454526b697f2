"""The marginal likelihood of feature counts under a gamma-Poisson model.

Each author's rate for a feature is drawn from a gamma prior and the counts are Poisson, so the
rates integrate out. Counts are divided by their dispersion, so a feature that varies within one
author's texts has less influence. The feature sets overlap, so each has a weight below 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import gammaln

from quillprint.decomposition.constants import load_constants
from quillprint.decomposition.document.features import DocumentFeatures
from quillprint.features.background import PASSAGE_WORDS, PRIOR_FEATURE_SETS, RatePrior
from quillprint.features.rates import estimate_rates
from quillprint.runtime.arrays import Bools, Floats


@dataclass(frozen=True)
class GammaPoissonModel:
    """A document's counts with the prior of each feature.

    Attributes:
        counts: The observed counts (n_rows, n_features).
        word_counts: The number of unquoted words in each row.
        shapes: Each feature's gamma shape parameter, a pseudocount.
        exposures: Each feature's gamma rate parameter, in words.
        count_scales: The inverse of each feature's dispersion.
        weights: The factor on each feature's log likelihood.
    """

    counts: csr_array
    word_counts: Floats
    shapes: Floats
    exposures: Floats
    count_scales: Floats
    weights: Floats

    def compute_log_bayes_factors(self, left: Bools, right: Bools) -> Floats:
        """Return each feature's unweighted evidence that two authors wrote the two sets of rows."""
        left_counts, right_counts = left @ self.counts, right @ self.counts
        left_words, right_words = float(left @ self.word_counts), float(right @ self.word_counts)
        return (
            self._compute_log_marginals(left_counts, left_words)
            + self._compute_log_marginals(right_counts, right_words)
            - self._compute_log_marginals(left_counts + right_counts, left_words + right_words)
        )

    def _compute_log_marginals(self, counts: Floats, word_count: float) -> Floats:
        """Return each feature's log likelihood for one author, up to a constant."""
        shapes = self.shapes + counts * self.count_scales
        terms = gammaln(shapes) - gammaln(self.shapes) + self.shapes * np.log(self.exposures)
        return terms - shapes * np.log(self.exposures + word_count)


def build_style_models(features: DocumentFeatures) -> dict[str, GammaPoissonModel]:
    """Return the model of each feature set that applies to the document's language."""
    weights = load_constants()["feature_set_weights"]
    word_counts = features.document.unquoted_word_counts
    return {
        name: build_model(*features.get_counts_and_prior(name), word_counts, weights[name])
        for name in PRIOR_FEATURE_SETS
        if features.is_applicable(name)
    }


def build_model(
    counts: csr_array, prior: RatePrior, word_counts: Floats, weight: float
) -> GammaPoissonModel:
    """Return the model of ``counts``, whose columns are the features of ``prior``.

    The authors of one document share a genre and a period, so the prior is centred on the
    document's rates. Centred on the background's, any unusual text would seem to have one author.
    """
    shapes = 1 / prior.between
    rates = estimate_rates(counts.sum(axis=0), word_counts.sum(), prior)
    dispersions = 1 + PASSAGE_WORDS * rates * prior.within
    exposures, weights = shapes / rates * dispersions, np.full(len(rates), weight)
    return GammaPoissonModel(counts, word_counts, shapes, exposures, 1 / dispersions, weights)


def concatenate_models(models: Sequence[GammaPoissonModel]) -> GammaPoissonModel:
    """Return one model with the features of all ``models``."""
    arrays = (
        (model.shapes, model.exposures, model.count_scales, model.weights) for model in models
    )
    return GammaPoissonModel(
        hstack([model.counts for model in models], format="csr"),
        models[0].word_counts,
        *map(np.concatenate, zip(*arrays, strict=True)),
    )
