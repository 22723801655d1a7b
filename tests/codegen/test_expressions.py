"""Emitted terms compute what the evaluator does."""

import random

from oracles import matchers
from oracles.generated_matchers import gxx, run
from oracles.random_terms import WIDTHS, edge_value, random_term
from patsel.codegen.expressions import CPP, PYTHON, lower
from patsel.codegen.python import statements
from patsel.codegen.text import render
from patsel.matcher import knownbits
from patsel.matcher.plan import Check
from patsel.terms import Op, Term, evaluate, ite, postorder, variables
from patsel.terms.ops import FLOAT_OPS
from patsel.terms.walk import is_word_arithmetic

INTEGER_OPS = set(Op) - FLOAT_OPS


def _cases():
    rng = random.Random(0)
    terms = [random_term(rng, rng.choice(WIDTHS), rng.randint(1, 3)) for _ in range(1200)]
    # Widths 1, 64 and those between are emitted differently, so cover each op at each.
    kinds = {(term.op, term.width if term.width in (1, 64) else 32) for term in postorder(terms)}
    assert kinds == {
        *((op, 1) for op in INTEGER_OPS - {Op.CONCAT, Op.ZEXT, Op.SEXT}),
        *((op, width) for op in INTEGER_OPS - {Op.EQ, Op.ULT, Op.SLT} for width in (32, 64)),
    }
    inputs = [{each.name: edge_value(rng, each.width) for each in variables(*terms)} for _ in range(12)]
    return terms, inputs, [[evaluate(term, each) for term in terms] for each in inputs]


def test_in_python():
    terms, inputs, expected = _cases()
    assignments, results = lower(terms, PYTHON, lambda term: term.name)
    lines = [render("python/bits.py"), *statements(assignments)]
    program = compile("\n".join([*lines, f"results = [{', '.join(results)}]"]), "terms", "exec")
    for each, values in zip(inputs, expected, strict=True):
        exec(program, scope := dict(each))
        assert scope["results"] == values


def test_python_skips_a_large_arm_that_is_not_taken():
    rng, skipping = random.Random(1), 0
    for _ in range(60):
        term = random_term(rng, 32, 2)
        for _ in range(3):
            term = ite(random_term(rng, 1, 2), *rng.sample([term, random_term(rng, 32, 4)], 2))
        steps, [result] = lower([term], PYTHON, lambda term: term.name)
        skipping += any(step.when for step in steps)
        program = compile(
            "\n".join([render("python/bits.py"), *statements(steps), f"r = {result}"]), "t", "exec"
        )
        for _ in range(8):
            inputs = {each.name: edge_value(rng, each.width) for each in variables(term)}
            exec(program, scope := dict(inputs))
            assert scope["r"] == evaluate(term, inputs)
    assert skipping > 30


def test_in_cpp(tmp_path):
    terms, inputs, expected = _cases()
    assignments, results = lower(terms, CPP, lambda term: term.name)
    parameters = ", ".join(
        f"{'bool' if each.width == 1 else 'u64'} {each.name}" for each in variables(*terms)
    )
    lines = [
        "#include <cstdint>\n#include <cstdio>\nusing u64 = std::uint64_t;",
        render("cpp/bits.h"),
        'void show(unsigned long long value) { std::printf("%llu\\n", value); }',
        f"void compute({parameters}) {{",
        *(f"const auto {name} = {text};" for name, text, _ in assignments),
        *(f"show({text});" for text in results),
        "}\nint main() {",
        *(f"compute({', '.join(f'{value}ull' for value in each.values())});" for each in inputs),
        "}",
    ]
    (tmp_path / "terms.cpp").write_text("\n".join(lines))
    # Warnings are off: random terms have self-comparisons and unreachable divisions by zero.
    gxx("-w", tmp_path / "terms.cpp", "-o", tmp_path / "terms")
    done = run(tmp_path / "terms")
    assert (done.returncode, done.stderr) == (0, b"")
    assert list(map(int, done.stdout.split())) == [value for values in expected for value in values]


def test_no_other_kind_of_term_reaches_generated_code():
    matcher = matchers.library()
    plans = [plan for opcode in matcher.opcodes for plan in matcher.plans(opcode)]
    binders = {test.detail for plan in plans for test in plan.tests if test.check is Check.COMPLEX}
    plans += [plan for binder in binders for plan in matcher.planner.alternatives(binder)]
    found = [[*plan.tests, plan.leaf] for plan in plans] + [*map(knownbits.transfer, knownbits.OPCODES)]
    for each in found:
        found += each if isinstance(each, list | tuple) else ()
    assert all(is_word_arithmetic(each) for each in found if isinstance(each, Term))
