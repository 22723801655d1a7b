"""AMDGPU's own nodes in LLVM's IR: as their intrinsics, or as the idioms that LLVM combines into them."""

import re
from collections.abc import Callable
from functools import partial

from patsel.reproduce.nodes import comparison, count, half_bits, intrinsic
from patsel.semantics.ir import IrBody, IrNode, IrValue, Unspellable, constant
from patsel.terms import floats

# The nodes whose first operand is a pointer, which a DAG has as an integer.
ADDRESSED = re.compile(r"int_amdgcn_(atomic_cond_sub|(global|flat)_atomic_)|AMDGPUISD::ATOMIC_CMP_SWAP")

_SAME = "FRACT LOG RCP RSQ RCP_LEGACY RSQ_CLAMP DIV_FIXUP DIV_FMAS FMED3 FMUL_LEGACY FMAD_FTZ FDOT2 PERM"
_SAME += " MUL_U24 MUL_I24 MULHI_U24 MULHI_I24"
INTRINSICS = {name: name.lower().replace("_", ".") for name in _SAME.split()} | {
    "EXP": "exp2",
    "SIN_HW": "sin",
    "COS_HW": "cos",
    "BFE_U32": "ubfe",
    "BFE_I32": "sbfe",
    "FFBH_I32": "sffbh",
    "FP_CLASS": "class",
    "CVT_PKRTZ_F16_F32": "cvt.pkrtz",
    **{f"CVT_PKNORM_{t}16_F32": f"cvt.pknorm.{t.lower()}16" for t in "IU"},
    **{f"CVT_PK_{t}16_{t}32": f"cvt.pk.{t.lower()}16" for t in "IU"},
}
# The numbers of `CmpInst::Predicate`.
_FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true"
_INTEGER_PREDICATES, _FIRST_INTEGER = "eq ne ugt uge ult ule sgt sge slt sle", 32
_BUFFER = re.compile(r"(T?)BUFFER_(LOAD|STORE|ATOMIC_\w+?)(?:_(FORMAT|FORMAT_D16)|_(U?)(BYTE|SHORT))?")


def _packed(name: str, body: IrBody, node: IrNode) -> IrValue:
    """Call an intrinsic that returns a vector of two, and bitcast that to the node's type."""
    pair = "<2 x half>" if name == "cvt.pkrtz" else "<2 x i16>"
    return body.cast("bitcast", body.call(f"amdgcn.{name}", pair, node.args), node.type)


def _ballot(body: IrBody, node: IrNode) -> IrValue:
    is_float = node.arg_types[0].kind == "float"
    names, first = (_FLOAT_PREDICATES, 0) if is_float else (_INTEGER_PREDICATES, _FIRST_INTEGER)
    number = first + names.split().index(comparison(body, node.symbols[0], is_float))
    name, args = f"amdgcn.{'f' if is_float else 'i'}cmp", [*node.args, IrValue("i32", str(number))]
    return body.call(name, node.type, args, [node.type, node.args[0].type])


def _of_three(name: str, body: IrBody, node: IrNode) -> IrValue:
    a, b, c = node.args
    return body.call(name, node.type, [body.call(name, node.type, [a, b], [node.type]), c], [node.type])


def _median(sign: str, body: IrBody, node: IrNode) -> IrValue:
    def pick(which: str, a: IrValue, b: IrValue) -> IrValue:
        return body.call(sign + which, node.type, [a, b], [node.type])

    a, low, high = node.args
    bounds = [int(each.text) for each in (low, high) if re.fullmatch(r"-?\d+", each.text)]
    if len(bounds) == 2 and bounds[0] <= bounds[1] and (sign == "s" or bounds[0] >= 0):
        return pick("min", pick("max", a, low), high)
    return pick("max", pick("min", a, low), pick("min", pick("max", a, low), high))


def _multiply_add(name: str, body: IrBody, node: IrNode) -> IrValue:
    return body.binary("add", body.call(f"amdgcn.mul.{name}", node.type, node.args[:2]), node.args[2])


def _bit_select(body: IrBody, node: IrNode) -> IrValue:
    mask, a, b = node.args
    return body.binary("or", body.binary("and", mask, a), body.binary("and", body.binary("xor", mask, -1), b))


def _find_bit(name: str, body: IrBody, node: IrNode) -> IrValue:
    found, is_zero = count(body, node, name, True), body.emit("i1", f"icmp eq {node.args[0]}, 0")
    return body.emit(node.type, f"select {is_zero}, {node.type} -1, {found}")


def _legacy(relation: str, body: IrBody, node: IrNode) -> IrValue:
    a, b = node.args
    return body.emit(node.type, f"select {body.emit('i1', f'fcmp {relation} {a}, {b.text}')}, {a}, {b}")


def _byte_to_float(index: int, body: IrBody, node: IrNode) -> IrValue:
    byte = body.binary("and", body.binary("lshr", node.args[0], 8 * index), 255)
    return body.cast("uitofp", byte, node.type)


def _clamp(body: IrBody, node: IrNode) -> IrValue:
    type = node.types[0]
    if type.name not in ("f16", "f32"):
        raise Unspellable(f"patsel knows no IR from which LLVM makes a clamp of {type.name}")
    bounds = (constant(type, floats.number(floats.FORMATS[type.name], n).value) for n in (0, 1))
    return body.call("amdgcn.fmed3", node.type, [node.args[0], *bounds], [node.type])


_IDIOMS: dict[str, Callable[[IrBody, IrNode], IrValue]] = {
    **{f"{s}{op}3": partial(_of_three, f"{s}{op}".lower()) for s in "SU" for op in ("MIN", "MAX")},
    **{f"F{op}3": partial(_of_three, f"{op}num".lower()) for op in ("MIN", "MAX")},
    **{f"F{op}3": partial(_of_three, op.lower()) for op in ("MINIMUM", "MAXIMUM")},
    **{f"{s}MED3": partial(_median, s.lower()) for s in "SU"},
    **{f"MAD_{t}24": partial(_multiply_add, f"{t.lower()}24") for t in "IU"},
    **{f"CVT_F32_UBYTE{n}": partial(_byte_to_float, n) for n in range(4)},
    "FMIN_LEGACY": partial(_legacy, "olt"),
    "FMAX_LEGACY": partial(_legacy, "ogt"),
    "BFI": _bit_select,
    "FFBH_U32": partial(_find_bit, "ctlz"),
    "FFBL_B32": partial(_find_bit, "cttz"),
    "CLAMP": _clamp,
    "FP_TO_FP16": half_bits,
}


def _buffer(
    body: IrBody, node: IrNode, typed: str, action: str, format: str, unsigned: str, size: str
) -> IrValue:
    *rest, policy, indexed = node.args
    layout = [rest.pop()] if typed else []
    *data, descriptor, index, offset, scalar, immediate = rest
    if "D16" in format and (node.types or node.arg_types)[0].element.lstrip("ibf") != "16":
        raise Unspellable(f"patsel knows no IR from which LLVM makes {node.opcode} at these types")
    narrow = {"BYTE": "i8", "SHORT": "i16"}.get(size)
    data = [body.cast("trunc", each, narrow or each.type) for each in data]
    if immediate.text != "0":
        offset = body.binary("add", offset, immediate)
    structured = indexed.text not in ("0", "false")
    name = f"{'struct' if structured else 'raw'}.{typed}buffer.{action}".lower().replace("_", ".")
    name += ".format" if format and not typed else ""
    args = [*data, descriptor, *[index] * structured, offset, scalar, *layout, policy]
    type = narrow if narrow and node.types else node.type
    value = body.call(f"amdgcn.{name}", type, args, [data[0].type if data else type])
    return body.cast("zext" if unsigned else "sext", value, node.type)


def spell(body: IrBody, node: IrNode) -> IrValue | None:
    if node.opcode.endswith("_chain_arg"):
        raise Unspellable(f"only a chain function may call {node.opcode}")
    if re.fullmatch(r"int_amdgcn_[a-z0-9_]+", node.opcode):
        return intrinsic(body, node, node.opcode.removeprefix("int_").replace("_", "."))
    scope, _, name = node.opcode.partition("::")
    if scope != "AMDGPUISD":
        return None
    if name.startswith("CVT_PK") and name in INTRINSICS:
        return _packed(INTRINSICS[name], body, node)
    if name in INTRINSICS:
        return intrinsic(body, node, f"amdgcn.{INTRINSICS[name]}")
    if name == "SETCC":
        return _ballot(body, node)
    if name in _IDIOMS:
        body.note(f"IR has no {node.opcode}. LLVM may make it from the operations that stand for it here.")
        return _IDIOMS[name](body, node)
    if name == "SBUFFER_LOAD":
        return intrinsic(body, node, "amdgcn.s.buffer.load", node.type)
    if access := _BUFFER.fullmatch(name):
        return _buffer(body, node, *access.groups(""))
    return None
