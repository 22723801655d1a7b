"""What a `Meaning<>` record can say, and what it can't."""

import pytest

from patsel import api
from tests.verify.helpers import TOY, verdicts

CARRIES = """
def FLAG : Register<"flag">;
def Flags : RegisterClass<"Toy", [i32], 32, (add FLAG)>;
def ADD : Op2;
let Defs = [FLAG] in { def ADDC : Op2; def SUBC : Op2; def MUTE : Op2; def DEAF : Op2; }
let Defs = [FLAG], Uses = [FLAG] in def ADDE : Op2;
def : Meaning<(ADD i32:$a, i32:$b), (add $a, $b)>;
def : Meaning<(MUTE i32:$a, i32:$b), (add $a, $b)>;
def : Meaning<(ADDC i32:$a, i32:$b), (addc $a, $b)>;
def : Meaning<(SUBC i32:$a, i32:$b), (subc $a, (ineg $b))>;
def : Meaning<(ADDE i32:$a, i32:$b), (adde $a, $b)>;
def : Meaning<(DEAF i32:$a, i32:$b), (adde $a, $b)>;
def own : SDNode<"Toy::OWN", SDTIntBinOp, [SDNPOutGlue]>;
def : Meaning<(own i32:$a, i32:$b), (addc $a, $b)>;
def vague : SDNode<"Toy::VAGUE", SDTIntBinOp, [SDNPOutGlue]>;
def : Meaning<(vague i32:$a, i32:$b), (add $a, $b)>;
class Use<SDNode node, Instruction instruction> : Pat<(i32 (node i32:$x, i32:$y)), (instruction $x, $y)>;
"""


@pytest.mark.parametrize(
    ("node", "instruction", "status"),
    [
        ("addc", "ADDC", "proved"),
        ("adde", "ADDE", "proved"),
        ("own", "ADDC", "proved"),
        ("addc", "SUBC", "refuted"),
        ("adde", "ADDC", "refuted"),
        ("adde", "DEAF", "refuted"),
        ("addc", "MUTE", "unknown"),
        ("own", "ADD", "unsupported"),
        ("vague", "ADDC", "unsupported"),
    ],
)
def test_carries(tmp_path, node, instruction, status):
    assert verdicts(tmp_path, f"{CARRIES} def R : Use<{node}, {instruction}>;", TOY)["R"].status == status


def test_division(tmp_path):
    text = """
    def DIV : Op2; def DIVU : Op2; def SLL : Op2;
    def : Meaning<(DIV i32:$a, i32:$b), (sdiv $a, $b)>;
    def : Meaning<(DIVU i32:$a, i32:$b), (select (i32 (seteq $b, 0)), (i32 -1), (udiv $a, $b))>;
    def : Meaning<(SLL i32:$a, i32:$b), (shl $a, (and $b, (i32 31)))>;
    def OfPoison : Pat<(sdiv (shl i32:$x, i32:$n), i32:$y), (DIV (i32 (SLL $x, $n)), $y)>;
    class Guarded<int z> : Pat<(select (i32 (seteq i32:$y, 0)), (i32 z), (udiv i32:$x, (umax i32:$y, 1))),
                                    (DIVU $x, $y)>;
    def Ones : Guarded<-1>;
    def Zero : Guarded<0>;
    """
    found = {name: verdict.status for name, verdict in verdicts(tmp_path, text, TOY).items()}
    assert found == {"OfPoison": "proved", "Ones": "proved", "Zero": "refuted"}


@pytest.mark.parametrize("head", ["(COPY i32:$a)", "(ctpop i32:$a)"])
def test_a_generic_meaning_cannot_be_changed(tmp_path, head):
    text = f"def : Meaning<{head}, (i32 0)>; def R : Pat<(and i32:$x, 0), (COPY $x)>;"
    with pytest.raises(api.InputError, match="has a meaning already"):
        verdicts(tmp_path, text, TOY)


def test_a_meaning_that_overrides_one_of_the_target_is_an_assumption(tmp_path):
    text = """def : Meaning<(S_OR_B32 i32:$a, i32:$b), (add $a, $b)>;
              def R : GCNPat<(add i32:$x, i32:$y), (S_OR_B32 $x, $y)>;"""
    assert "not what patsel knows" in verdicts(tmp_path, text)["R"].assumptions[0]


def test_a_result_cannot_use_the_node_that_it_replaces(tmp_path):
    text = "def R : GCNPat<(mul:$t (i32 srcvalue), (i32 srcvalue)), (S_MOV_B32 $t)>;"
    assert verdicts(tmp_path, text)["R"].status == "unsupported"


def test_products_of_equal_factors_need_no_multiplier(tmp_path):
    text = """def Short : PatLeaf<(i32 VGPR_32:$w), [{ return CurDAG->ComputeNumSignBits(Op) >= 9; }]>;
              def R : GCNPat<(mul Short:$a, Short:$b), (V_MUL_I32_I24_e64 $a, $b)>;"""
    assert verdicts(tmp_path, text)["R"].status == "proved"
