"""Types the `ComplexAlternative<>` records, which say what a ComplexPattern matches."""

from collections.abc import Mapping, Sequence

from patsel.cxx.shapes import CONSTANTS, FLOAT_CONSTANTS
from patsel.diagnostics import InputError, Note
from patsel.frontend.infer.forms import UNMATCHABLE, UNTYPED, Form, hardware_modes
from patsel.frontend.infer.nodes import apply
from patsel.frontend.lower import Lowering, NotInMode
from patsel.frontend.patterns import Patterns, TypedPattern
from patsel.frontend.records import fields
from patsel.frontend.records.instructions import DeclaredOperand, InstructionOp, OperandList
from patsel.frontend.records.names import title
from patsel.frontend.records.ops import Complex
from patsel.frontend.records.predicates import Predicates
from patsel.frontend.tables import Tables
from patsel.frontend.variants import Variants, repeated_names
from patsel.rules import model
from patsel.rules.model import Kind, Tree
from patsel.rules.walk import walk
from patsel.tablegen import Dag, Record

_ORDERED = frozenset({"SDNPHasChain", "SDNPOutGlue", "SDNPInGlue", "SDNPOptInGlue"})


class Alternatives:
    def __init__(self, tables: Tables, lowerings: Sequence[Lowering], contracts: Mapping[str, Form]) -> None:
        """`contracts` maps each ComplexPattern to the head of its `Meaning<>`."""
        self._rules = tables.rules
        self._expander = tables.expander
        self._forms = tables.forms
        self._lowerings = lowerings
        self._contracts = contracts
        self._predicates = Predicates(tables.catalog)

    def add(self, record: Record) -> None:
        source_dag, outputs_dag = (fields.dag(record, f"Alternative{part}") for part in ("Source", "Outputs"))
        head, typed = self._type(source_dag, outputs_dag)
        tests = self._predicates.of(fields.records(record, "Predicates", "Predicate"))
        self._rules.predicates.update((test.name, test) for test in tests)
        listed = self._rules.alternatives.setdefault(head.op.name, [])
        for source in self._variants(typed, source_dag):
            for mode in hardware_modes(source, typed.result) or [0]:
                lowering = self._lowerings[mode]
                try:
                    tree, contract = lowering.source(source), lowering.source(head)
                    self._check_source(tree, source_dag)
                    outputs = tuple(lowering.result(output, source) for output in typed.result.children)
                except NotInMode:
                    continue
                for output, declared in zip(outputs, contract.operands, strict=True):
                    self._check_output(output, declared, tree, outputs_dag)
                result = Tree(Kind.COMPLEX, contract.op, contract.types, outputs)
                entry = model.Entry(-1, tree, result, tuple(test.name for test in tests), 0, ())
                listed.append(model.ComplexAlternative(title(record), record.span, entry))

    def _type(self, source: Dag, outputs: Dag) -> tuple[Form, TypedPattern]:
        """Infer types as for a rule, whose result is a dummy instruction with the contract's operands."""
        node = self._expander.expand_one(outputs, outputs, "the outputs of an alternative")
        op = node.op
        if not isinstance(op, Complex) or op.leaf or node.calls:
            raise InputError("an alternative must apply a ComplexPattern to its outputs", outputs.span)
        assert op.record
        if (head := self._contracts.get(op.name)) is None:
            message = f"{op.name} has an alternative, but no `Meaning<>` to prove it against"
            raise InputError(message, outputs.span, [Note(f"{op.name} is defined here", op.record.span)])
        decls = [
            DeclaredOperand(model.Operand(each.name, op.name), op.record, each.types[0], ())
            for each in (head, *head.children)
        ]
        stand_in = InstructionOp(op.record, op.name, OperandList(decls, 1, 1, False), None)
        typed = Patterns(self._expander, self._forms).of_parts(
            source, apply(stand_in, node.children, "", outputs)
        )
        for instruction in typed.result.instructions:
            if not instruction.signature.outputs:
                raise InputError(f"{instruction.name} has no output for an alternative to use", outputs.span)
        return head, typed

    def _variants(self, typed: TypedPattern, at: Dag) -> list[Form]:
        found: dict[Form, None] = {}
        for source in typed.sources:
            if (source.flags | typed.result.flags) & UNTYPED:
                raise InputError("nothing gives a type to one of this alternative's values", at.span)
            if source.flags & UNMATCHABLE:
                raise InputError("a constant must be the last operand of a commutative node", at.span)
            variants = Variants(self._forms, repeated_names(source))
            others = (form for form in variants.of(source) if variants.shape(form) != variants.shape(source))
            found |= dict.fromkeys([source, *others])
        return list(found)

    def _check_source(self, source: Tree, at: Dag) -> None:
        if len(source.types) != 1:
            raise InputError(f"an alternative matches one value, not {len(source.types)}", at.span)
        operators = self._rules.operators
        ordered = {each.opcode for each in operators.values() if each.properties & _ORDERED}
        for _, tree in walk(source):
            if tree.kind in (Kind.COMPLEX, Kind.REGISTER):
                raise InputError(f"`{tree.op}` can't stand in an alternative's source", at.span)
            if tree.kind is Kind.NODE and operators[tree.op].opcode in ordered:
                raise InputError(f"`{tree.op}` has a chain or glue, so no alternative can match it", at.span)

    def _check_output(self, output: Tree, declared: Tree, source: Tree, at: Dag) -> None:
        for _, tree in walk(output):
            if tree.kind is Kind.SYMBOL:
                raise InputError(f"`{tree.op}` is no value, so it can't stand among the outputs", at.span)
        immediate = output.kind in (Kind.INT, Kind.TRANSFORM)
        if output.kind is Kind.VALUE:
            immediate = any(self._is_constant(t) for _, t in walk(source) if output.names[0] in t.names)
        if immediate != (declared.kind is Kind.NODE):
            given, wanted = ("an immediate", "a register")[:: 1 if immediate else -1]
            message = f"the contract says that `${declared.names[0]}` is {wanted}, but this gives {given}"
            raise InputError(message, at.span)

    def _is_constant(self, tree: Tree) -> bool:
        is_node = tree.kind is Kind.NODE
        return tree.kind is Kind.INT or (
            is_node and self._rules.operators[tree.op].opcode in CONSTANTS + FLOAT_CONSTANTS
        )
