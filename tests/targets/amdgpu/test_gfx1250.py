"""Verdicts on rules for the newest instructions, and on the contracts of their ComplexPatterns."""

from pathlib import Path

import pytest

from oracles.tools import llvm_includes
from patsel import api
from patsel.rules.model import ValueType
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.registers import Immediate
from patsel.targets.amdgpu.uninterpreted.matrix_contracts import MODELS
from patsel.terms import const
from tests.verify.helpers import expectations

FILE = Path(__file__).with_name("gfx1250.td")


def test_each_rule_gets_its_verdict():
    found = api.load(FILE, include_dirs=[llvm_includes(22)]).verify(hints=False, jobs=1).rules
    found, expected = {verdict.rule.name: verdict for verdict in found}, expectations(FILE)
    assert found.keys() == expected.keys()
    assert not {name: (v.status, v.reason) for name, v in found.items() if v.status not in expected[name]}


@pytest.mark.parametrize(
    ("element", "constant", "is_inline"),
    [
        ("f32", 0x3F800000, True),
        ("f32", 0x3C00, False),
        ("f16", 0x3C00, True),
        ("f16", 0x3F80, False),
        ("i16", 0x3F80, True),
        ("i32", 64, True),
        ("i32", 65, False),
    ],
)
def test_a_constant_addend_is_inline_and_fills_every_element(element, constant, is_inline):
    size = int(element[1:])
    type = ValueType(f"v8{element}", "float" if element[0] == "f" else "int", 8 * size, 8, element)
    contract = MODELS["SelectWMMAVISrc"].contract
    holds, value = contract(ProofContext(Machine()), type, [Immediate(const(constant, 32))])
    assert holds.value == is_inline
    assert value.value == sum(constant << size * index for index in range(8))
