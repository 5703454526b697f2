import inspect
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np
import pytest

from quillprint.runtime.errors import OptionError
from quillprint.runtime.job_functions import job_function
from quillprint.runtime.option_models import Jobs, Option, Options, Seed
from quillprint.runtime.parallel import get_job_count
from quillprint.runtime.results import Result, Signature


@dataclass(frozen=True)
class CountOptions(Options):
    source: Annotated[Any, Option("The texts.", role="input")]
    _: KW_ONLY
    sizes: Annotated[Sequence[int], Option("The sizes.", minimum=1)] = ()
    top: Annotated[int, Option("The row count.")] = 10
    server: Annotated[str | None, Option("A server.", role="unrepeatable")] = None
    seed: Seed = 0
    jobs: Jobs = None


@job_function(CountOptions)
def count_words(options: CountOptions) -> Result:
    """Count words."""
    settings = {"sizes": options.sizes, "job_count": get_job_count()}
    return Result(signature=Signature(job="count", settings=settings, seed=options.seed, inputs={}))


def test_signature_and_docstring_list_every_option():
    parameters = inspect.signature(count_words).parameters
    assert list(parameters) == ["source", "sizes", "top", "server", "seed", "jobs"]
    assert (parameters["top"].default, parameters["top"].kind.name) == (10, "KEYWORD_ONLY")
    assert count_words.__doc__.startswith("Count words.\n\nArgs:\n    source: The texts.\n")
    assert count_words.__doc__.endswith("Default: all.")


def test_function_receives_validated_options_under_the_job_limit():
    assert count_words("a", sizes=2, jobs=3).signature.settings == {"sizes": (2,), "job_count": 3}
    with pytest.raises(OptionError, match="no option tpo"):
        count_words("a", tpo=1)


def test_only_paths_and_settings_are_recorded(tmp_path):
    result = count_words({"Ann": [tmp_path]}, sizes=range(1, 3), top=np.int64(4), seed=1, jobs=1)
    expected = {"source": {"Ann": [str(tmp_path)]}, "sizes": [1, 2], "top": 4}
    assert result.to_dict()["signature"]["arguments"] == expected


@pytest.mark.parametrize("source", ["A private text.", [".", "A private text."], object()])
def test_texts_and_unrepeatable_values_are_not_recorded(source):
    result = count_words(source, server="a private address")
    assert result.signature.arguments == {"source": None, "server": None}
