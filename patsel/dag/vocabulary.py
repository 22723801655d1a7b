"""The names that a DAG may use, and the types that each operator accepts."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from patsel.spelling import extension_of, meant, respelled

SYMBOL_TYPE = "OtherVT"
AN_INSTRUCTION = "an instruction; write the nodes that it should be selected for"


class Mistake(Exception):
    """An error in a DAG. `node` is the index of the faulty node, if there is one."""

    node: int | None = None
    line: int = 1  # The line to report if `node` is None.
    offset: int | None = None  # Its place in the text, if that is known.


class DagType(NamedTuple):
    name: str
    kind: str  # "int", "float" or "other"; for a vector, of its elements.
    bits: int
    vector_length: int = 0
    element: str = ""


class TypeConstraint(NamedTuple):
    """A constraint on the types of one or two values. Results are numbered first, then operands."""

    kind: str  # A key of `CONSTRAINT_KINDS`.
    first: int
    second: int
    type: str = ""


class Signature(NamedTuple):
    name: str
    opcode: str
    results: int
    operands: int  # The minimum, if the operator is variadic.
    constraints: tuple[TypeConstraint, ...] = ()
    variadic: bool = False
    effect: bool = False
    memory: Literal["no", "may", "must"] = "no"
    takes_glue: Literal["no", "may", "must"] = "no"
    makes_glue: bool = False
    atomic: str = ""  # The operator that a plain load or store becomes when it has an ordering.

    def takes(self, count: int) -> bool:
        return count == self.operands or (self.variadic and count > self.operands)

    def positions(self, kind: str) -> set[int]:
        """The numbers of the results and operands that have a constraint of this kind."""
        return {each.first for each in self.constraints if each.kind == kind}


class Vocabulary(NamedTuple):
    operators: Mapping[str, Signature]  # By every name that an `op` may have.
    types: Mapping[str, DagType]
    condition_codes: frozenset[str]
    intrinsics: frozenset[str] = frozenset()  # All intrinsics; `operators` has only those that rules use.
    advice: Mapping[str, str] = {}
    instructions: Collection[str] = ()

    def is_symbol(self, name: str) -> bool:
        return name in self.types or name in self.condition_codes

    def symbols(self) -> list[str]:
        return [*sorted(self.condition_codes), *self.types]

    def typed(self, names: Sequence[str]) -> list[DagType]:
        """The type with each name. Any other name is treated as a condition code."""
        return [self.types.get(name) or DagType(name, "condition", 0) for name in names]

    def opcodes(self) -> dict[str, str]:
        """The usual name of each opcode's node."""
        names = [*(name for name in ("load", "store") if name in self.operators), *self.operators]
        return {self.operators[name].opcode: name for name in reversed(names)}

    def unknown_op(self, name: str) -> str:
        """The message for a name that isn't among the operators."""
        if name in self.intrinsics:
            return self.unused(name)
        if not respelled(name, self.operators, self.opcodes()):
            if intrinsic := respelled(name, self.intrinsics):
                return self.unused(intrinsic, name)
            if name.rpartition("::")[2] in self.instructions:
                return f"`{name}` is {AN_INSTRUCTION}"
            if ext := extension_of(name):
                return f'unknown op `{name}`; did you mean `load`, with "ext": "{ext}" in its `mem`?'
        return unknown("op", name, self.operators, self.opcodes())

    def unused(self, intrinsic: str, spelled: str = "") -> str:
        """The message for an intrinsic that isn't among the operators."""
        advice = self.advice.get(intrinsic)
        return f"no rule uses the intrinsic `{spelled or intrinsic}`" + (f": {advice}" if advice else "")


def _narrower(a: DagType, b: DagType, _: str) -> bool:
    size_a, size_b = ((each.bits // (each.vector_length or 1), each.bits) for each in (a, b))
    return a.kind == b.kind and size_a < size_b


# Each kind's error wording and test. The type of a value-type operand is the type that it names.
CONSTRAINT_KINDS: Mapping[str, tuple[str, Callable[[DagType, DagType, str], bool]]] = {
    "exact": ("must be {type}", lambda a, _, name: a.name == name),
    "integer": ("must be an integer", lambda a, _, name: a.kind == "int"),
    "floating": ("must be a float", lambda a, _, name: a.kind == "float"),
    "vector": ("must be a vector", lambda a, _, name: a.vector_length > 0),
    "pointer": ("must be a scalar integer", lambda a, _, name: a.kind == "int" and not a.vector_length),
    "elements": ("must be a vector of {type}", lambda a, _, name: a.element == name),
    "symbol": ("must be a condition code or a value type", lambda a, _, name: True),
    "condition": ("must be a condition code", lambda a, _, name: a.kind == "condition"),
    "same": ("must have the type of {other}", lambda a, b, _: a.name == b.name),
    "narrower": ("must be narrower than {other}", _narrower),
    "element": ("must be an element of {other}", lambda a, b, _: a.name == b.element),
    "part": (
        "must be a part of {other}",
        lambda a, b, _: a.element == b.element and 0 < a.vector_length < b.vector_length,
    ),
    "same_length": ("must have as many lanes as {other}", lambda a, b, _: a.vector_length == b.vector_length),
    "size": ("must have the size of {other}", lambda a, b, _: a.bits == b.bits),
}


def check_types(signature: Signature, types: Sequence[DagType]) -> None:
    def spell(number: int) -> str:
        if number >= signature.results:
            return f"operand {number - signature.results} ({types[number].name})"
        return f"{f'result {number}' if signature.results > 1 else 'the result'} ({types[number].name})"

    for kind, first, second, name in signature.constraints:
        wording, holds = CONSTRAINT_KINDS[kind]
        if max(first, second) < len(types) and not holds(types[first], types[second], name):
            demand = wording.format(type=name, other=spell(second))
            raise Mistake(f"in `{signature.name}`, {spell(first)} {demand}")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def unknown(what: str, name: str, known: Collection[str], opcodes: Mapping[str, str] = {}) -> str:
    """The message for a name that isn't known, with the one that was likely meant."""
    return f"unknown {what} `{name[:200]}`{did_you_mean(meant(name, known, opcodes))}"


def did_you_mean(name: str | None) -> str:
    return f"; did you mean `{name}`?" if name else ""
