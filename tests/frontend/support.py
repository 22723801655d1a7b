"""Loading rules for a test, and running llvm-tblgen on the same file."""

import functools
import subprocess
from pathlib import Path

from oracles.tools import llvm_includes, tool
from patsel.cache import Cache
from patsel.frontend.load import load_rules
from patsel.rules.show import show

TARGETS = Path(__file__).parent / "targets"
ERRORS = Path(__file__).parent / "errors"  # Also holds `toy.inc`, a target that needs nothing of LLVM.


@functools.cache
def on_llvm(file, version=22):
    include_dirs = [TARGETS, llvm_includes(version)]
    return load_rules(file, include_dirs=include_dirs, defines=[f"LLVM{version}"], cache=Cache(None))


def tblgen(file, version=22):
    includes = [f"-I{directory}" for directory in (llvm_includes(version), TARGETS, file.parent)]
    command = [tool(f"llvm-tblgen-{version}"), "-gen-dag-isel", f"-DLLVM{version}", *includes, file]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def on_toy(text):
    source = f'include "toy.inc"\n{text}'.encode()
    return load_rules(Path("-"), include_dirs=[ERRORS], cache=Cache(None), stdin=source)


def rule(rules, name):
    return next(each for each in rules.rules if each.name == name)


def entries(rules, name):
    return [entry for entry in rules.entries if rules.rules[entry.rule].name == name]


def shown(rules, name, types=False):
    return [(show(entry.source, types), show(entry.result, types)) for entry in entries(rules, name)]
