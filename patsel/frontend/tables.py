"""Collects the instructions, classes and indices that a rule set's trees name."""

import contextlib
import re
from collections.abc import Sequence
from functools import cache
from operator import attrgetter

from patsel.diagnostics import InputError
from patsel.frontend.checks import check_result
from patsel.frontend.effects import Effects
from patsel.frontend.expand import Expander
from patsel.frontend.infer.forms import Form, Forms
from patsel.frontend.records import fields
from patsel.frontend.records.encodings import Encodings
from patsel.frontend.records.instructions import DeclaredOperand, InstructionOp
from patsel.frontend.records.ops import LOADS, SIDE_EFFECTS, STORES, Transform
from patsel.frontend.records.predicates import Predicates
from patsel.frontend.records.typesets import UNKNOWN
from patsel.rules import model
from patsel.tablegen import Record

# With more instructions than this, `add_unused` is skipped: reading them all would slow every load.
_MAX_UNUSED_SCAN = 5000

_name = attrgetter("name")


def _asm_string(record: Record) -> str:
    """AMDGPU's pseudos have none, but have the two parts of which their real instructions make theirs."""
    if isinstance(own := fields.raw(record, "AsmString"), str) and own:
        return str(own)
    parts = (fields.raw(record, field) for field in ("Mnemonic", "AsmOperands"))
    return " ".join(each.strip() for each in parts if isinstance(each, str)).strip()


def _is_needed(predicate: Record) -> bool:
    """In LLVM, the lack of a feature only steers selection, unless the assembler asks for it too."""
    is_lack = re.fullmatch(r"![^|&]*", fields.text(predicate, "CondString", "").strip())
    return not is_lack or fields.flag(predicate, "AssemblerMatcherPredicate")


class Tables:
    def __init__(self, rules: model.RuleSet, expander: Expander, forms: Forms) -> None:
        self.rules = rules
        self.catalog = expander.catalog
        self.expander = expander
        self.forms = forms
        self.instructions: dict[InstructionOp, None] = {}
        self.classes: dict[str, str] = {}  # By the name of each record that was given to `add_class`.
        self._defaults: dict[Record, list[Form]] = {}
        self._is_needed = cache(_is_needed)
        queries = next(iter(rules.processors.values()), {})
        self._encodings = Encodings(self.catalog.records, queries) if rules.has_encodings else None

    def add_instruction(self, op: InstructionOp) -> None:
        self.instructions[op] = None

    def add_class(self, record: Record) -> str:
        """Takes a register class or a register operand, and returns the name of the class."""
        behind = self.catalog.registers.class_behind(record)
        if behind is None:
            return self.catalog.names.of(record)
        name = self.classes[self.catalog.names.of(record)] = self.catalog.names.of(behind)
        if name not in self.rules.register_classes:
            self.rules.register_classes[name] = self.catalog.registers.describe_class(behind, name)
        return name

    def add_subregister(self, name: str, record: Record) -> None:
        if name not in self.rules.subregisters:
            bits, offset = self.catalog.registers.place_of(record)
            word = (
                self.catalog.types.words[0] if isinstance(fields.raw(record, "SubRegRanges"), Record) else ""
            )
            self.rules.subregisters[name] = model.SubRegIndex(name, bits, offset, word)

    def add_named(self, names: Sequence[str]) -> None:
        """Add what C++ may build with: the instructions among `names`, and every class and subregister."""
        records = self.catalog.records
        classes = records.derived("RegisterClass") if names else []
        for record in (*filter(None, map(records.get, names)), *classes):
            with contextlib.suppress(InputError):  # The C++ may never use this one.
                if record.is_a("RegisterClass"):
                    self.add_class(record)
                elif record.is_a("Instruction") and isinstance(
                    op := self.catalog.operator(record), InstructionOp
                ):
                    self.add_instruction(op)
        for record in records.derived("SubRegIndex") if names else ():
            self.add_subregister(record.name, record)

    def defaults(self, decl: DeclaredOperand) -> list[Form]:
        if decl.record not in self._defaults:
            dag, inference = decl.default, self.expander.inference
            assert dag is not None
            nodes = [self.expander.expand_one(arg, dag, "a default operand") for arg in dag.args]
            for node in nodes:
                check_result(node)
            # An operand that is only a transform has the type that the instruction declares.
            if len(nodes) == 1 and type(nodes[0].op) is Transform and nodes[0].type is UNKNOWN:
                nodes[0].type = decl.types
            inference.propagate(system := inference.start(nodes))
            inference.check_literals(system)
            if system.named or any(dag.names):
                raise InputError("a default operand can't name a value", dag.span)
            inference.require_types(system)
            self._defaults[decl.record] = [self.forms.freeze(node) for node in nodes]
        return self._defaults[decl.record]

    def finish(self, effects: Effects, predicates: Predicates) -> None:
        for op in [op for op in self.instructions if op.name not in self.rules.instructions]:
            self.rules.instructions[op.name] = self._described(op, effects, predicates, self.rules.predicates)
            if text := _asm_string(op.record):
                self.rules.asm_strings[op.name] = text
        signatures = dict.fromkeys(op.signature for op in self.instructions)
        for decl in dict.fromkeys(decl for signature in signatures for decl in signature.decls):
            for part in decl.parts or [decl]:
                self.add_class(part.record)
                operand_type = fields.text(part.record, "OperandType", "")
                if operand_type and not part.record.is_a("PointerLikeRegClass"):
                    self.rules.operand_types[part.operand.record] = operand_type

    def add_unused(self, effects: Effects, predicates: Predicates) -> None:
        """Record the unused instructions that have the operands of a used one, for repair hints."""
        records = self.catalog.records.derived("Instruction")
        ops = []
        for record in records if len(records) <= _MAX_UNUSED_SCAN else ():
            # An error in an instruction that no rule uses shouldn't reject the files.
            with contextlib.suppress(InputError):
                if isinstance(op := self.catalog.operator(record), InstructionOp):
                    ops.append(op)
        used, unused = self.rules.instructions, self.rules.unused_instructions
        signatures = {op.signature for op in ops if op.name in used}
        for op in ops:
            if op.signature in signatures and op.name not in used:
                with contextlib.suppress(InputError):
                    unused[op.name] = self._described(op, effects, predicates, self.rules.unused_predicates)

    def _described(
        self, op: InstructionOp, effects: Effects, predicates: Predicates, table: dict[str, model.Predicate]
    ) -> model.Instruction:
        """Build the model of an instruction, and add its predicates to `table`."""
        record, signature, has = op.record, op.signature, effects.of(op)
        if self._encodings:
            needs = self._encodings.predicates(record, op.name)
        else:
            listed = fields.records(record, "Predicates", "Predicate")
            needs = predicates.of(tuple(filter(self._is_needed, listed)) if self.rules.selector else listed)
        for predicate in needs:
            table[predicate.name] = predicate
        return model.Instruction(
            op.name,
            record.span,
            signature.flat_outputs,
            signature.flat_inputs,
            tuple(map(_name, fields.records(record, "Defs"))),
            tuple(map(_name, fields.records(record, "Uses"))),
            signature.variadic,
            bool(has & LOADS),
            bool(has & STORES),
            bool(has & SIDE_EFFECTS),
            tuple(map(_name, needs)),
            bool(fields.integer(record, "maybeAtomic", 1)),
            fields.flag(record, "isConvergent"),
            fields.text(record, "Constraints", ""),
            fields.flag(record, "usesCustomInserter"),
        )
