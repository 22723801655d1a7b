"""Rules of ours stand in for what a back end selects in C++, in `select` and `gen` alone."""

import pytest

from patsel import api
from tests.backend.standin import write_back_end

OWN = "def Own : GCNPat<(i64 (DivergentBinFrag<sub> i64:$a, i64:$b)), (V_SUB_U64_PSEUDO $a, $b)>;"
DUMP = b"""SelectionDAG has 12 nodes:
  t0: ch,glue = EntryToken
  t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0
  t2: i32,ch = CopyFromReg t0, Register:i32 %1
  t3: i32,i1 = uaddo # D:1 t1, t2
  t4: i64 = build_pair # D:1 t3, t2
  t5: i64 = add # D:1 t4, Constant:i64<81985529216486895>
  t6: i64 = sub # D:1 t5, t4
  t7: v2i32 = BUILD_VECTOR t2, poison:i32
  t8: ch,glue = CopyToReg # D:1 t0, Register:i64 %2, t6
  t9: ch,glue = CopyToReg t8, Register:v2i32 %3, t7
"""


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    write_back_end(directory := tmp_path_factory.mktemp("AMDGPU"), {"own.td": OWN})
    (directory / "CMakeLists.txt").write_text("set(LLVM_TARGET_DEFINITIONS AMDGPU.td)")
    return directory


def test_select_uses_them_after_the_back_ends_own_and_proves_them(tree):
    patterns = api.load(tree)
    selected = patterns.select(DUMP, checks=api.Checks(require_proved=True, jobs=1), check=True)
    assert selected.checked.status == "proved"
    assert {patterns.selection_rules.rules[index].name for index in selected.code.rules} == {
        *("Own", "StandInAddCarryOutDivergent", "StandInPair_i64", "StandInConstant_i64"),
        *("StandInAdd64Divergent", "StandInBuild_v2i32", "StandInUndef_i32"),
    }
    assert not any(rule.name.startswith("StandIn") for rule in patterns.rule_set.rules)
    assert patterns.explain(DUMP, "t6")[0].runner_up.rule.name == "StandInSub64Divergent"


def test_a_back_end_that_they_do_not_fit_goes_without(tree):
    (tree / "clash.td").write_text("def StandInPair_i64;")
    patterns = api.load(tree, meanings=[tree / "clash.td"], for_selection=True)
    assert "left out the stand-ins" in patterns.messages[-1]
    selected = patterns.select(api.Expression("(sub i64:$a, i64:$b)"), checks=api.Checks(verify=False))
    assert [each.rule_name for each in selected.code.instructions] == ["Own"]
