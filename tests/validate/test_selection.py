import json
import random
from pathlib import Path

import pytest

from oracles.amdgpu import dags, reference
from oracles.amdgpu.memory_dags import random_program
from oracles.matchers import encode, library, load, load_node, node, read
from oracles.random_terms import edge_value
from patsel import api
from patsel.cache import Cache
from patsel.matcher import Matcher
from patsel.targets import target_for
from patsel.validate.selection import proof_task
from patsel.validate.steps import Validator
from patsel.verify.prover import Budget, Prover
from tests.patterns import machine


@pytest.fixture(scope="module")
def check():
    target = target_for(library().rules)
    prover = Prover(target, Cache.default(), Budget(60, 1))

    def checked(data, mcpu="gfx900", change=lambda code: code):
        dag = read(library(), data if isinstance(data, bytes) else json.dumps(data).encode())
        return prover.run(proof_task(target, dag, change(library().select(dag, mcpu)), mcpu))

    return checked


def test_all_of_sha256_is_proved(check):
    assert check(dags.sha256(True)).status == "proved"


def test_random_dags_are_proved(check):
    for seed in range(12):
        assert check(dags.random_dag(seed)).status == "proved", seed
        program = random_program(seed)
        assert check(program.dag, program.mcpu).status == "proved", seed


def _long_block(count):
    """Sums of loads, each at another offset and with another constant."""
    build = dags.Builder()
    base, total = build.node("arg", type="i64"), build.node("arg")
    for number in range(count):
        pointer = build.node("add", base, build.imm(100 + 4 * number, "i64"), type="i64")
        loaded = build.node("load", pointer, mem={"addrspace": 1})
        total = build.node("sub", build.node("xor", loaded, build.imm(1000 + number)), total)
    return build.dag(total)


def test_steps_that_differ_only_in_constants_share_a_proof(check, monkeypatch):
    steps, real = [], Validator.step
    monkeypatch.setattr(Validator, "step", lambda *given: steps.append(1) or real(*given))
    counts = []
    for size in (10, 100):
        steps.clear()
        assert check(_long_block(size)).status == "proved"
        counts.append(len(steps))
    assert counts[0] == counts[1]


@pytest.mark.parametrize(("right", "wrong"), [(124, 128), (1006, 1007), ("%17", "%14")])
def test_a_step_that_is_nearly_like_the_others_gets_its_own_proof(check, right, wrong):
    def change(code):
        swapped = (tuple(wrong if o == right else o for o in each.operands) for each in code.instructions)
        listed = [each._replace(operands=new) for each, new in zip(code.instructions, swapped, strict=True)]
        assert listed != code.instructions
        return code._replace(instructions=listed)

    assert check(_long_block(7), change=change).status == "refuted"


def test_floats_are_proved(check):
    args = [node(name, "arg", type="f32") for name in "ab"]
    steps = [
        ("n", "fneg", "a"),
        ("m", "fmul", "n", "b"),
        ("s", "fadd", "m", "m"),
        ("r", "fma", "s", "n", "m"),
    ]
    assert check(encode([*args, *(node(*step, type="f32") for step in steps)], ["r"])).status == "proved"


FOLDED = {
    "fneg": [node("n", "fneg", "x", type="f32", flags=["nsz"])],
    "fneg of fabs": [node("a", "fabs", "x", type="f32", flags=["nsz"]), node("n", "fneg", "a", type="f32")],
    "fsub": [node("z", "fpimm", type="f32", value=-0.0), node("n", "fsub", "z", "x", type="f32")],
}


@pytest.mark.parametrize("modifier", FOLDED)
def test_a_modifier_with_free_bits_may_have_many_users(check, modifier):
    nodes = [node("x", "arg", type="f32"), node("s0", "arg", type="f32"), *FOLDED[modifier]]
    for i in range(12):
        nodes.append(node(f"p{i}", "fmul", f"s{i}", "n", type="f32"))
        nodes.append(node(f"s{i + 1}", "fadd", f"p{i}", "s0", type="f32"))
    assert check(encode(nodes, ["s12"])).status == "proved"


def _swapped(code, rng):
    """Return `code` with one register operand replaced by the result of an earlier instruction."""
    listed = list(code.instructions)
    words = [i for i, each in enumerate(listed) if each.opcode.endswith(("_B32_e64", "_U32_e64", "_B32"))]
    at = rng.choice(words)
    others = [each.defs[0] for i, each in enumerate(listed[:at]) if i in words and each.defs]
    operands = [rng.choice(others) if others and str(o)[0] in "%$" else o for o in listed[at].operands]
    listed[at] = listed[at]._replace(operands=tuple(operands))
    return code._replace(instructions=listed)


def test_no_code_that_computes_something_else_is_proved(check):
    refuted = 0
    for seed in range(30):
        dag, rng = dags.random_dag(seed), random.Random(seed)
        code = _swapped(library().select(read(library(), json.dumps(dag).encode())), rng)
        args = {n["id"]: edge_value(rng, dags.BITS[n["type"]]) for n in dag["nodes"] if n["op"] == "arg"}
        if machine.run(library().rules, dag, code.to_json(), args) != reference.evaluate(dag, args):
            status = check(dag, change=lambda _, code=code: code).status
            assert status != "proved", seed
            refuted += status == "refuted"
    assert refuted >= 5


MEMORY = encode(
    [
        *(node(name, "arg") for name in "pqx"),
        node("s", "store", "x", "p", type=None, mem={"addrspace": 3}),
        node("v", "load", "q", mem={"addrspace": 3}),
    ],
    ["v"],
)


@pytest.mark.parametrize(
    ("change", "reason"),
    [(lambda listed: listed[::-1], "`v` differs"), (lambda listed: listed[1:], "writes differ")],
    ids=["reordered", "dropped"],
)
def test_effects_must_all_happen_and_in_order(check, change, reason):
    assert check(MEMORY).status == "proved"
    found = check(MEMORY, change=lambda code: code._replace(instructions=change(code.instructions)))
    assert (found.status, found.reason) == ("refuted", reason)


def test_it_finds_a_wrong_rule_that_was_not_verified(tmp_path):
    rules = tmp_path / "a.td"
    rules.write_text('include "AMDGPU.td"\ndef : GCNPat<(add i32:$x, i32:$y), (S_OR_B32 $x, $y)>;')
    dag = json.loads(encode([node("x", "arg", divergent=False), node("r", "add", "x", "x")], ["r"]))
    found = api.load(rules).select(dag, checks=api.Checks(verify=False), check=True).checked
    assert (found.status, found.counterexample.inputs) == ("refuted", {"x": "0x00000001"})


CHOOSING = """
include "AMDGPU.td"
include "patsel/Meaning.td"
defvar Wide = (i32 (anyext i16:$x));
let mayLoad = true in def LOAD : GCNInstruction<(outs VGPR_32:$vdst), (ins SReg_128:$r, VGPR_32:$a)>;
def : Meaning<(LOAD v4i32:$r, i32:$a), (i32 (int_amdgcn_raw_buffer_load $r, $a, 0, 0))>;
def : GCNPat<(srl Wide, (i32 31)), (V_BFI_B32_e64 (i32 -1), (i32 0), $x)>;
def : GCNPat<(sra Wide, (i32 31)), (V_BFI_B32_e64 (i32 -1), (i32 -1), $x)>;
def : GCNPat<(xor i32:$a, i32:$b), (V_XOR_B32_e64 $a, $b)>;
def : GCNPat<(srl (xor (i32 (int_amdgcn_raw_buffer_load v4i32:$r, Wide, 0, 0)), Wide), (i32 31)),
             (V_BFI_B32_e64 (i32 -1), (i32 1), (LOAD $r, $x))>;
"""
IN_TWO_STEPS = [node("a", "srl", "e", "k"), node("b", "sra", "e", "k"), node("r", "xor", "a", "b")]
ONES_FIRST = [node("a", "sra", "e", "k"), node("b", "srl", "e", "k"), node("r", "xor", "a", "b")]
FOR_AN_EFFECT_AND_A_VALUE = [
    node("d", "arg", type="v4i32", divergent=False),
    node("z", "imm", value=0),
    node("l", "int_amdgcn_raw_buffer_load", "d", "e", "z", "z"),
    node("a", "xor", "l", "e"),
    node("r", "srl", "a", "k"),
]


def _checked(tmp_path, rules, users):
    (tmp_path / "a.td").write_text(rules)
    wide = [node("x", "arg", type="i16"), node("e", "anyext", "x"), node("k", "imm", value=31)]
    return _as_written(tmp_path / "a.td", encode([*wide, *users], ["r"]))


def _as_written(path, data):
    """Return the verdict on the code that the rules select when the matcher adds no test of its own."""
    rules = load(path)
    target = target_for(rules)
    matcher = Matcher(rules, target.selection.as_written())
    dag = read(matcher, data)
    return Prover(target, Cache.default(), Budget(60, 1)).run(
        proof_task(target, dag, matcher.select(dag), "gfx900")
    )


@pytest.mark.parametrize("users", [IN_TWO_STEPS, ONES_FIRST, FOR_AN_EFFECT_AND_A_VALUE])
def test_free_bits_are_picked_once(tmp_path, users):
    found = _checked(tmp_path, CHOOSING, users)
    assert (found.status, found.reason) == ("refuted", "`r` differs")


BUFFER = [node("d", "arg", type="v4i32", divergent=False), node("p", "arg", type="i64"), node("a", "arg")]
BUFFER_LOAD = [node("z", "imm", value=0), node("l", "int_amdgcn_raw_buffer_load", "d", "a", "z", "z")]


def _store(id, value):
    return node(id, "store", value, "p", type=None, mem={"addrspace": 1})


@pytest.mark.parametrize("later", [[], [_store("again", "a")]], ids=["kept", "overwritten"])
def test_stored_free_bits_are_not_picked_to_suit_an_effect_that_may_read_them(tmp_path, later):
    rules = """
    def : GCNPat<(store_global Wide, i64:$p), (GLOBAL_STORE_DWORD $p, $x, 0, 0)>;
    def : GCNPat<(store_global i32:$x, i64:$p), (GLOBAL_STORE_DWORD $p, $x, 0, 0)>;
    def : GCNPat<(i32 (int_amdgcn_raw_buffer_load v4i32:$r, i32:$a, 0, 0)), (LOAD $r, $a)>;
    def : GCNPat<(udiv i32:$a, (srl (not (xor i32:$l, Wide)), (i32 31))), (V_BFI_B32_e64 $a, $l, $x)>;
    """
    users = [
        *(*BUFFER, _store("s", "e"), *BUFFER_LOAD, *later),
        node("ones", "imm", value=-1),
        node("different", "xor", "l", "e"),
        node("same", "xor", "different", "ones"),
        node("divisor", "srl", "same", "k"),
        node("r", "udiv", "a", "divisor"),
    ]
    assert _checked(tmp_path, CHOOSING + rules, users).status in ("refuted", "unknown")


@pytest.mark.parametrize(
    "access", [_store("s", "a"), node("s", "load", "p", mem={"addrspace": 1})], ids=["store", "load"]
)
def test_no_access_moves_past_an_uninterpreted_effect(check, access):
    def accesses_first(code):
        listed = sorted(code.instructions, key=lambda each: each.opcode.startswith("BUFFER"))
        assert listed != list(code.instructions)
        return code._replace(instructions=listed)

    dag = encode([*BUFFER, *BUFFER_LOAD, access], ["l", "s"] if "type" in access else ["l"])
    assert check(dag).status == "proved"
    assert check(dag, change=accesses_first).status == "unknown"


@pytest.mark.parametrize(
    "pick",
    [lambda load, _: [load], lambda load, store: [load, store, store], lambda load, store: [store, load]],
    ids=["dropped", "repeated", "reordered"],
)
def test_uninterpreted_effects_must_each_happen_once_and_in_order(check, pick):
    def change(code):
        events = [each for each in code.instructions if each.opcode.startswith("BUFFER")]
        others = [each for each in code.instructions if each not in events]
        return code._replace(instructions=[*others, *pick(*events)])

    store = node("s", "int_amdgcn_raw_buffer_store", "a", "d", "a", "z", "z", type=None)
    dag = encode([*BUFFER, *BUFFER_LOAD, store], ["l"])
    assert check(dag).status == "proved"
    found = check(dag, change=change)
    assert (found.status, found.reason.partition(":")[0]) == ("refuted", "effects differ")


def test_a_loaded_value_may_be_the_same_in_every_lane(tmp_path):
    rules = """include "AMDGPU.td"
    def : GCNPat<(i32 (load_global i64:$p)), (V_READFIRSTLANE_B32 (GLOBAL_LOAD_DWORD $p, 0, 0))>;"""
    users = [node("p", "arg", type="i64", divergent=False), node("r", "load", "p", mem={"addrspace": 1})]
    assert _checked(tmp_path, rules, users).status == "unknown"


@pytest.mark.parametrize(("divergent", "status"), [(False, "unknown"), (True, "refuted")])
def test_an_added_read_of_a_lane_is_wrong_only_for_a_divergent_value(tmp_path, divergent, status):
    rules = """include "AMDGPU.td"
    def : GCNPat<(xor i32:$a, i32:$b), (V_READFIRSTLANE_B32 (V_XOR_B32_e64 $a, $b))>;"""
    args = [node(name, "arg", divergent=divergent) for name in "ab"]
    assert _checked(tmp_path, rules, [*args, node("r", "xor", "a", "b")]).status == status


UNGUARDED = Path(__file__).parents[1] / "matcher" / "unguarded.td"
INPUTS = [node("d", "arg"), node("u", "arg", divergent=False), node("c", "arg", type="i1")]
INPUTS += [node("p", "arg", type="i64"), node("f", "arg", type="f32")]


@pytest.mark.parametrize(
    ("root", "reason"),
    [
        (node("r", "xor", "u", "d"), "S_XOR_B32 gets a divergent value"),
        (node("r", "or", "d", "u"), "S_OR_B32 gets a divergent value"),
        (node("r", "select", "c", "u", "u"), "S_CSELECT_B32 gets a divergent value in SCC"),
        (load_node("r", "p", addrspace=4), "S_LOAD_DWORD_IMM gets a divergent value"),
        (node("r", "zext", "d", type="i64"), "REG_SEQUENCE puts a divergent value"),
        (node("r", "fmad", "f", "f", "f", type="f32"), "`r` differs"),
        (load_node("r", "d", addrspace=3, align=2), "the result reads a byte"),
        (node("r", "and", "c", "c", type="i1"), ""),
    ],
)
def test_uniformity_and_preconditions_are_checked(root, reason):
    found = _as_written(UNGUARDED, encode([*INPUTS, root], ["r"]))
    assert found.status == ("refuted" if reason else "proved") and found.reason.startswith(reason)


def test_the_mode_of_the_dag_is_that_of_the_proof():
    data = encode([*INPUTS, node("r", "fmad", "f", "f", "f", type="f32")], ["r"], {"flush_f32": True})
    assert _as_written(UNGUARDED, data).status == "proved"


def _with_mem(**changes):
    return lambda first, second: [first._replace(mem=first.mem._replace(**changes)), second]


ACQUIRE = {"ordering": "acquire", "scope": "agent"}


@pytest.mark.parametrize(
    ("mem", "change", "words"),
    [
        (ACQUIRE, lambda first, second: [second, first], "`b` is done before `a`"),
        (ACQUIRE, lambda first, second: [first._replace(mem=None), second], "carry the `mem`"),
        (ACQUIRE, _with_mem(ordering="monotonic"), "carry the ordering"),
        (ACQUIRE, _with_mem(ordering="release"), "carry the ordering"),
        (ACQUIRE, _with_mem(scope="workgroup"), "carry the scope"),
        ({"volatile": True}, _with_mem(volatile=False), "carry the volatility"),
        ({"volatile": True}, lambda first, second: [second], "volatile"),
        ({"volatile": True}, lambda first, second: [first, first, second], "volatile"),
    ],
)
def test_ordering_and_volatility_are_checked(check, mem, change, words):
    nodes = [*INPUTS, node("q", "arg", type="i64"), load_node("a", "p", addrspace=1, **mem)]
    data = encode([*nodes, load_node("b", "q", addrspace=1)], ["b"])
    assert check(data).status == "proved"
    found = check(data, change=lambda code: code._replace(instructions=change(*code.instructions)))
    assert found.status == "refuted" and words in found.reason


def test_a_chain_reorders_effects(check):
    load = node("v", "load", "u", mem={"addrspace": 3}, chain=[])
    store = node("s", "store", "v", "d", type=None, mem={"addrspace": 3}, chain=["v"])
    assert check(encode([*INPUTS, store, load], ["v"])).status == "proved"


def test_a_copy_from_a_flag_has_a_meaning_although_no_rule_names_its_instruction(tmp_path):
    rule = "def : GCNPat<(i1 (setcc i32:$a, i32:$b, SETEQ)), (S_CMP_EQ_U32 $a, $b)>;"
    (tmp_path / "own.td").write_text(f'include "AMDGPU.td"\n{rule}')
    patterns = api.load(tmp_path / "own.td")
    dag = patterns.read_dag(api.Expression("(i1 (setcc i32:$a, i32:$b, SETEQ))"), uniform=["a", "b"])
    selected = patterns.select(dag, check=True)
    assert selected.code.instructions[-1].opcode == "S_CSELECT_B64"
    assert selected.checked.status == "proved"


def _without_copies(code):
    """Each use of a copy reads the copy's source."""
    sources = {each.defs[0]: each.operands[0] for each in code.instructions if each.opcode == "COPY"}
    listed = [
        each._replace(operands=tuple(sources.get(operand, operand) for operand in each.operands))
        for each in code.instructions
        if each.opcode != "COPY"
    ]
    roots = {name: sources.get(root, root) for name, root in code.roots.items()}
    return code._replace(instructions=listed, roots=roots)


@pytest.mark.parametrize("root", ["f", "twice"])
def test_a_frozen_undef_needs_a_register_of_its_own(check, root):
    dag = encode([node("u", "undef"), node("f", "freeze", "u"), node("twice", "xor", "f", "f")], [root])
    assert check(dag).status == "proved"
    assert check(dag, change=_without_copies).status == "refuted"


@pytest.mark.parametrize("op", ["add", "sub", "xor"])
def test_both_operands_may_be_undef(check, op):
    assert check(encode([node("u", "undef"), node("r", op, "u", "u")], ["r"])).status == "proved"


def test_a_freeze_is_remembered_after_its_own_step(check):
    def folded(code):
        undefined, copy = code.instructions
        return code._replace(instructions=[undefined._replace(defs=copy.defs, covers=("f", "u"))])

    dag = encode([node("u", "undef"), node("f", "freeze", "u")], ["f"])
    assert check(dag, change=folded).status == "refuted"
