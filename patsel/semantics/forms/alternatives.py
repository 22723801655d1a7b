"""The forms that a matcher can run, as its alternatives."""

import functools
from collections.abc import Collection, Iterator

from patsel.cache import digest
from patsel.cxx.facts import OF_USERS, Ask, Fact
from patsel.cxx.shapes import CONSTANTS, FLOAT_CONSTANTS, MADE, USER
from patsel.rules.model import Kind, RuleSet, Tree
from patsel.rules.show import show
from patsel.rules.walk import subtrees, walk
from patsel.semantics.forms.model import SHIFTS, Exploration, Form
from patsel.semantics.selection import Alternative, Build, Output, Physical
from patsel.terms import FALSE, Term, all_of, const, substitute, variables
from patsel.terms.program import pack
from patsel.terms.walk import is_word_arithmetic


class _NeedsHost(Exception):
    """The form needs what only LLVM has: the matched node's user, the function's state, or a new node."""


@functools.lru_cache(maxsize=1 << 14)
def form_id(form: Form) -> str:
    """A hash of what the form matches and gives, and not of how the C++ is written."""
    terms = pack([form.guard, form.defined, *form.immediates])
    notes = filter(None, ("in machine IR" * form.in_mir, form.misbuilt))
    return digest(repr((form.source, form.outputs, form.made, terms)), *notes)[:12]


def form_name(form: Form) -> str:
    return f"{show(form.source)} [{form_id(form)}]"


def is_unfolded(rules: RuleSet, form: Form) -> Term:
    """Whether the form shifts by no constant 0, which `getNode` folds. A proof assumes it."""

    def opcode(tree: Tree) -> str:
        return rules.operators[tree.op].opcode if tree.kind is Kind.NODE else ""

    return all_of(
        Fact(Ask.VALUE, (*path, 1)).term.ne(0)
        for path, tree in (() if form.in_mir else walk(form.source))
        if opcode(tree) in SHIFTS and opcode(tree.operands[1]) in CONSTANTS
    )


def alternatives(
    rules: RuleSet, exploration: Exploration, type: str, letters: str, answered: Collection[str]
) -> Iterator[Alternative]:
    """`letters` is the contract's `ComplexModel.outputs`, and `answered` the facts that a matcher has."""
    for form in exploration.forms:
        if form.source.types == (type,):
            try:
                found = _alternative(rules, form, letters, answered)
            except _NeedsHost:
                continue
            if found.guard is not FALSE:
                yield found


def _alternative(rules: RuleSet, form: Form, letters: str, answered: Collection[str]) -> Alternative:
    nodes = (tree for tree in subtrees(form.source) if tree.kind is Kind.NODE and tree.names)
    constants = {t.names[0] for t in nodes if rules.operators[t.op].opcode in (*CONSTANTS, *FLOAT_CONSTANTS)}

    def computed(term: Term) -> Term:
        # The proof covers every answer to these, so any one will do.
        free = (each for each in variables(term) if _is_free(Fact.of(each)))
        term = substitute(term, {each: each.like(0) for each in free})
        for fact in map(Fact.of, variables(term)):
            if fact.detail not in answered if fact.ask is Ask.SUBTARGET else min(fact.path, default=0) < 0:
                raise _NeedsHost
        if not is_word_arithmetic(term):
            raise _NeedsHost
        return term

    def output(tree: Tree, letter: str = "r") -> Output:
        match tree.kind:
            case Kind.INT:
                return const(tree.value, rules.types[tree.types[0]].bits)
            case Kind.TRANSFORM:
                return computed(form.immediates[tree.value])
            case Kind.REGISTER | Kind.SYMBOL if tree.op.isidentifier():
                return Physical(tree.op)
            case Kind.INSTRUCTION if not tree.value:
                return Build(rules.instructions[tree.op], tuple(map(output, tree.operands)))
            case Kind.VALUE if not tree.names[0].startswith("made") and (tree.names[0] in constants) == (
                letter == "i"
            ):
                return tree.names[0]
        raise _NeedsHost

    outputs = tuple(map(output, form.outputs, letters))
    guard = form.matches & form.defined & is_unfolded(rules, form)
    return Alternative(form_name(form), form.source, outputs, computed(guard))


def _is_free(fact: Fact) -> bool:
    is_known_bits = fact.ask in (Ask.KNOWN_ZERO, Ask.KNOWN_ONE) and fact.path[:1] == (MADE,)
    return (
        is_known_bits
        or fact.detail.startswith(OF_USERS)
        or (fact.ask, fact.path) == (Ask.ADDRESS_SPACE, (USER,))
    )
