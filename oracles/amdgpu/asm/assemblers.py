"""Runs patsel's assembler in process, and compares its encodings with llvm-mc's."""

import json
import re
import subprocess
from dataclasses import replace
from functools import cache

from oracles.matchers import LIBRARY, library, read
from oracles.tools import tool
from patsel.frontend.load import load_records
from patsel.matcher import Matcher
from patsel.semantics.assembly_job import AssemblyJob
from patsel.targets import target_for
from patsel.targets.amdgpu import asm
from patsel.validate.immediates import check_immediates

WAVE64 = {"getWavefrontSize()": 64, "isWave32()": 0, "isWave64()": 1}


@cache
def target():
    return target_for(library().rules)


@cache
def records(file):
    return load_records(LIBRARY / file, library=[LIBRARY, LIBRARY / "prelude"])


@cache
def matcher(wave64=False):
    """Return the library's matcher, for each processor's default wave size or for wave64."""
    selection = library().selection
    processors = {name: {**facts, **WAVE64} for name, facts in selection.processors.items()}
    return Matcher(library().rules, replace(selection, processors=processors)) if wave64 else library()


@cache
def isa(mcpu, wave64=False):
    if wave64:
        return isa(mcpu)._replace(wave=64)
    return asm.load_isa(lambda file, key, shape, make: make(records(file)), mcpu, facts(mcpu))


def facts(mcpu):
    return library().selection.processors[mcpu]


def assigned(dag, mcpu, wave64=False):
    selecting = matcher(wave64)
    graph = read(selecting, json.dumps(dag).encode())
    selector = selecting.selector(graph, mcpu)
    code = selecting.select(graph, mcpu)
    check_immediates(target(), code, facts(mcpu))
    divergent = {name for name, node in selector.graph.nodes.items() if node.divergent}
    return asm.assign(target(), isa(mcpu, wave64), AssemblyJob(graph, code, divergent, mcpu))


def listing(dag, mcpu, wave64=False):
    return asm.listing(isa(mcpu, wave64), assigned(dag, mcpu, wave64))


def llvm_mc(text, mcpu, wave64=False):
    """Return the encoding, or llvm-mc's error message, of each instruction in `text`."""
    command = [tool("llvm-mc-22"), "-triple=amdgcn", f"-mcpu={mcpu}", "-show-encoding"]
    command += ["-mattr=+wavefrontsize64"] * wave64
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    errors = {
        int(n): message for n, message in re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.M)
    }
    assert done.returncode == bool(errors) and "warning" not in done.stderr, done.stderr
    encoded = iter(encodings(done.stdout))
    statements = [n for n, line in enumerate(text.split("\n"), 1) if line.partition(";")[0].strip()]
    found = [errors.get(number) or next(encoded) for number in statements]
    assert next(encoded, None) is None
    return found


def encodings(text):
    listed = re.findall(r"; encoding: \[([0-9a-fx,]*)\]", text)
    return [bytes(int(byte, 16) for byte in each.split(",")) for each in listed]


def disagreements(lines, mcpu, wave64=False):
    theirs = llvm_mc("".join(f"{line.text}\n" for line in lines), mcpu, wave64)
    return [
        (line.text, line.encoding.hex(" "), found.hex(" ") if isinstance(found, bytes) else found)
        for line, found in zip(lines, theirs, strict=True)
        if found != line.encoding
    ]


def assembled(patterns, selected):
    """Like `patterns.assemble`, but reuse the encoding tables that this process has loaded."""
    job = AssemblyJob(selected.dag, selected.code, (), selected.mcpu)
    return asm.listing(isa(selected.mcpu), asm.assign(target_for(patterns.rule_set), isa(selected.mcpu), job))
