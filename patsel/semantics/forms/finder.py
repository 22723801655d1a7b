"""The forms of a rule set's ComplexPatterns, found on demand and cached."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import msgpack
from msgspec.structs import replace

from patsel.cache import Cache, digest
from patsel.cxx.definitions import Definition
from patsel.cxx.dependencies import exact_digest
from patsel.cxx.environment import Environment
from patsel.rules.guards import Guards, machine_ir
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import subtrees, walk
from patsel.semantics.backend import Backend
from patsel.semantics.forms.machine_signatures import MachineSignatures
from patsel.semantics.forms.model import (
    ALL_TYPES_UP_TO,
    MAX_STEPS,
    OTHER_USER,
    PREVIEW_STEPS,
    Exploration,
    Form,
    decode,
    encode,
)
from patsel.semantics.forms.signatures import Signatures
from patsel.semantics.lowering import Lowering
from patsel.semantics.pointers import pointer_types
from patsel.terms import Op, Term

if TYPE_CHECKING:
    from patsel.semantics.forms.explore import Explorer


def uses_of(rules: RuleSet, among: Container[int] | None = None) -> dict[str, dict[str, list[Entry]]]:
    """For each ComplexPattern that rules use: by matched type, the entries that do, of the rules `among`."""
    found: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    pointers = pointer_types(rules)
    for entry in (*rules.entries, *rules.repeats):
        own = [entry.word] if entry.word else pointers
        for tree in subtrees(entry.source) if among is None or entry.rule in among else ():
            if tree.kind is Kind.COMPLEX and tree.types:
                for type in own if tree.types[0] == "iPTR" else tree.types[:1]:
                    found[tree.op][type].append(entry)
    return {name: dict(sorted(types.items())) for name, types in sorted(found.items())}


class FormFinder:
    def __init__(
        self,
        rules: RuleSet,
        backend: Backend,
        environment: Environment,
        cache: Cache,
        types: Callable[[str], Sequence[str]],
        uses: Callable[[], Mapping[str, Mapping[str, list[Entry]]]],
        lowering: Lowering,
    ) -> None:
        """`types` lists those that each ComplexPattern matches."""
        self._rules = rules
        self._backend = backend
        self._environment = environment
        self._cache = cache
        self.types = types
        self._uses = uses
        self._lowering = lowering
        self._explored = functools.cache(self._explore)
        self.users = functools.cache(self._users)
        self.on = functools.cache(self._on)

    def _users(self, name: str) -> list[tuple[str, int]]:
        """The accesses that have the pattern as an operand in machine IR, and `OTHER_USER` if it has one."""
        if not self._rules.is_global_isel:
            return [OTHER_USER] * self._gets_other_node(name)
        found: set[tuple[str, int]] = set()
        for user in self._users_of_any:
            for index in (
                n for n, each in enumerate(user.operands) if (each.kind, each.op) == (Kind.COMPLEX, name)
            ):
                operator = self._rules.operators[user.op]
                if "SDNPHasChain" not in operator.properties:
                    found.add(OTHER_USER)
                elif "::" in operator.opcode:
                    found.add((operator.opcode, operator.results + index))
                else:  # An intrinsic's number comes after its results.
                    found.add(("ISD::INTRINSIC_W_CHAIN", operator.results + 1 + index))
        return sorted(found) or [OTHER_USER]

    def _gets_other_node(self, name: str) -> bool:
        """Whether SelectionDAG may pass the function a root or a parent that isn't the operand's access."""
        rules, wanted = self._rules, self._rules.complex_patterns[name].properties
        if wanted.isdisjoint(("SDNPWantRoot", "SDNPWantParent")):
            return False
        for source in {entry.source for each in self._uses().get(name, {}).values() for entry in each}:
            trees = dict(walk(source))
            for path in (
                path for path, tree in trees.items() if (tree.kind, tree.op) == (Kind.COMPLEX, name)
            ):
                operator = rules.operators.get(trees[path[:-1]].op)
                is_access = operator and "SDNPMemOperand" in operator.properties
                if not is_access or ("SDNPWantRoot" in wanted and len(path) > 1):
                    return True
        return False

    @functools.cached_property
    def _users_of_any(self) -> set[Tree]:
        trees = subtrees(*{entry.source for entry in self._rules.entries})
        return {tree for tree in trees if any(each.kind is Kind.COMPLEX for each in tree.operands)}

    def generic_opcodes(self, name: str) -> list[tuple[str, Sequence[str]]]:
        """The nodes that the generic opcodes in a pattern's C++ stand for."""
        table = own.opcodes if (own := machine_ir(self._rules)) else {}
        words = {word for each in self.reach(name) for word in each.words} if table else set()
        return sorted((node, generics) for node, generics in table.items() if not words.isdisjoint(generics))

    def reach(self, name: str) -> list[Definition]:
        """All the C++ that a ComplexPattern may use."""
        dependencies = self._backend.dependencies
        return dependencies.reach(dependencies.named(self._rules.complex_patterns[name].function_name))

    @functools.cached_property
    def _signatures(self) -> Signatures:
        return (MachineSignatures if self._rules.is_global_isel else Signatures)(self._rules, self._lowering)

    @functools.cached_property
    def _explorer(self) -> "Explorer":
        from patsel.semantics.forms.assemble import Assembler
        from patsel.semantics.forms.explore import Explorer  # It imports the solver, which is slow.

        context = Guards(self._rules, self._environment).context
        return Explorer(context, self._signatures, Assembler(self._rules, self._signatures))

    @functools.cached_property
    def records_digest(self) -> str:
        """A digest of what an exploration reads from the records, other than instructions and features."""
        rules, signatures = self._rules, self._signatures
        nodes = [each for each in signatures.operators.values() if each.opcode.startswith("ISD::")]
        loose = {key: types for key, types in signatures.loose_types.items() if key.startswith("ISD::")}
        generic = (own.banks, own.has_float_types) if (own := machine_ir(rules)) else None
        read = signatures.types, nodes, loose, rules.subregisters, pointer_types(rules), generic
        return digest(msgpack.encode(read, order="deterministic"))

    @functools.cached_property
    def _classes_digest(self) -> str:
        return digest(msgpack.encode(self._rules.register_classes, order="deterministic"))

    def explore(self, name: str, largest: int | None = None) -> Exploration:
        """The forms up to the size `largest`, or as many as the search's limit allows."""
        return self._explored(name, largest, MAX_STEPS)

    def preview(self, name: str) -> Exploration:
        """A short search, which is enough to refute most wrong edits."""
        return self._explored(name, None, PREVIEW_STEPS)

    def for_matchers(self, name: str) -> Exploration:
        found = self.explore(name, ALL_TYPES_UP_TO)
        if not found.forms and found.bound is not None:  # Its smallest form is larger.
            found = self.explore(name, ALL_TYPES_UP_TO + 1)
        return replace(found, forms=tuple(map(self._widened, found.forms)))

    def _explore(self, name: str, largest: int | None, steps: int) -> Exploration:
        rules, pattern, types, reach = (
            self._rules,
            self._rules.complex_patterns[name],
            self.types(name),
            self.reach(name),
        )
        words = {word for each in reach for word in each.words}
        own = [each for key, each in self._signatures.operators.items() if key.rpartition("::")[2] in words]
        named = (
            [(key, rules.instructions[key].outputs) for key in sorted(words & rules.instructions.keys())],
            self.generic_opcodes(name),
            self._classes_digest,
            [(each.opcode, each.operands, each.constraints) for each in own],
            [sorted(self._signatures.selected_types.get(each.opcode, ())) for each in own],
        )
        key = digest(
            "forms",
            repr((pattern.executed, pattern.outputs, types, self.users(name), largest, steps, named)),
            exact_digest(reach),
            self.records_digest,
            *sorted(self._environment.answered),
            repr((sorted(self._environment.users_guards), self._environment.unread)),
        )
        if stored := self._cache.get(key):
            return decode(stored)
        found = self._explorer.explore(pattern, types, self.users(name), largest, steps=steps)
        if reach:  # Otherwise it holds the record's place.
            with contextlib.suppress(UnicodeEncodeError):  # A file's name isn't valid UTF-8.
                self._cache.put(key, encode(found))
        return found

    def _widened(self, form: Form) -> Form:
        """For a matcher, a narrow immediate that is cut from an unsigned value that fits stays unsigned.

        LLVM sign-extends it, and its encoder cuts it again. A matcher's user sees the number itself.
        """

        def widened(term: Term) -> Term:
            if not (1 < term.width < 32 and term.op is Op.EXTRACT and not term.value):
                return term
            # A constant's fact has 64 bits whatever its type, and a guard on an i32 tests only 32.
            is_cut = self.is_satisfiable(form.guard & term.args[0].zext(32).uge(1 << term.width))
            return term if is_cut else term.zext(32)

        return replace(form, immediates=tuple(map(widened, form.immediates)))

    def _on(self, name: str, seen: Tree) -> Exploration:
        """What the C++ does with the one DAG that a form has `seen`, which may come from other C++."""
        known = self._signatures.numbers.keys() >= {tree.types[0] for tree in subtrees(seen)}
        numbers = self._signatures.numbers
        types = [each for each in self.types(name) if known and numbers[each] == numbers[seen.types[0]]]
        return self._explorer.explore(self._rules.complex_patterns[name], types, self.users(name), seen=seen)

    def is_satisfiable(self, term: Term) -> bool:
        return self._explorer.feasibility.closely(term)
