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


def uniform(path: Path) -> Term:
    return ~Fact(Ask.DIVERGENT, path).term


def not_negative(path: Path) -> Term:
    """Whether a 32-bit value's sign is known to be clear."""
    return Fact(Ask.KNOWN_ZERO, path).term.bit(31)


def constant(path: Path, type: str) -> Term:
    return Fact(Ask.VALUE, path).term.zext(int(type[1:])).sext(64)


def sums(names: tuple[str, str], base: Tree, other: Tree) -> Iterator[tuple[str, Tree, int]]:
    """Each way to write the sum: its name, its tree, and which operand `base` is."""
    (type,) = base.types
    yield " + ".join(names), node("add", type, base, other), 0
    yield " + ".join(names[::-1]), node("add", type, other, base), 1
    if type == "i64":  # Narrower pointers are plain integers to LLVM.
        yield " ptradd ".join(names), node("ptradd", type, base, other), 0


def with_offset(
    name: str,
    base: Tree,
    allowed: Callable[[Term, Path, str], Term],
    outputs: Callable[[Term], Sequence[Output]],
) -> Iterator[Alternative]:
    """`base` plus a constant, written as a sum, or as an `or` of bits that don't overlap.

    `allowed` gets the constant, the base's path and the operator.
    """
    (type,) = base.types
    bits = (f"{name} | constant", node("or", type, base, node("imm", type)), 0)
    for label, tree, at in (*sums((name, "constant"), base, node("imm", type)), bits):
        offset, guard = constant((1 - at,), type), TRUE
        if tree.op == "or":
            clear = (Fact(Ask.VALUE, (1,)).term & ~Fact(Ask.KNOWN_ZERO, (0,)).term).eq(0)
            guard = clear | Fact(Ask.FLAG, (), "disjoint").term
        yield Alternative(label, tree, tuple(outputs(offset)), guard & allowed(offset, (at,), tree.op))
