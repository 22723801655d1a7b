"""The guards that a hint may propose: on values, on flags, and on the machine."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from patsel.cxx.facts import Ask, Fact, Translation
from patsel.diagnostics import Span
from patsel.refine.source import SourceValues
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Kind, RuleSet, Tree, ValueType
from patsel.rules.show import show
from patsel.rules.walk import Path, walk
from patsel.semantics.arithmetic import fits, pieces
from patsel.semantics.values import element_of
from patsel.terms import Term, all_of, floats, signed, substitute, var, variables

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
class Atom:
    """One test of a guard. Its variables are `GuardInputs`, or `Ask.SUBTARGET` facts of a mode or machine."""

    text: str
    term: Term
    on_values: bool = True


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

    def atoms(self, suspects: Mapping[str, Sequence[int]]) -> Iterator[Atom]:
        """The candidate atoms, weakest first. `suspects` has each input's values where the rule fails."""
        for label, type in self.types.items():
            element = element_of(type)
            elements = pieces(var(label, type.bits), element.bits)
            is_float = element.kind == "float"
            tests = _of_floats(element) if is_float else _of_integers(element.bits, suspects[label])
            for text, test in tests:
                yield Atom(_about(f"`{label}`", text, bool(type.vector_length)), all_of(map(test, elements)))
        integers = [var(n, t.bits) for n, t in self.types.items() if t.kind == "int" and not t.vector_length]
        for a, b in itertools.permutations(integers, 2):
            if a.width == b.width > 1:
                yield from [Atom(f"`{a.name}` != `{b.name}`", a.ne(b))] if a.name < b.name else ()
                yield Atom(f"`{a.name}` <= `{b.name}` (unsigned)", a.ule(b))
                yield Atom(f"`{a.name}` <= `{b.name}` (signed)", a.sle(b))


def _about(name: str, text: str, is_vector: bool) -> str:
    if is_vector and text.startswith("isn't"):
        return f"no lane of {name} is{text[5:]}"
    return f"{'each lane of ' * is_vector}{name} {text}"


def _number(value: int, width: int) -> str:
    return str(signed(value, width)) if abs(signed(value, width)) <= 256 else hex(value)


def _of_integers(width: int, suspects: Sequence[int]) -> Iterator[tuple[str, Callable[[Term], Term]]]:
    def bind(test: Callable[[Term, int], Term], number: int) -> Callable[[Term], Term]:
        return lambda a: test(a, number)

    if width == 1:  # Any test of an i1 would fix it to one value.
        return
    for value in dict.fromkeys(value % (1 << width) for value in suspects):
        yield f"!= {_number(value, width)}", bind(Term.ne, value)
    yield ">= 0 (signed)", lambda a: ~a.sign
    for bits in range(min(width - 1, 64), 2, -1):
        if bits < width - 1:
            yield f"< {_number(1 << bits, width)} (unsigned)", bind(Term.ult, 1 << bits)
        yield f"fits {bits} signed bits", bind(lambda a, n: fits(a, n, True), bits)
    for size in (2, 4) if width > 4 else ():
        yield f"is a multiple of {size}", bind(lambda a, n: (a & n - 1).eq(0), size)


def _of_floats(type: ValueType) -> Iterator[tuple[str, Callable[[Term], Term]]]:
    if (f := floats.FORMATS.get(type.name)) is None:
        return
    yield "isn't -0.0", lambda a: a.ne(f.sign)
    yield "isn't +0.0", lambda a: a.ne(0)
    yield "isn't zero", lambda a: ~floats.is_zero(a)
    yield "isn't infinite", lambda a: ~floats.is_infinite(f, a)
    yield "isn't a signalling NaN", lambda a: ~floats.is_signalling(f, a)
    yield "isn't a NaN", lambda a: ~floats.is_nan(f, a)
    yield "isn't denormal", lambda a: floats.is_zero(a) | (a & f.infinity).ne(0)
    yield "is finite", lambda a: floats.is_finite(f, a)
    yield "has a clear sign bit", lambda a: ~a.sign


def flag_sets(rules: RuleSet, entries: Sequence[Entry]) -> Iterator[Flags]:
    """The candidate flags: each on one kind of node, and then on all the kinds that may have it."""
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
        yield from on((flag,), [t.op for t in nodes if rules.operators[t.op].opcode[5:] in opcodes])
    for flags in _FLOAT_FLAGS:
        yield from on(flags, [tree.op for tree in nodes if has_float(tree)])
