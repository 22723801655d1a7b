"""Random well-typed expressions, over constants, arguments and fields, against llvm-tblgen."""

import random
import re

import pytest

from oracles.tblgen_records import Refusal, differences, tblgen_json
from oracles.tools import tool
from patsel.tablegen import load

TYPES = {"I": "int", "T": "bit", "B": "bits<4>", "S": "string", "L": "list<int>", "D": "dag", "R": "Op"}

CONSTANTS = {
    "I": ["0", "1", "-1", "7", "-13", "255", "0x7fffffffffffffff", "-9223372036854775808"],
    "T": ["!eq(0, 0)", "!eq(0, 1)"],
    "B": ["0b0000", "0b1010", "0b1111"],
    "S": ['""', '"a"', '"Ab c"', '"banana"', "[{code}]"],
    "L": ["[]<int>", "[1]", "[3, 1, 2]"],
    "D": ["(p)", "(p 1:$a)", '(p q, "s":$b, (q $c))'],
    "R": ["p", "q"],
}

# `@X` stands for an expression of type X, and `%` for a number that makes a variable's name unique.
FORMS = {
    "I": [
        *(f"!{name}(@I, @I)" for name in ["add", "sub", "mul", "and", "or", "xor"]),
        *(f"!{name}(@I, !and(@I, 63))" for name in ["shl", "sra", "srl"]),
        *(f"!size(@{kind})" for kind in "SLD"),
        "!add(@B, @T, @I)",
        "!div(@I, !or(!and(@I, 0xfe), 2))",
        "!logtwo(!or(!srl(@I, 1), 1))",
        "!not(@I)",
        "!find(@S, @S)",
        "!head(!listconcat(@L, [5]))",
        "!foldl(@I, @L, sum%, x%, !add(!mul(sum%, 3), x%, @I))",
        "!cast<int>(@B)",
        "!isa<Q>(@R)",
        "Box<argI>.value",
        "Box<fieldI>.value",
        "@R.n",
    ],
    "T": [
        *(f"!{name}(@{kind}, @{kind})" for name in ["eq", "ne", "lt", "le", "gt", "ge"] for kind in "IS"),
        "!eq(@R, @R)",
        "!eq(@B, @B)",
        '!match(@S, "^[a-c]+$|[[:upper:]]")',
    ],
    "B": ["!cast<bits<4>>(!and(@I, 15))", "{@T, @B{0, 3}, @T}", "@B{0...3}"],
    "S": [
        "!strconcat(@S, @S)",
        "!cast<string>(@I)",
        "!cast<string>(@R)",
        "!toupper(@S)",
        "!tolower(@S)",
        '!subst("a", @S, @S)',
        '!substr(!strconcat(@S, "xy"), !and(@I, 1), !and(@I, 7))',
        "!interleave(@L, @S)",
        "!repr(@D)",
    ],
    "L": [
        "[@I, @I]",
        "!listconcat(@L, @L)",
        "!listremove(argL, fieldL)",
        "!listremove([1, argI, 7], [7, fieldI])",
        "!listsplat(@I, !and(@I, 3))",
        "!listflatten([@L, @L])",
        "!range(!and(@I, 3), !and(@I, 7))",
        "!foreach(x%, @L, !sub(x%, @I))",
        "!filter(x%, @L, !lt(x%, @I))",
        "!listconcat(@L, [1, 2])[1...0]",
    ],
    "D": ["(p @I:$i, @S, @D)", "(p @R, @L, @B)", "!con(@D, @D)", "!dag(p, @L, ?)", "!setdagop((q @D), p)"],
    "R": ["!cast<Op>(!cast<string>(@R))", "!getdagop<Op>(@D)"],
}

PRELUDE = """
class Op { int n = 1; }
class Q : Op { let n = 2; }
def p : Op;
def q : Q;
class Box<int v> { int value = !add(v, 1); }
"""


def expression(rng, kind, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([rng.choice(CONSTANTS[kind]), f"arg{kind}", f"field{kind}"])
    choices = [f"!if(@T, @{kind}, @{kind})", f"!cond(@T: @{kind}, @I: @{kind}, true: @{kind})"]
    form = rng.choice(FORMS[kind] + choices).replace("%", str(depth))
    return re.sub(r"@([A-Z])", lambda hole: expression(rng, hole[1], depth - 1), form)


def program(seed):
    rng = random.Random(seed)

    def constants():
        return [rng.choice(CONSTANTS[kind]) for kind in TYPES]

    lines = [PRELUDE, f"class C<{', '.join(f'{type} arg{kind}' for kind, type in TYPES.items())}> {{"]
    lines += [f"{type} field{kind} = ?;" for kind, type in TYPES.items()]
    for index, kind in enumerate(rng.choices(list(TYPES), k=60)):
        lines.append(f"{TYPES[kind]} v{index} = {expression(rng, kind, 4)};")
    lines.append("}")
    for index in range(4):
        lets = "".join(f"let field{kind} = {value};" for kind, value in zip(TYPES, constants(), strict=True))
        lines.append(f"def X{index} : C<{', '.join(constants())}> {{ {lets} }}")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_llvm_tblgen(tmp_path, seed):
    file = tmp_path / "random.td"
    file.write_text(program(seed))
    theirs = tblgen_json(tool("llvm-tblgen-22"), file)
    assert not isinstance(theirs, Refusal), theirs
    assert differences(load([file]), theirs) == []
