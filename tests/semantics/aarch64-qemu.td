// The AArch64 instructions that qemu can run, with LLVM's names for them and their operands, so that the
// packaged meanings apply.
include "llvm/Target/Target.td"

def sub_32 : SubRegIndex<32>;
let Namespace = "AArch64" in {
  foreach name = ["W0", "WZR", "NZCV"] in def "" # name : Register<name>;
  let SubRegIndices = [sub_32] in {
    def X0 : RegisterWithSubRegs<"x0", [W0]>;
    def XZR : RegisterWithSubRegs<"xzr", [WZR]>;
  }
}
def W : RegisterClass<"AArch64", [i32], 32, (add W0, WZR)>;
def X : RegisterClass<"AArch64", [i64], 64, (add X0, XZR)>;
def CCR : RegisterClass<"AArch64", [i32], 32, (add NZCV)>;

foreach name = ["arith_shift32", "logical_shift32", "logical_shift64", "arith_extend", "logical_imm32", "ccode",
                "imm32_0_15", "imm32_0_31", "movimm32_imm", "movimm_shift", "simm7s4", "simm7s8", "simm8_32b",
                "uimm8_32b"] in
  def "" # name : Operand<i32>;
foreach name = ["arith_shift64", "logical_imm64", "imm0_31", "imm0_63", "imm32_63", "simm9", "uimm12s1", "uimm12s2",
                "uimm12s4", "uimm12s8", "simm8_64b", "uimm8_64b", "lsl_imm3_shift_operand", "symbol"] in
  def "" # name : Operand<i64>;
def label : Operand<OtherVT>;
def shifted_imm : Operand<i32> { let MIOperandInfo = (ops i32imm, i32imm); }
def extension : Operand<i32> { let MIOperandInfo = (ops i32imm:$signed, i32imm:$doshift); }

// Each may read and write the flags, so that only its meaning says which do.
class Op<string mnemonic, dag outputs, dag inputs, string text, string tied = ""> : Instruction {
  let Namespace = "AArch64";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Constraints = tied;
  let AsmString = !tolower(mnemonic) # text;
  let mayLoad = !eq(!substr(AsmString, 0, 2), "ld");
  let mayStore = !eq(!substr(AsmString, 0, 2), "st");
  let Defs = [NZCV];
  let Uses = [NZCV];
}
class Op1<string mnemonic, RegisterClass R> : Op<mnemonic, (outs R:$Rd), (ins R:$Rn), " $Rd, $Rn">;
class Op2<string mnemonic, RegisterClass R, dag rest, string text>
  : Op<mnemonic, (outs R:$Rd), !con((ins R:$Rn), rest), " $Rd, $Rn, " # text>;
class Op3<string mnemonic, RegisterClass R, RegisterClass Factor>
  : Op<mnemonic, (outs R:$Rd), (ins Factor:$Rn, Factor:$Rm, R:$Ra), " $Rd, $Rn, $Rm, $Ra">;
class Sized<string stem, RegisterClass R, string rest = ""> {
  Operand Op = !cast<Operand>(stem # !if(!eq(R, W), "32", "64") # rest);
}

foreach R = [W, X] in {
  defvar r = !cast<string>(R);
  defvar position = !if(!eq(R, W), imm0_31, imm0_63);
  foreach op = ["ADD", "SUB", "ADDS", "SUBS"] in {
    def op # r # "rr" : Op2<op, R, (ins R:$Rm), "$Rm">;
    def op # r # "ri" : Op2<op, R, (ins shifted_imm:$imm), "$imm">;
    def op # r # "rs" : Op2<op, R, (ins R:$Rm, Sized<"arith_shift", R>.Op:$shift), "$Rm$shift">;
    def op # r # "rx" : Op2<op, R, (ins W:$Rm, arith_extend:$extend), "$Rm$extend">;
    if !eq(R, X) then def op # "Xrx64" : Op2<op, R, (ins X:$Rm, arith_extend:$ext), "$Rm$ext">;
  }
  foreach op = ["AND", "ORR", "EOR", "ANDS"] in
    def op # r # "ri" : Op2<op, R, (ins Sized<"logical_imm", R>.Op:$imm), "$imm">;
  foreach op = ["AND", "ORR", "EOR", "ANDS", "BIC", "ORN", "EON", "BICS"] in {
    def op # r # "rr" : Op2<op, R, (ins R:$Rm), "$Rm">;
    def op # r # "rs" : Op2<op, R, (ins R:$Rm, Sized<"logical_shift", R>.Op:$shift), "$Rm$shift">;
  }
  foreach op = ["ADC", "ADCS", "SBC", "SBCS", "UDIV", "SDIV", "LSLV", "LSRV", "ASRV", "RORV"] in
    def op # r # "r" : Op2<op, R, (ins R:$Rm), "$Rm">;
  foreach op = ["MADD", "MSUB"] in def op # r # "rrr" : Op3<op, R, R>;
  foreach op = ["ABS", "CLZ", "CTZ", "CNT", "CLS", "RBIT", "REV", "REV16"] in def op # r # "r" : Op1<op, R>;
  foreach op = ["SMAX", "SMIN", "UMAX", "UMIN"] in {
    def op # r # "rr" : Op2<op, R, (ins R:$Rm), "$Rm">;
    def op # r # "ri" : Op2<op, R, (ins Sized<!tolower(!substr(op, 0, 1)) # "imm8_", R, "b">.Op:$imm), "$imm">;
  }

  def EXTR # r # "rri" : Op2<"extr", R, (ins R:$Rm, position:$imm), "$Rm, $imm">;
  foreach op = ["UBFM", "SBFM"] in def op # r # "ri" : Op2<op, R, (ins position:$r, position:$s), "$r, $s">;
  def BFM # r # "ri" : Op<"bfm", (outs R:$Rd), (ins R:$old, R:$Rn, position:$r, position:$s), " $Rd, $Rn, $r, $s",
                          "$old = $Rd">;
  defvar wide = (ins movimm32_imm:$imm, movimm_shift:$shift);
  foreach op = ["MOVZ", "MOVN"] in def op # r # "i" : Op<op, (outs R:$Rd), wide, " $Rd, $imm$shift">;
  def MOVK # r # "i" : Op<"movk", (outs R:$Rd), !con((ins R:$old), wide), " $Rd, $imm$shift", "$old = $Rd">;

  foreach op = ["CSEL", "CSINC", "CSINV", "CSNEG"] in
    def op # r # "r" : Op2<op, R, (ins R:$Rm, ccode:$cond), "$Rm, $cond">;
  foreach op = ["CCMP", "CCMN"] in
  foreach second = [R, !if(!eq(R, W), imm32_0_31, imm0_31)]<DAGOperand> in
    def op # r # !if(!isa<Operand>(second), "i", "r")
      : Op<op, (outs), (ins R:$Rn, second:$m, imm32_0_15:$nzcv, ccode:$cond), " $Rn, $m, $nzcv, $cond">;
  foreach test = ["Z", "NZ"] in {
    def CB # test # r : Op<"cb" # test, (outs), (ins R:$Rt, label:$to), " $Rt, $to">;
    def TB # test # r : Op<"tb" # test, (outs), (ins R:$Rt, !if(!eq(R, W), imm0_31, imm32_63):$n, label:$to), " $Rt, $n, $to">;
  }

  defvar pair = (ins X:$Rn, !if(!eq(R, W), simm7s4, simm7s8):$offset);
  foreach op = ["P", "NP"] in {
    def LD # op # r # "i" : Op<"ld" # op, (outs R:$Rt, R:$Rt2), pair, " $Rt, $Rt2, [$Rn, $offset]">;
    def ST # op # r # "i" : Op<"st" # op, (outs), !con((ins R:$Rt, R:$Rt2), pair), " $Rt, $Rt2, [$Rn, $offset]">;
  }
}

foreach op = ["SMADDL", "SMSUBL", "UMADDL", "UMSUBL"] in def op # "rrr" : Op3<op, X, W>;
foreach op = ["SMULH", "UMULH"] in def op # "rr" : Op2<op, X, (ins X:$Rm), "$Rm">;
foreach op = ["MADDPT", "MSUBPT"] in def "" # op : Op3<op, X, X>;
foreach op = ["ADDPT", "SUBPT"] in def op # "_shift" : Op2<op, X, (ins X:$Rm, lsl_imm3_shift_operand:$n), "$Rm$n">;
def REV32Xr : Op1<"rev32", X>;
foreach op = ["CRC32", "CRC32C"] in
foreach size = ["B", "H", "W", "X"] in
  def op # size # "rr" : Op2<op # size, W, (ins !if(!eq(size, "X"), X, W):$Rm), "$Rm">;

def B : Op<"b", (outs), (ins label:$to), " $to">;
def BR : Op<"br", (outs), (ins X:$Rn), " $Rn">;
foreach op = ["B", "BC"] in def op # "cc" : Op<op, (outs), (ins ccode:$cond, label:$target), ".$cond $target">;
foreach op = ["ADR", "ADRP"] in def "" # op : Op<op, (outs X:$Rd), (ins symbol:$label), " $Rd, $label">;
foreach kind = ["", "JT", "CP", "BA", "TLS", "EXT"] in
  def MOVaddr # kind : Op<"", (outs X:$dst), (ins symbol:$hi, symbol:$low), "">;
def ADDlowTLS : Op<"", (outs X:$dst), (ins X:$src, symbol:$low), "">;

// `size` ends the record's name, and `suffix` the mnemonic.
multiclass Accesses<string size, string suffix, Operand scaled, dag outputs, dag inputs> {
  defvar base = !con(inputs, (ins X:$Rn));
  defvar near = !con(base, (ins simm9:$offset));
  defvar moved = !con((outs X:$wback), outputs);
  defvar op = NAME # "r" # suffix;
  def R # size # "ui" : Op<op, outputs, !con(base, (ins scaled:$offset)), " $Rt, [$Rn, $offset]">;
  def UR # size # "i" : Op<NAME # "ur" # suffix, outputs, near, " $Rt, [$Rn, $offset]">;
  def R # size # "pre" : Op<op, moved, near, " $Rt, [$Rn, $offset]!", "$Rn = $wback">;
  def R # size # "post" : Op<op, moved, near, " $Rt, [$Rn], $offset", "$Rn = $wback">;
  foreach Index = [W, X] in
    def R # size # "ro" # !cast<string>(Index)
      : Op<op, outputs, !con(base, (ins Index:$Rm, extension:$extend)), " $Rt, [$Rn, $Rm, $extend]">;
}

foreach n = 0...3 in {
  defvar size = !substr("BHWX", n, 1);
  defvar suffix = !if(!lt(n, 2), size, "");
  defvar Data = !if(!eq(n, 3), X, W);
  defvar scaled = !cast<Operand>("uimm12s" # !shl(1, n));
  defm LD : Accesses<size # suffix, suffix, scaled, (outs Data:$Rt), (ins)>;
  defm ST : Accesses<size # suffix, suffix, scaled, (outs), (ins Data:$Rt)>;
  if !lt(n, 2) then {
    foreach Wider = [W, X] in defm LD : Accesses<"S" # size # !cast<string>(Wider), "s" # size, scaled, (outs Wider:$Rt), (ins)>;
  } else if !eq(n, 2) then {
    defm LD : Accesses<"SW", "sw", scaled, (outs X:$Rt), (ins)>;
  }

  foreach op = ["LDAR", "LDAPR"] in def op # size : Op<op # suffix, (outs Data:$Rt), (ins X:$Rn), " $Rt, [$Rn]">;
  def LDAPUR # !if(!eq(n, 2), "", size) # "i"
    : Op<"ldapur" # suffix, (outs Data:$Rt), (ins X:$Rn, simm9:$offset), " $Rt, [$Rn, $offset]">;
  def STLR # size : Op<"stlr" # suffix, (outs), (ins Data:$Rt, X:$Rn), " $Rt, [$Rn]">;
  def STLUR # size # "i" : Op<"stlur" # suffix, (outs), (ins Data:$Rt, X:$Rn, simm9:$offset), " $Rt, [$Rn, $offset]">;
  foreach order = ["", "A", "L", "AL"] in {
    foreach op = ["SWP", "LDADD", "LDCLR", "LDEOR", "LDSET", "LDSMAX", "LDSMIN", "LDUMAX", "LDUMIN"] in
      def op # order # size : Op<op # order # suffix, (outs Data:$Rt), (ins Data:$Rs, X:$Rn), " $Rs, $Rt, [$Rn]">;
    def CAS # order # size
      : Op<"cas" # order # suffix, (outs Data:$old), (ins Data:$Rs, Data:$Rt, X:$Rn), " $Rs, $Rt, [$Rn]", "$old = $Rs">;
  }
}

def : Pat<(i32 0), (i32 WZR)>;
def AArch64InstrInfo : InstrInfo;
def IsLE : Predicate<"Subtarget->isLittleEndian()">;
def AArch64 : Target { let InstructionSet = AArch64InstrInfo; }
