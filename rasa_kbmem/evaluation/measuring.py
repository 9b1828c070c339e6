"""Runs a command, and measures its time and memory."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from rasa_kbmem.errors import KBMemError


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
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            process.kill()
            raise
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        last = log.read_text(errors="replace").strip().splitlines()[-1:]
        raise KBMemError(f"`{' '.join(command[2:4])}` failed: {' '.join(last)} Its output is in {log}.")
    return Cost(perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
