"""A function's calling convention, its arguments and its float mode."""

import re
from collections.abc import Collection, Iterator, Sequence

from patsel.dag.builder import Value
from patsel.dag.function import Function, Parameter
from patsel.dag.ir import printed
from patsel.dag.ir.emitter import Emitter, leaves
from patsel.dag.ir.model import IrFunction, IrParameter, IrType
from patsel.dag.ir.target import IrTarget
from patsel.dag.model import FloatMode, Node
from patsel.dag.vocabulary import Mistake

_CONVENTION = re.compile(r"\w*cc\d*|(amdgpu|spir|ptx|aarch64)_\w+")
_LINKAGE = re.compile(r"private|internal|weak(_odr)?|linkonce(_odr)?|hidden|protected")
_PASSING = ("inreg", "zeroext", "signext")
_IN_MEMORY = re.compile(r"byval|inalloca|preallocated|nest|swift\w+")
_EXTENSIONS = {"zeroext": "zext", "signext": "sext"}
# The nodes that no denormal mode changes.
_MOVES = """arg fpimm undef poison freeze ld st atomic_load bitconvert select vselect build_vector
    extractelt insertelt fneg fabs fcopysign"""


def before_name(function: IrFunction) -> list[str]:
    """The words of the header from `define` to the result's type."""
    words = printed.split(function.header, " ")
    return words[: next(number for number, word in enumerate(words) if word.startswith("@"))]


def describe(function: IrFunction, triple: str) -> Function:
    """The function without its parameters and its result."""
    words = before_name(function)
    if "naked" in printed.split(function.attributes, " ") or re.search(r"[ (]\.\.\.\)", function.header):
        raise Mistake("a DAG can't stand for a function that is `naked` or variadic")
    return Function(
        function.name,
        (),
        Parameter("void", ()),
        next(filter(_CONVENTION.fullmatch, words), ""),
        " ".join(filter(_LINKAGE.fullmatch, words)),
        triple,
        tuple(printed.string_attributes(function.attributes).items()),
    )


def passed(type: IrType, attributes: Collection[str], names: Sequence[str], is_result: bool) -> Parameter:
    kept = [each for each in _PASSING if each in attributes]
    text = " ".join([*kept, type.text] if is_result else [type.text, *kept])
    offsets = tuple(offset for _, offset in leaves(type))
    return Parameter(text, tuple(names), "inreg" in kept, type.size, type.align, offsets)


def extension(emit: Emitter, type: IrType, attributes: Collection[str], bits: int) -> tuple[str, str] | None:
    """How a `zeroext` or `signext` integer is extended, and to which type."""
    how = next((_EXTENSIONS[each] for each in attributes if each in _EXTENSIONS), None)
    if not how or not bits or type.kind != "int" or not emit.width(type.name) % bits:
        return None
    return how, f"i{-(-emit.width(type.name) // bits) * bits}"


def arguments(
    emit: Emitter, target: IrTarget, function: Function, parameter: IrParameter, name: str
) -> Iterator[tuple[Value, Value]]:
    """For each scalar or vector of a parameter: its `arg`, and its value at the IR's type."""
    if refused := next(filter(None, map(_IN_MEMORY.match, parameter.attributes)), None):
        raise Mistake(f"`%{parameter.name}` is `{refused[0]}`, and a DAG's arguments are plain values")
    if parameter.pointee and not target.is_uniform(function):
        raise Mistake(f"`%{parameter.name}` is `byref`, which patsel reads only in a kernel")
    type = parameter.pointee or parameter.type
    divergent = not (target.is_uniform(function) or "inreg" in parameter.attributes)
    extended = extension(emit, type, parameter.attributes, target.extended_bits(function))
    for number, (leaf, _) in enumerate(leaves(type)):
        arg = emit.arg("", extended[1] if extended else leaf.name, divergent=divergent)
        emit.rename(arg, name if type.name else f"{name}.{number}")
        yield (
            arg,
            emit.resize(emit.node(f"assert{extended[0]}", arg, leaf.name), leaf.name) if extended else arg,
        )


def alignment(attributes: Collection[str]) -> int | None:
    return next((int(each[6:]) for each in attributes if each.startswith("align ")), None)


def float_mode(target: IrTarget, function: Function, nodes: Sequence[Node]) -> FloatMode:
    """A denormal mode that a DAG can't state is an error only where a node depends on it."""
    attributes, computed = dict(function.attributes), set()
    for node in nodes:
        if node.op not in _MOVES.split():
            operands = (nodes[o.node].types[o.result] for o in node.operands if not isinstance(o, str))
            computed.update(re.findall(r"f\d+", " ".join([*node.types, *operands])))
    other = attributes.get("denormal-fp-math") or "ieee"
    settings = {"flush_f32": attributes.get("denormal-fp-math-f32") or other, "flush_f64_f16": other}
    if any("bf16" in type for node in nodes for type in node.types) and "f16" in computed:
        computed.add("f32")  # Targets compute with bf16 at f32.
    flushes = {}
    for key, setting in settings.items():
        kinds = {*setting.split(",")}
        if kinds not in ({"ieee"}, {"preserve-sign"}) and any(type in key for type in computed):
            raise Mistake(f'the denormal mode is "{setting}", and a DAG\'s is "ieee" or "preserve-sign"')
        flushes[key] = kinds == {"preserve-sign"}
    return target.mode(function)._replace(**flushes)
