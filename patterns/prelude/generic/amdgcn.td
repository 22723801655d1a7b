// AMDGPU's intrinsics. They are here because LLVM's generic includes define those of every target.

// After its data, a buffer access takes a descriptor, an index if it is `struct`, a lane's offset,
// a scalar offset, and cache bits.
class AMDGPUBufferIntrinsic<string layout, list<LLVMType> results, list<LLVMType> data,
                            list<IntrinsicProperty> properties = []>
    : Intrinsic<results, data # [llvm_v4i32_ty] # !listsplat(llvm_i32_ty, !if(!eq(layout, "struct"), 4, 3)),
                properties, "", [SDNPMemOperand]>;

let TargetPrefix = "amdgcn" in {
  foreach axis = ["x", "y", "z"] in
    def int_amdgcn_workitem_id_ # axis : Intrinsic<[llvm_i32_ty], [], [IntrNoMem]>;

  // (M0), and (channel, attribute, M0). A parameter never changes, so reading one is no effect.
  def int_amdgcn_lds_direct_load : Intrinsic<[llvm_any_ty], [llvm_i32_ty], [IntrReadMem]>;
  def int_amdgcn_lds_param_load : Intrinsic<[llvm_float_ty], [llvm_i32_ty, llvm_i32_ty, llvm_i32_ty],
                                            [IntrNoMem, ImmArg<ArgIndex<0>>, ImmArg<ArgIndex<1>>]>;

  // (four times a lane's number, data), and (data, pattern).
  foreach name = ["permute", "bpermute"] in
    def int_amdgcn_ds_ # name : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem, IntrConvergent]>;
  def int_amdgcn_ds_swizzle
      : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem, IntrConvergent, ImmArg<ArgIndex<1>>]>;

  foreach layout = ["raw", "struct"] in {
    defvar stem = "int_amdgcn_" # layout # "_buffer_";
    def !strconcat(stem, "load") : AMDGPUBufferIntrinsic<layout, [llvm_any_ty], [], [IntrReadMem]>;
    def !strconcat(stem, "store") : AMDGPUBufferIntrinsic<layout, [], [llvm_any_ty], [IntrWriteMem]>;
    foreach op = ["swap", "add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor", "inc", "dec"] in
      def !strconcat(stem, "atomic_", op) : AMDGPUBufferIntrinsic<layout, [llvm_any_ty], [LLVMMatchType<0>]>;
    foreach op = ["fadd", "fmin", "fmax"] in
      def !strconcat(stem, "atomic_", op) : AMDGPUBufferIntrinsic<layout, [llvm_anyfloat_ty], [LLVMMatchType<0>]>;
    // The new value comes before the expected one.
    def !strconcat(stem, "atomic_cmpswap")
        : AMDGPUBufferIntrinsic<layout, [llvm_anyint_ty], [LLVMMatchType<0>, LLVMMatchType<0>]>;
  }
}
