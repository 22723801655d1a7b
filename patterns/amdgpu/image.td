// The image instructions. NAME_V2_V3 has two registers of data and three of address, and each
// processor has a variant of its own.

foreach name = ["DMask", "Dim"] in
  def "" # name : Operand<i32>;
foreach name = ["UNorm", "R128A16", "A16", "TFE", "LWE", "DA", "D16"] in
  def "" # name : Operand<i1>;

// `flags` are the operands after the descriptor. A load or a store also has `d16`.
class ImageVariant<string suffix, Predicate subtarget, dag flags> {
  string Suffix = suffix;
  string AtomicSuffix = suffix;
  Predicate Subtarget = subtarget;
  dag Flags = !con((ins DMask:$dmask), flags);
  string Alignment = "";
  string Address = "vaddr0";
  string Descriptor = "srsrc";
  // Whether each coordinate is an operand, and not part of a tuple.
  bit Scattered = false;
}

let Address = "vaddr" in {
  def ImageGfx9 : ImageVariant<"", isGFX8GFX9NotGFX90A,
                               (ins UNorm:$unorm, CPol:$cpol, R128A16:$r128, TFE:$tfe, LWE:$lwe, DA:$da)> {
    let AtomicSuffix = "_vi";
  }
  def ImageGfx90a : ImageVariant<"_gfx90a", isGFX90APlus, (ins UNorm:$unorm, CPol:$cpol, R128A16:$r128, LWE:$lwe, DA:$da)> {
    let Alignment = "_Align2";
  }
}
foreach number = [10, 11] in
  def ImageGfx # number : ImageVariant<"_gfx" # number, !cast<Predicate>("isGFX" # number # "Only"),
                                       (ins Dim:$dim, UNorm:$unorm, CPol:$cpol, R128A16:$r128, A16:$a16, TFE:$tfe, LWE:$lwe)>;
def ImageGfx12 : ImageVariant<"_gfx12", isGFX12Plus, (ins Dim:$dim, CPol:$cpol, R128A16:$r128, A16:$a16, TFE:$tfe)> {
  let Descriptor = "rsrc";
  let Scattered = true;
}

defvar ImageVariants = [ImageGfx9, ImageGfx90a, ImageGfx10, ImageGfx11, ImageGfx12];

class ImageRegisters<ImageVariant variant, int count> {
  defvar size = !mul(32, count) # variant.Alignment;
  RegisterClass Tuple = !if(!eq(count, 1), VGPR_32, !cast<RegisterClass>("VReg_" # size));
  RegisterOperand Data = !if(!eq(count, 1), AVLdSt_32, !cast<RegisterOperand>("AVLdSt_" # size));
  // With `count` coordinates, all the inputs but the data.
  dag Inputs = !con(!if(variant.Scattered,
                        !dag(ins, !listsplat(VGPR_32, count), !foreach(i, !range(count), "vaddr" # i)),
                        !dag(ins, [Tuple], [variant.Address])),
                    !dag(ins, [SReg_256], [variant.Descriptor]), variant.Flags);
}

foreach variant = ImageVariants in
let SubtargetPredicate = variant.Subtarget in
foreach coordinates = 1...4 in
foreach words = 1...4 in {
  defvar data = ImageRegisters<variant, words>.Data;
  defvar rest = ImageRegisters<variant, coordinates>.Inputs;
  defvar widths = "_V" # words # "_V" # coordinates;

  foreach mip = ["", "_MIP"] in {
    def IMAGE_LOAD # mip # widths # variant.Suffix
        : VectorMemory<(outs data:$vdata), !con(rest, (ins D16:$d16)), true, false>;
    def IMAGE_STORE # mip # widths # variant.Suffix
        : VectorMemory<(outs), !con((ins data:$vdata), rest, (ins D16:$d16)), false, true>;
  }

  // With GLC, the old value replaces the data. The _NORTN records are LLVM 22's.
  let hasSideEffects = true in
  foreach op = !if(!le(words, 2), IntegerUpdates, []<string>) # !if(!and(words, 1), []<string>, ["CMPSWAP"]) in {
    let Constraints = "$vdst = $vdata" in
    def IMAGE_ATOMIC_ # op # widths # variant.AtomicSuffix
        : VectorMemory<(outs data:$vdst), !con((ins data:$vdata), rest), true, true>;
    def IMAGE_ATOMIC_ # op # _NORTN # widths # variant.AtomicSuffix
        : VectorMemory<(outs), !con((ins data:$vdata), rest), true, true>;
  }
}
