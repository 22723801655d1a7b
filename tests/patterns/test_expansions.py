"""The trusted expansions, run on AMD's pseudocode and compared with exact arithmetic."""

import itertools
import math
import operator
import os
import random
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import pytest

from oracles.amdgpu import values
from oracles.amdgpu.pseudocode import program, reals
from oracles.amdgpu.pseudocode.reals import FORMATS, Real
from oracles.matchers import encode, library, node, read

COUNT = int(os.environ.get("PATSEL_EXPANSION_SAMPLES", "16"))  # Random inputs for each case and mode.
FLUSHING = {"flush_f32": True, "flush_f64_f16": True}
MANUALS = {"gfx900": "cdna", "gfx1100": "rdna3"}


class Case(NamedTuple):
    nodes: list  # They read the arguments a, b and c, and the last is the root.
    source: str
    exact: Callable  # Gives an integer, a `Real` that isn't yet rounded, or None for poison.
    edges: list
    ulps: Callable = lambda *args: 0  # The error allowed, where 0 means correctly rounded.
    draw: Callable | None = None

    @property
    def result(self):
        return self.nodes[-1]["type"].removeprefix("v2")

    @property
    def arity(self):
        return len(self.edges[0])


def number(format, value):
    return Real.of(format, value).rounded(format).bits


def specials(format):
    """Zeros, denormals, the ends of the normal range, one and its neighbours, infinities and a NaN."""
    least, one, infinity = 1 << FORMATS[format][1], number(format, 1), number(format, math.inf)
    sizes = [0, 1, least - 1, least, one - 1, one, one + 1, infinity - 1, infinity]
    sign = 1 << reals.width_of(format) - 1
    return [*sizes, *(sign | each for each in (0, 1, one, infinity)), infinity | least >> 1]


def on_host(function):
    """A host's double is exact enough for f32 and f16, and its square root is correctly rounded."""

    def exact(a):
        try:
            value = function(math.copysign(float(a.size), -a.negative))
        except ValueError:
            value = -math.inf if a.size == 0 else math.nan
        except OverflowError:
            value = math.inf
        return Real.of(a.format, value, math.copysign(1, value) < 0)

    return exact


def unary(op, source, exact, edges, result=None, **options):
    return Case(
        [node("r", op, "a", type=result or source)], source, exact, [(each,) for each in edges], **options
    )


def integer_division(op, function, bits):
    top = (1 << bits) - 1
    nodes = [node("k", "imm", value=top), node("x", "and", "a", "k"), node("y", "and", "b", "k")]
    nodes = [*nodes, node("r", op, "x", "y")] if bits < 32 else [node("r", op, "a", "b")]

    def draw(rng):
        """A dividend next to a multiple of the divisor."""
        b = rng.getrandbits(rng.randint(1, bits))
        return (rng.randint(0, top) // max(b, 1) * b - rng.randrange(2)) & top, b

    edges = [*itertools.product((0, top - 1, top), (1, 2, 3, top // 2, top // 2 + 2, top))]
    return Case(nodes, "i32", lambda a, b: function(a, b) if b else None, edges, draw=draw)


def division(format):
    digits = FORMATS[format][1]

    def draw(rng):
        """Any pair, or one with its exponents whose quotient is as near to a midpoint as can be."""
        a, b = (values.real(rng, format) for _ in "ab")
        if rng.random() < 0.5:
            return a, b
        one, divisor = 1 << digits, rng.getrandbits(digits) | 1 << digits | 1
        midpoint = rng.choice((1, -1)) * pow(divisor, -1, 4 * one) % (2 * one) + 2 * one
        dividend = number(format, Fraction(midpoint * divisor, 2 * one * one))
        return a - a % one + dividend % one, b - b % one + divisor % one

    def ulps(a, b):
        """From an estimate that errs, Newton's method may not round the reciprocal of all ones correctly."""
        return 0.501 * (format != "f16" and b.finite and b.size and is_all_ones(b.size))

    def is_all_ones(size):
        return size / reals.power(reals.log2(size) - digits) == (2 << digits) - 1

    few = [each for index, each in enumerate(specials(format)) if index not in (2, 6, 9, 10, 12)]
    nodes = [node("r", "fdiv", "a", "b", type=format)]
    return Case(nodes, format, reals.divide, [*itertools.product(few, few)], ulps, draw)


def to_integer(op, format, lowest):
    def exact(a):
        return (
            int(a.number) % (1 << 64) if a.finite and lowest <= int(a.number) < lowest + (1 << 64) else None
        )

    def draw(rng):
        return (
            number(
                format, Fraction(values.integer(rng, 64) + rng.choice((0, lowest)), 1 << rng.randrange(64))
            ),
        )

    edges = [
        number(format, each) + step for each in (2**32, -(2**32), 2**63, -(2**63), 2**64) for step in (-1, 0)
    ]
    return unary(op, format, exact, specials(format) + edges, "i64", draw=draw)


def from_integer(op, format):
    def exact(a):
        return Real.of(format, a - (a >> 63 << 64) * (op == "sint_to_fp"))

    ties = [(1 << 62) + (1 << 61 - FORMATS[format][1]) + step for step in (-1, 0, 1)]
    edges = [sign * each % (1 << 64) for each in (0, 1, 2**31, 2**32 - 1, 2**63, *ties) for sign in (1, -1)]
    return unary(op, "i64", exact, edges, format)


def function(op, format, host, ulps, span):
    """`span` is where the argument is most telling."""

    def draw(rng):
        return (number(format, rng.uniform(*span)) if rng.random() < 0.7 else values.real(rng, format),)

    limit = ulps if callable(ulps) else lambda a: ulps
    return unary(op, format, on_host(host), specials(format), ulps=limit, draw=draw)


def circular(op, format, host):
    """The division by 2π moves the argument by up to two of its own ULPs."""

    def ulps(a):
        exact = on_host(host)(a)
        moved = 2 * program.ulp(format, a.size) + 4 * program.ulp(format, 0) if exact.finite else 0
        # Where denormals are flushed, a few of the least normal arguments vanish.
        moved += a.size * (a.finite and a.size / 7 < program.ulp(format, 0) * 2 ** FORMATS[format][1])
        return 0.5 + moved / program.ulp(format, exact.size) if exact.finite else 0

    return function(op, format, host, ulps, (-7, 7))


def rounded_away(a):
    return reals.whole(lambda x: math.floor(abs(x) + Fraction(1, 2)) * (-1 if x < 0 else 1), a)


def contraction(type, op, product_first):
    def exact(a, b, c):
        first, second = (reals.multiply(a, b), c)[:: 1 if product_first else -1]
        return reals.add(first, second.negated() if op == "fsub" else second)

    nodes = [
        node("p", "fmul", "a", "b", type=type, flags=["contract"]),
        node("r", op, *["p", "c"][:: 1 if product_first else -1], type=type, flags=["contract"]),
    ]
    one = number(type.removeprefix("v2"), 1)
    return Case(nodes, type, exact, [(one + 1, one + 1, one + 2), (one + 1, one - 1, one)])


def _cases():
    for bits in (32, 20):
        yield f"udiv{bits}", integer_division("udiv", operator.floordiv, bits)
        yield f"urem{bits}", integer_division("urem", operator.mod, bits)
    for f in ("f16", "f32", "f64"):
        yield f"fdiv-{f}", division(f)
        yield f"fsqrt-{f}", function("fsqrt", f, math.sqrt, 0.51 * (f == "f16"), (1, 4))
    for f in ("f32", "f64"):
        yield f"fp_to_uint-{f}", to_integer("fp_to_uint", f, 0)
        yield f"fp_to_sint-{f}", to_integer("fp_to_sint", f, -(1 << 63))
        yield f"sint_to_fp-{f}", from_integer("sint_to_fp", f)
    yield "uint_to_fp-f64", from_integer("uint_to_fp", "f64")
    halves = [
        number("f64", each) + step for each in (0.5, -0.5, 2.5, 2**52 - 0.5, 2**52) for step in (-1, 0, 1)
    ]
    yield "fround-f64", unary("fround", "f64", rounded_away, specials("f64") + halves)
    # These errors are the ones that docs/library.md states.
    for op, host, span, single, half in [
        ("fexp2", math.exp2, 152, 1, 0.51),
        ("fexp", math.exp, 105, 2, 0.51),
        ("fexp10", lambda x: math.pow(10, x), 46, 2, 0.51),
        ("flog2", math.log2, 0, 1.5, 0.51),
        ("flog", math.log, 0, 3, 2),
        ("flog10", math.log10, 0, 3, 2),
    ]:
        yield f"{op}-f32", function(op, "f32", host, single, (-span, span or 4))
        yield f"{op}-f16", function(op, "f16", host, half, (-span / 6, span / 6 or 4))
    for f in ("f16", "f32"):
        yield f"fsin-{f}", circular("fsin", f, math.sin)
        yield f"fcos-{f}", circular("fcos", f, math.cos)
    for type in ("f16", "v2f16", "f32", "f64"):
        for op, product_first in (("fadd", True), ("fsub", True), ("fsub", False)):
            yield f"contract-{op}-{product_first}-{type}", contraction(type, op, product_first)


CASES = dict(_cases())


def selections(case):
    """The code on each processor and in each mode. Only f16 has other rules from gfx1100 on."""
    nodes = [*(node(name, "arg", type=case.source) for name in "abc"[: case.arity]), *case.nodes]
    for mcpu in MANUALS if case.source == "f16" else ["gfx900"]:
        for mode in (None, FLUSHING):
            code = library().select(read(library(), encode(nodes, ["r"], mode)), mcpu)
            yield mcpu, ("f16", "f32", "f64") if mode else (), code


def is_right(format, bits, exact, ulps, flushes):
    found, nearest = Real.from_bits(format, bits), exact.rounded(format)
    if exact.nan or found.nan:
        return exact.nan and found.nan
    if found.bits == (nearest.flushed() if flushes else nearest).bits:
        return True
    if not ulps or not exact.finite or not exact.size:
        return False
    # An infinity counts as the first power of two out of range, and a flushed result as any denormal.
    step, size = (
        program.ulp(format, exact.size),
        found.size if found.finite else 2**2 ** (FORMATS[format][0] - 1),
    )
    slack = program.ulp(format, 0) * 2 ** FORMATS[format][1] if flushes and not size else 0
    return abs((-size if found.negative else size) - exact.number) <= Fraction(ulps) * step + slack


def faults(case, manual, flushes, code, rng, count):
    source = case.source.removeprefix("v2")
    width = reals.width_of(source) if source in FORMATS else int(source[1:])
    draw = case.draw or (lambda rng: [values.register(rng, source, width) for _ in range(case.arity)])
    for args in [*case.edges, *(draw(rng) for _ in range(count))]:
        given = [Real.from_bits(source, each) for each in args] if source in FORMATS else args
        given = [each.flushed() for each in given] if source in flushes else given
        if (exact := case.exact(*given)) is None:
            continue
        copies = 0x10001 if case.source != source else 1
        named = {name: each * copies for name, each in zip("abc", args, strict=False)}
        is_perturbed = rng.random() < 0.75
        [bits] = program.run(
            manual, library().rules.instructions, code, named, flushes, rng if is_perturbed else None
        )
        if case.result not in FORMATS:
            right = bits == exact
        else:
            ulps = case.ulps(*given) if is_perturbed or case.arity == 1 else 0
            parts = [bits & 0xFFFF, bits >> 16] if copies > 1 else [bits]
            right = all(is_right(case.result, each, exact, ulps, flushes) for each in parts)
        if not right:
            yield [*map(hex, args)], hex(bits)


@pytest.mark.parametrize("name", CASES)
def test_an_expansion_has_its_stated_accuracy(name):
    case, rng = CASES[name], random.Random(name)
    for mcpu, flushes, code in selections(case):
        assert [*faults(case, MANUALS[mcpu], flushes, code, rng, COUNT)] == [], (mcpu, flushes)


def test_every_trusted_rule_but_the_approximations_of_afn_is_tested(rules):
    codes = (code for case in CASES.values() for _, _, code in selections(case))
    fired = {each.rule_name for code in codes for each in code.instructions}
    assert {
        rule.name for rule in rules.rules if rule.trusted and "`afn`" not in rule.trusted
    } - fired == set()


@pytest.mark.parametrize(
    ("name", "opcode"), [("udiv32", "V_ADD_U32"), ("fdiv-f32", "V_DIV_FMAS"), ("fsqrt-f32", "V_FMA")]
)
def test_an_expansion_that_lacks_its_last_correction_is_caught(name, opcode):
    mcpu, flushes, code = next(selections(CASES[name]))
    listed = [*code.instructions]
    index = max(n for n, each in enumerate(listed) if each.opcode.startswith(opcode))
    kept = [each for each in listed[index].operands if isinstance(each, str)][-1]
    listed[index] = listed[index]._replace(opcode="COPY", operands=(kept,))
    broken = code._replace(instructions=listed)
    assert any(faults(CASES[name], MANUALS[mcpu], flushes, broken, random.Random(0), 500))
