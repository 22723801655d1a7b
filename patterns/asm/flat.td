// The formats of the flat, global and scratch instructions.

// `number` goes into the instruction, and `vaddr` and `saddr` say how the text gives the address.
class Segment<string name, int number, string form, string vaddr, list<string> saddr> {
  string Name = name;
  int Number = number;
  string Form = form;
  list<string> Operands = ["$vdst", vaddr, "$vdata"] # saddr;
  bit HasScalar = !eq(form, "_SADDR");
  bit ScratchByLane = !and(!eq(name, "SCRATCH"), !not(HasScalar));
}

defvar Segments = [
  Segment<"FLAT", 0, "", "$vaddr", []>,
  Segment<"SCRATCH", 1, "", "$vaddr", ["off"]>,
  Segment<"SCRATCH", 1, "_SADDR", "off", ["$saddr"]>,
  Segment<"GLOBAL", 2, "", "$vaddr", ["off"]>,
  Segment<"GLOBAL", 2, "_SADDR", "$vaddr", ["$saddr"]>,
];

class FlatAccess<On op, Segment segment>
    : Real<op, !foreach(returns, ["", "_RTN"], segment.Name # "_" # op.Name # segment.Form # returns),
           !tolower(segment.Name) # "_" # op.Mnemonic, segment.Operands, ["$offset", "$cpol"]> {
  let Unit = !if(!eq(segment.Name, "FLAT"), "flat", "global");
  bits<8> vdst;
  bits<8> vaddr;
  bits<8> vdata;
  bits<7> saddr;
  bits<24> offset;
  bits<5> cpol;
  bits<7> Scalar = !cond(segment.HasScalar : saddr,
                         !and(!eq(segment.Name, "FLAT"), !eq(op.Processor.Generation, 9)) : 0b0000000,
                         true : NoScalar<op.Processor>.Number);
}

class FLAT<On op, Segment segment> : FlatAccess<op, segment> {
  field bits<64> Inst;
  let Inst{12-0} = offset{12-0};
  let Inst{15-14} = segment.Number;
  let Inst{17-16} = cpol{1-0};
  let Inst{24-18} = op.Opcode;
  let Inst{31-26} = 0b110111;
  let Inst{54-32} = {Scalar, vdata, vaddr};
  let Inst{63-56} = vdst;
}

class VFLAT<On op, Segment segment> : FlatAccess<op, segment> {
  field bits<96> Inst;
  let Inst{6-0} = Scalar;
  let Inst{21-14} = op.Opcode;
  let Inst{25-24} = segment.Number;
  let Inst{31-26} = 0b111011;
  let Inst{39-32} = vdst;
  let Inst{49} = segment.ScratchByLane;
  let Inst{54-50} = {cpol{2-0}, cpol{4-3}};
  let Inst{62-55} = vdata;
  let Inst{95-64} = {offset, vaddr};
}

foreach chip = Chips in
foreach op = Present<chip, TransferOps>.List in
foreach segment = Segments in
  if !eq(chip, gfx900) then
    def : FLAT<op, segment>;
  else if !eq(chip, gfx90a) then {
    if !ne(segment.Name # "_" # op.Name, "FLAT_ATOMIC_ADD_F32") then
      def : FLAT<op, segment> { let Inst{25} = !if(op.HasSCC, cpol{4}, false); }
  } else if !eq(chip, gfx1030) then
    def : FLAT<op, segment> { let Inst{12} = cpol{2}; }
  else if !eq(chip, gfx1100) then
    def : FLAT<op, segment> {
      let Inst{15-13} = {cpol{1-0}, cpol{2}};
      let Inst{17-16} = segment.Number;
      let Inst{55} = segment.ScratchByLane;
    }
  else
    def : VFLAT<op, segment>;
