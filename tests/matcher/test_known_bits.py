"""An unsound transfer function would be a miscompile, so each is proved."""

import functools

import pytest
import z3

from oracles.z3_terms import lower
from patsel.cxx.facts import EXTENSIONS
from patsel.matcher import knownbits
from patsel.matcher.knownbits import A, B, C
from patsel.terms import TRUE, all_of, const, ite, substitute, var

WIDTHS = (1, 8, 32, 64)
RESIZES = ((1, 8), (8, 32), (16, 64), (32, 64))


def _claims(known, value):
    bits, spare = value.zext(64), 64 - value.width
    top = (bits << spare).ashr(const(64, 64) - known.signs)
    signs = known.signs.uge(1) & known.signs.ule(value.width) & (top.eq(0) | top.eq(-1))
    above = known.zero.lshr(value.width).eq(const(-1, 64).lshr(value.width))
    return [(bits & known.zero).eq(0) & (~bits & known.one).eq(0) & above, signs]


def _same_width(width):
    a, b, c = (var(name, width) for name in "abc")
    results = {
        "AND": a & b,
        "OR": a | b,
        "XOR": a ^ b,
        "ADD": a + b,
        "SUB": a - b,
        "UMIN": ite(a.ult(b), a, b),
        "UMAX": ite(a.ult(b), b, a),
        "SMIN": ite(a.slt(b), a, b),
        "SMAX": ite(a.slt(b), b, a),
        "SHL": a << b,
        "SRL": a.lshr(b),
        "SRA": a.ashr(b),
        "CTPOP": a.popcount(),
        "CTLZ": a.clz(),
        "CTTZ": a.ctz(),
    }
    for name, result in results.items():
        yield name, result, [a, b], width, TRUE
    condition = var("condition", 1)
    yield "SELECT", ite(condition, b, c), [condition, b, c], 1, TRUE
    yield "Constant", a, [], 0, knownbits.VALUE.eq(a.zext(64))


def _resized(narrow, wide):
    small, big = var("small", narrow), var("big", wide)
    low = big.zext(narrow)
    yield "ZERO_EXTEND", small.zext(wide), [small], narrow, TRUE
    yield "SIGN_EXTEND", small.sext(wide), [small], narrow, TRUE
    yield "ANY_EXTEND", big, [low], narrow, TRUE
    yield "TRUNCATE", low, [big], wide, TRUE
    yield "CTPOP", big.popcount().zext(narrow), [big], wide, TRUE
    yield "SIGN_EXTEND_INREG", low.sext(wide), [big], narrow, TRUE
    yield "AssertZext", big, [big], narrow, big.eq(low.zext(wide))
    yield "AssertSext", big, [big], narrow, big.eq(low.sext(wide))
    zext, sext = (knownbits.EXTENSION.eq(EXTENSIONS.index(name)) for name in ("zext", "sext"))
    for name in ("LOAD", "ATOMIC_LOAD"):
        yield name, ite(zext, low.zext(wide), ite(sext, low.sext(wide), big)), [], narrow, TRUE


def _hard(width):
    """Yield products and quotients, which Z3 proves only at small widths. The code is width-generic."""
    a, b = var("a", width), var("b", width)
    yield "MUL", a * b, [a, b], width, TRUE
    yield "UREM", a.urem(b), [a, b], width, b.ne(0)
    yield "UDIV", a.udiv(b), [a, b], width, b.ne(0)


@functools.cache
def _cases():
    cases = [case for width in WIDTHS for case in _same_width(width)]
    cases += [case for widths in RESIZES for case in _resized(*widths)]
    return cases + [case for width in (1, 4, 8) for case in _hard(width)]


@pytest.mark.parametrize("opcode", knownbits.OPCODES)
def test_what_the_analysis_claims_is_true(opcode):
    cases = [case[1:] for case in _cases() if f"ISD::{case[0]}" == opcode]
    assert cases
    for result, operands, narrow, premise in cases:
        widths = {knownbits.WIDTH: const(result.width, 64), knownbits.NARROW: const(narrow, 64)}
        claim = knownbits.Known(*(substitute(term, widths) for term in knownbits.direct(opcode)))
        given = [_claims(known, operand) for known, operand in zip((A, B, C), operands, strict=False)]
        for part, goal in enumerate(_claims(claim, result)):
            # Assume only the facts that the claim can depend on, which makes the proofs much faster.
            needed = [each[part] for each in given] + [each[0] for each in given[1:]]
            solver = z3.Solver()
            solver.add(lower(all_of(needed) & premise & ~goal) == 1)
            assert solver.check() == z3.unsat, (result, solver.model())


@pytest.mark.parametrize("width", WIDTHS)
def test_known_bits_give_sign_bits(width):
    value = var("a", width)
    claim = knownbits.Known(
        *(substitute(t, {knownbits.WIDTH: const(width, 64)}) for t in knownbits.refined(A))
    )
    solver = z3.Solver()
    solver.add(lower(all_of(_claims(A, value)) & ~all_of(_claims(claim, value))) == 1)
    assert solver.check() == z3.unsat
