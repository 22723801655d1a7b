"""Checks the body of a `Meaning<>`, and derives each memory access from the fragments around it."""

from collections.abc import Collection
from typing import NamedTuple

from patsel.diagnostics import InputError
from patsel.rules.access_fields import EXTENSIONS, ORDERINGS
from patsel.rules.model import Kind, RuleSet, Tree, ValueType
from patsel.rules.walk import walk

BRANCHES = frozenset({"ISD::BR", "ISD::BRCOND", "ISD::BRIND", "ISD::BR_CC"})
ACCESS_SIZE = "Patsel::ACCESS_SIZE"  # As in meanings/common.td.
_EFFECTS = frozenset({"SDNPMayLoad", "SDNPMayStore"})
# LLVM's generic fragments whose guards are C++. These test a flag of the node:
FLAGS = {"or_disjoint": "disjoint", "zext_nneg": "nneg", "ffloor_nnan": "nnan"}
# These only allow a compiler to fuse the node with another, which a meaning never is:
_FUSABLE = ("fadd_contract", "fsub_contract", "fmul_contract")
# These say nothing of what is accessed:
_PLAIN_ACCESSES = (
    "simple_load",
    "simple_store",
    "nontemporalload",
    "nontemporalstore",
    "unalignednontemporalstore",
)
_ALIGNED_ACCESSES = ("alignednontemporalload", "alignednontemporalstore")


class AccessSpec(NamedTuple):
    type: ValueType  # In memory.
    extension: str  # "anyext" for a store that truncates.
    space: int
    alignment: int  # In bytes. At any other address, the behaviour is undefined.
    ordering: str


def is_access(rules: RuleSet, tree: Tree) -> bool:
    if tree.kind is not Kind.NODE:
        return False
    operator = rules.operators[tree.op]
    return operator.opcode.startswith("ISD::") and "SDNPMemOperand" in operator.properties


def reads_access_size(rules: RuleSet, opcode: str) -> bool:
    """Whether a node's meaning depends on the size of its memory operand."""
    parts = (part for each in rules.meanings.get(opcode, ()) for _, part in walk(each.body))
    return any(part.kind is Kind.NODE and rules.operators[part.op].opcode == ACCESS_SIZE for part in parts)


def access_of(rules: RuleSet, tree: Tree) -> AccessSpec:
    """Return the one access that the node's fragments describe, or raise if they describe none or several."""
    stated: dict[str, object] = {}
    space, alignment = 0, 1

    def state(what: str, value: object) -> None:
        if stated.setdefault(what, value) != value:
            raise InputError(f"the fragments around `{tree.op}` disagree on its {what}")

    for guard in (rules.guards[call.name] for call in tree.guards):
        if (guard.code or guard.immediate_code) and guard.name not in _PLAIN_ACCESSES + _ALIGNED_ACCESSES:
            raise InputError(f"`{guard.name}` has a C++ guard, so it can't stand in a meaning")
        for field, value in guard.fields:
            match field, value:
                case "IsLoad" | "IsStore" | "IsAtomic" | "IsUnindexed", _:
                    pass
                case "MemoryVT", _:
                    state("type in memory", value)
                case "ScalarMemoryVT", _:
                    length = _moved(rules, tree).vector_length
                    state("type in memory", f"v{length}{value}" if length else value)
                case "IsTruncStore", _:
                    state("extension", "anyext" if value else "none")
                case "AddressSpaces", (int(space),):
                    state("address space", space)
                case "MinAlignment", int(least) if 0 < least <= 1 << 32 and least.bit_count() == 1:
                    alignment = max(alignment, least)
                case _, 1 if len(ORDERINGS.get(field, ())) == 1:
                    state("ordering", ORDERINGS[field][0])
                case _ if field in EXTENSIONS:
                    state("extension", EXTENSIONS[field])
                case _:
                    raise InputError(f"`{field}` of `{guard.name}` describes no single access")
    type, extension = _form(rules, tree, stated.get("type in memory"), stated.get("extension"))
    if any(call.name in _ALIGNED_ACCESSES for call in tree.guards):
        alignment = max(alignment, 1 << (type.bits // 8 - 1).bit_length())
    weakest = "monotonic" if "ATOMIC" in rules.operators[tree.op].opcode else "none"
    return AccessSpec(type, extension, space, alignment, str(stated.get("ordering", weakest)))


def _moved(rules: RuleSet, tree: Tree) -> ValueType:
    """The type of the value that is loaded or stored."""
    address_first = ("SDTCisPtrTy", (0,), "") in rules.operators[tree.op].constraints
    typed = [tree, *tree.operands[address_first:]]
    moved = next((rules.types[name] for each in typed for name in each.types), None)
    if moved is None:
        raise InputError(f"this `{tree.op}` neither loads nor stores a value")
    return moved


def _form(rules: RuleSet, tree: Tree, stored: object, extension: object) -> tuple[ValueType, str]:
    moved = _moved(rules, tree)
    if stored is None and extension != "none":
        raise InputError(f"this `{tree.op}` needs a fragment that gives its type in memory, as `load` does")
    type = rules.types.get(str(stored)) if stored else moved
    extension = extension or ("none" if type == moved else "anyext")
    if type is None or not (type == moved if extension == "none" else type.bits < moved.bits):
        raise InputError(f"this `{tree.op}` of {moved.name} can't have {stored} in memory")
    return type, str(extension)


def check_body(rules: RuleSet, head: Tree, body: Tree) -> None:
    _check_names(head, body)
    for _, tree in walk(body):
        if tree.kind is Kind.COMPLEX or (tree.kind is Kind.VALUE and not tree.names):
            message = (
                f"`{tree.op}` can't stand in a meaning, whose leaves are operands, registers and literals"
            )
            raise InputError(message)
        if tree.kind in (Kind.SET, Kind.OUTS, Kind.REGISTER) and head.kind in (Kind.REGISTER, Kind.COMPLEX):
            raise InputError(f"the meaning of `{head.op}` is one value, and can't use a register")
        for operand in () if tree.kind is Kind.OUTS else tree.operands:
            if not operand.types:
                raise InputError(f"`{operand.op}` has no result, so it can't be an operand")
        if is_access(rules, tree):
            access_of(rules, tree)
        elif others := [call.name for call in tree.guards if call.name not in (*FLAGS, *_FUSABLE)]:
            raise InputError(f"`{others[0]}` has a guard, so it can't stand in a meaning")
        is_select = tree.kind is Kind.NODE and rules.operators[tree.op].opcode == "ISD::SELECT"
        if is_select and any(_effects(rules, arm) for arm in tree.operands[1:]):
            raise InputError("an arm of a `select` in a meaning can't access memory")
    needed = _effects(rules, body)
    is_unchained = head.kind is Kind.NODE and "SDNPHasChain" not in rules.operators[head.op].properties
    if is_unchained and _has(rules, body, BRANCHES):
        raise InputError(f"this meaning branches, so `{head.op}` needs SDNPHasChain")
    if needed and head.kind is Kind.NODE:
        # Without these, a matcher would be free to move or to merge the node.
        if lacking := sorted({"SDNPHasChain", *needed} - rules.operators[head.op].properties):
            raise InputError(f"this meaning accesses memory, so `{head.op}` needs {' and '.join(lacking)}")
    elif needed and head.kind is not Kind.INSTRUCTION:
        raise InputError(f"the meaning of `{head.op}` can't access memory")


def definitions(tree: Tree) -> dict[str, Tree]:
    return {name: part for _, part in walk(tree) if part.operands for name in part.names}


def _check_names(head: Tree, body: Tree) -> None:
    """A name is an operand's, or a node's in the same or an earlier step. A fragment may repeat the node."""
    known: dict[str, Tree | None] = {name: None for each in head.operands for name in each.names}
    for step in body.operands if body.kind is Kind.OUTS else [body]:
        waiting = definitions(step)
        for _, tree in walk(step):
            for name in tree.names:
                if tree.operands and known.get(name, waiting[name]) != tree:
                    raise InputError(f"`${name}` names two nodes of this meaning")
                if name not in known and name not in waiting:
                    raise InputError(f"`${name}` is used before the node that it names")
        while waiting := {name: tree for name, tree in waiting.items() if name not in known}:
            ready = {name: tree for name, tree in waiting.items() if _used_names(tree) <= known.keys()}
            if not ready:
                raise InputError(f"`${min(waiting)}` names a node that needs its own value")
            known |= ready


def _used_names(tree: Tree) -> set[str]:
    return {name for _, part in walk(tree) if not part.operands for name in part.names}


def branching_opcodes(rules: RuleSet) -> set[str]:
    """The generic branches, and what has one in its meaning."""
    found, size = {*BRANCHES}, 0
    while size < (size := len(found)):
        found |= {
            key
            for key, records in rules.meanings.items()
            if any(_has(rules, each.body, found) for each in records)
        }
    return found


def _has(rules: RuleSet, tree: Tree, opcodes: Collection[str]) -> bool:
    return any(
        part.kind is Kind.NODE and rules.operators[part.op].opcode in opcodes for _, part in walk(tree)
    )


def _effects(rules: RuleSet, tree: Tree) -> set[str]:
    nodes = (rules.operators[part.op] for _, part in walk(tree) if part.kind is Kind.NODE)
    return {effect for operator in nodes for effect in operator.properties & _EFFECTS}
