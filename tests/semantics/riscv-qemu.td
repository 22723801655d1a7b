// The RISC-V instructions that qemu can run, named as LLVM names them, so that the packaged meanings apply.
// With -D RV64 the registers have 64 bits, and else 32.
include "llvm/Target/Target.td"

#ifdef RV64
defvar XLen = i64;
#else
defvar XLen = i32;
#endif
defvar Is64 = !eq(XLen, i64);

let Namespace = "RISCV" in foreach name = ["X1", "F1"] in def "" # name : Register<name>;
def GPR : RegisterClass<"RISCV", [XLen], 32, (add X1)>;
def GPRF16 : RegisterClass<"RISCV", [f16], 16, (add X1)>;
def GPRF32 : RegisterClass<"RISCV", [f32], 32, (add X1)>;
def GPRF64 : RegisterClass<"RISCV", [f64], 64, (add X1)>;
def FPR16 : RegisterClass<"RISCV", [f16, bf16], 16, (add F1)>;
def FPR32 : RegisterClass<"RISCV", [f32], 32, (add F1)>;
def FPR64 : RegisterClass<"RISCV", [f64], 64, (add F1)>;
foreach name = ["simm12", "simm5", "uimm20", "uimm6", "uimm5", "uimm2", "immthree", "immfour", "frmarg", "rtzarg"] in
  def "" # name : Operand<XLen>;
def label : Operand<OtherVT>;

// The mnemonic is the name in lower case, with dots, and without the suffixes that only LLVM has.
class Op<string name, dag outputs, dag inputs, string text, string tied = ""> : Instruction {
  let Namespace = "RISCV";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Constraints = tied;
  let AsmString = !tolower(!subst("_", ".", !subst("_AQ_RL", "_AQRL",
    !foldl(name, ["_INX", "_IN32X", "_RV32", "_RV64", "_FPR64"], rest, suffix, !subst(suffix, "", rest))))) # " " # text;
}
multiclass Ops<list<string> names, dag outputs, dag inputs, string text, string tied = ""> {
  foreach name = names in def NAME # name : Op<name, outputs, inputs, text, tied>;
}
class Only64<list<string> names> { list<string> Names = !if(Is64, names, []<string>); }
class Only32<list<string> names> { list<string> Names = !if(Is64, []<string>, names); }

// Integers.

defm "" : Ops<["ADD", "SUB", "AND", "OR", "XOR", "SLT", "SLTU", "SLL", "SRL", "SRA", "CZERO_EQZ", "CZERO_NEZ", "MUL",
               "MULH", "MULHU", "MULHSU", "DIV", "DIVU", "REM", "REMU", "SH1ADD", "SH2ADD", "SH3ADD", "ANDN", "ORN",
               "XNOR", "MIN", "MAX", "MINU", "MAXU", "ROL", "ROR", "BCLR", "BSET", "BINV", "BEXT", "PACK", "PACKH",
               "CLMUL", "CLMULH", "CLMULR", "XPERM4", "XPERM8"]
              # Only64<["ADDW", "SUBW", "SLLW", "SRLW", "SRAW", "MULW", "DIVW", "DIVUW", "REMW", "REMUW", "ADD_UW",
                        "SH1ADD_UW", "SH2ADD_UW", "SH3ADD_UW", "ROLW", "RORW", "PACKW"]>.Names,
              (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "$rd, $rs1, $rs2">;
defm "" : Ops<["ADDI", "ANDI", "ORI", "XORI", "SLTI", "SLTIU"] # Only64<["ADDIW"]>.Names,
              (outs GPR:$rd), (ins GPR:$rs1, simm12:$k), "$rd, $rs1, $k">;
defm "" : Ops<["SLLI", "SRLI", "SRAI", "RORI", "BCLRI", "BSETI", "BINVI", "BEXTI", "TH_SRRI", "TH_TST"]
              # Only64<["SLLIW", "SRLIW", "SRAIW", "RORIW", "SLLI_UW", "TH_SRRIW"]>.Names,
              (outs GPR:$rd), (ins GPR:$rs1, uimm6:$k), "$rd, $rs1, $k">;
defm "" : Ops<["CLZ", "CTZ", "CPOP", "SEXT_B", "SEXT_H", "BREV8", "ORC_B", "TH_FF0", "TH_FF1", "TH_REV",
               "TH_TSTNBZ"]
              # Only32<["ZEXT_H_RV32", "REV8_RV32", "ZIP_RV32", "UNZIP_RV32"]>.Names
              # Only64<["ZEXT_H_RV64", "REV8_RV64", "CLZW", "CTZW", "CPOPW", "TH_REVW"]>.Names,
              (outs GPR:$rd), (ins GPR:$rs1), "$rd, $rs1">;
defm "" : Ops<["LUI"], (outs GPR:$rd), (ins uimm20:$k), "$rd, $k">;

multiclass Accesses<list<string> loads, list<string> stores, RegisterClass data> {
  defm "" : Ops<loads, (outs data:$rd), (ins GPR:$rs1, simm12:$k), "$rd, ${k}($rs1)">;
  defm "" : Ops<stores, (outs), (ins data:$rs2, GPR:$rs1, simm12:$k), "$rs2, ${k}($rs1)">;
}
defm "" : Accesses<["LB", "LBU", "LH", "LHU", "LW"] # Only64<["LWU", "LD"]>.Names,
                   ["SB", "SH", "SW"] # Only64<["SD"]>.Names, GPR>;

defm "" : Ops<["BEQ", "BNE", "BLT", "BGE", "BLTU", "BGEU"], (outs), (ins GPR:$a, GPR:$b, label:$to), "$a, $b, $to">;
defm "" : Ops<["PseudoBR"], (outs), (ins label:$imm20), "">;
defm "" : Ops<["PseudoBRIND", "PseudoBRINDNonX7", "PseudoBRINDX7"], (outs), (ins GPR:$rs1, simm12:$imm12), "">;

foreach size = ["B", "H", "W"] # Only64<["D"]>.Names in
foreach order = ["", "_AQ", "_RL", "_AQ_RL", "_AQRL"] in {
  defm "" : Ops<!foreach(op, ["SWAP", "ADD", "AND", "OR", "XOR", "MAX", "MIN", "MAXU", "MINU"],
                         "AMO" # op # "_" # size # order),
                (outs GPR:$rd), (ins GPR:$rs2, GPR:$rs1), "$rd, $rs2, ($rs1)">;
  defm "" : Ops<["AMOCAS_" # size # !if(!eq(size, "D"), "_RV64", "") # order],
                (outs GPR:$old), (ins GPR:$rd, GPR:$rs2, GPR:$rs1), "$rd, $rs2, ($rs1)", "$old = $rd">;
}

// Floats.

multiclass Rounding<list<string> names, RegisterClass to, RegisterClass from> {
  defm "" : Ops<names, (outs to:$rd), (ins from:$a, frmarg:$rm), "$rd, $a$rm">;
}
class Format<string letter, int size> { string Letter = letter; int Size = size; }
defvar Formats = [Format<"H", 16>, Format<"S", 32>, Format<"D", 64>];

foreach file = ["FPR", "GPRF"] in
foreach format = Formats in {
  defvar f = !cast<RegisterClass>(file # format.Size);
  defvar pair = !if(!eq(file, "FPR"), "", !if(Is64, "_INX", "_IN32X"));
  defvar single = !if(!eq(file, "FPR"), "", "_INX");
  defvar twin = !if(!eq(format.Size, 64), pair, single);
  defvar s = "_" # format.Letter # twin;

  defm "" : Ops<["FADD" # s, "FSUB" # s, "FMUL" # s, "FDIV" # s],
                (outs f:$rd), (ins f:$a, f:$b, frmarg:$rm), "$rd, $a, $b$rm">;
  defm "" : Ops<["FMADD" # s, "FMSUB" # s, "FNMADD" # s, "FNMSUB" # s],
                (outs f:$rd), (ins f:$a, f:$b, f:$c, frmarg:$rm), "$rd, $a, $b, $c$rm">;
  defm "" : Ops<["FSGNJ" # s, "FSGNJN" # s, "FSGNJX" # s, "FMIN" # s, "FMAX" # s],
                (outs f:$rd), (ins f:$a, f:$b), "$rd, $a, $b">;
  defm "" : Ops<["FEQ" # s, "FLT" # s, "FLE" # s], (outs GPR:$rd), (ins f:$a, f:$b), "$rd, $a, $b">;
  defm "" : Ops<["FCLASS" # s], (outs GPR:$rd), (ins f:$a), "$rd, $a">;
  defm "" : Rounding<["FSQRT" # s], f, f>;
  foreach integer = ["W", "WU"] # Only64<["L", "LU"]>.Names in {
    defm "" : Rounding<["FCVT_" # integer # s], GPR, f>;
    defm "" : Rounding<["FCVT_" # format.Letter # "_" # integer # twin], f, GPR>;
  }
  foreach to = !filter(each, Formats, !ne(each.Size, format.Size)) in
    defm "" : Rounding<["FCVT_" # to.Letter # "_" # format.Letter # !if(!eq(to.Size, 64), pair, twin)],
                       !cast<RegisterClass>(file # to.Size), f>;

  if !eq(file, "FPR") then {
    defm "" : Ops<["FMINM" # s, "FMAXM" # s], (outs f:$rd), (ins f:$a, f:$b), "$rd, $a, $b">;
    defm "" : Ops<["FLTQ" # s, "FLEQ" # s], (outs GPR:$rd), (ins f:$a, f:$b), "$rd, $a, $b">;
    defm "" : Ops<["FLI" # s], (outs f:$rd), (ins uimm5:$imm), "">;
    defm "" : Rounding<["FROUND" # s, "FROUNDNX" # s], f, f>;
    defvar size = !subst("S", "W", format.Letter);
    defm "" : Accesses<["FL" # size], ["FS" # size], f>;
    if !le(format.Size, XLen.Size) then {
      defm "" : Ops<["FMV_X_" # size], (outs GPR:$rd), (ins f:$a), "$rd, $a">;
      defm "" : Ops<["FMV_" # size # "_X"], (outs f:$rd), (ins GPR:$a), "$rd, $a">;
    }
  }
}
defm "" : Accesses<["LH_INX"], ["SH_INX"], GPRF16>;
defm "" : Accesses<["LW_INX"], ["SW_INX"], GPRF32>;
defm "" : Rounding<["FCVT_BF16_S"], FPR16, FPR32>;
defm "" : Rounding<["FCVT_S_BF16"], FPR32, FPR16>;
defm "" : Ops<["FCVTMOD_W_D"], (outs GPR:$rd), (ins FPR64:$a, rtzarg:$rm), "$rd, $a$rm">;
defm "" : Ops<Only32<["FMVH_X_D", "FMV_X_W_FPR64"]>.Names, (outs GPR:$rd), (ins FPR64:$a), "$rd, $a">;
defm "" : Ops<Only32<["FMVP_D_X"]>.Names, (outs FPR64:$rd), (ins GPR:$a, GPR:$b), "$rd, $a, $b">;

// T-Head.

defm "" : Ops<["TH_ADDSL"], (outs GPR:$rd), (ins GPR:$a, GPR:$b, uimm2:$k), "$rd, $a, $b, $k">;
defm "" : Ops<["TH_EXT", "TH_EXTU"], (outs GPR:$rd), (ins GPR:$a, uimm6:$m, uimm6:$l), "$rd, $a, $m, $l">;
defm "" : Ops<["TH_MVEQZ", "TH_MVNEZ", "TH_MULA", "TH_MULS", "TH_MULAH", "TH_MULSH"]
              # Only64<["TH_MULAW", "TH_MULSW"]>.Names,
              (outs GPR:$new), (ins GPR:$rd, GPR:$a, GPR:$b), "$rd, $a, $b", "$new = $rd">;

multiclass Indexed<string read, string write, string size, RegisterClass data> {
  foreach kind = ["R"] # Only64<["UR"]>.Names in {
    defm "" : Ops<[read # kind # size], (outs data:$rd), (ins GPR:$p, GPR:$i, uimm2:$k), "$rd, $p, $i, $k">;
    if !ne(write, "") then
      defm "" : Ops<[write # kind # size], (outs), (ins data:$a, GPR:$p, GPR:$i, uimm2:$k), "$a, $p, $i, $k">;
  }
}
foreach size = ["B", "BU", "H", "HU", "W"] # Only64<["WU", "D"]>.Names in {
  defvar has_store = !eq(!size(size), 1);
  defm "" : Indexed<"TH_L", !if(has_store, "TH_S", ""), size, GPR>;
  defm "" : Ops<["TH_L" # size # "IA", "TH_L" # size # "IB"], (outs GPR:$rd, GPR:$next),
                (ins GPR:$p, simm5:$k, uimm2:$n), "$rd, ($p), $k, $n", "$next = $p">;
  if has_store then
    defm "" : Ops<["TH_S" # size # "IA", "TH_S" # size # "IB"], (outs GPR:$next),
                  (ins GPR:$a, GPR:$p, simm5:$k, uimm2:$n), "$a, ($p), $k, $n", "$next = $p">;
}
defm "" : Indexed<"TH_FL", "TH_FS", "W", FPR32>;
defm "" : Indexed<"TH_FL", "TH_FS", "D", FPR64>;

multiclass Pairs<list<string> loads, list<string> stores, Operand shift> {
  defm "" : Ops<loads, (outs GPR:$a, GPR:$b), (ins GPR:$p, uimm2:$k, shift:$n), "$a, $b, ($p), $k, $n">;
  defm "" : Ops<stores, (outs), (ins GPR:$a, GPR:$b, GPR:$p, uimm2:$k, shift:$n), "$a, $b, ($p), $k, $n">;
}
defm "" : Pairs<["TH_LWD", "TH_LWUD"], ["TH_SWD"], immthree>;
defm "" : Pairs<Only64<["TH_LDD"]>.Names, Only64<["TH_SDD"]>.Names, immfour>;

def : Pat<(add GPR:$a, GPR:$b), (ADD $a, $b)>;
def RISCVInstrInfo : InstrInfo;
def RISCV : Target { let InstructionSet = RISCVInstrInfo; }
