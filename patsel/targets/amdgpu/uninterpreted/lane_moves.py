"""The results of cross-lane operations in a `Wave`. Only counterexamples use them, and no proof does."""

from collections.abc import Callable

from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.uninterpreted.refutation import Operands, Wave
from patsel.terms import FALSE, TRUE, Term, concat, const, ite


def first_lane(wave: Wave, o: Operands) -> Term:
    exec_mask = lanes.exec_mask(wave.context)
    return wave.value(o["src0"], ((exec_mask & -exec_mask) - 1).popcount().zext(wave.own.width))


def read_lane(wave: Wave, o: Operands) -> Term:
    return wave.value(o["src0"], o["src1"].zext(wave.own.width))


def write_lane(wave: Wave, o: Operands) -> Term:
    return ite(o["src1"].zext(wave.own.width).eq(wave.own), o["src0"], o["vdst_in"])


def other_half(wave: Wave, o: Operands) -> Term:
    wave.only_if(TRUE if wave.own.width == 6 else FALSE)  # The result in a wave of 32 isn't documented.
    return wave.value(o["src0"], wave.own ^ 32)


def _fetched(wave: Wave, value: Term, lane: Term, from_idle: Term, otherwise: Term) -> Term:
    return ite(from_idle | wave.is_running(lane), wave.value(value, lane), otherwise)


def _picked(table: Term, index: Term, width: int) -> Term:
    return table.lshr(index.zext(table.width) * width).zext(width)


def _within(own: Term, low: Term) -> Term:
    """The lane with these low bits in the modelled lane's group."""
    return concat(own.extract(low.width, own.width - low.width), low)


def in_row(crosses: bool, wave: Wave, o: Operands) -> Term:
    """`V_PERMLANE16`. An inactive lane gives its value if op_sel[0], else 0 if op_sel[1], else `vdst_in`."""
    low = _picked(concat(o["src2"], o["src1"]), wave.own.zext(4), 4) if "src2" in o else o["src1"].zext(4)
    lane = _within(wave.own ^ 16 * crosses, low)
    return _fetched(wave, o["src0"], lane, o["op_sel 0"], ite(o["op_sel 1"], const(0, 32), o["vdst_in"]))


def in_eight(wave: Wave, o: Operands) -> Term:
    lane = _within(wave.own, _picked(o["dpp8"], wave.own.zext(3), 3))
    return _fetched(wave, o["src0"], lane, o["fi"].ne(0), const(0, 32))


def _dpp_routes(own: Term, control: Term) -> list[tuple[Term, Term, Term]]:
    """For each kind of `dpp_ctrl`: when it applies, the lane that is read, and whether there is one."""
    column, count, kind = own.zext(4), control.zext(4), control.extract(4, 5)
    shifts = count.ne(0)
    return [
        (control.ult(0x100), _within(own, _picked(control, own.zext(2), 2)), TRUE),
        (kind.eq(0x10) & shifts, _within(own, column + count), count.ule(~column)),
        (kind.eq(0x11) & shifts, _within(own, column - count), count.ule(column)),
        (kind.eq(0x12) & shifts, _within(own, column - count), TRUE),
        (control.eq(0x130), own + 1, own.ne(-1)),
        (control.eq(0x134), own + 1, TRUE),
        (control.eq(0x138), own - 1, own.ne(0)),
        (control.eq(0x13C), own - 1, TRUE),
        (control.eq(0x140), own ^ 15, TRUE),
        (control.eq(0x141), own ^ 7, TRUE),
        (control.eq(0x142) & own.ugt(15), (own & ~15) - 1, TRUE),
        (control.eq(0x143) & own.ugt(31), own.like(31), TRUE),
        (kind.eq(0x15), _within(own, count), TRUE),
        (kind.eq(0x16), _within(own, column ^ count), TRUE),
    ]


def dpp(wave: Wave, o: Operands) -> Term:
    """A lane that is masked off keeps its old value. So does one with no source, unless `bound_ctrl`."""
    own, known, exists = wave.own, FALSE, FALSE
    lane = own
    for applies, source, in_range in _dpp_routes(own, o["dpp_ctrl"]):
        known, lane, exists = known | applies, ite(applies, source, lane), ite(applies, in_range, exists)
    wave.only_if(known)
    enabled = _picked(o["row_mask"], own.lshr(4), 1) & _picked(o["bank_mask"], own.extract(2, 2), 1)
    missing = ite(o["bound_ctrl"], const(0, 32), o["old"])
    return ite(enabled, ite(exists, _fetched(wave, o["src0"], lane, FALSE, missing), missing), o["old"])


def inactive(wave: Wave, o: Operands) -> Term:
    return ite(wave.context.shared_input("the lane is idle outside whole-wave mode", 1), o["src1"], o["src0"])


def reduced(combine: Callable[[Term, Term], Term], wave: Wave, o: Operands) -> Term:
    """A reduction over a wave in which only the modelled lane and its neighbour are active."""
    own, exec_mask = wave.own, lanes.exec_mask(wave.context)
    wave.only_if(exec_mask.eq(exec_mask.like(3) << (own & ~1).zext(exec_mask.width)))
    return combine(o["src"], wave.value(o["src"], own ^ 1))
