"""One operation that gives the meanings of both an intrinsic and its instruction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from patsel.semantics.arithmetic import fits
from patsel.semantics.call import NodeCall
from patsel.semantics.context import ProofContext
from patsel.semantics.effects import Effects
from patsel.semantics.isd.float_freedom import any_nan, format_of
from patsel.semantics.registers import Execution
from patsel.semantics.values import Value, width_of
from patsel.targets.amdgpu.uninterpreted.operand_specs import ModifierReader, OperandSpec
from patsel.targets.amdgpu.uninterpreted.refutation import (
    Operands,
    SignificantParts,
    Wave,
    reason,
    result_against_twin,
)
from patsel.terms import FALSE, Term, concat, const, ite


@dataclass(frozen=True)
class Uninterpreted:
    specs: Sequence[OperandSpec]  # In the order of the intrinsic's operands.
    # Computes the result from the context and the operands by name. If None, the operation is an event.
    function: Callable[..., Term] | None = None
    ignored: Sequence[str] = ()  # Operands of the instruction that don't affect what it does.
    keeps_uniform: bool = False  # It returns some lane's first operand, so it preserves a uniform one.
    result: int = 0  # The result's width, if it is less than that of its register.
    # Returns the operands in which the hardware ignores some bits, with those bits cleared.
    masked: Callable[[ProofContext, Operands], Operands] = lambda context, operands: {}
    # For counterexamples: the result in a `Wave`, or else the parts of the operands that affect the result.
    in_wave: Callable[[Wave, Operands], Term] | None = None
    significant: SignificantParts = lambda name, operands: [*operands.values()]

    def node(self, name: str, call: NodeCall) -> list[Value]:
        given = [spec for spec in self.specs if spec.role not in ("free", "zero")]
        absent = ("zero", "optional") if len(call.args) < len(given) else ("zero",)
        given = [spec for spec in given if spec.role not in absent]
        if len(given) != len(call.args) or len(call.types) > 1:
            raise call.unsupported(f"has a meaning only with {len(given)} operands")
        width = width_of(call.type) if call.types else 0
        words = self._padded(width)
        args, operands, poison = iter(call.args), {}, FALSE
        for spec in self.specs:
            if spec.role in absent:
                bits = const(0, spec.width)
            elif spec.role == "free":
                bits = call.context.new_choice(spec.name, words)
            elif self.function:
                bits = (arg := next(args)).bits
                poison |= arg.any_poison
            else:
                # Poison makes only this operand arbitrary: the result may come from another lane.
                bits = call.context.frozen(next(args))
            if spec.role in ("immediate", "signed", "optional"):
                poison |= ~fits(bits, spec.width, spec.role == "signed") if bits.width > spec.width else FALSE
            elif bits.width < (wanted := words if spec.role == "data" else spec.width):
                bits = concat(call.context.new_choice("upper bits", wanted - bits.width), bits)
            operands[spec.name] = bits.zext(spec.width or bits.width)
        uniform = call.uniform(0) if self.keeps_uniform else FALSE
        bits = self._apply(call.effects, name, operands, words, poison, uniform, not call.has_chain)
        if not call.types:
            return []
        value = Value.of(call.type, bits if self.function else bits.zext(width), poison)
        is_float = call.type.kind == "float" and call.type.vector_length <= 2
        if self.function and is_float and "old" not in operands:
            value = _with_any_nan(call, value)
        return [value if uniform is FALSE else _constrain_uniform(call, value, uniform)]

    def instruction(self, name: str, run: Execution) -> list[Term]:
        reader, outputs = ModifierReader(run), run.instruction.outputs
        operands = {spec.name: spec.read(reader) for spec in self.specs}
        run.ignore(*self.ignored)
        unspecified = reader.unspecified()

        def or_opaque(label: str, bits: Term) -> Term:
            why = f"what {run.instruction.name} does with a modifier that it doesn't document"
            if unspecified is FALSE:
                return bits
            return ite(unspecified, run.context.new_opaque(label, bits.width, why), bits)

        if self.function:
            return [or_opaque(name, self.function(run.context, **operands))]
        operands = {key: or_opaque(key, bits) for key, bits in operands.items()}
        width = (self.result or reader.width(outputs[0])) if outputs else 0
        bits = self._apply(run.effects, name, operands, self._padded(width))
        return [bits] if outputs else []

    def _padded(self, width: int) -> int:
        return (width + 31) // 32 * 32 if self._moves else width

    @property
    def _moves(self) -> bool:
        return any(spec.role == "data" for spec in self.specs)

    def _apply(
        self,
        effects: Effects,
        name: str,
        operands: Operands,
        width: int,
        free: Term = FALSE,
        optional: Term = FALSE,
        unordered: bool = False,
    ) -> Term:
        context = effects.world.context
        if self.function:
            return self.function(context, **operands)
        operands = {**operands, **self.masked(context, operands)}
        picked = operands[self.specs[0].name] if self.keeps_uniform else None
        # An operation with a chain is a side effect, so different operands always refute the rule.
        opaque_reason = reason(name) if unordered or self.in_wave else ""

        def perform(ours: Operands, width: int) -> Term:
            result = effects.perform(name, ours, free, optional, unordered, picked, opaque_reason)
            twins, ordinal = effects.world.unordered.get(name, ()), effects.events[-1].ordinal
            answer = result(width) if width else FALSE
            if self.in_wave:
                in_wave = self.in_wave(Wave(effects.world, name), ours).zext(width)
            elif width and ordinal < len(twins):
                in_wave = result_against_twin(context, name, self.significant, twins[ordinal], ours, answer)
            else:
                return answer
            return ite(context.opaque_bit(reason(name)), answer, in_wave)

        if not self._moves:
            return perform(operands, width)
        moved = [spec.name for spec in self.specs if spec.role in ("data", "free")]
        words = [
            perform({**operands, **{key: operands[key].extract(low, 32) for key in moved}}, 32)
            for low in range(0, width, 32)
        ]
        return concat(*reversed(words))


def _with_any_nan(call: NodeCall, value: Value) -> Value:
    f = format_of(value.type)
    return Value.join(value.type, [replace(a, bits=any_nan(call, f, a.bits)) for a in value.elements])


def _constrain_uniform(call: NodeCall, value: Value, uniform: Term) -> Value:
    """`value`, constrained to equal the first operand wherever that is uniform."""
    own = call.args[0]
    if not call.context.is_choice_free(own.bits, *own.poison):
        # A uniform operand's free bits are chosen once per wave, which a one-lane model can't express.
        raise call.unsupported("has no meaning with free bits in an operand that may be uniform")
    elements = []
    for ours, theirs in zip(value.elements, own.elements, strict=True):
        call.context.require(~uniform | theirs.any_poison | ours.bits.eq(theirs.bits))
        elements.append(ours.poisoned(uniform & theirs.any_poison))
    return Value.join(value.type, elements)
