"""The attributor as a scikit-learn classifier."""

from collections.abc import Iterable
from dataclasses import dataclass, field, make_dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from quillprint.attribution.attributor import fit_attributor
from quillprint.corpus.documents import Corpus, Document
from quillprint.features.transformer import validate_texts
from quillprint.runtime.arrays import Array, Floats
from quillprint.runtime.errors import InputError
from quillprint.runtime.option_models import Seed, get_option_fields
from quillprint.scoring.registry import DEFAULT_METHOD, AttributionMethod
from quillprint.scoring.settings import MethodOptions


@dataclass(frozen=True, kw_only=True)
class _EstimatorOptions(MethodOptions):
    seed: Seed = 0


_OPTION_FIELDS = get_option_fields(_EstimatorOptions)
# scikit-learn reads the parameters from the signature of __init__, which must only store them.
_Parameters: Any = make_dataclass(
    "_Parameters",
    [
        ("method", AttributionMethod, DEFAULT_METHOD),
        *(
            (option.name, option.annotation, field(default=option.default, kw_only=True))
            for option in _OPTION_FIELDS
            if option.name != "method"
        ),
    ],
    repr=False,
    eq=False,
)


class AuthorClassifier(_Parameters, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of raw texts, which needs no vectorizer.

    ``predict`` gives the top-ranked author, as scikit-learn expects. For verdicts, pass the fitted
    ``attributor_`` to ``attribute``.

    Args:
    """

    def fit(self, X: Iterable[str], y: ArrayLike, works: Iterable[Any] | None = None) -> Self:
        """Train the model. If that fails, the estimator is left as it was.

        Args:
            X: The known texts.
            y: Each text's author.
            works: Each text's work. Calibration holds out the texts of one work together.
        """
        texts, authors = validate_texts(X), np.asarray(y)
        work_names = [None] * len(texts) if works is None else [str(work) for work in works]
        if authors.shape != (len(texts),) or len(work_names) != len(texts):
            raise InputError(f"There are {len(texts)} texts. Give one author, and work, for each.")
        options = _EstimatorOptions(**self.get_params())
        classes, labels = np.unique(authors, return_inverse=True)
        documents = tuple(
            Document(str(index), text, str(classes[labels[index]]), work_names[index])
            for index, text in enumerate(texts)
        )
        corpus = Corpus("texts", documents)
        self.attributor_ = fit_attributor(corpus, options.resolve_settings(), options.seed)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Iterable[str]) -> Floats:
        """Return probabilities (n_texts, n_authors), in the order of ``classes_``.

        Args:
            X: The questioned texts.
        """
        check_is_fitted(self)
        author_columns = {name: column for column, name in enumerate(self.attributor_.authors)}
        columns = [author_columns[str(author)] for author in self.classes_]
        return self.attributor_.predict_proba(validate_texts(X))[:, columns]

    def predict(self, X: Iterable[str]) -> Array:
        """Return each text's most probable author.

        Args:
            X: The questioned texts.
        """
        labels = self.predict_proba(X).argmax(axis=1)
        return self.classes_[labels]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


AuthorClassifier.__doc__ = (AuthorClassifier.__doc__ or "") + "".join(
    f"    {option.name}: {option.option.help}\n" for option in _OPTION_FIELDS
)
