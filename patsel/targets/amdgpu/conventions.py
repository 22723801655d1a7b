"""The calling conventions, by their names in LLVM's IR."""

GRAPHICS = "amdgpu_gfx"
CALLABLE = ("", "fastcc", "coldcc", GRAPHICS)
KERNELS = ("amdgpu_kernel", "spir_kernel")
SHADERS = tuple(f"amdgpu_{stage}" for stage in ("vs", "ls", "hs", "es", "gs", "ps", "cs"))
