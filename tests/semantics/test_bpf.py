import functools
from pathlib import Path

import pytest

from oracles.bpf.assembly import DISASSEMBLER, assemble, decode
from oracles.bpf.machine import BpfMachine
from oracles.tools import tool
from patsel import api
from patsel.targets import target_for
from patsel.verify.definition_changes import redefined
from tests.verify.helpers import expectations, outcomes

CASES = Path(__file__).with_name("bpf.td")
DATA = bytes(range(0xF1, 0xF9))


@pytest.fixture(scope="module")
def patterns():
    return api.load(CASES)


def test_every_rule_gets_its_expected_verdict(patterns):
    found, expected = outcomes(patterns.verify(jobs=1, hints=False)), expectations(CASES)
    assert {name: found[name] for name, allowed in expected.items() if found[name].isdisjoint(allowed)} == {}
    assert patterns.rule_set.misfits == {}


@pytest.mark.parametrize("order", ["little", "big"])
def test_programs_give_what_python_does(patterns, order):
    tool(DISASSEMBLER)
    expected = {
        "ldxdw %r0, [%r1]": int.from_bytes(DATA, order),
        "ldxsh %r0, [%r1+2]": int.from_bytes(DATA[2:4], order, signed=True),
        "lddw %r3, 0x1122334455667788; stxdw [%r10-8], %r3; ldxb %r0, [%r10-8]": 0x11
        if order == "big"
        else 0x88,
        "mov %r0, -0x1235; be16 %r0": int.from_bytes(b"\xed\xcb", order),
        "mov %r0, -0x1235; le16 %r0": int.from_bytes(b"\xcb\xed", order),
        "mov %r0, 5; lock fetch add [%r1], %r0; ldxdw %r3, [%r1]; sub %r0, %r3": -5,
        "ldxdw %r0, [%r1]; lock cmpxchg [%r1], %r2; ldxdw %r0, [%r1]": len(DATA),
        "mov %r0, -1; add32 %r0, -1": 0xFFFFFFFE,
        "mov %r0, -13; smod %r0, 3": -1,
        "mov %r0, 1; again:; mul %r0, 3; add %r2, -1; jsgt %r2, 0, again": 3 ** len(DATA),
    }
    programs = {text: assemble(f"{text}; exit".replace(";", "\n")) for text in expected}
    decoded = decode([each for code in programs.values() for each in code], has_alu32=True)
    target = target_for(patterns.rule_set)
    found = {
        text: BpfMachine(target, DATA, order == "little").run(code, decoded)
        for text, code in programs.items()
    }
    assert found == {text: value % 2**64 for text, value in expected.items()}


DECLARED = """
let AsmString = "$d += $b", Constraints = "$d = $a", Defs = [R1], Predicates = [BPFIsLittleEndian] in
def AND_rr : Op<(outs GPR:$d), (ins GPR:$a, GPR:$b)> { bits<2> d; bits<2> b; bits<5> Inst = {1, d, b}; }
def And : Pat<(and GPR:$x, GPR:$y), (AND_rr $x, $y)>, Requires<[BPFIsLittleEndian]>;
"""


@pytest.mark.parametrize(
    ("old", "new", "edited"),
    [
        ("{1, d, b}", "{0, d, b}", "encoding"),
        ("GPR:$a, GPR:$b", "GPR:$b, GPR:$a", "encoding"),
        ("+=", "-=", "syntax"),
        ("[R1]", "[R2]", "`Defs`"),
        ("$d = $a", "", "`Constraints`"),
        (", Predicates = [BPFIsLittleEndian]", "", "`Predicates`"),
        ("[R1]", "[R2, R1]", ""),
        ("$a", "$first", ""),
    ],
)
def test_an_edit_under_a_packaged_meaning_is_not_judged(old, new, edited):
    found = redefined(_with(DECLARED), _with(DECLARED.replace(old, new)))
    assert [*found.values()] == ([f"the {edited} of AND_rr"] if edited else [])


@functools.cache
def _with(text):
    head = CASES.read_text().partition("foreach name = [")[0]
    return target_for(api.loads(f"{head}{text} def BPF : Target;").rule_set)
