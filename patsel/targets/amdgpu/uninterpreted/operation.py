"""An intrinsic and its instruction as one operation: a function, or an event."""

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
from patsel.targets.amdgpu.uninterpreted.refutation import Essence, Operands, Wave, beside_twin, reason
from patsel.terms import FALSE, Term, concat, const, ite


@dataclass(frozen=True)
class UninterpretedOperation:
    wires: Sequence[OperandSpec]  # In the order of the intrinsic's operands.
    # Of the context and one lane's operands, by name. With none it is an event, which both sides must have.
    function: Callable[..., Term] | None = None
    ignored: Sequence[str] = ()  # Operands of the instruction that don't bear on what it does.
    keeps_uniform: bool = False  # It reads its first operand from some lane, so a uniform one is its result.
    result: int = 0  # The result's width, if it is less than that of its register.
    # The operands of which the hardware ignores some bits, with those bits cleared.
    trimmed: Callable[[ProofContext, Operands], Operands] = lambda context, operands: {}
    # For a refutation. Either what it yields in a wave, or else what is known to matter of its operands.
    shown: Callable[[Wave, Operands], Term] | None = None
    essence: Essence = lambda name, operands: [*operands.values()]

    def node(self, name: str, call: NodeCall) -> list[Value]:
        given = [wire for wire in self.wires if wire.role not in ("free", "zero")]
        if len(given) != len(call.args) or len(call.types) > 1:
            raise call.unsupported(f"has a meaning only with {len(given)} operands")
        width = width_of(call.type) if call.types else 0
        words = self._rounded(width)
        args, operands, poison = iter(call.args), {}, FALSE
        for wire in self.wires:
            if wire.role == "zero":
                bits = const(0, wire.width)
            elif wire.role == "free":
                bits = call.context.new_choice(wire.name, words)
            elif self.function:
                bits = (arg := next(args)).bits
                poison |= arg.any_poison
            else:
                # Poison frees its own operand, but not the others, nor what comes from another lane.
                bits = call.context.frozen(next(args))
            if wire.role == "immediate":
                poison |= ~fits(bits, wire.width, False) if bits.width > wire.width else FALSE
            elif bits.width < (wanted := words if wire.role == "data" else wire.width):
                bits = concat(call.context.new_choice("upper bits", wanted - bits.width), bits)
            operands[wire.name] = bits.zext(wire.width or bits.width)
        uniform = call.uniform(0) if self.keeps_uniform else FALSE
        bits = self._apply(call.effects, name, operands, words, poison, uniform, not call.has_chain)
        if not call.types:
            return []
        value = Value.of(call.type, bits if self.function else bits.zext(width), poison)
        if (
            self.function
            and call.type.kind == "float"
            and call.type.vector_length <= 2
            and "old" not in operands
        ):
            value = _with_any_nan(call, value)
        return [value if uniform is FALSE else _kept(call, value, uniform)]

    def instruction(self, name: str, run: Execution) -> list[Term]:
        reader, outputs = ModifierReader(run), run.instruction.outputs
        operands = {wire.name: wire.read(reader) for wire in self.wires}
        for ignored in filter(run.has, self.ignored):
            run.operand(ignored)
        unexplained = reader.unexplained()

        def doubted(label: str, bits: Term) -> Term:
            why = f"what {run.instruction.name} does with a modifier that it doesn't document"
            if unexplained is FALSE:
                return bits
            return ite(unexplained, run.context.new_opaque(label, bits.width, why), bits)

        if self.function:
            return [doubted(name, self.function(run.context, **operands))]
        operands = {key: doubted(key, bits) for key, bits in operands.items()}
        width = (self.result or reader.width(outputs[0])) if outputs else 0
        bits = self._apply(run.effects, name, operands, self._rounded(width))
        return [bits] if outputs else []

    def _rounded(self, width: int) -> int:
        return (width + 31) // 32 * 32 if self._moves else width

    @property
    def _moves(self) -> bool:
        return any(wire.role == "data" for wire in self.wires)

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
        operands = {**operands, **self.trimmed(context, operands)}
        picked = operands[self.wires[0].name] if self.keeps_uniform else None
        # With a chain it is an effect, whose operands matter.
        opaque_reason = reason(name) if unordered or self.shown else ""

        def perform(ours: Operands, width: int) -> Term:
            result = effects.perform(
                name,
                ours,
                free=free,
                optional=optional,
                unordered=unordered,
                picked=picked,
                opaque_reason=opaque_reason,
            )
            twins, ordinal = effects.world.unordered.get(name, ()), effects.events[-1].ordinal
            answer = result(width) if width else FALSE
            if self.shown:
                shown = self.shown(Wave(effects.world, name), ours).zext(width)
            elif width and ordinal < len(twins):
                shown = beside_twin(context, name, self.essence, twins[ordinal], ours, answer)
            else:
                return answer
            return ite(context.opaque_bit(reason(name)), answer, shown)

        if not self._moves:
            return perform(operands, width)
        moved = [wire.name for wire in self.wires if wire.role in ("data", "free")]
        words = [
            perform({**operands, **{key: operands[key].extract(low, 32) for key in moved}}, 32)
            for low in range(0, width, 32)
        ]
        return concat(*reversed(words))


def _with_any_nan(call: NodeCall, value: Value) -> Value:
    f = format_of(value.type)
    return Value.join(
        value.type, [replace(lane, bits=any_nan(call, f, lane.bits)) for lane in value.elements]
    )


def _kept(call: NodeCall, value: Value, uniform: Term) -> Value:
    """`value`, given that it is the first operand wherever that is uniform."""
    own = call.args[0]
    if not call.context.is_choice_free(own.bits, *own.poison):
        # They are picked once for the wave, which a model of one lane can't say.
        raise call.unsupported("has no meaning with free bits in an operand that may be uniform")
    lanes = []
    for ours, theirs in zip(value.elements, own.elements, strict=True):
        call.context.require(~uniform | theirs.any_poison | ours.bits.eq(theirs.bits))
        lanes.append(ours.poisoned(uniform & theirs.any_poison))
    return Value.join(value.type, lanes)
