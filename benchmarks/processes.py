"""Time and memory of whole processes."""

import os
import subprocess
import tempfile
import time
from typing import NamedTuple


class Measurement(NamedTuple):
    """The standard output, times and peak memory of one process."""

    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:6.2f} s {self.cpu_seconds:6.2f} s CPU {self.megabytes:6.0f} MB"


def measure_process(*command):
    """Run ``command``, and return its measurements."""
    environment = {**os.environ, "COLUMNS": "200"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        start_time = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=subprocess.DEVNULL, env=environment
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start_time
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Measurement(
            output.read(), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        )


def measure_fastest(repeat_count, *command):
    """Return the fastest of ``repeat_count`` runs of ``command``."""
    return min(
        (measure_process(*command) for _ in range(repeat_count)),
        key=lambda measurement: measurement.seconds,
    )
