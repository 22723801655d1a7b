"""Waits, messages, barriers, fences, hardware registers, hints and exports."""

from patsel.semantics.context import ProofContext
from patsel.targets.amdgpu.uninterpreted.operand_specs import M0, OperandSpec, field, register
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted
from patsel.targets.amdgpu.uninterpreted.refutation import Operands
from patsel.terms import const, ite

_SIMM16 = field("simm16", 16)
_WAITS = "waitcnt|wait_(load|store|sample|bvh|exp|ds|km|async|tensor)cnt|barrier_wait|wait_event"
_HINTS = "nop|sethalt|sleep|monitor_sleep|setprio(_inc_wg)?|(in|de)cperflevel|ttracedata_imm"

_EXPORTED = [field("tgt", 6), field("en", 4), *(register(f"src{index}", width=32) for index in range(4))]
_DONE = OperandSpec(
    "done", lambda reader: const(reader.run.instruction.name.endswith("_DONE"), 1), 1, "immediate"
)
_VALID, _COMPRESSED = field("vm", 1), field("compr", 1)._replace(role="zero")


def _enabled(_: ProofContext, operands: Operands) -> Operands:
    """Only the channels that `en` names are exported."""
    return {f"src{n}": ite(operands["en"].bit(n), operands[f"src{n}"], 0) for n in range(4)}


def _bit_field(_: ProofContext, operands: Operands) -> Operands:
    """The top of `simm16` says how many bits are written, less one."""
    unwritten = const(-2, 32) << operands["simm16"].extract(11, 5).zext(32)
    return {"sdst": operands["sdst"] & ~unwritten}


OPERATIONS = {
    f"s_({_WAITS}|{_HINTS}|getreg)|wait_asyncmark": Uninterpreted([_SIMM16]),
    "s_setreg": Uninterpreted([_SIMM16, register("sdst", width=32)], masked=_bit_field),
    "s_sendmsg(halt)?": Uninterpreted([_SIMM16, M0]),
    "s_sendmsg_rtn": Uninterpreted([field("src0", 8)]),
    "s_ttracedata": Uninterpreted([M0]),
    "s_barrier_signal": Uninterpreted([field("src0", 32)]),
    "s_sleep_var": Uninterpreted([register("src0", width=32)]),
    "s_(barrier|memtime|memrealtime|get_waveid_in_workgroup|dcache_(inv|wb)(_vol)?)": Uninterpreted([]),
    "buffer_wbinvl1(_sc|_vol)?|wave_barrier|asyncmark": Uninterpreted([]),
    "atomic_fence": Uninterpreted([field("ordering", 32), field("scope", 32)]),
    "sched_barrier|iglp_opt": Uninterpreted([field("mask", 32)]),
    "sched_group_barrier": Uninterpreted([field(name, 32) for name in ("mask", "size", "syncid")]),
    "exp": Uninterpreted([*_EXPORTED, _DONE, _VALID, _COMPRESSED], masked=_enabled),
    "exp_row": Uninterpreted(
        [*_EXPORTED, _DONE, M0, _VALID._replace(role="zero"), _COMPRESSED], masked=_enabled
    ),
}

INSTRUCTIONS = {
    "(S_[GS]ETREG|S_SENDMSG_RTN)_B(32|64)": r"\1",
    "(S_BARRIER_SIGNAL)_IMM": r"\1",
    "(EXP|EXP_ROW)(_DONE)?": r"\1",
    r"(S_\w+|BUFFER_WBINVL1\w*|\w+_BARRIER|ATOMIC_FENCE|IGLP_OPT|(?:WAIT_)?ASYNCMARK)": r"\1",
}
