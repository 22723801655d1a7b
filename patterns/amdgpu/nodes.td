// AMDGPU's own nodes.

def AMDGPUDTIntTernaryOp : SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<3>]>;
def AMDGPUMul24Op : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameAs<1, 2>]>;

class AMDGPUNode<string name, SDTypeProfile profile, list<SDNodeProperty> properties = []>
    : SDNode<"AMDGPUISD::" # !toupper(name), profile, properties>;

foreach name = ["smed3", "umed3", "smin3", "umin3", "smax3", "umax3", "mad_i24", "mad_u24",
                "bfi", "bfe_i32", "bfe_u32", "perm"] in
  def AMDGPU # name : AMDGPUNode<name, AMDGPUDTIntTernaryOp>;

// Products of the low 24 bits: 32 or 64 bits of one, and bits 32 to 63.
foreach sign = ["i", "u"] in {
  def AMDGPUmul_ # sign # "24" : AMDGPUNode<"mul_" # sign # "24", AMDGPUMul24Op, [SDNPCommutative]>;
  def AMDGPUmulhi_ # sign # "24" : AMDGPUNode<"mulhi_" # sign # "24", SDTIntBinOp, [SDNPCommutative]>;
}

// The first set bit from the top, the first that isn't a sign bit, the first from the bottom; or -1.
foreach name = ["ffbh_u32", "ffbh_i32", "ffbl_b32"] in
  def AMDGPU # name : AMDGPUNode<name, SDTIntBitCountUnaryOp>;

def AMDGPUbfm : AMDGPUNode<"bfm", SDTIntBinOp>;

// An integer from its low and its high half. LLVM selects it in C++, so its files don't name it.
def build_pair : SDNode<"ISD::BUILD_PAIR", SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameAs<1, 2>]>>;

// LLVM selects this in C++ too.
def poison : SDNode<"ISD::POISON", SDTUNDEF>;

// A sum or a difference with its carry, and the same with a carry in. These are generic nodes that LLVM
// selects in C++, so its files don't name them.
foreach op = ["uaddo", "usubo"] in {
  defvar types = [SDTCisInt<0>, SDTCisVT<1, i1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>];
  def "" # op : SDNode<"ISD::" # !toupper(op), SDTypeProfile<2, 2, types>>;
  def op # _carry : SDNode<"ISD::" # !toupper(op) # "_CARRY", SDTypeProfile<2, 3, types # [SDTCisVT<4, i1>]>>;
}
