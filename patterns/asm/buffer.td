// The formats of the buffer instructions.

class Addressing<string name, bit indexed, bit offset> {
  string Name = name;
  bit Indexed = indexed;
  bit Offset = offset;
  list<string> Words = !if(indexed, ["idxen"], []<string>) # !if(offset, ["offen"], []<string>);
}

class BufferAccess<On op, Addressing mode, string encoding>
    : Real<op, !foreach(suffix, ["", "_RTN", "_exact"], "BUFFER_" # op.Name # encoding # "_" # mode.Name # suffix),
           "buffer_" # op.Mnemonic, ["$vdata", !if(!empty(mode.Words), "off", "$vaddr"), "$srsrc", "$soffset"],
           mode.Words # ["$offset", "$cpol"]> {
  let Unit = "buffer";
  bits<8> vdata;
  bits<8> vaddr;
  bits<7> srsrc;
  bits<8> soffset;
  bits<24> offset;
  bits<5> cpol;
}

class MUBUF<On op, Addressing mode> : BufferAccess<op, mode, ""> {
  field bits<64> Inst;
  let Inst{11-0} = offset{11-0};
  let Inst{14-12} = {cpol{0}, mode.Indexed, mode.Offset};
  let Inst{25-18} = op.Opcode;
  let Inst{31-26} = 0b111000;
  let Inst{52-32} = {srsrc{6-2}, vdata, vaddr};
  let Inst{63-56} = soffset;
}

// Bit 55 is a format that is valid, which nothing reads.
class VBUFFER<On op, Addressing mode> : BufferAccess<op, mode, "_VBUFFER"> {
  field bits<96> Inst;
  let Inst{6-0} = soffset{6-0};
  let Inst{21-14} = op.Opcode;
  let Inst{31-26} = 0b110001;
  let Inst{39-32} = vdata;
  let Inst{47-41} = srsrc;
  let Inst{54-50} = {cpol{2-0}, cpol{4-3}};
  let Inst{55} = 1;
  let Inst{95-62} = {offset, vaddr, mode.Indexed, mode.Offset};
}

foreach chip = Chips in
foreach op = Present<chip, TransferOps>.List in
foreach mode = [Addressing<"OFFSET", false, false>, Addressing<"OFFEN", false, true>,
                Addressing<"IDXEN", true, false>, Addressing<"BOTHEN", true, true>] in
  if !eq(chip.Generation, 9) then
    def : MUBUF<op, mode> {
      let Inst{15} = !if(op.HasSCC, cpol{4}, false);
      let Inst{17} = cpol{1};
    }
  else if !eq(chip.Generation, 10) then
    def : MUBUF<op, mode> {
      let Inst{15} = !if(op.IsAtomic, false, cpol{2});
      let Inst{54} = cpol{1};
    }
  else if !eq(chip.Generation, 11) then
    def : MUBUF<op, mode> {
      let Inst{13-12} = cpol{2-1};
      let Inst{55-54} = {mode.Indexed, mode.Offset};
    }
  else
    def : VBUFFER<op, mode>;
