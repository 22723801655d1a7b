"""An old fragment doesn't say how an atomic load extends, and the back end's lowering does."""

from pathlib import Path

from patsel import api
from tests.backend.conftest import HEADER, RECORDS, by_name

RULE = """
let mayLoad = true in def LBU : Op<(ins GPR:$p)>;
def : Meaning<(LBU i32:$p), (zextloadi8 $p)>, WithOrdering<"seq_cst">;
def Byte : Pat<(i32 (atomic_load_8 GPR:$p)), (LBU $p)>;
"""
ANY = """
let IsAtomic = true, IsAnyExtLoad = true in def any_byte : PatFrag<(ops node:$p), (atomic_load_8 $p)>;
"""
SWAPS = """
let mayLoad = true, mayStore = true in
foreach sign = ["", "U"] in def SWAPB # sign : Op<(ins GPR:$p, GPR:$a)>;
def : Meaning<(SWAPB i32:$p, i32:$a), (sext_inreg (atomic_swap_i8 $p, $a), i8)>, WithOrdering<"seq_cst">;
def : Meaning<(SWAPBU i32:$p, i32:$a), (and (atomic_swap_i8 $p, $a), 255)>, WithOrdering<"seq_cst">;
def Signed : Pat<(i32 (atomic_swap_i8 GPR:$p, GPR:$a)), (SWAPB $p, $a)>;
def Unsigned : Pat<(i32 (atomic_swap_i8 GPR:$p, GPR:$a)), (SWAPBU $p, $a)>;
"""
SIGNED = "ISD::NodeType getExtendForAtomicOps() const { return ISD::SIGN_EXTEND; }\n"


def test_an_atomic_load_sign_extends_only_if_the_back_end_asks(toy):
    def status():
        return api.load(".").verify(only=["Byte"], jobs=1, hints=False).rules[0].status

    Path(RECORDS).write_text(Path(RECORDS).read_text() + RULE)
    assert status() == "proved"
    toy.edit((HEADER, "  bool isSmall", SIGNED + "  bool isSmall"))
    assert status() == "refuted"


def test_the_bits_above_a_narrow_update_are_as_the_back_end_says(toy):
    def refuted(*options):
        rules = by_name(toy.verify(*options)[1]["rules"])
        return [name for name in ("Signed", "Unsigned") if rules[name]["verdict"] == "refuted"]

    Path(RECORDS).write_text(Path(RECORDS).read_text() + SWAPS)
    toy.commit()
    assert refuted("--only", "Signed", "--only", "Unsigned") == ["Signed"]
    toy.edit((HEADER, "  bool isSmall", SIGNED + "  bool isSmall"))
    assert refuted("--changed", "HEAD") == ["Unsigned"]
    toy.edit((HEADER, "SIGN_EXTEND", "ANY_EXTEND"))
    assert refuted("--changed", "HEAD") == []


def test_an_atomic_load_that_says_it_may_extend_in_any_way_does(toy):
    toy.edit((HEADER, "  bool isSmall", SIGNED + "  bool isSmall"))
    Path(RECORDS).write_text(Path(RECORDS).read_text() + ANY + RULE.replace("atomic_load_8", "any_byte"))
    assert toy.verify("--only", "Byte")[0] == 0
