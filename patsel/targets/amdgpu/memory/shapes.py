"""The shapes of address that the addressing modes look for."""

from collections.abc import Callable, Iterator, Sequence

from patsel.cxx.facts import Ask, Fact
from patsel.diagnostics import Span
from patsel.rules.model import Instruction, Kind, Operand, Tree
from patsel.rules.walk import Path
from patsel.semantics.selection import Alternative, Build, Output
from patsel.terms import TRUE, Term, const

MOVE = Instruction(
    "V_MOV_B32_e32",
    Span("", 0),
    (Operand("vdst", "VGPR_32", "VGPR_32"),),
    (Operand("src0", "VSrc_b32", "VS_32"),),
    implicit_uses=("EXEC",),
)
ZERO = const(0, 32)
VECTOR_ZERO = Build(MOVE, (ZERO,))


def value(name: str, type: str) -> Tree:
    return Tree(Kind.VALUE, types=(type,), names=(name,))


def node(op: str, type: str, *operands: Tree) -> Tree:
    return Tree(Kind.NODE, op, (type,), operands)


def subtarget(detail: str) -> Term:
    return Fact(Ask.SUBTARGET, (), detail).term


def uniform(path: Path) -> Term:
    return ~Fact(Ask.DIVERGENT, path).term


def not_negative(path: Path) -> Term:
    """Whether a 32-bit value's sign is known to be clear."""
    return Fact(Ask.KNOWN_ZERO, path).term.bit(31)


def constant(path: Path, type: str) -> Term:
    return Fact(Ask.VALUE, path).term.zext(int(type[1:])).sext(64)


def with_offset(
    name: str,
    base: Tree,
    allowed: Callable[[Term, Path, str], Term],
    outputs: Callable[[Term], Sequence[Output]],
) -> Iterator[Alternative]:
    """`base` plus a constant, written as an `add`, or as an `or` of bits that don't overlap.

    `allowed` gets the constant, the base's path and the operator.
    """
    (type,) = base.types
    for op, at in (("add", 0), ("add", 1), ("or", 0)):
        operands = (base, node("imm", type))[:: -1 if at else 1]
        offset, guard = constant((1 - at,), type), TRUE
        if op == "or":
            clear = (Fact(Ask.VALUE, (1,)).term & ~Fact(Ask.KNOWN_ZERO, (0,)).term).eq(0)
            guard = clear | Fact(Ask.FLAG, (), "disjoint").term
        label = f"constant + {name}" if at else f"{name} {'+' if op == 'add' else '|'} constant"
        yield Alternative(
            label, node(op, type, *operands), tuple(outputs(offset)), guard & allowed(offset, (at,), op)
        )
