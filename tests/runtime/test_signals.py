import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")

PRELUDE = """
import ctypes, os, signal, time
from quillprint.runtime.signals import install_signal_handlers
from quillprint.runtime.parallel import parallel_map, using_jobs
from quillprint.runtime.files import open_atomic
signal.signal(signal.SIGINT, signal.SIG_DFL)
install_signal_handlers()
def send_sigint(*_): signal.raise_signal(signal.SIGINT)
"""


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("with open_atomic('out/a'): send_sigint()", -signal.SIGINT),
        ("with open_atomic('out/a'): signal.raise_signal(signal.SIGTERM)", 143),
        ("ctypes.CFUNCTYPE(None)(send_sigint)()", -signal.SIGINT),
        ("try: send_sigint()\nfinally: raise ImportError", 1),
        (
            "with using_jobs(2): results = parallel_map(time.sleep, [600] * 4, processes=True)\n"
            "time.sleep(0.1); os.killpg(0, signal.SIGINT)",
            -signal.SIGINT,
        ),
    ],
    ids=["writing", "terminated", "in a callback", "another exception", "workers starting"],
)
def test_a_signal_ends_the_process_and_leaves_nothing(tmp_path, statement, status):
    script = f"{PRELUDE}\n{statement}\nfor _ in range(900): time.sleep(0.01)\nprint('not stopped')"
    process = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        capture_output=True,
        start_new_session=True,
        timeout=60,
    )
    assert (process.returncode, process.stdout, process.stderr, [*tmp_path.iterdir()]) == (
        status,
        b"",
        b"",
        [],
    )
