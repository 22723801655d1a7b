"""Writes SelectionDAG's generic nodes, other than memory accesses, as LLVM IR."""

import re
from collections.abc import Callable

from patsel.semantics.ir import IrBody, IrNode, IrValue, Unspellable, constant, type_of

_FAST = ("nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc")
_WRAPS = ("nsw", "nuw")
_FLAGS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), _WRAPS),
    **dict.fromkeys(("lshr", "ashr", "udiv", "sdiv"), ("exact",)),
    **dict.fromkeys(("zext", "uitofp"), ("nneg",)),
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "fcmp", "fptrunc", "fpext"), _FAST),
    "or": ("disjoint",),
    "icmp": ("samesign",),
}

_BINARY = "ADD SUB MUL AND OR XOR SHL UDIV SDIV UREM SREM FADD FSUB FMUL FDIV FREM"
_OPERATORS = {name: name.lower() for name in _BINARY.split()} | {
    "SRL": "lshr",
    "SRA": "ashr",
    "PTRADD": "add",
}
_CASTS = {
    "ZERO_EXTEND": "zext",
    "SIGN_EXTEND": "sext",
    "TRUNCATE": "trunc",
    "BITCAST": "bitcast",
    "FP_EXTEND": "fpext",
    "FP_ROUND": "fptrunc",
    "FP_TO_SINT": "fptosi",
    "FP_TO_UINT": "fptoui",
    "SINT_TO_FP": "sitofp",
    "UINT_TO_FP": "uitofp",
}
_FUNCTIONS = """SQRT POW FLOOR CEIL TRUNC ROUND ROUNDEVEN RINT NEARBYINT EXP EXP2 EXP10 LOG LOG2 LOG10
    SIN COS TAN ASIN ACOS ATAN ATAN2 SINH COSH TANH
    MINNUM MAXNUM MINIMUM MAXIMUM MINIMUMNUM MAXIMUMNUM CANONICALIZE"""
# Overloaded on the result's type alone.
_INTRINSICS = {
    **{name: name.lower() for name in ("SMIN", "SMAX", "UMIN", "UMAX", "CTPOP", "BITREVERSE", "BSWAP")},
    **{f"{s}{op}SAT": f"{s}{op}.sat".lower() for s in "SU" for op in ("ADD", "SUB", "SHL")},
    **{f"F{name}": name.lower() for name in _FUNCTIONS.split()},
    "FMA": "fma",
    "FABS": "fabs",
}
# IR has no direct form of these nodes. LLVM makes each from the intrinsic, on some targets and in some modes.
_LOWERED = {"FMAD": "fmuladd", "FMINNUM_IEEE": "minnum", "FMAXNUM_IEEE": "maxnum"}
# Overloaded on the result's type and the operand's.
_CONVERSIONS = {
    **{name: name.lower() for name in ("LRINT", "LLRINT", "LROUND", "LLROUND", "SCMP", "UCMP")},
    "FP_TO_SINT_SAT": "fptosi.sat",
    "FP_TO_UINT_SAT": "fptoui.sat",
}
# The strict nodes that round.
_CONSTRAINED = {
    **{f"STRICT_{name}": name.lower() for name in ("FADD", "FSUB", "FMUL", "FDIV", "FMA")},
    **{f"STRICT_F{name}": name.lower() for name in ("SQRT", "RINT", "NEARBYINT")},
    **{f"STRICT_{name}": _CASTS[name] for name in ("FP_ROUND", "SINT_TO_FP", "UINT_TO_FP")},
}
# Intrinsics whose second argument says whether an edge case gives poison.
_COUNTS = {"ABS": False, "CTLZ": False, "CTTZ": False}
_COUNTS |= {f"{name}_ZERO_{what}": True for name in ("CTLZ", "CTTZ") for what in ("UNDEF", "POISON")}


def _flags(body: IrBody, node: IrNode, op: str) -> str:
    is_float = any(type.kind == "float" for type in node.types)
    allowed = _FAST if op in ("call", "select") and is_float else _FLAGS.get(op, ())
    for flag in node.flags:
        if flag not in allowed:
            body.note(f"A guard needs `{flag}` on {node.opcode}, which IR's `{op}` can't carry.")
    return " ".join(flag for flag in node.flags if flag in allowed)


def _head(body: IrBody, node: IrNode, op: str) -> str:
    return f"{op} {_flags(body, node, op)}".rstrip()


def intrinsic(body: IrBody, node: IrNode, name: str, *overloads: str) -> IrValue:
    return body.call(name, node.type, node.args, overloads, _flags(body, node, "call"))


def _resized(body: IrBody, node: IrNode, index: int, signed: bool = False) -> IrValue:
    """An operand, cast to the result's type. IR needs this, since a DAG's shift amount has its own type."""
    operand, have, want = node.args[index], node.arg_types[index], node.types[0]
    if have.vector_length != want.vector_length or have.kind != "int":
        if have == want:
            return operand
        raise Unspellable(f"IR has no {node.opcode} of {want.name} and {have.name}")
    if re.fullmatch(r"\d+", operand.text):
        return constant(want, int(operand.text))
    cast = "trunc" if have.bits > want.bits else "sext" if signed else "zext"
    return body.cast(cast, operand, type_of(want))


def comparison(body: IrBody, code: str, is_float: bool) -> str:
    """The `icmp` or `fcmp` predicate for a condition code."""
    name = code.removeprefix("SET").removesuffix("2").lower()
    if not is_float:
        return {"ueq": "eq", "une": "ne"}.get(name, f"s{name}" if name[0] in "lg" else name)
    if name in ("eq", "ne", "lt", "le", "gt", "ge"):
        body.note(f"IR has no {code}, which is free on a NaN. The ordered compare stands for it.")
        return f"o{name}"
    return {"o": "ord", "uo": "uno"}.get(name, name)


def _compare(body: IrBody, node: IrNode) -> IrValue:
    type = node.arg_types[0]
    op = "fcmp" if type.kind == "float" else "icmp"
    relation = comparison(body, node.symbols[0], op == "fcmp")
    truth = f"<{type.vector_length} x i1>" if type.vector_length else "i1"
    return body.emit(truth, f"{_head(body, node, op)} {relation} {node.args[0]}, {node.args[1].text}")


def _select(body: IrBody, node: IrNode) -> IrValue:
    length = node.arg_types[0].vector_length
    test = body.cast("trunc", node.args[0], f"<{length} x i1>" if length else "i1")
    return body.emit(node.type, f"{_head(body, node, 'select')} {test}, {node.args[1]}, {node.args[2]}")


def _funnel(name: str, body: IrBody, node: IrNode) -> IrValue:
    amount = _resized(body, node, len(node.args) - 1)
    return body.call(name, node.type, [node.args[0], node.args[-2], amount], [node.type])


def _extended_in_place(body: IrBody, node: IrNode) -> IrValue:
    length, bits = node.types[0].vector_length, node.symbols[0].rpartition("i")[2]
    narrow = body.cast("trunc", node.args[0], f"<{length} x i{bits}>" if length else f"i{bits}")
    return body.cast("sext", narrow, node.type)


def _any_extend(body: IrBody, node: IrNode) -> IrValue:
    body.note("IR has no `anyext`. A `zext` stands for it, so LLVM may well make another node.")
    return body.cast("zext", node.args[0], node.type)


def _high_product(extension: str, body: IrBody, node: IrNode) -> IrValue:
    if node.types[0].vector_length:
        raise Unspellable(f"IR has no {node.opcode} of vectors")
    bits = node.types[0].bits
    a, b = (body.cast(extension, arg, f"i{2 * bits}") for arg in node.args)
    return body.cast("trunc", body.binary("lshr", body.binary("mul", a, b), bits), node.type)


def _element_type(vector: str) -> str:
    return vector.partition(" x ")[2][:-1]


def _vector(body: IrBody, node: IrNode) -> IrValue:
    whole = IrValue(node.type, "poison" if node.opcode != "ISD::SCALAR_TO_VECTOR" else "undef")
    args = [node.args[0]] * node.types[0].vector_length if node.opcode == "ISD::SPLAT_VECTOR" else node.args
    for index, arg in enumerate(args):
        element = body.cast("trunc", arg, _element_type(node.type))
        whole = body.emit(node.type, f"insertelement {whole}, {element}, i32 {index}")
    return whole


def _extract(body: IrBody, node: IrNode) -> IrValue:
    element = _element_type(node.args[0].type)
    if element != node.type:
        body.note("IR can't extract an element into a wider type. A `zext` stands for the free bits.")
    return body.cast("zext", body.emit(element, f"extractelement {node.args[0]}, {node.args[1]}"), node.type)


def _insert(body: IrBody, node: IrNode) -> IrValue:
    element = body.cast("trunc", node.args[1], _element_type(node.type))
    return body.emit(node.type, f"insertelement {node.args[0]}, {element}, {node.args[2]}")


def _shuffle(body: IrBody, node: IrNode) -> IrValue:
    joins = node.opcode == "ISD::CONCAT_VECTORS"
    if len(node.args) != 2 or not (joins or node.args[1].text.isdecimal()):
        raise Unspellable(f"IR has no one instruction for this {node.opcode}")
    first, length = 0 if joins else int(node.args[1].text), node.types[0].vector_length
    other = node.args[1] if joins else IrValue(node.args[0].type, "poison")
    picks = ", ".join(f"i32 {first + n}" for n in range(length))
    return body.emit(node.type, f"shufflevector {node.args[0]}, {other}, <{length} x i32> <{picks}>")


def _copy_sign(body: IrBody, node: IrNode) -> IrValue:
    have, want = node.arg_types[1], node.types[0]
    if node.args[1].type != node.type:
        if have.bits == want.bits or have.vector_length != want.vector_length:
            raise Unspellable(f"IR has no {node.opcode} at these types")
        body.note("IR's `copysign` has one type, so its sign operand is converted first.")
    sign = body.cast("fptrunc" if have.bits > want.bits else "fpext", node.args[1], node.type)
    return body.call("copysign", node.type, [node.args[0], sign], [node.type], _flags(body, node, "call"))


def count(body: IrBody, node: IrNode, name: str, may_poison: bool) -> IrValue:
    """Calls `ctlz`, `cttz` or `abs`, and casts the result, since a DAG's may differ from its operand."""
    (value,), narrows = node.args, node.arg_types[0].bits > node.types[0].bits
    found = body.call(name, value.type, [value, IrValue("i1", str(may_poison).lower())], [value.type])
    return body.cast("trunc" if narrows else "zext", found, node.type)


def half_bits(body: IrBody, node: IrNode, narrow: str = "half") -> IrValue:
    bits = body.cast("bitcast", body.cast("fptrunc", node.args[0], narrow), "i16")
    return body.cast("zext", bits, node.type)


def _from_bits(body: IrBody, node: IrNode, narrow: str = "half") -> IrValue:
    value = body.cast("bitcast", body.cast("trunc", node.args[0], "i16"), narrow)
    return body.cast("fpext", value, node.type)


_SPECIAL: dict[str, Callable[[IrBody, IrNode], IrValue]] = {
    "SETCC": lambda b, n: b.cast("sext" if n.types[0].vector_length else "zext", _compare(b, n), n.type),
    "SELECT": _select,
    "VSELECT": _select,
    "SELECT_CC": lambda b, n: b.emit(n.type, f"select {_compare(b, n)}, {n.args[2]}, {n.args[3]}"),
    "FNEG": lambda b, n: b.emit(n.type, f"{_head(b, n, 'fneg')} {n.args[0]}"),
    "FREEZE": lambda b, n: b.emit(n.type, f"freeze {n.args[0]}"),
    "UNDEF": lambda b, n: IrValue(n.type, "undef"),
    "POISON": lambda b, n: IrValue(n.type, "poison"),
    "FLDEXP": lambda b, n: intrinsic(b, n, "ldexp", n.type, n.args[1].type),
    "FCOPYSIGN": _copy_sign,
    **dict.fromkeys(("ROTL", "FSHL"), lambda b, n: _funnel("fshl", b, n)),
    **dict.fromkeys(("ROTR", "FSHR"), lambda b, n: _funnel("fshr", b, n)),
    "MULHS": lambda b, n: _high_product("sext", b, n),
    "MULHU": lambda b, n: _high_product("zext", b, n),
    "SIGN_EXTEND_INREG": _extended_in_place,
    "ANY_EXTEND": _any_extend,
    **dict.fromkeys(("BUILD_VECTOR", "SPLAT_VECTOR", "SCALAR_TO_VECTOR"), _vector),
    "EXTRACT_VECTOR_ELT": _extract,
    "INSERT_VECTOR_ELT": _insert,
    **dict.fromkeys(("EXTRACT_SUBVECTOR", "CONCAT_VECTORS"), _shuffle),
    "FP_TO_FP16": half_bits,
    "FP_TO_BF16": lambda b, n: half_bits(b, n, "bfloat"),
    "FP16_TO_FP": _from_bits,
    "BF16_TO_FP": lambda b, n: _from_bits(b, n, "bfloat"),
}


def _constrained(body: IrBody, node: IrNode, name: str) -> IrValue:
    body.note("Call it in the counterexample's rounding mode, which is to nearest if none is listed.")
    modes = [IrValue("metadata", f'!"{text}"') for text in ("round.dynamic", "fpexcept.strict")]
    overloads = [node.type, *[node.args[0].type] * (node.args[0].type != node.type)]
    full = f"experimental.constrained.{name}"
    return body.call(full, node.type, [*node.args, *modes], overloads, _flags(body, node, "call"))


def emit(body: IrBody, node: IrNode) -> IrValue | None:
    """Adds the node to `body` and returns its value. None if it isn't a generic node that IR can express."""
    if not node.opcode.startswith("ISD::"):
        return None
    name = node.opcode.removeprefix("ISD::")
    if name in _CONSTRAINED:
        return _constrained(body, node, _CONSTRAINED[name])
    if name.startswith("STRICT_"):
        body.note(f"The plain operation stands for {node.opcode}.")
        name = name.removeprefix("STRICT_").replace("FSETCCS", "SETCC").replace("FSETCC", "SETCC")
    if name in _SPECIAL:
        return _SPECIAL[name](body, node)
    if name in _OPERATORS:
        other = _resized(body, node, 1, signed=name == "PTRADD")
        return body.binary(_head(body, node, _OPERATORS[name]), node.args[0], other)
    if name in _CASTS:
        return body.cast(_head(body, node, _CASTS[name]), node.args[0], node.type)
    if name in _LOWERED:
        body.note(f"IR has no {node.opcode}. LLVM may make it from `llvm.{_LOWERED[name]}`.")
    if function := _INTRINSICS.get(name) or _LOWERED.get(name):
        return intrinsic(body, node, function, node.type)
    if name in _CONVERSIONS and all(symbol == node.types[0].name for symbol in node.symbols):
        return intrinsic(body, node, _CONVERSIONS[name], node.type, node.args[0].type)
    if name in _COUNTS:
        return count(body, node, name.partition("_")[0].lower(), _COUNTS[name])
    if name == "IS_FPCLASS" and node.args[1].text.isdecimal() and int(node.args[1].text) < 1 << 10:
        return intrinsic(body, node, "is.fpclass", node.args[0].type)
    if re.fullmatch("[SU](ADD|SUB|MUL)O", name) and node.types[1].name == "i1":
        return intrinsic(body, node, f"{name[:-1].lower()}.with.overflow", node.args[0].type)
    if name.startswith("VECREDUCE_") and node.args[0].type.endswith(f" {node.type}>"):
        return intrinsic(body, node, f"vector.reduce.{name[10:].lower()}", node.args[0].type)
    return None
