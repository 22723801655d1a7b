"""`Target`, with a part for each stage. The base class suits a target with only `Meaning<>` records."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from patsel.cache import Cache
from patsel.cxx import translate
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.facts import Translation
from patsel.dag.assembly import Assembly
from patsel.dag.machine_ir import MachineFunction
from patsel.dag.model import Dag, FloatMode
from patsel.diagnostics import InputError
from patsel.files import DISK, Disk
from patsel.rules.guards import Condition
from patsel.rules.left_out import left_out
from patsel.rules.model import Entry, Instruction, Kind, RuleSet
from patsel.rules.walk import walk
from patsel.semantics import identities, pseudo
from patsel.semantics.assembly_job import AssemblyJob, ReadLibrary
from patsel.semantics.atomics import AtomicNodes
from patsel.semantics.backend import Backend
from patsel.semantics.complex_lookup import ComplexModels
from patsel.semantics.context import Machine
from patsel.semantics.features import FeatureFields, getters
from patsel.semantics.gisel.opcode import GenericOpcode
from patsel.semantics.gisel.opcodes import OPCODES
from patsel.semantics.indexed_stores import decrementing, has_indexed_store
from patsel.semantics.interfaces import BuiltInMeanings, MemoryModel, RegisterModel
from patsel.semantics.interpreter import GENERIC
from patsel.semantics.ir import IrDialect
from patsel.semantics.legality import Legality
from patsel.semantics.lowering import Lowering
from patsel.semantics.selection import Selection
from patsel.semantics.values import Unsupported
from patsel.terms import TRUE, Term, variables

if TYPE_CHECKING:
    from patsel.dag.ir.target import IrTarget

# LLVM's back ends whose registers may hold these types as a wider float, so that a copy converts.
_WIDENED_FLOATS = {"PPC": {"f32"}, "X86": {"f32", "f64"}}


class Target:
    meanings = BuiltInMeanings()
    generic_opcodes: Mapping[str, GenericOpcode] = OPCODES
    dialect = IrDialect()
    lowering = Lowering()
    backend_file = "*ISelLowering.cpp"  # Beside rules, it marks them as LLVM's.
    # Predicates that a repair hint may propose: terms over `Ask.SUBTARGET` facts, by their description.
    mode_guards: Mapping[str, Term] = {}
    machine_guards: Mapping[str, Term] = {}
    built_in_facts: frozenset[str] = frozenset()  # The subtarget facts that its Python reads.

    def __init__(self, rules: RuleSet, cache: Cache | None = None, disk: Disk = DISK) -> None:
        """`disk` has the back end's C++."""
        self.rules = rules
        self.cache = cache or Cache(None)
        self.backend = Backend(rules, disk, self.backend_file, self.cache)
        self.memory = MemoryModel(rules, self._predicate)
        self.registers = RegisterModel(self.memory)
        self.instructions: Mapping[str, Instruction] = rules.instructions  # Also those that bridges build.

    def _predicate(self, code: str) -> Term | None:
        found = translate.predicate(SnippetContext(self.environment, {}, {}), code)
        return found.value if isinstance(found, Translation) and found.defined is TRUE else None

    @functools.cached_property
    def complex_models(self) -> ComplexModels:
        return ComplexModels(self, self.backend, self.cache, {})

    @functools.cached_property
    def machines(self) -> Sequence[Machine]:
        """The machines that rules are proved for. The default is one machine whose features are all open."""
        return [Machine()]

    def machines_of(self, processor: str) -> Sequence[Machine]:
        facts = self.selection.processors.get(processor)
        return [] if facts is None else [Machine(processor, facts, processor)]

    @functools.cached_property
    def environment(self) -> Environment:
        """What the C++ of guards and transforms may name."""
        return Environment(
            backend=self.backend.program,
            users_guards=self.rules.users_guards,
            unread=self.rules.unread_functions,
        )

    @functools.cached_property
    def processors(self) -> Mapping[str, Mapping[str, int]]:
        """For each processor, the subtarget facts that a matcher reads."""
        return self.facts_of(self.rules.processors)

    def facts_of(self, processors: Mapping[str, FeatureFields]) -> dict[str, dict[str, int]]:
        values = self.backend.fields_of(processors)
        return {name: {**facts, **values.get(name, {})} for name, facts in getters(processors).items()}

    @functools.cached_property
    def left_out(self) -> set[int]:
        """The rules that `verify` only counts, unless they are new or are asked for."""
        return left_out(self.rules)

    @functools.cached_property
    def selection(self) -> Selection:
        return Selection(
            environment=self.environment,
            processors=self.processors,
            default_processor=next(iter(self.processors), ""),
            alternatives=self.complex_models.alternatives,
        )

    @functools.cached_property
    def invariants(self) -> Mapping[Term, str]:
        """Each `SubtargetInvariant` that relates two facts or more, with what a proof then assumes."""
        found = (
            (self._predicate(code), f"`{name}` ensures `{code}`") for name, code in self.rules.invariants
        )
        return {term: words for term, words in found if term is not None and len(variables(term)) > 1}

    @functools.cached_property
    def atomic_nodes(self) -> AtomicNodes:
        return AtomicNodes(self.rules, self.backend, self._predicate)

    def reach_conditions(self, entry: Entry) -> Iterable[Condition]:
        """What a proof may assume, because earlier entries or passes take the DAGs that violate it."""
        return self.atomic_nodes.conditions(entry)

    def extension_of(self, opcode: str, stated: str) -> str:
        """How a node extends what it reads, where its pattern says `stated`."""
        if opcode == "ISD::ATOMIC_LOAD" and self.rules.extends_atomics:
            return stated  # The legalizer writes the back end's extension on the node.
        is_open = opcode.startswith("ISD::ATOMIC") and stated in ("none", "anyext")
        return (is_open and self.atomic_nodes.extension) or stated

    def check_supported(self, entry: Entry) -> None:
        """Raise `Unsupported` if the target's model can't soundly verify the entry."""
        identities.check_paired(self, entry)
        if has_indexed_store(self.rules, entry) and (function := decrementing(self.backend)):
            raise Unsupported("an indexed store", f"may subtract its offset, as `{function}` allows")
        for _, tree in walk(entry.result) if entry.word else ():
            if (part := self.rules.subregisters.get(tree.op)) and part.word not in ("", entry.word):
                raise Unsupported(tree.op, "has a known place only in the default hardware mode")
        if widened := _WIDENED_FLOATS.get(self.rules.target):
            types = {name for _, tree in walk(entry.source) for name in tree.types}
            made = (tree.op for _, tree in walk(entry.result) if tree.kind is Kind.INSTRUCTION)
            if (found := types & widened) and len(types) > 1 and pseudo.INSTRUCTIONS.keys() >= set(made):
                raise Unsupported(min(found), "may lie in its register in a wider format")

    def state(self, mode: FloatMode) -> Mapping[str, int]:
        """The machine's state when a DAG is evaluated: the values of shared inputs, by their labels."""
        return {}

    def implied_facts(self, dag: Dag) -> Mapping[str, int]:
        """The subtarget facts that must hold wherever this DAG is run, whatever selection took them to be."""
        return {}

    @property
    def ir(self) -> "IrTarget":
        """How LLVM's IR is read for it."""
        from patsel.dag.ir.target import IrTarget

        return IrTarget()

    @functools.cached_property
    def legality(self) -> Legality:
        return Legality(self.rules, self.backend)

    def asm_strings(self, read: ReadLibrary) -> Mapping[str, Mapping[str, str]]:
        """By instruction and processor, the `AsmString` to give an instruction whose record has none."""
        return {}

    def assemble(self, job: AssemblyJob, read: ReadLibrary) -> Assembly:
        raise InputError(f"patsel writes no assembly for {self.rules.target or 'this target'}")

    def machine_function(self, job: AssemblyJob, read: ReadLibrary, name: str | None) -> MachineFunction:
        raise InputError(f"patsel writes no machine IR for {self.rules.target or 'this target'}")


def check_records(target: Target) -> None:
    """Reject a `Meaning<>` of a node, copy, register or ComplexPattern whose meaning is built in."""
    for key, records in target.rules.meanings.items():
        head = records[0].head
        if head.kind is Kind.COMPLEX:
            known = target.rules.complex_patterns[key].function in target.complex_models.built_in
        elif head.kind is Kind.REGISTER:
            known = target.registers.is_built_in
        else:
            known = key in GENERIC or key in pseudo.INSTRUCTIONS or target.meanings.node(key) is not None
        if known and not records[0].implied:
            raise InputError(f"`{head.op}` has a meaning already, which a file can't change", records[0].span)
        if head.kind is Kind.COMPLEX:  # This reports the errors in its records even if no rule uses it.
            for record in records:
                target.complex_models.written_alternatives(key, record.head.types[0])
