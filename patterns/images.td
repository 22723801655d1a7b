// Image loads, stores and atomics. LLVM selects these in C++. What a descriptor reaches isn't modelled,
// so the proofs check only that each operand gets to its place.
include "shared/updates.td"

// `number` is the instruction's `dim`. Before gfx10 the instruction says only whether the image has layers.
class ImageShape<string name, int number, int coordinates, bit layered = false> {
  string Name = name;
  int Number = number;
  int Coordinates = coordinates;
  bit Layered = layered;
  bit HasLevels = !lt(number, 6);
}

def Image1d : ImageShape<"1d", 0, 1>;
def Image2d : ImageShape<"2d", 1, 2>;
def Image3d : ImageShape<"3d", 2, 3>;
def ImageCube : ImageShape<"cube", 3, 3, true>;
def Image1dArray : ImageShape<"1darray", 4, 2, true>;
def Image2dArray : ImageShape<"2darray", 5, 3, true>;
def Image2dMsaa : ImageShape<"2dmsaa", 6, 3>;
def Image2dArrayMsaa : ImageShape<"2darraymsaa", 7, 4, true>;

defvar AllShapes = [Image1d, Image2d, Image3d, ImageCube, Image1dArray, Image2dArray, Image2dMsaa, Image2dArrayMsaa];
defvar AllLevelShapes = !filter(shape, AllShapes, shape.HasLevels);
defvar ImageUpdates = !foreach(each, Updates, each.Intrinsic) # ["cmpswap"];

// Each combination is a rule for each processor, and every run pays to load them. So the rarer ones are
// there only with -D ALL_IMAGES.
#ifdef ALL_IMAGES
defvar TransferShapes = AllShapes;
defvar LevelShapes = AllLevelShapes;
defvar AtomicShapes = AllShapes;
defvar AtomicTypes = [i32, i64];
#else
defvar TransferShapes = [Image1d, Image2d, Image3d, Image2dArray];
defvar LevelShapes = [Image2d];
defvar AtomicShapes = [Image1d, Image2d];
defvar AtomicTypes = [i32];

class ImageAdvice<list<string> ops, list<ImageShape> shapes, string text = "its rules are left out without -D ALL_IMAGES">
    : Advice<!listflatten(!foreach(op, ops, !foreach(shape, shapes, "int_amdgcn_image_" # op # "_" # shape.Name))), text>;
defvar AtomicNames = !foreach(op, ImageUpdates, "atomic_" # op);
def : ImageAdvice<["load", "store"], !listremove(AllShapes, TransferShapes)>;
def : ImageAdvice<["load_mip", "store_mip"], !listremove(AllLevelShapes, LevelShapes)>;
def : ImageAdvice<AtomicNames, !listremove(AllShapes, AtomicShapes)>;
def : ImageAdvice<AtomicNames, AtomicShapes, "its i64 rules are left out without -D ALL_IMAGES">;
#endif

// The data has a register for each channel that `dmask` names.
foreach count = 1...4 in
  def dmask_has_ # count # _of_4_bits
      : TImmLeaf<i32, "return isUInt<4>(Imm) && llvm::popcount(uint32_t(Imm)) == " # count # ";">;

// The cache policy may have only the cache bits: an image instruction can't encode any other.
def only_cache_bits : TImmLeaf<i32, [{
  const bool Wide = Subtarget->getGeneration() >= AMDGPUSubtarget::GFX12;
  return (Imm & ~int64_t(Wide ? AMDGPU::CPol::ALL : AMDGPU::CPol::ALL_pregfx12)) == 0;
}]>;

// The coordinates and the descriptor, as the intrinsic and the instruction take them.
class ImageAddress<ImageVariant variant, int count> {
  defvar names = !foreach(i, !range(count), "c" # i);
  defvar tuple = !foldl((REG_SEQUENCE ImageRegisters<variant, count>.Tuple), !range(count), sequence, i,
                        !con(sequence, !dag(REG_SEQUENCE, [i32], [names[i]]), (REG_SEQUENCE !cast<SubRegIndex>("sub" # i))));
  // The 0 means that no status word (TFE or LWE) is requested.
  dag Given = !con(!dag(ops, !listsplat(i32, count), names), (ops v8i32:$descriptor, (i32 0), only_cache_bits:$bits));
  dag Operands = !con(!if(!or(variant.Scattered, !eq(count, 1)), !dag(ops, !listsplat(i32, count), names),
                          (ops (!cast<ValueType>("v" # count # "i32") tuple))),
                      (ops $descriptor));
}

// The operands after `dmask`. `unorm` is set because the coordinates are integers.
class ImageFlags<ImageVariant variant, ImageShape shape, SDNodeXForm policy> {
  dag List = !foldl((ops), !tail(!range(!size(variant.Flags))), before, i, !con(before,
    !cond(!eq(!getdagname(variant.Flags, i), "dim") : (ops (i32 shape.Number)),
          !eq(!getdagname(variant.Flags, i), "da") : (ops (i1 !if(shape.Layered, 1, 0))),
          !eq(!getdagname(variant.Flags, i), "unorm") : (ops (i1 1)),
          !eq(!getdagname(variant.Flags, i), "cpol") : (ops (policy $bits)),
          true : (ops (i1 0)))));
}

// A level of detail is one more coordinate.
multiclass ImageTransfers<ImageVariant variant, ImageShape shape, string mip> {
  defvar count = !add(shape.Coordinates, !not(!empty(mip)));
  defvar address = ImageAddress<variant, count>;
  defvar rest = !con(address.Operands, (ops $dmask), ImageFlags<variant, shape, extract_cpol>.List, (ops (i1 0)));
  defvar load = !cast<SDPatternOperator>("int_amdgcn_image_load" # mip # "_" # shape.Name);
  defvar store = !cast<SDPatternOperator>("int_amdgcn_image_store" # mip # "_" # shape.Name);
  foreach type = [f32, v2f32, v3f32, v4f32] in {
    defvar given = !con((ops !cast<TImmLeaf>("dmask_has_" # type.nElem # "_of_4_bits"):$dmask), address.Given);
    defvar form = !toupper(mip) # "_V" # type.nElem # "_V" # count # variant.Suffix;
    def _load # mip # _ # type
        : GCNPat<(type !setdagop(given, load)), !setdagop(rest, !cast<Instruction>("IMAGE_LOAD" # form))>;
    def _store # mip # _ # type : GCNPat<!setdagop(!con((ops type:$value), given), store),
                                         !setdagop(!con((ops $value), rest), !cast<Instruction>("IMAGE_STORE" # form))>;
  }
}

// Only a used result gets the returning instruction and GLC. A compare-and-swap returns in the first half of its data.
multiclass ImageUpdate<ImageVariant variant, ImageShape shape, string op, ValueType type> {
  defvar swaps = !eq(op, "cmpswap");
  defvar words = !shl(!div(type.Size, 32), swaps);
  defvar address = ImageAddress<variant, shape.Coordinates>;
  defvar intrinsic = !cast<SDPatternOperator>("int_amdgcn_image_atomic_" # op # "_" # shape.Name);
  defvar given = !con(!if(swaps, (ops type:$value, type:$expected), (ops type:$value)), address.Given);
  defvar operands = !con(!if(swaps, (ops (!cast<OutPatFrag>("SwapPair_" # type) $value, $expected)), (ops $value)),
                         address.Operands, (ops (i32 !sub(!shl(1, words), 1))));
  defvar stem = "IMAGE_ATOMIC_" # !toupper(op);
  defvar form = "_V" # words # "_V" # shape.Coordinates # variant.AtomicSuffix;

  defvar whole = !setdagop(!con(operands, ImageFlags<variant, shape, extract_cpol_set_glc>.List),
                           !cast<Instruction>(stem # form));
  def _ # op # _ # type : GCNPat<(type !setdagop(given, intrinsic)),
    !if(swaps, (EXTRACT_SUBREG (!cast<ValueType>("v2" # type) whole), !if(!eq(type, i32), sub0, sub0_sub1)), whole)>;

  let AddedComplexity = 1 in
  def _ # op # _noret_ # type : GCNPat<(type !setdagop(given, Unused<intrinsic, !size(given)>)),
    !setdagop(!con(operands, ImageFlags<variant, shape, extract_cpol_clear_glc>.List),
              !cast<Instruction>(stem # "_NORTN" # form))>;
}

foreach variant = ImageVariants in
let SubtargetPredicate = variant.Subtarget in {
  foreach shape = TransferShapes in
    defm variant # _ # shape.Name : ImageTransfers<variant, shape, "">;
  foreach shape = LevelShapes in
    defm variant # _ # shape.Name : ImageTransfers<variant, shape, "_mip">;
  foreach shape = AtomicShapes in
  foreach type = AtomicTypes in
  foreach op = ImageUpdates in
    defm variant # _ # shape.Name : ImageUpdate<variant, shape, op, type>;
}
