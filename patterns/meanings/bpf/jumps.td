// The JMP and JMP32 classes, and what LLVM makes of a comparison.

def PatselBpfShareBits : PatFrag<(ops node:$a, node:$b), (setne (and $a, $b), 0)>;

multiclass PatselBpfJump<string name, PatFrag test> {
  foreach type = [i32, i64] in {
    defvar suffix = PatselBpfWidth<type, "_32">.Suffix;
    def : PatselMeaning<name # "_rr" # suffix, (ins type:$a, type:$b, bb:$to), (brcond (i1 (test $a, $b)), $to)>;
    def : PatselMeaning<name # "_ri" # suffix, (ins type:$a, type:$k, bb:$to),
                        (brcond (i1 (test $a, (PatselSigned<type, 32> $k))), $to)>;
  }
}
defm : PatselBpfJump<"JEQ", seteq>;
defm : PatselBpfJump<"JNE", setne>;
defm : PatselBpfJump<"JSET", PatselBpfShareBits>;
defm : PatselBpfJump<"JUGT", setugt>;
defm : PatselBpfJump<"JUGE", setuge>;
defm : PatselBpfJump<"JULT", setult>;
defm : PatselBpfJump<"JULE", setule>;
defm : PatselBpfJump<"JSGT", setgt>;
defm : PatselBpfJump<"JSGE", setge>;
defm : PatselBpfJump<"JSLT", setlt>;
defm : PatselBpfJump<"JSLE", setle>;

foreach name = ["JMP", "JMPL"] in
  def : PatselMeaning<name, (ins bb:$to), (br $to)>;
def : PatselMeaning<"JX", (ins i64:$to), (brind $to)>;

// LLVM's nodes take an ISD::CondCode as a number. Its bits 0, 1 and 2 accept equal, greater and less,
// and bit 4 makes the comparison signed.
class PatselBpfBit<int index> : PatFrag<(ops node:$code), (i1 (setne (and $code, !shl(1, index)), 0))>;
def PatselBpfCompare : PatFrag<(ops node:$a, node:$b, node:$code),
  (select (i1 (seteq $a, $b)), (PatselBpfBit<0> $code),
          (select (select (PatselBpfBit<4> $code), (i1 (setgt $a, $b)), (i1 (setugt $a, $b))),
                  (PatselBpfBit<1> $code), (PatselBpfBit<2> $code)))>;

foreach compared = [i32, i64] in {
  // `outs` says that a node's glue, where it has any, carries nothing.
  def : PatselMeaning<"BPFbrcc", (ins compared:$a, compared:$b, compared:$code, bb:$to),
                      (outs (brcond (PatselBpfCompare $a, $b, $code), $to))>;

  // After selection, each of these pseudos becomes a jump around a move.
  foreach picked = [i32, i64] in {
    defvar operands = (ins compared:$a, compared:$b, compared:$code, picked:$yes, picked:$no);
    defvar suffix = !if(!eq(compared.Size, picked.Size), PatselBpfWidth<picked, "_32">.Suffix,
                        "_" # compared.Size # "_" # picked.Size);
    foreach name = ["BPFselectcc", "Select" # suffix] in
      def : PatselMeaning<name, operands, (outs (select (PatselBpfCompare $a, $b, $code), $yes, $no))>;
    def : PatselMeaning<"Select_Ri" # suffix, operands,
                        (select (PatselBpfCompare $a, (PatselSigned<compared, 32> $b), $code), $yes, $no)>;
  }
}

// Calls and returns leave the function, so only their operands can be compared.
defm : PatselEffect<"BPFcall", ["JAL", "JALX"], (ins i64:$callee)>;
defm : PatselEffect<"BPFretglue", ["RET"], (ins)>;
defm : PatselEffect<"BPFretflag", ["RET"], (ins)>;  // Its name before LLVM 17.
defm : PatselEffect<"BPFcallseq_start", ["ADJCALLSTACKDOWN"], (ins i64:$size, i64:$extra)>;
defm : PatselEffect<"BPFcallseq_end", ["ADJCALLSTACKUP"], (ins i64:$size, i64:$extra)>;
