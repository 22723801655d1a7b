"""Calls of intrinsics. A generic one that has no node is written exactly in nodes that exist."""

import re
from collections import deque
from collections.abc import Sequence
from functools import partial

from patsel.dag.builder import Value
from patsel.dag.ir.accesses import TRANSFERS
from patsel.dag.ir.addresses import check_integral
from patsel.dag.ir.constrained import PREFIX, constrained
from patsel.dag.ir.context import Step, Translation
from patsel.dag.ir.operations import NODES, same_operands
from patsel.dag.vocabulary import Mistake, Signature

_OVERLOAD = re.compile(r"\.(?:(?:v\d+)?(?:i\d+|b?f\d+|p\d+)|sl_\w+)$")
_SAME = "smin smax umin umax ctpop bswap bitreverse fshl fshr fma fabs"
_FLOAT = """minnum maxnum minimum maximum minimumnum maximumnum copysign canonicalize floor ceil trunc rint
    nearbyint round roundeven sqrt exp exp2 exp10 log log2 log10 sin cos tan asin acos atan atan2 sinh cosh
    tanh pow ldexp"""
_NODES = {
    **{name: name for name in _SAME.split()},
    **{name: f"f{name}" for name in _FLOAT.split()},
    **{f"{sign}{op}.sat": f"{sign}{op}sat" for sign in "su" for op in ("add", "sub", "shl")},
    "fmuladd": "fma",
}
_DROPPED = """assume donothing sideeffect lifetime.start lifetime.end experimental.noalias.scope.decl
    prefetch fake.use"""
_FIRST_OPERAND = "expect expect.with.probability ssa.copy launder.invariant.group strip.invariant.group"
_ROUNDINGS = ("towardzero", "tonearest", "upward", "downward", "tonearestaway")  # As LLVM numbers them.
_REDUCIBLE = "add mul and or xor smin smax umin umax fadd fmul fminimum fmaximum"
_REDUCTIONS = {name: name for name in _REDUCIBLE.split()} | {"fmin": "fminnum", "fmax": "fmaxnum"}


def _count(op: str, step: Step) -> Value:
    if step.emit.number(step.operand(1)):
        op = step.emit.first_of(f"{op}_zero_undef", f"{op}_zero_poison", op)
    return step.emit.node(op, step.operand(0))


def _three_way(op: str, step: Step) -> Value:
    """The node has one type, so the narrower of the result and the operands is extended."""
    emit, (a, b) = step.emit, step.operands
    type, extend = max(a.type, step.type, key=emit.width), "sext" if op == "scmp" else "zext"
    return emit.resize(emit.node(op, emit.resize(a, type, extend), emit.resize(b, type, extend)), step.type)


def _with_overflow(sign: str, op: str, step: Step) -> Sequence[Value]:
    emit = step.emit
    a, b = map(emit.settled, step.operands)
    if sign == "u" and op != "mul" and step.types[1] == "i1" and f"u{op}o" in emit.vocabulary.operators:
        return emit.results(f"u{op}o", a, b, types=step.types)
    value = emit.node(op, a, b)
    if op == "mul":
        top = emit.bits(emit.width(a.type) - 1 if sign == "s" else 0, a.type)
        expected = emit.node("sra", value, top) if sign == "s" else top
        return value, emit.compare(emit.node(f"mulh{sign}", a, b), expected, "SETNE")
    if sign == "u":
        return value, emit.compare(value, a, "SETULT") if op == "add" else emit.compare(a, b, "SETULT")
    lowers = emit.compare(b, emit.bits(0, a.type), "SETLT" if op == "add" else "SETGT")
    return value, emit.node("xor", lowers, emit.compare(value, a, "SETLT"))


def _reduce(op: str, step: Step) -> Value:
    """A sum or a product of floats goes from left to right. The others are trees."""
    *start, vector = step.operands
    values = deque([*start, *step.emit.elements(vector)])
    put = values.appendleft if start else values.append
    while len(values) > 1:
        put(step.emit.node(op, values.popleft(), values.popleft(), flags=step.flags))
    return values[0]


def _subvector(step: Step) -> Value:
    emit, (whole, *part, index) = step.emit, step.operands
    start, elements = emit.number(index) or 0, emit.elements(whole)
    if not part:
        return emit.vector(elements[start : start + step.instruction.type.length])
    new = emit.elements(part[0])
    return emit.vector([*elements[:start], *new, *elements[start + len(new) :]])


def _to_nearest_integer(op: str, step: Step) -> Value:
    """Out of range the result is any number, but not poison."""
    emit = step.emit
    return emit.node("freeze", emit.node("fp_to_sint", emit.node(op, step.operand(0)), type=step.type))


def _saturating_conversion(op: str, step: Step) -> Value:
    """The node's last operand is the type to saturate to."""
    return step.emit.node(op, step.operand(0), step.emit.scalar_of(step.type), type=step.type)


def _round_as_told(step: Step) -> Value:
    mode = re.findall(r'metadata !"round\.(\w+)"', step.instruction.text)
    if not mode or mode[0] not in _ROUNDINGS:
        raise Mistake("the rounding mode must be a static one")
    number = step.emit.constant(_ROUNDINGS.index(mode[0]), "i32", target=True)
    return step.emit.node("fptrunc_round", step.operand(0), number, type=step.type)


def _power(step: Step) -> Value:
    """The order of the products is unspecified, so this squares as `llc` does."""
    emit, base, exponent = step.emit, step.emit.settled(step.operand(0)), step.operand(1)
    if (bits := emit.number(exponent)) is None:
        raise Mistake("`llvm.powi` needs a constant exponent")
    is_negative, product = bits >> emit.width(exponent.type) - 1, None
    left = (1 << emit.width(exponent.type)) - bits if is_negative else bits
    while left:
        if left & 1:
            product = emit.node("fmul", product, base, flags=step.flags) if product else base
        if left := left >> 1:
            base = emit.node("fmul", base, base, flags=step.flags)
    if product and not is_negative:
        return product
    one = emit.splat(emit.constant(1.0, emit.scalar_of(step.type)), step.type)
    return emit.node("fdiv", one, product, flags=step.flags) if product else one


def _fraction_and_exponent(step: Step) -> Sequence[Value]:
    """The node takes a scalar, and its exponent is an i32."""
    emit, whole = step.emit, step.operand(0)
    elements, exponent = emit.elements(whole), emit.scalar_of(step.types[1])
    pairs = [emit.results("ffrexp", x, types=[x.type, "i32"], flags=step.flags) for x in elements or [whole]]
    columns = [pair[0] for pair in pairs], [emit.resize(pair[1], exponent, "sext") for pair in pairs]
    return [emit.vector(each) if elements else each[0] for each in columns]


def _mask_pointer(step: Step) -> Value:
    check_integral(step, step.instruction.type.space)
    return step.emit.node("and", *step.operands)


def _from_half(step: Step) -> Value:
    return step.emit.node("fpextend", step.emit.cast(step.operand(0), "f16"), type=step.type)


def _to_half(step: Step) -> Value:
    return step.emit.cast(step.emit.node("fpround", step.operand(0), type="f16"), step.type)


def _operands(step: Step) -> list[Value]:
    """The operands, with a `timm` for each integer that is `immarg`."""
    emit, found = step.emit, step.operands
    for number in step.instruction.immediates:
        if emit.type(type := found[number].type).kind == "int":
            found[number] = emit.constant(hex(emit.number(found[number]) or 0), type, target=True)
    return found


def _call(op: str, step: Step) -> Sequence[Value]:
    return step.emit.results(op, *_operands(step), types=step.types, flags=step.flags)


_GENERIC: dict[str, Translation] = {
    **{name: partial(same_operands, op) for name, op in _NODES.items()},
    **dict.fromkeys(_DROPPED.split(), lambda step: []),
    **dict.fromkeys(_FIRST_OPERAND.split(), lambda step: step.members(0)),
    **{op: partial(_count, op) for op in ("ctlz", "cttz")},
    **{op: partial(_three_way, op) for op in ("scmp", "ucmp")},
    **{
        f"{s}{op}.with.overflow": partial(_with_overflow, s, op) for s in "su" for op in ("add", "sub", "mul")
    },
    **{f"vector.reduce.{name}": partial(_reduce, op) for name, op in _REDUCTIONS.items()},
    **{f"fpto{sign}i.sat": partial(_saturating_conversion, f"fp_to_{sign}int_sat") for sign in "su"},
    **{
        f"{size}{op}": partial(_to_nearest_integer, f"f{op}")
        for size in ("l", "ll")
        for op in ("round", "rint")
    },
    **dict.fromkeys(("vector.extract", "vector.insert"), _subvector),
    "abs": lambda step: step.emit.node("abs", step.operand(0)),
    "ptrmask": _mask_pointer,
    "powi": _power,
    "convert.from.fp16": _from_half,
    "convert.to.fp16": _to_half,
    **TRANSFERS,
    "frexp": _fraction_and_exponent,
    "is.fpclass": partial(_call, "is_fpclass"),
    "fptrunc.round": _round_as_told,
}


def _is_overloaded(signature: Signature) -> bool:
    return len(signature.positions("exact")) < signature.results + signature.operands


def _target_operator(step: Step, names: Sequence[str]) -> str:
    vocabulary = step.emit.vocabulary
    for name in names:
        record = f"int_{name.replace('.', '_')}"
        opcode = step.target.intrinsic_nodes.get(name)
        # A name may itself end like a type, as `cvt.pk.i16` does, and then isn't that of a shorter one.
        if (found := vocabulary.operators.get(record)) and (name == names[0] or _is_overloaded(found)):
            return record
        if node := next((each for each in vocabulary.operators.values() if each.opcode == opcode), None):
            return node.name
        if record in vocabulary.intrinsics:
            break
    raise Mistake(vocabulary.unused(record, f"llvm.{name}"))


def call(step: Step) -> Value | Sequence[Value]:
    callee = step.instruction.callee
    if not callee.startswith("llvm."):
        what = "inline assembly" if "asm" in step.words else "a call"
        advice = f"; inline `{callee}` first, or pass its result as an argument" * bool(callee)
        raise Mistake(f"a DAG can't hold {what}{advice}")
    names = [callee.removeprefix("llvm.")]
    while (shorter := _OVERLOAD.sub("", names[-1])) != names[-1]:
        names.append(shorter)
    if names[-1] in _GENERIC:
        return _GENERIC[names[-1]](step)
    if names[-1].startswith(PREFIX):
        return constrained(step, names[-1].removeprefix(PREFIX), NODES | _NODES)
    if names[0] in step.target.implicit_arguments:
        if names[0] not in step.emit.implicit:
            step.emit.implicit[names[0]] = step.emit.arg("", step.type, divergent=False)
            step.emit.rename(step.emit.implicit[names[0]], callee)
        return step.emit.implicit[names[0]]
    if any(word.startswith('[ "') for word in step.words):
        raise Mistake("a DAG can't hold an operand bundle")
    if step.emit.vocabulary.operators[op := _target_operator(step, names)].effect:
        step.clobbers.write_everything()
    return _call(op, step)
