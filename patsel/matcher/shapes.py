"""Turns a source pattern into tests of a DAG's shape: opcodes, types, constants and repeated names."""

from patsel.dag.model import CONSTANT, CONSTANTS, TARGET_CONSTANT
from patsel.matcher.plan import Binder, CannotPlan, Check, NeverMatches, Outcome, Path, Test, is_output
from patsel.rules.model import Kind, Operator, RuleSet, Tree
from patsel.terms import mask

_ORDERED = frozenset({"SDNPHasChain", "SDNPOutGlue", "SDNPInGlue", "SDNPOptInGlue"})


def matched_opcode(opcode: str) -> str:
    """The opcode to test for. `timm` maps to `imm`, since a DAG may write a constant as either."""
    return CONSTANT if opcode == TARGET_CONSTANT else opcode


class OpcodeInfo:
    """What holds for every node with one opcode, which several `SDNode` records may share."""

    def __init__(self, records: list[Operator]) -> None:
        properties = frozenset().union(*(record.properties for record in records))
        counts = {record.operands for record in records}
        self.fixed_count = len(counts) == 1 and -1 not in counts and "SDNPVariadic" not in properties
        self.min_operands = max(0, min(counts))
        # Every use of a `freeze` must see one value, so like an effect it is selected only once.
        self.ordered = bool(properties & _ORDERED) or records[0].opcode == "ISD::FREEZE"
        self.results = records[0].results
        alike = all(record.results == self.results for record in records)
        shared = set.intersection(*(set(record.constraints) for record in records)) if alike else set()
        self._same = [set(numbers) for name, numbers, _ in shared if name == "SDTCisSameAs"]
        self.fixed_types = {numbers[0]: type for name, numbers, type in shared if name == "SDTCisVT"}
        self._ties: dict[int, set[int]] = {}

    def tied_to(self, number: int) -> set[int]:
        """The numbers of the results and operands that must have the same type as value `number`."""
        if number not in self._ties:
            tied = self._ties[number] = {number}
            for _ in self._same:
                tied.update(*(pair for pair in self._same if pair & tied))
        return self._ties[number]


def opcode_infos(rules: RuleSet) -> dict[str, OpcodeInfo]:
    records: dict[str, list[Operator]] = {}
    for operator in rules.operators.values():
        records.setdefault(operator.opcode, []).append(operator)
    return {opcode: OpcodeInfo(each) for opcode, each in records.items()}


class ShapeTests:
    def __init__(
        self, rules: RuleSet, opcode_infos: dict[str, OpcodeInfo], steps: dict[str, int], source: Tree
    ) -> None:
        self._steps = steps
        self._rules = rules
        self._infos = opcode_infos
        self.tests: dict[Test, Outcome] = {}
        self.places: dict[Path, Path] = {}  # From a path in the source pattern to the matcher's path.
        self.names: dict[str, Path] = {}
        self.constants: set[str] = set()  # The names that are immediates.
        self.folded: list[Path] = []
        self.ordered: list[Path] = []  # Inner effects and glued nodes, and the nodes on the way to them.
        self.copies: list[tuple[str, Path]] = []
        self.complex: list[tuple[Path, Binder]] = []
        self._visit(source, (), (), False)

    def expect(self, test: Test, outcome: Outcome = 1) -> None:
        if self.tests.setdefault(test, outcome) != outcome:
            raise NeverMatches

    def _visit(self, tree: Tree, written: Path, path: Path, typed: bool) -> None:
        """Adds the tests for a subtree. With `typed`, earlier tests imply the type of its first result."""
        self.places[written] = path
        opcode = self._rules.operators[tree.op].opcode if tree.kind is Kind.NODE else ""
        constant = tree.kind is Kind.INT or opcode in CONSTANTS
        if tree.kind is Kind.INT or opcode:
            self.expect(Test(Check.OPCODE, (path,)), matched_opcode(opcode or CONSTANT))
        fixed = self._infos[opcode].fixed_types if opcode and not constant else {}
        for result, type in enumerate(() if tree.kind is Kind.SYMBOL or is_output(path) else tree.types):
            if (result or not typed) and not self._is_fixed(fixed.get(result), type):
                self.expect(Test(Check.TYPE, (path,), result), type)
        self._bind(tree, path, constant)
        if tree.kind is Kind.INT:
            self.expect(Test(Check.VALUE, (path,)), tree.value & mask(self._bits(tree)))
        elif tree.kind is Kind.SYMBOL:
            self.expect(Test(Check.SYMBOL, (path,)), tree.op)
        elif tree.kind is Kind.REGISTER:
            self.copies.append((tree.op, path))
        elif tree.kind is Kind.COMPLEX:
            self._visit_complex(tree, written, path)
        elif opcode and not constant:
            self._visit_node(tree, self._infos[opcode], written, path)

    def _is_fixed(self, fixed: str | None, type: str) -> bool:
        """Whether the operator's profile fixes this type, so that the DAG's reader has already checked it."""
        return fixed == type and self._rules.types[type].kind != "other"

    def _bits(self, literal: Tree) -> int:
        if not literal.types and literal.value < 0:
            raise CannotPlan("a negative literal has no type")
        return min(64, self._rules.types[literal.types[0]].bits if literal.types else 64)

    def _bind(self, tree: Tree, path: Path, constant: bool) -> None:
        for name in tree.names:
            first = self.names.setdefault(name, path)
            if first != path:
                self.expect(Test(Check.SAME, (first, path)))
            if constant:
                self.constants.add(name)

    def _visit_complex(self, tree: Tree, written: Path, path: Path) -> None:
        outputs, step = self._rules.complex_patterns[tree.op].outputs, self._steps[tree.op]
        if len(tree.operands) > outputs:
            raise CannotPlan(f"it names more outputs than `{tree.op}` has")
        self.complex.append((path, Binder(tree.op, tree.types[0], outputs, step)))
        self.folded.append((*path, step))
        for index in range(outputs):
            self.places[(*written, index)] = (*path, step, index)
        for index, output in enumerate(tree.operands):
            if output.operands:
                raise CannotPlan(f"it matches a pattern against an output of `{tree.op}`")
            self._visit(output, (*written, index), (*path, step, index), True)

    def _visit_node(self, tree: Tree, info: OpcodeInfo, written: Path, path: Path) -> None:
        if not info.fixed_count:
            self.expect(Test(Check.COUNT, (path,)), len(tree.operands))
        if path and self._rules.operators[tree.op].opcode not in ("ISD::CONDCODE", "ISD::VALUETYPE"):
            self.folded.append(path)
        if info.ordered:
            prefixes = (path[:length] for length in range(1, len(path) + 1))
            self.ordered += [each for each in prefixes if each not in self.ordered]
        types = [tree.types[index : index + 1] for index in range(info.results)]
        for index, operand in enumerate(tree.operands):
            tied = info.tied_to(len(types))
            typed = any(number in tied and type == operand.types[:1] for number, type in enumerate(types))
            typed |= self._is_fixed(info.fixed_types.get(len(types)), *operand.types[:1] or [""])
            self._visit(operand, (*written, index), (*path, index), typed)
            types.append(operand.types[:1])
