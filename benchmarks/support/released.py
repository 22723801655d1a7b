"""The first release of patsel, as a peer for today's code."""

import subprocess
from pathlib import Path

from oracles.tools import ROOT

COMMIT = "c00f261"


def released_checkout(scratch: Path) -> Path:
    """Run `python -m patsel` in the directory that this returns, with no `PYTHONPATH`."""
    (directory := scratch / COMMIT).mkdir()
    archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], check=True, capture_output=True)
    subprocess.run(["tar", "-x", "-C", directory], input=archive.stdout, check=True)
    return directory
