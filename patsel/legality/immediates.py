"""Rules that give an operand an immediate that it doesn't take, or a register where it wants a field."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from patsel.cxx.facts import Ask, Fact, Translation, facts_of
from patsel.legality import operand_kinds
from patsel.legality.matching import CheckContext, Fault, Matching
from patsel.rules.model import Instruction, Kind, Operand, Tree
from patsel.search.machines import Mask
from patsel.semantics import pseudo
from patsel.semantics.legality import ImmediateOrigin
from patsel.semantics.limits import NO_IMMEDIATE, Limit
from patsel.terms import FALSE, TRUE, Term, const, signed


class _Immediate(NamedTuple):
    value: Term  # Sign-extended to 64 bits, as the selected code has it.
    when: Term  # An output of a ComplexPattern may be an immediate in only some of its alternatives.
    given: ImmediateOrigin
    is_lowered: bool = False  # From a `timm` of a non-intrinsic node, which LLVM's lowering makes to fit.


def faults(matching: Matching) -> Iterator[Fault]:
    checker: _ImmediateChecker = matching.context.shared(_ImmediateChecker)
    return checker.faults(matching)


class _ImmediateChecker:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._limits = functools.cache(self._limits_of)
        self._inline = functools.cache(self._inline_of)
        self._always_fits = functools.cache(self._fits)
        self._breaks = functools.cache(lambda limit, value: ~limit.holds(value))

    def _limits_of(self, name: str, slot: Operand, given: ImmediateOrigin) -> list[tuple[Limit | None, Mask]]:
        context, instruction = self._context, self._context.rules.instructions[name]
        limit = functools.partial(context.legality.immediate_limit, instruction, slot, given)
        return context.machines.partition(limit, context.machines.all)

    def _inline_of(self, name: str, first: Operand, second: Operand) -> list[tuple[Limit, Limit, Mask]]:
        legality, machines = self._context.legality, self._context.machines
        inline = functools.partial(legality.inline, self._context.rules.instructions[name])
        found = machines.partition(lambda f: (inline(first, f), inline(second, f)), machines.all)
        return [(one, other, mask) for (one, other), mask in found if one and other]

    def _fits(self, name: str, operand: Operand, literal: Tree) -> bool:
        """Whether a field takes this constant on every machine, as most default operands do."""
        found = _of_value(const(literal.value, self._bits(literal)), True)
        limits = self._limits(name, operand, found.given)
        fits = (not limit or self._breaks(limit, found.value) is FALSE for limit, _ in limits)
        return not operand.register_class and all(fits)

    def _bits(self, tree: Tree) -> int:
        return min(64, (self._context.rules.types[tree.types[0]].bits if tree.types else 0) or 64)

    def faults(self, matching: Matching) -> Iterator[Fault]:
        # patsel's matchers put such a constant where it is used, and LLVM's leaves no register for its users.
        root = self._immediate(matching, matching.entry.result, False) if self._context.is_llvm else None
        if root and not root.is_lowered:
            message = "gives an immediate as its result, where its users take a register"
            yield Fault("result", message, matching.present, message, root.when)
        yield from operand_kinds.faults(matching)
        for tree in matching.result_trees:
            if tree.kind is Kind.INSTRUCTION and tree.op in pseudo.INSTRUCTIONS:
                yield from self._of_copy(matching, tree)
            elif tree.kind is Kind.INSTRUCTION:
                yield from self._of_instruction(matching, self._context.rules.instructions[tree.op], tree)

    def _of_copy(self, matching: Matching, tree: Tree) -> Iterator[Fault]:
        # The first of SUBREG_TO_REG's three operands is a number.
        for operand in tree.operands[-2:] if tree.op == "SUBREG_TO_REG" else tree.operands:
            is_index = operand is tree.operands[-1] and tree.op != "COPY"
            if not is_index and (found := self._immediate(matching, operand, False)) and not found.is_lowered:
                message = f"gives {tree.op} an immediate, where it takes a register"
                yield Fault(tree.op, message, matching.present, message, found.when)

    def _of_instruction(self, matching: Matching, instruction: Instruction, tree: Tree) -> Iterator[Fault]:
        legality, literals = self._context.legality, []
        for operand, argument in zip(instruction.inputs, tree.operands, strict=False):
            if argument.kind is Kind.INT and self._always_fits(tree.op, operand, argument):
                continue
            found = self._immediate(matching, argument, not operand.register_class)
            if found and not found.is_lowered:
                yield from self._out_of_range(matching, instruction, operand, found)
                literals += [(operand, found.value)] * (found.when is TRUE and bool(operand.register_class))
            is_field = legality.takes_only_immediates(operand)
            if argument.kind is Kind.INSTRUCTION or matching.is_any_value(argument):
                is_field |= operand_kinds.is_untyped_field(matching, instruction, operand)
            if is_field and (when := self._when_register(matching, argument, found)) is not None:
                message = f"gives a register to operand `{operand.name}` of {tree.op}, which is an immediate"
                yield Fault(f"{tree.op} {operand.name}", message, matching.present, message, when)
        for (first, a), (second, b) in itertools.combinations(literals, 2):
            for one, other, mask in self._inline(tree.op, first, second):
                both = self._breaks(one, a) & self._breaks(other, b) & a.zext(32).ne(b.zext(32))
                message = (
                    f"can give {tree.op} two literals{{on}}, as `{first.name}` and `{second.name}`,"
                    " and an instruction has room for one"
                )
                yield Fault(f"{tree.op} literals", message, mask & matching.present, message, both)

    def _out_of_range(
        self, matching: Matching, instruction: Instruction, operand: Operand, found: _Immediate
    ) -> Iterator[Fault]:
        limits = self._limits(instruction.name, operand, found.given)
        if self._context.legality.takes_only_registers(operand):
            limits = [(NO_IMMEDIATE, matching.present)]
        for limit, mask in limits:
            if limit and mask & matching.present:
                broken = found.when & self._breaks(limit, found.value)
                if not broken.is_const or broken.value:
                    unknown = "an immediate" if limit is NO_IMMEDIATE else "a value out of range"
                    what = signed(found.value.value, 64) if found.value.is_const else unknown
                    message = (
                        f"can give {what} to operand `{operand.name}` of {instruction.name}{{on}},"
                        f" which must be {limit.words}"
                    )
                    subject, reason = f"{instruction.name} {operand.name}", f"{operand.name} {limit.words}"
                    yield Fault(subject, message, mask & matching.present, reason, broken)

    def _immediate(self, matching: Matching, tree: Tree, is_field: bool) -> _Immediate | None:
        """The immediate that an operand is. None for a register, or a value that only a host can compute."""
        if tree.kind is Kind.INT:
            return _of_value(const(tree.value, self._bits(tree)), is_field)
        if tree.kind is Kind.TRANSFORM:
            meaning = self._context.guards.immediate(matching.entry, tree).meaning
            if not isinstance(meaning, Translation) or operand_kinds.is_unchanged(matching, tree, meaning):
                return None
            return _from_source(matching, meaning.value, meaning.defined, is_field)
        path = matching.path_of(tree)
        # LLVM makes `imm:$name` an immediate whenever the matched value happens to be a constant.
        may_convert = self._context.is_llvm and tree.op == "imm" and not is_field
        if path is not None and (
            matching.is_output(path) or (may_convert and matching.nodes[path].kind is Kind.VALUE)
        ):
            return _from_source(matching, Fact(Ask.VALUE, path).term, Fact(Ask.CONSTANT, path).term, is_field)
        if path is not None and self._is_immediate(matching.nodes[path], tree):
            return _from_source(matching, Fact(Ask.VALUE, path).term.zext(self._bits(tree)), TRUE, is_field)
        return None

    def _is_immediate(self, matched: Tree, argument: Tree) -> bool:
        # LLVM puts a matched `imm` in a register, unless the result says `imm:$name` too. patsel never does.
        is_moved = self._context.is_llvm and matched.op != "timm" and argument.op not in ("imm", "fpimm")
        return self._context.is_constant(matched) and not is_moved

    def _is_promised(self, pattern: str, output: int) -> bool:
        """Whether a `Meaning<>` makes this output an immediate. C++ may then give a symbol too."""
        contracts = self._context.rules.meanings.get(pattern, ())
        return any(each.head.operands[output].kind is Kind.NODE for each in contracts)

    def _when_register(self, matching: Matching, tree: Tree, immediate: _Immediate | None) -> Term | None:
        """The condition under which the operand is a register, or None if it never is."""
        if tree.kind in (Kind.INSTRUCTION, Kind.REGISTER):
            return TRUE
        path = matching.path_of(tree)
        if path is None or (immediate and not matching.is_output(path)):
            return None
        if matching.is_output(path) and self._is_promised(matching.nodes[path[:-1]].op, path[-1]):
            return None
        if not matching.is_output(path):
            if self._context.is_constant(matching.nodes[path]):
                return TRUE
            if not matching.is_any_value(tree):
                return None
        return ~Fact(Ask.CONSTANT, path).term


def _of_value(value: Term, is_field: bool) -> _Immediate:
    # An i1 that is true is 1 in an immediate field, and -1 in an operand that could take a register.
    extended = value.zext(64) if is_field and value.width == 1 else value.sext(64)
    return _Immediate(extended, TRUE, ImmediateOrigin(value.width, value.is_const, False))


def _from_source(matching: Matching, value: Term, when: Term, is_field: bool) -> _Immediate:
    nodes = matching.nodes
    paths = (fact.path for fact in facts_of(value) if fact.path and fact.path in nodes)
    owners = [nodes[path[:-1]] for path in paths if nodes[path].op == "timm"]
    is_argument = [owner.op.startswith("int_") for owner in owners if owner.kind is Kind.NODE]
    extended, _, given, _ = _of_value(value, is_field)
    return _Immediate(extended, when, given._replace(is_argument=any(is_argument)), not all(is_argument))
