"""Which generic opcode an instruction has."""

import functools
from collections.abc import Sequence

from patsel.cxx import nodes
from patsel.cxx.environment import MachineIr
from patsel.cxx.facts import Ask, fact_term
from patsel.cxx.run import Run
from patsel.cxx.shapes import CONSTANTS, USER
from patsel.cxx.values import SDValue, Untranslatable, VReg
from patsel.terms import FALSE, TRUE, Term, any_of, const

# The nodes of a search that no SelectionDAG node describes. Each half of an unmerged value is one.
MERGE, CONCAT, RETYPE = "MIR::merge", "MIR::concat", "MIR::retype"
HALVES = ("MIR::low half", "MIR::high half")
_UNRECORDED = {
    "G_MERGE_VALUES": (MERGE,),
    "G_CONCAT_VECTORS": (CONCAT,),
    "G_UNMERGE_VALUES": HALVES,
    "G_PTRTOINT": (f"{RETYPE} to an integer",),
    "G_INTTOPTR": (f"{RETYPE} to a pointer",),
    "G_SHUFFLE_VECTOR": ("ISD::VECTOR_SHUFFLE",),
    "G_PTR_ADD": ("ISD::PTRADD",),
}
UNRECORDED = frozenset(
    opcode for each in _UNRECORDED.values() for opcode in each if opcode.startswith("MIR::")
)
_TARGETS_OWN = "MIR::an instruction of the target"


def machine_ir(run: Run) -> MachineIr:
    if run.context.machine_ir is None:
        raise Untranslatable("uses machine IR outside GlobalISel")
    return run.context.machine_ir


def has_property(value: SDValue, detail: str) -> Term:
    return fact_term(Ask.PROPERTY, nodes.path_of(value), detail)


def copy_name(register: VReg) -> str:
    """Each use of a value may have a copy of its own."""
    return f"copied for {list(nodes.path_of(register.value))}"


@functools.lru_cache(maxsize=1 << 14)
def is_copy(register: VReg) -> Term:
    shape = register.value.shape
    # What a pattern matches as a node is defined by that node's instruction.
    is_matched = not shape.dag and bool(shape.opcode or shape.constant)
    return FALSE if register.is_source or is_matched else has_property(register.value, copy_name(register))


def rule_out_further_copy(register: VReg) -> None:
    """For C++ that asks whether a copy's source is itself a copy, or a physical register."""
    shape = register.value.shape
    if not register.is_source or nodes.opcode(register.value) or shape.constant:
        return
    if not shape.dag:
        raise Untranslatable("asks what a copy is made from, other than a value that isn't copied")
    shape.dag.assume("a copy is of a virtual register that is no copy itself")


def tests_copy(register: VReg) -> Term:
    rule_out_further_copy(register)
    return is_copy(register)


def is_constant(value: SDValue, node_class: str) -> Term:
    """An integer's register may hold a `G_FCONSTANT`, and a float's a `G_CONSTANT`. No fact says that."""
    shape, holds = value.shape, nodes.is_a(value, node_class)
    is_open = not (shape.dag or shape.opcode or shape.constant)
    if holds is FALSE and is_open and shape.type and not shape.type.vector_length:
        raise Untranslatable(f"asks whether a `{shape.type.name}` is a constant of another type")
    return holds


def has_opcode(run: Run, register: VReg, generic: str) -> Term:
    if generic == "COPY":
        return tests_copy(register)
    return ~is_copy(register) & _is_node(run, register.value, generic)


def _is_node(run: Run, value: SDValue, generic: str) -> Term:
    shape, table = value.shape, machine_ir(run).opcodes
    if value.path == (USER,):
        return _is_user(run, value, generic)
    if generic == "G_CONSTANT":
        return is_constant(value, "ConstantSDNode")
    memo, key = run.context.environment.memo, ("nodes of", generic)
    if key not in memo:
        memo[key] = [node for node, generics in table.items() if generic in generics]
    if shape.dag:
        opcodes = _UNRECORDED.get(generic) or memo[key] or [f"MIR::{generic}"]
        for opcode in opcodes:
            if shape.dag.is_one_of(nodes.path_of(value), [opcode]):
                return _among(value, generic, table.get(opcode, ()))
        return FALSE
    if shape.opcode in table or shape.constant:
        return _among(value, generic, table[shape.opcode]) if shape.opcode in memo[key] else FALSE
    if shape.opcode or not memo[key]:
        return has_property(value, f"a {generic}")
    return any_of(nodes.has_opcode(value, each) & _among(value, generic, table[each]) for each in memo[key])


def _among(value: SDValue, generic: str, generics: Sequence[str]) -> Term:
    """A load or a compare has several opcodes, and which one it has isn't modelled."""
    return has_property(value, f"a {generic}") if len(generics) > 1 else TRUE


def _is_user(run: Run, user: SDValue, generic: str) -> Term:
    table = machine_ir(run).opcodes
    assert user.shape.dag
    found = user.shape.dag.classify_user(
        lambda node, _: table[node] if generic in table.get(node, ()) else ()
    )
    return _among(user, generic, found) if found else FALSE


def is_generic(register: VReg) -> Term:
    """Whether the opcode is one that every target has."""
    value = register.value
    if value.shape.dag:
        value.shape.dag.is_one_of(nodes.path_of(value), [_TARGETS_OWN])
    elif not (value.shape.opcode or value.shape.constant):
        return is_copy(register) | has_property(value, "a generic instruction")
    opcode = nodes.opcode(value)
    is_own = not (opcode in ("", *CONSTANTS, *UNRECORDED) or opcode.startswith("ISD::"))
    return is_copy(register) | const(not is_own, 1)
