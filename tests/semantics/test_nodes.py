"""The generic nodes that test_folding.py can't compare with LLVM's constant folding."""

import pytest

from patsel import api
from patsel.rules.model import Operator, ValueType
from patsel.semantics.call import NodeCall
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.interpreter import GENERIC
from patsel.semantics.isd.control import ADDRESSES
from patsel.semantics.values import Value
from patsel.terms import const, evaluate, variables


@pytest.mark.parametrize(
    ("opcode", "operands", "possible"),
    [
        ("SMULFIX", (3, 2, 1), {3}),
        ("SMULFIX", (3, 1, 1), {1, 2}),
        ("SMULFIX", (-3, 1, 1), {-1, -2}),
        ("UMULFIXSAT", (255, 255, 1), {255}),
        ("SMULFIXSAT", (-128, 127, 2), {-128}),
        ("SDIVFIX", (3, -4, 1), {-1, -2}),
        ("UDIVFIX", (6, 4, 4), {24}),
        ("SDIVFIXSAT", (-128, -1, 0), {127}),
        ("SSHLSAT", (-3, 6), {-128}),
        ("USHLSAT", (3, 6), {192}),
        ("USHLSAT", (3, 7), {255}),
    ],
)
def test_nodes_that_llvm_does_not_fold(opcode, operands, possible):
    type = ValueType("i8", "int", 8)
    args = [Value.of(type, const(operand, 8)) for operand in operands]
    call = NodeCall(
        Effects(World(ProofContext(Machine()))),
        Operator(opcode, opcode, 1, len(args), frozenset()),
        [type],
        args,
    )
    bits = GENERIC[f"ISD::{opcode}"](call)[0].bits
    results = {evaluate(bits, {choice.name: way for choice in variables(bits)}) for way in (0, 1)}
    assert results == {value % 256 for value in possible}


def test_every_node_of_the_prelude_has_a_meaning_but_the_fence_which_is_the_targets():
    leaves = {"imm", "timm", "fpimm", "vt", "cond"}
    operators = api.load().rule_set.operators.values()
    generic = [o for o in operators if o.opcode.startswith("ISD::") and o.name not in leaves]
    generic = [o for o in generic if o.opcode not in ADDRESSES]
    assert len(generic) > 80
    assert [operator.name for operator in generic if operator.opcode not in GENERIC] == ["atomic_fence"]


def test_an_overflow_is_a_boolean_like_any_other():
    pair, context = ValueType("v2i8", "int", 16, 2, "i8"), ProofContext(Machine())
    args = [Value.of(pair, const(0x01FF, 16))] * 2
    call = NodeCall(
        Effects(World(context)), Operator("uaddo", "ISD::UADDO", 2, 2, frozenset()), [pair] * 2, args
    )
    assert GENERIC["ISD::UADDO"](call)[1].bits is const(0x00FF, 16)
    assert [*context.assumptions] == [
        "true is all ones in a boolean of type v2i8 (TargetLoweringBase::setBooleanVectorContents)"
    ]
