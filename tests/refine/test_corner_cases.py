from pathlib import Path

import pytest

from patsel import api
from tests.verify.helpers import expectations, verdicts


@pytest.mark.parametrize("name", ["corner_cases.td", "events.td", "false_proofs.td", "memory_units.td"])
def test_every_rule_gets_its_expected_verdict(name):
    file = Path(__file__).with_name(name)
    report = api.load(file, cache=False).verify(jobs=1, timeout=120, hints=False)
    assert {verdict.rule.name: [verdict.status] for verdict in report.rules} == expectations(file)


def test_a_counterexample_names_the_node_whose_free_bits_it_sets(tmp_path):
    text = """
    def Wrong : GCNPat<(and (add (i32 (anyext i16:$x)), (i32 (anyext i16:$y):$wide)), 0xffff),
                       (V_ADD_U32_e64 (V_AND_B32_e64 $wide, (i32 0xffff0000)),
                                      (V_AND_B32_e64 (V_ADD_U32_e64 $x, $y, 0), (i32 0xffff)), 0)>;
    def Twice : GCNPat<(sub (i32 (load_local i32:$p)), (i32 (load_private i32:$p))),
                       (DS_READ_B32_gfx9 $p, 0, 0)>;
    """
    found = verdicts(tmp_path, text)
    assert [*found["Wrong"].counterexample.state] == ["t1 upper bits"]
    assert "memory (2nd)" in found["Twice"].counterexample.state


def test_a_proof_says_what_it_takes_a_predicate_to_mean(tmp_path):
    text = """
    def Ranged : Predicate<"Subtarget->getUnheardOf() > 4 && Subtarget->hasUnheardOf()">;
    def Keeps : Predicate<"MF->getInfo<SIMachineFunctionInfo>()->getMode().FP32Denormals != 3">;
    let OtherPredicates = [Ranged, Keeps] in
    def Rule : GCNPat<(xor i32:$x, i32:$y), (V_XOR_B32_e64 $x, $y)>;
    """
    number, mode = sorted(verdicts(tmp_path, text)["Rule"].assumptions, reverse=True)
    assert number == "the subtarget's `getUnheardOf()` is less than 2**31"
    assert "`dynamic`" in mode
