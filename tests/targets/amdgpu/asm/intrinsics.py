"""DAGs of one image access, or one matrix multiply."""

from oracles.amdgpu.dags import Builder

COORDINATES = {"1d": 1, "2d": 2, "3d": 3, "2darray": 3, "cube": 3, "2darraymsaa": 4}
# For each wave size: the types of the sum, A and B.
SPARSE = {
    "f32_16x16x32_f16": {32: "v8f32 v8f16 v16f16", 64: "v4f32 v4f16 v8f16"},
    "i32_16x16x32_iu8": {32: "v8i32 v2i32 v4i32", 64: "v4i32 i32 v2i32"},
    "f32_16x16x32_fp8_bf8": {32: "v8f32 v2i32 v4i32", 64: "v4f32 i32 v2i32"},
}


def image(op, shape, type, dmask=None, bits=0, used=True):
    build = Builder()
    count = 0 if op.startswith("load") else 2 if op == "atomic_cmpswap" else 1
    operands = [build.node("arg", type=type) for _ in range(count)]
    operands += [] if dmask is None else [build.imm(dmask)]
    operands += [build.node("arg") for _ in range(COORDINATES[shape] + op.endswith("mip"))]
    operands += [
        build.node("arg", type="v8i32", divergent=False),
        build.imm(0),
        build.imm(bits),
    ]
    stores = op.startswith("store")
    root = build.node(f"int_amdgcn_image_{op}_{shape}", *operands, type=None if stores else type)
    return build.dag(*[root] * (used and not stores))


def sparse(name, wave, shift=0, flags=(0, 0, 0), keep_sum=False):
    """`flags` say, for integers, that A is signed, that B is, and that the sum saturates."""
    build = Builder()
    types = SPARSE[name][wave].split()
    total, a, b = (
        build.node("arg", type=type, id=id) for type, id in zip(types, ("sum", "a", "b"), strict=True)
    )
    indices = build.node("arg", id="indices")
    operands = [a, b, total, build.node("srl", indices, build.imm(shift)) if shift else indices]
    if "iu" in name:
        first, second, clamp = (build.imm(flag, "i1") for flag in flags)
        operands = [first, a, second, *operands[1:], clamp]
    return build.dag(build.node(f"int_amdgcn_swmmac_{name}", *operands, type=types[0]), *[total] * keep_sum)
