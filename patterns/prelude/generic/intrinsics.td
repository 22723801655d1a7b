// The classes that intrinsics are made of.

class IntrinsicProperty;

// These say what an intrinsic does to memory. With none of them, it may do anything.
foreach name = ["NoMem", "ReadMem", "WriteMem", "ArgMemOnly", "InaccessibleMemOnly",
                "InaccessibleMemOrArgMemOnly", "HasSideEffects"] in
  def Intr # name : IntrinsicProperty;
def Commutative : IntrinsicProperty;

// Selection reads none of the other properties.
foreach name = ["Cold", "Convergent", "NoCallback", "NoDuplicate", "NoFree", "NoMerge", "NoReturn", "NoSync",
                "Speculatable", "WillReturn"] in
  def Intr # name : IntrinsicProperty;

class AttrIndex<int index> { int Value = index; }
def RetIndex : AttrIndex<0>;
class ArgIndex<int argument> : AttrIndex<!add(argument, 1)>;

class ArgumentProperty<AttrIndex index> : IntrinsicProperty { int ArgNo = index.Value; }
class ImmArg<ArgIndex index> : ArgumentProperty<index>;
class NoCapture<ArgIndex index> : ArgumentProperty<index>;
class NoUndef<AttrIndex index> : ArgumentProperty<index>;
class ReadOnly<ArgIndex index> : ArgumentProperty<index>;
class WriteOnly<ArgIndex index> : ArgumentProperty<index>;

class LLVMType<ValueType type> { ValueType VT = type; }
class LLVMQualPointerType<int space> : LLVMType<iPTR> { int AddrSpace = space; }
// The type of the overloaded result or parameter with this number.
class LLVMMatchType<int number> : LLVMType<OtherVT> { int Number = number; }

foreach type = [i1, i8, i16, i32, i64, i128, v2i16, v4i16, v2i32, v3i32, v4i32, v8i32, v2i64,
                v2f16, v4f16, v2f32, v3f32, v4f32, v2f64] in
  def llvm_ # type # _ty : LLVMType<type>;
def llvm_half_ty : LLVMType<f16>;
def llvm_bfloat_ty : LLVMType<bf16>;
def llvm_float_ty : LLVMType<f32>;
def llvm_double_ty : LLVMType<f64>;
def llvm_ptr_ty : LLVMQualPointerType<0>;

// Overloaded types.
def llvm_any_ty : LLVMType<Any>;
def llvm_anyint_ty : LLVMType<iAny>;
def llvm_anyfloat_ty : LLVMType<fAny>;
def llvm_anyvector_ty : LLVMType<vAny>;
def llvm_anyptr_ty : LLVMType<pAny>;

class Intrinsic<list<LLVMType> results, list<LLVMType> parameters = [], list<IntrinsicProperty> properties = [],
                string name = "", list<SDNodeProperty> nodeProperties = []> : SDPatternOperator {
  string LLVMName = name;
  string TargetPrefix = "";
  list<LLVMType> RetTypes = results;
  list<LLVMType> ParamTypes = parameters;
  list<IntrinsicProperty> IntrProperties = properties;
  let Properties = nodeProperties;
}

class DefaultAttrsIntrinsic<list<LLVMType> results, list<LLVMType> parameters = [],
                            list<IntrinsicProperty> properties = [], string name = "",
                            list<SDNodeProperty> nodeProperties = []>
    : Intrinsic<results, parameters, properties, name, nodeProperties>;

class ClangBuiltin<string name> { string ClangBuiltinName = name; }
