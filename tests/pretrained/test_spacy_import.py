import os
import subprocess
import sys

import pytest

from quillprint.models.neural import has_neural
from quillprint.models.spacy_import import STANDALONE_VARIABLE

SCRIPT = """
import sys
from quillprint.models.spacy_import import import_spacy

import_spacy()
assert "spacy" in sys.modules and "torch" not in sys.modules
import torch

assert torch.ones(2).sum() == 2
"""


@pytest.mark.skipif(not has_neural(), reason="needs the extra `neural`")
def test_spacy_starts_without_torch_which_still_works_afterwards():
    subprocess.run(
        [sys.executable, "-c", SCRIPT], env={**os.environ, STANDALONE_VARIABLE: "1"}, check=True
    )
