"""A small version of every accuracy benchmark, on the dev sets, in about ten minutes on two cores."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import RESULTS

_JOBS = (
    "accuracy",
    "generators",
    "published",
    "states woz few",
    "against_ted financial_demo_held_out",
)


def _run(job):
    module, *parts = job.split()
    done = subprocess.run(
        [sys.executable, "-m", f"benchmarks.{module}", *parts],
        # Each has a folder of its own, since two of them may be converting the same corpus.
        env={**os.environ, "KBMEM_SET": "quick", "KBMEM_WORK": str(RESULTS / module)},
        capture_output=True,
        text=True,
    )
    print(f"\n# {module}\n{done.stdout}{done.stderr[-2000:] if done.returncode else ''}", flush=True)
    return done.returncode


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        sys.exit(max(pool.map(_run, _JOBS)))
