"""Translates the text of guards, transforms and predicates to terms."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from patsel.cxx import nodes
from patsel.cxx.environment import SnippetContext
from patsel.cxx.facts import Opaque, Translation
from patsel.cxx.integers import integer, truth
from patsel.cxx.names import BOOL, INT64
from patsel.cxx.predicates import holds
from patsel.cxx.program import Scope
from patsel.cxx.run import Run
from patsel.cxx.shapes import CONSTANTS
from patsel.cxx.statements import Interpreter
from patsel.cxx.syntax import parse_body, parse_expression
from patsel.cxx.values import APInt, CxxValue, Int, Operands, SDValue, Untranslatable
from patsel.terms import Term


def attempt(context: SnippetContext, compute: Callable[[Run], Term]) -> Translation | Opaque:
    run = Run(context)
    try:
        value = compute(run)
        assumptions, unread = (tuple(sorted(each)) for each in (run.assumptions, run.unread))
        return Translation(value, run.defined, assumptions=assumptions, unread=unread)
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
    """A fragment's `PredicateCode`."""

    def compute(run: Run) -> Term:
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
    context: SnippetContext, code: str, node: SDValue, node_class: str = "SDNode"
) -> Translation | Opaque:
    """An `SDNodeXForm` that makes an integer constant."""
    opcode = ""

    def compute(run: Run) -> Term:
        nonlocal opcode
        run.declare("N", "auto", nodes.cast(run, node, node_class))
        run.declare("V", "auto", node)
        made = run.pick(Interpreter(run).body(parse_body(code), "SDValue"))
        if not isinstance(made, SDValue) or not made.shape.constant:
            raise Untranslatable("the transform's result is not an integer constant")
        opcode = made.shape.opcode
        return nodes.constant_bits(made)

    result = attempt(context, compute)
    if isinstance(result, Opaque):
        return result
    return replace(result, target_constant=opcode != CONSTANTS[0])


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


def is_switched_off(code: str) -> bool:
    """Whether statements are a plain `return false`."""
    try:
        statements = parse_body(code).children
    except Untranslatable:
        return False
    texts = [s.text for s in statements if s.words[:3] != ("(", "void", ")")]
    return texts in (["returnfalse;"], ["return0;"], ["return(false);"])
