// Fragments for the accesses of each address space.

def AddrSpaces {
  int Flat = 0;
  int Global = 1;
  int Region = 2;
  int Local = 3;
  int Constant = 4;
  int Private = 5;
  int Constant32Bit = 6;
}

class AddressSpaceList<list<int> spaces> { list<int> AddrSpaces = spaces; }
class Aligned<int bytes> { int MinAlignment = bytes; }

// An instruction for a space also reaches those that lie within it.
def LoadAddress_constant : AddressSpaceList<[AddrSpaces.Constant, AddrSpaces.Constant32Bit]>;
def StoreAddress_global : AddressSpaceList<[AddrSpaces.Global]>;
def LoadAddress_global : AddressSpaceList<StoreAddress_global.AddrSpaces # LoadAddress_constant.AddrSpaces>;
def StoreAddress_flat : AddressSpaceList<[AddrSpaces.Flat, AddrSpaces.Global]>;
def LoadAddress_flat : AddressSpaceList<StoreAddress_flat.AddrSpaces # LoadAddress_constant.AddrSpaces>;
foreach way = ["Load", "Store"] in {
  def way # Address_region : AddressSpaceList<[AddrSpaces.Region]>;
  def way # Address_local : AddressSpaceList<[AddrSpaces.Local]>;
  def way # Address_private : AddressSpaceList<[AddrSpaces.Private]>;
}

// A load into one half of a pair of 16-bit values. The second operand gives the other half.
def SIload_d16 : SDTypeProfile<1, 2, [SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>;
foreach half = ["lo", "hi"] in
foreach byte = ["", "_u8", "_i8"] in
  def SIload_d16_ # half # byte
      : AMDGPUNode<"load_d16_" # half # byte, SIload_d16, [SDNPHasChain, SDNPMayLoad, SDNPMemOperand]>;

// The second operand is a vector of the new value and the expected one.
def AMDGPUatomic_cmp_swap : AMDGPUNode<"atomic_cmp_swap", SDTypeProfile<1, 2, [SDTCisPtrTy<1>, SDTCisVec<2>]>,
                                       [SDNPHasChain, SDNPMayLoad, SDNPMayStore, SDNPMemOperand]>;

class StoreHi16<SDPatternOperator op, ValueType type>
    : PatFrag<(ops node:$value, node:$ptr), (op (srl $value, (i32 16)), $ptr)> {
  let IsStore = true;
  let MemoryVT = type;
}

defvar WritableSpaces = ["flat", "global", "region", "local", "private"];

foreach space = WritableSpaces # ["constant"] in
let AddressSpaces = !cast<AddressSpaceList>("LoadAddress_" # space).AddrSpaces in {
  let IsLoad = true in {
    let IsNonExtLoad = true in
    def load_ # space : UnaryFragment<unindexedload>;
    foreach op = [extloadi8, extloadi16, sextloadi8, sextloadi16, zextloadi8, zextloadi16] in
      def op # _ # space : UnaryFragment<op>;

    foreach half = ["lo", "hi"] in {
      def load_d16_ # half # _ # space : BinaryFragment<!cast<SDNode>("SIload_d16_" # half)>;
      let MemoryVT = i8 in {
        def az_extloadi8_d16_ # half # _ # space : BinaryFragment<!cast<SDNode>("SIload_d16_" # half # "_u8")>;
        def sextloadi8_d16_ # half # _ # space : BinaryFragment<!cast<SDNode>("SIload_d16_" # half # "_i8")>;
      }
    }
  }

  let IsAtomic = true in
  foreach op = [atomic_load_nonext_16, atomic_load_nonext_32, atomic_load_nonext_64, atomic_load_aext_8,
                atomic_load_aext_16, atomic_load_sext_8, atomic_load_sext_16, atomic_load_zext_8,
                atomic_load_zext_16] in
    def op # _ # space : UnaryFragment<op>;
}

foreach space = WritableSpaces in
let AddressSpaces = !cast<AddressSpaceList>("StoreAddress_" # space).AddrSpaces in {
  let IsStore = true in {
    let IsTruncStore = false in
    def store_ # space : BinaryFragment<unindexedstore>;
    let IsTruncStore = true in
    def truncstore_ # space : BinaryFragment<unindexedstore>;
    foreach op = [truncstorei8, truncstorei16] in
      def op # _ # space : BinaryFragment<op>;
  }
  def store_hi16_ # space : StoreHi16<truncstorei16, i16>;
  def truncstorei8_hi16_ # space : StoreHi16<truncstorei8, i8>;
  def truncstorei16_hi16_ # space : StoreHi16<truncstorei16, i16>;

  let IsAtomic = true in
  foreach op = [atomic_store_8, atomic_store_16, atomic_store_32, atomic_store_64] in
    def op # _ # space : BinaryFragment<op>;
}

foreach bytes = [8, 16] in {
  let IsLoad = true in
  def load_align # bytes # _local : UnaryFragment<load_local>, Aligned<bytes>;
  let IsStore = true in
  def store_align # bytes # _local : BinaryFragment<store_local>, Aligned<bytes>;
}

// atomic_load_add_local_i32, and atomic_load_add_local_noret_i32 for one whose result is unused.
multiclass AtomicInSpaces<SDNode op, list<ValueType> types, dag operands = (ops node:$ptr, node:$value)> {
  foreach space = WritableSpaces in
  foreach type = types in
  let IsAtomic = true, MemoryVT = type,
      AddressSpaces = !cast<AddressSpaceList>("LoadAddress_" # space).AddrSpaces in {
    def _ # space # _ # type : PatFrag<operands, !setdagop(operands, op)>;
    let HasNoUse = true in
    def _ # space # _noret_ # type : PatFrag<operands, !setdagop(operands, op)>;
  }
}

foreach op = [atomic_swap, atomic_load_add, atomic_load_sub, atomic_load_and, atomic_load_or, atomic_load_xor,
              atomic_load_min, atomic_load_max, atomic_load_umin, atomic_load_umax,
              atomic_load_uinc_wrap, atomic_load_udec_wrap, AMDGPUatomic_cmp_swap] in
  defm "" # op : AtomicInSpaces<op, [i32, i64]>;
foreach op = [atomic_load_fadd, atomic_load_fmin, atomic_load_fmax] in
  defm "" # op : AtomicInSpaces<op, [f32, f64, v2f16, v2bf16]>;
defm atomic_cmp_swap : AtomicInSpaces<atomic_cmp_swap, [i32, i64], (ops node:$ptr, node:$expected, node:$value)>;

// A uniform, aligned load of memory that doesn't change, which the scalar cache may serve.
class SMRDLoadPat<PatFrag op> : UnaryFragment<op, [{ return isUniformLoad(N); }]>;
foreach op = [load, extloadi8, extloadi16, sextloadi8, sextloadi16, zextloadi8, zextloadi16] in
  def smrd_ # op : SMRDLoadPat<op>;
