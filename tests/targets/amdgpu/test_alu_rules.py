"""Verdicts on rules that depend on the details of the ALU's meanings."""

from pathlib import Path

from oracles.tools import llvm_includes
from patsel import api
from tests.verify.helpers import TOY, expectations, verdicts

FILE = Path(__file__).with_name("alu.td")


def test_each_rule_gets_its_verdict():
    found = api.load(FILE, include_dirs=[llvm_includes(22)]).verify(hints=False).rules
    found, expected = {verdict.rule.name: verdict for verdict in found}, expectations(FILE)
    assert found.keys() == expected.keys()
    assert not {name: (v.status, v.reason) for name, v in found.items() if v.status not in expected[name]}
    valued = ("ByteShifted", "DotCommuted", "UnscaledFma", "CubeSignDropped")
    assert not [name for name in valued if "wiring only" in found[name].assumptions]


def test_a_written_meaning_rounds_by_the_mode(tmp_path):
    text = """
    def FPR : RegisterClass<"Toy", [f32], 32, (add R0, R1, R2, R3)>;
    let OutOperandList = (outs FPR:$d) in
    foreach name = ["MUL", "NMUL", "MULN"] in def "" # name : Op<(ins FPR:$a, FPR:$b)>;
    def : Meaning<(MUL f32:$a, f32:$b), (fmul $a, $b)>;
    def : Meaning<(NMUL f32:$a, f32:$b), (fneg (fmul $a, $b))>;
    def : Meaning<(MULN f32:$a, f32:$b), (fmul (fneg $a), $b)>;
    def Product : Pat<(any_fmul f32:$a, f32:$b), (MUL $a, $b)>;
    def Negated : Pat<(fneg (strict_fmul f32:$a, f32:$b)), (NMUL $a, $b)>;
    def SignMoved : Pat<(fneg (strict_fmul f32:$a, f32:$b)), (MULN $a, $b)>;
    def PlainSignMoved : Pat<(fneg (fmul f32:$a, f32:$b)), (MULN $a, $b)>;
    """
    found = {name: verdict.status for name, verdict in verdicts(tmp_path, text, head=TOY).items()}
    assert found == {
        "Product": "proved",
        "Negated": "proved",
        "SignMoved": "refuted",
        "PlainSignMoved": "proved",
    }
