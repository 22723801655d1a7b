"""The most general DAG that a source pattern matches. What the pattern leaves open is a variable."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from patsel.cxx.facts import EXTENSIONS, ORDERINGS, Ask, Fact, facts_of
from patsel.dag.model import ARG, CONSTANT, FLOAT_CONSTANT
from patsel.dag.vocabulary import SYMBOL_TYPE
from patsel.matcher import Matcher
from patsel.matcher.shapes import matched_opcode
from patsel.rules.model import Kind, Tree
from patsel.rules.walk import Path, walk
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, ite, mask, substitute, var


@dataclass(eq=False)
class SymbolicNode:
    number: int
    op: str  # The operator's record, or "arg" for a leaf that may be any node.
    opcode: str
    types: tuple[str, ...]
    operands: list["SymbolicNode"] = field(default_factory=list)
    value: int | None = None  # Of a literal.
    symbol: str = ""
    accepted_by: set[str] = field(default_factory=set)  # ComplexPatterns that are known to match it.

    @property
    def type(self) -> str:
        return self.types[0] if self.types else ""

    @property
    def is_constant(self) -> bool:
        return self.opcode in (CONSTANT, FLOAT_CONSTANT)

    def unknown(self, what: str, width: int = 1) -> Term:
        return var(f"{self.number} {what}", width)


def replace_facts(term: Term, replacement: Callable[[Fact], Term]) -> Term:
    """The term with each fact about a node replaced. Subtarget facts stay."""
    answers = {fact.term: replacement(fact) for fact in facts_of(term) if fact.ask is not Ask.SUBTARGET}
    return substitute(term, answers) if answers else term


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
    def __init__(self, matcher: Matcher, source: Tree, shapes: Mapping[Path, Tree] | None = None) -> None:
        """`shapes` has, for the ComplexPattern at a path, the source of one of its alternatives."""
        self.matcher = matcher
        self.nodes: list[SymbolicNode] = []  # In topological order, operands first.
        self.type_numbers = {name: number for number, name in enumerate(matcher.rules.types)}
        self._shapes = shapes or {}
        self._matched: dict[object, SymbolicNode] = {}
        self.root = self._build((), (), _representatives(source), {})
        self._uses = Counter(operand for node in self.nodes for operand in node.operands)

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
            node.accepted_by.add(tree.op)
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
        for done, step in enumerate(fact.path):
            if node.opcode == ARG:
                return node.unknown(f"below {fact.ask} {fact.path[done:]} {fact.detail}", fact.term.width)
            if step >= len(node.operands):
                return fact.term.like(0)
            node = node.operands[step]
        return self._answer(node, fact.ask, fact.detail, fact.term.width).zext(fact.term.width)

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
                return const(1, 64) << (~node.unknown(ask, 3)).zext(64)  # 0 gives the largest alignment.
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
        return all_of(each for node in accesses for each in self._access(node))

    def _access(self, node: SymbolicNode) -> Iterator[Term]:
        types, accessed = self.matcher.rules.types, self.accessed_type(node)
        extension, ordering = node.unknown(Ask.EXTENSION, 2), node.unknown(Ask.ORDERING, 3)
        stored = node.unknown(Ask.MEMORY_TYPE, 16)
        yield stored.ult(len(types)) & ordering.ult(len(ORDERINGS))
        if node.opcode.startswith("ISD::ATOMIC_"):
            yield ordering.ne(0)
        if node.opcode not in ("ISD::LOAD", "ISD::STORE", "ISD::ATOMIC_LOAD", "ISD::ATOMIC_STORE"):
            yield extension.eq(0)
            return
        whole = types[accessed]
        alike = (t for t in types.values() if (t.kind, t.vector_length) == (whole.kind, whole.vector_length))
        narrower = any_of(stored.eq(self.type_numbers[t.name]) for t in alike if 0 < t.bits < whole.bits)
        yield ite(extension.eq(0), stored.eq(self.type_numbers[accessed]), narrower)
        if node.opcode.endswith("STORE") or whole.kind != "int":
            yield extension.ule(EXTENSIONS.index("anyext"))
        if "ATOMIC" not in node.opcode:
            yield ordering.eq(0)
