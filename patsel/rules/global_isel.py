"""The rules as GlobalISel has them: the entries that it imports, with its own C++.

The result is an ordinary `RuleSet` with the same `rules`, so it is proved and compared as any other is.
"""

import functools
import re

from msgspec.structs import replace

from patsel.cxx.definitions import words_in
from patsel.cxx.lexical import without_comments
from patsel.rules import access_fields
from patsel.rules.model import Entry, GlobalISel, Guard, Kind, RuleSet, Tree
from patsel.rules.walk import walk

SELECTION_DAG, GLOBAL_ISEL = "SelectionDAG", "GlobalISel"

_SPLATS = ("immAllOnesV", "immAllZerosV")
_OPERANDS = ("timm", "bb")  # Nodes in a DAG, and plain operands in machine IR.
_RENDERED = (*_OPERANDS, "imm", "fpimm", "tframeindex", "blockaddress")
_USES = ("HasOneUse", "HasNoUse")
# Of one fragment's fields, GlobalISel tests only the first group that is set.
_FIELD_GROUPS = (
    ("AddressSpaces",),
    ("MinAlignment",),
    ("IsNonExtLoad",),
    ("IsAnyExtLoad",),
    ("IsTruncStore", "MemoryVT"),
    ("IsSignExtLoad",),
    ("IsZeroExtLoad",),
    ("MemoryVT",),
    ("IsUnindexed",),
    *((name,) for name in access_fields.ORDERINGS),
)
_IN_THE_OPCODE = ("IsSignExtLoad", "IsZeroExtLoad")
_FULL_SIZES = {"IsNonExtLoad": 1, "IsTruncStore": 0}  # Where these aren't tested, `OPEN_SIZE` is assumed.
_SIZES = ("IsNonExtLoad", "IsAnyExtLoad", "IsTruncStore", "MemoryVT")
OPEN_SIZE = (
    "under GlobalISel, an earlier rule takes each narrower access: it tests a fragment's address spaces and"
    " not its size (GlobalISelEmitter::addBuiltinPredicates)"
)
_CONDITION_CODES = {"ORD": "O", "UNO": "UO"}


def for_global_isel(rules: RuleSet) -> RuleSet | None:
    if (own := rules.global_isel) is None:
        return None
    importer, ignored = _Importer(rules, own), set(own.ignored)

    def imported(entries: list[Entry]) -> list[Entry]:
        return [each for entry in entries if entry.rule not in ignored and (each := importer.entry(entry))]

    patterns = rules.complex_patterns
    return replace(
        rules,
        entries=sorted(imported([*rules.entries, *own.entries]), key=lambda entry: entry.rank),
        repeats=imported(rules.repeats),
        guards=rules.guards | importer.guards,
        transforms=rules.transforms | own.renderers,
        complex_patterns={
            name: replace(each, matcher=own.matchers.get(name, "")) for name, each in patterns.items()
        },
        alternatives={},
        dropped=[],
        selector=own.selector,
        is_global_isel=True,
    )


def with_edited_code(old: RuleSet, new: RuleSet) -> set[int]:
    """The rules whose guards or renderers for GlobalISel were edited. A rule's id doesn't cover these."""
    if not new.is_global_isel or old == new:
        return set()
    before, after = _code(old), _code(new)
    retyped = (name for name, code in after.items() if before.get(name, code) != code)
    edited = {name for name in retyped if _words(before[name]) != _words(after[name])}
    return {
        entry.rule
        for entry in ((*new.entries, *new.repeats) if edited else ())
        for root in (entry.source, entry.result)
        for _, tree in walk(root)
        if not edited.isdisjoint((tree.op, *(call.name for call in tree.guards)))
    }


def _code(rules: RuleSet) -> dict[str, str]:
    texts = {name: each.code for name, each in rules.guards.items()}
    return texts | {name: each.code for name, each in rules.transforms.items()}


def _words(code: str) -> list[str]:
    return words_in(without_comments(code.encode(errors="replace")))


def leaves_size_open(rules: RuleSet, entry: Entry) -> bool:
    """Whether a load or a store has a size that GlobalISel doesn't test. The proof takes it as given."""
    accesses = (tree for _, tree in walk(entry.source) if tree.guards and _moves_memory(rules, tree))
    for fields in ([dict(rules.guards[call.name].fields) for call in tree.guards] for tree in accesses):
        sized = [each for each in fields if not each.keys().isdisjoint(_SIZES)]
        if sized and all(each.get("AddressSpaces") or each.get("MinAlignment") for each in sized):
            return True
    return False


def _moves_memory(rules: RuleSet, tree: Tree) -> bool:
    return tree.kind is Kind.NODE and rules.operators[tree.op].opcode.endswith(("LOAD", "STORE"))


def _implies_size(rules: RuleSet, tree: Tree, guard: Guard) -> bool:
    """Whether the guard's `MemoryVT` needs no test: a target's opcode or an atomic update's type gives it."""
    if tree.kind is Kind.NODE and not rules.operators[tree.op].opcode.startswith("ISD::"):
        return True
    return not _moves_memory(rules, tree) and dict(guard.fields).get("MemoryVT") in tree.types


def _tested_fields(guard: Guard, is_sized: bool) -> dict[str, int | str | tuple[int, ...]]:
    fields = dict(guard.fields)

    def is_set(name: str) -> bool:
        return name in fields and (bool(fields[name]) or name.endswith(("TruncStore", "OrStronger")))

    tested = next((group for group in _FIELD_GROUPS if is_set(group[0])), ())
    if tested and fields.get(tested[0]) == 0:
        tested = tested[:1]
    implied = [name for name, value in _FULL_SIZES.items() if fields.get(name) == value]
    implied += ["MemoryVT"] * is_sized
    kept = (*access_fields.KINDS, *tested, *_IN_THE_OPCODE, *implied) if tested else ()
    found = {name: value for name, value in fields.items() if name in (*kept, *_USES)}
    # A size is tested in bytes.
    return found | {"MemoryVT": "i8"} if found.get("MemoryVT") == "i1" else found


class _Importer:
    """Follows `llvm-tblgen -gen-global-isel`. Where in doubt it imports, which only adds a proof."""

    def __init__(self, rules: RuleSet, own: GlobalISel) -> None:
        self._rules, self._own = rules, own
        self.guards: dict[str, Guard] = {}
        self._guard = functools.cache(self._imports_guard)
        self._source = functools.cache(lambda tree: self._imported(tree) if self._is_matched(tree) else None)
        self._has_type = functools.cache(self._imports_type)
        self._is_rendered = functools.cache(self._imports_result)
        self._codes = {code: [*map(_condition_code, pair)] for code, pair in own.compares.items()}

    def entry(self, entry: Entry) -> Entry | None:
        root = entry.source
        if root.kind not in (Kind.NODE, Kind.INT) or root.op in (*_OPERANDS, *_SPLATS):
            return None
        if entry.result_registers or (source := self._source(root)) is None or not self._renders(entry):
            return None
        return entry if source == root else replace(entry, source=source)

    def _imported(self, tree: Tree) -> Tree | None:
        if tree.kind is Kind.COMPLEX:
            return tree
        if tree.op == "timm":  # Only the code of an `ImmLeaf` is run on one.
            tested = tuple(call for call in tree.guards if self._rules.guards[call.name].immediate_code)
            return tree if tested == tree.guards else replace(tree, guards=tested)
        operands = tuple([found for each in tree.operands if (found := self._operand(tree, each))])
        if len(operands) < len(tree.operands):
            return None
        return tree if operands == tree.operands else replace(tree, operands=operands)

    def _operand(self, user: Tree, tree: Tree) -> Tree | None:
        if tree.kind is Kind.SYMBOL and tree.op in self._codes:
            is_float = self._rules.types[user.operands[0].types[0]].kind == "float"
            code = self._codes[tree.op][is_float] if user.op in self._compares else ""
            return None if not code else tree if code == tree.op else replace(tree, op=code)
        if tree.types == ("iPTR",) and not self._takes_pointers(user):
            return None
        return self._source(tree) if len(tree.types) == 1 else None

    def _takes_pointers(self, user: Tree) -> bool:
        """An index has the type of a pointer too, and machine IR has no type for that."""
        return not self._rules.operators[user.op].opcode.endswith(("VECTOR_ELT", "SUBVECTOR"))

    @functools.cached_property
    def _compares(self) -> set[str]:
        return {node for node, opcodes in self._own.opcodes.items() if {"G_ICMP", "G_FCMP"} & {*opcodes}}

    def _is_matched(self, tree: Tree) -> bool:
        if tree.kind is Kind.SYMBOL or tree.op == "bb":
            return True
        if not (tree.op == "timm" or all(map(self._has_type, tree.types))):
            return False
        if tree.kind is Kind.COMPLEX:
            return tree.op in self._own.matchers
        is_leaf = tree.kind is not Kind.NODE or tree.op in _SPLATS
        if not (is_leaf or tree.op in self._own.opcodes or tree.op == "timm" or tree.op.startswith("int_")):
            return False
        if tree.op == "timm" or not tree.guards:
            return True
        guards = (self._rules.guards[call.name] for call in tree.guards)
        return all(self._guard(each.name, is_leaf, _implies_size(self._rules, tree, each)) for each in guards)

    def _imports_type(self, name: str) -> bool:
        type = self._rules.types[name]
        if "bf16" in (name, type.element):
            return self._own.has_float_types
        return type.kind != "other" or name == "iPTR" or bool(re.fullmatch(r"p\d+", name))

    def _imports_guard(self, name: str, on_leaf: bool, is_sized: bool) -> bool:
        """Also notes what GlobalISel tests for it. That may be less than SelectionDAG does, or nothing."""
        guard, own = self._rules.guards[name], self._own.guards.get(name)
        if guard.immediate_code:
            self.guards[name] = replace(guard, fields=())
            return not on_leaf
        fields = _tested_fields(guard, is_sized)
        # A guard that several nodes use keeps only the fields that are tested at all of them.
        tested = tuple((key, fields[key]) for key, _ in self.guards.get(name, guard).fields if key in fields)
        self.guards[name] = replace(own or replace(guard, code=""), fields=tested)
        wanted = "MachineOperand" if on_leaf else "MachineInstr"
        return (own is not None and own.node_class == wanted) or (bool(fields) and not on_leaf)

    def _renders(self, entry: Entry) -> bool:
        result = entry.result
        if result.kind is not Kind.INSTRUCTION:
            return result.kind is Kind.VALUE and result.op in self._rules.register_classes
        return result.op != "COPY" and self._is_rendered(result)  # A plain copy has no class.

    def _imports_result(self, tree: Tree) -> bool:
        if tree.kind is Kind.TRANSFORM:
            if tree.op not in self._own.renderers or tree.operands[0].kind is not Kind.VALUE:
                return False
        elif tree.op == "EXTRACT_SUBREG" and tree.operands[0].kind is Kind.VALUE:
            if not (given := tree.operands[0].op) or given in self._rules.types:  # It must be given a class.
                return False
        elif tree.kind is Kind.VALUE and tree.op in self._rules.operators and tree.op not in _RENDERED:
            return False
        return all(map(self._is_rendered, tree.operands))


def _condition_code(predicate: str) -> str:
    """The condition code with the meaning of a predicate such as `ICMP_SLT`, or ""."""
    kind, _, test = predicate.partition("_")
    test = test.removeprefix("S") if kind == "ICMP" else _CONDITION_CODES.get(test, test)
    return test and f"SET{test}"
