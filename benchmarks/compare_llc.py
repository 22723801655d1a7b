"""Compares the opcodes that patsel selects from an LLVM tree's rules with those that its `llc` selects."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.support.functions import function
from benchmarks.support.matchers import matcher_of
from oracles.amdgpu.dags import PROCESSORS
from oracles.amdgpu.llvm_ir import COPIES, selected_by_llc
from oracles.matchers import read
from patsel.dag.code import Instruction
from patsel.matcher import CannotSelect, Matcher

# These turn off the IR passes and the generic combines. AMDGPU's own combines and `getNode` still run.
UNCOMBINED = ("-combiner-disabled", "-start-before=amdgpu-isel")
UNEXPLAINED = "UNEXPLAINED"


def is_copy(each: Instruction) -> bool:
    """Return whether this is a copy. A move to or from SCC counts, since LLVM leaves it as a `COPY`."""
    reads = each.opcode.startswith("S_CSELECT") and each.operands == (-1, 0)
    writes = each.opcode.startswith("S_AND_B") and each.operands[1] in ("EXEC", "EXEC_LO")
    return each.opcode in COPIES or reads or writes


def ours(matcher: Matcher, dag: dict, mcpu: str) -> Counter[str]:
    try:
        code = matcher.select(read(matcher, json.dumps(dag).encode()), mcpu)
    except CannotSelect as error:
        return Counter([str(error).splitlines()[0]])
    return Counter(each.opcode for each in code.instructions if not is_copy(each))


def causes(dag: dict) -> Iterator[tuple[str, str]]:
    """Yield each C++ rewrite that `llc` applies despite `UNCOMBINED`, with the opcodes that it affects."""
    nodes = {node["id"]: node for node in dag["nodes"]}
    for node in dag["nodes"]:
        op, type = node["op"], node.get("type")
        below = [nodes[name] for name in node.get("operands", []) if name in nodes]
        inner = [each["op"] for each in below]
        if op in ("and", "or", "xor") and type == "i64" and "imm" in inner:
            yield "a combine: 64-bit logic with a constant is split", "_MOV_ _AND_ _OR _XOR_ _XNOR_ _NOT_"
        if op == "or" and type == "i64" and "zext" in inner:
            yield "a combine: a 64-bit `or` with an extension is split", "_MOV_ _OR_"
        if op == "and" and type == "i32" and "sext" in inner:
            yield "a combine: `and` with an extended compare is a select", "_MOV_ _AND_ _CNDMASK_"
        if (op, *inner) in [("trunc", "zext"), ("trunc", "sext"), ("fabs", "fabs"), ("fneg", "fneg")]:
            yield "a combine: a node folds as it is built", "_MOV_ _AND_ _XOR_ _ASHR"
        if op == "imm" and type == "i64" and node["value"] >> 32:
            yield "selection in C++: a wide constant", "_MOV_"


def explain(dag: dict, differing: Counter[str]) -> str:
    """Return the cause that covers most differing opcodes, or `UNEXPLAINED` if any opcode has no cause."""
    found = [(why, parts.split()) for why, parts in causes(dag)]
    touched = [(why, {op for op in differing if any(part in op for part in parts)}) for why, parts in found]
    if set(differing).difference(*(opcodes for _, opcodes in touched)):
        return UNEXPLAINED
    return max(touched, key=lambda each: len(each[1]))[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("--llc", required=True, help="the llc of that version")
    parser.add_argument("--count", type=int, default=200)
    arguments = parser.parse_args()
    whole, tally = matcher_of(arguments.tree), Counter()
    # LLVM folds constants in a later pass.
    matcher = Matcher(whole.rules, replace(whole.selection, peepholes=None))
    for start, mcpu in enumerate(PROCESSORS):
        dags = {f"f{seed}": function(seed) for seed in range(start, arguments.count, len(PROCESSORS))}
        usual, plain = (selected_by_llc(dags, mcpu, arguments.llc, *more) for more in ((), UNCOMBINED))
        for name, dag in dags.items():
            found = ours(matcher, dag, mcpu)
            extra, lacking = found - plain[name], plain[name] - found
            if found == usual[name]:
                cause = "equal"
            elif found == plain[name]:
                cause = "a combine: equal once the generic ones are off"
            elif (cause := explain(dag, extra + lacking)) == UNEXPLAINED:
                print(f"{mcpu}: {json.dumps(dag)}\n  only ours: {dict(extra)}\n  only llc's: {dict(lacking)}")
            tally[cause] += 1
    for cause, count in tally.most_common():
        print(f"{count:5} {cause}")
    return UNEXPLAINED in tally


if __name__ == "__main__":
    sys.exit(main())
