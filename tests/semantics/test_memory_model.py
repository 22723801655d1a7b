"""Byte order and atomic orderings on a target of one's own."""

import re
import struct

import pytest

from patsel.diagnostics import InputError
from patsel.semantics.byte_order import in_memory
from patsel.terms import FALSE, TRUE, const
from tests.semantics.custom_target import MACHINE
from tests.verify.helpers import verdicts

BYTES = """
def VR : RegisterClass<"Toy", [v2i16], 32, (add R0, R1)>;
def LBU : Op<(ins GPR:$p, s12:$k)> { let mayLoad = 1; }
def : Meaning<(LBU i32:$p, i32:$k), (i32 (zextloadi8 (add $p, $k)))>;
def HALF : Op<(ins VR:$a, u5:$k)>;
def : Meaning<(HALF v2i16:$a, i32:$k), (i16 (vector_extract $a, $k))>;
def plain : PatFrag<(ops node:$p), (load $p), [{ return !cast<LoadSDNode>(N)->isVolatile(); }]>;
def Whole : Pat<(i32 (load i32:$p)), (LW $p, 0)>;
def First : Pat<(and (i32 (plain i32:$p)), 255), (LBU $p, 0)>;
def Last : Pat<(and (i32 (plain i32:$p)), 255), (LBU $p, 3)>;
def Middle : Pat<(and (i32 (plain i32:$p)), 255), (LBU $p, 1)>;
def Element0 : Pat<(i16 (trunc (i32 (bitconvert v2i16:$v)))), (HALF $v, 0)>;
def Element1 : Pat<(i16 (trunc (i32 (bitconvert v2i16:$v)))), (HALF $v, 1)>;
"""
UNDECLARED = MACHINE.replace("def : LittleEndian;", "")


@pytest.mark.parametrize(
    ("head", "low_first", "low_last"),
    [
        (UNDECLARED + "def : LittleEndian;", "proved", "refuted"),
        (UNDECLARED + "def : BigEndian;", "refuted", "proved"),
        (UNDECLARED.replace("def Toy :", "def SystemZ :"), "refuted", "proved"),
        (UNDECLARED, "unsupported", "unsupported"),
    ],
    ids=["little", "big", "known by name", "unknown"],
)
def test_byte_order_comes_from_the_target(tmp_path, head, low_first, low_last):
    found = {name: verdict.status for name, verdict in verdicts(tmp_path, BYTES, head).items()}
    assert found == {
        **dict.fromkeys(("First", "Element0"), low_first),
        **dict.fromkeys(("Last", "Element1"), low_last),
        "Whole": "proved",
        "Middle": "refuted",
    }


BOTH_ORDERS = """
def IsLE : Predicate<"Subtarget->isLittleEndian()">;
def IsBE : Predicate<"MF->getDataLayout().isBigEndian()">;
def : LittleEndianIf<"IsLE">;
def : BigEndianIf<"IsBE">;
"""


@pytest.mark.parametrize(
    ("predicate", "low_first", "low_last"),
    [("IsLE", "proved", "refuted"), ("IsBE", "refuted", "proved"), ("", "refuted", "refuted")],
)
def test_a_rule_is_proved_in_each_order_that_it_is_for(tmp_path, predicate, low_first, low_last):
    rules = re.sub(r"(Pat<.*>);", rf"\1, Requires<[{predicate}]>;", BYTES)
    found = verdicts(tmp_path, rules, UNDECLARED + BOTH_ORDERS)
    assert [found[name].status for name in ("First", "Last", "Whole")] == [low_first, low_last, "proved"]


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ('def : BigEndianIf<"GPR">;', "there is no Predicate `GPR`"),
        ("def : LittleEndian; def : FirstElementHighest;", "first element is the lowest"),
        ("def : FirstElementLowest; def : FirstElementHighest;", "can't be both"),
    ],
)
def test_an_order_that_makes_no_sense_is_an_error(tmp_path, stated, message):
    with pytest.raises(InputError, match=message):
        verdicts(tmp_path, BYTES, UNDECLARED + stated)


HALVES = """
def VR : RegisterClass<"Toy", [v2i16], 32, (add R0, R1)>;
def low : SubRegIndex<16, 0>;
def First : Pat<(i16 (vector_extract v2i16:$v, (i32 0))), (i16 (EXTRACT_SUBREG $v, low))>;
def Second : Pat<(i16 (vector_extract v2i16:$v, (i32 1))), (i16 (EXTRACT_SUBREG $v, low))>;
"""


@pytest.mark.parametrize(
    ("head", "first", "second"),
    [
        (MACHINE, "proved", "refuted"),
        (UNDECLARED.replace("def Toy :", "def Sparc :"), "proved", "refuted"),
        (UNDECLARED.replace("def Toy :", "def SystemZ :"), "refuted", "proved"),
        (UNDECLARED + "def : BigEndian;", "unsupported", "unsupported"),
        (UNDECLARED + "def : BigEndian; def : FirstElementLowest;", "proved", "refuted"),
        (UNDECLARED + "def : BigEndian; def : FirstElementHighest;", "refuted", "proved"),
    ],
    ids=["little", "Sparc", "SystemZ", "big", "lowest", "highest"],
)
def test_the_order_of_elements_in_a_register_is_a_fact_of_its_own(tmp_path, head, first, second):
    assert [verdict.status for verdict in verdicts(tmp_path, HALVES, head).values()] == [first, second]


WIDENING = """
def FPR : RegisterClass<"Toy", [f32, f64], 64, (add R0, R1)>;
def Copy : Pat<(f64 (fpextend f32:$x)), (COPY_TO_REGCLASS $x, FPR)>;
"""


@pytest.mark.parametrize(("name", "expected"), [("Toy", "refuted"), ("PPC", "unsupported")])
def test_a_copy_may_convert_where_registers_hold_floats_wider(tmp_path, name, expected):
    head = MACHINE.replace("def Toy :", f"def {name} :")
    assert verdicts(tmp_path, WIDENING, head)["Copy"].status == expected


@pytest.mark.parametrize(("order", "big"), [("<", FALSE), (">", TRUE)])
def test_a_vector_lies_in_memory_as_struct_packs_it(order, big):
    elements = (0x01020304, 0x05060708, 0x090A0B0C)
    bits = const(sum(each << 32 * index for index, each in enumerate(elements)), 96)
    assert in_memory(big, bits, 32).value.to_bytes(12, "little") == struct.pack(f"{order}3I", *elements)


ORDERED = """
class Ordered : PatFrag<(ops node:$p, node:$v), (atomic_load_add_i32 $p, $v)> { let IsAtomic = true; }
def add_monotonic : Ordered { let IsAtomicOrderingMonotonic = true; }
def add_acquire : Ordered { let IsAtomicOrderingAcquire = true; }
def add_release : Ordered { let IsAtomicOrderingRelease = true; }
def add_acq_rel : Ordered { let IsAtomicOrderingAcquireRelease = true; }
def add_seq_cst : Ordered { let IsAtomicOrderingSequentiallyConsistent = true; }
defvar Orderings = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];
let mayLoad = 1, mayStore = 1 in def AMO : Op2;
def : Meaning<(AMO i32:$p, i32:$v), (i32 (atomic_load_add_i32 $p, $v))>;
def Unknown : Pat<(i32 (atomic_load_add_i32 i32:$p, i32:$v)), (AMO $p, $v)>;
foreach given = Orderings in {
  let mayLoad = 1, mayStore = 1 in def AMO_ # given : Op2;
  defvar inst = !cast<Instruction>("AMO_" # given);
  def : Meaning<(inst i32:$p, i32:$v), (i32 (!cast<PatFrag>("add_" # given) $p, $v))>;
  foreach wanted = Orderings in
    def wanted # "_by_" # given : Pat<(i32 (!cast<PatFrag>("add_" # wanted) i32:$p, i32:$v)), (inst $p, $v)>;
}
"""
# What each ordering promises, from the C++ memory model.
PROMISES = {"monotonic": "", "acquire": "a", "release": "r", "acq_rel": "ar", "seq_cst": "ars"}


def test_an_atomic_needs_an_instruction_that_is_at_least_as_strong(tmp_path):
    found = verdicts(tmp_path, ORDERED, MACHINE)
    assert found.pop("Unknown").reason == "the result's ordering is weaker"
    assert {name: verdict.status for name, verdict in found.items()} == {
        f"{wanted}_by_{given}": "proved" if set(asks) <= set(gives) else "refuted"
        for wanted, asks in PROMISES.items()
        for given, gives in PROMISES.items()
    }


def test_a_later_pass_may_give_the_ordering(tmp_path):
    verdict = verdicts(tmp_path, ORDERED + 'def : OrderingPass<"InsertFences">;', MACHINE, only=["Unknown"])[
        "Unknown"
    ]
    assert verdict.status == "proved"
    assert "InsertFences gives an atomic access its ordering and scope" in verdict.assumptions
