// The formats of the data share, and of the loads whose address is in M0.

class DataShare<On op>
    : Real<op, ["DS_" # op.Name, "DS_" # op.Name # "_gfx9"], "ds_" # op.Mnemonic, ["$vdst", "$addr", "$data0", "$data1"],
           ["$offset", "$offset0", "$offset1", "$gds"]> {
  let Unit = "ds";
  field bits<64> Inst;
  bits<8> vdst;
  bits<8> addr;
  bits<8> data0;
  bits<8> data1;
  bits<16> offset;
  bits<8> offset0;
  bits<8> offset1;
  bits<1> gds;
  let Inst{15-0} = !if(!ge(!find(op.Name, "2_B"), 0), {offset1, offset0}, offset);
  let Inst{31-26} = 0b110110;
  let Inst{63-32} = {vdst, data1, data0, addr};
}

// gfx12 renames the records too, and adds a second thing to wait for.
class DSDIR<On op>
    : Real<op, [!toupper(op.Mnemonic)], op.Mnemonic, ["$vdst", "$attr$attrchan"], ["$waitvdst", "$waitvsrc"]> {
  let Unit = "direct";
  field bits<32> Inst;
  bits<8> vdst;
  bits<2> attrchan;
  bits<6> attr;
  bits<4> waitvdst;
  bits<1> waitvsrc;
  let Inst{19-0} = {waitvdst, attr, attrchan, vdst};
  let Inst{21-20} = op.Opcode;
  let Inst{23} = waitvsrc;
  let Inst{31-24} = 0b11001110;
}

foreach chip = Chips in {
  // gfx90a and gfx12 have no region space.
  foreach op = Present<chip, DSOps>.List in
    if !eq(chip.Generation, 9) then
      def : DataShare<op> {
        let Inst{16} = !if(!eq(chip, gfx90a), false, gds{0});
        let Inst{24-17} = op.Opcode;
      }
    else
      def : DataShare<op> {
        let Inst{17} = !if(!eq(chip.Generation, 12), false, gds{0});
        let Inst{25-18} = op.Opcode;
      }

  foreach op = Present<chip, DirectOps>.List in
    def : DSDIR<op>;
}
