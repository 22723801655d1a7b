// Exclusive loads and stores. The monitor isn't modelled, so each is an effect of which a proof compares the
// address, the size, the stored bytes, and whether it acquires or releases.

class PatselA64Exclusive<string name, ValueType result, int operands>
  : SDNode<"PatselA64::" # name,
           SDTypeProfile<1, operands, !foreach(n, !range(!add(operands, 1)), SDTCisVT<n, !if(n, i64, result)>)>,
           [SDNPHasChain]>;
def PatselA64LoadExclusive : PatselA64Exclusive<"LOAD_EXCLUSIVE", i64, 3>;
def PatselA64StoreExclusive : PatselA64Exclusive<"STORE_EXCLUSIVE", i32, 4>;
def : Uninterpreted<(PatselA64LoadExclusive i64:$address, i64:$size, i64:$acquires)>;
def : Uninterpreted<(PatselA64StoreExclusive i64:$value, i64:$address, i64:$size, i64:$releases)>;

def PatselA64LowBytes : PatFrag<(ops node:$x, node:$size), (and $x, (srl -1, (i64 (sub 64, (shl $size, (i32 3))))))>;

foreach ordered = [0, 1] in {
  defvar read = "LD" # !if(ordered, "A", "") # "XR";
  defvar write = "ST" # !if(ordered, "L", "") # "XR";
  def : PatselMeaning<"int_aarch64_" # !tolower(read), (ins i64:$p),
                      (i64 (PatselA64LowBytes (PatselA64LoadExclusive $p, PatselAccessSize, ordered), PatselAccessSize))>;
  def : PatselMeaning<"int_aarch64_" # !tolower(write), (ins i64:$v, i64:$p),
                      (PatselA64StoreExclusive (PatselA64LowBytes $v, PatselAccessSize), $p, PatselAccessSize, ordered)>;

  foreach scale = 0...3 in {
    defvar letter = !substr("BHWX", scale, 1);
    defvar type = !if(!eq(letter, "X"), i64, i32);
    defvar size = !shl(1, scale);
    def : PatselMeaning<read # letter, (ins i64:$p),
                        (PatselResize<i64, type> (PatselA64LowBytes (PatselA64LoadExclusive $p, size, ordered), size))>;
    def : PatselMeaning<write # letter, (ins type:$v, i64:$p),
                        (PatselA64StoreExclusive (PatselA64LowBytes (PatselResize<type, i64> $v), size), $p, size, ordered)>;
  }
}
