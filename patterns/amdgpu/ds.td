// The data share. With the gds operand set, an instruction reaches the region space and not the local one.

def gds : Operand<i1>;
def Offset0 : Operand<i32>;
def Offset1 : Operand<i32>;
def Swizzle : Operand<i16>;

// (ins VGPR_32:$addr, A:$data0, A:$data1, ...)
class DSInputs<int size, int count, dag offsets = (ins Offset:$offset)> {
  defvar data = !listsplat(!cast<RegisterOperand>("AVLdSt_" # size), count);
  dag List = !con((ins VGPR_32:$addr), !dag(ins, data, !foreach(i, !range(count), "data" # i)), offsets, (ins gds:$gds));
}

class DSOutputs<int size> {
  dag List = (outs !cast<RegisterOperand>("AVLdSt_" # size):$vdst);
}

// The plain form reads its limits from M0. From gfx9 on, only the region space needs that.
multiclass DSForms<dag outputs, dag inputs, bit loads, bit stores> {
  let Uses = [M0, EXEC] in
  def "" : VectorMemory<outputs, inputs, loads, stores>;
  def _gfx9 : VectorMemory<outputs, inputs, loads, stores>;
}

foreach name = ["U8", "I8", "U16", "I16"] in
  defm DS_READ_ # name : DSForms<DSOutputs<32>.List, DSInputs<32, 0>.List, true, false>;
foreach name = ["B8", "B16"] in {
  defm DS_WRITE_ # name : DSForms<(outs), DSInputs<32, 1>.List, false, true>;
  def DS_WRITE_ # name # _D16_HI : VectorMemory<(outs), DSInputs<32, 1>.List, false, true>;
}
foreach size = [32, 64, 96, 128] in {
  defm DS_READ_B # size : DSForms<DSOutputs<size>.List, DSInputs<size, 0>.List, true, false>;
  defm DS_WRITE_B # size : DSForms<(outs), DSInputs<size, 1>.List, false, true>;
}

let Constraints = "$vdst = $vdst_in" in
foreach name = ["U8", "I8", "U16"] in
foreach half = ["_D16", "_D16_HI"] in
  def DS_READ_ # name # half
      : VectorMemory<DSOutputs<32>.List, !con(DSInputs<32, 0>.List, (ins AVLdSt_32:$vdst_in)), true, false>;

multiclass DSAtomicForms<string type, int size, int count = 1> {
  defm _ # type # size : DSForms<(outs), DSInputs<size, count>.List, true, true>;
  defm _RTN_ # type # size : DSForms<DSOutputs<size>.List, DSInputs<size, count>.List, true, true>;
}

foreach size = [32, 64] in {
  // Two accesses, whose offsets count in units of one.
  defvar offsets = (ins Offset0:$offset0, Offset1:$offset1);
  defm DS_READ2_B # size : DSForms<DSOutputs<!mul(2, size)>.List, DSInputs<size, 0, offsets>.List, true, false>;
  defm DS_WRITE2_B # size : DSForms<(outs), DSInputs<size, 2, offsets>.List, false, true>;

  foreach op = ["ADD", "SUB", "INC", "DEC"] in
    defm DS_ # op : DSAtomicForms<"U", size>;
  foreach op = ["AND", "OR", "XOR"] in
    defm DS_ # op : DSAtomicForms<"B", size>;
  foreach op = ["MIN", "MAX"] in
  foreach type = ["I", "U", "F"] in
    defm DS_ # op : DSAtomicForms<type, size>;
  defm DS_WRXCHG_RTN_B # size : DSForms<DSOutputs<size>.List, DSInputs<size, 1>.List, true, true>;

  // CMPST takes the expected value first, and CMPSTORE the new one.
  let SubtargetPredicate = isGFX9GFX10 in
  defm DS_CMPST : DSAtomicForms<"B", size, 2>;
  let SubtargetPredicate = isGFX11Plus in
  defm DS_CMPSTORE : DSAtomicForms<"B", size, 2>;
}

defm DS_ADD : DSAtomicForms<"F", 32>;
let SubtargetPredicate = HasLdsAtomicAddF64 in {
  def DS_ADD_F64 : VectorMemory<(outs), DSInputs<64, 1>.List, true, true>;
  def DS_ADD_RTN_F64 : VectorMemory<DSOutputs<64>.List, DSInputs<64, 1>.List, true, true>;
}

// These pass data between lanes, and touch no memory.
foreach name = ["PERMUTE", "BPERMUTE"] in
  def DS_ # name # _B32
      : VectorMemory<DSOutputs<32>.List, (ins VGPR_32:$addr, AVLdSt_32:$data0, Offset:$offset), false, false>;
def DS_SWIZZLE_B32 : VectorMemory<DSOutputs<32>.List, DSInputs<32, 0, (ins Swizzle:$offset)>.List, false, false>;

// Loads whose address is in M0. The last operands say what to wait for.
foreach name = ["InterpAttr", "InterpAttrChan", "WaitVDST", "WaitVAVDst", "WaitVMVSrc"] in
  def "" # name : Operand<i32>;

multiclass DirectLoadForms<dag waits> {
  let Uses = [M0, EXEC] in {
    def _DIRECT_LOAD : VectorMemory<Result32, waits, true, false>;
    def _PARAM_LOAD : VectorMemory<Result32, !con((ins InterpAttr:$attr, InterpAttrChan:$attrchan), waits), true, false>;
  }
}

let SubtargetPredicate = isGFX11Only in
defm LDS : DirectLoadForms<(ins WaitVDST:$waitvdst)>;
let SubtargetPredicate = isGFX12Plus in
defm DS : DirectLoadForms<(ins WaitVAVDst:$waitvdst, WaitVMVSrc:$waitvsrc)>;
