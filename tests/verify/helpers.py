import re

from patsel import api

TOY = """
include "llvm/Target/Target.td"
include "patsel/Meaning.td"
let Namespace = "Toy" in foreach i = 0-3 in def R#i : Register<"r"#i>;
def GPR : RegisterClass<"Toy", [i32, i16], 32, (add R0, R1, R2, R3)>;
class Op<dag inputs> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = (outs GPR:$d);
  let InOperandList = inputs;
  let hasSideEffects = 0;
}
class Op2 : Op<(ins GPR:$a, GPR:$b)>;
def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
"""


def verdicts(tmp_path, text, head='include "AMDGPU.td"\n', **options):
    file = tmp_path / "rules.td"
    file.write_text(head + text)
    return {
        verdict.rule.name: verdict for verdict in api.load(file).verify(jobs=2, hints=False, **options).rules
    }


def outcomes(report):
    """Map each rule to its verdict, plus `flagged` if refuted or illegal, or else `clean` if proved."""
    errors = {finding.rule for finding in report.findings if finding.level == "error"}
    found = {verdict.rule.name: {verdict.status} for verdict in report.rules}
    for verdict in report.rules:
        if verdict.status == "refuted" or verdict.rule in errors:
            found[verdict.rule.name].add("flagged")
        elif verdict.status == "proved":
            found[verdict.rule.name].add("clean")
    return found


def expectations(path):
    """The verdicts that each `// expect:` line allows the rule below it."""
    found = re.findall(r"^// expect: (.+)\ndef (\w+)", path.read_text(), re.M)
    return {name: allowed.split() for allowed, name in found}
