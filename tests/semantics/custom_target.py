"""A small target that uses all that Meaning.td offers, for tests to add rules to."""

from patsel import api
from tests.verify.helpers import TOY, verdicts

MACHINE = (
    TOY
    + """
def : LittleEndian;
def s12 : Operand<i32>, SignedField<12>;
def u20 : Operand<i32>, UnsignedField<20>;
def u5 : Operand<i32>, UnsignedField<5>;
class Fits<string test> : ImmLeaf<i32, "return " # test # ";">;
class Make<string value> : SDNodeXForm<imm,
  "int64_t Imm = N->getSExtValue(); return CurDAG->getTargetConstant(" # value # ", SDLoc(N), MVT::i32);">;
def Short : Fits<"isInt<12>(Imm)">;
def ADD : Op2; def ADDI : Op<(ins GPR:$a, s12:$k)>;
def SLLI : Op<(ins GPR:$a, u5:$k)>; def LUI : Op<(ins u20:$k)>;
def : Meaning<(ADD i32:$a, i32:$b), (add $a, $b)>;
def : Meaning<(ADDI i32:$a, i32:$k), (add $a, $k)>;
def : Meaning<(SLLI i32:$a, i32:$k), (shl $a, $k)>;
def : Meaning<(LUI i32:$k), (shl $k, (i32 12))>;
def : Meaning<(R0), (i32 0)>;
class Store<dag inputs> : Op<inputs> { let OutOperandList = (outs); let mayStore = 1; }
def LW : Op<(ins GPR:$p, s12:$k)> { let mayLoad = 1; }
def : Meaning<(LW i32:$p, i32:$k), (i32 (load (add $p, $k)))>;
def Fast : SubtargetFeature<"fast", "HasFast", "true", "">;
def HasFast : Predicate<"Subtarget->hasFast()">;
def : ProcessorModel<"slow", NoSchedModel, []>;
def : ProcessorModel<"fast", NoSchedModel, [Fast]>;
"""
)

ADDRESS = """
def Address : ComplexPattern<iPTR, 2, "selectAddress", [add]>;
def : Meaning<(Address i32:$base, Short:$offset), (add $base, $offset)>;
"""
LOAD = "def Load : Pat<(i32 (load (Address i32:$base, i32:$offset))), (LW $base, $offset)>;\n"


def verdict(tmp_path, text, **options):
    """Return the verdict on the rule named R."""
    return verdicts(tmp_path, text, MACHINE, **options)["R"]


def written(tmp_path, text, name="rules.td"):
    (tmp_path / name).write_text(MACHINE + text)
    return tmp_path / name


def loaded(tmp_path, text):
    return api.load(written(tmp_path, text))
