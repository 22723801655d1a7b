"""The calling conventions, by their names in LLVM's IR, and what else a function says of its runtime."""

from patsel.dag.function import Function

GRAPHICS = "amdgpu_gfx"
CALLABLE = ("", "fastcc", "coldcc", GRAPHICS)
KERNELS = ("amdgpu_kernel", "spir_kernel")
SHADERS = tuple(f"amdgpu_{stage}" for stage in ("vs", "ls", "hs", "es", "gs", "ps", "cs"))
# The intrinsics that give the addresses of a launch's packet, and of the arguments that the runtime adds.
DISPATCH, IMPLICIT_ARGUMENTS = "amdgcn.dispatch.ptr", "amdgcn.implicitarg.ptr"


def triple_of(function: Function) -> str:
    return function.triple or f"amdgcn-amd-{'amdpal' if function.convention in SHADERS else 'amdhsa'}"


def features_of(function: Function) -> list[str]:
    return dict(function.attributes).get("target-features", "").split(",")
