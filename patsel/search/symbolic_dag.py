"""The most general DAG that a source pattern matches. What the pattern leaves open is a variable."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from patsel.cxx.facts import Ask, Fact, facts_of
from patsel.dag.model import ARG, CONSTANT, FLOAT_CONSTANT
from patsel.dag.vocabulary import SYMBOL_TYPE
from patsel.matcher import Matcher
from patsel.matcher.shapes import matched_opcode
from patsel.rules.model import Kind, Tree
from patsel.rules.walk import Path, walk
from patsel.search.accesses import Accesses, unknown
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, ite, mask, substitute

AMPLE_ALIGNMENT = 7  # The log2 of an access's alignment where its variable is 0, as a search first tries.


@dataclass(eq=False)
class SymbolicNode:
    number: int
    op: str  # The operator's record, or "arg" for a leaf that may be any node.
    opcode: str
    types: tuple[str, ...]
    operands: list["SymbolicNode"] = field(default_factory=list)
    value: int | None = None  # Of a literal.
    symbol: str = ""
    accepted_by: str = ""  # A ComplexPattern that is known to match it.

    @property
    def type(self) -> str:
        return self.types[0] if self.types else ""

    @property
    def is_constant(self) -> bool:
        return self.opcode in (CONSTANT, FLOAT_CONSTANT)

    def unknown(self, what: str, width: int = 1) -> Term:
        return unknown(self.number, what, width)


def replace_facts(term: Term, replacement: Callable[[Fact], Term]) -> Term:
    """The term with each fact about a node replaced. Subtarget facts stay."""
    return _with_answers(term, tuple(map(replacement, _node_facts(term))))


@lru_cache(maxsize=1 << 14)
def _node_facts(term: Term) -> list[Fact]:
    return [fact for fact in facts_of(term) if fact.ask is not Ask.SUBTARGET]


@lru_cache(maxsize=1 << 15)  # Many DAGs answer a guard alike.
def _with_answers(term: Term, answers: tuple[Term, ...]) -> Term:
    return substitute(term, {fact.term: each for fact, each in zip(_node_facts(term), answers, strict=True)})


@lru_cache(maxsize=1 << 15)
def bare(source: Tree) -> Tree:
    """The source without its guards and register classes, which its symbolic DAG doesn't depend on."""
    op = "" if source.kind is Kind.VALUE else source.op
    operands = tuple(map(bare, source.operands))
    return Tree(source.kind, op, source.types, operands, source.names, value=source.value)


def _representatives(source: Tree, root: Path = ()) -> dict[Path, tuple[Path, Tree]]:
    """Union-find over paths that share a name. Each maps to the path and tree that are most specific."""
    trees = {(*root, *path): tree for path, tree in walk(source)}
    named = {name: path for path, tree in trees.items() for name in tree.names}
    tied = [(path, named[name]) for path, tree in trees.items() for name in tree.names]
    parent: dict[Path, Path] = {}

    def find(path: Path) -> Path:
        while path in parent:
            path = parent[path]
        return path

    def detail(path: Path) -> tuple[bool, int, bool, Path]:
        tree = trees[path]
        return tree.kind is not Kind.VALUE, len(tree.operands), tree.kind is Kind.INT, path

    while tied:
        poorer, richer = sorted(map(find, tied.pop()), key=detail)
        if poorer != richer:
            parent[poorer] = richer
            if trees[poorer].kind is trees[richer].kind is Kind.NODE:
                tied += [((*poorer, n), (*richer, n)) for n in range(len(trees[poorer].operands))]
    return {path: (find(path), trees[find(path)]) for path in trees}


class SymbolicDag:
    def __init__(
        self, matcher: Matcher, accesses: Accesses, source: Tree, shapes: Mapping[Path, Tree]
    ) -> None:
        """`shapes` has, for the ComplexPattern at a path, the source of one of its alternatives."""
        self.matcher = matcher
        self.nodes: list[SymbolicNode] = []  # In topological order, operands first.
        self.type_numbers = accesses.type_numbers
        self._accesses = accesses
        self._shapes = shapes
        self._matched: dict[object, SymbolicNode] = {}
        self.root = self._build((), (), _representatives(source), {})
        self._uses = Counter(operand for node in self.nodes for operand in node.operands)
        self._facts: dict[tuple[SymbolicNode, Fact], Term] = {}

    def key(self, node: SymbolicNode) -> Hashable:
        """Nodes with equal keys give every test the same term, whichever DAGs they are in."""
        place = node.number, node is self.root, self._uses[node] > 1
        what = node.op, node.types, node.value, node.symbol, node.accepted_by
        return *place, *what, *map(self.key, node.operands)

    def _build(
        self,
        path: Path,
        inherited: tuple[str, ...],
        representatives: Mapping[Path, tuple[Path, Tree]],
        made: dict[Path, SymbolicNode | None],
    ) -> SymbolicNode:
        path, tree = representatives[path]
        types = tree.types or inherited
        if path in made:
            # A node can't be its own operand. Use a fresh leaf, which fails the matcher's sameness test.
            return made[path] or self._add_node(Tree(Kind.VALUE), types, [])
        made[path] = None
        if tree.kind is Kind.COMPLEX and path in self._shapes:
            # Two uses of a ComplexPattern with the same output names match the same node.
            outputs = (tree.op, *(operand.names for operand in tree.operands)) if tree.operands else path
            if outputs not in self._matched:
                alternative = _representatives(self._shapes[path], (-1,))
                self._matched[outputs] = self._build((-1,), types, alternative, {})
            node = self._matched[outputs]
        else:
            below = () if tree.kind is Kind.COMPLEX else tree.operands
            passed = () if tree.types else types
            operands = [self._build((*path, n), passed, representatives, made) for n in range(len(below))]
            node = self._add_node(tree, types, operands)
        made[path] = node
        return node

    def _add_node(self, tree: Tree, types: tuple[str, ...], operands: list[SymbolicNode]) -> SymbolicNode:
        node = SymbolicNode(len(self.nodes), ARG, ARG, types, operands)
        if tree.kind is Kind.SYMBOL:
            is_type = tree.op in self.matcher.rules.types
            node.opcode, node.symbol = "ISD::VALUETYPE" if is_type else "ISD::CONDCODE", tree.op
            node.types = (SYMBOL_TYPE,)
        elif tree.kind is Kind.INT:
            node.op, node.opcode, node.value = "imm", CONSTANT, tree.value & mask(self.width(node))
        elif tree.kind is Kind.NODE:
            node.op, node.opcode = tree.op, matched_opcode(self.matcher.rules.operators[tree.op].opcode)
        elif tree.kind is Kind.COMPLEX:
            node.accepted_by = tree.op
        self.nodes.append(node)
        return node

    def width(self, node: SymbolicNode) -> int:
        type = self.matcher.rules.types.get(node.type)
        return min(type.bits, 64) if type and type.bits else 64

    def accesses_memory(self, node: SymbolicNode) -> bool:
        signature = self.matcher.vocabulary.operators.get(node.op)
        memory = signature and signature.memory
        return memory == "must" or (memory == "may" and bool(self.accessed_type(node)))

    def accessed_type(self, node: SymbolicNode) -> str:
        """The type that an access loads or stores."""
        pointers = self.matcher.vocabulary.operators[node.op].positions("pointer")
        types = (*node.types, *(operand.type for operand in node.operands))
        return next((type for number, type in enumerate(types) if number not in pointers), "")

    def fact(self, node: SymbolicNode, fact: Fact) -> Term:
        """The value of a fact as a term over this DAG's variables. `fact.path` starts at `node`."""
        if (found := self._facts.get((node, fact))) is None:
            found = self._facts[node, fact] = self._fact(node, fact)
        return found

    def _fact(self, node: SymbolicNode, fact: Fact) -> Term:
        for done, step in enumerate(fact.path):
            if node.opcode == ARG:
                return node.unknown(f"below {fact.ask} {fact.path[done:]} {fact.detail}", fact.term.width)
            if step >= len(node.operands):
                return fact.term.like(0)
            node = node.operands[step]
        width = fact.term.width
        return self._answer(node, fact.ask, fact.detail, width).zext(width)

    def instantiate(self, term: Term, nodes: Sequence[SymbolicNode]) -> Term:
        """A test's term with each fact replaced by its value. A fact's path starts with a node's index."""
        return replace_facts(term, lambda f: self.fact(nodes[f.path[0]], Fact(f.ask, f.path[1:], f.detail)))

    def _answer(self, node: SymbolicNode, ask: Ask, detail: str, width: int) -> Term:
        leaf, bits = node.opcode == ARG, self.width(node)
        match ask:
            case Ask.TYPE:
                return const(node.type == detail, 1)
            case Ask.OPCODE if not leaf and not node.is_constant:
                return const(node.opcode == detail, 1)
            case Ask.CONSTANT:
                return node.unknown(ask) if leaf else const(node.opcode == CONSTANT, 1)
            case Ask.VALUE if leaf:
                return ite(node.unknown(Ask.CONSTANT), node.unknown(ask, bits), 0)
            case Ask.VALUE if node.is_constant and node.value is None:
                return node.unknown(ask, bits)
            case Ask.VALUE:
                return const(node.value or 0, bits)
            case Ask.DIVERGENT:
                return self._divergent(node)
            case Ask.NO_USE:
                return node.unknown(ask) & ~node.unknown(Ask.ONE_USE) if self.may_be_unused(node) else FALSE
            case Ask.ONE_USE:
                return FALSE if self._uses[node] > 1 and not node.is_constant else node.unknown(ask)
            case Ask.NODE_ONE_USE if len(node.types) == 1 and not self.may_be_unused(node):
                return self._answer(node, Ask.ONE_USE, "", 1)
            case Ask.KNOWN_ZERO | Ask.KNOWN_ONE if node.opcode == CONSTANT:
                value = self._answer(node, Ask.VALUE, "", 64)
                return value if ask is Ask.KNOWN_ONE else ~value
            case Ask.KNOWN_ZERO | Ask.KNOWN_ONE:
                return node.unknown(ask, bits)
            case Ask.MEMORY_TYPE if not leaf:
                is_type = node.unknown(ask, 16).eq(self.type_numbers.get(detail, -1))
                return is_type if self.accesses_memory(node) else FALSE
            case Ask.ALIGNMENT if self.accesses_memory(node):
                return const(1, 64) << (node.unknown(ask, 5) ^ AMPLE_ALIGNMENT).zext(64)
            case Ask.INVARIANT if not leaf:
                return node.unknown(ask) if node.opcode.endswith("LOAD") else FALSE
            case Ask.ADDRESS_SPACE | Ask.ALIGNMENT | Ask.EXTENSION | Ask.ORDERING | Ask.VOLATILE if not leaf:
                return node.unknown(ask, min(width, 24)) if self.accesses_memory(node) else FALSE
        return node.unknown(f"{ask} {detail}".rstrip(), width)

    def may_be_unused(self, node: SymbolicNode) -> bool:
        traits = self.matcher.tables.traits.get(node.opcode)
        has_other_purpose = traits and (traits.effect or traits.makes_glue or len(node.types) > 1)
        return node is self.root and bool(has_other_purpose)

    def _divergent(self, node: SymbolicNode) -> Term:
        tables = self.matcher.tables
        if node.opcode == ARG:
            return node.unknown(Ask.DIVERGENT) & ~node.unknown(Ask.CONSTANT)
        traits = tables.traits.get(node.opcode)
        if traits and traits.divergent is not None:
            return TRUE if traits.divergent else FALSE
        causes = [*map(self._divergent, node.operands)]
        if self.accesses_memory(node):
            causes += map(node.unknown(Ask.ADDRESS_SPACE, 24).eq, sorted(tables.divergent_spaces))
        if traits and (traits.makes_glue or self.takes_glue(node)):
            causes.append(node.unknown("glued to a divergent node"))
        return any_of(causes)

    def takes_glue(self, node: SymbolicNode) -> bool:
        signature = self.matcher.vocabulary.operators.get(node.op)
        return signature is not None and signature.takes_glue == "must"

    @cached_property
    def well_formed(self) -> Term:
        """The constraints on the variables that every well-formed DAG satisfies."""
        accesses = filter(self.accesses_memory, self.nodes)
        return all_of(self._accesses.well_formed(n.number, n.opcode, self.accessed_type(n)) for n in accesses)
