"""Small functions in LLVM's IR: each operation at each type, on divergent and on uniform arguments."""

import itertools
import re
from collections.abc import Iterator

INTEGERS = ("i1", "i7", "i8", "i16", "i24", "i32", "i48", "i64", "i128")
INTEGER_VECTORS = ("<3 x i1>", "<3 x i8>", "<4 x i8>", "<2 x i16>", "<5 x i16>", "<3 x i32>", "<2 x i64>")
FLOATS = ("half", "bfloat", "float", "double")
FLOAT_VECTORS = ("<2 x half>", "<3 x half>", "<3 x bfloat>", "<4 x float>", "<3 x double>")
_FLOAT_BITS = {"half": 16, "bfloat": 16, "float": 32, "double": 64}
_SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}

_INTEGER_OPS = "add sub mul and or xor shl lshr ashr udiv urem sdiv srem"
_INTEGER_CALLS = {
    1: "ctpop bitreverse",
    2: "smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat ushl.sat sshl.sat",
    3: "fshl fshr",
}
_FLOAT_CALLS = {
    1: "fabs floor ceil trunc rint round sqrt canonicalize",
    2: "minnum maxnum minimum maximum minimumnum copysign",
    3: "fma",
}
_CONSTANTS = (1, 2, 3, 7, 10, 16, 33, -1, -6, -8)


def _shape(type: str) -> tuple[int, str]:
    found = re.fullmatch(r"<(\d+) x (\w+)>", type)
    return (int(found[1]), found[2]) if found else (0, type)


def _like(type: str, element: str) -> str:
    return f"<{_shape(type)[0]} x {element}>" if _shape(type)[0] else element


def _width(type: str) -> int:
    element = _shape(type)[1]
    return _FLOAT_BITS.get(element) or int(element[1:])


def _size(type: str) -> int:
    return _width(type) * (_shape(type)[0] or 1)


def _suffix(type: str) -> str:
    count, element = _shape(type)
    return f"v{count}" * bool(count) + _SUFFIXES.get(element, element)


def _constant(type: str, value: int) -> str:
    value %= 1 << _width(type)
    return f"splat ({_shape(type)[1]} {value})" if _shape(type)[0] else str(value)


# A title, the result's type, the parameters' types, and a body that reads %a, %b and %c and defines %r.
Case = tuple[str, str, tuple[str, ...], str]


def _call(name: str, type: str, count: int, extra: str = "", result: str = "") -> Case:
    operands = ", ".join(f"{type} %{each}" for each in "abc"[:count])
    body = f"%r = call {result or type} @llvm.{name}.{_suffix(type)}({operands}{extra})"
    return name, result or type, (type,) * count, body


def _integer(type: str) -> Iterator[Case]:
    truth = _like(type, "i1")
    for op in _INTEGER_OPS.split():
        if _width(type) <= 64 or op[1:] not in ("div", "rem"):
            yield op, type, (type, type), f"%r = {op} {type} %a, %b"
            for value in _CONSTANTS:
                yield f"{op}.by.{value}", type, (type,), f"%r = {op} {type} %a, {_constant(type, value)}"
    for count, names in _INTEGER_CALLS.items():
        yield from (_call(name, type, count) for name in names.split())
    for name, flag in itertools.product(("ctlz", "cttz", "abs"), ("false", "true")):
        yield f"{name}.{flag}", *_call(name, type, 1, f", i1 {flag}")[1:]
    for name, value in itertools.product(("fshl", "fshr"), (0, 5, 33)):
        yield f"{name}.by.{value}", *_call(name, type, 2, f", {type} {_constant(type, value)}")[1:]
    if not _width(type) % 16:
        yield _call("bswap", type, 1)
    for name in ("uadd", "usub", "sadd", "ssub", "umul", "smul"):
        yield _call(f"{name}.with.overflow", type, 2, result=f"{{{type}, {truth}}}")
    for test in ("eq", "ne", "ult", "uge", "slt", "sge"):
        yield f"icmp.{test}", truth, (type, type), f"%r = icmp {test} {type} %a, %b"
    for other in (_like(type, each) for each in INTEGERS if each != _shape(type)[1]):
        for op in ("trunc",) if _width(other) < _width(type) else ("zext", "sext"):
            yield f"{op}.to.{_suffix(other)}", other, (type,), f"%r = {op} {type} %a to {other}"


def _float(type: str) -> Iterator[Case]:
    for op in ("fadd", "fsub", "fmul", "fdiv"):
        yield op, type, (type, type), f"%r = {op} {type} %a, %b"
    yield "fneg", type, (type,), f"%r = fneg {type} %a"
    for count, names in _FLOAT_CALLS.items():
        yield from (_call(name, type, count) for name in names.split())
    for test in ("oeq", "olt", "uge", "uno"):
        yield f"fcmp.{test}", _like(type, "i1"), (type, type), f"%r = fcmp {test} {type} %a, %b"
    yield _call("is.fpclass", type, 1, ", i32 612", _like(type, "i1"))
    for other in (_like(type, each) for each in FLOATS if _width(each) != _width(type)):
        op = "fptrunc" if _width(other) < _width(type) else "fpext"
        yield f"{op}.to.{_suffix(other)}", other, (type,), f"%r = {op} {type} %a to {other}"
    for other, sign in itertools.product((_like(type, each) for each in INTEGERS[:-1]), "su"):
        yield f"fpto{sign}i.{_suffix(other)}", other, (type,), f"%r = fpto{sign}i {type} %a to {other}"
        yield f"{sign}itofp.{_suffix(other)}", type, (other,), f"%r = {sign}itofp {other} %a to {type}"
        yield _call(f"fpto{sign}i.sat.{_suffix(other)}", type, 1, result=other)


def _moves(type: str) -> Iterator[Case]:
    count, element = _shape(type)
    yield "select", type, ("i1", type, type), f"%r = select i1 %a, {type} %b, {type} %c"
    yield "freeze", type, (type,), f"%r = freeze {type} %a"
    for other in (
        f"i{_size(type)}",
        *(f"<{_size(type) // n} x i{n}>" for n in (8, 16, 32) if not _size(type) % n),
    ):
        yield f"bitcast.to.{_suffix(other)}", other, (type,), f"%r = bitcast {type} %a to {other}"
        yield f"bitcast.from.{_suffix(other)}", type, (other,), f"%r = bitcast {other} %a to {type}"
    for space, align in ((1, 1), (1, 16), (3, 1), (3, 2), (3, 4), (4, 16), (5, 4)):
        pointer, where = f"ptr addrspace({space})", f"{space}.align.{align}"
        yield f"load.{where}", type, (pointer,), f"%r = load {type}, {pointer} %a, align {align}"
        if space != 4:
            yield f"store.{where}", "void", (pointer, type), f"store {type} %b, {pointer} %a, align {align}"
    if count:
        truth = _like(type, "i1")
        yield "vselect", type, (truth, type, type), f"%r = select {truth} %a, {type} %b, {type} %c"
        for index in ("1", "%b"):
            yield (
                f"extract.{index[-1]}",
                element,
                (type, "i32"),
                f"%r = extractelement {type} %a, i32 {index}",
            )
            body = f"%r = insertelement {type} %a, {element} %c, i32 {index}"
            yield f"insert.{index[-1]}", type, (type, "i32", element), body
        mask = ", ".join(f"i32 {(5 * n + 1) % (2 * count) if n != 2 else 'poison'}" for n in range(count))
        yield (
            "shuffle",
            type,
            (type, type),
            f"%r = shufflevector {type} %a, {type} %b, <{count} x i32> <{mask}>",
        )


def functions() -> dict[str, str]:
    """By name, the text of each."""
    found = {}
    for type in (*INTEGERS, *INTEGER_VECTORS, *FLOATS, *FLOAT_VECTORS):
        cases = (*(_float if _shape(type)[1] in FLOATS else _integer)(type), *_moves(type))
        for (title, result, types, body), passing in itertools.product(cases, ("", "inreg")):
            name = f"{_suffix(type)}.{title}" + ".uniform" * bool(passing)
            parameters = ", ".join(
                f"{each} {passing} %{letter}" for each, letter in zip(types, "abc", strict=False)
            )
            returned = "void" if result == "void" else f"{result} %r"
            found[name] = f"define {result} @{name}({parameters}) {{\n  {body}\n  ret {returned}\n}}\n"
    return found
