// The generic nodes that move bits and vector elements.

def bitconvert : SDNode<"ISD::BITCAST", SDTUnaryOp>;
def scalar_to_vector : SDNode<"ISD::SCALAR_TO_VECTOR", SDTUnaryOp>;
def splat_vector : SDNode<"ISD::SPLAT_VECTOR", SDTUnaryOp>;
def freeze : SDNode<"ISD::FREEZE", SDTAlike<1, 1, 2>>;
def build_vector : SDNode<"ISD::BUILD_VECTOR", SDTypeProfile<1, -1, []>>;
def vector_reverse : SDNode<"ISD::VECTOR_REVERSE", SDTAlike<1, 1, 2, [SDTCisVec<0>]>>;

def SDTVecExtract : SDTypeProfile<1, 2, [SDTCisEltOfVec<0, 1>, SDTCisPtrTy<2>]>;
def SDTVecInsert : SDTAlike<1, 3, 2, [SDTCisEltOfVec<2, 1>, SDTCisPtrTy<3>]>;
def extractelt : SDNode<"ISD::EXTRACT_VECTOR_ELT", SDTVecExtract>;
def insertelt : SDNode<"ISD::INSERT_VECTOR_ELT", SDTVecInsert>;

// The same two, with a scalar that may be wider than the element.
def vector_extract : SDNode<"ISD::EXTRACT_VECTOR_ELT", SDTypeProfile<1, 2, [SDTCisPtrTy<2>]>>;
def vector_insert : SDNode<"ISD::INSERT_VECTOR_ELT", SDTAlike<1, 3, 2, [SDTCisPtrTy<3>]>>;

def SDTSubVecExtract : SDTypeProfile<1, 2, [SDTCisSubVecOfVec<0, 1>, SDTCisInt<2>]>;
def SDTSubVecInsert : SDTAlike<1, 3, 2, [SDTCisSubVecOfVec<2, 1>, SDTCisInt<3>]>;
def extract_subvector : SDNode<"ISD::EXTRACT_SUBVECTOR", SDTSubVecExtract>;
def insert_subvector : SDNode<"ISD::INSERT_SUBVECTOR", SDTSubVecInsert>;
def concat_vectors
    : SDNode<"ISD::CONCAT_VECTORS", SDTypeProfile<1, 2, [SDTCisSubVecOfVec<1, 0>, SDTCisSameAs<1, 2>]>>;

def SDTVSelect : SDTypeProfile<1, 3, SDTSelect.Constraints # [SDTCisVec<0>, SDTCisSameNumEltsAs<0, 1>]>;
def vselect : SDNode<"ISD::VSELECT", SDTVSelect>;

def SDTExtInvec
    : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>, SDTCisVec<0>, SDTCisVec<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def sext_invec : SDNode<"ISD::SIGN_EXTEND_VECTOR_INREG", SDTExtInvec>;
def zext_invec : SDNode<"ISD::ZERO_EXTEND_VECTOR_INREG", SDTExtInvec>;

def SDTVecReduce : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisVec<1>]>;
foreach op = ["add", "smin", "smax", "umin", "umax"] in
  def vecreduce_ # op : SDNode<"ISD::VECREDUCE_" # !toupper(op), SDTVecReduce>;

def immAllOnesV : SDPatternOperator;
def immAllZerosV : SDPatternOperator;
def vnot : PatFrag<(ops node:$a), (xor $a, immAllOnesV)>;
def undef_or_freeze_undef : PatFrags<(ops), [(undef), (freeze undef)]>;
