// The target's own nodes, with what the host's language means by them.

// A division with a result for all inputs, where `sdiv` and its kin have undefined behaviour.
multiclass Total<SDNode generic, dag byZero, dag byMinusOne = (generic $a, $b)> {
  def NAME : SDNode<"RV32ISD::" # !toupper(NAME), SDTIntBinOp>;
  def : Meaning<(!cast<SDNode>(NAME) i32:$a, i32:$b),
                (select (i32 (seteq $b, 0)), byZero,
                        (select (i32 (seteq $b, -1)), byMinusOne, (generic $a, $b)))>;
}
defm total_sdiv : Total<sdiv, (i32 -1), (ineg $a)>;
defm total_srem : Total<srem, (i32 $a), (i32 0)>;
defm total_udiv : Total<udiv, (i32 -1)>;
defm total_urem : Total<urem, (i32 $a)>;

// Sets all the bits of each byte that isn't zero.
def fill_bytes : SDNode<"RV32ISD::FILL_BYTES", SDTIntUnaryOp>;
def : Meaning<(fill_bytes i32:$a),
              (i32 (bitconvert (v4i8 (setne (v4i8 (bitconvert $a)), (v4i8 (bitconvert (i32 0)))))))>;
