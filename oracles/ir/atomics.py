"""Compares the atomic updates that patsel refuses with those that `llc` expands to a loop or a branch.

python -m oracles.ir.atomics
"""

import itertools
import random
import re
import subprocess
import sys

from oracles.tools import tool
from patsel import api

_INTEGER = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat cmpxchg"
_OPERATIONS = [
    *itertools.product(_INTEGER.split(), ("i16", "i32", "i64")),
    *itertools.product(
        ("fadd", "fsub", "fmin", "fmax", "fminimum"), ("half", "float", "double", "<2 x half>")
    ),
]
_PROMISES = ("", "!amdgpu.no.fine.grained.memory !{}", "!amdgpu.no.remote.memory !{}")
_SCOPES = ("", 'syncscope("one-as")', 'syncscope("agent")', 'syncscope("workgroup")')


def updates():
    for (op, type), space, scope, promise in itertools.product(_OPERATIONS, (0, 1, 3, 5), _SCOPES, _PROMISES):
        for private in ("", "!noalias.addrspace !{i32 5, i32 6}") if space == 0 else ("",):
            pointer = f"ptr addrspace({space}) %p"
            text = f"atomicrmw {op} {pointer}, {type} %x {scope} monotonic"
            if op == "cmpxchg":
                text = f"cmpxchg {pointer}, {type} %x, {type} 1 {scope} monotonic monotonic"
            result = f"{{ {type}, i1 }}" if op == "cmpxchg" else type
            attached = ", ".join(filter(None, [text, promise, private]))
            yield f"define {result} @NAME({pointer}, {type} %x) {{\n%r = {attached}\nret {result} %r\n}}\n"


def compare(patterns, mcpu, count=None):
    """The number of updates, of those that llc expands, and each that patsel treats in another way."""
    texts = [*updates()] if count is None else random.Random(0).sample([*updates()], count)
    texts = [text.replace("NAME", f"f{number}") for number, text in enumerate(texts)]
    command = [tool("llc-22"), "-mtriple=amdgcn", f"-mcpu={mcpu}", "-O0", "-stop-after=atomic-expand"]
    printed = subprocess.run(command, input="".join(texts), capture_output=True, text=True, check=True).stdout
    branches = [" br " in body for body in re.split(r"^ *define ", printed, flags=re.M)[1:]]
    module, wrong = patterns.read_ir("".join(texts).encode()), []
    for name, text, has_branch in zip(module.functions, texts, branches, strict=True):
        try:
            given = module.read(name)
            if has_branch or mcpu in given.refused:
                patterns.select(given, mcpu=mcpu, checks=api.Checks(verify=False))
                wrong.append(f"selected, but llc expands it:\n{text}")
        except api.InputError:
            wrong += [f"refused, but llc has no branch:\n{text}"] * (not has_branch)
        except api.PatselError:  # No rule selects it.
            pass
    return len(texts), sum(branches), wrong


def main():
    patterns, failed = api.load(), False
    for mcpu in patterns.processors:
        count, expanded, wrong = compare(patterns, mcpu)
        print(*wrong, f"{mcpu}: {count} updates, {expanded} expanded, {len(wrong)} differ", sep="")
        failed |= bool(wrong)
    return failed


if __name__ == "__main__":
    sys.exit(main())
