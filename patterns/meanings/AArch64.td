// A64's instructions on general registers, from Arm's architecture manual, and the nodes that LLVM's back end
// defines. An immediate is as LLVM's encoder takes it, and a reserved encoding gives poison.
include "meanings/common.td"

def : LittleEndianIf<"IsLE">;
def : FirstElementLowest;
def : PointerType<i64>;
foreach part = ["sub_32", "bsub", "hsub", "ssub", "dsub"] in
  def : ClearsUpperBits<part>;
def : VectorsLeftOut;

def : PatselMeaning<"WZR", (ins), (i32 0)>;
def : PatselMeaning<"XZR", (ins), (i64 0)>;

include "meanings/aarch64/steps.td"
include "meanings/aarch64/flags.td"
include "meanings/aarch64/operands.td"
include "meanings/aarch64/arithmetic.td"
include "meanings/aarch64/bits.td"
include "meanings/aarch64/conditions.td"
include "meanings/aarch64/memory.td"
include "meanings/aarch64/atomics.td"
include "meanings/aarch64/exclusives.td"
include "meanings/aarch64/system.td"
