// LLVM's value types. `Value` only orders them: where several would do, inference takes the lowest.

class ValueType<int size, int value> {
  string Namespace = "MVT";
  string LLVMName = NAME;
  int Size = size;
  int Value = value;
  int nElem = 1;
  ValueType ElementType = ?;
  bit isInteger = false;
  bit isFP = false;
  bit isVector = false;
  bit isScalable = false;
  int NF = 0;
  bit isCheriCapability = false;
}

def OtherVT : ValueType<0, 0>;

let isInteger = true in
foreach log = 0...9 in
  def i # !shl(1, log) : ValueType<!shl(1, log), !add(1, log)>;

let isFP = true in {
  def bf16 : ValueType<16, 11>;
  def f16 : ValueType<16, 12>;
  def f32 : ValueType<32, 13>;
  def f64 : ValueType<64, 14>;
  def f80 : ValueType<80, 15>;
  def f128 : ValueType<128, 16>;
  def ppcf128 : ValueType<128, 17>;
}

class PatselVector<int count, ValueType element, int rank, bit scalable>
    : ValueType<!mul(count, element.Size), !add(!mul(!add(rank, !mul(20, scalable)), 10000), count)> {
  let nElem = count;
  let ElementType = element;
  let isInteger = element.isInteger;
  let isFP = element.isFP;
  let isVector = true;
  let isScalable = scalable;
}

// Of each element: a vector for each power of two up to `most`, and for `others`; and scalable ones up to `scalable`.
class PatselVectors<int order, ValueType of, int most, list<int> others, int scalable = 0> {
  defvar powers = !foreach(log, !range(13), !shl(1, log));
  int Rank = order;
  ValueType Element = of;
  list<int> Fixed = !filter(n, powers, !le(n, most)) # others;
  list<int> Scalable = !filter(n, powers, !le(n, scalable));
}

foreach row = [PatselVectors<1, i1, 4096, [3, 5, 6, 7], 64>,
               PatselVectors<2, i2, 0, [128, 256]>,
               PatselVectors<3, i4, 0, [64, 128]>,
               PatselVectors<4, i8, 1024, [3, 5, 6, 7], 64>,
               PatselVectors<5, i16, 512, [3, 5, 6, 7, 4096], 32>,
               PatselVectors<6, i32, 4096, [3, 5, 6, 7, 9, 10, 11, 12, 24, 48], 32>,
               PatselVectors<7, i64, 256, [3], 32>,
               PatselVectors<8, i128, 2, []>,
               PatselVectors<9, f16, 512, [3, 5, 6, 7, 4096], 32>,
               PatselVectors<10, bf16, 512, [3, 2048, 4096], 32>,
               PatselVectors<11, f32, 2048, [3, 5, 6, 7, 9, 10, 11, 12], 16>,
               PatselVectors<12, f64, 256, [3], 8>] in {
  foreach count = row.Fixed in
    def v # count # row.Element : PatselVector<count, row.Element, row.Rank, false>;
  foreach count = row.Scalable in
    def nxv # count # row.Element : PatselVector<count, row.Element, row.Rank, true>;
}

// RISC-V's tuples of scalable vectors, which take at most eight registers.
foreach count = [1, 2, 4, 8, 16, 32] in
foreach fields = 2...8 in
if !le(!mul(count, fields), 64) then
  def riscv_nxv # count # i8x # fields : ValueType<!mul(8, count, fields), !add(400000, !mul(10, count), fields)> {
    let ElementType = i8;
    let NF = fields;
  }

// Types that are no numbers.
def x86mmx : ValueType<64, 500000>;
def Glue : ValueType<0, 500001>;
def isVoid : ValueType<0, 500002>;
def untyped : ValueType<8, 500003>;
def funcref : ValueType<0, 500004>;
def externref : ValueType<0, 500005>;
def exnref : ValueType<0, 500006>;
def x86amx : ValueType<8192, 500007>;
def i64x8 : ValueType<512, 500008>;
def aarch64svcount : ValueType<16, 500009>;
def spirvbuiltin : ValueType<0, 500010>;
def amdgpuBufferFatPointer : ValueType<160, 500011>;
def amdgpuBufferStridedPointer : ValueType<192, 500012>;
def aarch64mfp8 : ValueType<8, 500013>;
let isCheriCapability = true in {
  def c64 : ValueType<64, 500014>;
  def c128 : ValueType<128, 500015>;
}
def cPTR : ValueType<0, 500016>;
def token : ValueType<0, 500017>;
def MetadataVT : ValueType<0, 500018>;

// These stand for any type of a kind.
def pAny : ValueType<0, 500019>;
def vAny : ValueType<0, 500020>;
def fAny : ValueType<0, 500021>;
def iAny : ValueType<0, 500022>;
def iPTR : ValueType<0, 500023>;
def Any : ValueType<0, 500024>;

class PtrValueType<ValueType scalar, int space> : ValueType<scalar.Size, scalar.Value> {
  int AddrSpace = space;
  let LLVMName = scalar.LLVMName;
  let isInteger = true;
}
