"""An old fragment doesn't say how an atomic load extends, and the back end's lowering does."""

from pathlib import Path

from patsel import api
from tests.backend.conftest import HEADER, RECORDS

RULE = """
let mayLoad = true in def LBU : Op<(ins GPR:$p)>;
def : Meaning<(LBU i32:$p), (zextloadi8 $p)>, WithOrdering<"seq_cst">;
def Byte : Pat<(i32 (atomic_load_8 GPR:$p)), (LBU $p)>;
"""
SIGNED = "ISD::NodeType getExtendForAtomicOps() const { return ISD::SIGN_EXTEND; }\n"


def test_an_atomic_load_sign_extends_only_if_the_back_end_asks(toy):
    def status():
        return api.load(".").verify(only=["Byte"], jobs=1, hints=False).rules[0].status

    Path(RECORDS).write_text(Path(RECORDS).read_text() + RULE)
    assert status() == "proved"
    toy.edit((HEADER, "  bool isSmall", SIGNED + "  bool isSmall"))
    assert status() == "refuted"
