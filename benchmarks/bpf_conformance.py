"""Runs the programs of bpf_conformance on the packaged meanings of BPF, and compares their results.

The suite is https://github.com/Alan-Jowett/bpf_conformance. Exits with 1 if a result differs.
"""

import argparse
import re
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.llvm_tree import target_file
from oracles.bpf.assembly import CallsHelper, assemble, decode
from oracles.bpf.machine import BpfMachine, Stuck
from patsel import api
from patsel.targets import target_for


class Program(NamedTuple):
    code: list[bytes]
    data: bytes
    result: int


def read(file: Path) -> Program:
    _, *parts = re.split(r"^-- (.*)\n", re.sub("#.*", "", file.read_text()), flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    data = bytes.fromhex(sections.get("mem", ""))
    return Program(assemble(sections["asm"]), data, int(sections["result"], 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="a checkout of bpf_conformance")
    parser.add_argument("tree", type=Path, help="a checkout of LLVM, for the instructions' records")
    arguments = parser.parse_args()
    files = sorted(arguments.suite.glob("tests/*.data"))
    if not files:
        sys.exit(f"error: {arguments.suite} has no tests/*.data")
    target = target_for(api.load(target_file(arguments.tree, "BPF").parent).rule_set)

    programs = {}
    for file in files:
        try:
            programs[file.stem] = read(file)
        except CallsHelper:
            print(f"{file.stem}: left out, since it calls a helper")
    code = [each for program in programs.values() for each in program.code]
    with_alu32 = decode(code, True)
    # Without ALU32, llvm-mc takes a 32-bit fetch-and-add for one that doesn't fetch.
    renamed = decode([each for each in code if with_alu32[each].name != "XFADDW32"], False)
    namings = {"with ALU32": with_alu32, "without": with_alu32 | renamed}

    checked, wrong = set(), set()
    for label, decoded in namings.items():
        for name, program in programs.items():
            machine = BpfMachine(target, program.data)
            try:
                found = hex(machine.run(program.code, decoded))
            except Stuck as error:
                found = f"nothing: {error}"
            if found == hex(program.result):
                checked |= machine.executed
            else:
                wrong.add(name)
                print(f"{name}, {label}: expected {program.result:#x}, got {found}")

    meant = target.rules.meanings.keys() & target.rules.instructions.keys()
    print(f"{len(programs) - len(wrong)} of {len(programs)} programs give the expected result")
    print(f"They run {len(checked)} of the {len(meant)} instructions that have a meaning. The others:")
    print(textwrap.fill(" ".join(sorted(meant - checked)), 100))
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
