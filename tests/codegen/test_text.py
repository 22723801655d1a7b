"""Names from a pattern file are escaped in generated code."""

from oracles.generated_matchers import Programs
from oracles.matchers import encode, load, node, uniform
from patsel.codegen import cpp
from patsel.matcher import Matcher
from patsel.semantics.selection import Selection

NAMES = ['*/ "q" """ é ??/', "line\nbreak", "class", "EOF", "none", "a-b", "a_b", "a+b", "{{ x }}", "ends\\"]
HEAD = """
include "llvm/Target/Target.td"
def R0 : Register<"r0">;
def GPR : RegisterClass<"T", [i32], 32, (add R0)>;
def TInstrInfo : InstrInfo;
def T : Target { let InstructionSet = TInstrInfo; }
class Op : Instruction {
  let OutOperandList = (outs GPR:$d);
  let InOperandList = (ins GPR:$a, GPR:$b, GPR:$c);
}
"""
RULE = """
def "{0}" : Op;
def "node {0}" : SDNode<"X::{0}", SDTIntBinOp>;
def "register {0}" : Register<"r">;
def "predicate {0}" : Predicate<[{{ f("*/ \\\\") }}]>;
def "host {0}" : Pat<(!cast<SDNode>("node {0}") i32:$e, i32:$in), (!cast<Op>("{0}") $e, $e, $in)>,
    Requires<[!cast<Predicate>("predicate {0}")]>;
def "rule {0}" : Pat<(!cast<SDNode>("node {0}") i32:$class, i32:$e),
                     (!cast<Op>("{0}") $e, $class, (i32 !cast<Register>("register {0}")))>;
"""


def test_odd_names_come_out_as_they_went_in(tmp_path, monkeypatch):
    quoted = [name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") for name in NAMES]
    path = tmp_path / "odd é.td"
    registers = ", ".join(f'!cast<Register>("register {name}")' for name in quoted)
    rules = "".join(map(RULE.format, quoted))
    path.write_text(
        f'{HEAD}{rules}def All : RegisterClass<"T", [i32], 32, (add {registers})>;', encoding="utf-8"
    )
    monkeypatch.setattr(cpp, "_LINES_IN_A_FILE", 500)
    programs = Programs(Matcher(load(path), Selection()), tmp_path, flags=())
    assert len(list(tmp_path.glob("rules_*.cpp"))) > 1
    nodes = [*uniform("x", "y"), *(node(name, f"node {name}", "x", "y") for name in NAMES)]
    _, code = programs.agreed(encode(nodes, NAMES))
    assert [(each["opcode"], each["rule"], each["operands"]) for each in code["instructions"]] == [
        (name, f"rule {name}", ["$y", "$x", f"register {name}"]) for name in NAMES
    ]
    assert set(programs.module.CALLBACKS) == {f"predicate {name}" for name in NAMES}
