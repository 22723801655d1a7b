"""The guards that a hint may propose: on values, on flags, and on the machine."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from patsel.cxx.facts import Ask, Fact, Translation
from patsel.diagnostics import Span
from patsel.hints.atoms import Atom
from patsel.refine.source import SourceValues
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.show import show
from patsel.rules.walk import Path, walk
from patsel.terms import Term, all_of, substitute, var, variables

_NOWHERE = Span("", 0, 0)
_LEAVES = ("ISD::Constant", "ISD::TargetConstant", "ISD::ConstantFP", "ISD::TargetConstantFP")
_INTEGER_FLAGS = {
    "nsw": ("ADD", "SUB", "MUL", "SHL", "TRUNCATE"),
    "nuw": ("ADD", "SUB", "MUL", "SHL", "TRUNCATE"),
    "exact": ("SRL", "SRA", "SDIV", "UDIV"),
    "disjoint": ("OR",),
    "nneg": ("ZERO_EXTEND", "UINT_TO_FP"),
}
_FLOAT_FLAGS = (("nsz",), ("ninf",), ("nnan",), ("nnan", "nsz"), ("nnan", "ninf"), ("nnan", "ninf", "nsz"))


@dataclass(frozen=True)
class Flags:
    """Flags that every node with one of these operators must have."""

    flags: tuple[str, ...]
    ops: tuple[str, ...]

    @property
    def text(self) -> str:
        ops, flags = (listed([f"`{name}`" for name in names]) for names in (self.ops, self.flags))
        return f"each {ops} has {flags}"

    def conditions(self, entry: Entry) -> list[Condition]:
        paths = [path for path, tree in walk(entry.source) if tree.kind is Kind.NODE and tree.op in self.ops]
        held = all_of(Fact(Ask.FLAG, path, flag).term for path in paths for flag in self.flags)
        return [Condition(self.text, _NOWHERE, "guard", (), Translation(held))]


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def predicate(atom: Atom) -> Condition:
    return Condition(atom.text, _NOWHERE, "predicate", (), Translation(atom.term))


class GuardInputs:
    """The values that a guard may test: leaves and ComplexPatterns that every entry has, at one type."""

    def __init__(self, rules: RuleSet, entries: Sequence[Entry]) -> None:
        self._rules = rules
        found = [[(label, tree.types[0]) for _, label, tree in self._candidates(e.source)] for e in entries]
        # A name on an inner node stands for a computed value, which may be poison, so it can't be tested.
        trees = (tree for entry in entries for _, tree in walk(entry.source))
        computed = {f"${name}" for tree in trees if not self._is_leaf(tree) for name in tree.names}
        self.types = {
            label: rules.types[type]
            for label, type in found[0]
            # A label that isn't a name must stand for one node, or the hint wouldn't say which.
            if all(
                {t for name, t in each if name == label} == {type}
                and (label.startswith("$") or each.count((label, type)) == 1)
                for each in found
            )
            and rules.types[type].kind != "other"
            and label not in computed
        }

    def _is_leaf(self, tree: Tree) -> bool:
        operator = self._rules.operators.get(tree.op) if tree.kind is Kind.NODE else None
        return tree.kind is Kind.VALUE or (operator is not None and operator.opcode in _LEAVES)

    def _candidates(self, tree: Tree, path: Path = ()) -> Iterator[tuple[Path, str, Tree]]:
        if tree.kind is Kind.COMPLEX:
            yield from [(path, show(tree), tree)] if tree.types else ()
        elif self._is_leaf(tree):
            labels = [*(f"${name}" for name in tree.names), *(guard.name for guard in tree.guards)]
            yield from [(path, labels[0], tree)] if labels and tree.types else ()
        else:
            for index, operand in enumerate(tree.operands):
                yield from self._candidates(operand, (*path, index))

    def bound(self, source: SourceValues) -> dict[Term, Term]:
        """Maps the variable of each guard input to its bits in this source."""
        found = {}
        for path, label, _ in self._candidates(source.root.tree):
            if label in self.types:
                found[var(label, self.types[label].bits)] = source.at(path).value.bits
        return found

    def premise(self, atoms: Sequence[Atom]) -> Callable[[SourceValues], Term]:
        held = all_of(atom.term for atom in atoms if atom.on_values)

        def in_source(source: SourceValues) -> Term:
            bound = self.bound(source)
            # A variable left free would be one more input, and the guard would then say nothing.
            assert all(variable in bound for variable in variables(held))
            return substitute(held, bound)

        return in_source


def flag_sets(rules: RuleSet, entries: Sequence[Entry]) -> Iterator[list[Flags]]:
    """The candidate flags: each on one kind of node, and then on all the kinds that may have it.

    They come in groups, the last of which implies the others.
    """
    nodes = [t for entry in entries for _, t in walk(entry.source) if t.kind is Kind.NODE and t.operands]

    def on(flags: tuple[str, ...], ops: Sequence[str]) -> Iterator[Flags]:
        kinds: dict[str, dict[str, None]] = {}
        for op in ops:
            kinds.setdefault(op.removeprefix("strict_"), {})[op] = None
        yield from (Flags(flags, tuple(kind)) for kind in kinds.values())
        yield from [Flags(flags, tuple(dict.fromkeys(ops)))] if len(kinds) > 1 else ()

    def has_float(tree: Tree) -> bool:
        return any(rules.types[name].kind == "float" for t in (tree, *tree.operands) for name in t.types)

    for flag, opcodes in _INTEGER_FLAGS.items():
        yield [*on((flag,), [t.op for t in nodes if rules.operators[t.op].opcode[5:] in opcodes])]
    ops = [tree.op for tree in nodes if has_float(tree)]
    yield [each for flags in _FLOAT_FLAGS for each in on(flags, ops)]
