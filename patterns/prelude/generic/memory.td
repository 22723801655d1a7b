// The generic loads and stores. A fragment tests its fields only if it also sets IsLoad or IsStore.

def SDTLoad : SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>;
def SDTStore : SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>;

def ld : SDNode<"ISD::LOAD", SDTLoad, [SDNPHasChain, SDNPMayLoad, SDNPMemOperand]>;
def st : SDNode<"ISD::STORE", SDTStore, [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;

let IsLoad = true in {
  let IsUnindexed = true in
  def unindexedload : PatFrag<(ops node:$ptr), (ld $ptr)>;

  let IsNonExtLoad = true in
  def load : PatFrag<(ops node:$ptr), (unindexedload $ptr)>;
  let IsAnyExtLoad = true in
  def extload : PatFrag<(ops node:$ptr), (unindexedload $ptr)>;
  let IsSignExtLoad = true in
  def sextload : PatFrag<(ops node:$ptr), (unindexedload $ptr)>;
  let IsZeroExtLoad = true in
  def zextload : PatFrag<(ops node:$ptr), (unindexedload $ptr)>;

  // zextloadi8 reads an i8, and zextloadvi8 a vector of them.
  foreach op = [extload, sextload, zextload] in
  foreach type = [i1, i8, i16, i32, i64] # !if(!eq(op, extload), [f16, f32, f64], []<ValueType>) in {
    let MemoryVT = type in
    def op # type : PatFrag<(ops node:$ptr), (op $ptr)>;
    let ScalarMemoryVT = type in
    def op # v # type : PatFrag<(ops node:$ptr), (op $ptr)>;
  }
}

let IsStore = true in {
  let IsUnindexed = true in
  def unindexedstore : PatFrag<(ops node:$val, node:$ptr), (st $val, $ptr)>;

  let IsTruncStore = false in
  def store : PatFrag<(ops node:$val, node:$ptr), (unindexedstore $val, $ptr)>;
  let IsTruncStore = true in
  def truncstore : PatFrag<(ops node:$val, node:$ptr), (unindexedstore $val, $ptr)>;

  foreach type = [i8, i16, i32, i64, f16, f32, f64] in {
    let MemoryVT = type in
    def truncstore # type : PatFrag<(ops node:$val, node:$ptr), (truncstore $val, $ptr)>;
    let ScalarMemoryVT = type in
    def truncstorev # type : PatFrag<(ops node:$val, node:$ptr), (truncstore $val, $ptr)>;
  }
}

// Neither volatile nor atomic.
def simple_load : PatFrag<(ops node:$ptr), (load $ptr), [{ return cast<MemSDNode>(N)->isSimple(); }]>;
def simple_store : PatFrag<(ops node:$val, node:$ptr), (store $val, $ptr), [{ return cast<MemSDNode>(N)->isSimple(); }]>;
