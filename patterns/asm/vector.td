// The formats of the vector ALU.

// Transcendental operations run beside the others.
class VectorUnit<On op> {
  defvar transcendental = !filter(stem, ["RCP_", "RSQ_", "SQRT_", "LOG_", "EXP_", "SIN_", "COS_"],
                                  !eq(!find(op.Name, stem), 0));
  string Name = !if(!empty(transcendental), "valu", "trans");
}

class ShortForm<On op, string suffix, list<string> operands>
    : Real<op, ["V_" # op.Name # suffix], "v_" # op.Mnemonic # suffix, operands> {
  let Unit = VectorUnit<op>.Name;
  field bits<32> Inst;
  bits<8> vdst;
  bits<9> src0;
  let Inst{8-0} = src0;
  let Inst{24-17} = vdst;
}

class VOP1<On op, string suffix> : ShortForm<op, suffix, ["$vdst", "$src0"]> {
  let Inst{16-9} = op.Opcode;
  let Inst{31-25} = 0b0111111;
}

// The text names VCC where the instruction writes it and where it reads it.
class VOP2<On op> : ShortForm<op, "_e32", ["$vdst", "$vcc_out", "$src0", "$src1", "$vcc_in"]> {
  bits<8> src1;
  let Inst{16-9} = src1;
  let Inst{30-25} = op.Opcode;
  let Inst{31} = 0;
}

class LongForm<On op, list<string> pseudos, string suffix, list<string> modifiers>
    : Real<op, pseudos, "v_" # op.Mnemonic # suffix, ["$vdst", "$sdst", "$src0", "$src1", "$src2"], modifiers> {
  let Unit = VectorUnit<op>.Name;
  field bits<64> Inst;
  bits<8> vdst;
  bits<9> src0;
  bits<9> src1;
  bits<9> src2;
  bits<4> src0_modifiers;
  bits<4> src1_modifiers;
  bits<4> src2_modifiers;
  bits<1> clamp;
  let Inst{7-0} = vdst;
  let Inst{10-8} = {src2_modifiers{1}, src1_modifiers{1}, src0_modifiers{1}};
  let Inst{15} = clamp;
  let Inst{40-32} = src0;
  let Inst{49-41} = src1;
  let Inst{58-50} = src2;
  let Inst{63-61} = {src2_modifiers{0}, src1_modifiers{0}, src0_modifiers{0}};
}

// Where the hardware has a short form too, the text must say which it means.
class HasShortForm<Chip chip, int opcode> {
  bit Value = !cond(!eq(chip.Generation, 9) : !lt(opcode, 0x1c0),
                    !eq(chip.Generation, 10) : !or(!lt(opcode, 0x140), !eq(!srl(opcode, 7), 3)),
                    true : !lt(opcode, 0x200));
}

class VOP3<On op, int opcode, string infix = "">
    : LongForm<op, ["V_" # op.Name # infix # "_e64"], !if(HasShortForm<op.Processor, opcode>.Value, "_e64", ""),
               ["$op_sel", "$clamp", "$omod"]> {
  bits<8> sdst;
  bits<2> omod;
  let Retyped = !if(!and(!ge(op.Processor.Generation, 11), !eq(!find(op.Name, "ALIGN"), 0)), ["src2"], []);
  let Inst{25-16} = opcode;
  let Inst{31-26} = !if(!eq(op.Processor.Generation, 9), 0b110100, 0b110101);
  let Inst{60-59} = omod;
}

// A second result takes the place of the `abs` bits.
multiclass VOP3Form<On op, int opcode> {
  if !eq(!size(!cast<Instruction>("V_" # op.Name # "_e64").OutOperandList), 2) then
    def : VOP3<op, opcode> { let Inst{14-8} = sdst{6-0}; }
  else
    def : VOP3<op, opcode>;
}

// The assembler takes a float's bits for an inline constant even where the second source is an integer.
class HalfVOP3<On op, int opcode, string infix> : VOP3<op, opcode, infix> {
  let Retyped = !if(!or(!eq(op.Name, "LDEXP_F16"), !and(!eq(op.Name, "CMP_CLASS_F16"), !not(!empty(infix)))), ["src1"], []);
  let Constants = "INLINE_INT32";
}

// The library's own form of a division's scaling, whose second result is VCC.
class ScaleToVCC<On op> : VOP3<op, op.Opcode> {
  let Pseudos = ["V_" # op.Name # "_e32"];
  let Operands = ["$vdst", "$vcc_out", "$src0", "$src1", "$src2"];
  let Inst{14-8} = 106;
}

// `op_sel` picks a half of each source, and of the result.
class VOP3OfHalves<On op, string infix> : VOP3<op, op.Opcode, infix> {
  let Inst{14-11} = {src0_modifiers{3}, src2_modifiers{2}, src1_modifiers{2}, src0_modifiers{2}};
}

class VOP3P<On op, list<string> pseudos, list<string> modifiers> : LongForm<op, pseudos, "", modifiers> {
  let Inst{22-16} = op.Opcode;
  let Inst{31-23} = !if(!eq(op.Processor.Generation, 9), 0b110100111, 0b110011000);
}

class Mix<On op> : VOP3P<op, ["V_" # op.Name], ["$op_sel", "$op_sel_hi", "$clamp"]> {
  let Retyped = ["src0", "src1", "src2"];
  let Constants = "INLINE_INT32";
  let Inst{13-11} = {src2_modifiers{2}, src1_modifiers{2}, src0_modifiers{2}};
  let Inst{14} = src2_modifiers{3};
  let Inst{60-59} = {src1_modifiers{3}, src0_modifiers{3}};
}

// Where there is no third source, its bit of `op_sel_hi` is set.
class Packed<On op> : VOP3P<op, ["V_" # op.Name], ["$op_sel", "$op_sel_hi", "$neg_lo", "$neg_hi", "$clamp"]> {
  let Inst{13-11} = {src2_modifiers{2}, src1_modifiers{2}, src0_modifiers{2}};
  let Inst{14} = !if(!or(!eq(op.Name, "PK_MAD_U16"), !eq(op.Name, "PK_FMA_F16")), src2_modifiers{3}, 1);
  let Inst{60-59} = {src1_modifiers{3}, src0_modifiers{3}};
}

// The key takes the place of `op_sel`, and `op_sel_hi` is all ones.
class Sparse<On op, SparseShape shape>
    : VOP3P<op, [shape.Opcode], ["$index_key_8bit", "$index_key_16bit", "$neg_lo", "$neg_hi", "$clamp"]> {
  let Unit = "matrix";
  bits<2> index_key_8bit;
  bits<1> index_key_16bit;
  let Inst{12-11} = !if(!eq(shape.Key, 8), index_key_8bit, {0, index_key_16bit});
  let Inst{14} = 1;
  let Inst{60-59} = 0b11;
}

foreach chip = Chips in {
  foreach op = Present<chip, VOP1Ops>.List in
    if !eq(op.Name, "READFIRSTLANE_B32") then
      def : VOP1<op, "">;
    else {
      def : VOP1<op, "_e32">;
      def : VOP3<op, !add(op.Opcode, !if(!eq(chip.Generation, 9), 0x140, 0x180))>;
    }

  foreach op = Present<chip, VOP2Ops>.List in
    if !lt(op.Opcode, 0x40) then {
      def : VOP2<op>;
      defm : VOP3Form<op, !add(op.Opcode, 0x100)>;
    } else
      defm : VOP3Form<op, op.Opcode>;

  foreach op = Present<chip, VOPCOps>.List in
    def : VOP3<op, op.Opcode> { let Inst{7-0} = sdst; }
  foreach op = Present<chip, VOP3Ops>.List in
    defm : VOP3Form<op, op.Opcode>;
  foreach op = Present<chip, !filter(each, VOP3Ops, !eq(!find(each.Name, "DIV_SCALE"), 0))>.List in
    def : ScaleToVCC<op>;
  foreach op = Present<chip, MixOps>.List in
    def : Mix<op>;

  // The short forms of gfx11 reach only half of the registers, so the library has none.
  defvar infix = !if(!ge(chip.Generation, 11), "_fake16", "");
  foreach op = Present<chip, HalfVOP1Ops>.List in {
    if !empty(infix) then
      def : VOP1<op, "_e32">;
    def : VOP3<op, !add(op.Opcode, !if(!eq(chip.Generation, 9), 0x140, 0x180)), infix>;
  }
  foreach op = Present<chip, HalfVOP2Ops>.List in {
    if !empty(infix) then
      def : VOP2<op>;
    def : HalfVOP3<op, !add(op.Opcode, 0x100), infix>;
  }
  foreach op = Present<chip, HalfVOPCOps>.List in
    def : HalfVOP3<op, op.Opcode, infix> { let Inst{7-0} = sdst; }
  foreach op = Present<chip, HalfVOP3Ops>.List in
    def : VOP3OfHalves<op, infix>;
  foreach op = Present<chip, PackedOps>.List in
    def : Packed<op>;

  foreach op = Present<chip, SparseOps>.List in
  foreach shape = !filter(each, SparseShapes, !eq("SWMMAC_" # each.Name, op.Name)) in
    def : Sparse<op, shape>;
}
