// Uninterpreted effects. Each `expect:` line gives the verdict of the rule below it.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

def R0 : Register<"r0">;
def R : RegisterClass<"Queue", [i32, v2i16], 32, (add R0)>;
def : LittleEndian;

class Op<dag inputs = (ins R:$a)> : Instruction {
  let Namespace = "Queue";
  let OutOperandList = (outs R:$d);
  let InOperandList = inputs;
  let hasSideEffects = 0;
}
def SUB : Op<(ins R:$a, R:$b)>;
def : Meaning<(SUB i32:$a, i32:$b), (sub $a, $b)>;
let mayLoad = 1 in def LD : Op;
def : Meaning<(LD i32:$p), (i32 (load $p))>;

def pop : SDNode<"QueueISD::POP", SDTypeProfile<1, 1, [SDTCisVT<1, i32>]>, [SDNPHasChain, SDNPSideEffect]>;
def : Uninterpreted<(i32 (pop i32:$a))>;
def : Uninterpreted<(v2i16 (pop i32:$a))>;
let hasSideEffects = 1 in {
  def POP : Op;
  def POP_PAIR : Op;
}
def : Meaning<(POP i32:$a), (i32 (pop $a))>;
def : Meaning<(POP_PAIR i32:$a), (i32 (bitconvert (v2i16 (pop $a))))>;

// A node at other types, or with another condition code, is another operation.

// expect: proved
def Pop : Pat<(i32 (pop i32:$a)), (POP $a)>;
// expect: refuted
def PopAtOtherType : Pat<(i32 (pop i32:$a)), (POP_PAIR $a)>;

def poll : SDNode<"QueueISD::POLL", SDTypeProfile<1, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i32>, SDTCisVT<2, OtherVT>]>,
                  [SDNPHasChain, SDNPSideEffect]>;
def : Uninterpreted<(poll i32:$a, SETLT)>;
def : Uninterpreted<(poll i32:$a, SETGT)>;
let hasSideEffects = 1 in def POLL_LESS : Op;
def : Meaning<(POLL_LESS i32:$a), (poll $a, SETLT)>;
// expect: proved
def PollLess : Pat<(poll i32:$a, SETLT), (POLL_LESS $a)>;
// expect: refuted
def PollGreater : Pat<(poll i32:$a, SETGT), (POLL_LESS $a)>;

// A pattern orders two nodes only if one is an operand of the other.

// expect: unknown
def TwoPops : Pat<(sub (i32 (pop i32:$a)), (i32 (pop i32:$b))), (SUB (POP $a), (POP $b))>;
// expect: unknown
def PopAndLoad : Pat<(sub (i32 (pop i32:$a)), (i32 (load i32:$b))), (SUB (POP $a), (LD $b))>;
// expect: unknown
def LoadAndPop : Pat<(sub (i32 (load i32:$a)), (i32 (pop i32:$b))), (SUB (LD $a), (POP $b))>;
// expect: proved
def PopOfPop : Pat<(i32 (pop (i32 (pop i32:$a)))), (POP (POP $a))>;
// expect: proved
def Nested : Pat<(i32 (load (i32 (pop (i32 (load i32:$a)))))), (LD (POP (LD $a)))>;

// An effect may write what was read before it.

def reload : SDNode<"QueueISD::RELOAD", SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>,
                    [SDNPHasChain, SDNPMayLoad, SDNPSideEffect]>;
def : Meaning<(reload i32:$p), (sub (i32 (pop (i32 (load $p)))), (i32 (load $p)))>;
let hasSideEffects = 1, mayLoad = 1 in def KEEP : Op;
def : Meaning<(KEEP i32:$p), (sub (i32 (pop (i32 (load:$old $p)))), $old)>;
// expect: proved
def Reloads : Pat<(reload i32:$p), (SUB (POP (LD $p)), (LD $p))>;
// expect: unknown
def KeepsOldValue : Pat<(reload i32:$p), (KEEP $p)>;

// Only the arm that is picked happens, which no event can say.
let hasSideEffects = 1 in def POP_IF : Op<(ins R:$c, R:$a)>;
def : Meaning<(POP_IF i32:$c, i32:$a), (select (i1 (setne $c, 0)), (i32 (pop $a)), (i32 0))>;
// expect: unsupported
def NeverPops : Pat<(and (i32 (pop R:$a)), 0), (POP_IF (SUB $a, $a), $a)>;
