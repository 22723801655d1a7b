"""The most general DAG that a source pattern matches. What the pattern leaves open is a variable."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from patsel.cxx.facts import EXTENSIONS, ORDERINGS, Ask, Fact
from patsel.dag.model import ARG, CONSTANT, FLOAT_CONSTANT
from patsel.dag.vocabulary import SYMBOL_TYPE
from patsel.matcher import Matcher
from patsel.matcher.formulas import facts_of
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


def _homes(source: Tree, root: Path = ()) -> dict[Path, tuple[Path, Tree]]:
    """Places that names tie together are one value. Each maps to the one whose tree says the most."""
    trees = {(*root, *path): tree for path, tree in walk(source)}
    named = {name: path for path, tree in trees.items() for name in tree.names}
    tied = [(path, named[name]) for path, tree in trees.items() for name in tree.names]
    moved: dict[Path, Path] = {}

    def home(path: Path) -> Path:
        while path in moved:
            path = moved[path]
        return path

    def detail(path: Path) -> tuple[bool, int, bool, Path]:
        tree = trees[path]
        return tree.kind is not Kind.VALUE, len(tree.operands), tree.kind is Kind.INT, path

    while tied:
        poorer, richer = sorted(map(home, tied.pop()), key=detail)
        if poorer != richer:
            moved[poorer] = richer
            if trees[poorer].kind is trees[richer].kind is Kind.NODE:
                tied += [((*poorer, n), (*richer, n)) for n in range(len(trees[poorer].operands))]
    return {path: (home(path), trees[home(path)]) for path in trees}


class SymbolicDag:
    def __init__(self, matcher: Matcher, source: Tree, shapes: Mapping[Path, Tree] | None = None) -> None:
        """`shapes` has, for the ComplexPattern at a path, the source of one of its alternatives."""
        self.matcher = matcher
        self.parts: list[SymbolicNode] = []  # Each after its operands.
        self.type_numbers = {name: number for number, name in enumerate(matcher.rules.types)}
        self._shapes = shapes or {}
        self._matched: dict[object, SymbolicNode] = {}
        self.root = self._build((), (), _homes(source), {})
        self._uses = Counter(operand for part in self.parts for operand in part.operands)

    def _build(
        self,
        path: Path,
        inherited: tuple[str, ...],
        homes: Mapping[Path, tuple[Path, Tree]],
        made: dict[Path, SymbolicNode | None],
    ) -> SymbolicNode:
        path, tree = homes[path]
        types = tree.types or inherited
        if path in made:
            # No value is a part of itself. A new leaf stands there, and fails the test that asks for that.
            return made[path] or self._part(Tree(Kind.VALUE), types, [])
        made[path] = None
        if tree.kind is Kind.COMPLEX and path in self._shapes:
            # A ComplexPattern that is written twice must give the same outputs, as one node does.
            outputs = (tree.op, *(operand.names for operand in tree.operands)) if tree.operands else path
            if outputs not in self._matched:
                self._matched[outputs] = self._build((-1,), types, _homes(self._shapes[path], (-1,)), {})
            part = self._matched[outputs]
        else:
            below = () if tree.kind is Kind.COMPLEX else tree.operands
            passed = () if tree.types else types
            operands = [self._build((*path, n), passed, homes, made) for n in range(len(below))]
            part = self._part(tree, types, operands)
        made[path] = part
        return part

    def _part(self, tree: Tree, types: tuple[str, ...], operands: list[SymbolicNode]) -> SymbolicNode:
        part = SymbolicNode(len(self.parts), ARG, ARG, types, operands)
        if tree.kind is Kind.SYMBOL:
            is_type = tree.op in self.matcher.rules.types
            part.opcode, part.symbol = "ISD::VALUETYPE" if is_type else "ISD::CONDCODE", tree.op
            part.types = (SYMBOL_TYPE,)
        elif tree.kind is Kind.INT:
            part.op, part.opcode, part.value = "imm", CONSTANT, tree.value & mask(self.width(part))
        elif tree.kind is Kind.NODE:
            part.op, part.opcode = tree.op, matched_opcode(self.matcher.rules.operators[tree.op].opcode)
        elif tree.kind is Kind.COMPLEX:
            part.accepted_by.add(tree.op)
        self.parts.append(part)
        return part

    def width(self, part: SymbolicNode) -> int:
        type = self.matcher.rules.types.get(part.type)
        return min(type.bits, 64) if type and type.bits else 64

    def accesses_memory(self, part: SymbolicNode) -> bool:
        signature = self.matcher.vocabulary.operators.get(part.op)
        return signature is not None and (
            signature.memory == "must" or (signature.memory == "may" and bool(self.moved(part)))
        )

    def moved(self, part: SymbolicNode) -> str:
        """The type that an access loads or stores."""
        pointers = self.matcher.vocabulary.operators[part.op].positions("pointer")
        types = (*part.types, *(operand.type for operand in part.operands))
        return next((type for number, type in enumerate(types) if number not in pointers), "")

    def fact(self, part: SymbolicNode, fact: Fact) -> Term:
        """`fact.path` goes on from `part`."""
        for done, step in enumerate(fact.path):
            if part.opcode == ARG:
                return part.unknown(f"below {fact.ask} {fact.path[done:]} {fact.detail}", fact.term.width)
            if step >= len(part.operands):
                return fact.term.like(0)
            part = part.operands[step]
        return self._answer(part, fact.ask, fact.detail, fact.term.width).zext(fact.term.width)

    def answered(self, term: Term, parts: Sequence[SymbolicNode]) -> Term:
        """With what the sketch says for each fact, whose path starts with an index into `parts`."""
        facts = (fact for fact in facts_of(term) if fact.ask is not Ask.SUBTARGET)
        answers = {f.term: self.fact(parts[f.path[0]], Fact(f.ask, f.path[1:], f.detail)) for f in facts}
        return substitute(term, answers) if answers else term

    def _answer(self, part: SymbolicNode, ask: Ask, detail: str, width: int) -> Term:
        leaf, bits = part.opcode == ARG, self.width(part)
        match ask:
            case Ask.TYPE:
                return const(part.type == detail, 1)
            case Ask.OPCODE if not leaf and not part.is_constant:
                return const(part.opcode == detail, 1)
            case Ask.CONSTANT:
                return part.unknown(ask) if leaf else const(part.opcode == CONSTANT, 1)
            case Ask.VALUE if leaf:
                return ite(part.unknown(Ask.CONSTANT), part.unknown(ask, bits), 0)
            case Ask.VALUE:
                return (
                    part.unknown(ask, bits)
                    if part.is_constant and part.value is None
                    else const(part.value or 0, bits)
                )
            case Ask.DIVERGENT:
                return self._divergent(part)
            case Ask.NO_USE:
                return part.unknown(ask) & ~part.unknown(Ask.ONE_USE) if self.may_be_unused(part) else FALSE
            case Ask.ONE_USE:
                return FALSE if self._uses[part] > 1 and not part.is_constant else part.unknown(ask)
            case Ask.NODE_ONE_USE if len(part.types) == 1 and not self.may_be_unused(part):
                return self._answer(part, Ask.ONE_USE, "", 1)
            case Ask.KNOWN_ZERO | Ask.KNOWN_ONE if part.opcode == CONSTANT:
                value = self._answer(part, Ask.VALUE, "", 64)
                return value if ask is Ask.KNOWN_ONE else ~value
            case Ask.KNOWN_ZERO | Ask.KNOWN_ONE:
                return part.unknown(ask, bits)
            case Ask.MEMORY_TYPE if not leaf:
                return part.unknown(ask, 16).eq(self.type_numbers.get(detail, -1)) & const(
                    self.accesses_memory(part), 1
                )
            case Ask.ALIGNMENT if self.accesses_memory(part):
                return const(1, 64) << (~part.unknown(ask, 3)).zext(64)  # All zeros is the roomiest.
            case Ask.INVARIANT if not leaf:
                return part.unknown(ask) if part.opcode.endswith("LOAD") else FALSE
            case Ask.ADDRESS_SPACE | Ask.ALIGNMENT | Ask.EXTENSION | Ask.ORDERING | Ask.VOLATILE if not leaf:
                return part.unknown(ask, min(width, 24)) if self.accesses_memory(part) else FALSE
        return part.unknown(f"{ask} {detail}".rstrip(), width)

    def may_be_unused(self, part: SymbolicNode) -> bool:
        traits = self.matcher.tables.traits.get(part.opcode)
        return part is self.root and bool(
            traits and (traits.effect or traits.makes_glue or len(part.types) > 1)
        )

    def _divergent(self, part: SymbolicNode) -> Term:
        tables = self.matcher.tables
        if part.opcode == ARG:
            return part.unknown(Ask.DIVERGENT) & ~part.unknown(Ask.CONSTANT)
        traits = tables.traits.get(part.opcode)
        if traits and traits.divergent is not None:
            return TRUE if traits.divergent else FALSE
        causes = [*map(self._divergent, part.operands)]
        if self.accesses_memory(part):
            causes += map(part.unknown(Ask.ADDRESS_SPACE, 24).eq, sorted(tables.divergent_spaces))
        if traits and (traits.makes_glue or self.takes_glue(part)):
            causes.append(part.unknown("glued to a divergent node"))
        return any_of(causes)

    def takes_glue(self, part: SymbolicNode) -> bool:
        signature = self.matcher.vocabulary.operators.get(part.op)
        return signature is not None and signature.takes_glue == "must"

    def possible(self) -> Term:
        """What holds of the variables in every well-formed DAG."""
        return self._possible

    @cached_property
    def _possible(self) -> Term:
        accesses = filter(self.accesses_memory, self.parts)
        return all_of(each for part in accesses for each in self._access(part))

    def _access(self, part: SymbolicNode) -> Iterator[Term]:
        types, moved = self.matcher.rules.types, self.moved(part)
        extension, ordering = part.unknown(Ask.EXTENSION, 2), part.unknown(Ask.ORDERING, 3)
        stored = part.unknown(Ask.MEMORY_TYPE, 16)
        yield stored.ult(len(types)) & ordering.ult(len(ORDERINGS))
        if part.opcode.startswith("ISD::ATOMIC_"):
            yield ordering.ne(0)
        if part.opcode not in ("ISD::LOAD", "ISD::STORE", "ISD::ATOMIC_LOAD", "ISD::ATOMIC_STORE"):
            yield extension.eq(0)
            return
        whole = types[moved]
        alike = (
            t
            for t in types.values()
            if (t.kind, t.vector_length) == (whole.kind, whole.vector_length) and 0 < t.bits < whole.bits
        )
        narrower = any_of(stored.eq(self.type_numbers[each.name]) for each in alike)
        yield ite(extension.eq(0), stored.eq(self.type_numbers[moved]), narrower)
        if part.opcode.endswith("STORE") or whole.kind != "int":
            yield extension.ule(EXTENSIONS.index("anyext"))
        if "ATOMIC" not in part.opcode:
            yield ordering.eq(0)
