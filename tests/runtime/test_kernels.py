import os
import subprocess
import sys

import pytest

PROGRAM = """
from quillprint.runtime.kernels import kernel

@kernel
def add(left, right):
    return left + right

print(add(2, 3), sum(add.stats.cache_hits.values()))
"""
COMPILED, CACHED = "5 0\n", "5 1\n"


@pytest.fixture
def run_kernel(tmp_path):
    def run_program(prelude=""):
        program = tmp_path / "program.py"
        program.write_text(prelude + PROGRAM)
        environment = {**os.environ, "QUILLPRINT_CACHE": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, program], env=environment, text=True)

    return run_program


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_truncated_cache_file_is_recompiled_and_cached_again(run_kernel, tmp_path, pattern):
    assert run_kernel() == COMPILED
    (path,) = (tmp_path / "cache" / "kernels").rglob(pattern)
    content = path.read_bytes()
    # An index that ends after its first pickle looks complete to a check of the last byte.
    for length in (0, content.index(b"\x94.") + 2 if pattern == "*.nbi" else len(content) // 2, -1):
        path.write_bytes(content[:length])
        assert run_kernel() == COMPILED
    assert run_kernel() == CACHED


def test_a_data_file_with_a_zeroed_sector_is_recompiled_and_cached_again(run_kernel, tmp_path):
    assert run_kernel() == COMPILED
    (path,) = (tmp_path / "cache" / "kernels").rglob("*.nbc")
    with path.open("r+b") as file:
        file.seek(512)  # inside the machine code, so that the pickle remains valid
        file.write(bytes(512))
    assert run_kernel() == COMPILED
    assert run_kernel() == CACHED


def test_nothing_is_cached_on_a_nearly_full_disk(run_kernel, tmp_path):
    prelude = "from quillprint.runtime import kernels; kernels.MIN_FREE_BYTES = 10**30"
    assert run_kernel(prelude) == COMPILED
    assert not list(tmp_path.rglob("*.nb?"))
