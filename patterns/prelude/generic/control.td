// Branches, and the addresses of symbols and stack slots.

def SDTPtrLeaf : SDTypeProfile<1, 0, [SDTCisPtrTy<0>]>;
def SDTBr : SDTypeProfile<0, 1, [SDTCisVT<0, OtherVT>]>;
def SDTBrcond : SDTypeProfile<0, 2, [SDTCisInt<0>, SDTCisVT<1, OtherVT>]>;
def SDTBrind : SDTypeProfile<0, 1, [SDTCisPtrTy<0>]>;
def SDTBrCC : SDTypeProfile<0, 4, [SDTCisVT<0, OtherVT>, SDTCisSameAs<1, 2>, SDTCisVT<3, OtherVT>]>;

def bb : SDNode<"ISD::BasicBlock", SDTOther, [], "BasicBlockSDNode">;
def br : SDNode<"ISD::BR", SDTBr, [SDNPHasChain]>;
def brcond : SDNode<"ISD::BRCOND", SDTBrcond, [SDNPHasChain]>;
def brind : SDNode<"ISD::BRIND", SDTBrind, [SDNPHasChain]>;
def brcc : SDNode<"ISD::BR_CC", SDTBrCC, [SDNPHasChain]>;

// The name in a pattern, the opcode and the C++ class. With a `t` before it, the node is already an operand.
foreach row = [["globaladdr", "GlobalAddress", "GlobalAddress"],
               ["globaltlsaddr", "GlobalTLSAddress", "GlobalAddress"],
               ["externalsym", "ExternalSymbol", "ExternalSymbol"],
               ["blockaddress", "BlockAddress", "BlockAddress"],
               ["constpool", "ConstantPool", "ConstantPool"],
               ["jumptable", "JumpTable", "JumpTable"],
               ["frameindex", "FrameIndex", "FrameIndex"]] in {
  def "" # row[0] : SDNode<"ISD::" # row[1], SDTPtrLeaf, [], row[2] # "SDNode">;
  def t # row[0] : SDNode<"ISD::Target" # row[1], SDTPtrLeaf, [], row[2] # "SDNode">;
}
def mcsym : SDNode<"ISD::MCSymbol", SDTPtrLeaf, [], "MCSymbolSDNode">;
