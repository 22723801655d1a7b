"""The outside programs that tests use as oracles."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def missing(what):
    """Skip for want of a tool, or fail where every tool must be present."""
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
