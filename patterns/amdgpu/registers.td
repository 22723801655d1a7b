// Registers, their classes, and the operands that take them.

let Namespace = "AMDGPU" in {
  foreach i = 0...15 in
    def sub # i : SubRegIndex<32, !mul(32, i)>;
  foreach i = [0, 2, 4, 6] in
    def sub # i # _sub # !add(i, 1) : SubRegIndex<64, !mul(32, i)> {
      let CoveringSubRegIndices = [!cast<SubRegIndex>("sub" # i), !cast<SubRegIndex>("sub" # !add(i, 1))];
    }

  foreach i = 0...255 in
    def VGPR # i : Register<"v" # i> { let HWEncoding = !add(256, i); }
  foreach i = 0...101 in
    def SGPR # i : Register<"s" # i> { let HWEncoding = i; }

  def SCC : Register<"scc">;
  def M0 : Register<"m0">;
  def SGPR_NULL : Register<"null">;
  foreach pair = ["VCC", "EXEC", "FLAT_SCR"] in {
    def pair # _LO : Register<!tolower(pair) # "_lo">;
    def pair # _HI : Register<!tolower(pair) # "_hi">;
    def !strconcat("", pair) : Register<!tolower(pair)> {
      let SubRegs = [!cast<Register>(pair # "_LO"), !cast<Register>(pair # "_HI")];
      let SubRegIndices = [sub0, sub1];
      let CoveredBySubRegs = true;
    }
  }
}

// Runs of `count` registers of a file, starting at every `stride`th.
class RegisterRuns<string file, int last, int count, int stride>
    : RegisterTuples<!foreach(i, !range(count), !cast<SubRegIndex>("sub" # i)),
                     !foreach(i, !range(count), (decimate (sequence file # "%u", i, last), stride))>;

// A class says which banks its registers are in: scalar, vector or both.
class SIRegisterClass<list<ValueType> types, dag members> : RegisterClass<"AMDGPU", types, 32, members> {
  bit HasSGPR = false;
  bit HasVGPR = false;
}
let HasSGPR = true in
class ScalarClass<list<ValueType> types, dag members> : SIRegisterClass<types, members>;
let HasVGPR = true in
class VectorClass<list<ValueType> types, dag members> : SIRegisterClass<types, members>;

defvar Types32 = [i32, f32, i16, f16, bf16, v2i16, v2f16, v2bf16];
defvar Types64 = [i64, f64, v2i32, v2f32, v4i16, v4f16, v4bf16];
defvar Types128 = [v4i32, v4f32, v2i64, v2f64, v8i16, v8f16];

def SGPRPairs : RegisterRuns<"SGPR", 101, 2, 2>;
def VGPRPairs : RegisterRuns<"VGPR", 255, 2, 1>;

def VGPR_32 : VectorClass<Types32, (sequence "VGPR%u", 0, 255)>;
def SGPR_32 : ScalarClass<Types32, (sequence "SGPR%u", 0, 101)>;
def VReg_64 : VectorClass<Types64, (add VGPRPairs)>;
def SGPR_64 : ScalarClass<Types64, (add SGPRPairs)>;

// An i1 is a bit of a lane mask, which is one scalar register or two.
def SReg_32 : ScalarClass<Types32 # [i1], (add SGPR_32, VCC_LO, VCC_HI, EXEC_LO, EXEC_HI, M0, SGPR_NULL)>;
def SReg_64 : ScalarClass<Types64 # [i1], (add SGPR_64, VCC, EXEC)>;

let isAllocatable = false in {
  def SReg_1 : ScalarClass<[i1], (add SReg_64, SReg_32)>;
  def SCC_CLASS : ScalarClass<[i1], (add SCC)>;
  def M0_CLASS : ScalarClass<[i32], (add M0)>;
  def VS_32 : VectorClass<Types32, (add VGPR_32, SReg_32)> { let HasSGPR = true; }
  def VS_64 : VectorClass<Types64, (add VReg_64, SReg_64)> { let HasSGPR = true; }
}

foreach count = [3, 4, 8, 16] in {
  defvar size = !mul(32, count);
  defvar types = !if(!eq(count, 4), Types128,
                     !foreach(element, ["i32", "f32"], !cast<ValueType>("v" # count # element)))
                 # !if(!eq(count, 8), [v16i16, v16f16], []<ValueType>);
  def VGPRRuns # count : RegisterRuns<"VGPR", 255, count, 1>;
  def SGPRRuns # count : RegisterRuns<"SGPR", 101, count, 4>;
  def VReg_ # size : VectorClass<types, (add !cast<RegisterTuples>("VGPRRuns" # count))>;
  def SGPR_ # size : ScalarClass<types, (add !cast<RegisterTuples>("SGPRRuns" # count))>;
  def SReg_ # size : ScalarClass<types, (add !cast<RegisterClass>("SGPR_" # size))>;
}

// gfx90a's tuples start at an even register.
foreach size = [64, 96, 128] in {
  defvar any = !cast<RegisterClass>("VReg_" # size);
  def VReg_ # size # _Align2 : VectorClass<any.RegTypes, (decimate any, 2)>;
}

// A source operand also takes an immediate. `kind` says how it reads one.
class SourceOperand<RegisterClass registers, string kind> : RegisterOperand<registers> {
  let OperandType = "OPERAND_REG_" # kind;
}

def SSrc_b32 : SourceOperand<SReg_32, "IMM_INT32">;
def SSrc_b64 : SourceOperand<SReg_64, "IMM_INT64">;
def SSrc_i1 : RegisterOperand<SReg_1>;
def VSrc_b32 : SourceOperand<VS_32, "IMM_INT32">;
def VSrc_b64 : SourceOperand<VS_64, "IMM_INT64">;
def VOPDstS64orS32 : RegisterOperand<SReg_1>;
