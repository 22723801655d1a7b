"""What the memory units' atomics write, against AMD's pseudocode."""

import random
import re

import pytest

from oracles.amdgpu import values
from oracles.amdgpu.pseudocode import manuals
from oracles.amdgpu.pseudocode.interpreter import Interpreter, Reading
from patsel.semantics.context import Machine, ProofContext
from patsel.targets.amdgpu.memory.transfers import parse_atomic
from patsel.terms import const, floats

GENERATIONS = {"cdna": 8, "rdna3": 10, "rdna4": 11}
INTEGER = "SWAP ADD SUB SMIN UMIN SMAX UMAX AND OR XOR INC DEC"
# The manual, its name for the instruction, and LLVM's.
ROWS = [
    *(("cdna", name + wide, name + wide) for name in INTEGER.split() for wide in ("", "_X2")),
    *(
        ("cdna", name, name)
        for name in ("ADD_F32", "ADD_F64", "MIN_F64", "MAX_F64", "PK_ADD_F16", "PK_ADD_BF16")
    ),
    *(("rdna3", *pair) for pair in (("MIN_F32", "FMIN"), ("MAX_F32", "FMAX"), ("CSUB_U32", "CSUB"))),
    *(
        ("rdna4", *pair)
        for pair in (("MIN_NUM_F32", "FMIN"), ("MAX_NUM_F32", "FMAX"), ("ADD_F32", "ADD_F32"))
    ),
    ("rdna4", "COND_SUB_U32", "COND_SUB_U32"),
]


def written(manual, name, old, data):
    texts = manuals.texts(manual)
    text = re.sub(r"MEM\[addr\]", "MEM", texts[f"GLOBAL_ATOMIC_{name}"], flags=re.I)
    text = re.sub(r"addr = Calc.*", "", text)
    return int(Interpreter(texts, {"MEM": old, "DATA": data}, Reading()).run(text).names["MEM"])


def elements(bits, f, width):
    return [const(bits >> low, f.width) for low in range(0, width, f.width)]


@pytest.mark.parametrize(("manual", "name", "ours"), ROWS)
def test_an_atomic_writes_what_the_pseudocode_does(manual, name, ours):
    atomic, rng = parse_atomic(ours), random.Random(0)
    facts = {"getGeneration()": GENERATIONS[manual], "hasMemoryAtomicFaddF32DenormalSupport()": 1}
    width, f, compared = 8 * atomic.size, floats.FORMATS.get(atomic.element), 0
    for _ in range(150):
        old, data = values.operands(rng, [atomic.element] * 2, [width] * 2)
        if f and atomic.name != "FADD" and manual != "rdna4":
            # The older pseudocode is one compare, and leaves NaNs and the order of zeros to the prose.
            a, b = const(old, width), const(data, width)
            if (floats.unordered(f, a, b) | floats.is_zero(a) & floats.is_zero(b)).value:
                continue
        found = atomic.new_value(ProofContext(Machine("", facts)), const(old, width), [const(data, width)])
        pair = [found.value, written(manual, name, old, data)]
        if f:
            pair = [[floats.plain_nan(f, each).value for each in elements(bits, f, width)] for bits in pair]
        assert found.is_const and pair[0] == pair[1], (hex(old), hex(data))
        compared += 1
    assert compared > 75
