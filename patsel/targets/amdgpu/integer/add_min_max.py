"""gfx1250's saturating add followed by a minimum or a maximum: the instructions and their intrinsics."""

import operator
from functools import partial
from itertools import product

from patsel.semantics import arithmetic as math
from patsel.semantics.call import NodeCall, NodeMeaning, elementwise
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.targets.amdgpu.integer.operand_access import IntOperandAccess
from patsel.terms import FALSE, Term, ite

_FORMS = [*product(("MIN", "MAX"), ("I32", "U32", "I16", "U16"))]


def _value(pick: str, type: str, context: ProofContext, a: Term, b: Term, c: Term, clamp: Term) -> Term:
    """The sum saturates whatever `clamp` is. What that bit adds isn't documented."""
    signed = type[0] == "I"
    total = math.saturate(math.exactly(operator.add, a, b, signed=signed), a.width, signed)
    value = (math.minimum if pick == "MIN" else math.maximum)(total, c, signed)
    if clamp is FALSE:
        return value
    name = f"V_ADD_{pick}_{type} with clamp"
    return ite(clamp, context.function(name, [a, b, c], a.width, opaque=f"what {name} yields"), value)


def _instruction(pick: str, type: str, run: Execution) -> list[Term]:
    access = IntOperandAccess(run)
    value = partial(_value, pick, type, run.context, clamp=run.field("clamp", 1))
    if type.endswith("32"):
        return [access.register(value(*access.sources((32, 32, 32))))]
    columns = zip(*map(access.elements, range(3)), strict=True)
    return [access.or_opaque(math.joined([value(*column) for column in columns]))]


def _element(pick: str, type: str, call: NodeCall, *args: Term) -> Term:
    return _value(pick, type, call.context, *args)


def _stem(pick: str, type: str) -> str:
    return f"{'PK_' * type.endswith('16')}ADD_{pick}_{type}"


INSTRUCTIONS: dict[str, InstructionMeaning] = {f"V_{_stem(*f)}": partial(_instruction, *f) for f in _FORMS}
NODES: dict[str, NodeMeaning] = {
    f"int_amdgcn_{_stem(*form).lower()}": elementwise(4, partial(_element, *form)) for form in _FORMS
}
