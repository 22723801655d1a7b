"""Whatever the reason for a refutation, its counterexample shows two sides that differ."""

import re
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from patsel import api
from patsel.refine import guarantees
from patsel.refine.difference import Describer
from patsel.refine.effects import EffectComparison
from patsel.refine.trace import Valuation
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import MEMORY_BITS, Access, Effects, Place, World
from patsel.terms import const
from patsel.terms.decimal import as_decimal
from patsel.terms.floats import BF16, F16, F32, F64
from tests.verify.helpers import verdicts

BIT = st.integers(0, 1).map(lambda bit: const(bit, 1))
RARELY = st.sampled_from([False, False, True])
EVENTS = st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from([7, 8]), st.integers(0, 1)), max_size=2)


@st.composite
def accesses(draw, is_source):
    size, kind = draw(st.integers(1, 2)), draw(st.sampled_from(["r", "w", "rw"]))
    place = Place(const(0, MEMORY_BITS), const(draw(st.integers(0, 2)), 64))
    data, ordering = const(draw(st.integers(0, 1)), 8 * size), draw(st.sampled_from([0, 2, 3, 4, 6]))
    if is_source:
        own = {"volatile": draw(BIT), "invariant": draw(BIT), "poison": draw(BIT).sext(size)}
    else:
        own = {"may_tear": draw(RARELY), "incoherent": kind == "r" and draw(RARELY)}
    read, written = (data if letter in kind else None for letter in "rw")
    return Access(place, size, read, written, atomic=bool(ordering), ordering=const(ordering, 3), **own)


def test_each_failure_of_the_effects_is_described_by_sides_that_differ():
    reasons = set()

    @settings(max_examples=250)
    @given(st.lists(accesses(True), max_size=2), st.lists(accesses(False), max_size=2), EVENTS, EVENTS)
    def check(ours, theirs, our_events, their_events):
        world = World(ProofContext(Machine()))
        source, result = Effects(world), Effects(world)
        for side, made, events in ((source, ours, our_events), (result, theirs, their_events)):
            for number, access in enumerate(made):
                side.accesses.append(access)
                side.amend(number, instruction=number)
            for name, width, value in events:
                side.perform(name, {"data": const(value, width)})
        values = Valuation({})
        unordered = [(0, 1)] * (len(ours) == 2)
        failures = [*EffectComparison(source, result).failures()]
        failures += guarantees.order_failures(source.accesses, result.accesses, unordered)
        for reason, condition, describe in failures:
            if values(condition):
                found = describe(Describer(values, source, result, ["global"]))
                assert found.source and found.result and found.source != found.result, reason
                reasons.add(re.sub(r"(effects differ: (the data)?).*", r"\1", reason))

    check()
    assert len(reasons) == 10, sorted(reasons)


RULES = {
    "def R : GCNPat<(fneg f32:$x), (V_MOV_B32_e32 $x)>;": (
        "the source gives 0x80000000 (-0.0), and the result 0x00000000 (0.0)"
    ),
    "def R : GCNPat<(v2i32 (build_vector i32:$x, (i32 5))), (REG_SEQUENCE VReg_64, $x, sub0, $x, sub1)>;": (
        "the source gives 0x00000005 in element 1, and the result 0x00000000"
    ),
    "def R : GCNPat<(store_local i32:$v, i32:$p), (DS_WRITE_B16_gfx9 $p, $v, 0, 0)>;": (
        "the source writes 0x00 to the byte at local 0x2, and the result writes nothing"
    ),
    "def R : GCNPat<(i32 (atomic_load_sext_16_local i32:$p)), (DS_READ_I8_gfx9 $p, 0, 0)>;": (
        "the source reads 2 bytes at local 0x0 atomically, and the result reads 1 byte at local 0x0"
    ),
}


def test_the_sentence_names_the_value_byte_or_access_that_differs(tmp_path):
    text = "\n".join(rule.replace("def R", f"def R{n}") for n, rule in enumerate(RULES))
    found = verdicts(tmp_path, text)
    assert [str(found[f"R{n}"].counterexample.difference) for n in range(len(RULES))] == [*RULES.values()]
    floats = found["R0"].counterexample
    assert floats.decimals == {"$x": "0.0", "t0": "-0.0", "%0": "0.0", "source": "-0.0", "result": "0.0"}
    for format in ("text", "html"):
        assert "0x80000000 (-0.0)" in api.format_report(api.Report([found["R0"]], []), format)
    assert (floats.inputs, floats.source) == ({"x": "0x00000000"}, "0x80000000")


def test_several_unknowns_read_as_one_sentence():
    context = ProofContext(Machine())
    bits = [context.opaque_bit(each) for each in ("whether a", "which b", "what c")]
    assert [context.why_opaque(bits[:count]) for count in (1, 2, 3)] == [
        "whether a",
        "whether a, or on which b",
        "whether a, on which b, or on what c",
    ]


@pytest.mark.parametrize(
    ("format", "bits", "text"),
    [
        (F32, 0x3DCCCCCD, "0.1"),
        (F32, 0x3F800001, "1.0000001"),
        (F32, 0xFF800000, "-inf"),
        (F32, 0x7F800100, "sNaN"),
        (F16, 0xFE00, "-NaN"),
        (F16, 0x7BFF, "65504.0"),
        (BF16, 0x8000, "-0.0"),
        (F64, 1, "5e-324"),
    ],
)
def test_a_float_in_decimal(format, bits, text):
    assert as_decimal(format, bits) == text


@given(st.integers(0, F32.infinity))
def test_a_decimal_reads_back_as_the_same_float(bits):
    assert struct.pack(">f", float(as_decimal(F32, bits))) == bits.to_bytes(4)
