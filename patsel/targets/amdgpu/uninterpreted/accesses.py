"""Accesses at a real address that do more than one lane's load or store, such as transposing loads."""

import re
from functools import partial

from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.context import ProofContext
from patsel.semantics.values import Value
from patsel.targets.amdgpu.memory import flat, policy, scaling, spaces
from patsel.targets.amdgpu.uninterpreted.operand_specs import M0, ModifierReader, OperandSpec, register
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted
from patsel.targets.amdgpu.uninterpreted.refutation import Operands
from patsel.terms import Term, const

_OFFSET_BITS, _POLICY_BITS = 24, 5
_BITS = re.compile(r"_b(\d+)(?![a-z\d])", re.IGNORECASE)


def size_of(name: str) -> int:
    """The bytes that a lane accesses, by an intrinsic's or an instruction's name. A prefetch names one."""
    return int(found[1]) // 8 if (found := _BITS.search(name)) else 1


def _address(reader: ModifierReader) -> Term:
    run = reader.run
    segment, size = (
        "FLAT" if run.instruction.name.startswith("FLAT_") else "GLOBAL",
        size_of(run.instruction.name),
    )
    address = sum(flat.address_parts(run, segment, size), const(0, 64))
    if segment == "FLAT":
        picked = flat.place(run, segment, size).memory
        reader.unknown_value |= picked.ne(spaces.flat_place(run.context, address).memory)
    return address


def _plain_address(reader: ModifierReader) -> Term:
    """The address of an access whose intrinsic leaves the cache policy to the compiler."""
    policy.check_plain(reader.run)
    if reader.run.instruction.may_store:
        policy.check_return(reader.run)
    return _address(reader)


def _policy(reader: ModifierReader) -> Term:
    bits = reader.run.field("cpol", 16) & ~scaling.known_bits(reader.run)
    reader.unknown_value |= bits.lshr(_POLICY_BITS).ne(0)
    return bits.zext(_POLICY_BITS)


def _local_address(reader: ModifierReader) -> Term:
    return reader.register("addr", 32) + reader.run.field("offset", 16).zext(32)


def _base(reader: ModifierReader) -> Term:
    return flat.address_parts(reader.run, "GLOBAL", size_of(reader.run.instruction.name))[0]


def _offset_added(_: ProofContext, operands: Operands) -> Operands:
    """A copy adds its offset to both addresses."""
    offset = operands["offset"]
    added = {key: operands[key] + offset.sext(operands[key].width) for key in ("address", "local address")}
    return {**added, "offset": offset.like(0)}


_ADDRESS = OperandSpec("address", _address, 64)
_PLAIN = OperandSpec("address", _plain_address, 64)
_LOCAL = OperandSpec("address", _local_address, 32)
_POLICY = OperandSpec(policy.POLICY, _policy, _POLICY_BITS, "immediate")
_COPY = (
    OperandSpec("address", _base, 64),
    register("vdst", "vdata", width=32)._replace(name="local address"),
    OperandSpec("offset", lambda reader: reader.run.field("offset", _OFFSET_BITS), _OFFSET_BITS, "signed"),
    _POLICY,
)
_MONITOR = Uninterpreted([_ADDRESS, _POLICY._replace(role="optional")])

OPERATIONS = {
    r"global_load_tr\d?_b\d+": Uninterpreted([_PLAIN]),
    r"ds_(load|read)_tr\d+_b\d+|ds_atomic_async_barrier_arrive_b64": Uninterpreted([_LOCAL]),
    "ds_atomic_barrier_arrive_rtn_b64": Uninterpreted([_LOCAL, register("data0", width=64)]),
    "global_atomic_ordered_add_b64": Uninterpreted([_PLAIN, register("vdata", width=64)]),
    r"(flat|global)_load_monitor_b\d+": _MONITOR,
    "(flat|global)_prefetch": Uninterpreted([_ADDRESS, _POLICY]),
    r"cluster_load_b\d+": Uninterpreted([_ADDRESS, _POLICY, M0]),
    r"global_(load_async_to|store_async_from)_lds_b\d+": Uninterpreted(_COPY, masked=_offset_added),
    r"cluster_load_async_to_lds_b\d+": Uninterpreted([*_COPY, M0], masked=_offset_added),
}

INSTRUCTIONS = {
    r"((?:FLAT|GLOBAL)_PREFETCH)_B8(_SADDR)?": r"\1",
    r"((?:FLAT|GLOBAL|CLUSTER)_\w+_B\d+)(_w32|_w64)?(_SADDR)?(_RTN)?": r"\1",
    r"DS_READ_(B\d+)_TR_B(\d+)": r"ds_read_tr\2_\1",
    r"(DS_(?:LOAD_TR|ATOMIC_)\w+)": r"\1",
}


def _monitored(segment: str, call: NodeCall) -> list[Value]:
    return _MONITOR.node(f"{segment}_load_monitor_b{call.type.bits}", call)


NODES: dict[str, NodeMeaning] = {
    f"AMDGPUISD::{segment.upper()}_LOAD_MONITOR": partial(_monitored, segment)
    for segment in ("flat", "global")
}


def access_size(opcode: str) -> int | None:
    """The size of one of these intrinsics' accesses, which its types don't always tell."""
    name = opcode.removeprefix("int_amdgcn_")
    return size_of(name) if any(re.fullmatch(pattern, name) for pattern in OPERATIONS) else None
