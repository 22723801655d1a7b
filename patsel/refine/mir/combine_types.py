"""The types of a combine's registers: those at which its match is tried, and those that its apply infers."""

from collections.abc import Iterator, Sequence

from patsel.refine.mir.conditions import depends_on_types
from patsel.rules.mir import MirInstruction, Permutation
from patsel.rules.model import ValueType
from patsel.semantics.gisel.opcode import FAST_MATH, GenericOpcode
from patsel.semantics.gisel.opcodes import OPCODES
from patsel.semantics.gisel.signature import Signature, as_register, is_letter
from patsel.semantics.gisel.typings import Shape, Typing, classes, typings
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported

REPLACE, ERASE = "GIReplaceReg", "GIEraseRoot"


class CombineTypes:
    """Raises `Unsupported` for an opcode with no meaning, and for what `llvm-tblgen` would reject."""

    def __init__(self, target: Target, permutation: Permutation) -> None:
        self._target = target
        self.permutation = permutation
        self.built = [each for each in permutation.apply if each.opcode != ERASE]
        self._matched = [*map(self.shape, permutation.match)]
        self._built = [*map(self.shape, self.built)]
        self._given = [*self._written(permutation.match)]
        self._classes = classes(self._matched)
        fixed = {alike for name, _ in self._given for alike in self._classes.get(name, ())}
        self.untyped = [name for name in self._classes if name not in fixed]
        self._check_names()

    def opcode(self, instruction: MirInstruction) -> GenericOpcode:
        name = instruction.opcode
        if instruction.signature:
            signature = Signature(instruction.signature)
            return GenericOpcode(signature, name, FAST_MATH, has_effects=instruction.has_chain)
        if (found := OPCODES["COPY"] if name == REPLACE else self._target.generic_opcodes.get(name)) is None:
            raise Unsupported(name)
        return found

    def shape(self, instruction: MirInstruction) -> Shape:
        signature = self.opcode(instruction).signature
        slots = signature.slots(len(instruction.defs), len(instruction.uses))
        if slots is None:
            raise Unsupported(instruction.opcode, f"has no meaning with {len(instruction.operands)} operands")
        return Shape(signature, [each.name for each in instruction.operands], slots)

    def _check_names(self) -> None:
        match = self.permutation.match
        known = {operand.name for each in match for operand in each.operands}
        replaced = {operand.name for operand in match[-1].defs}
        for each in (*match[:-1], *self.built):
            if self.opcode(each).has_effects:
                raise Unsupported(each.opcode, "has effects, and so a meaning only as the root of a match")
        root = self.opcode(match[-1])
        if root.has_effects and match[-1].defs and not root.has_memory_operand:
            raise Unsupported(match[-1].opcode, "has effects and a result, and so no meaning in a combine")
        for each in self.built:
            for operand in each.uses:
                if operand.value is not None and not operand.name.startswith("#"):
                    raise Unsupported("its apply", f"gives a literal the name ${operand.name}")
                if operand.value is None and operand.name not in known - replaced:
                    raise Unsupported("its apply", f"uses ${operand.name}, which nothing defines")
            for operand in each.defs:
                if operand.name in known - replaced:
                    raise Unsupported("its apply", f"defines ${operand.name}, which the root doesn't")
            known |= {operand.name for operand in each.defs}
            replaced -= {operand.name for operand in each.defs}
            if lost := set(each.flags_of) - {matched.name for matched in match}:
                raise Unsupported("its apply", f"copies the flags of ${min(lost)}, which it doesn't match")
        if replaced:
            raise Unsupported("its apply", f"doesn't define ${min(replaced)}")

    def _type(self, name: str) -> ValueType:
        if name not in self._target.rules.types:
            raise Unsupported(f"type {name}")
        return as_register(self._target.rules.types[name])

    def _written(self, instructions: Sequence[MirInstruction]) -> Iterator[tuple[str, ValueType]]:
        for each in instructions:
            yield from ((o.name, self._type(o.type)) for o in each.operands if o.type[:1] not in ("", "$"))
            yield from (
                (n, self._type(slot)) for n, slot in self.shape(each).registers if not is_letter(slot)
            )

    def of_match(self) -> list[Typing]:
        # LLVM applies `GIReplaceReg` to two matched registers only if they have one type.
        pairs = [[o.name for o in each.operands] for each in self.built if each.opcode == REPLACE]
        pairs = [pair for pair in pairs if all(name in self._classes for name in pair)]
        # A type that the apply writes on a matched register is tested by the match.
        given = [*self._given, *(each for each in self._written(self.built) if self._is_tested(each[0]))]
        return typings(
            self._matched,
            given,
            lambda typing: all(typing[a] == typing[b] for a, b in pairs),
            every_vector=any(map(depends_on_types, self.permutation.conditions)),
        )

    @property
    def at_usual_types(self) -> Iterator[str]:
        """The matched opcodes that have an untyped register, and are valid at more types than are tried."""
        for instruction, shape in zip(self.permutation.match, self._matched, strict=True):
            if shape.signature.usual is not Signature.usual and set(shape.names) & set(self.untyped):
                yield instruction.opcode

    def _is_tested(self, name: str) -> bool:
        operands = (operand for each in self.built for operand in each.operands)
        return name in self._classes and any(o.name == name and o.type[:1] not in ("", "$") for o in operands)

    def with_apply(self, matched: Typing) -> tuple[Typing, str]:
        """Every register's type, and the first instruction of the apply that this makes invalid, or ""."""
        written = [*self._written(self.built)]
        typing = dict(written) | matched
        copies = [(o.name, o.type[1:]) for each in self.built for o in each.operands if o.type[:1] == "$"]
        if lost := next((other for _, other in copies if other not in matched), ""):
            raise Unsupported("its apply", f"takes the type of ${lost}, which it doesn't match")
        typing = {name: matched[other] for name, other in copies} | typing
        for name, alike in classes(self._built).items():
            known = next((typing[each] for each in sorted(alike) if each in typing), None)
            if known is None:
                raise Unsupported("its apply", f"has an operand that nothing gives a type to: {label(name)}")
            typing.setdefault(name, known)
        misfits = {name for name, type in written if typing[name] != type}
        for instruction, shape in zip(self.built, self._built, strict=True):
            if not shape.is_valid(typing) or misfits.intersection(shape.names):
                types = ", ".join(typing[name].name for name, _ in shape.registers)
                return typing, f"{instruction.opcode} of {types}"
        return typing, ""


def label(name: str) -> str:
    return "a literal" if name.startswith("#") else f"${name}"
