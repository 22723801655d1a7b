"""Each file in `errors/` is refused with the message beside it."""

import random
import re
from pathlib import Path

import pytest

from patsel.cache import Cache
from patsel.diagnostics import InputError, InputErrors
from patsel.frontend.build import MAX_ERRORS
from patsel.frontend.load import load_rules
from tests.frontend.support import ERRORS, on_toy

CASES = sorted(file.stem for file in ERRORS.glob("*.td"))


@pytest.mark.parametrize("case", CASES)
def test_message(case, monkeypatch):
    monkeypatch.chdir(ERRORS)
    with pytest.raises(InputError) as raised:
        load_rules(Path(f"{case}.td"), cache=Cache(None))
    assert f"{raised.value}\n" == Path(f"{case}.txt").read_text()


def test_a_fault_in_a_loop_is_reported_once():
    with pytest.raises(InputError) as raised:
        on_toy("foreach i = 1-9 in def : Pat<(add i32:$x, i), (NEG $y)>;")
    assert not isinstance(raised.value, InputErrors)


def test_the_number_of_errors_is_bounded():
    with pytest.raises(InputErrors) as raised:
        on_toy("def : Pat<(fneg f32:$x), (NEG $y)>;\n" * 100)
    assert len(raised.value.errors) == MAX_ERRORS


@pytest.mark.parametrize("depth", [101, 3000])
def test_deep_nesting_is_refused(depth):
    deep = f"!foldl((fneg f32:$x), !range({depth}), inner, i, (fneg inner))"
    with pytest.raises(InputError, match="too deeply"):
        on_toy(f"def : Pat<{deep}, (NEG $x)>;")


VALID = """
def either : PatFrags<(ops node:$a, node:$b), [(add node:$a, node:$b), (sub node:$b, node:$a)]>;
def Address : ComplexPattern<i32, 2, "selectAddress">;
def SUB : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (sub GPR:$a, (i32 GPR:$b)))]>;
def : Pat<(either i32:$x, (sub i32:$y, 1)), (ADD (NEG $x), $y)>;
def STORE : Inst<(outs), (ins GPR:$p, GPR:$q, GPR:$v)>;
def : Pat<(st i32:$v, (Address i32:$p, i32:$q)), (STORE $p, $q, $v)>;
def : Pat<(i32 (sext_inreg (shl GPR:$x, (i32 imm:$k)), i8)), (ADD $x, (ADD imm:$k, (i32 R0)))>;
def : Meaning<(ADD i32:$a, i32:$b), (add $a, (sub $b, 1))>;
"""


def test_a_damaged_file_builds_or_is_refused():
    assert len(on_toy(VALID).rules) == 4
    words = list(re.finditer(r"(?<=[(<, ])(\$?\w+(:\$\w+)?)(?=[ ,)])(?! [:\w]+<)", VALID))
    spare = [
        "?",
        "[]",
        '"s"',
        "(ops)",
        "(i32)",
        "(set)",
        "Toy",
        "srcvalue",
        "variable_ops",
        "[i32, i64]",
        "-1",
    ]
    spare += [word[0] for word in words]
    chance, outcomes = random.Random(0), set()
    for _ in range(400):
        word = chance.choice(words)
        try:
            on_toy(VALID[: word.start()] + chance.choice(spare) + VALID[word.end() :])
            outcomes.add("built")
        except InputError as error:
            assert error.span is not None
            assert "anonymous_" not in str(error)
            outcomes.add("refused")
    assert outcomes == {"built", "refused"}
