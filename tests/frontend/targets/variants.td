include "base.td"

def COSTLY : Binary<GPR> { let usesCustomInserter = 1; }
def LONG : Binary<GPR> { let CodeSize = 8; }

def Symmetric : Pat<(umin GPR:$x, GPR:$y), (OP2 $x, $y)>;
def Commuted : Pat<(and GPR:$x, (not GPR:$y)), (OP2 $x, $y)>;
def Chain : Pat<(or (or (shl GPR:$x, (i32 1)), (srl GPR:$y, (i32 2))), GPR:$z), (OP3 $x, $y, $z)>;
def Repeated : Pat<(xor GPR:$z, (and GPR:$x, (xor GPR:$y, GPR:$z))), (OP3 $x, $y, $z)>;
def ConstantLeft : Pat<(mul 5, GPR:$x), (OP1 $x)>;

// Each rule is a commuted variant of the other, and so a duplicate unless their predicates differ.
def MulFirst : Pat<(add (mul GPR:$x, GPR:$y), GPR:$z), (OP3 $x, $y, $z)>;
def MulSecond : Pat<(add GPR:$z, (mul GPR:$x, GPR:$y)), (OP3 $z, $x, $y)>;
let Predicates = [HasWide, AsmOnly, HasFast] in
def MulFast : Pat<(add GPR:$z, (mul GPR:$x, GPR:$y)), (OP3 $y, $x, $z)>;

def ByInserter : Pat<(rotr GPR:$x, GPR:$y), (COSTLY $x, $y)>;
def ByCount : Pat<(rotr GPR:$x, GPR:$y), (OP1 (OP2 $x, $y))>;
def BySize : Pat<(rotr GPR:$x, GPR:$y), (LONG $x, $y)>;
def ByPlace : Pat<(rotr GPR:$x, GPR:$y), (OP2 $x, $y)>;
def Later : Pat<(rotr GPR:$x, GPR:$y), (ALT2 $x, $y)>;
let AddedComplexity = 1 in
def ByComplexity : Pat<(rotr GPR:$x, GPR:$y), (COSTLY $y, $x)>;

def Once : Pat<(bswap GPR:$x), (OP1 $x)>;
def Again : Pat<(bswap i32:$other), (OP1 $other)>;
let AddedComplexity = 100 in {
  def VectorLast : Pat<(sub v4i32:$x, v4i32:$y), (VEC2 $x, $y)>;
  def FloatLater : Pat<(fsub f32:$x, f32:$y), (MIX2 $x, $y)>;
}
