// What the memory instructions share, and the scalar loads.

foreach size = [32, 64, 96, 128] in
  def AVLdSt_ # size : RegisterOperand<!cast<RegisterClass>(!if(!eq(size, 32), "VGPR_32", "VReg_" # size))>;
foreach size = [64, 96, 128] in
  def AVLdSt_ # size # _Align2 : RegisterOperand<!cast<RegisterClass>("VReg_" # size # "_Align2")>;

def Offset : Operand<i32>;

// Cache bits. Bit 0 is GLC, which makes an atomic return the old value.
def CPol : Operand<i32>;
def CPol_0 : OperandWithDefaultOps<i32, (ops (i32 0))>;
def CPol_GLC1 : OperandWithDefaultOps<i32, (ops (i32 1))>;

class VectorMemory<dag outputs, dag inputs, bit loads, bit stores> : GCNInstruction<outputs, inputs> {
  let mayLoad = loads;
  let mayStore = stores;
  let Uses = [EXEC];
}

// A name in the flat, global, scratch and buffer families, with the size of its data's register.
class Transfer<string name, int size = 32> {
  string Name = name;
  RegisterOperand Data = !cast<RegisterOperand>("AVLdSt_" # size);
}

defvar WordTransfers = [Transfer<"DWORD">, Transfer<"DWORDX2", 64>, Transfer<"DWORDX3", 96>, Transfer<"DWORDX4", 128>];
defvar LoadTransfers = !foreach(name, ["UBYTE", "SBYTE", "USHORT", "SSHORT"], Transfer<name>) # WordTransfers;
defvar StoreTransfers = !foreach(name, ["BYTE", "SHORT", "BYTE_D16_HI", "SHORT_D16_HI"], Transfer<name>) # WordTransfers;

// A compare-and-swap's data is the new value and then the expected one.
class AtomicTransfer<string name, int size, int count = 1> : Transfer<name, !mul(size, count)> {
  RegisterOperand Old = !cast<RegisterOperand>("AVLdSt_" # size);
  // What a processor needs for the flat instruction, and for the global and buffer ones.
  list<Predicate> InFlat = [];
  list<Predicate> InGlobal = [];
}

class FloatTransfer<string name, int size, Predicate flat, Predicate global = flat> : AtomicTransfer<name, size> {
  let InFlat = [flat];
  let InGlobal = [global];
}

defvar IntegerUpdates = ["SWAP", "ADD", "SUB", "AND", "OR", "XOR", "SMIN", "SMAX", "UMIN", "UMAX", "INC", "DEC"];
defvar AtomicTransfers =
    !foreach(name, IntegerUpdates, AtomicTransfer<name, 32>) #
    !foreach(name, IntegerUpdates, AtomicTransfer<name # "_X2", 64>) #
    [AtomicTransfer<"CMPSWAP", 32, 2>, AtomicTransfer<"CMPSWAP_X2", 64, 2>,
     FloatTransfer<"ADD_F32", 32, HasFlatAtomicFaddF32Inst, HasAtomicFaddRtnInsts>,
     FloatTransfer<"ADD_F64", 64, HasFlatBufferGlobalAtomicFaddF64Inst>,
     FloatTransfer<"FMIN", 32, HasAtomicFMinFMaxF32FlatInsts, HasAtomicFMinFMaxF32GlobalInsts>,
     FloatTransfer<"FMAX", 32, HasAtomicFMinFMaxF32FlatInsts, HasAtomicFMinFMaxF32GlobalInsts>,
     FloatTransfer<"MIN_F64", 64, HasAtomicFMinFMaxF64FlatInsts, HasAtomicFMinFMaxF64GlobalInsts>,
     FloatTransfer<"MAX_F64", 64, HasAtomicFMinFMaxF64FlatInsts, HasAtomicFMinFMaxF64GlobalInsts>];

def SMEMOffset : Operand<i32>;
def SMEMOffsetMod : Operand<i32>;

multiclass ScalarLoadForms<RegisterClass result> {
  let mayLoad = true in {
    def _IMM : GCNInstruction<(outs result:$sdst), (ins SReg_64:$sbase, SMEMOffset:$offset, CPol:$cpol)>;
    def _SGPR : GCNInstruction<(outs result:$sdst), (ins SReg_64:$sbase, SReg_32:$soffset, CPol:$cpol)>;
    def _SGPR_IMM : GCNInstruction<(outs result:$sdst),
                                   (ins SReg_64:$sbase, SReg_32:$soffset, SMEMOffsetMod:$offset, CPol:$cpol)>;
  }
}

defm S_LOAD_DWORD : ScalarLoadForms<SReg_32>;
foreach count = [2, 4, 8, 16] in
  defm S_LOAD_DWORDX # count : ScalarLoadForms<!cast<RegisterClass>("SReg_" # !mul(32, count))>;
let SubtargetPredicate = HasScalarDwordx3Loads in
defm S_LOAD_DWORDX3 : ScalarLoadForms<SReg_96>;
let SubtargetPredicate = isGFX12Plus in
foreach name = ["I8", "U8", "I16", "U16"] in
  defm S_LOAD_ # name : ScalarLoadForms<SReg_32>;
