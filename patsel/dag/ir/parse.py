"""Has llvmlite parse and verify a module, and copies what it finds. No other module imports llvmlite."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from llvmlite import binding

from patsel.dag.ir import limits, printed
from patsel.dag.ir.constants import read_constant
from patsel.dag.ir.layout import pointer_bits
from patsel.dag.ir.model import (
    Foreign,
    Instruction,
    IrFunction,
    IrModule,
    IrParameter,
    IrType,
    Local,
    Operand,
    Rejected,
    Variable,
)
from patsel.dag.types import spelled_type
from patsel.dag.vocabulary import Mistake

_FLOATS = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64"}
# For `(?!)`, see tablegen/source.py.
_DEFINITION = re.compile(r"^(define .*) \{\n((?:(?!\}$).*\n|(?!))*+)\}$", re.M)
_INSTRUCTION = re.compile(r"^  (?![ \]])(.*)", re.M)  # Debug records are indented further.
_NAME = r'@(?:"[^"]*"|[-\w$.]+)'
_UNSET = r"(?:undef|poison)(?:, align (\d+))?(?:, !dbg !\d+)?"
_VARIABLE = re.compile(rf"^({_NAME}) = [a-z_ ]*(addrspace\(\d+\)) global (.*) {_UNSET}$", re.M)
_NO_TYPE = IrType("other", "")
_LEVELS = "levels in a type or a constant"


def parse(source: str | bytes, layout: str, only: str | None) -> IrModule:
    """`source` is text or bitcode. `layout`, if given, replaces the module's.

    With `only`, a function of another name is just listed. Without it, so is one that passes a limit.
    """
    try:
        read = binding.parse_assembly if isinstance(source, str) else binding.parse_bitcode
        module = read(source, binding.create_context())
        module.verify()
    except RuntimeError as error:
        raise Rejected(str(error)) from None
    # Printing one instruction takes as long as printing the module, so that is printed once.
    text = str(module)
    limits.check_limit(text.count("\ndefine "), limits.MAX_FUNCTIONS, "functions")
    copier = _Copier(module, text, layout or module.data_layout)
    defined = (function for function in module.functions if not function.is_declaration)
    functions = []
    for function, (header, body) in zip(defined, _DEFINITION.findall(text), strict=True):
        named = next(word for word in printed.split(header, " ") if word.startswith("@"))
        name = re.split(r'(^@"[^"]*"|^[^(]*)', named)[1]
        listed = IrFunction(printed.string(name[1:]), header)
        parameters = printed.split(named[len(name) + 1 : -1], ",")
        try:
            is_wanted = only in (None, listed.name)
            functions.append(copier.function(function, listed, parameters, body) if is_wanted else listed)
        except Mistake:
            if only is not None:
                raise
            functions.append(listed)
    metadata = dict(re.findall(r"^(!\d+) = !\{(.*)\}$", text, re.M))
    return IrModule(module.triple, module.data_layout, tuple(functions), metadata)


class _Copier:
    def __init__(self, module: Any, text: str, layout: str) -> None:
        self._module, self._layout = module, layout
        self._sizes = binding.create_target_data(layout)
        self._structs = "".join(re.findall(r"^%.* = type .*\n", text, re.M))
        self._variables = {printed.string(found[1][1:]): found for found in _VARIABLE.finditer(text)}
        self._scratch: list[Any] = []  # These modules stay alive, since `_types` is keyed by address.
        self._context = binding.create_context()  # For those without the named structs.
        self._reparsed_bytes = self._instructions = 0
        self._types: dict[int, IrType] = {}
        self._constants: dict[int, Operand] = {}
        self._type_named = functools.cache(self._parse_type)
        self._immediates = functools.cache(self._find_immediates)

    def function(self, function: Any, listed: IrFunction, spelled: list[str], body: str) -> IrFunction:
        texts = _INSTRUCTION.findall(body.partition("\n\n")[0])  # An empty line ends a block.
        self._instructions += len(texts) + len(spelled)
        limits.check_limit(self._instructions, limits.MAX_INSTRUCTIONS, "instructions and parameters")
        arguments, blocks = [*function.arguments], [*function.blocks]
        parameters = tuple(map(self._parameter, arguments, spelled))
        instructions = [*blocks[0].instructions]
        numbers = {hash(each): number for number, each in enumerate([*arguments, *instructions])}
        lines = zip(instructions, texts, strict=False)
        return listed._replace(
            parameters=parameters,
            result=self._type(function.global_value_type.get_function_return()),
            attributes=b" ".join(function.attributes).decode(errors="replace"),
            blocks=len(blocks),
            instructions=tuple(self._instruction(each, line, numbers) for each, line in lines),
        )

    def _parameter(self, argument: Any, text: str) -> IrParameter:
        *words, name = printed.split(text, " ")
        attributes = tuple(each.decode(errors="replace") for each in argument.attributes)
        pointee = next((self._type_named(word[6:-1]) for word in words if word.startswith("byref(")), None)
        return IrParameter(printed.string(name[1:]), self._type(argument.type), attributes, pointee)

    def _instruction(self, instruction: Any, text: str, numbers: dict[int, int]) -> Instruction:
        opcode, operands = instruction.opcode, [*instruction.operands]
        name = printed.string(printed.split(text, " ")[0][1:]) if text.startswith("%") else ""
        found = Instruction(self._type(instruction.type), opcode, text, name)
        if opcode == "call" and (called := operands.pop()).value_kind is binding.ValueKind.function:
            callee = re.findall(r'@("[^"]*"|[^(]*)\(', next(w for w in printed.words(text) if w[0] == "@"))[0]
            immediates = self._immediates(called.name) if callee.startswith("llvm.") else ()
            found = found._replace(callee=printed.string(callee), immediates=immediates)
        if opcode in ("getelementptr", "alloca"):
            head = printed.words(printed.split(text, ",")[0])[1:]
            type = " ".join(
                word for word in head if word not in ("inbounds", "nusw", "nuw", "inalloca", "swifterror")
            )
            found = found._replace(indexed=self._type_named(type))
        return found._replace(operands=tuple(self._operands(operands, numbers)))

    def _operands(self, operands: list[Any], numbers: dict[int, int]) -> Iterator[Operand]:
        for operand in operands:
            if (key := hash(operand)) in numbers:
                yield Local(self._type(operand.type), numbers[key])
                continue
            if key not in self._constants:
                self._constants[key] = self._constant(operand)
            yield self._constants[key]

    def _constant(self, operand: Any) -> Operand:
        type, kind = self._type(operand.type), operand.value_kind.name
        if kind == "global_variable" and (found := self._variables.get(operand.name)):
            held = self._type_named(found[3])
            if held.size:
                return Variable(type, operand.name, held.size, int(found[4] or held.align))
        if kind.startswith("global") or kind == "function":
            return Foreign(type, "@")
        if not operand.is_constant or type.kind == "other":
            return Foreign(type, "")
        text = str(operand)
        limits.check_limit(printed.depth(text), limits.MAX_DEPTH, _LEVELS)
        return read_constant(type, printed.without_type(text), self._expression)

    def _parse(self, text: str, has_structs: bool) -> Any:
        """A module of its own. Named structs need a new context, or LLVM would rename them."""
        text = self._structs * has_structs + text
        self._reparsed_bytes += len(text)
        what = "distinct constant expressions and indexed types"
        limits.check_limit(len(self._scratch) + 1, limits.MAX_REPARSED, what)
        limits.check_limit(
            self._reparsed_bytes, limits.MAX_REPARSED_BYTES, f"bytes of structs for its {what}"
        )
        context = binding.create_context() if has_structs else self._context
        self._scratch.append(binding.parse_assembly(text, context))
        return self._scratch[-1]

    def _expression(self, text: str) -> Operand:
        named = (self._variables.get(printed.string(name[1:])) for name in {*re.findall(_NAME, text)})
        declared = "".join(f"{each[1]} = external {each[2]} global i8\n" for each in named if each)
        try:
            module = self._parse(f"{declared}define void @0() {{\n%r = {text}\nret void\n}}", "%" in text)
        except RuntimeError:  # It has another kind of global, or a struct with no name.
            return Foreign(_NO_TYPE, text)
        return self._instruction(next(next(next(module.functions).blocks).instructions), text, {})

    def _parse_type(self, text: str) -> IrType:
        module = self._parse(f"declare void @f({text})", "%" in text)
        return self._type(next(module.get_function("f").arguments).type)

    def _find_immediates(self, callee: str) -> tuple[int, ...]:
        arguments = enumerate(self._module.get_function(callee).arguments)
        return tuple(number for number, each in arguments if b"immarg" in each.attributes)

    def _type(self, type: Any, level: int = 0) -> IrType:
        if (key := hash(type)) not in self._types:
            limits.check_limit(level, limits.MAX_DEPTH, _LEVELS)
            found = self._shape(type, level)
            found = found._replace(depth=max((each.depth + 1 for each in found.members), default=0))
            limits.check_limit(found.depth, limits.MAX_DEPTH, _LEVELS)
            if found.name and not spelled_type(found.name):
                found = IrType("other", found.text, size=self._sizes.get_abi_size(type))
            if found.kind not in ("void", "other"):  # LLVM aborts if asked for the size of these.
                size, align = self._sizes.get_abi_size(type), self._sizes.get_abi_alignment(type)
                members = range(len(found.members) * (found.kind == "struct"))
                offsets = tuple(self._sizes.get_element_offset(type, number) for number in members)
                found = found._replace(size=size, align=align, offsets=offsets)
            self._types[key] = found
        return self._types[key]

    def _shape(self, type: Any, level: int) -> IrType:
        text = str(type)
        if re.fullmatch(r"i\d+", text):
            return IrType("int", text, text)
        if text in _FLOATS:
            return IrType("float", text, _FLOATS[text])
        if type.is_pointer:
            space = int(re.sub(r"\D", "", text) or 0)
            return IrType("pointer", text, f"i{pointer_bits(self._layout, space)[0]}", space)
        is_struct = type.is_struct and not type.is_opaque_struct
        if not (is_struct or type.is_array or (type.is_vector and "vscale" not in text)):
            return IrType("void" if text == "void" else "other", text)
        members = tuple(self._type(each, level + 1) for each in type.elements)
        if other := next((each for each in members if each.kind == "other"), None):
            return IrType("other", text, size=other.size)
        count = 1 if is_struct else int(text[1 : text.index(" ")])  # llvmlite cuts the count to 32 bits.
        parts, scalars = (count * sum(getattr(each, key) for each in members) for key in ("parts", "scalars"))
        whole = IrType("struct", text, members=members, parts=max(parts, 1), scalars=max(scalars, 1))
        if (
            is_struct and parts > limits.MAX_MEMBERS
        ):  # It is no value, and its members may double at each level.
            return whole
        if is_struct:
            listed = f"{{ {', '.join(each.text for each in members)} }}"
            return whole._replace(text=f"<{listed}>" if type.is_packed_struct else listed)
        element = members[0]
        if type.is_array:
            return whole._replace(kind="array", text=f"[{count} x {element.text}]", length=count)
        return IrType("vector", text, f"v{count}{element.name}", element.space, count, members, scalars=count)
