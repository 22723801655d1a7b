// The buffer instructions, and what takes an intrinsic's cache bits apart for them.

def SCSrc_b32 : SourceOperand<SReg_32, "INLINE_C_INT32">;
def i1imm_0 : OperandWithDefaultOps<i1, (ops (i1 0))>;

// The form says what `vaddr` holds: nothing, a lane's offset, an index, or the index and then the offset.
multiclass BufferForm<string form, dag vaddr, DAGOperand soffset> {
  defvar address = !con(vaddr, (ins SReg_128:$srsrc, soffset:$soffset, Offset:$offset));
  defvar rest = !con(address, (ins CPol_0:$cpol, i1imm_0:$swz));
  foreach each = LoadTransfers in
    def _LOAD_ # each.Name # form : VectorMemory<(outs each.Data:$vdata), rest, true, false>;
  // A later pass turns off the helper lanes of a pixel shader for an _exact store.
  foreach each = StoreTransfers in
  foreach exact = ["", "_exact"] in
    def _STORE_ # each.Name # form # exact : VectorMemory<(outs), !con((ins each.Data:$vdata), rest), false, true>;

  foreach each = AtomicTransfers in
  let hasSideEffects = true, OtherPredicates = each.InGlobal in {
    def _ATOMIC_ # each.Name # form
        : VectorMemory<(outs), !con((ins each.Data:$vdata), address, (ins CPol_0:$cpol)), true, true>;
    let Constraints = "$vdata = $vdata_in" in
    def _ATOMIC_ # each.Name # form # _RTN
        : VectorMemory<(outs each.Data:$vdata), !con((ins each.Data:$vdata_in), address, (ins CPol_GLC1:$cpol)),
                       true, true>;
  }
}

multiclass BufferForms<string encoding, DAGOperand soffset> {
  defm "" : BufferForm<encoding # "_OFFSET", (ins), soffset>;
  defm "" : BufferForm<encoding # "_OFFEN", (ins VGPR_32:$vaddr), soffset>;
  defm "" : BufferForm<encoding # "_IDXEN", (ins VGPR_32:$vaddr), soffset>;
  defm "" : BufferForm<encoding # "_BOTHEN", (ins VReg_64:$vaddr), soffset>;
}

let SubtargetPredicate = HasUnrestrictedSOffset in
defm BUFFER : BufferForms<"", SCSrc_b32>;
let SubtargetPredicate = HasRestrictedSOffset in
defm BUFFER : BufferForms<"_VBUFFER", SReg_32>;

// An intrinsic's last operand holds the cache bits and the swizzle bit, which gfx12 moved.
class CacheBits<string value> : SDNodeXForm<timm, [{
  const bool Wide = Subtarget->getGeneration() >= AMDGPUSubtarget::GFX12;
  const uint32_t Cache = N->getZExtValue() & (Wide ? AMDGPU::CPol::ALL : AMDGPU::CPol::ALL_pregfx12);
  const bool Swizzle = N->getZExtValue() & (Wide ? AMDGPU::CPol::SWZ : AMDGPU::CPol::SWZ_pregfx12);
  return CurDAG->getTargetConstant(}] # value # ", SDLoc(N), MVT::i8);">;
def extract_cpol : CacheBits<"Cache">;
def extract_cpol_set_glc : CacheBits<"Cache | AMDGPU::CPol::GLC">;
def extract_cpol_clear_glc : CacheBits<"Cache & ~AMDGPU::CPol::GLC">;
def extract_swz : CacheBits<"Swizzle">;
