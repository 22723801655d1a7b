"""Reads a `GICombineRule`, and expands its fragments and variadic operands into permutations."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from patsel.cxx.definitions import words_in
from patsel.cxx.lexical import without_comments
from patsel.diagnostics import InputError
from patsel.frontend.expand import MAX_NODES
from patsel.frontend.infer.forms import MAX_DEPTH
from patsel.frontend.mir.instructions import (
    VARIADIC,
    arguments,
    operator_of,
    read_instruction,
    read_operand,
)
from patsel.frontend.records import fields
from patsel.frontend.records.names import describe
from patsel.rules.mir import Combine, CxxCombine, CxxCondition, MirInstruction, MirOperand, Permutation
from patsel.tablegen import Dag, Record

_MOST_PERMUTATIONS = 256
_MOST_PARTS = 256  # The instructions and operands of a match, or of an apply.
_VARIADIC_LENGTHS = 4  # How many lengths of a `GIVariadic` are tried, from its least.


class _Part(NamedTuple):
    """Some of a match."""

    instructions: Sequence[MirInstruction] = ()
    conditions: Sequence[CxxCondition] = ()


def read_combine(record: Record) -> tuple[Combine | CxxCombine, str, str, str]:
    """The record, the text of its match and of its apply, and all that its verdict depends on."""
    names = ("Action0", "Action1") if record.has("Action0") else ("Match", "Apply")
    defs, match, apply = (fields.dag(record, name) for name in ("Defs", *names))
    used = [each.operator for each in match.args if isinstance(each, Dag)]
    fragments = [each for each in used if isinstance(each, Record) and each.is_a("GICombinePatFrag")]
    inner = [dag for each in fragments for dag in fields.many(each, "Alternatives", Dag, "dags")]
    code = tuple(str(each) for dag in (match, apply, *inner) for each in dag.args if isinstance(each, str))
    predicates = [fields.text(each, "CondString", "") for each in fields.records(record, "Predicates")]
    parameters = [fields.dag(each, name) for each in fragments for name in ("OutOperands", "InOperands")]
    _check_size(record, dags := (defs, match, apply, *inner, *parameters))
    content = repr(([_spell(dag, True) for dag in dags], predicates))
    texts = _spell(match), _spell(apply)
    is_cxx = _spell(match.operator) != "match" or "wip_match_opcode" in map(_spell, used)
    if is_cxx or any(isinstance(each, str) for each in apply.args):
        return CxxCombine(code), *texts, content
    try:
        permutations, bound = _permutations(defs, match, apply)
    except InputError as error:
        return Combine((), code, unreadable=error.message), *texts, content
    signatures = {each.signature for p in permutations for each in (*p.match, *p.apply)}
    return Combine(permutations, code, bool(predicates), bound), *texts, content + repr(sorted(signatures))


def _check_size(record: Record, level: Sequence[Dag]) -> None:
    """Dags may share their parts, so a short file can hold one of any size."""
    size = depth = 0
    while level:
        size, depth = size + sum(len(dag.args) + 1 for dag in level), depth + 1
        if size > MAX_NODES or depth > MAX_DEPTH:
            message = f"this combine is too large: the limit is {MAX_NODES:,} nodes, {MAX_DEPTH} deep"
            raise InputError(message, record.span)
        level = [each for dag in level for each in (dag.operator, *dag.args) if isinstance(each, Dag)]


def _check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(f"it has more than {most} {what}")


def _spell(value: object, by_words: bool = False) -> str:
    """The value as TableGen. With `by_words`, the comments and the spacing of C++ make no difference."""
    if isinstance(value, Dag):
        named = (
            ":".join(filter(None, [_spell(each, by_words), name and f"${name}"]))
            for each, name in arguments(value)
        )
        return f"({' '.join([_spell(value.operator), ', '.join(named)]).strip()})"
    if isinstance(value, str):
        words = words_in(without_comments(value.encode(errors="replace"))) if by_words else value.split()
        return f"[{{ {' '.join(words)} }}]"
    return describe(value) if isinstance(value, Record) else "" if value is None else str(value)


def _permutations(defs: Dag, match: Dag, apply: Dag) -> tuple[tuple[Permutation, ...], int]:
    roots = [name for value, name in arguments(defs) if _spell(value) == "root"]
    if len(roots) != 1:
        raise InputError("it must have one root")
    choices = [_alternatives(value, name, number) for number, (value, name) in enumerate(arguments(match))]
    built = [_instruction(*each) for each in arguments(apply)]
    _check_count(math.prod(map(len, choices)), _MOST_PERMUTATIONS, "permutations")
    found, bound = [], 0
    for parts in itertools.product(*choices):
        matched = [each for part in parts for each in part.instructions]
        conditions = tuple(each for part in parts for each in part.conditions)
        packs = {o.name: o.type for each in matched for o in each.uses if o.type.startswith(VARIADIC)}
        ranges = []
        for type in packs.values():
            least, most = map(int, type.split()[1:])
            last = least + _VARIADIC_LENGTHS - 1
            bound = bound if 0 < most <= last else max(bound, last)
            ranges.append(range(least, min(most or last, last) + 1))
        for lengths in itertools.product(*ranges):
            counter, sizes = itertools.count(), dict(zip(packs, lengths, strict=True))
            for side in (matched, built):
                count = sum(1 + sum(sizes.get(o.name, 1) for o in each.operands) for each in side)
                _check_count(count, _MOST_PARTS, "instructions and operands on one side")
            source, result = ([_completed(i, sizes, counter) for i in side] for side in (matched, built))
            found.append(Permutation(_from_root(source, roots[0]), conditions, _in_order(result, result)))
            _check_count(len(found), _MOST_PERMUTATIONS, "permutations")
    return tuple(found), bound


def _instruction(value: object, name: str) -> MirInstruction:
    if not isinstance(value, Dag):
        raise InputError(f"`{_spell(value)}` is not a pattern")
    return read_instruction(value, name)


def _alternatives(value: object, name: str, number: int) -> list[_Part]:
    if isinstance(value, str):
        return [_Part(conditions=[CxxCondition(str(value))])]
    if not isinstance(value, Dag) or not (fragment := operator_of(value)).is_a("GICombinePatFrag"):
        return [_Part([_instruction(value, name)])]
    outs, ins = ([*arguments(fields.dag(fragment, field))] for field in ("OutOperands", "InOperands"))
    given = [read_operand(*each) for each in arguments(value)]
    if len(given) != len(outs) + len(ins):
        raise InputError(f"{describe(fragment)} takes {len(outs) + len(ins)} operands")
    passed = {parameter: operand for (_, parameter), operand in zip((*outs, *ins), given, strict=True)}
    root = next((parameter for kind, parameter in outs if _spell(kind) == "root"), "")
    return [
        _inlined(each, passed, f"{number}.", root, name)
        for each in fields.many(fragment, "Alternatives", Dag, "dags")
    ]


def _inlined(pattern: Dag, passed: Mapping[str, MirOperand], prefix: str, root: str, name: str) -> _Part:
    """One alternative of a fragment. Its own names get `prefix`, and its root the `name` of the call."""
    renamed: dict[str, str] = {parameter: operand.name for parameter, operand in passed.items()}

    def operand(own: MirOperand) -> MirOperand:
        if given := passed.get(own.name):
            value = own.value if given.value is None else given.value
            return MirOperand(given.name, given.type or own.type, value)
        return replace(own, name=own.name and renamed.setdefault(own.name, prefix + own.name))

    instructions = []
    for value, label in arguments(pattern):
        if not isinstance(value, str):
            own = _instruction(value, label)
            is_root = any(each.name == root for each in own.defs)
            new = renamed[label] = (name if is_root else "") or (label and prefix + label)
            defs, uses = (tuple(map(operand, side)) for side in (own.defs, own.uses))
            instructions.append(replace(own, defs=defs, uses=uses, name=new))
    codes = (str(each) for each in pattern.args if isinstance(each, str))
    return _Part(instructions, [CxxCondition(code, tuple(renamed.items())) for code in codes])


def _completed(
    instruction: MirInstruction, sizes: Mapping[str, int], numbers: Iterator[int]
) -> MirInstruction:
    """Spell out each variadic operand, and name each unnamed one."""
    uses: list[MirOperand] = []
    for each in instruction.uses:
        if each.name in sizes:
            uses += (MirOperand(f"{each.name}[{index}]") for index in range(sizes[each.name]))
        else:
            uses.append(each if each.name else replace(each, name=f"#{next(numbers)}"))
    return replace(instruction, uses=tuple(uses))


def _from_root(match: Sequence[MirInstruction], root: str) -> tuple[MirInstruction, ...]:
    named = [each for each in match if each.name == root]
    found = named or [each for each in match if any(operand.name == root for operand in each.defs)]
    if not found:
        raise InputError(f"no instruction of its match is the root ${root}")
    ordered = _in_order(match, found[:1])
    if len(ordered) != len(match):
        raise InputError("an instruction of its match doesn't lead to the root")
    return ordered


def _in_order(every: Sequence[MirInstruction], last: Sequence[MirInstruction]) -> tuple[MirInstruction, ...]:
    """The instructions of `last` and those that they use, each after the ones that define its operands."""
    names = [operand.name for each in every for operand in each.defs]
    if twice := next((name for name in names if names.count(name) > 1), ""):
        raise InputError(f"it defines ${twice} twice")
    definitions = {operand.name: each for each in every for operand in each.defs}
    ordered: list[MirInstruction] = []

    def visit(instruction: MirInstruction, users: tuple[MirInstruction, ...]) -> None:
        if instruction in users:
            raise InputError(f"its {instruction.opcode} depends on its own result")
        if not any(instruction is each for each in ordered):
            for operand in instruction.uses:
                if operand.name in definitions:
                    visit(definitions[operand.name], (*users, instruction))
            ordered.append(instruction)

    for each in last:
        visit(each, ())
    return tuple(ordered)
