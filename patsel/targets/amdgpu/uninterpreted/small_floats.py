"""Conversions of 4-, 6- and 8-bit floats, stochastic rounding, and float dot products.

An intrinsic and its instruction share one function, of the operands in the intrinsic's order.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from patsel.semantics.arithmetic import joined, pieces
from patsel.semantics.context import ProofContext
from patsel.targets.amdgpu.floats import small_formats
from patsel.targets.amdgpu.floats.dots import dot
from patsel.targets.amdgpu.floats.graphics import inserted
from patsel.targets.amdgpu.floats.small_formats import FORMATS as SMALL
from patsel.targets.amdgpu.floats.small_formats import Small, native
from patsel.targets.amdgpu.uninterpreted.operand_specs import (
    OperandSpec,
    field,
    half,
    op_sel,
    pair,
    register,
    single,
)
from patsel.targets.amdgpu.uninterpreted.operation import Uninterpreted
from patsel.targets.amdgpu.uninterpreted.small_float_operands import (
    ADDEND,
    BYTE,
    E5M3,
    EIGHTS,
    HALF,
    NO_CLAMP,
    OLD,
    RESULT_BYTE,
    WORD,
)
from patsel.terms import FALSE, TRUE, Term, ite
from patsel.terms.floats import BF16, F32, FORMATS

_8, _6, _16 = ("fp8", "bf8"), ("fp6", "bf6"), ("f16", "bf16")
_WIDE = ("f32", *_16)


def _tag(index: int, apart: bool) -> str:
    return f", element {index}" if apart else ""


def _widened(name: str, to: str, count: int, context: ProofContext, **ins: Term) -> Term:
    """Widen the `part`th run of `count` elements of `value`. With `old`, insert the result at `place`."""
    scale = ins.get("scale")
    small = native(context, name) if scale is None else SMALL[name]
    runs = pieces(ins["value"], count * small.width)
    run = runs[0]
    for index, other in enumerate(runs[1:], 1):
        run = ite(ins["part"].eq(index), other, run)
    widen = partial(small_formats.widen, context, f=FORMATS[to], scale=scale)
    value = joined(
        [widen(small, a=a, tag=_tag(n, count > 2)) for n, a in enumerate(pieces(run, small.width))]
    )
    if (e5m3 := ins.get("e5m3", FALSE)) is not FALSE:
        value = ite(e5m3, widen(SMALL["e5m3"], a=run), value)
    return inserted(ins["old"], value, ins["place"]) if "old" in ins else value


def _narrowed(name: str, source: str, context: ProofContext, **ins: Term) -> Term:
    """Narrow the elements of `value`, interleaved with `second`'s. With `old`, insert them at `place`."""
    f, scale, seed = FORMATS[source], ins.get("scale"), ins.get("seed")
    small = native(context, name) if scale is None else SMALL[name]
    columns = zip(*(pieces(ins[key], f.width) for key in ("value", "second") if key in ins), strict=True)
    elements = [a for column in columns for a in column]
    apart = len(elements) > 2 or seed is not None  # Each element has random bits of its own.

    def narrowed(to: Small) -> Term:
        narrow = partial(small_formats.narrow, context, to, f, scale=scale, seed=seed)
        return joined([narrow(a, tag=_tag(n, apart)) for n, a in enumerate(elements)])

    value = narrowed(small)
    if (e5m3 := ins.get("e5m3", FALSE)) is not FALSE:
        value = ite(e5m3, narrowed(SMALL["e5m3"]), value)
    return inserted(ins["old"], value, ins["place"]) if "old" in ins else value


def _dot2(
    to: str, source: str, context: ProofContext, a: Term, b: Term, c: Term, clamp: Term = FALSE
) -> Term:
    pairs = [*zip(pieces(a, 16), pieces(b, 16), strict=True)]
    return dot(context, f"fdot2 of {source} into {to}", FORMATS[source], pairs, FORMATS[to], c, clamp)


def _dot4(names: tuple[str, str], context: ProofContext, a: Term, b: Term, c: Term) -> Term:
    xs, ys = (
        [small_formats.widen(context, SMALL[name], BF16, each) for each in pieces(bits, 8)]
        for name, bits in zip(names, (a, b), strict=True)
    )
    return dot(context, f"dot4 of {' and '.join(sorted(names))}", BF16, [*zip(xs, ys, strict=True)], F32, c)


def _pure(function: Callable[..., Term], **specs: OperandSpec) -> Uninterpreted:
    return Uninterpreted([spec._replace(name=key) for key, spec in specs.items()], function)


def _bits(index: int, width: int = 32) -> OperandSpec:
    return register(f"src{index}", width=width)


def _widenings() -> Iterator[tuple[str, Uninterpreted]]:
    for name in _8:
        one = partial(_widened, name, "f32", 1)
        formats = {"e5m3": E5M3} if name == "fp8" else {}
        yield f"cvt_f32_{name}", _pure(one, value=EIGHTS, part=BYTE, **formats)
        yield f"cvt_pk_f32_{name}", _pure(partial(_widened, name, "f32", 2), value=_bits(0), part=WORD)
        yield f"cvt_pk_f16_{name}", _pure(partial(_widened, name, "f16", 2), value=HALF)
        yield f"cvt_scalef32_f32_{name}", _pure(one, value=_bits(0), scale=single(1), part=op_sel(0, 1))
        one = partial(_widened, name, "f16", 1)
        yield f"cvt_f16_{name}", _pure(one, value=_bits(0), part=field("byte_sel", 2))
        yield (
            f"cvt_scalef32_f16_{name}",
            _pure(one, old=OLD, value=_bits(0), scale=single(1), part=op_sel(0, 1), place=op_sel(3)),
        )
    yield "cvt_f32_fp8_e5m3", _pure(partial(_widened, "fp8", "f32", 1, e5m3=TRUE), value=EIGHTS, part=BYTE)
    for name, to in product((*_8, "fp4"), _WIDE):
        two, part = partial(_widened, name, to, 2), op_sel(0) if name in _8 else op_sel(0, 1)
        yield f"cvt_scalef32_pk_{to}_{name}", _pure(two, value=_bits(0), scale=single(1), part=part)
    for name, to in product(_6, _WIDE):
        many = partial(_widened, name, to, 32)
        yield f"cvt_scalef32_pk32_{to}_{name}", _pure(many, value=_bits(0, 192), scale=single(1))


def _narrowings() -> Iterator[tuple[str, Uninterpreted]]:
    seed, two = _bits(1), {"value": single(0), "second": single(1)}
    into_half, into_byte = {"old": OLD, "place": op_sel(3)}, {"seed": seed, "old": OLD, "place": RESULT_BYTE}
    for name in _8:
        narrow, formats = partial(_narrowed, name, "f32"), {"e5m3": E5M3} if name == "fp8" else {}
        yield f"cvt_pk_{name}_f32", _pure(narrow, **two, **into_half, **formats)
        yield f"cvt_sr_{name}_f32", _pure(narrow, value=single(0), **into_byte, **formats)
        narrow = partial(_narrowed, name, "f16")
        yield f"cvt_pk_{name}_f16", _pure(narrow, value=_bits(0))
        yield f"cvt_sr_{name}_f16", _pure(narrow, value=half(0), **into_byte)
    narrow = partial(_narrowed, "fp8", "f32", e5m3=TRUE)
    yield "cvt_pk_fp8_f32_e5m3", _pure(narrow, **two, **into_half)
    yield "cvt_sr_fp8_f32_e5m3", _pure(narrow, value=single(0), **into_byte)
    for name in _16:
        narrow = partial(_narrowed, name, "f32")
        yield f"cvt_sr_pk_{name}_f32", _pure(narrow, **two, seed=_bits(2), clamp=NO_CLAMP)
        yield f"cvt_sr_{name}_f32", _pure(narrow, old=OLD, value=single(0), seed=seed, place=op_sel(3))
    for name, source in product((*_8, "fp4"), _WIDE):
        narrow, width = partial(_narrowed, name, source), FORMATS[source].width
        given = {**two, "scale": single(2)} if source == "f32" else {"value": _bits(0), "scale": single(1)}
        place = op_sel(3) if name in _8 else op_sel(2, 3)
        yield f"cvt_scalef32_pk_{name}_{source}", _pure(narrow, old=OLD, **given, place=place)
        value = _bits(0, 2 * width) if name == "fp4" else single(0) if source == "f32" else _bits(0, 16)
        yield (
            f"cvt_scalef32_sr_{'pk_' * (name == 'fp4')}{name}_{source}",
            _pure(narrow, old=OLD, value=value, seed=seed, scale=single(2), place=op_sel(2, 3)),
        )
    counts = [*product((*_8, "fp4"), [8]), *product(_6, (16, 32))]
    for (name, count), source in product(counts, _WIDE):
        narrow, value = partial(_narrowed, name, source), _bits(0, count * FORMATS[source].width)
        yield f"cvt_scalef32_pk{count}_{name}_{source}", _pure(narrow, value=value, scale=single(1))
        yield (
            f"cvt_scalef32_sr_pk{count}_{name}_{source}",
            _pure(narrow, value=value, seed=seed, scale=single(2)),
        )
    for name in _6:
        narrow = partial(_narrowed, name, "f32")
        yield (
            f"cvt_scalef32_2xpk16_{name}_f32",
            _pure(narrow, value=_bits(0, 512), second=_bits(1, 512), scale=single(2)),
        )


def _dots() -> Iterator[tuple[str, Uninterpreted]]:
    for name in _16:
        pairs = {"a": pair(0), "b": pair(1)}
        yield (
            f"fdot2_f32_{name}",
            _pure(partial(_dot2, "f32", name), **pairs, c=ADDEND, clamp=field("clamp", 1)),
        )
        yield f"fdot2_{name}_{name}", _pure(partial(_dot2, name, name), **pairs, c=half(2))
    for x, y in product(_8, _8):
        yield f"dot4_f32_{x}_{y}", _pure(partial(_dot4, (x, y)), a=_bits(0), b=_bits(1), c=single(2))


OPERATIONS = dict([*_widenings(), *_narrowings(), *_dots()])

VARIANTS = {
    **dict.fromkeys(("fdot2", "AMDGPUISD::FDOT2"), ("fdot2_f32_f16", OPERATIONS["fdot2_f32_f16"])),
    "fdot2c_f32_bf16": ("fdot2_f32_bf16", OPERATIONS["fdot2_f32_bf16"]),
}

INSTRUCTIONS = {
    r"V_(CVT_(?!SCALE_)\w+?|DOT4_F32_\w+?)(_OP_SEL|_gfx12|_gfx1250|_t16|_fake16|_sdwa)*": r"\1",
    r"V_DOT2C?_(\w+?)(_t16|_fake16)?": r"fdot2_\1",
}
