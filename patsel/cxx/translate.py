"""Translates the text of guards, transforms and predicates to terms."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

from patsel.cxx import integers, nodes
from patsel.cxx.environment import SnippetContext
from patsel.cxx.facts import OF_FIRST_RESULT, Fact, Opaque, SameAddress, Translation, facts_of
from patsel.cxx.integers import integer, truth
from patsel.cxx.mir import builder
from patsel.cxx.mir.instructions import operand_number
from patsel.cxx.names import BOOL, INT, INT64
from patsel.cxx.predicates import holds
from patsel.cxx.program import Scope
from patsel.cxx.run import Run
from patsel.cxx.shapes import CONSTANTS
from patsel.cxx.statements import Interpreter
from patsel.cxx.syntax import parse_body, parse_expression, words_of
from patsel.cxx.values import (
    APInt,
    CxxValue,
    Int,
    MachineInstr,
    MachineOperand,
    Operands,
    Query,
    SDValue,
    Untranslatable,
    VReg,
)
from patsel.terms import TRUE, Term, substitute

_REFUSALS = ("returnfalse;", "return0;", "return(false);")
_FUNCTION = {"MF": Query("MF"), "MRI": Query("MRI")}


def attempt(context: SnippetContext, compute: Callable[[Run], Term]) -> Translation | Opaque:
    run = Run(context)
    try:
        value = compute(run)
        assumptions, unread = (tuple(sorted(each)) for each in (run.assumptions, run.unread))
        terms = value, run.defined
        matched = {
            fact.term: Fact(fact.ask, fact.path, fact.detail.removeprefix(OF_FIRST_RESULT)).term
            for term in terms
            for fact in facts_of(term)
            if fact.detail.startswith(OF_FIRST_RESULT)
        }
        value, defined = (substitute(each, matched) if matched else each for each in terms)
        in_llvm = terms if matched else None
        return Translation(value, defined, assumptions=assumptions, unread=unread, in_llvm=in_llvm)
    except Untranslatable as error:
        return Opaque(str(error))
    except RecursionError:
        return Opaque("the C++ nests too deeply")


def _test(run: Run, code: str, **names: CxxValue) -> Term:
    for name, value in names.items():
        run.declare(name, value.type if isinstance(value, Int) else "auto", value)
    return truth(Interpreter(run).body(parse_body(code), BOOL))


def guard(
    context: SnippetContext,
    code: str,
    node: SDValue,
    node_class: str = "SDNode",
    operands: Sequence[SDValue | None] = (),
) -> Translation | Opaque:
    """A fragment's `PredicateCode`, or its code for GlobalISel if `node_class` is one of machine IR."""

    def compute(run: Run) -> Term:
        if node_class == "MachineInstr":
            instruction = MachineInstr(VReg(node, is_source=True))
            return _test(run, code, MI=instruction, Operands=Operands(tuple(operands)), **_FUNCTION)
        if node_class == "MachineOperand":
            operand = MachineOperand(VReg(node), "matched")
            return _test(
                run, code, MO=operand, Reg=operand.register, Operands=Operands(tuple(operands)), **_FUNCTION
            )
        pointer = nodes.cast(run, node, node_class)
        return _test(run, code, N=pointer, Node=pointer, Op=node, Operands=Operands(tuple(operands)))

    return attempt(context, compute)


def immediate_guard(
    context: SnippetContext, code: str, node: SDValue, type: str = "int64_t"
) -> Translation | Opaque:
    """A leaf's `ImmediateCode`, in which `Imm` is an `int64_t`, an `APInt` or an `APFloat`."""

    def compute(run: Run) -> Term:
        pointer = nodes.cast(run, node, "ConstantFPSDNode" if type == "APFloat" else "ConstantSDNode")
        value: CxxValue
        if type == "APFloat":
            value = nodes.float_bits(node)
        elif type == "APInt":
            value = APInt(nodes.constant_bits(node))
        else:
            value = Int(nodes.sign_extended(run, node), INT64)
        return _test(run, code, Imm=value, Node=pointer, Op=node)

    return attempt(context, compute)


def transform(
    context: SnippetContext, code: str, node: SDValue, node_class: str = "SDNode", user: SDValue | None = None
) -> Translation | Opaque:
    """An `SDNodeXForm` that makes an integer constant, or the call of GlobalISel's renderer for one.

    A renderer of an operand needs the `user` that has it.
    """
    opcode = ""

    def compute(run: Run) -> Term:
        nonlocal opcode
        made = (
            _rendered(run, code, node, user)
            if context.machine_ir
            else _transformed(run, code, node, node_class)
        )
        if isinstance(made, SDValue) and made.path == node.path and run.defined is TRUE:
            opcode = made.shape.opcode
        if not isinstance(made, SDValue) or not made.shape.constant:
            raise Untranslatable("the transform's result is not an integer constant")
        opcode = made.shape.opcode
        return nodes.constant_bits(made)

    result = attempt(context, compute)
    if isinstance(result, Opaque):
        is_same = (node.shape.opcode, opcode) == ("ISD::FrameIndex", "ISD::TargetFrameIndex")
        return SameAddress(result.reason) if is_same else result
    return replace(result, target_constant=opcode != CONSTANTS[0])


def _transformed(run: Run, code: str, node: SDValue, node_class: str) -> CxxValue:
    run.declare("N", "auto", nodes.cast(run, node, node_class))
    run.declare("V", "auto", node)
    return run.pick(Interpreter(run).body(parse_body(code), "SDValue"))


def _rendered(run: Run, code: str, node: SDValue, user: SDValue | None) -> CxxValue:
    run.declare("MIB", "auto", built := builder.new_builder(run))
    run.declare("MI", "auto", MachineInstr(VReg(user or node, is_source=True)))
    run.declare(
        "OpIdx", INT, integers.number(operand_number(user, nodes.path_of(node)[-1]) if user else -1, INT)
    )
    Interpreter(run).body(parse_body(code), "void")
    run.live = TRUE
    if len(operands := builder.rendered(run, built)) != 1:
        raise Untranslatable(f"the renderer adds {len(operands)} operands")
    return operands[0]


def predicate(context: SnippetContext, code: str) -> Translation | Opaque:
    """A `Predicate`'s condition."""
    return attempt(context, lambda run: holds(run, parse_expression(code.strip() or "true")))


def number(context: SnippetContext, code: str) -> int | None:
    """The value of a constant expression in the subtarget's class, or None if it isn't known."""

    def compute(run: Run) -> Term:
        program = context.environment.program
        run.frame.scope = Scope(program.home.file, (program.subtarget.cxx_class,))
        return integer(Interpreter(run).evaluate(parse_expression(code))).term

    found = attempt(context, compute)
    return found.value.value if isinstance(found, Translation) and found.value.is_const else None


@functools.lru_cache(maxsize=4096)
def is_switched_off(code: str) -> bool:
    """Whether statements are a plain `return false`."""
    try:
        text = "".join(words_of(code))
        statements = parse_body(code).children if any(each in text for each in _REFUSALS) else ()
    except Untranslatable:
        return False
    texts = [s.text for s in statements if s.words[:3] != ("(", "void", ")")]
    return len(texts) == 1 and texts[0] in _REFUSALS
