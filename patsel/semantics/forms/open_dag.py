"""The DAG of one run of a ComplexPattern's function, and the choices that gave it its shape.

A run repeats the choices of an earlier one up to some point, then takes the cheapest at each new question.
The cost of a DAG is its size: each node with an opcode counts 1, as does each value that stands twice. A
constant shift amount or index is free. An element of a vector counts only where it differs from the first,
or no wide vector could be reached. In machine IR, a copy or a pointer counts 1 where the code tells it apart.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse
from operator import attrgetter
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct

from patsel.cxx.facts import Ask, Fact, facts_of
from patsel.cxx.mir.opcodes import CONCAT, HALVES
from patsel.cxx.shapes import CONSTANTS, FLOAT_CONSTANTS, MachineType, Path
from patsel.cxx.values import Untranslatable
from patsel.rules.model import Tree
from patsel.semantics.forms.model import SHIFTS
from patsel.semantics.forms.signatures import BITCAST, BUILD_VECTOR, Signatures, TypeSet
from patsel.semantics.lowering import KnownOperand
from patsel.terms import FALSE, TRUE, Term, substitute
from patsel.terms.conjunctions import conjuncts

Trail: TypeAlias = tuple[Any, ...]  # The answer to each question so far.
User: TypeAlias = tuple[str, int]  # In machine IR: a node, and which of its operands is the matched value.
_Answer = TypeVar("_Answer", bound=Hashable)
SHARED = "shared"  # The answer that two values are one.
_ANY_ELEMENT = -1
_DEEPEST = 10  # Ends a walk down a chain of nodes, before the interpreter's limits on calls and loops do.
_SECOND_OPERAND = 3  # What a node costs beside another that has operands. Such pairs are most of all DAGs.
_IN_THE_MIDDLE = 3  # What a difference costs in an element other than the second and the last.
_IDEMPOTENT = ("ISD::AND", "ISD::OR", "ISD::XOR")  # The combiner folds these of two equal operands.
_VECTORS = (BUILD_VECTOR, CONCAT)
_CONSTANTS = (*CONSTANTS, *FLOAT_CONSTANTS)
# Where C++ takes the operands of a node that may be anything, these show whether that matters.
_SAMPLES = (BITCAST, "ISD::SUB", "ISD::FSUB")
_alike, _similar = attrgetter("alike"), attrgetter("similar")


class Impossible(Exception):
    """No DAG gives the answers of this run."""


class Node(Struct, eq=False):
    path: Path
    types: TypeSet
    # The path with `_ANY_ELEMENT` for an element of a vector of more than two, and of any vector.
    alike: Path = ()
    similar: Path = ()
    users: tuple["Node", ...] = ()
    is_in_the_middle: bool = False
    is_amount: bool = False  # A shift amount or an index, which is usually a constant.
    excluded: frozenset[str] = frozenset()
    opcode: str = ""
    is_closed: bool = False  # It stays a plain value.
    operands: Sequence["Node"] = ()
    mask: tuple[int, ...] = ()  # A shuffle's, or the index of the node's symbol.
    tied: "Node | None" = None  # The node that it turned out to be.
    distinct: tuple["Node", ...] = ()

    @property
    def real(self) -> "Node":
        return self.tied.real if self.tied else self

    def below(self) -> Iterator["Node"]:
        for operand in self.operands:
            yield operand.real
            yield from operand.real.below()


class OpenDag:
    def __init__(
        self,
        signatures: Signatures,
        types: TypeSet,
        trail: Trail,
        is_satisfiable: Callable[[Iterable[Term]], bool],
        users: Collection[User] = (),
        known: KnownOperand | None = None,
    ) -> None:
        self._users, self._known = users, known
        self._signatures = signatures
        self.is_satisfiable = is_satisfiable
        self.root = Node((), types)
        self._nodes = [self.root]
        self.trail = list(trail)
        self._position = 0
        self._first: dict[Hashable, Any] = {}  # The answers about the first element of a vector.
        self.cost = 0  # Of the choices after the given trail, as are those of `others`.
        self.others: list[tuple[int, Trail]] = []
        self.decided: dict[Term, None] = {}  # The conditions that hold on this run.
        self._implied: dict[Term, bool] = {}
        self.assumptions: set[str] = set()
        self._is_fixed = False

    def fix(self, seen: Tree) -> None:
        """Take the shape of a `Form.seen`, so that only questions about values are open."""
        named: dict[str, Node] = {}

        def build(node: Node, tree: Tree) -> None:
            node.types, node.opcode = 1 << self._signatures.numbers[tree.types[0]], tree.op
            node.tied = None if named.setdefault(tree.names[0], node) is node else named[tree.names[0]]
            node.mask = tuple(int(each) for each in tree.names[1:])
            node.operands = [Node((*node.path, n), 0) for n in range(len(tree.operands))]
            for pair in zip(node.operands, tree.operands, strict=True):
                build(*pair)

        build(self.root, seen)
        self._is_fixed = True

    def close(self) -> None:
        """After the last question. With no cycles, the nodes are freed without a slow collection."""
        for node in self._nodes:
            node.users = node.distinct = ()

    def at(self, path: Path) -> Node:
        node = self.root
        for step in path:
            node = node.operands[step]
            while node.tied:
                node = node.tied
        return node

    def _choose(
        self, question: Hashable, nodes: Sequence[Node], costs: Callable[[], Mapping[_Answer, int]]
    ) -> _Answer:
        """One of the possible answers, which `costs` lists. The others are left for later runs."""
        keys = []
        for node in nodes:
            if _ANY_ELEMENT in node.similar:
                keys = [(question, *map(_alike, nodes)), (question, *map(_similar, nodes), None)]
                break
        if self._position == len(self.trail):
            options = costs()
            first = next((self._first[key] for key in keys if key in self._first), None)
            if first in options:
                cost = _IN_THE_MIDDLE if any(node.is_in_the_middle for node in nodes) else 1
                options = {answer: cost * (answer != first) for answer in options}
            if not options:
                raise Impossible
            cheapest, *rest = sorted(options, key=options.__getitem__)
            self.others += [(self.cost + options[other], (*self.trail, other)) for other in rest]
            self.cost += options[cheapest] if rest else 0
            self.trail.append(cheapest)
        answer: _Answer = self.trail[self._position]
        self._position += 1
        for key in keys:
            self._first.setdefault(key, answer)
        return answer

    def fork(self, condition: Term, given: Term = TRUE) -> bool:
        if condition.is_const or condition in self.decided or ~condition in self.decided:
            return condition is TRUE or condition in self.decided
        if condition in self._implied:
            return self._implied[condition]

        def costs() -> dict[str, int]:
            possible = [
                name
                for name, term in (("no", ~condition), ("yes", condition))
                if self.is_satisfiable((given, term, *self.decided))
            ]
            if len(possible) == 2:
                usual = substitute(
                    condition, {f.term: FALSE for f in facts_of(condition) if f.ask is Ask.PROPERTY}
                )
                return {"no": int(usual is TRUE), "yes": int(usual is FALSE)}
            return {f"always {possible[0] if possible else 'no'}": 0}

        facts = [fact for fact in facts_of(condition) if fact.path[:1] >= (0,)]
        answer = self._choose(condition.op, [self.at(fact.path) for fact in facts], costs)
        if answer in ("yes", "no"):
            self.decided |= dict.fromkeys(conjuncts(condition if answer == "yes" else ~condition))
        if given is TRUE or answer in ("yes", "no"):
            self._implied[condition] = answer.endswith("yes")
        return answer.endswith("yes")

    def opcode(self, path: Path) -> str:
        return self.at(path).opcode

    def is_one_of(self, path: Path, opcodes: Sequence[str]) -> bool:
        node = self.at(path)
        if node.opcode or node.is_closed or self._is_fixed:
            return node.opcode in opcodes
        opcode = next(filterfalse(node.excluded.__contains__, opcodes), None)
        if opcode is None or not self._counts(node, opcode):
            return False
        if len(path) >= _DEEPEST and opcode not in _CONSTANTS:
            self.assumptions.add(f"what it matches is at most {_DEEPEST} nodes deep")
            return False
        if opcode in _CONSTANTS and any(self._would_fold(user.real, node) for user in node.users):
            return False
        if self._choose(opcode, [node], lambda: _opcode_costs(node, opcode)):
            self._expand(node, opcode)
            return True
        node.excluded = node.excluded.union(opcodes)
        return False

    def _would_fold(self, user: Node, constant: Node) -> bool:
        if user.opcode in _VECTORS:
            return False
        return all(each.real is constant or each.real.opcode in _CONSTANTS for each in user.operands)

    def _counts(self, node: Node, opcode: str) -> list[int]:
        """How many operands the node may have with this opcode."""
        return self._signatures.operand_counts(opcode, node.types)

    def _expand(self, node: Node, opcode: str) -> None:
        node.opcode = opcode
        if (operator := self._signatures.operators.get(opcode)) and operator.results > 1:
            self.assumptions.add(f"a value that {opcode} gives is its first result")
        count = self._choose("operands", [node], lambda: dict.fromkeys(self._counts(node, opcode), 0))
        is_vector, types, users = opcode in _VECTORS, self._signatures.beside(node.types), (node,)
        operands: list[Node] = []
        for index, (is_amount, folded) in enumerate(self._signatures.operand_roles(opcode, count)):
            step = _ANY_ELEMENT if is_vector else index
            alike, similar = (*node.alike, step if count > 2 else index), (*node.similar, step)
            is_middle = node.is_in_the_middle or (is_vector and 1 < index < count - 1)
            operands.append(
                Node((*node.path, index), types, alike, similar, users, is_middle, is_amount, folded)
            )
        node.operands = operands
        self._nodes += operands
        if symbols := self._signatures.symbols.get(opcode):
            node.mask = (self._choose("symbol", [node], lambda: dict.fromkeys(range(len(symbols)), 0)),)
        self._propagate(node)

    def symbol(self, path: Path) -> str:
        node = self.at(path)
        symbols = self._signatures.symbols.get(node.opcode)
        return symbols[node.mask[0]] if symbols else ""

    def _propagate(self, node: Node) -> None:
        if node.opcode:
            nodes = [node, *[operand.real for operand in node.operands]]
            sets = tuple([each.types for each in nodes])
            if (kept := self._signatures.narrowed(node.opcode, sets)) != sets:
                self._narrow(*zip(nodes, kept, strict=True))

    def _narrow(self, *kept: tuple[Node, TypeSet]) -> None:
        """All are narrowed before any user is visited, or a vector would be visited for each element."""
        affected: list[Node] = []
        for node, types in kept:
            if node.types & ~types:
                node.types &= types
                if not node.types:
                    raise Impossible
                affected += node, *node.users
        for node in dict.fromkeys(affected):
            self._propagate(node.real)

    def operand_count(self, path: Path) -> int:
        node = self.at(path)
        if not node.opcode:
            samples = [each for each in _SAMPLES if each not in node.excluded and self._counts(node, each)]
            if self._is_fixed or not samples:
                raise Untranslatable("looks at the operands of a node whose opcode it hasn't tested")
            self.assumptions.add(
                "a node whose operands the C++ takes without a test is a bit cast or a difference"
            )
            self._expand(node, self._choose("sample", [node], lambda: dict.fromkeys(samples, 0)))
            for operand in node.operands:
                operand.is_closed = True
        if not node.operands and "Constant" not in node.opcode:
            raise Untranslatable(f"looks at the operands of {node.opcode}, which aren't modelled")
        return len(node.operands)

    def amounts_fit(self) -> Iterator[Term]:
        """That no shift is by a constant of its width or more. Such a shift may give anything."""
        for node in (self.root, *self.root.below()):
            if node.opcode in SHIFTS and node.operands[1].real.opcode in CONSTANTS:
                widest = self._signatures.types[self._signatures.members(node.types)[-1]]
                yield Fact(Ask.VALUE, (*node.path, 1)).term.ult(widest.bits)

    def result_count(self, path: Path) -> int:
        return 2 if self.at(path).opcode in (*HALVES, *self._signatures.with_carry) else 1

    def classify(self, path: Path, measure: Callable[[MachineType], _Answer]) -> _Answer:
        node = self.at(path)
        groups = self._signatures.grouped(node.types, measure)
        if len(groups) > 1:
            chosen = self._choose(("type", node.types), [node], lambda: dict.fromkeys(groups.values(), 0))
            self._narrow((node, chosen))
        answer: _Answer = next(answer for answer, types in groups.items() if types & node.types)
        return answer

    def assume(self, assumption: str) -> None:
        self.assumptions.add(assumption)

    def bank(self) -> str:
        self.assumptions.update([self._known.assumption] if self._known else ())
        return self._known.bank if self._known else ""

    def classify_user(self, measure: Callable[[str, int], _Answer]) -> _Answer:
        answers = dict.fromkeys((measure(*each) for each in self._users), 0)
        answer = self._choose("user", [], lambda: answers)
        self._users = [each for each in self._users if measure(*each) == answer]
        return answer

    def mask(self, path: Path) -> Sequence[int]:
        node = self.at(path)
        while len(node.mask) < 2:  # -1 is an undefined element.
            node.mask += (
                self._choose(("mask", len(node.mask)), [node], lambda: dict.fromkeys(range(-1, 4), 0)),
            )
        if not {0, 1}.intersection(node.mask):  # `getVectorShuffle` would have swapped or dropped it.
            raise Impossible
        return node.mask

    def is_same(self, a: Path, b: Path) -> bool:
        first, second = self.at(a), self.at(b)
        if first is second:
            return True
        if self._is_fixed or any(each.real is second for each in first.distinct):
            return False
        cost = int(_ANY_ELEMENT not in first.similar)  # Code that compares elements looks for equal ones.
        costs = {SHARED: cost, "": 0}
        if self._choose("same", [first, second], lambda: costs if _may_tie(first, second) else {"": 0}):
            self._tie(first, second)
            return True
        first.distinct += (second,)
        second.distinct += (first,)
        return False

    def _tie(self, first: Node, second: Node) -> None:
        if first is second:
            return
        if not _may_tie(first, second):
            raise Impossible
        if second.opcode and not first.opcode:
            first, second = second, first
        second.tied = first
        first.excluded |= second.excluded
        first.users += tuple(filterfalse(first.users.__contains__, second.users))
        first.distinct += second.distinct
        first.mask = first.mask or second.mask
        for ours, theirs in zip(first.operands, second.operands, strict=False):
            self._tie(ours.real, theirs.real)
        if first.types != second.types:
            self._narrow((first, second.types))
            for user in second.users:
                self._propagate(user.real)


def _opcode_costs(node: Node, opcode: str) -> dict[bool, int]:
    if node.is_amount and opcode == "ISD::Constant":
        return {True: 0, False: 1}
    is_second = opcode not in _CONSTANTS and any(_branches(user.real) for user in node.users)
    return {False: 0, True: _SECOND_OPERAND if is_second else 1}


def _branches(user: Node) -> bool:
    """Whether another node with operands under this one would make the DAG wider, and not only deeper."""
    return user.opcode not in _VECTORS and any(each.real.operands for each in user.operands)


def _may_tie(a: Node, b: Node) -> bool:
    if a is b:
        return True
    if not a.types & b.types or a.opcode in b.excluded or b.opcode in a.excluded:
        return False
    if any(
        user.real.opcode in _IDEMPOTENT and any(each.real is user.real for each in b.users)
        for user in a.users
    ):
        return False
    if any(each.real is b for each in a.distinct) or a in b.below() or b in a.below():
        return False
    if not (a.opcode and b.opcode):
        return True
    is_alike = (a.opcode, len(a.operands)) == (b.opcode, len(b.operands)) and (
        a.mask == b.mask or not (a.mask and b.mask)
    )
    return is_alike and all(_may_tie(x.real, y.real) for x, y in zip(a.operands, b.operands, strict=True))
