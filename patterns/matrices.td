// Sparse matrix multiplies. The proofs check only that each operand gets to its place.
include "AMDGPU.td"

def SignedElements : SDNodeXForm<timm, [{ return CurDAG->getTargetConstant(8 | N->getZExtValue(), SDLoc(N), MVT::i32); }]>;

foreach shape = SparseShapes in {
  defvar op = !cast<SDPatternOperator>("int_amdgcn_swmmac_" # !tolower(shape.Name));
  // A shift of the indices by a whole byte or half folds into the `index_key` operand.
  defvar indices = !if(shape.Key, (ops (i32 (!cast<ComplexPattern>("SWMMACIndex" # shape.Key) i32:$indices, i32:$key))),
                       (ops i32:$indices));
  defvar given = !if(shape.Integers,
                     !con((ops (i1 timm:$asigned), shape.A:$a, (i1 timm:$bsigned), shape.B:$b, shape.Sum:$sum), indices,
                          (ops (i1 timm:$clamp))),
                     !con((ops shape.A:$a, shape.B:$b, shape.Sum:$sum), indices));
  defvar factors = !cond(shape.Integers : (ops (SignedElements $asigned), $a, (SignedElements $bsigned), $b),
                         shape.Halves : (ops (i32 8), $a, (i32 8), $b), true : (ops $a, $b));
  defvar operands = !con(factors, (ops $sum, $indices), !if(shape.Key, (ops $key), (ops)),
                         !if(shape.Integers, (ops $clamp), (ops)));
  let SubtargetPredicate = isGFX12Plus, WaveSizePredicate = shape.Wave in
  def Sparse_ # shape.Name # _ # shape.Sum
      : GCNPat<(shape.Sum !setdagop(given, op)), !setdagop(operands, !cast<Instruction>(shape.Opcode))>;
}
