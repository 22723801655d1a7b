// The generic float nodes.

def SDTFPUnaryOp : SDTAlike<1, 1, 2, [SDTCisFP<0>]>;
def SDTFPSignOp : SDTAlike<1, 2, 2, [SDTCisFP<0>, SDTCisFP<2>]>;

// These touch only the sign bit.
def fneg : SDNode<"ISD::FNEG", SDTFPUnaryOp>;
def fabs : SDNode<"ISD::FABS", SDTFPUnaryOp>;
def fcopysign : SDNode<"ISD::FCOPYSIGN", SDTFPSignOp>;
