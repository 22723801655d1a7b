// The flat, global and scratch instructions.

def flat_offset : Operand<i32>;

// The address operands of a load, and those that stand before and after the data of a store.
multiclass FlatTransfers<string form, dag address, dag before, dag after> {
  defvar rest = (ins flat_offset:$offset, CPol_0:$cpol);
  foreach each = LoadTransfers in
    def _LOAD_ # each.Name # form : VectorMemory<(outs each.Data:$vdst), !con(address, rest), true, false>;
  foreach each = StoreTransfers in
    def _STORE_ # each.Name # form
        : VectorMemory<(outs), !con(before, (ins each.Data:$vdata), after, rest), false, true>;

  let Constraints = "$vdst = $vdst_in" in
  foreach name = ["UBYTE", "SBYTE", "SHORT"] in
  foreach half = ["_D16", "_D16_HI"] in
    def _LOAD_ # name # half # form
        : VectorMemory<(outs AVLdSt_32:$vdst),
                       !con(address, (ins flat_offset:$offset, CPol:$cpol, AVLdSt_32:$vdst_in)), true, false>;
}

multiclass FlatAccesses<string form, dag before, dag after, bit flat = false>
    : FlatTransfers<form, !con(after, before), before, after> {
  foreach each = AtomicTransfers in
  let OtherPredicates = !if(flat, each.InFlat, each.InGlobal) in {
    defvar inputs = !con(before, (ins each.Data:$vdata), after, (ins flat_offset:$offset));
    def _ATOMIC_ # each.Name # form : VectorMemory<(outs), !con(inputs, (ins CPol_0:$cpol)), true, true>;
    def _ATOMIC_ # each.Name # form # _RTN
        : VectorMemory<(outs each.Old:$vdst), !con(inputs, (ins CPol_GLC1:$cpol)), true, true>;
  }
}

defm GLOBAL : FlatAccesses<"", (ins VReg_64:$vaddr), (ins)>;
defm GLOBAL : FlatAccesses<"_SADDR", (ins VGPR_32:$vaddr), (ins SReg_64:$saddr)>;

let Uses = [EXEC, FLAT_SCR] in {
  defm FLAT : FlatAccesses<"", (ins VReg_64:$vaddr), (ins), true>;
  defm SCRATCH : FlatTransfers<"", (ins VGPR_32:$vaddr), (ins), (ins VGPR_32:$vaddr)>;
  defm SCRATCH : FlatTransfers<"_SADDR", (ins SReg_32:$saddr), (ins), (ins SReg_32:$saddr)>;
}
