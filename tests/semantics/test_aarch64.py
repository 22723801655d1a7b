"""AArch64's packaged meanings agree with qemu, and the docs list those that it doesn't run."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from oracles.qemu import aarch64, program
from oracles.tools import ROOT, tool
from patsel import api
from patsel.files import LIBRARY
from patsel.frontend.load import load_records
from tests.verify.helpers import expectations, outcomes

INSTRUCTIONS, RULES = (Path(__file__).with_name(name) for name in ("aarch64-qemu.td", "aarch64.td"))
# LLVM's nodes, ComplexPatterns and registers.
NO_INSTRUCTION = re.compile(r"[a-z]|AArch64|[WX]ZR$")


@pytest.fixture(scope="module")
def comparison():
    tool("qemu-aarch64"), tool(program.ASSEMBLER), tool(program.LINKER)
    rules = api.load(INSTRUCTIONS).rule_set
    assert rules.misfits == {}
    return aarch64.compare_all(rules, runs=48)


def packaged_instructions():
    records = load_records(
        INSTRUCTIONS, library=[LIBRARY, LIBRARY / "prelude"], meanings=[LIBRARY / "meanings/AArch64.td"]
    )
    heads = (each["MeaningHead"].operator for each in records.derived("Meaning"))
    names = {str(head["RecordName"]) for head in heads if head.is_a("RecordNamed")}
    return {name for name in names if not NO_INSTRUCTION.match(name)}


def test_every_meaning_agrees_with_qemu(comparison):
    assert (comparison.wrong, comparison.loose) == ({}, set())
    assert len(comparison.compared) > 400


def test_the_docs_list_each_meaning_that_is_not_compared(comparison):
    section = (ROOT / "docs/aarch64.md").read_text().split("## Unchecked meanings")[1].split("\n## ")[0]
    names, unchecked = packaged_instructions(), set()
    for cell, why in re.findall(r"^\|(.*?)\|(.*)", section, re.M):
        for pattern in re.findall(r"`(\S+)`", cell):
            listed = {name for name in names if fnmatchcase(name, pattern)}
            assert listed and ("qemu" in why or listed.isdisjoint(comparison.compared)), pattern
            unchecked |= listed
    assert names - comparison.compared.keys() - unchecked == set()


def test_every_rule_gets_its_expected_verdict():
    found, expected = outcomes(api.load(RULES).verify(jobs=1, hints=False)), expectations(RULES)
    assert {name: found[name] for name, allowed in expected.items() if found[name].isdisjoint(allowed)} == {}
