"""Writes one path of a ComplexPattern's function as a form, at each choice of types."""

import functools
import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from msgspec.structs import replace

from patsel.cxx.facts import Ask, Fact, Site, facts_of
from patsel.cxx.new_nodes import REGISTER
from patsel.cxx.shapes import MADE, USER, Path
from patsel.cxx.values import SDValue
from patsel.rules.model import Kind, RuleSet, Tree
from patsel.rules.walk import walk
from patsel.semantics.forms.model import ALL_TYPES_UP_TO, SHIFTS, Form
from patsel.semantics.forms.open_dag import Node, OpenDag
from patsel.semantics.forms.operands import misbuilt
from patsel.semantics.forms.signatures import BUILD_VECTOR, SHUFFLE, Signatures
from patsel.semantics.pointers import pointer_types
from patsel.terms import FALSE, Op, Term, all_of, const, substitute

Typing: TypeAlias = Mapping[object, int]  # The number of each node's type.

_CONSTANT = "ISD::Constant"
_LEAVES_WITH_MEANING = (_CONSTANT, "ISD::TargetConstant", "ISD::ConstantFP", "ISD::UNDEF")
_CUT_OFF = -3  # Starts the path of a node that a form leaves out.


@dataclass(frozen=True)
class Accepted:
    """A path that returns true."""

    dag: OpenDag
    outputs: Sequence[SDValue]
    made: Sequence[SDValue]
    defined: Term
    branches: tuple[Site, ...]
    size: int


@functools.lru_cache(maxsize=1 << 12)
def _substituted(term: Term, replacements: tuple[tuple[Term, Term], ...]) -> Term:
    return substitute(term, dict(replacements))


def parts(values: Sequence[SDValue]) -> Iterator[SDValue]:
    for value in values:
        yield value
        yield from parts(value.new.operands if value.new else ())


def used_nodes(path: Accepted) -> list[Node]:
    """The nodes of the source that the outputs name."""
    values = parts([*path.outputs, *path.made])
    return [path.dag.at(each.path) for each in values if each.path is not None and not each.new]


class Draft:
    """One path's forms, with all that doesn't depend on their types worked out once."""

    def __init__(self, rules: RuleSet, signatures: Signatures, path: Accepted, trim: bool = False) -> None:
        self._rules, self._signatures, self._path = rules, signatures, path
        used = used_nodes(path)
        self._cut = set(used) if trim else set()
        self._places: dict[Node, Path] = {}
        self._shared: set[Node] = set()
        self._place(path.dag.root, ())
        self.is_whole = self._places.keys() >= set(used)
        self._decided = {
            each.args[0] if each.op is Op.NOT else each: const(each.op is not Op.NOT, 1)
            for each in path.dag.decided
        }
        self._literals = self._find_literals(used)
        named = (node for node in self._places if node not in self._literals)
        names = itertools.chain("xyz", (f"x{n}" for n in itertools.count(3)))
        constants = itertools.chain("c", (f"c{n}" for n in itertools.count(1)))
        self._names = {
            node: next(constants if "Constant" in self._opcode(node) else names)
            for node in named
            if not self._operands(node) or node in used or node in self._shared
        }
        self._immediates: dict[Term, int] = {}

    def _opcode(self, node: Node) -> str:
        """The opcode, or "" for a node that the form takes as any value."""
        return (
            node.opcode
            if node not in self._cut and (node.operands or node.opcode in _LEAVES_WITH_MEANING)
            else ""
        )

    def _operands(self, node: Node) -> list[Node]:
        return [each.real for each in node.operands] if self._opcode(node) else []

    def _place(self, node: Node, path: Path) -> None:
        if node in self._places:
            self._shared.add(node)
            return
        self._places[node] = path
        operands = self._operands(node)
        if self._opcode(node) == SHUFFLE:
            for index, element in enumerate(node.mask or (0, 3)):
                if element >= 0:
                    self._place(operands[element // 2], (*path, index, 0))
        elif equivalent := self._signatures.equivalents.get(self._opcode(node)):
            for steps, leaf in walk(equivalent):
                if leaf.kind is Kind.VALUE:
                    self._place(operands[leaf.value], (*path, *steps))
        else:
            for index, operand in enumerate(operands):
                self._place(operand, (*path, index))

    def _moved(self, fact: Fact) -> Fact:
        """The fact at the place where the form has its node."""
        node = self._path.dag.at(fact.path)
        is_hidden = node not in self._places or (fact.ask is Ask.VALUE and node in self._cut)
        return Fact(fact.ask, (_CUT_OFF, *node.path) if is_hidden else self._places[node], fact.detail)

    def _find_literals(self, used: Collection[Node]) -> dict[Node, int]:
        """The constants that the path fixes."""
        found: dict[Node, int] = {}
        for each in self._path.dag.decided:
            if each.op is Op.EQ and each.args[1].is_const:
                subject = each.args[0]
                subject = subject.args[0] if subject.op is Op.EXTRACT and not subject.value else subject
                if (
                    subject.op is Op.VAR
                    and (fact := Fact.of(subject)).ask is Ask.VALUE
                    and fact.path[:1] != (USER,)
                ):
                    node = self._path.dag.at(fact.path)
                    widths = {self._signatures.types[n].bits for n in self._signatures.members(node.types)}
                    is_whole = each.args[0].width >= max(widths) and node in self._places
                    if node.opcode == _CONSTANT and is_whole and node not in used:
                        found.setdefault(node, each.args[1].value)
        return found

    def _term(self, term: Term, simplify: bool = True) -> Term:
        if simplify and not term.is_const:
            term = _substituted(term, tuple(self._decided.items()))
        moves = []
        for fact in facts_of(term):
            if fact.ask is not Ask.SUBTARGET and fact.path[:1] not in ((USER,), (MADE,)):
                literal = self._literals.get(self._path.dag.at(fact.path)) if fact.ask is Ask.VALUE else None
                if (moved := self._moved(fact)) != fact or literal is not None:
                    moves.append((fact.term, moved.term if literal is None else fact.term.like(literal)))
        return _substituted(term, tuple(moves)) if moves else term

    def forms(
        self, typings: Iterable[Typing], accepted: Collection[tuple[Path, str]] | None
    ) -> Iterator[Form]:
        """`accepted` has each opcode that some path accepts, with its place, if every path is known."""
        path = self._path
        guard = all_of(
            sorted((self._term(each, simplify=False) for each in path.dag.decided), key=lambda t: t.order)
        )
        if guard is FALSE:
            return
        outputs = tuple(map(self._output, path.outputs))
        made = tuple(self._made(each) for each in path.made)
        matches, defined = guard, self._term(path.defined, simplify=False)
        for node, place in self._places.items():
            if node.opcode and not self._opcode(node):
                matches &= Fact(Ask.OPCODE, place, node.opcode).term
            elif accepted is not None and not node.opcode:
                refused = (each for each in sorted(node.excluded) if (node.path, each) not in accepted)
                matches &= all_of(
                    ~Fact(Ask.OPCODE, place, each).term for each in refused if self._could_be(node, each)
                )
        form = Form(
            Tree(Kind.VALUE),
            outputs,
            tuple(self._immediates),
            made,
            guard,
            defined,
            matches,
            path.branches,
            size=path.size,
            misbuilt=next(misbuilt(self._rules, path.outputs), ""),
            copies=guard if any(each.is_copied for each in parts(path.outputs)) else FALSE,
        )
        for types in typings:
            source = self.source(types)
            yield replace(
                form,
                matches=matches & self._amounts_fit(types),
                source=source,
                seen=None if self._cut else self.seen(path.dag.root, types, set()),
            )

    def _amounts_fit(self, types: Typing) -> Term:
        """`getNode` folds a shift by its width or more, so no matcher needs the outputs for one."""
        shifts = (node for node in self._places if self._opcode(node) in SHIFTS)
        amounts = ((node.operands[1].real, self._signatures.types[types[node]].bits) for node in shifts)
        return all_of(
            Fact(Ask.VALUE, self._places[amount]).term.ult(bits)
            for amount, bits in amounts
            if self._opcode(amount) == _CONSTANT and amount not in self._literals
        )

    def seen(self, node: Node, types: Typing, done: set[Node]) -> Tree:
        number = types.get(node, self._signatures.members(node.types)[0])
        operands = [] if node in done else node.operands
        done.add(node)
        trees = tuple(self.seen(each.real, types, done) for each in operands)
        names = str(node.path), *map(str, node.mask)
        return Tree(Kind.NODE, node.opcode, (self._signatures.types[number].name,), trees, names)

    def _could_be(self, node: Node, opcode: str) -> bool:
        return "Target" not in opcode and any(
            node.types >> row[0] & 1 for row in self._signatures.rows(opcode)
        )

    def _output(self, value: SDValue) -> Tree:
        shape = value.shape
        if value.new and value.path:
            return Tree(Kind.VALUE, names=(f"made{value.path[1]}",))
        if value.new:
            return Tree(
                Kind.INSTRUCTION,
                value.new.opcode,
                operands=tuple(map(self._output, value.new.operands)),
                value=value.result,
            )
        if value.path is not None:
            return Tree(Kind.VALUE, names=(self._names.get(self._path.dag.at(value.path), ""),))
        if shape.value is None:
            return Tree(Kind.REGISTER if shape.opcode == REGISTER else Kind.SYMBOL, shape.symbol)
        if (term := self._term(shape.value)).is_const:
            return Tree(Kind.INT, types=(f"i{term.width}",), value=term.value)
        number = self._immediates.setdefault(term, len(self._immediates))
        return Tree(Kind.TRANSFORM, f"immediate{number}", value=number)

    def _made(self, value: SDValue) -> Tree:
        assert value.new and value.shape.type and value.path
        op, type = self._signatures.operators[value.new.opcode].name, value.shape.type.name
        operands = tuple(map(self._output, value.new.operands))
        if value not in parts(self._path.outputs) and any(each.kind is Kind.INSTRUCTION for each in operands):
            return Tree(Kind.VALUE, types=(type,), names=(f"made{value.path[1]}",))  # It is only asked about.
        return Tree(Kind.NODE, op, (type,), operands, (f"made{value.path[1]}",))

    def typings(self) -> Iterator[Typing]:
        nodes, root = [node for node in self._places if self._operands(node)], self._path.dag.root
        with_symbol = [node for node in self._places if self._opcode(node) in self._signatures.symbols]
        for number in self._signatures.members(root.types):
            for types in self._typings(nodes, {root: number}):
                if all(self._extends(node, types) for node in with_symbol) and all(
                    not value >> self._signatures.types[types[node]].bits
                    for node, value in self._literals.items()
                ):
                    yield types

    def _extends(self, node: Node, types: Typing) -> bool:
        """False for an extension from a type that is no narrower, which `getNode` folds."""
        narrow = self._rules.types.get(self._signatures.symbols[node.opcode][node.mask[0]])
        return narrow is None or narrow.bits < self._signatures.types[types[node]].bits

    def sampled_typings(self, covered: set[object]) -> Iterator[Typing]:
        """One typing for each type of the root, and each that gives some node types that aren't `covered`."""
        own: set[object] = set()
        for types in self.typings():
            root = types[self._path.dag.root]
            rows = {
                (root, node.opcode, types[node], *(types.get(each.real) for each in node.operands[:2]))
                for node in self._places
                if node.operands
            }
            if self._path.size <= ALL_TYPES_UP_TO or root not in own or not covered >= rows:
                own.add(root)
                covered |= rows
                yield types

    def source(self, types: Typing) -> Tree:
        return self._tree(self._path.dag.root, (), types)

    def _typings(self, nodes: Sequence[Node], types: dict[object, int]) -> Iterator[Typing]:
        """Each way to give the nodes types. Nodes at the same place in a vector's elements get the same."""
        if not nodes:
            yield types
            return
        node, operands = nodes[0], self._operands(nodes[0])
        for row in self._signatures.rows_of_type(node.opcode, types[node], len(operands)):
            more = dict(types)
            if all(
                each.types >> number & 1
                and more.setdefault(each, number) == number
                and more.setdefault((each.similar, each.types, node.opcode, row[0]), number) == number
                for each, number in zip(operands, row[1:], strict=True)
            ):
                yield from self._typings(nodes[1:], more)

    def _tree(self, node: Node, path: Path, types: Typing) -> Tree:
        type, opcode = self._signatures.types[types[node]], self._opcode(node)
        names = (self._names[node],) if node in self._names else ()
        if node in self._literals:
            return Tree(Kind.INT, types=(type.name,), value=self._literals[node])
        if not opcode or self._places[node] != path:
            return Tree(Kind.VALUE, types=(type.name,), names=names)
        operands = self._operands(node)
        if opcode == SHUFFLE:
            elements = (
                self._element(operands, each, (*path, n), types) for n, each in enumerate(node.mask or (0, 3))
            )
            return Tree(
                Kind.NODE, self._signatures.operators[BUILD_VECTOR].name, (type.name,), tuple(elements), names
            )
        if equivalent := self._signatures.equivalents.get(opcode):
            return replace(self._filled(equivalent, operands, path, types), names=names)
        trees = tuple(self._tree(each, (*path, index), types) for index, each in enumerate(operands))
        if symbols := self._signatures.symbols.get(opcode):
            trees += (Tree(Kind.SYMBOL, symbols[node.mask[0]], ("OtherVT",)),)
        return Tree(Kind.NODE, self._signatures.operators[opcode].name, (type.name,), trees, names)

    def _filled(self, tree: Tree, operands: Sequence[Node], path: Path, types: Typing) -> Tree:
        if tree.kind is Kind.VALUE:
            return self._tree(operands[tree.value], path, types)
        filled = (self._filled(each, operands, (*path, n), types) for n, each in enumerate(tree.operands))
        return replace(tree, operands=tuple(filled))

    def _element(self, vectors: Sequence[Node], index: int, path: Path, types: Typing) -> Tree:
        """A shuffle is written as a vector of extracted elements, since no pattern can give its mask."""
        operators, element = self._signatures.operators, (self._signatures.types[types[vectors[0]]].element,)
        if index < 0:
            return Tree(Kind.NODE, operators["ISD::UNDEF"].name, element)
        position = Tree(Kind.INT, types=(pointer_types(self._rules)[0],), value=index % 2)
        operands = self._tree(vectors[index // 2], (*path, 0), types), position
        return Tree(Kind.NODE, operators["ISD::EXTRACT_VECTOR_ELT"].name, element, operands)
