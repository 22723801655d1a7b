"""Writes a form of machine IR in SelectionDAG's nodes, with a bit cast wherever a value changes its type."""

from collections.abc import Sequence

from msgspec.structs import replace

from patsel.cxx.facts import Ask, Fact, facts_of
from patsel.cxx.mir.opcodes import CONCAT, HALVES, MERGE, UNRECORDED
from patsel.cxx.shapes import Path
from patsel.rules.model import Kind, RuleSet, Tree
from patsel.semantics.forms.machine_signatures import MachineSignatures
from patsel.semantics.forms.model import Form
from patsel.semantics.forms.signatures import BITCAST, BUILD_VECTOR
from patsel.semantics.pointers import pointer_types
from patsel.terms import Term, substitute


def retyped(rules: RuleSet, signatures: MachineSignatures, form: Form, type: str) -> Form:
    """`type` is that of the ComplexPattern in some rule."""
    writer = _Writer(rules, signatures)
    source = writer.tree(form.source, type, (), ())

    def moved(term: Term) -> Term:
        facts = (
            each for each in facts_of(term) if each.ask is not Ask.SUBTARGET and each.path in writer.moves
        )
        return substitute(term, {f.term: Fact(f.ask, writer.moves[f.path], f.detail).term for f in facts})

    guard, immediates = moved(form.guard), tuple(map(moved, form.immediates))
    return replace(
        form,
        source=source,
        guard=guard,
        matches=moved(form.matches),
        defined=moved(form.defined),
        immediates=immediates,
        in_mir=True,
        copies=moved(form.copies),
    )


class _Writer:
    def __init__(self, rules: RuleSet, signatures: MachineSignatures) -> None:
        self._rules, self._signatures = rules, signatures
        self._named: dict[str, str] = {}  # The type of each name so far.
        self.moves: dict[Path, Path] = {}

    def tree(self, tree: Tree, wanted: str, old: Path, new: Path) -> Tree:
        own, *operand_types = self._types(tree, wanted)
        self.moves[old] = here = new if own == wanted else (*new, 0)
        self._named |= dict.fromkeys(tree.names, own)
        if tree.op in UNRECORDED:
            made = replace(self._expanded(tree, own, old, here), names=tree.names)
        else:
            pairs = enumerate(zip(tree.operands, operand_types, strict=True))
            operands = tuple(self.tree(each, type, (*old, n), (*here, n)) for n, (each, type) in pairs)
            made = replace(tree, types=(own,), operands=operands)
        return made if own == wanted else self._node(BITCAST, wanted, [made])

    def _types(self, tree: Tree, wanted: str) -> Sequence[str]:
        """The node's own, then those of its operands."""
        given = [each.types[0] for each in (tree, *tree.operands)]
        if tree.kind is Kind.VALUE:  # A piece of a vector may be read as an integer of its size.
            is_alike = self._signatures.numbers.get(wanted) == self._signatures.numbers[given[0]]
            return [self._named.get(tree.names[0], wanted if is_alike else given[0])]
        if tree.op in HALVES:
            return [f"i{self._bits(tree)}"]
        if tree.kind is not Kind.NODE:
            return given
        if tree.op in UNRECORDED or (opcode := self._rules.operators[tree.op].opcode) == BITCAST:
            return [wanted, *given[1:]]
        row = tuple(self._signatures.numbers[name] for name in given)
        rows = self._signatures.typed_rows(opcode).get(row, [given])
        # Without float types, a 16-bit float is IEEE's.
        return min(rows, key=lambda types: (types[0] != wanted, any("bf16" in each for each in types)))

    def _expanded(self, tree: Tree, type: str, old: Path, here: Path) -> Tree:
        first = tree.operands[0]
        if tree.op in HALVES:
            vector = self._node(
                BITCAST, f"v2{type}", [self.tree(first, first.types[0], (*old, 0), (*here, 0, 0))]
            )
            index = Tree(Kind.INT, types=(pointer_types(self._rules)[0],), value=HALVES.index(tree.op))
            return self._node("ISD::EXTRACT_VECTOR_ELT", type, [vector, index])
        if tree.op not in (MERGE, CONCAT):
            return self._node(BITCAST, type, [self.tree(first, first.types[0], (*old, 0), (*here, 0))])
        piece = f"i{self._bits(first)}"
        parts = [self.tree(each, piece, (*old, n), (*here, 0, n)) for n, each in enumerate(tree.operands)]
        return self._node(BITCAST, type, [self._node(BUILD_VECTOR, f"v{len(parts)}{piece}", parts)])

    def _bits(self, tree: Tree) -> int:
        return self._rules.types[tree.types[0]].bits

    def _node(self, opcode: str, type: str, operands: Sequence[Tree]) -> Tree:
        return Tree(Kind.NODE, self._signatures.operators[opcode].name, (type,), tuple(operands))
