"""The ALU instructions' meanings, against the pseudocode of AMD's manuals."""

import re
from collections import defaultdict

import pytest

from oracles.amdgpu import catalog
from oracles.amdgpu.compare import Outcome, Subject, comparable
from oracles.amdgpu.pseudocode import machine, manuals
from oracles.amdgpu.pseudocode.machine import State
from oracles.tools import ROOT

SAMPLES = 90  # For each form of an instruction, shared among its manuals.
# Meanings that deliberately specify less than the pseudocode: see docs/meanings.md.
PARTIAL = re.compile(
    r"V_(S_)?(RCP|RSQ|SQRT|EXP|LOG|SIN|COS|DIV_\w+)_.*|V_LSHL_ADD_U64|V_PACK_B32_F16|V_CVT_PK_U8_F32"
)
CHECKED = comparable()


def outcomes(name, modified, meaning=None):
    found, books = defaultdict(list), catalog.documented(name)
    for manual in books:
        subject = Subject(manual, name, modified, meaning)
        for operands, state in subject.samples(SAMPLES // len(books)):
            found[subject.check(operands, state)].append(
                (manual, {k: hex(v) for k, v in operands.items()}, state)
            )
    return found


@pytest.mark.parametrize("name", CHECKED)
def test_a_meaning_computes_what_the_pseudocode_does(name):
    found = outcomes(name, modified=False)
    assert not found[Outcome.CONTRADICTED]
    assert not found[Outcome.UNDOCUMENTED]
    assert PARTIAL.fullmatch(name) or not found[Outcome.LEFT_OPEN]
    assert found[Outcome.EQUAL]
    if name.startswith("V_"):
        assert not outcomes(name, modified=True)[Outcome.CONTRADICTED]


@pytest.mark.parametrize(
    ("name", "lookalike"),
    [
        ("V_MAD_U32_U24", "V_MAD_I32_I24"),
        ("V_MSAD_U8", "V_SAD_U8"),
        ("V_ADD_U16", "V_ADD_I16"),
        ("V_PK_SUB_U16", "V_PK_SUB_I16"),
        ("V_CMP_LE_U64", "V_CMP_LT_U64"),
        ("V_CMP_NLT_F32", "V_CMP_GE_F32"),
        ("S_ADD_U32", "S_ADD_I32"),
        ("V_MIN_F32", "V_MIN_NUM_F32"),
        ("V_MAD_F16", "V_FMA_F16"),
        ("V_MUL_LEGACY_F32", "V_MUL_F32"),
        ("V_CVT_PKRTZ_F16_F32", "V_CVT_PK_F16_F32"),
        ("V_RSQ_F32", "V_RCP_F32"),
    ],
)
def test_the_comparison_catches_a_meaning_that_is_nearly_right(name, lookalike):
    meaning = catalog.TARGET.meanings.instruction(lookalike)
    assert any(outcomes(name, modified, meaning)[Outcome.CONTRADICTED] for modified in (False, True))


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("V_MAD_U32_U24", (0x01000003, 0xFF000005, 1), 16),
        ("V_PERM_B32", (0x80112233, 0x44556677, 0x0D0B0C04), 0xFFFF0033),
        ("V_BFE_I32", (0xF0, 4, 4), 0xFFFFFFFF),
        ("V_ADD_F32", (0x3F800000, 0x33800000), 0x3F800000),
        ("V_ADD_F32", (0x3F800001, 0x33800000), 0x3F800002),
        ("V_MUL_F16", (0x0001, 0x3800), 0),
        ("V_CVT_F16_F32", (0x477FF000,), 0x7C00),
        ("V_CVT_PKRTZ_F16_F32", (0x477FF000, 0xBF800000), 0xBC007BFF),
        ("V_MAX_F32", (0x80000000, 0), 0),
    ],
)
def test_the_interpreter_on_known_answers(name, operands, expected):
    named = {f"src{index}": value for index, value in enumerate(operands)}
    results = {machine.execute(manual, name, named, State())["D0"].value for manual in manuals.MANUALS}
    assert results == {expected}


def test_the_manual_lists_every_meaning_that_is_not_checked():
    section = (ROOT / "docs/meanings.md").read_text().partition("## What isn't checked")[2]
    rows = (line for line in section.splitlines() if line.startswith("|"))
    listed = {name for row in rows for name in re.findall(r"`([A-Z]\w+)`", row)}
    real = set(catalog.real_instructions())
    assert listed == real - set(CHECKED)
    assert len([name for name in listed if not re.search("PSEUDO|SPLIT", name)]) <= 0.1 * len(real)
