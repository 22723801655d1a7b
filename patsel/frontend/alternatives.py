"""Types the `ComplexAlternative<>` records, which say what a ComplexPattern matches."""

from collections.abc import Mapping, Sequence

from patsel.diagnostics import InputError
from patsel.frontend.infer.forms import UNMATCHABLE, UNTYPED, Form, hardware_modes
from patsel.frontend.infer.nodes import PatternNode, apply
from patsel.frontend.lower import Lowering, NotInMode
from patsel.frontend.patterns import Patterns, TypedPattern
from patsel.frontend.records import fields
from patsel.frontend.records.instructions import DeclaredOperand, InstructionOp, OperandList
from patsel.frontend.records.names import title
from patsel.frontend.records.ops import Complex, Literal, Transform
from patsel.frontend.records.predicates import Predicates
from patsel.frontend.records.typesets import UNKNOWN, TypeSet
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
        """Call it after the rules are lowered: it skips the alternatives of a function that none uses."""
        source_dag, outputs_dag = (fields.dag(record, f"Alternative{part}") for part in ("Source", "Outputs"))
        node = self._expander.expand_one(outputs_dag, outputs_dag, "the outputs of an alternative")
        if not isinstance(node.op, Complex) or node.op.leaf or node.calls:
            raise InputError("an alternative must apply a ComplexPattern to its outputs", outputs_dag.span)
        if not (owners := self._owners(node.op.pattern)):
            return
        typed = self._type(source_dag, node)
        tests = self._predicates.of(fields.records(record, "Predicates", "Predicate"))
        self._rules.predicates.update((test.name, test) for test in tests)
        for source in self._variants(typed, source_dag):
            for mode in hardware_modes(source, typed.result) or [0]:
                lowering = self._lowerings[mode]
                try:
                    tree, types = lowering.source(source), lowering.types(typed.result.types)
                    self._check_source(tree, source_dag)
                    outputs = tuple(lowering.result(output, source) for output in typed.result.children)
                except NotInMode:
                    continue
                _check_outputs(outputs, outputs_dag)
                for owner in owners:
                    result = Tree(Kind.COMPLEX, owner, types, outputs)
                    entry = model.Entry(-1, tree, result, tuple(test.name for test in tests), 0, ())
                    listed = self._rules.alternatives.setdefault(owner, [])
                    listed.append(model.ComplexAlternative(title(record), record.span, entry))

    def _owners(self, pattern: model.ComplexPattern) -> list[str]:
        """The patterns that get an alternative. Without a `Meaning<>`, all that share the C++ function do."""
        if pattern.name in self._contracts:
            return [pattern.name]
        return [
            name
            for name, used in self._rules.complex_patterns.items()
            if (used.function, used.outputs) == (pattern.function, pattern.outputs)
            and name not in self._contracts
        ]

    def _type(self, source: Dag, node: PatternNode) -> TypedPattern:
        """Infer types as for a rule, whose result is a dummy instruction with the contract's operands."""
        op, outputs = node.op, node.dag
        assert isinstance(op, Complex) and op.record
        decls = [
            DeclaredOperand(model.Operand(name, op.name), op.record, types, ())
            for name, types in self._declared(op, node.children)
        ]
        stand_in = InstructionOp(op.record, op.name, OperandList(decls, 1, 1, False), None)
        typed = Patterns(self._expander, self._forms).of_parts(
            source, apply(stand_in, node.children, "", outputs)
        )
        for instruction in typed.result.instructions:
            if not instruction.signature.outputs:
                raise InputError(f"{instruction.name} has no output for an alternative to use", outputs.span)
        return typed

    def _declared(self, op: Complex, given: Sequence[PatternNode]) -> list[tuple[str, TypeSet]]:
        """The name and the types of the matched value, and then of each output."""
        if head := self._contracts.get(op.name):
            return [(each.name, each.types[0]) for each in (head, *head.children)]
        # A built-in contract declares no types, so a new immediate is an i32 unless it is cast.
        word = self._expander.catalog.types.named("i32")
        bare = {
            index
            for index, each in enumerate(given)
            if isinstance(each.op, Literal | Transform) and each.type is UNKNOWN
        }
        outputs = ((f"output{index + 1}", word if index in bare else UNKNOWN) for index in range(op.width))
        return [("", op.types), *outputs]

    def _variants(self, typed: TypedPattern, at: Dag) -> list[Form]:
        found: dict[Form, None] = {}
        for source in typed.sources:
            if (source.flags | typed.result.flags) & UNTYPED:
                raise InputError("nothing gives a type to one of this alternative's values", at.span)
            variants = Variants(self._forms, repeated_names(source))
            others = (form for form in variants.of(source) if variants.shape(form) != variants.shape(source))
            # A constant that is written first matches on either side. The usual side is tried first.
            found |= dict.fromkeys(sorted([source, *others], key=lambda form: form.flags & UNMATCHABLE))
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


def _check_outputs(outputs: Sequence[Tree], at: Dag) -> None:
    for output in outputs:
        for _, tree in walk(output):
            if tree.kind is Kind.SYMBOL:
                raise InputError(f"`{tree.op}` is no value, so it can't stand among the outputs", at.span)
