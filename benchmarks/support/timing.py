"""Times a whole process."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class TimedRun(NamedTuple):
    seconds: float
    cpu_seconds: float  # User and system, with those of its workers.
    output: bytes


def timed_run(command: list[str], cache: Path) -> TimedRun:
    """Run a command with this directory as patsel's cache. Any verdict is fine, but not an error."""
    start, before = time.perf_counter(), _children_cpu()
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PATSEL_CACHE_DIR": str(cache)})
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr.decode())
    return TimedRun(time.perf_counter() - start, _children_cpu() - before, done.stdout)


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system
