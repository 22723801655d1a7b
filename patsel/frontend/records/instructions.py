"""Instructions as patterns see them: their operands, and which of them a result leaves to defaults."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.frontend.records.names import Names, describe
from patsel.frontend.records.ops import PatternOp
from patsel.frontend.records.registers import Registers
from patsel.frontend.records.typesets import UNKNOWN, TypeSet
from patsel.frontend.records.valuetypes import Types
from patsel.rules import model
from patsel.tablegen import Dag, Record


class DeclaredOperand:
    """One operand in an instruction's list. Instructions with the same class and name for it share it."""

    def __init__(
        self, operand: model.Operand, record: Record, types: TypeSet, parts: Sequence["DeclaredOperand"]
    ) -> None:
        self.name = operand.name
        self.record = record
        self.types = types
        self.parts = parts
        self.flat = [part.operand for part in parts] or [operand]
        self.operand: model.Operand = operand
        default = fields.dag(record, "DefaultOps") if record.is_a("OperandWithDefaultOps") else None
        self.default = default if default and default.args else None


class Layout(NamedTuple):
    """How the operands that a result gives fill an instruction's inputs."""

    given: tuple[DeclaredOperand, ...]  # The input that each given operand fills, except variadic ones.
    defaults: tuple[tuple[int, DeclaredOperand], ...]  # Each with the index of the next given operand.
    fault: str = ""


class OperandList:
    """An instruction's outputs and inputs. Equal lists are shared, along with their cached layouts."""

    def __init__(self, decls: list[DeclaredOperand], defs: int, outputs: int, variadic: bool) -> None:
        self.decls = decls
        self.outputs = decls[:outputs]
        self.inputs = decls[outputs:]
        self.typed_outputs = decls[: min(defs, outputs)]
        self.results = len([decl for decl in decls[:defs] if not decl.default])
        self.variadic = variadic
        self.flat_outputs = tuple([decl.operand for decl in self.outputs])
        self.flat_inputs = tuple([operand for decl in self.inputs for operand in decl.flat])
        self._layouts: dict[tuple[int, ...], Layout] = {}

    def layout(self, widths: tuple[int, ...]) -> Layout:
        return self._layouts.get(widths) or self._layouts.setdefault(widths, self._lay_out(widths))

    def _lay_out(self, widths: tuple[int, ...]) -> Layout:
        # A result may override only the defaults at the end of the list.
        required = [index for index, decl in enumerate(self.inputs) if not decl.default]
        given: list[DeclaredOperand] = []
        defaults = []
        for index, decl in enumerate(self.inputs):
            if decl.default and (len(given) >= len(widths) or (required and index < required[-1])):
                defaults.append((len(given), decl))
            elif len(given) < len(widths) and widths[len(given)] >= len(decl.parts):
                given.append(decl)
            else:
                given += decl.parts or [decl]
        if len(given) == len(widths) or (self.variadic and len(given) < len(widths)):
            return Layout(tuple(given), tuple(defaults))
        bound = "at least " if self.variadic else ""
        if self.inputs and self.inputs[-1].default:
            bound = "at least " if len(given) > len(widths) else "at most "
        listed = f" ({', '.join(decl.name for decl in given)})" if given else ""
        plural = "" if len(given) == 1 else "s"
        return Layout(
            (), (), f"takes {bound}{len(given)} operand{plural}{listed}, but is given {len(widths)}"
        )


class InstructionOp(PatternOp):
    def __init__(self, record: Record, name: str, signature: OperandList, implicit: TypeSet | None) -> None:
        super().__init__(name, record)
        self.record: Record = record
        self.signature = signature
        # The type of the first implicit def, if it has exactly one. That def then counts as a result.
        self.implicit = implicit
        self.results = signature.results + (implicit is not None)
        self.cost = 11 if fields.flag(record, "usesCustomInserter") else 1
        self.code_size = fields.integer(record, "CodeSize", 0)


def mentions_null_frag(values: Iterable[object]) -> bool:
    waiting = [*values]
    for value in waiting:
        if type(value) is Record:
            if value.name == "null_frag":
                return True
        elif type(value) is Dag:
            waiting.append(value.operator)
            waiting += value.args
    return False


def _own_pattern(instruction: Record) -> tuple[Dag, ...]:
    if not fields.raw(instruction, "Pattern"):
        return ()
    trees = fields.many(instruction, "Pattern", Dag, "dags")
    return () if mentions_null_frag(trees) else trees


def applies(value: object, name: str) -> bool:
    return isinstance(value, Dag) and isinstance(value.operator, Record) and value.operator.name == name


class Instructions:
    def __init__(self, types: Types, registers: Registers, names: Names) -> None:
        self._types = types
        self._registers = registers
        self._names = names
        self._decls: dict[tuple[object, str | None], DeclaredOperand] = {}
        self._signatures: dict[tuple[object, ...], OperandList] = {}
        self.own_pattern = cache(_own_pattern)

    def read(self, record: Record) -> InstructionOp:
        outs, ins = fields.dag(record, "OutOperandList"), fields.dag(record, "InOperandList")
        for operands, operator in ((outs, "outs"), (ins, "ins")):
            if not applies(operands, operator):
                raise InputError(
                    f"this operand list of {describe(record)} must start with `{operator}`", operands.span
                )
        # With a pattern of its own, an instruction's outputs are the operands that the pattern sets.
        pattern = self.own_pattern(record)
        outputs = 0 if pattern else None
        for tree in pattern:
            if applies(tree, "set"):
                outputs = sum(map(is_named, tree.args[:-1], tree.names), outputs or 0)
        key = (outs.args, outs.names, ins.args, ins.names, outputs)
        signature = self._signatures.get(key)
        if signature is None:
            signature = self._signatures[key] = self._signature(record, outs, ins, outputs)
        implicit = None
        if defs := fields.records(record, "Defs", "Register"):
            found = self._registers.register_types(defs[0])
            if len(found) == 1 and not found[0].modal and found[0].mask(0) != self._types.bit("OtherVT"):
                implicit = found[0]
        return InstructionOp(record, self._names.of(record), signature, implicit)

    def _signature(self, record: Record, outs: Dag, ins: Dag, outputs: int | None) -> OperandList:
        lists: list[list[DeclaredOperand]] = [[], []]
        variadic, seen = False, set()
        for decls, operands in zip(lists, (outs, ins), strict=True):
            for value, name in zip(operands.args, operands.names, strict=True):
                if isinstance(value, Record) and value.name == "variable_ops":
                    variadic = True
                    continue
                decl = self._decls.get((value, name)) or self._declare(value, name, record, operands)
                if decl.name in seen:
                    raise InputError(f"{describe(record)} has two operands named `${name}`", operands.span)
                seen.add(decl.name)
                decls.append(decl)
        defs = len(lists[0])
        return OperandList(lists[0] + lists[1], defs, defs if outputs is None else outputs, variadic)

    def _declare(
        self, value: object, name: str | None, owner: Record, at: Dag, whole: bool = True
    ) -> DeclaredOperand:
        record = value.operator if isinstance(value, Dag) else value
        if not name:
            raise InputError(f"an operand of {describe(owner)} has no name", at.span)
        types = self.operand_types(record) if isinstance(record, Record) else None
        if types is None and not whole:
            types = UNKNOWN  # LLVM lets any record stand for a part of an operand.
        if types is None or not isinstance(record, Record):
            raise InputError(
                f"operand `${name}` of {describe(owner)} is neither a register class nor an `Operand`",
                at.span,
            )
        parts = []
        if whole and (info := sub_operands(record)):
            names = value.names if isinstance(value, Dag) and len(value.names) == len(info.args) else None
            for index, part in enumerate(info.args):
                part_name = f"{name}.{info.names[index] or index}" if len(info.args) > 1 else name
                parts.append(
                    self._declare(part, (names and names[index]) or part_name, owner, info, whole=False)
                )
        register_class = self._registers.class_behind(record)
        class_name = self._names.of(register_class) if register_class else ""
        decl = DeclaredOperand(model.Operand(name, self._names.of(record), class_name), record, types, parts)
        if whole:
            self._decls[value, name] = decl
        return decl

    def operand_types(self, record: Record) -> TypeSet | None:
        if record.is_a("unknown_class"):
            return UNKNOWN
        if record.is_a("Operand"):
            return self._types.of(fields.one(record, "Type", "ValueType"))
        if register_class := self._registers.class_behind(record):
            return self._registers.class_types(register_class)
        return self._types.named("iPTR") if record.is_a("PointerLikeRegClass") else None


def sub_operands(record: Record) -> Dag | None:
    if not record.is_a("Operand") or fields.raw(record, "MIOperandInfo") is None:
        return None
    info = fields.dag(record, "MIOperandInfo")
    return info if info.args else None


def is_named(value: object, name: str | None) -> bool:
    """Whether a destination is an operand and not a register. The name may stand inside a type cast."""
    if isinstance(value, Dag) and value.args:
        return is_named(value.args[0], value.names[0])
    return bool(name) and not (isinstance(value, Record) and value.is_a("Register"))
