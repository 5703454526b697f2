import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from quillprint.studies.folds import compute_macro_f1


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-1, 4)), min_size=1))
def test_macro_f1_agrees_with_scikit_learn(pairs):
    labels, predictions = np.array(pairs).T
    expected = f1_score(labels, predictions, labels=np.unique(labels), average="macro")
    assert compute_macro_f1(labels, predictions) == pytest.approx(expected)
