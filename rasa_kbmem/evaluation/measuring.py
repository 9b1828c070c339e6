"""Runs a command, and measures its time and memory."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import perf_counter, sleep
from typing import NamedTuple

import psutil

from rasa_kbmem.errors import KBMemError

_SAMPLING_SECONDS = 0.02


class Cost(NamedTuple):
    seconds: float
    memory_mb: float


def run_module(
    arguments: Sequence[object],
    log: Path,
    cwd: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> Cost:
    """`python -m` with `arguments`, in a process of its own, so that no run warms or crowds another."""
    command = [sys.executable, "-m", *map(str, arguments)]
    variables = {"RASA_TELEMETRY_ENABLED": "false", **os.environ, **(environment or {})}
    started = perf_counter()
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, cwd=cwd, env=variables
        )
        try:
            memory = _peak_memory(process)
        except KeyboardInterrupt:
            process.kill()
            raise
    if process.returncode:
        last = log.read_text(errors="replace").strip().splitlines()[-1:]
        raise KBMemError(f"`{' '.join(command[2:4])}` failed: {' '.join(last)} Its output is in {log}.")
    return Cost(perf_counter() - started, memory / 2**20)


def _peak_memory(process: subprocess.Popen) -> int:
    """Waits for the process. Its children count, since on Windows an environment's Python starts another."""
    watched, peak = psutil.Process(process.pid), 0
    while process.poll() is None:
        with suppress(psutil.Error):  # it has just ended
            family = [watched, *(watched.children() if psutil.WINDOWS else ())]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        sleep(_SAMPLING_SECONDS)
    return peak
