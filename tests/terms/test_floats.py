import itertools
import random
import subprocess

import pytest
import z3

from oracles.tools import tool
from oracles.z3_terms import lower
from patsel.terms import Op, Program, const, floats, identities, postorder, substitute, var, variables
from patsel.terms.floats import F16, F32, F64, FORMATS
from patsel.terms.ieee import Format, Rounding
from patsel.terms.ops import FLOAT_OPS, FloatParams
from patsel.terms.term import intern
from tests.terms.float_values import OPERATIONS, edge_float

TINY = Format(6, 3)


def applied(name, f):
    count, build = OPERATIONS[name]
    return build(f, *(var(letter, f.width) for letter in "abc"[:count]))


def conversions(formats):
    for f, source in itertools.permutations(formats, 2):
        for mode in Rounding:
            yield source, floats.convert(f, source, var("a", source.width), mode)


def test_z3_folds_as_the_evaluator_does():
    rng = random.Random(0)
    cases = [(f, applied(name, f)) for f in FORMATS.values() for name in OPERATIONS]
    cases += conversions(FORMATS.values())
    assert {term.op for term in postorder(term for _, term in cases)} >= FLOAT_OPS
    for f, term in cases:
        expression, program = lower(term), Program([term])
        for _ in range(12):
            inputs = {v.name: edge_float(rng, f) for v in variables(term)}
            pairs = [(lower(v), z3.BitVecVal(inputs[v.name], v.width)) for v in variables(term)]
            folded = z3.simplify(z3.substitute(expression, *pairs))
            assert [folded.as_long()] == program.run(inputs), (term, inputs)


def test_z3s_circuits_agree_with_the_evaluator():
    """Z3 folds constants and solves with different code, and proofs use the solver's."""
    rng, small = random.Random(1), Format(8, 4)
    cases = [(small, applied(name, small)) for name in OPERATIONS]
    for f, term in [*cases, *conversions([small, Format(12, 5), Format(9, 5)])]:
        names, program = variables(term), Program([term])
        rows = [{v.name: edge_float(rng, f) for v in names} for _ in range(40)]
        result = z3.BitVec("result", term.width)
        wrong = [
            z3.And(*(lower(v) == row[v.name] for v in names), result != program.run(row)[0]) for row in rows
        ]
        solver = z3.Solver()
        solver.add(result == lower(term), z3.Or(wrong))
        assert solver.check() == z3.unsat, (term, solver.model())


@pytest.mark.parametrize("mode", Rounding)
@pytest.mark.parametrize("op", [Op.FADD, Op.FMUL, Op.FDIV, Op.FMA])
def test_each_identity_holds_for_every_value_of_a_small_format(op, mode):
    x, y = var("x", TINY.width), var("y", TINY.width)
    values = range(1 << TINY.width)
    shapes = [(x, y, const(c, TINY.width)) for c in values] if op is Op.FMA else [(x, x)]
    shapes += [(x, const(c, TINY.width), y)[: 2 + (op is Op.FMA)] for c in values]
    build = {Op.FADD: floats.add, Op.FMUL: floats.multiply, Op.FDIV: floats.divide, Op.FMA: floats.fused}[op]
    rewritten = 0
    for args in {*shapes, *((b, a, *rest) for a, b, *rest in shapes)}:
        simple = build(TINY, *args, mode)
        if simple.op is op and set(simple.args) == set(args) and simple.args[2:] == args[2:]:
            continue
        rewritten += 1
        both = Program([intern(op, TINY.width, args, FloatParams(TINY.exponent, mode).packed), simple])
        rows = [{"x": a, "y": b} for a, b in itertools.product(values, values if op is Op.FMA else [0])]
        before, after = both.run_all(rows)
        assert before == after, args
    assert rewritten >= 4


@pytest.mark.parametrize("operation", [floats.multiply, floats.divide])
def test_signs_come_out_of_a_product_or_quotient_for_every_value_of_a_small_format(operation):
    terms = [operation(TINY, var("x", TINY.width), var("y", TINY.width), mode) for mode in Rounding]
    rows = [{"x": x, "y": y} for x, y in itertools.product(range(1 << TINY.width), repeat=2)]
    rewritten = [*map(identities.by_magnitudes, terms)]
    assert Program(terms).run_all(rows) == Program(rewritten).run_all(rows)
    assert len({*rewritten} - {*terms}) == 3


@pytest.mark.parametrize("mode", Rounding)
def test_a_product_by_a_power_of_two_is_a_scaling_for_every_value_of_a_small_format(mode):
    product = floats.multiply(TINY, var("x", TINY.width), var("y", TINY.width), mode)
    rows = [{"x": x, "y": y} for x, y in itertools.product(range(1 << TINY.width), repeat=2)]
    assert all(Program([identities.product_is_scale(product)]).run_all(rows)[0])


@pytest.mark.parametrize("operation", [floats.add, floats.multiply, floats.divide, floats.square_root])
def test_rounding_twice_is_as_good_as_once_for_every_value_of_a_small_format(operation):
    narrow, count = Format(6, 3), 1 if operation is floats.square_root else 2
    args = [var(name, narrow.width) for name in "xy"[:count]]
    rows = [dict(zip("xy", row, strict=False)) for row in itertools.product(range(64), repeat=count)]

    def lemma(wide):
        widened = operation(wide, *(floats.convert(wide, narrow, each) for each in args))
        return identities.rounds_twice(operation(narrow, *args), widened)

    assert not lemma(Format(12, 3)).is_const
    assert all(Program([lemma(Format(12, 3))]).run_all(rows)[0])
    assert lemma(Format(11, 3)).is_const


def test_rounding_toward_zero_before_a_conversion_changes_nothing():
    x, to = var("x", TINY.width), FloatParams(0, source=TINY.exponent).packed
    whole = floats.integral(TINY, x, Rounding.ZERO)
    rows = [{"x": value} for value in range(1 << TINY.width)]
    for width in (2, 5):
        written, rewritten = (
            intern(Op.FTO_INT, width, (whole,), to),
            floats.to_integer(TINY, whole, width, True),
        )
        before, after = Program([written, rewritten]).run_all(rows)
        assert written is not rewritten and before == after


@pytest.mark.parametrize("mode", Rounding)
def test_a_conversion_from_a_narrow_or_extended_integer_keeps_its_value(mode):
    f = Format(7, 4)
    forms = (var("x", n) for n in range(1, 8))
    for wide in [each for x in forms for each in (x, x.sext(9), x.zext(9), var("x", 9) & (1 << x.width) - 3)]:
        written = intern(Op.FFROM_INT, f.width, (wide,), FloatParams(f.exponent, mode).packed)
        program = Program([written, floats.from_integer(f, wide, True, mode)])
        before, after = program.run_all([{"x": value} for value in range(1 << 9)])
        assert before == after


def test_negating_a_fused_sum_negates_its_result_for_every_value_of_a_small_format():
    f = Format(5, 2)
    x, y, z = (var(name, f.width) for name in "xyz")
    negated = floats.fused(f, floats.negate(x), y, floats.negate(z))
    lemma = identities.negates_alike(floats.fused(f, x, y, z), negated)
    rows = [dict(zip("xyz", row, strict=True)) for row in itertools.product(range(32), range(16), range(32))]
    assert not lemma.is_const
    assert all(Program([lemma]).run_all(rows)[0])


def test_a_conversion_to_the_same_format_changes_only_a_nan():
    x = var("x", TINY.width)
    written = intern(Op.FCONVERT, TINY.width, (x,), FloatParams(TINY.exponent, source=TINY.exponent).packed)
    rows = [{"x": value} for value in range(1 << TINY.width)]
    before, after = Program([written, floats.convert(TINY, TINY, x)]).run_all(rows)
    assert before == after


def test_an_identity_applies_once_a_constant_is_known():
    x, y, z = (var(name, 32) for name in "xyz")
    known = substitute(floats.fused(F32, y, z, x), {z: floats.number(F32, -1)})
    assert known is floats.subtract(F32, x, y)
    assert floats.fused(F32, x, y, z) is floats.fused(F32, y, x, z)
    assert Op.FCONVERT not in {term.op for term in postorder([floats.convert(F32, F32, x)])}


def test_orderings_and_classes_are_z3s():
    a, b = var("a", 16), var("b", 16)
    x, y = (z3.fpBVToFP(lower(v), z3.Float16()) for v in (a, b))
    kinds = [z3.fpIsInf(x), z3.fpIsNormal(x), z3.fpIsSubnormal(x), z3.fpIsZero(x)]
    signed = [z3.And(k, z3.fpIsNegative(x)) for k in kinds] + [
        z3.And(k, z3.fpIsPositive(x)) for k in kinds[::-1]
    ]
    pairs = [(floats.less(F16, a, b), x < y), (floats.equal(F16, a, b), z3.fpEQ(x, y))]
    pairs += [(floats.classes(F16, a).bit(2 + index), test) for index, test in enumerate(signed)]
    pairs += [(floats.classes(F16, a).zext(2).ne(0), z3.fpIsNaN(x))]
    solver = z3.Solver()
    solver.add(z3.Or([(lower(ours) == 1) != theirs for ours, theirs in pairs]))
    assert solver.check() == z3.unsat


HOST = """
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <iostream>
template <class F, class U> void row() {
  U x, y, z;
  std::cin >> x >> y >> z;
  F a = std::bit_cast<F>(x), b = std::bit_cast<F>(y), c = std::bit_cast<F>(z);
  for (F r : {a + b, a * b, a / b, std::fma(a, b, c), std::sqrt(a), std::trunc(a), std::nearbyint(a),
              std::ceil(a), std::floor(a), std::round(a), std::ldexp(a, int8_t(y)), F(x), F(float(a))})
    std::cout << std::bit_cast<U>(r != r ? F(NAN) : r) << ' ';
  volatile F p = a, q = b, s = c;
  volatile std::make_signed_t<U> n = x;
  for (int mode : {FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD}) {
    std::fesetround(mode);
    for (F r : {p + q, p * q, p / q, std::fma(p, q, s), std::sqrt(p), F(n)})
      std::cout << std::bit_cast<U>(r != r ? F(NAN) : r) << ' ';
  }
  std::fesetround(FE_TONEAREST);
  std::cout << '\\n';
}
int main() {
  for (int width; std::cin >> width;) width == 32 ? row<float, uint32_t>() : row<double, uint64_t>();
}
"""


def test_the_evaluator_agrees_with_compiled_code(tmp_path):
    (tmp_path / "host.cpp").write_text(HOST)
    subprocess.run([tool("g++"), "-std=c++20", "host.cpp", "-o", "host"], cwd=tmp_path, check=True)
    rng = random.Random(2)
    for f in (F32, F64):
        a, b = var("a", f.width), var("b", f.width)
        names = [
            "add",
            "multiply",
            "divide",
            "fused",
            "square_root",
            *(f"integral_{m.name}" for m in Rounding),
        ]
        terms = [
            *(applied(name, f) for name in names),
            floats.scale(f, a, b.zext(8)),
            applied("from_uint", f),
        ]
        directed = [
            applied(f"{name}_{mode}", f)
            for mode in ("ZERO", "UP", "DOWN")
            for name in (*names[:5], "_from_int")
        ]
        program = Program([*terms, floats.convert(f, F32, floats.convert(F32, f, a)), *directed])
        rows = [{name: edge_float(rng, f) for name in "abc"} for _ in range(1500)]
        text = "".join(f"{f.width} {row['a']} {row['b']} {row['c']}\n" for row in rows)
        done = subprocess.run([tmp_path / "host"], input=text, capture_output=True, text=True, check=True)
        for row, line in zip(rows, done.stdout.splitlines(), strict=True):
            assert program.run(row) == [*map(int, line.split())], row
