import math
import operator
import random
import struct

import pytest

from oracles.amdgpu import dags
from patsel import api
from tests.patterns import machine

RELATIONS = ("EQ", "NE", "LT", "LE", "GT", "GE")
COMPARES = {f"SET{kind}{name}": name.lower() for kind in ("", "O", "U") for name in RELATIONS}
# Small whole numbers and halves stay exact through three levels of these, so Python's floats are an oracle.
EXACT = {
    "fadd": (2, operator.add),
    "fsub": (2, operator.sub),
    "fma": (3, lambda a, b, c: a * b + c),
    "fneg": (1, operator.neg),
    "fabs": (1, abs),
    "fcanonicalize": (1, float),
    "ffloor": (1, lambda a: math.copysign(math.floor(a), a)),
    "fceil": (1, lambda a: math.copysign(math.ceil(a), a)),
    "froundeven": (1, lambda a: math.copysign(round(a), a)),
    "fminnum": (2, lambda a, b: min(a, b, key=lambda x: (x, math.copysign(1, x)))),
    "fmaxnum": (2, lambda a, b: max(a, b, key=lambda x: (x, math.copysign(1, x)))),
}


@pytest.fixture(scope="module")
def library():
    return api.load()


def bits(value, type):
    return int.from_bytes(struct.pack(">f" if type == "f32" else ">d", value))


def selected(library, dag, **options):
    return library.select(dag, **options).code.to_json()


def last(library, build, root, **options):
    instruction = selected(library, build.dag(root), **options)["instructions"][-1]
    return instruction["opcode"], instruction["operands"]


def random_dag(rng, type):
    """Return a random DAG, its arguments' bits, and its roots' expected bits."""
    build, args = dags.Builder(), {}

    def grow(depth):
        if not depth:
            value = rng.choice([0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 1.5, -2.0])
            if rng.random() < 0.3:
                return build.node("fpimm", type=type, value=hex(bits(value, type))), value
            name = build.node("arg", type=type)
            args[name] = bits(value, type)
            return name, value
        op = rng.choice(list(EXACT))
        names, values = zip(*(grow(rng.randrange(depth)) for _ in range(EXACT[op][0])), strict=True)
        return build.node(op, *names, type=type), EXACT[op][1](*values)

    (a, x), (b, y), code = grow(3), grow(2), rng.choice(list(COMPARES))
    other = "f64" if type == "f32" else "f32"
    expected = {
        a: bits(x, type),
        build.node("setcc", a, b, code, type="i1"): getattr(operator, COMPARES[code])(x, y),
        build.node("fp_to_sint", b): int(y) % 2**32,
        build.node("fpextend" if type == "f32" else "fpround", b, type=other): bits(y, other),
    }
    return build.dag(*expected), args, expected


def test_selected_code_computes_what_the_dag_does(library):
    fired = set()
    for seed in range(200):
        rng = random.Random(seed)
        dag, args, expected = random_dag(rng, rng.choice(["f32", "f64"]))
        code = selected(library, dag)
        fired.update(instruction["rule"] for instruction in code["instructions"])
        assert machine.run(library.rule_set, dag, code, args, seed) == expected, seed
    assert len(fired) > 50


def test_sign_nodes_become_modifiers(library):
    build = dags.Builder()
    x, y = (build.node("arg", type="f32", id=name) for name in "xy")
    negated = build.node("fneg", build.node("fabs", x, type="f32"), type="f32")
    root = build.node("fmul", negated, y, type="f32")
    assert last(library, build, root) == ("V_MUL_F32_e64", [3, "$x", 0, "$y", 0, 0])


@pytest.mark.parametrize(("zero", "folded"), [("0x80000000", True), ("0x0", False)])
def test_only_a_subtraction_from_minus_zero_is_a_negation(library, zero, folded):
    build = dags.Builder()
    x = build.node("arg", type="f32", id="x")
    difference = build.node("fsub", build.node("fpimm", type="f32", value=zero), x, type="f32")
    _, operands = last(library, build, build.node("ffloor", difference, type="f32"))
    assert (operands[:2] == [1, "$x"]) == folded


def test_an_approximation_needs_its_flag(library):
    def reciprocal(flags):
        build = dags.Builder()
        one, x = build.node("fpimm", type="f32", value=1.0), build.node("arg", type="f32", id="x")
        return last(library, build, build.node("fdiv", one, x, type="f32", flags=flags))

    assert reciprocal(["afn"]) == ("V_RCP_F32_e64", [0, "$x", 0, 0])
    assert reciprocal([])[0] == "V_DIV_FIXUP_F32_e64"


def test_rounding_conversions_are_one_instruction(library):
    build = dags.Builder()
    x = build.node("arg", type="f32", id="x")
    half_up = build.node("fadd", x, build.node("fpimm", type="f32", value=0.5), type="f32")
    for value, opcode in [(x, "V_CVT_FLR_I32_F32_e64"), (half_up, "V_CVT_RPI_I32_F32_e64")]:
        root = build.node("fp_to_sint", build.node("ffloor", value, type="f32"))
        assert last(library, build, root) == (opcode, [0, "$x", 0])


@pytest.mark.parametrize(
    ("mcpu", "opcode"), [("gfx900", "V_ADD_F64_e64"), ("gfx1200", "V_ADD_F64_pseudo_e64")]
)
def test_the_processor_picks_the_f64_record(library, mcpu, opcode):
    build = dags.Builder()
    x = build.node("arg", type="f64")
    assert last(library, build, build.node("fadd", x, x, type="f64"), mcpu=mcpu)[0] == opcode
