"""The C++ conditions of a combine's match, as terms. A part that no model here covers is opaque."""

import operator
import re
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

from patsel.cxx.facts import UNCHECKED
from patsel.cxx.syntax import Syntax, parse_body
from patsel.cxx.values import Untranslatable
from patsel.rules.mir import CxxCondition
from patsel.rules.model import ValueType
from patsel.semantics.context import ProofContext
from patsel.semantics.gisel.differences import PREDICATES
from patsel.semantics.gisel.signature import size
from patsel.semantics.gisel.typings import Typing
from patsel.semantics.values import Value, element_of
from patsel.terms import Term, all_of, const, ite

_PREFIX = "mir_operand_"
_COMPARES: dict[str, Callable[[Term, Term], Term]] = {
    "==": Term.eq,
    "!=": Term.ne,
    "<": Term.ult,
    "<=": Term.ule,
    ">": Term.ugt,
    ">=": Term.uge,
}
_FLOAT_PACKING = {16: "<e", 32: "<f", 64: "<d"}
_NUMBER_BITS = 32


class Match(Protocol):
    """The matched instructions, by the names of their operands."""

    context: ProofContext
    typing: Typing
    values: dict[str, Value]

    def has_one_use(self, name: str) -> Term: ...

    def is_undef(self, name: str) -> Term: ...


class _Operand(NamedTuple):
    name: str


class _Register(NamedTuple):
    name: str


class _Type(NamedTuple):
    """An LLT. Two of one size may still differ, as a pointer does from an integer."""

    of: str
    type: ValueType


_CxxValue: TypeAlias = Term | _Operand | _Register | _Type


def depends_on_types(condition: CxxCondition) -> bool:
    """Whether it may rule out some types and allow others."""
    return "getType" in condition.code or "computeNumSignBits" in condition.code


def condition_holds(match: Match, condition: CxxCondition) -> Term:
    code = re.sub(r"\$\{(\w+)\}", rf"{_PREFIX}\1", condition.code)
    try:
        statements = parse_body(code).children
        if [each.kind for each in statements] != ["return_statement"] or not statements[0].children:
            raise Untranslatable("it is not one `return`")
    except Untranslatable as error:
        return match.context.new_opaque("condition", 1, f"a C++ condition that can't be read: {error}")
    return _Translator(match, dict(condition.renamed)).truth(statements[0].children[0])


class _Translator:
    def __init__(self, match: Match, renamed: dict[str, str]) -> None:
        self._match, self._context, self._renamed = match, match.context, renamed

    def truth(self, syntax: Syntax) -> Term:
        try:
            if isinstance(value := self._evaluate(syntax), Term):
                return value.ne(0)
            raise syntax.unsupported()
        except Untranslatable:
            called = syntax["function"].text if syntax.kind == "call_expression" else ""
            text = re.sub(rf"{_PREFIX}(\w+)", r"${\1}", f"`{called}`" if called else syntax.quoted)
            return self._context.new_opaque("condition", 1, f"the C++ of {text}, which isn't translated")

    def _evaluate(self, syntax: Syntax) -> _CxxValue:
        text = syntax.text
        match syntax.kind:
            case "parenthesized_expression":
                return self._evaluate(syntax.children[0])
            case "true" | "false":
                return const(text == "true", 1)
            case "number_literal" if re.fullmatch(r"0|[1-9]\d{0,8}", text):
                return const(int(text), _NUMBER_BITS)
            case "qualified_identifier" if re.sub(r"^(Cmp|[IF]Cmp)Inst::", "", text) in PREDICATES:
                return const(PREDICATES[text.rpartition(":")[2]], _NUMBER_BITS)
            case "identifier" if text.startswith(_PREFIX):
                name = text.removeprefix(_PREFIX)
                if (name := self._renamed.get(name, name)) in self._match.values:
                    return _Operand(name)
            case "unary_expression" if syntax.words[0] == "!":
                return ~self.truth(syntax["argument"])
            case "binary_expression":
                return self._binary(syntax)
            case "call_expression":
                return self._call(syntax)
        raise syntax.unsupported()

    def _binary(self, syntax: Syntax) -> Term:
        left, right = syntax["left"], syntax["right"]
        symbol = syntax.words[len(left.words)]
        if symbol in ("&&", "||"):
            join: Callable[[Term, Term], Term] = operator.and_ if symbol == "&&" else operator.or_
            return join(self.truth(left), self.truth(right))
        match self._evaluate(left), self._evaluate(right):
            case Term() as a, Term() as b if symbol in _COMPARES:
                return _COMPARES[symbol](a.zext(_NUMBER_BITS), b.zext(_NUMBER_BITS))
            case _Type() as a, _Type() as b if symbol in ("==", "!="):
                equal = const(a.type == b.type, 1) & self._is_pointer(a).eq(self._is_pointer(b))
                return equal if symbol == "==" else ~equal
        raise syntax.unsupported()

    def _is_pointer(self, type: _Type) -> Term:
        return self._context.shared_input(f"${type.of} holds a pointer", 1)

    def _call(self, syntax: Syntax) -> _CxxValue:
        function, args = syntax["function"], syntax["arguments"].children
        if function.text == "Helper.isLegalOrBeforeLegalizer":
            return self._context.new_input("it is legal", 1)
        if function.kind == "field_expression" and not args:
            found = self._method(self._evaluate(function["argument"]), function["field"].text)
        else:
            first = self._evaluate(args[0]) if args else None
            is_register = isinstance(first, _Operand | _Register) and first.name in self._match.typing
            found = None
            if is_register and isinstance(first, _Operand | _Register):
                found = self._query(function.text, first.name, [each.text for each in args[1:]])
        if found is None:
            raise syntax.unsupported()
        return found

    def _method(self, owner: _CxxValue, method: str) -> _CxxValue | None:
        match owner, method:
            case _Operand(name), "getReg" if name in self._match.typing:
                return _Register(name)
            case _Operand(name), "getPredicate" if name not in self._match.typing:
                return self._match.values[name].bits
            case _Type(of, type), "getScalarType":
                return _Type(of, element_of(type))
            case _Type(_, type), "getScalarSizeInBits" | "getSizeInBits":
                return const(size(type) if "Scalar" in method else type.bits, _NUMBER_BITS)
            case _Type(_, type), "isVector":
                return const(type.vector_length > 0, 1)
            case _Type(_, type) as whole, "isPointer" | "isScalar":
                return const(not type.vector_length, 1) & self._is_pointer(whole).eq(method == "isPointer")
        return None

    def _query(self, function: str, name: str, rest: Sequence[str]) -> _CxxValue | None:
        """A function of one register. An analysis may fail to find what is true, so that is an input."""
        match, context = self._match, self._context
        value = match.values[name]
        match function, rest:
            case "MRI.getType", []:
                return _Type(name, value.type)
            case "MRI.hasOneNonDBGUse", []:
                return match.has_one_use(name)
            case "MRI.hasOneUse", []:
                return match.has_one_use(name) & context.shared_input(f"${name} has no debug use", 1)
            case "isGuaranteedNotToBePoison", ["MRI"]:
                return context.new_input(f"${name} is known not to be poison", 1) & ~value.any_poison
            case "isGuaranteedNotToBeUndefOrPoison", ["MRI"]:
                known = context.new_input(f"${name} is known to be well defined", 1)
                return known & ~value.any_poison & ~match.is_undef(name)
            case "VT->computeNumSignBits" | "KB->computeNumSignBits", []:
                return self._sign_bits(name, value)
            case "Helper.matchConstantFPOp", [literal] if re.fullmatch(r"-?\d{1,4}\.\d{1,4}", literal):
                return self._is_float_constant(name, value, float(literal))
        return None

    def _sign_bits(self, name: str, value: Value) -> Term:
        claimed, bits = self._context.new_input(f"sign bits of ${name}", _NUMBER_BITS), size(value.type)
        tops = ((each, each.bits.ashr((-claimed + bits).zext(bits))) for each in value.elements)
        is_true = all_of(each.any_poison | top.eq(0) | top.eq(-1) for each, top in tops)
        return ite(claimed.ne(0) & claimed.ule(bits) & is_true, claimed, 1)

    def _is_float_constant(self, name: str, value: Value, number: float) -> Term | None:
        if (packing := _FLOAT_PACKING.get(size(value.type))) is None:
            return None
        self._context.assume(f"{UNCHECKED}: matchConstantFPOp accepts only that constant, or a splat of it")
        bits = int.from_bytes(struct.pack(packing, number), "little")
        equal = all_of(each.bits.eq(bits) for each in value.elements) & ~value.any_poison
        return self._context.shared_input(f"${name} is a constant", 1) & equal
