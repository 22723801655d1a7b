"""For each node, LLVM IR that means the same."""

import re
from typing import NamedTuple


class Fold(NamedTuple):
    """A node and its LLVM IR.

    `ir` defines %r. In it, A, B and C stand for the operands with their types, and a, b and c without.
    """

    opcode: str
    results: str  # The types of the node's results, of which `ir` computes the last.
    operands: str
    ir: str
    symbols: tuple[str, ...] = ()

    @property
    def label(self):
        return "-".join((self.opcode, *self.symbols, *self.operands.split()[:1], self.results.split()[-1]))


def spelt(type):
    if vector := re.fullmatch(r"v(\d+)(\w+)", type):
        return f"<{vector[1]} x {spelt(vector[2])}>"
    return {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}.get(type, type)


def _call(opcode, intrinsic, result, operands, args=""):
    args = args or ", ".join("ABC"[: len(operands.split())])
    return Fold(opcode, result, operands, f"%r = call {spelt(result)} @llvm.{intrinsic}({args})")


def _cast(opcode, op, to, source):
    return Fold(opcode, to, source, f"%r = {op} A to {spelt(to)}")


def _integers(t):
    two, three = f"{t} {t}", f"{t} {t} {t}"
    binary = {
        op.upper(): op
        for op in ["add", "sub", "mul", "and", "or", "xor", "shl", "sdiv", "udiv", "srem", "urem"]
    }
    binary |= {"SRL": "lshr", "SRA": "ashr"}
    yield from (Fold(opcode, t, two, f"%r = {op} A, b") for opcode, op in binary.items())
    yield from (_call(op.upper(), op, t, two) for op in ("smin", "smax", "umin", "umax", "scmp", "ucmp"))
    yield from (_call(f"{op.upper()}SAT", f"{op}.sat", t, two) for op in ("sadd", "uadd", "ssub", "usub"))
    yield from (_call(op.upper(), op, t, t) for op in ("ctpop", "bswap", "bitreverse"))
    yield from (_call(op.upper(), op, t, t, "A, i1 false") for op in ("ctlz", "cttz", "abs"))
    yield from (_call(f"{op.upper()}_ZERO_UNDEF", op, t, t, "A, i1 true") for op in ("ctlz", "cttz"))
    yield from (_call(op.upper(), op, t, three) for op in ("fshl", "fshr"))
    yield from (_call(f"ROT{way.upper()}", f"fsh{way}", t, two, "A, A, B") for way in "lr")
    yield Fold("SELECT", t, f"i1 {two}", "%r = select A, B, C")
    yield Fold("SIGN_EXTEND_INREG", t, t, f"%n = trunc A to i8\n%r = sext i8 %n to {t}", ("i8",))
    yield from (
        _cast(*cast, t)
        for cast in (
            ("SIGN_EXTEND", "sext", "i128"),
            ("ZERO_EXTEND", "zext", "i128"),
            ("TRUNCATE", "trunc", "i8"),
        )
    )
    for op in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]:
        yield Fold("SETCC", "i1", two, f"%r = icmp {op} A, b", (f"SET{op.removeprefix('s').upper()}",))
    yield Fold("PARITY", t, t, f"%n = call {t} @llvm.ctpop(A)\n%r = and {t} %n, 1")
    for name, low, high in (("SSAT_S", -128, 127), ("SSAT_U", 0, 255)):
        ir = f"%x = call {t} @llvm.smax(A, {t} {low})\n%y = call {t} @llvm.smin({t} %x, {t} {high})"
        yield Fold(f"TRUNCATE_{name}", "i8", t, f"{ir}\n%r = trunc {t} %y to i8")
    yield Fold("TRUNCATE_USAT_U", "i8", t, f"%y = call {t} @llvm.umin(A, {t} 255)\n%r = trunc {t} %y to i8")


def _by_sign(t):
    two, width = f"{t} {t}", int(t[1:])
    for sign, extend in (("S", "sext"), ("U", "zext")):
        wide = {
            f"MULH{sign}": f"%p = mul i256 %x, %y\n%w = lshr i256 %p, {width}",
            f"AVGFLOOR{sign}": "%s = add i256 %x, %y\n%w = ashr i256 %s, 1",
            f"AVGCEIL{sign}": "%s = add i256 %x, %y\n%t = add i256 %s, 1\n%w = ashr i256 %t, 1",
            f"ABD{sign}": "%d = sub i256 %x, %y\n%w = call i256 @llvm.abs(i256 %d, i1 false)",
        }
        wide[f"{sign}MUL_LOHI"] = wide[f"MULH{sign}"]
        extended = f"%x = {extend} A to i256\n%y = {extend} B to i256"
        for opcode, body in wide.items():
            ir = f"{extended}\n{body}\n%r = trunc i256 %w to {t}"
            yield Fold(opcode, two if "LOHI" in opcode else t, two, ir)
        for op in ("add", "sub"):
            ir = f"%z = zext C to i256\n%s = {op} i256 %x, %y\n%w = {op} i256 %s, %z\n"
            ir += f"%n = trunc i256 %w to {t}\n%back = {extend} {t} %n to i256\n%r = icmp ne i256 %back, %w"
            yield Fold(f"{sign}{op.upper()}O_CARRY", f"{t} i1", f"{two} i1", f"{extended}\n{ir}")
        yield Fold(f"{sign}DIVREM", two, two, f"%r = {sign.lower()}rem A, b")
        for op in ("add", "sub", "mul"):
            ir = f"%p = call {{{t}, i1}} @llvm.{sign.lower()}{op}.with.overflow(A, B)"
            yield Fold(f"{sign}{op.upper()}O", f"{t} i1", two, f"{ir}\n%r = extractvalue {{{t}, i1}} %p, 1")


def _floats(t):
    two = f"{t} {t}"
    yield from (
        Fold(op.upper(), t, two, f"%r = {op} A, b") for op in ("fadd", "fsub", "fmul", "fdiv", "frem")
    )
    yield Fold("FNEG", t, t, "%r = fneg A")
    yield _call("FABS", "fabs", t, t)
    yield _call("FCANONICALIZE", "canonicalize", t, t)
    yield Fold("FMAD", t, f"{two} {t}", f"%p = fmul A, b\n%r = fadd {spelt(t)} %p, c")
    unary = "floor ceil trunc round roundeven rint nearbyint sqrt exp exp2 exp10 log log2 log10 sin cos"
    for op in f"{unary} atan sinh cosh".split() if t != "bf16" else ():  # LLVM folds none of these at bf16.
        yield _call(f"F{op.upper()}", op, t, t)
    for op in ["copysign", "minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum", "pow"]:
        yield _call(f"F{op.upper()}", op, t, two)
    yield _call("FMA", "fma", t, f"{two} {t}")
    yield _call("FLDEXP", "ldexp", t, f"{t} i32")
    both = f"{{{spelt(t)}, i32}}"
    yield Fold("FFREXP", f"{t} i32", t, f"%p = call {both} @llvm.frexp(A)\n%r = extractvalue {both} %p, 1")
    yield _call("IS_FPCLASS", "is.fpclass", "i1", f"{t} i10", "A, i32 b")
    for op in [
        "oeq",
        "ogt",
        "oge",
        "olt",
        "ole",
        "one",
        "ord",
        "uno",
        "ueq",
        "ugt",
        "uge",
        "ult",
        "ule",
        "une",
    ]:
        code = {"ord": "O", "uno": "UO"}.get(op, op.upper())
        yield Fold("SETCC", "i1", two, f"%r = fcmp {op} A, b", (f"SET{code}",))
    for integer in ("i16", "i32", "i64"):
        for s in "su":
            yield _cast(f"FP_TO_{s.upper()}INT", f"fpto{s}i", integer, t)
            yield _call(f"FP_TO_{s.upper()}INT_SAT", f"fpto{s}i.sat", integer, t)
            yield _cast(f"{s.upper()}INT_TO_FP", f"{s}itofp", t, integer)
    for wide in ("f32", "f64")[t == "f32" : 2 * (t != "f64")]:
        yield _cast("FP_EXTEND", "fpext", wide, t)
        yield _cast("FP_ROUND", "fptrunc", t, wide)


def _vectors():
    yield from (_cast("BITCAST", "bitcast", *types) for types in (("v4i16", "v2i32"), ("v2i32", "v8i8")))
    yield Fold("EXTRACT_VECTOR_ELT", "i16", "v4i16 i3", "%r = extractelement A, B")
    yield Fold("INSERT_VECTOR_ELT", "v4i16", "v4i16 i16 i3", "%r = insertelement A, B, C")
    yield Fold("BUILD_VECTOR", "v2i16", "i16 i16", "%r = freeze <2 x i16> <A, B>")
    yield Fold(
        "CONCAT_VECTORS",
        "v4i16",
        "v2i16 v2i16",
        "%r = shufflevector A, B, <4 x i32> <i32 0, i32 1, i32 2, i32 3>",
    )
    yield Fold("VSELECT", "v4i16", "v4i1 v4i16 v4i16", "%r = select A, B, C")
    shuffle = "shufflevector A, A, <{} x i32> <{}>"
    yield Fold("VECTOR_REVERSE", "v2i16", "v2i16", f"%r = {shuffle.format(2, 'i32 1, i32 0')}")
    yield Fold("SPLAT_VECTOR", "v2i16", "i16", "%r = freeze <2 x i16> <A, A>")
    for name, extend in (("SIGN", "sext"), ("ZERO", "zext")):
        ir = f"%low = {shuffle.format(2, 'i32 0, i32 1')}\n%r = {extend} <2 x i8> %low to <2 x i16>"
        yield Fold(f"{name}_EXTEND_VECTOR_INREG", "v2i16", "v4i8", ir)
    for name, t in (("FP16", "half"), ("BF16", "bfloat")):
        yield Fold(f"{name}_TO_FP", "f32", "i16", f"%h = bitcast A to {t}\n%r = fpext {t} %h to float")
    yield Fold("ADD", "v4i8", "v4i8 v4i8", "%r = add A, b")
    for op in ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]:
        yield _call(f"VECREDUCE_{op.upper()}", f"vector.reduce.{op}", "i16", "v4i16")


def _amdgcn(name, result, operands):
    return _call(f"int_amdgcn_{name}", f"amdgcn.{name.replace('_', '.')}", result, operands)


def _intrinsics():
    for t in ("i32", "i64"):
        yield from (_amdgcn(name, t, f"{t} i32 i32") for name in ("ubfe", "sbfe"))
        yield from (_amdgcn(name, t, t) for name in ("s_wqm", "s_quadmask"))
    yield _amdgcn("s_bitreplicate", "i64", "i32")
    yield _amdgcn("perm", "i32", "i32 i32 i32")
    yield _amdgcn("fmul_legacy", "f32", "f32 f32")
    yield _amdgcn("fma_legacy", "f32", "f32 f32 f32")
    yield _amdgcn("cvt_pkrtz", "v2f16", "f32 f32")
    yield _amdgcn("cvt_off_f32_i4", "f32", "i32")
    yield from (_amdgcn(f"cube{name}", "f32", "f32 f32 f32") for name in ("id", "sc", "tc", "ma"))
    for t in ("f16", "f32", "f64"):
        yield from (_amdgcn(name, t, t) for name in ("fract", "frexp_mant", "rcp"))
        yield _amdgcn("frexp_exp", "i32", t)
        yield _amdgcn("class", "i1", f"{t} i32")
    for t in ("f16", "f32"):
        yield from (_amdgcn(name, t, t) for name in ("sin", "cos", "log", "exp2"))
        yield _amdgcn("fmed3", t, f"{t} {t} {t}")


FOLDS = [
    *(fold for type in ("i16", "i32", "i48", "i64") for fold in (*_integers(type), *_by_sign(type))),
    *(fold for type in ("f16", "bf16", "f32", "f64") for fold in _floats(type)),
    *_vectors(),
    *_intrinsics(),
]
