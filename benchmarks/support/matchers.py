"""Builds generated matchers from an LLVM tree's rules, and baselines that try the rules one by one."""

import importlib.util
import os
import subprocess
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

from benchmarks.support.llvm_tree import target_file
from patsel import api
from patsel.codegen import generate
from patsel.matcher import Matcher
from patsel.matcher.plan import Check, Plan, Test
from patsel.matcher.tree import Block, Switch

_ROOT = Test(Check.OPCODE, ((),))
_GROUP = 50


def matcher_of(tree: Path) -> Matcher:
    """Return the matcher of the tree's AMDGPU rules, as `patsel gen --no-verify` builds it."""
    return api.load(target_file(tree, "AMDGPU").parent).matcher(api.Checks(verify=False))


def one_by_one(matcher: Matcher, opcodes: Collection[str]) -> Matcher:
    """Return a matcher for `opcodes` that switches on the root opcode, then tries each rule in turn."""

    def chain(plan: Plan) -> Block:
        block = Block((), plan.leaf)
        for test, outcome in reversed(plan.tests.items()):
            if test != _ROOT:
                block = Block((Switch(test, {outcome: block}),))
        return block

    def in_turn(opcode: str) -> Block:
        switches: list[Switch] = []
        for block in map(chain, baseline.plans(opcode)):
            switches += block.switches
            if block.leaf:
                break
        if len(switches) > _GROUP:
            # g++ can't compile thousands of rules in one function. Repeating the root test, which always
            # holds, makes the generator start a new function.
            groups = (Block(tuple(switches[n : n + _GROUP])) for n in range(0, len(switches), _GROUP))
            switches = [Switch(_ROOT, {opcode: group}) for group in groups]
        return Block(tuple(switches), block.leaf)

    baseline = Matcher(matcher.rules, matcher.selection)
    baseline.opcodes = [opcode for opcode in baseline.opcodes if opcode in opcodes]
    baseline.tree = {opcode: in_turn(opcode) for opcode in baseline.opcodes}.__getitem__
    return baseline


class CompiledMatchers:
    """The generated C++ and Python matchers, built in a directory."""

    def __init__(self, matcher: Matcher, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        for lang in ("cpp", "python"):
            for name, text in generate(matcher, lang).files.items():
                (directory / name).write_text(text)
        self.program = directory / "matcher"
        self.module = _imported(directory / "matcher.py")
        start = time.perf_counter()
        sources = sorted(directory.glob("*.cpp"), key=os.path.getsize, reverse=True)
        with ThreadPoolExecutor(2) as pool:
            objects = list(pool.map(_compiled, sources))
        subprocess.run(["g++", *objects, "-o", self.program], check=True)
        self.compile_seconds = time.perf_counter() - start

    @property
    def code_bytes(self) -> int:
        """The program's `.text`, with the example host and its JSON parser."""
        listed = subprocess.run(
            ["size", "-A", self.program], capture_output=True, text=True, check=True
        ).stdout
        return next(int(line.split()[1]) for line in listed.splitlines() if line.startswith(".text"))


def _compiled(source: Path) -> Path:
    subprocess.run(["g++", "-std=c++17", "-O2", "-c", source, "-o", source.with_suffix(".o")], check=True)
    return source.with_suffix(".o")


def _imported(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("matcher", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
