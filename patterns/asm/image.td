// The formats of the image instructions. The widths of the data and of a tuple of coordinates aren't encoded.

class ImageAccess<On op, int coordinates, string address>
    : Real<op, [], "image_" # op.Mnemonic, ["$vdata", address, "$srsrc", "$rsrc"],
           ["$dmask", "$dim", "$unorm", "$cpol", "$da"]> {
  let Unit = "image";
  defvar variant = ImageVariants[op.Processor.Column];
  defvar suffix = !if(op.IsAtomic, variant.AtomicSuffix, variant.Suffix);
  let Pseudos = !listflatten(!foreach(returns, ["", "_NORTN"], !foreach(words, !range(1, 5),
                                      "IMAGE_" # op.Name # returns # "_V" # words # "_V" # coordinates # suffix)));
  bits<8> vdata;
  bits<8> vaddr0;
  bits<4> dmask;
  bits<3> dim;
  bits<5> cpol;
}

// The flags that change the sizes of operands have no field here, so setting one is an error.
class MIMG<On op, int coordinates, string address = "$vaddr0"> : ImageAccess<op, coordinates, address> {
  field bits<64> Inst;
  bits<7> srsrc;
  bits<1> unorm;
  let Inst{13-8} = {cpol{0}, unorm, dmask};
  let Inst{24-18} = op.Opcode;
  let Inst{25} = cpol{1};
  let Inst{31-26} = 0b111100;
  let Inst{52-32} = {srsrc{6-2}, vdata, vaddr0};
}

class VIMAGE<On op, int coordinates>
    : ImageAccess<op, coordinates, !if(!eq(coordinates, 1), "$vaddr0",
                                       "[" # !interleave(!foreach(i, !range(coordinates), "$vaddr" # i), ", ") # "]")> {
  field bits<96> Inst;
  bits<8> vaddr1;
  bits<8> vaddr2;
  bits<8> vaddr3;
  bits<7> rsrc;
  let Inst{2-0} = dim;
  let Inst{21-14} = op.Opcode;
  let Inst{25-22} = dmask;
  let Inst{31-26} = 0b110100;
  let Inst{39-32} = vdata;
  let Inst{47-41} = rsrc;
  let Inst{54-50} = {cpol{2-0}, cpol{4-3}};
  let Inst{95-64} = {vaddr3, vaddr2, vaddr1, vaddr0};
}

foreach chip = Chips in
foreach op = Present<chip, ImageOps>.List in
foreach coordinates = 1...4 in
  if !eq(chip.Generation, 9) then
    def : MIMG<op, coordinates, "$vaddr"> {
      bits<8> vaddr;
      bits<1> da;
      let Inst{7} = !if(op.HasSCC, cpol{4}, false);
      let Inst{14} = da;
      let Inst{39-32} = vaddr;
    }
  else if !eq(chip.Generation, 10) then
    def : MIMG<op, coordinates> {
      let Inst{5-3} = dim;
      let Inst{7} = cpol{2};
    }
  else if !eq(chip.Generation, 11) then
    def : MIMG<op, coordinates> {
      let Inst{4-2} = dim;
      let Inst{7} = unorm;
      let Inst{14-12} = {cpol{0}, cpol{2-1}};
      let Inst{25} = 0;
    }
  else
    def : VIMAGE<op, coordinates>;
