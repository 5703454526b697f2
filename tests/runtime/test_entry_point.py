import subprocess
import sys
from importlib.util import find_spec

import pytest


@pytest.mark.skipif(not find_spec("triton"), reason="torch installs triton on Linux only")
def test_exit_prints_no_leak_report_after_triton_is_imported():
    script = "import triton.language; from quillprint.__main__ import run; run()"
    process = subprocess.run(
        [sys.executable, "-c", script, "--version"], capture_output=True, text=True, check=True
    )
    assert process.stdout.startswith("quillprint ")
    assert process.stderr == ""
