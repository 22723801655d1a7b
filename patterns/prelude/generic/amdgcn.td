// AMDGPU's intrinsics. They are here because LLVM's generic includes define those of every target.

// After its data, a buffer access takes a descriptor, an index if it is `struct`, a lane's offset,
// a scalar offset, and cache bits.
class AMDGPUBufferIntrinsic<string layout, list<LLVMType> results, list<LLVMType> data,
                            list<IntrinsicProperty> properties = []>
    : Intrinsic<results, data # [llvm_v4i32_ty] # !listsplat(llvm_i32_ty, !if(!eq(layout, "struct"), 4, 3)),
                properties, "", [SDNPMemOperand]>;

// After its data and any mask of channels, an image access takes coordinates, a descriptor, bits that ask
// for a word of status, and cache bits.
class AMDGPUImageIntrinsic<list<LLVMType> results, list<LLVMType> data, int coordinates,
                           list<IntrinsicProperty> properties = []>
    : Intrinsic<results, data # !listsplat(llvm_i32_ty, coordinates) # [llvm_v8i32_ty, llvm_i32_ty, llvm_i32_ty],
                properties, "", [SDNPMemOperand]>;

let TargetPrefix = "amdgcn" in {
  foreach axis = ["x", "y", "z"] in
    def int_amdgcn_workitem_id_ # axis : Intrinsic<[llvm_i32_ty], [], [IntrNoMem]>;

  def int_amdgcn_s_barrier : Intrinsic<[], [], [IntrNoMem, IntrHasSideEffects, IntrConvergent]>;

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

  // Each with a letter for each coordinate.
  foreach shape = [["1d", "s"], ["2d", "st"], ["3d", "str"], ["cube", "stf"], ["1darray", "sl"], ["2darray", "stl"],
                   ["2dmsaa", "stn"], ["2darraymsaa", "stln"]] in {
    defvar name = "_" # shape[0];
    defvar count = !size(shape[1]);
    foreach mip = !if(!lt(!find(name, "msaa"), 0), ["", "_mip"], [""]) in {
      defvar all = !add(count, !not(!empty(mip)));
      def int_amdgcn_image_load # mip # name : AMDGPUImageIntrinsic<[llvm_any_ty], [llvm_i32_ty], all, [IntrReadMem]>;
      def int_amdgcn_image_store # mip # name
          : AMDGPUImageIntrinsic<[], [llvm_anyfloat_ty, llvm_i32_ty], all, [IntrWriteMem]>;
    }
    foreach op = ["swap", "add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor", "inc", "dec"] in
      def int_amdgcn_image_atomic_ # op # name : AMDGPUImageIntrinsic<[llvm_anyint_ty], [LLVMMatchType<0>], count>;
    def int_amdgcn_image_atomic_cmpswap # name
        : AMDGPUImageIntrinsic<[llvm_anyint_ty], [LLVMMatchType<0>, LLVMMatchType<0>], count>;
  }

  // (A, B, the sum so far, indices). With integers, a bit before each factor says that it is signed, and a
  // last one that the sum saturates.
  foreach name = ["f32_16x16x32_f16", "f32_16x16x32_bf16", "f16_16x16x32_f16", "bf16_16x16x32_bf16", "f32_16x16x32_fp8_fp8",
                  "f32_16x16x32_fp8_bf8", "f32_16x16x32_bf8_fp8", "f32_16x16x32_bf8_bf8"] in
    def int_amdgcn_swmmac_ # name
        : Intrinsic<[llvm_any_ty], [llvm_any_ty, llvm_any_ty, LLVMMatchType<0>, llvm_anyint_ty], [IntrNoMem, IntrConvergent]>;
  foreach name = ["32_iu8", "32_iu4", "64_iu4"] in
    def int_amdgcn_swmmac_i32_16x16x # name
        : Intrinsic<[llvm_anyint_ty],
                    [llvm_i1_ty, llvm_anyint_ty, llvm_i1_ty, llvm_anyint_ty, LLVMMatchType<0>, llvm_anyint_ty, llvm_i1_ty],
                    [IntrNoMem, IntrConvergent, ImmArg<ArgIndex<0>>, ImmArg<ArgIndex<2>>, ImmArg<ArgIndex<6>>]>;
}
