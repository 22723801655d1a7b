"""Whether a form's operands are of the kind that LLVM can emit. A proof reads only their values.

LLVM selects no node that a ComplexPattern makes. And it selects a plain constant of the DAG into a register.
"""

from collections.abc import Iterable, Iterator, Sequence

from patsel.cxx.shapes import CONSTANTS
from patsel.cxx.values import NewNode, SDValue
from patsel.cxx.valuetypes import known_type
from patsel.rules.model import ComplexPattern, Kind, Operand, RuleSet, Tree
from patsel.rules.walk import subtrees, walk
from patsel.semantics.forms.model import Form

_PLAIN, _TARGET = CONSTANTS
_ANY_VALUE = "what may be a register"
_COMPUTED = "a computed immediate"


def misbuilt(rules: RuleSet, values: Sequence[SDValue]) -> Iterator[str]:
    """What is wrong with these outputs, of all that a form's trees don't show."""
    for value in values:
        if value.path is None and value.shape.opcode == _PLAIN:
            yield "it makes an operand with `getConstant`, and LLVM may put that in a register or not"
        if value.new and value.path is None:
            yield from _other_results(rules, value.new, value.result)
            yield from _in_another_class(rules, value.new, value.result)
            yield from misbuilt(rules, value.new.operands)


def _other_results(rules: RuleSet, new: NewNode, result: int) -> Iterator[str]:
    count = len(rules.instructions[new.opcode].outputs)
    if new.definitions not in (None, count):
        yield f"it gives {new.opcode} {new.definitions} results, and not {count}"
    if new.types and (type := known_type(new.types[result])):
        if type.name in ("OtherVT", "Glue"):
            yield f"it gives {new.opcode} a result of type {type.name}, which is no value"
        elif new.opcode == "EXTRACT_SUBREG" and new.operands:
            index = rules.subregisters.get(new.operands[-1].shape.symbol)
            # The type picks the class of the copy. Other instructions have a class of their own.
            sizes = {each.bits for each in rules.register_classes.values() if type.name in each.types}
            if index and index.bits > 0 and not index.word and index.bits not in (*sizes, type.bits):
                yield f"it extracts {index.name} as an {type.name}"


def _in_another_class(rules: RuleSet, new: NewNode, result: int) -> Iterator[str]:
    opcode, name = new.opcode, new.register_class
    results = (each.register_class for each in rules.instructions[opcode].outputs[result:])
    given, own = (rules.register_classes.get(each) for each in (name, next(results, "")))
    if given and own:
        is_other_bank = own.banks and given.banks and set(own.banks).isdisjoint(given.banks)
        if is_other_bank or (own.bits != given.bits and not (own.size_varies or given.size_varies)):
            yield f"it gives {opcode} a result in {given.name}, and not in {own.name}"


def misplaced(rules: RuleSet, pattern: ComplexPattern, form: Form, letters: str) -> Iterator[str]:
    """Each register that stands where an immediate must, and the reverse. `letters` are the contract's."""
    may_be_immediate = form.in_mir or _TARGET in pattern.roots  # The matched operand itself.
    selected = {
        name
        for path, tree in walk(form.source)
        if tree.kind is Kind.NODE and rules.operators[tree.op].opcode == _PLAIN
        for name in tree.names
        if path or not may_be_immediate
    }

    def is_selected(tree: Tree) -> bool:
        return tree.kind is Kind.VALUE and not selected.isdisjoint(tree.names)

    what = "it gives a constant of the DAG, which LLVM selects into a register, as"
    for number, (output, letter) in enumerate(zip(form.outputs, letters, strict=True), 1):
        if letter == "i" and is_selected(output):
            yield f"{what} output {number}, which is an immediate"
        if letter == "i" and output.kind in (Kind.REGISTER, Kind.INSTRUCTION):
            yield f"it gives a register as output {number}, which is an immediate"
    for tree in (each for each in subtrees(*form.outputs) if each.kind is Kind.INSTRUCTION):
        built = rules.instructions[tree.op]
        if len(tree.operands) != len(built.inputs) and not built.variadic:
            yield f"it gives {tree.op} {len(tree.operands)} operands, and not {len(built.inputs)}"
    for instruction, field, operand in _built_operands(rules, form):
        if _is_immediate(field):
            if is_selected(operand):
                yield f"{what} the immediate `{field.name}` of {instruction}"
            if operand.kind is Kind.INSTRUCTION:
                yield f"it gives a register as the immediate `{field.name}` of {instruction}"
        if field.record == field.register_class and operand.kind in (Kind.INT, Kind.TRANSFORM):
            yield f"it gives an immediate as `{field.name}` of {instruction}, which is a register"


def _is_immediate(field: Operand) -> bool:
    return not field.register_class and field.record != "unknown"


def _built_operands(rules: RuleSet, form: Form) -> Iterator[tuple[str, Operand, Tree]]:
    for tree in subtrees(*form.outputs):
        inputs = rules.instructions[tree.op].inputs if tree.kind is Kind.INSTRUCTION else ()
        yield from ((tree.op, *pair) for pair in zip(inputs, tree.operands, strict=False))


def newly_unusual(
    rules: RuleSet, old: Iterable[Form], new: Iterable[Form], letters: str
) -> Iterator[tuple[Form, str]]:
    """The forms that give a doubtful kind of operand where no earlier form did."""
    known = {each for form in old for each in _doubtful(rules, form, letters)}
    for form in new:
        for where, what in _doubtful(rules, form, letters):
            if known.isdisjoint({(where, what), (where, _COMPUTED)}):
                yield form, f"{what} {where}"


def _doubtful(rules: RuleSet, form: Form, letters: str) -> Iterator[tuple[str, str]]:
    """Where and what. Only some operands take an immediate, and only some values are symbols."""
    immediates = {name for tree in subtrees(form.source) if tree.op == "timm" for name in tree.names}

    def may_be_register(tree: Tree) -> bool:
        return tree.kind is Kind.REGISTER or (tree.kind is Kind.VALUE and immediates.isdisjoint(tree.names))

    for number, (output, letter) in enumerate(zip(form.outputs, letters, strict=False), 1):
        if letter == "r" and output.kind in (Kind.INT, Kind.TRANSFORM):
            yield (
                f"as output {number}",
                f"the immediate {output.value}" if output.kind is Kind.INT else _COMPUTED,
            )
        if letter == "i" and may_be_register(output):
            yield f"as output {number}", _ANY_VALUE
    for instruction, field, operand in _built_operands(rules, form):
        if _is_immediate(field) and may_be_register(operand):
            yield f"as `{field.name}` of {instruction}", _ANY_VALUE
    used = {name for tree in subtrees(*form.outputs) for name in tree.names}
    yield from (("that nothing selects", f"a new `{each.op}`") for each in form.made if each.names[0] in used)
