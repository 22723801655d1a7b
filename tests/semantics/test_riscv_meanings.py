"""RISC-V's packaged meanings agree with qemu, and the docs list those that it doesn't run."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from oracles.qemu import program, riscv
from oracles.qemu.compare import Comparison
from oracles.tools import ROOT, missing, tool
from patsel import api
from patsel.files import LIBRARY
from patsel.frontend.load import load_records
from tests.verify.helpers import expectations, outcomes

INSTRUCTIONS, RULES = (Path(__file__).with_name(f"riscv-{name}.td") for name in ("qemu", "vendor"))
# LLVM's nodes and ComplexPatterns start with a small letter, but for these. X0 is a register.
NO_INSTRUCTION = re.compile(r"[a-z]|RISCV|Addr|CVrr|X0$")


@pytest.fixture(scope="module")
def comparison():
    tool("qemu-riscv64"), tool("qemu-riscv32"), tool(program.ASSEMBLER), tool(program.LINKER)
    found = Comparison()
    for xlen in (32, 64):
        found |= riscv.compare_at(api.load(INSTRUCTIONS, defines=[f"RV{xlen}"]).rule_set, xlen, runs=80)
    return found


def packaged_instructions():
    records = load_records(
        INSTRUCTIONS, library=[LIBRARY, LIBRARY / "prelude"], meanings=[LIBRARY / "meanings/RISCV.td"]
    )
    heads = (each["MeaningHead"].operator for each in records.derived("Meaning"))
    names = {head["RecordName"] for head in heads if head.is_a("RecordNamed")}
    return {str(name) for name in names if not NO_INSTRUCTION.match(name)}


def test_every_meaning_agrees_with_qemu(comparison):
    assert comparison.wrong == {}
    assert len(comparison.compared) > 300
    # The specification leaves open a field whose ends are the wrong way round.
    assert comparison.loose <= {"TH_EXT", "TH_EXTU"}


def test_the_docs_list_just_the_meanings_that_are_not_compared(comparison):
    if riscv.qemu_version() < riscv.RECENT:
        missing("qemu-user {}.{} or later".format(*riscv.RECENT))
    section = (ROOT / "docs/riscv-checks.md").read_text().split("## Unchecked meanings")[1].split("\n## ")[0]
    listed = re.findall(r"`(\S+)`", " ".join(re.findall(r"^\|(.*?)\|", section, re.M)))
    names = packaged_instructions()
    unchecked = {pattern: {name for name in names if fnmatchcase(name, pattern)} for pattern in listed}
    assert names - comparison.compared.keys() == set().union(*unchecked.values())
    assert all(unchecked.values())


def test_every_rule_gets_its_expected_verdict():
    found, expected = outcomes(api.load(RULES).verify(jobs=1, hints=False)), expectations(RULES)
    assert {name: found[name] for name, allowed in expected.items() if found[name].isdisjoint(allowed)} == {}
