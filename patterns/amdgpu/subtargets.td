// Processors, their features, and the predicates that tie a rule or an instruction to some of them.

class Flag<string member, list<SubtargetFeature> implies = []>
    : SubtargetFeature<!tolower(member), member, "true", "", implies>;
class Generation<string name, list<SubtargetFeature> implies>
    : SubtargetFeature<!tolower(name), "Gen", "GCNSubtarget::" # name, "", implies>;

def Feature16BitInsts : Flag<"Has16BitInsts">;
def FeatureArchitectedFlatScratch : Flag<"HasArchitectedFlatScratch">;
def FeatureAtomicFaddRtnInsts : Flag<"HasAtomicFaddRtnInsts">;
def FeatureAtomicFaddNoRtnInsts : Flag<"HasAtomicFaddNoRtnInsts">;
def FeatureAtomicFMinFMaxF32FlatInsts : Flag<"HasAtomicFMinFMaxF32FlatInsts">;
def FeatureAtomicFMinFMaxF32GlobalInsts : Flag<"HasAtomicFMinFMaxF32GlobalInsts">;
def FeatureAtomicFMinFMaxF64FlatInsts : Flag<"HasAtomicFMinFMaxF64FlatInsts">;
def FeatureAtomicFMinFMaxF64GlobalInsts : Flag<"HasAtomicFMinFMaxF64GlobalInsts">;
def FeatureDLInsts : Flag<"HasDLInsts">;
def FeatureFlatAddressSpace : Flag<"FlatAddressSpace">;
def FeatureFlatAtomicFaddF32Inst : Flag<"HasFlatAtomicFaddF32Inst">;
def FeatureFlatBufferGlobalAtomicFaddF64Inst : Flag<"HasFlatBufferGlobalAtomicFaddF64Inst">;
def FeatureFlatGlobalInsts : Flag<"FlatGlobalInsts">;
def FeatureFlatScratchInsts : Flag<"FlatScratchInsts">;
def FeatureFmaMixInsts : Flag<"HasFmaMixInsts">;
def FeatureGDS : Flag<"HasGDS">;
def FeatureGFX10_3Insts : Flag<"GFX10_3Insts">;
def FeatureGFX90AInsts : Flag<"GFX90AInsts">;
def FeatureMadMacF32Insts : Flag<"HasMadMacF32Insts">;
def FeatureMadMixInsts : Flag<"HasMadMixInsts">;
def FeatureNegativeScratchOffsetBug : Flag<"NegativeScratchOffsetBug">;
def FeaturePackedTID : Flag<"HasPackedTID">;
def FeatureRestrictedSOffset : Flag<"HasRestrictedSOffset">;
def FeatureSALUFloatInsts : Flag<"HasSALUFloatInsts">;
def FeatureScalarDwordx3Loads : Flag<"HasScalarDwordx3Loads">;
def FeatureSupportsSRAMECC : Flag<"SupportsSRAMECC">;
def FeatureVOP3P : Flag<"HasVOP3PInsts">;

defvar SinceGFX9 =
    [Feature16BitInsts, FeatureFlatAddressSpace, FeatureFlatGlobalInsts, FeatureFlatScratchInsts, FeatureVOP3P];
defvar SinceGFX10 = SinceGFX9 # [FeatureDLInsts, FeatureFmaMixInsts, FeatureGFX10_3Insts,
                                 FeatureAtomicFMinFMaxF32FlatInsts, FeatureAtomicFMinFMaxF32GlobalInsts];
defvar SinceGFX11 = SinceGFX10 # [FeatureArchitectedFlatScratch, FeatureAtomicFaddRtnInsts,
                                  FeatureAtomicFaddNoRtnInsts, FeatureFlatAtomicFaddF32Inst, FeaturePackedTID];
defvar MinMaxF64 = [FeatureAtomicFMinFMaxF64FlatInsts, FeatureAtomicFMinFMaxF64GlobalInsts];

def FeatureGFX9 : Generation<"GFX9", SinceGFX9 # [FeatureMadMacF32Insts, FeatureNegativeScratchOffsetBug]>;
def FeatureGFX10 : Generation<"GFX10", SinceGFX10 # MinMaxF64>;
def FeatureGFX11 : Generation<"GFX11", SinceGFX11>;
def FeatureGFX12 : Generation<"GFX12", SinceGFX11 # [FeatureRestrictedSOffset, FeatureSALUFloatInsts]>;

class GCNProcessor<string name, list<SubtargetFeature> features> : ProcessorModel<name, NoSchedModel, features>;

def : GCNProcessor<"gfx900", [FeatureGFX9, FeatureGDS, FeatureMadMixInsts]>;
def : GCNProcessor<"gfx90a", [FeatureGFX9, FeatureGFX90AInsts, FeatureAtomicFaddRtnInsts, FeatureAtomicFaddNoRtnInsts,
                              FeatureDLInsts, FeatureFmaMixInsts, FeaturePackedTID, FeatureSupportsSRAMECC,
                              FeatureFlatBufferGlobalAtomicFaddF64Inst] # MinMaxF64>;
def : GCNProcessor<"gfx1030", [FeatureGFX10, FeatureGDS]>;
def : GCNProcessor<"gfx1100", [FeatureGFX11, FeatureGDS]>;
def : GCNProcessor<"gfx1200", [FeatureGFX12, FeatureScalarDwordx3Loads]>;

def TruePredicate : Predicate<"">;

class GenerationIs<string relation, int number>
    : Predicate<"Subtarget->getGeneration() " # relation # " AMDGPUSubtarget::GFX" # number>;
foreach number = 9...12 in {
  def isGFX # number # Only : GenerationIs<"==", number>;
  def isGFX # number # Plus : GenerationIs<">=", number>;
}

// No processor here is older than gfx9.
def isGFX7Plus : Predicate<"">;
def isGFX8Plus : Predicate<"">;
def isGFX8GFX9 : GenerationIs<"<=", 9>;
def isGFX6GFX7GFX8GFX9 : GenerationIs<"<=", 9>;
def isGFX9GFX10 : GenerationIs<"<=", 10>;
def isGFX6GFX7GFX8GFX9GFX10 : GenerationIs<"<=", 10>;
def isGFX8GFX9GFX10GFX11 : GenerationIs<"<=", 11>;
def isGFX12PlusNot12_50 : GenerationIs<">=", 12>;
def isGFX90APlus : Predicate<"Subtarget->hasGFX90AInsts()">;
def isGFX8GFX9NotGFX90A : Predicate<"Subtarget->getGeneration() <= AMDGPUSubtarget::GFX9 && !Subtarget->hasGFX90AInsts()">;

// HasDLInsts asks hasDLInsts(), and so on.
foreach name = ["16BitInsts", "AtomicFaddRtnInsts", "AtomicFaddNoRtnInsts", "AtomicFMinFMaxF32FlatInsts",
                "AtomicFMinFMaxF32GlobalInsts", "AtomicFMinFMaxF64FlatInsts", "AtomicFMinFMaxF64GlobalInsts",
                "D16LoadStore", "DLInsts", "FlatBufferGlobalAtomicFaddF64Inst", "LdsAtomicAddF64",
                "FlatAddressSpace", "FlatAtomicFaddF32Inst", "FlatGlobalInsts", "FlatScratchInsts",
                "FmaMixInsts", "GDS", "MadMacF32Insts", "MadMixInsts", "PackedTID", "RestrictedSOffset",
                "SALUFloatInsts", "ScalarDwordx3Loads", "UnalignedAccessMode", "VOP3PInsts"] in
  def Has # name : Predicate<"Subtarget->has" # name # "()">;

def HasUnrestrictedSOffset : Predicate<"!Subtarget->hasRestrictedSOffset()">;
def HasUnpackedTID : Predicate<"!Subtarget->hasPackedTID()">;
def D16PreservesUnusedBits : Predicate<"Subtarget->d16PreservesUnusedBits()">;
def isWave32 : Predicate<"Subtarget->isWave32()">;
def isWave64 : Predicate<"Subtarget->isWave64()">;

class PredicateControl {
  Predicate SubtargetPredicate = TruePredicate;
  Predicate WaveSizePredicate = TruePredicate;
  list<Predicate> OtherPredicates = [];
  list<Predicate> Predicates =
      !listremove([SubtargetPredicate, WaveSizePredicate] # OtherPredicates, [TruePredicate]);
}

class GCNPat<dag source, dag result> : Pat<source, result>, PredicateControl;
class AMDGPUPat<dag source, dag result> : Pat<source, result>, PredicateControl;
