"""Evaluates the match and the apply of a combine at one typing."""

from collections.abc import Mapping
from dataclasses import replace

from patsel.refine.difference import stated
from patsel.refine.mir.case import IMMEDIATE_TYPE, MirCase, Side
from patsel.refine.mir.combine_types import CombineTypes
from patsel.refine.mir.conditions import condition_holds
from patsel.refine.trace import Line
from patsel.rules.mir import MirInstruction, MirOperand
from patsel.rules.model import ValueType
from patsel.semantics.context import Machine
from patsel.semantics.gisel.signature import ATTRIBUTE, size
from patsel.semantics.gisel.typings import Typing
from patsel.semantics.orderings import NOT_ATOMIC
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported, Value, element_count, pick
from patsel.terms import FALSE, TRUE, Term, concat, const, ite, substitute, variables

_LITERAL_BITS = 64


class CombineCase(MirCase):
    def __init__(
        self, target: Target, machine: Machine, types: CombineTypes, typing: Typing, not_clears: bool
    ) -> None:
        super().__init__(target, machine)
        self.typing = typing
        self.values: dict[str, Value] = {}  # By operand.
        self._types = types
        self._not_clears = not_clears
        self._flags: dict[str, Mapping[str, Term]] = {}  # By a matched instruction's name. "" is the root.
        self._undef: dict[str, set[Term]] = {}  # By register, the bits that each use may see anew.
        self._frozen: set[str] = set()  # The matched registers that rest on a `G_FREEZE`.
        self.title = "at " + ", ".join(dict.fromkeys(type.name for type in typing.values()))

    def built(self) -> MirCase | None:
        """None if the conditions rule out these types."""
        match, conditions = self._types.permutation.match, self._types.permutation.conditions
        for instruction in match:
            self._match(instruction, instruction is match[-1])
        for condition in conditions:
            self.context.require(condition_holds(self, condition))
        if self.context.constraints is FALSE:
            return None
        results = [each.name for each in match[-1].defs]
        ours = [self.values[name] for name in results]
        self.end_source()
        self.typing, invalid = self._types.with_apply(self.typing)
        if invalid:
            self.check.fail_if("the apply builds invalid MIR", TRUE, stated("is valid", f"has {invalid}"))
            self.compare([], [])
            return self
        for instruction in self._types.built:
            self._execute(self.result, instruction, self._applied_flags(instruction))
        self.compare(ours, [self.values[name] for name in results])
        return self

    def has_one_use(self, name: str) -> Term:
        return self.context.shared_input(f"${name} has one use", 1)

    def is_undef(self, name: str) -> Term:
        return self.state.get(f"${name} is undef", const(bool(self._undef.get(name)), 1))

    def _match(self, instruction: MirInstruction, is_root: bool) -> None:
        name = f"${instruction.defs[0].name}" if instruction.defs else instruction.opcode
        free = (flag for flag in self._types.opcode(instruction).flags if flag not in instruction.not_flags)
        flags = {f: TRUE if f in instruction.flags else self.new_truth(f"{name} is {f}") for f in free}
        flags |= dict.fromkeys(instruction.flags, TRUE)
        if instruction.name:
            self._flags[instruction.name] = flags
        if is_root:
            self._flags[""] = flags
        self._execute(self.source, instruction, flags)
        is_frozen = instruction.opcode == "G_FREEZE" or any(o.name in self._frozen for o in instruction.uses)
        for register in (each.name for each in instruction.defs) if is_frozen and not is_root else ():
            # The instruction stays for its other users, so the frozen value is not the combine's to choose.
            is_own = self.has_one_use(register) if len(instruction.defs) == 1 else FALSE
            chosen = self.values[register]
            self.values[register] = pick(is_own, chosen, self.context.fixed(chosen))
            self._frozen.add(register)

    def _applied_flags(self, instruction: MirInstruction) -> dict[str, Term]:
        """LLVM gives each new instruction the flags of the root, besides those that the pattern asks for."""
        flags = dict.fromkeys(instruction.flags, TRUE)
        for name in instruction.flags_of:
            flags |= {flag: flags.get(flag, FALSE) | term for flag, term in self._flags[name].items()}
        flags = {flag: term for flag, term in flags.items() if flag not in instruction.not_flags}
        for flag, term in self._flags[""].items():
            if not (self._not_clears and flag in instruction.not_flags):
                flags[flag] = flags.get(flag, FALSE) | term
        return flags

    def _execute(self, side: Side, instruction: MirInstruction, flags: Mapping[str, Term]) -> None:
        opcode, slots = self._types.opcode(instruction), self._types.shape(instruction).slots
        types = [self.typing[each.name] for each in instruction.defs]
        self.context.node = f"${instruction.defs[0].name}" if instruction.defs else ""
        if ATTRIBUTE in slots:
            values = [self._constant(side, instruction, types[0])]
        else:
            args = [self._read(each) for each in instruction.uses]
            memory = None
            if opcode.has_memory_operand and instruction.operands:
                first = self.typing[instruction.operands[0].name]
                memory = self.memory_operand(side.type_of(slots[0], first), "none", NOT_ATOMIC)
            if opcode.has_effects and not opcode.has_memory_operand and not instruction.defs:
                side.effects.perform(instruction.opcode, {str(n): arg.bits for n, arg in enumerate(args)})
                values = []
            else:
                values = side.execute(instruction.opcode, opcode, slots, types, args, flags, memory)
        for operand, value in zip(instruction.defs, values, strict=True):
            self.values[operand.name] = value
            present = variables(value.bits, *value.poison) if self.world.undef else []
            self._undef[operand.name] = (self.world.undef - self.world.frozen).intersection(present)
        names = ", ".join(f"${each.name}" for each in instruction.defs) or "none"
        labels = [f"${each.name}" if each.value is None else str(each.value) for each in instruction.uses]
        side.lines.append(Line(names, instruction.opcode, labels, values))

    def _constant(self, side: Side, instruction: MirInstruction, type: ValueType) -> Value:
        """An instruction such as `G_CONSTANT`, whose operand is its value."""
        (operand,) = instruction.uses
        if operand.value is not None and instruction.opcode != "G_CONSTANT":
            raise Unsupported(instruction.opcode, "has no meaning with a literal")
        if operand.value is None:
            if operand.name not in self.values:
                self.values[operand.name] = self.new_input(operand.name, type, may_be_poison=False)
            if self.values[operand.name].type != type:
                raise Unsupported(instruction.opcode, f"has no meaning with ${operand.name} at two types")
            return self.values[operand.name]
        if side is self.source and (operand.value % (1 << _LITERAL_BITS)) >> type.bits:
            self.context.require(FALSE)  # LLVM compares this literal as an unsigned 64-bit number.
        self.values[operand.name] = _splat(operand.value, type)
        return self.values[operand.name]

    def _input(self, name: str, type: ValueType) -> Value:
        value = self.new_input(name, type, may_be_poison=name in self.typing)
        if name not in self.typing or all(
            each.opcode != "G_FREEZE" for each in self._types.permutation.match
        ):
            return value
        # A match that freezes a value may need the freeze for `undef` as well as for poison.
        anything = self.world.undef_choice(f"undefined bits of ${name}", type.bits)
        self._undef[name] = {anything}
        return replace(value, bits=ite(self.new_truth(f"${name} is undef"), anything, value.bits))

    def _read(self, operand: MirOperand) -> Value:
        name = operand.name
        type = self.typing.get(name, IMMEDIATE_TYPE)
        if name not in self.values:
            self.values[name] = (
                self._input(name, type) if operand.value is None else _splat(operand.value, type)
            )
        elif operand.value is not None:
            value = self.values[name]
            self.context.require(value.bits.eq(_splat(operand.value, type).bits) & ~value.any_poison)
        value = self.values[name]
        if value.type != type:
            raise Unsupported(f"${name}", "stands for operands of two kinds")
        anew = {
            each: self.world.undef_choice(f"undefined bits of ${name}", each.width)
            for each in sorted(self._undef.get(name, ()), key=lambda each: each.name)
        }
        if not anew:
            return value
        return Value(
            type, substitute(value.bits, anew), tuple(substitute(each, anew) for each in value.poison)
        )


def _splat(literal: int, type: ValueType) -> Value:
    return Value.of(type, concat(*[const(literal, size(type))] * element_count(type)))
