"""Answers the facts that guards ask for, with terms that range over all that a matched DAG could give."""

import functools
from collections.abc import Sequence

from patsel.cxx.facts import FIRST_RESULT_IS_MATCHED, OF_FIRST_RESULT, UNCHECKED, Ask, Fact, Opaque
from patsel.cxx.shapes import MADE, USER
from patsel.refine.source import Matched
from patsel.refine.verdict import UNREADABLE
from patsel.rules.guards import Condition
from patsel.rules.model import Kind
from patsel.semantics.arithmetic import maximum, minimum
from patsel.semantics.context import ProofContext
from patsel.semantics.isd.float_freedom import format_of
from patsel.semantics.target import Target
from patsel.semantics.values import Value, pick
from patsel.terms import FALSE, TRUE, Op, Term, all_of, const, floats, ite, postorder, substitute, variables


class Answers:
    def __init__(
        self, target: Target, context: ProofContext, root: Matched, made: Sequence[Matched] = ()
    ) -> None:
        self._made = made
        self._target = target
        self._context = context
        self._root = root
        self._unanswerable: dict[Fact, Term] = {}

    def value(self, condition: Condition, width: int = 1) -> Term:
        """A snippet's value, which is opaque wherever its C++ is unreadable or undefined."""
        context, meaning, name = self._context, condition.meaning, condition.name
        if isinstance(meaning, Opaque):
            return context.new_opaque(name, width, f"`{name}`, {UNREADABLE}: {meaning.reason}")
        in_llvm = meaning.in_llvm if self._target.backend.is_llvm else None
        for assumption in meaning.assumptions:
            if not (in_llvm and assumption == FIRST_RESULT_IS_MATCHED):
                context.assume(assumption)
        terms = (in_llvm[0], in_llvm[1] & meaning.defined) if in_llvm else (meaning.value, meaning.defined)
        bound = {v: self.fact(Fact.of(v)) for v in variables(*terms)}
        for fact in _subtarget_numbers(terms[0]):
            if bound[fact.term].op is Op.VAR:
                context.assume(f"the subtarget's `{fact.detail}` is less than 2**31")
        value, defined = (substitute(each, bound) for each in terms)
        if defined is TRUE:
            return value
        anything = context.new_opaque(name, value.width, f"`{name}`, where its C++ has undefined behaviour")
        return ite(defined, value, anything)

    def fact(self, fact: Fact) -> Term:
        width = fact.term.width
        if fact.ask is Ask.SUBTARGET:
            return self._target.meanings.answer(self._context, fact.detail)
        if fact.path[:1] == (USER,):
            if fact.ask is Ask.VALUE and len(fact.path) == 2:
                return self._context.user_operand(fact.path[1]).zext(width)
            return self._context.shared_input(
                f"{fact.ask.replace('_', ' ')} of the user {fact.detail}".strip(), width
            )
        is_made = fact.path[:1] == (MADE,)
        node: Matched | None = self._made[fact.path[1]] if is_made else self._root
        for step in fact.path[2 * is_made :]:
            node = node.operands[step] if node and step < len(node.operands) else None
        if node and fact.detail.startswith(OF_FIRST_RESULT):
            node = self._first_result(node)
        answer = self._of(node, fact.ask, fact.detail.removeprefix(OF_FIRST_RESULT)) if node else None
        if answer is not None:
            return answer.zext(width)
        if fact not in self._unanswerable:
            reason = f"a guard that asks more than the pattern says ({fact.ask} {fact.detail}".rstrip() + ")"
            self._unanswerable[fact] = self._context.new_opaque(fact.term.name, width, reason)
        return self._unanswerable[fact]

    def _first_result(self, node: Matched) -> Matched:
        """A plain value may be a later result of any node, unless it is a constant."""
        if node.first_result is None and node.values and node.tree.kind is not Kind.NODE:
            label, own = f"result 0 of {node.label}'s node", node.value
            is_later = self._context.new_input(f"{node.label} is a later result of its node", 1)
            other = Value.of(own.type, self._context.new_input(label, own.bits.width))
            value = pick(is_later & ~self._truth(node, Ask.CONSTANT), other, own)
            node.first_result = Matched(node.tree, label, [value])
        return node.first_result or node

    def _of(self, node: Matched, ask: Ask, detail: str = "") -> Term | None:
        if (ask, detail) not in node.facts:
            answer = self._answer(node, ask, detail)
            if answer is None:
                return None
            node.facts[ask, detail] = answer
        return node.facts[ask, detail]

    def _may_be_unused(self, node: Matched) -> bool:
        """Below the root, LLVM may have matched another result of the node than the one asked about."""
        has_one_result = node.constant or (node.tree.kind is Kind.NODE and len(node.values) < 2)
        return node is self._root or (self._target.backend.is_llvm and not has_one_result)

    def _truth(self, node: Matched, ask: Ask) -> Term:
        answer = self._of(node, ask)
        assert answer is not None
        return answer

    def _answer(self, node: Matched, ask: Ask, detail: str) -> Term | None:
        def free(text: str, width: int = 1) -> Term:
            return self._context.new_input(f"{node.label} {text}", width)

        if node.access and (answer := self._of_access(node, Fact(ask, (), detail))) is not None:
            return answer
        match ask:
            case Ask.CONSTANT if (
                not node.values or node.value.type.kind != "int" or node.value.type.vector_length
            ):
                return FALSE
            case Ask.CONSTANT:
                leaf = node.tree.kind in (Kind.VALUE, Kind.COMPLEX, Kind.REGISTER) and not node.constant
                return free("is a constant") if leaf else const(node.constant, 1)
            case Ask.VALUE if node.constant:
                return node.value.bits
            case Ask.VALUE if node.values and node.value.type.kind == "int":
                return ite(self._truth(node, Ask.CONSTANT), node.value.bits, 0)
            case Ask.NO_USE:
                return free("is unused") if self._may_be_unused(node) else FALSE
            case Ask.ONE_USE:
                return free("has one use")
            case Ask.NODE_ONE_USE:
                return free("has one use in all")
            case Ask.DIVERGENT:
                return FALSE if node.constant else free("is divergent")
            case Ask.BANK:
                return free(f"register bank {detail}".strip(), 32)
            case Ask.FLAG | Ask.PROPERTY:
                return free(f"is {detail}")
            case Ask.ANALYSIS if bits_read := self._target.rules.users_guards.get(detail):
                promise = f"`{detail}` holds only if no user reads more than a node's low {bits_read} bits"
                self._context.assume(f"{UNCHECKED}: {promise}" if self._target.backend.program else promise)
                return free(detail)
            case Ask.ANALYSIS if node.values:
                truth = (
                    self._target.meanings.analyse(self._context, detail, node.value) | node.value.any_poison
                )
                return free(detail) & self._context.choices_to_inputs(truth)
            case Ask.NEVER_SIGNALLING if node.values and node.value.type.kind == "float":
                f = format_of(node.value.type)
                quiet = (
                    element.any_poison | ~floats.is_signalling(f, element.bits)
                    for element in node.value.elements
                )
                return free("is never a signalling NaN") & self._context.choices_to_inputs(all_of(quiet))
            case Ask.KNOWN_ZERO | Ask.KNOWN_ONE | Ask.SIGN_BITS if (
                node.values and not node.value.type.vector_length
            ):
                bits = node.value.bits
                claimed = free(ask.replace("_", " "), 32 if ask is Ask.SIGN_BITS else bits.width)
                # An analysis may say anything of poison.
                known = ite(node.value.any_poison, claimed, _analysed(ask, bits, claimed, node.constant))
                return self._context.choices_to_inputs(known)
        return None

    def _of_access(self, node: Matched, fact: Fact) -> Term | None:
        assert node.access is not None
        form, memory = node.access
        match fact.ask:
            case Ask.ADDRESS_SPACE:
                return memory.space
            case Ask.ALIGNMENT:
                return memory.alignment
            case Ask.MEMORY_SIZE:
                return const((form.type.bits + 7) // 8, 64)
            case Ask.VOLATILE:
                return memory.volatile
            case Ask.INVARIANT:
                return memory.invariant
            case Ask.ORDERING:
                return memory.ordering
        return form.answer(fact)


@functools.lru_cache(maxsize=1 << 10)
def _subtarget_numbers(term: Term) -> list[Fact]:
    """The subtarget facts that the term does more with than test for equality. Their type isn't known."""
    used = (arg for part in postorder([term]) if part.op is not Op.EQ for arg in part.args)
    facts = map(Fact.of, dict.fromkeys(each for each in used if each.op is Op.VAR))
    return [fact for fact in facts if fact.ask is Ask.SUBTARGET]


def _analysed(ask: Ask, bits: Term, claimed: Term, exact: bool) -> Term:
    """An analysis result: `claimed`, weakened until it is true. So any sound result is possible."""
    if ask is Ask.SIGN_BITS:
        actual = ite(bits.sign, ~bits, bits).clz().zext(32)
        return actual if exact else minimum(maximum(claimed, claimed.like(1), False), actual, False)
    actual = bits if ask is Ask.KNOWN_ONE else ~bits
    return actual if exact else actual & claimed
