// The formats of the scalar unit.

class ScalarALU<On op> : Real<op, ["S_" # op.Name], "s_" # op.Mnemonic, ["$sdst", "$src0", "$src1"]> {
  let Unit = "salu";
  field bits<32> Inst;
  bits<7> sdst;
  bits<8> src0;
  bits<8> src1;
  let Inst{7-0} = src0;
}

class SOP1<On op> : ScalarALU<op> {
  let Inst{15-8} = op.Opcode;
  let Inst{22-16} = sdst;
  let Inst{31-23} = 0b101111101;
}

class SOP2<On op> : ScalarALU<op> {
  let Inst{15-8} = src1;
  let Inst{22-16} = sdst;
  let Inst{29-23} = op.Opcode;
  let Inst{31-30} = 0b10;
}

class SOPC<On op> : ScalarALU<op> {
  let Inst{15-8} = src1;
  let Inst{22-16} = op.Opcode;
  let Inst{31-23} = 0b101111110;
}

// An offset is a modifier where there is a register too.
class SMEM<On op, string form>
    : Real<op, ["S_" # op.Name # form], "s_" # op.Mnemonic,
           ["$sdst", "$sbase", !if(!eq(form, "_IMM"), "$offset", "$soffset")],
           !if(!eq(form, "_IMM"), ["$cpol"], ["$offset", "$cpol"])> {
  let Unit = "smem";
  field bits<64> Inst;
  bits<7> sdst;
  bits<7> sbase;
  bits<7> soffset;
  bits<24> offset;
  bits<5> cpol;
  let Inst{5-0} = sbase{6-1};
  let Inst{12-6} = sdst;
}

// A register alone takes the offset's place.
class SMEMGfx9<On op, string form> : SMEM<op, form> {
  let Inst{14} = !eq(form, "_SGPR_IMM");
  let Inst{16} = cpol{0};
  let Inst{17} = !ne(form, "_SGPR");
  let Inst{25-18} = op.Opcode;
  let Inst{31-26} = 0b110000;
  let Inst{38-32} = !if(!eq(form, "_SGPR"), soffset, offset{6-0});
  let Inst{52-39} = offset{20-7};
  let Inst{63-57} = !if(!eq(form, "_SGPR_IMM"), soffset, 0b0000000);
}

class SMEMSinceGfx10<On op, string form> : SMEM<op, form> {
  let Inst{31-26} = 0b111101;
  let Inst{52-32} = offset{20-0};
  let Inst{63-57} = !if(!eq(form, "_IMM"), NoScalar<op.Processor>.Number, soffset);
}

foreach chip = Chips in {
  foreach op = Present<chip, SOP1Ops>.List in
    def : SOP1<op>;
  foreach op = Present<chip, SOP2Ops>.List in
    def : SOP2<op>;
  foreach op = Present<chip, SOPCOps>.List in
    def : SOPC<op>;

  foreach op = Present<chip, SMEMOps>.List in
  foreach form = ["_IMM", "_SGPR", "_SGPR_IMM"] in
    if !eq(chip.Generation, 9) then
      def : SMEMGfx9<op, form>;
    else if !eq(chip.Generation, 10) then
      def : SMEMSinceGfx10<op, form> {
        let Inst{14} = cpol{2};
        let Inst{16} = cpol{0};
        let Inst{25-18} = op.Opcode;
      }
    else if !eq(chip.Generation, 11) then
      def : SMEMSinceGfx10<op, form> {
        let Inst{13} = cpol{2};
        let Inst{14} = cpol{0};
        let Inst{25-18} = op.Opcode;
      }
    else
      def : SMEMSinceGfx10<op, form> {
        let Inst{18-13} = op.Opcode;
        let Inst{22-21} = cpol{4-3};
        let Inst{24-23} = cpol{1-0};
        let Inst{55-53} = offset{23-21};
      }
}
