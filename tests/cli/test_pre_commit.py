"""The hooks in `.pre-commit-hooks.yaml`, run by `pre-commit try-repo`."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

from oracles.tools import ROOT, missing
from tests.cli.test_patches import git
from tests.verify.helpers import TOY

RULES = """
def SUB : Op2;
def : Meaning<(SUB i32:$a, i32:$b), (sub $a, $b)>;
def Right : Pat<(sub i32:$x, i32:$y), (SUB $x, $y)>;
"""


def test_the_hooks_stop_a_wrong_rule(tmp_path, monkeypatch):
    if not importlib.util.find_spec("pre_commit"):
        missing("pre-commit")
    # The hooks use the patsel under test, since an environment of their own takes long to install.
    manifest = (ROOT / ".pre-commit-hooks.yaml").read_text().replace("language: python", "language: system")
    rules = tmp_path / "work/llvm/lib/Target/AMDGPU/AMDGPU.td"
    files = {
        "hooks": (".pre-commit-hooks.yaml", manifest.replace("entry: ", f"entry: {sys.executable} -m ")),
        "work": (rules, TOY + RULES),
    }
    rules.parent.mkdir(parents=True)
    for repository, (name, text) in files.items():
        (tmp_path / repository).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / repository)
        Path(name).write_text(text)
        for command in ("init", "add .", "commit -m first"):
            git(*command.split())
    rules.write_text(TOY + RULES + "def Wrong : Pat<(add i32:$x, i32:$y), (SUB $x, $y)>;")
    git("add", ".")
    done = subprocess.run(
        [sys.executable, "-m", "pre_commit", "try-repo", tmp_path / "hooks"],
        env=os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home"), "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
    )
    outcomes = dict(re.findall(r"^patsel (\w+)\.+(\w+)$", done.stdout, re.MULTILINE))
    assert (done.returncode, outcomes) == (1, {"verify": "Failed", "lint": "Passed"}), (
        done.stdout + done.stderr
    )
    assert "refuted: Wrong" in done.stdout
