"""Lowers terms of at most 64 bits to expressions. A value is unsigned, with no bits above its width."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from patsel.terms import Op, Term, mask, postorder

# `a`, `b` and `c` are the operands, `w` the width, `n` the last operand's width and `v` the term's `value`.
# What a language leaves undefined, such as a long shift, goes through a helper in its templates.
_SHARED = {
    Op.NOT: "({a} ^ {mask})",
    Op.AND: "({a} & {b})",
    Op.OR: "({a} | {b})",
    Op.XOR: "({a} ^ {b})",
    Op.ADD: "({a} + {b})",
    Op.SUB: "({a} - {b})",
    Op.MUL: "({a} * {b})",
    Op.UDIV: "udiv({a}, {b})",
    Op.UREM: "urem({a}, {b})",
    Op.SDIV: "sdiv({a}, {b}, {w})",
    Op.SREM: "srem({a}, {b}, {w})",
    Op.SHL: "shl({a}, {b})",
    Op.LSHR: "lshr({a}, {b})",
    Op.ASHR: "ashr({a}, {b}, {w})",
    Op.EQ: "({a} == {b})",
    Op.ULT: "({a} < {b})",
    Op.SLT: "slt({a}, {b}, {n})",
    Op.EXTRACT: "({a} >> {v})",
    Op.CONCAT: "(({a} << {n}) | {b})",
    Op.ZEXT: "{a}",
    Op.SEXT: "sext({a}, {n})",
    Op.POPCOUNT: "count_ones({a})",
    Op.CLZ: "leading_zeros({a}, {w})",
    Op.CTZ: "trailing_zeros({a}, {w})",
    Op.REVERSE: "reverse_bits({a}, {w})",
}
_MAY_OVERFLOW = frozenset(
    {Op.ADD, Op.SUB, Op.MUL, Op.UDIV, Op.SDIV, Op.SREM, Op.SHL, Op.ASHR, Op.EXTRACT, Op.SEXT}
)
_COMPARES = frozenset({Op.EQ, Op.ULT, Op.SLT})
_NEGATED = {Op.EQ: "({} != {})", Op.ULT: "({} >= {})"}
_LARGE_ARM = 8


class Syntax(NamedTuple):
    truth: tuple[str, str]
    suffix: str  # The suffix of a 64-bit integer literal.
    logic: Mapping[Op, str]  # The operators on booleans.
    choice: str
    to_number: str  # Converts a boolean to an integer; `to_truth` converts back.
    to_truth: str
    wraps: bool  # Whether the language's arithmetic is modulo 2^64.
    # A longer expression gets a variable, and is then computed even where `&&` or `?:` would skip it.
    longest: int


CPP = Syntax(
    ("false", "true"),
    "ull",
    {Op.NOT: "!{a}", Op.AND: "({a} && {b})", Op.OR: "({a} || {b})"},
    "({a} ? {b} : {c})",
    "u64({})",
    "({} != 0)",
    wraps=True,
    longest=800,
)
PYTHON = Syntax(
    ("False", "True"),
    "",
    {Op.NOT: "(not {a})", Op.AND: "({a} and {b})", Op.OR: "({a} or {b})"},
    "({b} if {a} else {c})",
    "{}",
    "{}",
    wraps=False,
    longest=70,
)


class Assignment(NamedTuple):
    name: str
    text: str
    when: tuple[str, ...]  # In Python, the conditions that all hold whenever the variable is read.


def number(value: int) -> str:
    return str(value) if abs(value) < 256 else hex(value)


def bare(expression: str) -> str:
    """The expression without its outer parentheses."""
    depth = 0
    for character in expression[:-1]:
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return expression
    # Parentheses in a string literal would mislead the count above.
    return expression[1:-1] if expression.startswith("(") and '"' not in expression else expression


def _arms(terms: Sequence[Term], roots: Sequence[Term]) -> dict[Term, tuple[tuple[Term, bool], ...]]:
    """For each term, the large `ite` arms that contain all its uses, each as a condition and its value."""

    def through(splits: Callable[[Term, int], bool]) -> dict[Term, tuple[tuple[Term, int], ...]]:
        found: dict[Term, tuple[tuple[Term, int], ...]] = dict.fromkeys(roots, ())
        for term in reversed(terms):
            for index, arg in enumerate(term.args):
                path = (*found[term], (term, index)) if index and splits(term, index) else found[term]
                shared = takewhile(
                    lambda pair: pair[0] == pair[1], zip(path, found.get(arg, path), strict=False)
                )
                found[arg] = tuple(arm for arm, _ in shared)
        return found

    sizes = Counter(path[-1] for path in through(lambda term, _: term.op is Op.ITE).values() if path)
    large = through(lambda *arm: sizes[arm] >= _LARGE_ARM)
    return {term: tuple((each.args[0], index == 1) for each, index in path) for term, path in large.items()}


def lower(
    roots: Sequence[Term], syntax: Syntax, variable: Callable[[Term], str]
) -> tuple[list[Assignment], list[str]]:
    """Assignments of the subterms that are shared or long, and an expression for each root."""
    terms = postorder(roots)
    uses = Counter([*roots, *(arg for term in terms for arg in term.args)])
    arms = _arms(terms, roots) if syntax is PYTHON else {}
    uses.update({condition for path in arms.values() for condition, _ in path})
    assignments: list[Assignment] = []
    texts: dict[Term, str] = {}
    named: set[Term] = set()
    for term in terms:
        if term.op is Op.CONST:
            text = syntax.truth[term.value] if term.width == 1 else number(term.value) + syntax.suffix
        elif term.op is Op.VAR:
            text = variable(term)
        elif term.op is Op.NOT and term.args[0].op in _NEGATED and term.args[0] not in named:
            compare = term.args[0]
            text = _NEGATED[compare.op].format(
                *_numbers(compare, [texts[arg] for arg in compare.args], syntax)
            )
        else:
            text = _operation(term, [texts[arg] for arg in term.args], syntax)
        if "(" in text and (uses[term] > 1 or (len(text) > syntax.longest and term not in roots)):
            when = tuple("not " * (not holds) + texts[condition] for condition, holds in arms.get(term, ()))
            assignments.append(Assignment(f"t{len(assignments)}", bare(text), when))
            text = assignments[-1].name
            named.add(term)
        texts[term] = text
    return assignments, [texts[root] for root in roots]


def _numbers(term: Term, args: list[str], syntax: Syntax) -> list[str]:
    return [syntax.to_number.format(a) if t.width == 1 else a for a, t in zip(args, term.args, strict=True)]


def _operation(term: Term, args: list[str], syntax: Syntax) -> str:
    op, width, last = term.op, term.width, term.args[-1]
    if op is Op.ITE or (width == 1 and op in syntax.logic):
        if op is not Op.ITE:
            args = sorted(
                args, key=len
            )  # The shorter is likely the cheaper, and may make the other needless.
        return syntax.logic.get(op, syntax.choice).format(**dict(zip("abc", args, strict=False)))
    numbers = _numbers(term, args, syntax)
    form = _SHARED[op]
    if op in (Op.SHL, Op.LSHR) and last.is_const and last.value < width:
        form = "({a} << {b})" if op is Op.SHL else "({a} >> {b})"
    elif op is Op.EXTRACT and not term.value:
        form = "{a}"
    ones = number(mask(width)) + syntax.suffix
    text = form.format(
        **dict(zip("ab", numbers, strict=False)), w=width, n=last.width, v=term.value, mask=ones
    )
    if op in _MAY_OVERFLOW and not (width == 64 and syntax.wraps):
        text = f"({text} & {ones})"
    return syntax.to_truth.format(text) if width == 1 and op not in _COMPARES else text
