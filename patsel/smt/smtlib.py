"""Terms as SMT-LIB, which both solvers read. A term of one bit is a `Bool`, and a float is its bits."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from patsel.smt.circuits import CIRCUITS
from patsel.terms import TRUE, Op, Term, postorder, var, variables
from patsel.terms.ieee import Format, Rounding
from patsel.terms.ops import FLOAT_OPS, FloatParams
from patsel.terms.term import intern

_ON_BOOLS = {Op.NOT: "not", Op.AND: "and", Op.OR: "or", Op.XOR: "xor", Op.EQ: "="}
_ON_VECTORS = {op: f"bv{op}" for op in Op} | {Op.CONCAT: "concat", Op.EQ: "="}
_ON_FLOATS = {
    Op.FADD: "fp.add",
    Op.FMUL: "fp.mul",
    Op.FDIV: "fp.div",
    Op.FMA: "fp.fma",
    Op.FSQRT: "fp.sqrt",
    Op.FINTEGRAL: "fp.roundToIntegral",
}
_MODES = {
    Rounding.ZERO: "RTZ",
    Rounding.EVEN: "RNE",
    Rounding.UP: "RTP",
    Rounding.DOWN: "RTN",
    Rounding.AWAY: "RNA",
}


class Script(NamedTuple):
    text: str  # Declarations and assertions.
    symbols: dict[Term, str]  # Of the free variables. Their own names may hold any character.


def script(
    root: Term, universal: Sequence[Term] = (), *, also: Term | None = None, is_standard: bool = True
) -> Script:
    """Asserts that the one-bit `root` is true for all of `universal`, and `also`, which has none of them.

    The standard has no function from a float to its bits, so there they are a variable with a constraint.
    Z3 has one, and is faster with it.
    """
    symbols = {each: f"v{n}" for n, each in enumerate(variables(root, TRUE if also is None else also))}
    bound = [f"{symbols[each]} {_sort(each.width)}" for each in universal if each in symbols]
    free = {each: symbol for each, symbol in symbols.items() if each not in universal}
    declared = [f"{symbol} {_sort(each.width)}" for each, symbol in free.items()]
    assertions: list[str] = []
    for term, quantified in [(root, bound)] if also is None else [(also, []), (root, bound)]:
        printer = _Printer(is_standard, f"f{len(assertions)}_")
        value = printer.bind(term, dict(symbols))
        (quantified or declared).extend(printer.float_bits)
        if printer.constraints:
            value = f"({'=>' if quantified else 'and'} (and true {' '.join(printer.constraints)}) {value})"
        body = printer.closed(value)
        if quantified:
            body = f"(forall ({' '.join(f'({each})' for each in quantified)})\n{body})"
        assertions.append(f"(assert\n{body})\n")
    return Script("".join([*(f"(declare-const {each})\n" for each in declared), *assertions]), free)


def _sort(width: int) -> str:
    return "Bool" if width == 1 else f"(_ BitVec {width})"


def _number(value: int, width: int) -> str:
    return ("false", "true")[value] if width == 1 else f"#b{value:0{width}b}"


@functools.lru_cache(maxsize=256)
def _circuit(op: Op, width: int, value: int, widths: tuple[int, ...]) -> tuple[Term, tuple[Term, ...]]:
    operands = tuple(var(f"<operand {n}>", each) for n, each in enumerate(widths))
    return CIRCUITS[op](intern(op, width, operands, value), *operands), operands


class _Printer:
    def __init__(self, is_standard: bool, prefix: str) -> None:
        self._is_standard, self._prefix = is_standard, prefix
        self._lets: list[str] = []
        self.float_bits: list[str] = []
        self.constraints: list[str] = []

    def closed(self, value: str) -> str:
        return f"{''.join(self._lets)}{value}{')' * len(self._lets)}"

    def _let(self, text: str) -> str:
        name = f"t{len(self._lets)}"
        self._lets.append(f"(let (({name} {text}))\n")
        return name

    def bind(self, root: Term, names: dict[Term, str]) -> str:
        """A name or a literal for the term. `names` has those of its variables."""
        for term in postorder([root]):
            if term.is_const:
                names[term] = _number(term.value, term.width)
            elif term.args:
                names[term] = self._applied(term, [names[arg] for arg in term.args])
        return names[root]

    def _applied(self, term: Term, args: list[str]) -> str:
        op, first = term.op, term.args[0]
        if op is Op.ITE:
            return self._let(f"(ite {' '.join(args)})")
        if first.width == 1 and op in _ON_BOOLS:
            return self._let(f"({_ON_BOOLS[op]} {' '.join(args)})")
        if op in CIRCUITS:
            body, operands = _circuit(op, term.width, term.value, tuple(arg.width for arg in term.args))
            return self.bind(body, dict(zip(operands, args, strict=True)))
        if first.width == 1 or term.args[-1].width == 1:
            args = [f"(ite {a} #b1 #b0)" if t.width == 1 else a for t, a in zip(term.args, args, strict=True)]
        if op in FLOAT_OPS:
            return self._float(term, args)
        text = f"({_function(term)} {' '.join(args)})"
        return self._let(f"(= {text} #b1)" if term.width == 1 and op not in _TESTS else text)

    def _float(self, term: Term, args: list[str]) -> str:
        params = FloatParams.of(term.value)
        f, mode = Format(term.width, params.exponent), _MODES[params.mode]
        if term.op is Op.FFROM_INT:
            text = f"({_to_float(f)} {mode} ((_ sign_extend 1) {args[0]}))"
        elif term.op is Op.FCONVERT:
            source = Format(term.args[0].width, params.source)
            text = f"({_to_float(f)} {mode} ({_to_float(source)} {args[0]}))"
        else:
            text = f"({_ON_FLOATS[term.op]} {mode} {' '.join(f'({_to_float(f)} {each})' for each in args)})"
        result, nan = self._let(text), _number(f.nan, f.width)
        if not self._is_standard:
            return self._let(f"(ite (fp.isNaN {result}) {nan} (fp.to_ieee_bv {result}))")
        bits = f"{self._prefix}{len(self.float_bits)}"
        self.float_bits.append(f"{bits} {_sort(f.width)}")
        self.constraints.append(f"(= ({_to_float(f)} {bits}) {result})")
        return self._let(f"(ite (fp.isNaN {result}) {nan} {bits})")


_TESTS = frozenset((Op.EQ, Op.ULT, Op.SLT))


def _to_float(f: Format) -> str:
    return f"(_ to_fp {f.exponent} {f.fraction + 1})"


def _function(term: Term) -> str:
    if term.op is Op.EXTRACT:
        return f"(_ extract {term.value + term.width - 1} {term.value})"
    if term.op in (Op.ZEXT, Op.SEXT):
        return f"(_ {'zero' if term.op is Op.ZEXT else 'sign'}_extend {term.width - term.args[0].width})"
    return _ON_VECTORS[term.op]
