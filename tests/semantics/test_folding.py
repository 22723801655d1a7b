"""The meanings of nodes and intrinsics, against LLVM's constant folding under the amdgcn triple."""

import math
import random
import re
import subprocess

import pytest

from oracles.amdgpu import values
from oracles.amdgpu.catalog import TARGET
from oracles.amdgpu.pseudocode.reals import FORMATS, Real
from oracles.tools import tool
from patsel.rules.model import Operator, ValueType
from patsel.semantics.call import NodeCall
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.interpreter import GENERIC
from patsel.semantics.values import Value
from patsel.targets.amdgpu.floats import modes
from patsel.terms import Program, var, variables
from patsel.terms.floats import F32, F64
from tests.semantics.folds import FOLDS, spelt

SAMPLES = 80
# Nodes whose meanings specify only the special cases.
PARTIAL = re.compile(r"F(EXP|LOG|SIN|COS|ATAN|POW|REM).*|int_amdgcn_(sin|cos|log|exp2|rcp)")

# Operands on which LLVM's fold contradicts AMD's manuals, which the meanings follow.
DISPUTED = {
    # LLVM preserves an f32 denormal, which the instruction flushes.
    "int_amdgcn_rcp": lambda a: a.format == "f32" and (a.denormal or 2**126 < a.size < math.inf),
    # LLVM adds +0 to the addend, which the instruction returns unchanged.
    "int_amdgcn_fma_legacy": lambda a, b, c: not (a.size and b.size) and c.negative and not c.size,
    # LLVM loses the sign of -0.
    "int_amdgcn_sin": lambda a: a.negative and not a.size,
    # LLVM drops an infinity first, though with a NaN the instruction takes the least of all three.
    "int_amdgcn_fmed3": lambda *args: any(a.nan for a in args) and any(a.size == math.inf for a in args),
}


def disputed(fold, operands):
    test = DISPUTED.get(fold.opcode)
    return test and test(*map(Real.from_bits, fold.operands.split(), operands))


def value_type(name):
    elements, element, width = re.fullmatch(r"(?:v(\d+))?([a-z]+(\d+))", name).groups()
    kind = "float" if element in FORMATS else "int"
    return ValueType(
        name, kind, int(width) * int(elements or 1), int(elements or 0), element if elements else ""
    )


def literal(type, bits):
    if type.kind == "int" and not type.vector_length:
        return str(bits)
    return f"bitcast (i{type.bits} {bits} to {spelt(type.name)})"


def samples(fold):
    rng, names = random.Random(fold.label), fold.operands.split()
    return [values.operands(rng, names, [value_type(name).bits for name in names]) for _ in range(SAMPLES)]


def function(number, fold, operands):
    words, result = {}, value_type(fold.results.split()[-1])
    for letter, name, bits in zip("abc", fold.operands.split(), operands, strict=False):
        words[letter] = literal(value_type(name), bits)
        words[letter.upper()] = f"{spelt(name)} {words[letter]}"
    body = re.sub(r"(?<![\w%.])[ABCabc]\b", lambda found: words[found[0]], fold.ir)
    bits = f"i{result.bits}"
    ending = f"%bits = bitcast {spelt(result.name)} %r to {bits}\nret {bits} %bits"
    return f"define {bits} @f{number}() {{\n{body}\n{ending}\n}}"


@pytest.fixture(scope="module")
def folded():
    """For each fold, its operands and what LLVM returns for them."""
    cases = [(fold, operands) for fold in FOLDS for operands in samples(fold) if not disputed(fold, operands)]
    text = "\n".join(function(number, *case) for number, case in enumerate(cases))
    command = [tool("opt-22"), "-S", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-passes=instcombine"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = {fold: [] for fold in FOLDS}
    for (fold, operands), answer in zip(cases, re.findall(r"ret i\d+ (.+)", done.stdout), strict=True):
        found[fold].append((operands, {"true": "1", "false": "0"}.get(answer, answer)))
    return found


class Node:
    """A node's meaning in the modes that LLVM's folding assumes: IEEE mode, with denormals preserved."""

    def __init__(self, fold):
        context = ProofContext(TARGET.machines[0])
        context.float_modes = modes.MODES
        types = [*map(value_type, fold.operands.split())]
        args = [Value.of(type, var(f"operand {n}", type.bits)) for n, type in enumerate(types)]
        symbols = [symbol if symbol.startswith("SET") else value_type(symbol) for symbol in fold.symbols]
        operator = Operator(fold.opcode, fold.opcode, 1, len(args), frozenset())
        call = NodeCall(
            Effects(World(context)), operator, [*map(value_type, fold.results.split())], args, symbols
        )
        self.value = (GENERIC.get(f"ISD::{fold.opcode}") or TARGET.meanings.node(fold.opcode))(call)[-1]
        self._moves_bits = fold.opcode in ("FNEG", "FABS", "FCOPYSIGN")
        self._program = Program([self.value.any_poison | call.undefined, self.value.bits])
        flushing = variables(*(bit for f in (F32, F64) for bit in modes.MODES.flushing(context, f)))
        self._modes = {mode.name: 0 for mode in flushing} | {modes.IEEE_OFF_LABEL: 0}

    def allows(self, operands, wanted):
        """Return the node's results as its unspecified bits vary, or None if it is poison.

        They include `wanted` if the meaning allows it.
        """
        given = self._modes | {f"operand {n}": bits for n, bits in enumerate(operands)}
        free = [variable for variable in self._program.variables if variable.name not in given]
        fills = [(bit, wide) for bit in (0, 1) for wide in (0, -1, wanted)] if free else [(0, 0)]
        rows = [self._program.run(given | {v.name: fill[v.width > 1] for v in free}) for fill in fills]
        return None if rows[0][0] else {self.plain(bits) for _, bits in rows}

    def plain(self, bits):
        """Split `bits` into elements, with all NaNs made equal unless the node only moves bits."""
        type = self.value.type
        element, width = type.element or type.name, type.bits // (type.vector_length or 1)
        elements = (bits >> low & (1 << width) - 1 for low in range(0, type.bits, width))
        exact = type.kind != "float" or self._moves_bits
        return tuple(x if exact or not Real.from_bits(element, x).nan else "NaN" for x in elements)


@pytest.mark.parametrize("fold", FOLDS, ids=lambda fold: fold.label)
def test_a_node_yields_what_llvm_folds_it_to(fold, folded):
    node, settled = Node(fold), 0
    for operands, answer in folded[fold]:
        case = [*map(hex, operands)], answer
        if answer == "poison":
            assert node.allows(operands, 0) is None, case
        elif re.fullmatch(r"-?\d+", answer):
            bits = int(answer) % (1 << node.value.bits.width)
            allowed = node.allows(operands, bits)
            assert allowed and node.plain(bits) in allowed, case
            settled += len(allowed) == 1
    assert settled >= (1 if PARTIAL.fullmatch(fold.opcode) else SAMPLES / 20)
