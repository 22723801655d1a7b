"""The pages of the manual, and the commands that they show."""

import os
import re
import shutil
import sys

from oracles.tools import ROOT

TUTORIAL = ROOT / "docs/tutorial.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(page):
    """Yield each command of a page, with the output that the page shows for it, if any."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        if kind == "sh":
            # A command is one line, or runs to the end of its here-document.
            yield from ((each, None) for each in re.findall(r"^.*<<'EOF'$(?s:.*?)^EOF$|^.+", block, re.M))
        else:
            yield from (each.partition("\n")[::2] for each in re.split(r"^\$ ", block, flags=re.M)[1:])


def environment(directory):
    """Put the programs that the commands name into `directory`, and return an environment that runs them."""
    python = sys.executable
    programs = {"patsel": f"{python} -m patsel", "python": python, "python3": python, "llc": "llc-19"}
    programs = {name: f'{command} "$@"' for name, command in programs.items()}
    if compiler := shutil.which("g++"):
        programs["g++"] = f'{compiler} "$@" -O0'  # Optimizing takes most of the time.
    directory.mkdir(parents=True)
    for name, command in programs.items():
        (script := directory / name).write_text(f"#!/bin/sh\nexec {command}\n")
        script.chmod(0o755)
    return os.environ | {"PATH": f"{directory}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
