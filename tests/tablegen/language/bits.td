// Conversions, ranges of bits, and bits that stay unset.
deftype Nibble = bits<4>;
class Converts<bits<2> b, int i, bit t> { int fromBits = b; Nibble fromInt = i; bits<1> fromBit = t; }
def Converted : Converts<-1, 0b101, 0b1> {
  list<bits<2>> items = [1, -2];
  list<int> numbers = [0b11, 0b01];
  bits<70> wide = -1;
  bits<64> all = -1;
  int signed = all;
  bits<6> joined = {fromInt{1-0}, 1, 0b01, ?};
  bits<3> reversed = fromInt{0...2};
  bits<4> ofLiteral = 0xA5{7-4};
}

class Encoding<bits<3> op> {
  field bits<16> Inst;
  bits<4> dst;
  bits<4> alias = dst;
  bit flag;
  bit has = 0;
  let Inst{2-0} = op;
  let Inst{7-4} = alias;
  let Inst{8} = flag;
  let Inst{10, 9} = {op{0}, dst{3}};
  let Inst{12-11} = !if(has, 2, ?);
  let Inst{13} = !not(dst{0});
}
def Open : Encoding<5>;
def Fixed : Encoding<1> { let dst = 6; let flag = 1; let has = 1; }
def Partly : Encoding<1> { let dst{1-0} = 2; }
def OwnBits : Encoding<3> { let Inst{15} = Inst{0}; }

multiclass M { def _e : Encoding<2>; }
let Inst<15-14> = 3 in { def Let : Encoding<0>; let Inst<0> = 1 in defm Defm : M; }

def Loose { int u; field int same = u; field int sum = !add(u, 1, 2); field list<int> held = [u]; }
def Held { bits<2> b; list<bits<2>> items = [b]; dag d = (Loose b); }
