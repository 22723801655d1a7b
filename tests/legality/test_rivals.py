"""Which rivals of an edited rule are checked again for illegal code."""

from patsel import api
from patsel.legality.rivals import affected_rivals
from patsel.targets import target_for

RULES = """
include "AMDGPU.td"
def Edited : GCNPat<(xor (ctpop i32:$x), i32:$y), (V_XOR_B32_e64 $x, $y)> { let AddedComplexity = 9; }
def Beneath : GCNPat<(xor (ctpop i32:$x), (and i32:$y, i32:$z)), (S_XOR_B32 $x, (S_AND_B32 $y, $z))>;
def General : GCNPat<(xor i32:$x, i32:$y), (V_XOR_B32_e64 $x, $y)>;
def Wider : GCNPat<(xor i64:$x, i64:$y), (S_XOR_B64 $x, $y)>;
"""


def test_only_a_rival_whose_dags_the_edited_rule_may_take():
    def affected(text):
        new = target_for(api.loads(text).rule_set)
        return [new.rules.rules[index].name for index in affected_rivals(old, new, range(1, 4))]

    old = target_for(api.loads(RULES).rule_set)
    assert affected(RULES.replace("Complexity = 9", "Complexity = -9")) == ["Beneath"]
    assert affected(RULES.replace("(ctpop i32:$x), i32:$y)", "i32:$x, i32:$y)")) == ["Beneath", "General"]
