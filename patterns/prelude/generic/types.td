// Value types. `Value` only orders them: where several would do, inference takes the lowest.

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
}

def OtherVT : ValueType<0, 0>;

let isInteger = true in
foreach log = 0...7 in
  def i # !shl(1, log) : ValueType<!shl(1, log), !add(1, log)>;

let isFP = true in {
  def bf16 : ValueType<16, 10>;
  def f16 : ValueType<16, 11>;
  def f32 : ValueType<32, 12>;
  def f64 : ValueType<64, 13>;
  def f128 : ValueType<128, 14>;
}

foreach element = [i1, i8, i16, i32, i64, f16, bf16, f32, f64] in
foreach count = [1, 2, 3, 4, 8, 16, 32] in
  def v # count # element : ValueType<!mul(count, element.Size), !add(!mul(100, element.Value), count)> {
    let nElem = count;
    let ElementType = element;
    let isInteger = element.isInteger;
    let isFP = element.isFP;
    let isVector = true;
  }

def Glue : ValueType<0, 2000>;
def isVoid : ValueType<0, 2001>;
def untyped : ValueType<8, 2002>;

// These stand for any type of a kind.
def pAny : ValueType<0, 2003>;
def vAny : ValueType<0, 2004>;
def fAny : ValueType<0, 2005>;
def iAny : ValueType<0, 2006>;
def iPTR : ValueType<0, 2007>;
def Any : ValueType<0, 2008>;

class PtrValueType<ValueType scalar, int space> : ValueType<scalar.Size, scalar.Value> {
  int AddrSpace = space;
  let LLVMName = scalar.LLVMName;
  let isInteger = true;
}
