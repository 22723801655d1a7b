"""Constants go last and into the operands that take them, and equal instructions are emitted once."""

import random

import pytest

from oracles.amdgpu.asm import assemblers
from oracles.matchers import encode, library, listing, load, load_node, node, read, uniform
from patsel.cache import Cache
from patsel.matcher import Matcher
from patsel.semantics.selection import Selection
from patsel.targets import target_for
from patsel.validate.selection import proof_task
from patsel.verify.prover import Budget, Prover
from tests.codegen.test_stability import HEAD

X, Y = node("x", "arg"), node("y", "arg")


def constant(id, value, type="i32"):
    return node(id, "fpimm" if type[0] == "f" else "imm", type=type, value=hex(value % (1 << int(type[1:]))))


def with_constant(op, type, value):
    return [node("x", "arg", type=type), constant("k", value, type), node("r", op, "k", "x", type=type)]


def opcodes(nodes, roots, mcpu="gfx1030"):
    return [line.split(" = ")[-1].split()[0] for line in listing(library(), nodes, roots, mcpu)]


def test_a_constant_on_the_left_matches_as_one_on_the_right():
    nodes = [X, constant("eight", 8), constant("mask", 255), node("s", "srl", "x", "eight")]
    for operands in (("mask", "s"), ("s", "mask")):
        assert listing(library(), [*nodes, node("r", "and", *operands)], ["r"]) == [
            "%0 = V_BFE_U32_e64 $x 8 8"
        ]


def test_only_a_node_that_is_known_and_said_to_commute_is_swapped(tmp_path):
    (tmp_path / "a.td").write_text(f"""{HEAD} def OP : Op;
    def claims : SDNode<"ISD::SUB", SDTIntBinOp, [SDNPCommutative]>;
    def denies : SDNode<"ISD::MUL", SDTIntBinOp>;
    def : Pat<(i32 imm:$k), (OP imm:$k, imm:$k)>;
    foreach op = [claims, denies, add] in def : Pat<(op i32:$a, i32:$b), (OP $a, $b)>;""")
    matcher = Matcher(load(tmp_path / "a.td"), Selection())
    found = [listing(matcher, with_constant(op, "i32", 5), ["r"])[-1] for op in ("claims", "denies", "add")]
    assert found == ["%1 = OP %0 $x", "%1 = OP %0 $x", "%1 = OP $x %0"]


# An operation, its type, the constants that are inline, those that fit a literal, and some that don't.
KINDS = [
    ("smin", "i32", [-16, 64, 0x3F800000, 0xC0800000, 0x3E22F983], [-17, 65, 1 << 31], []),
    ("fmul", "f32", [0x3F000000, 1], [0x80000000, 0x40400000], []),
    ("fmul", "f16", [0x3C00, 0xC400, 0x3118, 3], [0x4200, 0x8000], []),
    ("smin", "i16", [-16, 64], [0x3C00, -17], []),
    ("fmul", "f64", [0x3FF << 52, 0x3FC45F306DC9C882, -1], [0x4024 << 48], [0x3F800000, 0x3FB999999999999A]),
]


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx1100"])
def test_a_folded_constant_is_one_that_the_assembler_takes(mcpu):
    lines = []
    for op, type, inline, literals, others in KINDS:
        for value in (*inline, *literals, *others):
            nodes = with_constant(op, type, value)
            found = opcodes(nodes, ["r"], mcpu)
            fits = value in inline or (value in literals and (mcpu != "gfx900" or found[-1].endswith("_e32")))
            assert (len(found) == 1) == fits, (op, type, hex(value))
            if fits:
                [line] = assemblers.listing({"nodes": nodes, "roots": ["r"]}, mcpu).lines
                lines.append(line)
    assert not assemblers.disagreements(lines, mcpu)


def test_an_instruction_gets_one_literal():
    def moves(a, b):
        nodes = [node("x", "arg", type="f32"), constant("a", a, "f32"), constant("b", b, "f32")]
        return opcodes([*nodes, node("r", "fma", "x", "a", "b", type="f32")], ["r"]).count("S_MOV_B32")

    assert [moves(0x40400000, other) for other in (0x3F800000, 0x40400000, 0x40A00000)] == [0, 0, 1]


def test_a_move_stays_for_a_root():
    assert listing(library(), with_constant("smin", "i32", 5), ["k", "r"]) == [
        "%0 = S_MOV_B32 5",
        "%1 = V_MIN_I32_e64 $x 5",
    ]


@pytest.mark.parametrize("inputs", [[X, Y], uniform("x", "y")], ids=["divergent", "uniform"])
def test_a_quotient_and_its_remainder_share_their_steps(inputs):
    nodes = [*inputs, node("q", "udiv", "x", "y"), node("r", "urem", "x", "y")]
    assert sum(each.startswith("V_RCP") for each in opcodes(nodes, ["q", "r"])) == 1


def test_a_compare_is_repeated_only_for_a_reader_that_stays():
    nodes = [*uniform("x", "y"), node("c", "setcc", "x", "y", "SETULT", type="i1")]
    nodes += [
        node("a", "select", "c", "x", "y"),
        node("b", "select", "c", "x", "y"),
        node("d", "select", "c", "y", "x"),
    ]
    assert opcodes(nodes, ["a", "b"]) == ["S_CMP_LT_U32", "S_CSELECT_B32"]
    assert opcodes(nodes, ["a", "d"]) == ["S_CMP_LT_U32", "S_CSELECT_B32"] * 2


@pytest.mark.parametrize(
    "twice",
    [
        lambda id: [load_node(id, "x", addrspace=3)],
        lambda id: [node(id, "undef")],
        lambda id: [node(id, "freeze", "x")],
        lambda id: [node(f"{id}0", "addc", "x", "y"), node(id, "adde", "x", "y", f"{id}0:1")],
    ],
    ids=["load", "undef", "freeze", "glue"],
)
def test_what_is_not_a_plain_value_is_not_shared(twice):
    inputs = [X, Y]
    assert opcodes([*inputs, *twice("a"), *twice("b")], ["a", "b"]) == 2 * opcodes(
        [*inputs, *twice("a")], ["a"]
    )


def _random_dag(rng):
    """Return two copies of a chain of operations on constants. The second has a result of its own."""
    op, type, *groups = rng.choice(
        [*KINDS, ("add", "i64", [-16, 64, 0x3FF << 52], [65], [-17, 1 << 31, 1 << 40])]
    )
    ops = [op, "fadd"] if type[0] == "f" else [op, "and", "xor", "sub"]
    nodes = [node("x", "arg", type=type, divergent=rng.random() < 0.6)]
    steps = [
        (rng.choice(ops), rng.choice([value for group in groups for value in group]), rng.choice([1, -1]))
        for _ in range(3)
    ]
    for copy in "ab":
        last = "x"
        for number, (op, value, order) in enumerate(steps[: 2 + (copy == "b")]):
            name = f"{copy}{number}"
            nodes += [
                constant(f"k{name}", value, type),
                node(name, op, *[last, f"k{name}"][::order], type=type),
            ]
            last = name
    return encode(nodes, ["a1", "b2"])


def test_the_code_is_proved_to_refine_its_dag():
    target = target_for(library().rules)
    prover, shared = Prover(target, Cache(None), Budget(30, 1)), 0
    for seed in range(10):
        rng = random.Random(seed)
        dag, mcpu = read(library(), _random_dag(rng)), rng.choice([*target.selection.processors])
        code = library().select(dag, mcpu)
        shared += bool(code.repeats)
        assert prover.run(proof_task(target, dag, code, mcpu)).status == "proved", seed
    assert shared > 7
