// A few instructions of RV64, each with its meaning. One whose name ends in _WRONG has a mistake in it.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

def X1 : Register<"x1">;
def GPR : RegisterClass<"Tiny", [i64], 64, (add X1)>;
def simm12 : Operand<i64>, SignedField<12>;
def label : Operand<OtherVT>;

multiclass Both<dag outputs, dag inputs, string text, dag head, dag right, dag wrong> {
  foreach name = ["", "_WRONG"] in {
    def NAME # name : Instruction {
      let OutOperandList = outputs;
      let InOperandList = inputs;
      let AsmString = text;
    }
    def : Meaning<!setdagop(head, RecordNamed<NAME # name>), !if(!empty(name), right, wrong)>;
  }
}

defm SLTI : Both<(outs GPR:$d), (ins GPR:$a, simm12:$k), "slti $d, $a, $k", (ins i64:$a, i64:$k),
                 (i64 (setlt $a, $k)), (i64 (setult $a, $k))>;
defm LH : Both<(outs GPR:$d), (ins GPR:$p, simm12:$k), "lh $d, ${k}(${p})", (ins i64:$p, i64:$k),
               (sextloadi16 (add $p, $k)), (zextloadi16 (add $p, $k))>;
defm LD : Both<(outs GPR:$d), (ins GPR:$p, GPR:$q), "ld $d, ($p)", (ins i64:$p, i64:$q), (load $p), (load $q)>;
defm SH : Both<(outs), (ins GPR:$v, GPR:$p), "sh $v, ($p)", (ins i64:$v, i64:$p),
               (truncstorei16 $v, $p), (truncstorei32 $v, $p)>;
defm AMOMIN : Both<(outs GPR:$d), (ins GPR:$v, GPR:$p), "amomin.d $d, $v, ($p)", (ins i64:$v, i64:$p),
                   (atomic_load_min_i64 $p, $v), (atomic_load_umin_i64 $p, $v)>;
defm BGE : Both<(outs), (ins GPR:$a, GPR:$b, label:$to), "bge $a, $b, $to", (ins i64:$a, i64:$b, bb:$to),
                (brcc SETGE, $a, $b, $to), (brcc SETGT, $a, $b, $to)>;
defm JR : Both<(outs), (ins GPR:$a, simm12:$k), "jr ${k}($a)", (ins i64:$a, i64:$k),
               (brind (and (add $a, $k), -2)), (brind (and (add (add $a, $k), 2), -2))>;

def UNKNOWN : Instruction { let OutOperandList = (outs GPR:$d); let InOperandList = (ins); let AsmString = "what $d"; }
def ILLEGAL : Instruction { let OutOperandList = (outs GPR:$d); let InOperandList = (ins); let AsmString = "unimp"; }
def LOOSE : Instruction { let OutOperandList = (outs GPR:$d); let InOperandList = (ins); let AsmString = "li $d, 1"; }
foreach op = [UNKNOWN, ILLEGAL] in def : Meaning<(op), (i64 0)>;
def : Meaning<(LOOSE), (i64 (anyext (i8 1)))>;

def : Pat<(i64 0), (UNKNOWN)>;
def TinyInstrInfo : InstrInfo;
def Tiny : Target { let InstructionSet = TinyInstrInfo; }
def : LittleEndian;
