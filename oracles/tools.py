"""Finds the outside programs that serve as oracles, and skips the test if one is missing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def missing(what):
    """Skip the test for a missing tool, or fail it if `PATSEL_REQUIRE_TOOLS` is set."""
    if os.environ.get("PATSEL_REQUIRE_TOOLS"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def tool(name):
    return shutil.which(name) or missing(name)


def llvm_includes(version):
    command = [tool(f"llvm-config-{version}"), "--includedir"]
    directory = Path(subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip())
    if not (directory / "llvm/Target/Target.td").exists():
        missing(f"llvm-{version}-dev")
    return directory
