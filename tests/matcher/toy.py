"""A matcher for `toy.td`, a small target that uses every kind of test and action."""

from functools import cache
from pathlib import Path

from oracles.matchers import load
from patsel.cxx.facts import Ask, Fact
from patsel.matcher import Matcher
from patsel.rules.model import Instruction, Kind, Operand, Tree
from patsel.semantics.selection import Alternative, Bridge, Build, Physical, Selection
from patsel.terms import const


def _fingerprint():
    """Return a hash of every fact about operand 1, its operand 0, and an operand that may not exist."""
    details = {Ask.OPCODE: "ISD::ADD", Ask.TYPE: "i32", Ask.FLAG: "nsw", Ask.MEMORY_TYPE: "i8"}
    of_machine_ir = Ask.BANK, Ask.PROPERTY
    mixed = const(0, 64)
    for ask in (each for each in Ask if each not in (Ask.ANALYSIS, Ask.SUBTARGET, *of_machine_ir)):
        for path in ((1,), (1, 0), (1, 2)):
            mixed = mixed * 1_000_003 + Fact(ask, path, details.get(ask, "")).term.zext(64)
    return mixed


@cache
def toy():
    rules = load(Path(__file__).with_name("toy.td"))
    span = rules.rules[0].span
    get = Instruction("GETFLAG", span, (Operand("d", "Mask"),), (), implicit_uses=("FLAGS",))
    put = Instruction("SETFLAG", span, (), (), implicit_defs=("FLAGS",))
    wide = Fact(Ask.SUBTARGET, (), "isWide()").term.ne(0)
    base, constant = Tree(Kind.VALUE, names=("base",)), Tree(Kind.NODE, "imm", names=("k",))
    offset, absolute = Fact(Ask.VALUE, (1,)).term, Fact(Ask.VALUE).term
    zero = const(0, 32)
    address = (
        Alternative(
            "offset",
            Tree(Kind.NODE, "add", operands=(base, constant)),
            ("base", "k"),
            offset.ult(256) | (wide & offset.ult(4096)),
        ),
        Alternative("small", constant, (Physical("R0"), "k"), absolute.ult(256)),
        Alternative(
            "absolute",
            constant,
            (Build(rules.instructions["LI"], (absolute.zext(32) & ~255,)), absolute.zext(32) & 255),
        ),
        Alternative(
            "curious",
            Tree(Kind.NODE, "smax", operands=(base, Tree(Kind.VALUE, names=("other",)))),
            ("base", _fingerprint()),
        ),
        Alternative("plain", base, ("base", zero)),
    )
    negated = (
        Alternative("fneg", Tree(Kind.NODE, "fneg", operands=(base,)), ("base", const(3, 32))),
        Alternative("plain", base, ("base", const(2, 32))),
    )
    selection = Selection(
        processors={
            "small": {"hasFastCount()": 0, "isWide()": 0},
            "big": {"hasFastCount()": 1, "isWide()": 1},
        },
        default_processor="small",
        alternatives=lambda *key: {("Address", "i32"): address, ("Negated", "f32"): negated}.get(key),
        bridges=(
            Bridge("FLAGS", Build(get, (const(64, 32),)), Build(put, ("value",)), wide),
            Bridge("FLAGS", Build(get, (const(32, 32),)), Build(put, ("value",))),
        ),
        always_divergent=frozenset({"Toy::LANE", "ISD::ATOMIC_LOAD_ADD"}),
        always_uniform=frozenset({"Toy::FIRST"}),
        divergent_spaces=frozenset({5}),
    )
    return Matcher(rules, selection)
