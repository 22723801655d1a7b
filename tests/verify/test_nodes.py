"""The generic integer nodes, against LLVM's own constant folding."""

import random
import re
import subprocess

import pytest

from patsel import api
from patsel.rules.model import Operator, ValueType
from patsel.semantics.call import Call
from patsel.semantics.context import Context, Machine
from patsel.semantics.effects import Effects, World
from patsel.semantics.interpreter import GENERIC
from patsel.semantics.values import Value
from patsel.terms import TRUE, const, evaluate, variables
from tests.terms.random_terms import edge_value
from tests.tools import tool


def intrinsic(name, *operands):
    return f"%r = call T @llvm.{name}.T({', '.join(f'T {o}' if len(o) == 1 else o for o in operands)})"


def widened(extend, body):
    """`body` works on wide %a and %b, and leaves %w."""
    return f"%a = {extend} T A to X\n%b = {extend} T B to X\n{body}\n%r = trunc X %w to T"


# In this IR, T is the type, W its width, X a wider type, and A, B and C the operands.
IR = {
    **{
        op.upper(): f"%r = {op} T A, B"
        for op in ["add", "sub", "mul", "and", "or", "xor", "shl", "sdiv", "udiv", "srem", "urem"]
    },
    **{op.upper(): intrinsic(op, "A", "B") for op in ["smin", "smax", "umin", "umax"]},
    **{f"{op.upper()}SAT": intrinsic(f"{op}.sat", "A", "B") for op in ["sadd", "uadd", "ssub", "usub"]},
    **{op.upper(): intrinsic(op, "A") for op in ["ctpop", "bswap", "bitreverse"]},
    **{op.upper(): intrinsic(op, "A", "i1 false") for op in ["ctlz", "cttz", "abs"]},
    **{f"{op.upper()}_ZERO_UNDEF": intrinsic(op, "A", "i1 true") for op in ("ctlz", "cttz")},
    **{op.upper(): intrinsic(op, "A", "B", "C") for op in ("fshl", "fshr")},
    **{op.upper(): f"%r = call T @llvm.{op}.T.T(T A, T B)" for op in ("scmp", "ucmp")},
    "SRL": "%r = lshr T A, B",
    "SRA": "%r = ashr T A, B",
    "ROTL": intrinsic("fshl", "A", "A", "B"),
    "ROTR": intrinsic("fshr", "A", "A", "B"),
}
for sign, extend in (("S", "sext"), ("U", "zext")):
    IR[f"MULH{sign}"] = widened(extend, "%p = mul X %a, %b\n%w = lshr X %p, W")
    IR[f"AVGFLOOR{sign}"] = widened(extend, "%s = add X %a, %b\n%w = ashr X %s, 1")
    IR[f"AVGCEIL{sign}"] = widened(extend, "%s = add X %a, %b\n%t = add X %s, 1\n%w = ashr X %t, 1")
    IR[f"ABD{sign}"] = widened(extend, "%d = sub X %a, %b\n%w = call X @llvm.abs.X(X %d, i1 false)")
    for op in ("add", "sub", "mul"):
        IR[f"{sign}{op.upper()}O"] = (
            f"%p = call {{T, i1}} @llvm.{sign.lower()}{op}.with.overflow.T(T A, T B)\n"
            "%o = extractvalue {T, i1} %p, 1\n%r = zext i1 %o to T"
        )


def ours(opcode, width, operands):
    type = ValueType(f"i{width}", "int", width)
    types = [type] * (2 if re.fullmatch(r"[SU](ADD|SUB|MUL)O", opcode) else 1)
    args = [Value.of(type, const(operand, width)) for operand in operands]
    call = Call(
        Effects(World(Context(Machine()))), Operator(opcode, opcode, 1, len(args), frozenset()), types, args
    )
    value = GENERIC[f"ISD::{opcode}"](call)[-1]
    return "poison" if value.any_poison | call.undefined is TRUE else value.bits.value


@pytest.mark.parametrize("width", [16, 32, 48, 64])
def test_integer_nodes_fold_as_llvm_does(width):
    rng = random.Random(width)
    trials, functions = [], []
    for opcode, text in IR.items():
        for _ in range(60):
            values = {name: edge_value(rng, width) for name in "ABC" if re.search(rf"\b{name}\b", text)}
            words = {**values, "T": f"i{width}", "X": f"i{3 * width}", "W": width}
            body = re.sub(r"\b[ABCTWX]\b", lambda match, words=words: str(words[match[0]]), text)
            functions.append(f"define i{width} @f{len(trials)}() {{\n{body}\nret i{width} %r\n}}")
            trials.append((opcode, list(values.values())))
    command = [tool("opt-22"), "-S", "-passes=instsimplify"]
    folded = subprocess.run(
        command, input="\n".join(functions), capture_output=True, text=True, check=True
    ).stdout
    answers = re.findall(r"ret i\d+ (\S+)", folded)
    for (opcode, operands), answer in zip(trials, answers, strict=True):
        expected = answer if answer == "poison" else int(answer) % (1 << width)
        assert ours(opcode, width, operands) == expected, (opcode, operands)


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
    call = Call(
        Effects(World(Context(Machine()))), Operator(opcode, opcode, 1, len(args), frozenset()), [type], args
    )
    bits = GENERIC[f"ISD::{opcode}"](call)[0].bits
    results = {evaluate(bits, {choice.name: way for choice in variables(bits)}) for way in (0, 1)}
    assert results == {value % 256 for value in possible}


def test_every_node_of_the_prelude_has_a_meaning():
    leaves = {"imm", "timm", "fpimm", "vt", "cond"}
    operators = api.load().rule_set.operators.values()
    generic = [o for o in operators if o.opcode.startswith("ISD::") and o.name not in leaves]
    assert len(generic) > 80
    assert [operator.name for operator in generic if operator.opcode not in GENERIC] == []
