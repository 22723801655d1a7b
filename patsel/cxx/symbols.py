"""What a name that is no local variable means: a type, a constant, a member or a function."""

import contextlib
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Protocol

from msgspec.structs import replace

from patsel.cxx import integers, valuetypes
from patsel.cxx.conversions import coerce
from patsel.cxx.definitions import OPERATOR, Definition, Sort, words_in
from patsel.cxx.environment import SnippetContext
from patsel.cxx.functions import CxxFunction, read_function, with_defaults
from patsel.cxx.mir.registers import bank_number
from patsel.cxx.names import (
    BOOL,
    CONSTANTS,
    ENUM_INT,
    INT,
    INT64,
    UINT64,
    UNSIGNED,
    is_constant,
    is_type,
    limits,
    read_type,
    unqualified,
)
from patsel.cxx.program import Scope
from patsel.cxx.run import Frame, Run
from patsel.cxx.syntax import Syntax, declared_names, parse_body, parse_expression, words_of
from patsel.cxx.values import (
    DAG,
    NOTHING,
    SUBTARGET,
    CxxType,
    CxxValue,
    Int,
    IntType,
    Lambda,
    Name,
    Query,
    Template,
    Untranslatable,
)
from patsel.terms import TRUE

QUERY_ROOTS = ("TM", "MF", "OptLevel")
_SERVICES = ("MRI", "VT", "KB", "RBI", "TRI", "TII")  # Members that GlobalISel's base classes may declare.
_CALLABLE = (Sort.FUNCTION, Sort.PROTOTYPE)
_VALUES = (Sort.ENUMERATOR, Sort.VARIABLE, Sort.MACRO)
# Only such a macro means the same as an expression would, wherever it stands.
_SELF_CONTAINED = re.compile(r"\s+(-?[\w:]+|\(([^()]|\([^()]*\))*\))\s*")


class Evaluator(Protocol):
    def evaluate(self, node: Syntax) -> CxxValue: ...

    def execute(self, node: Syntax) -> None: ...


class Symbols:
    def __init__(self, context: SnippetContext, evaluator: Callable[[Run], Evaluator]) -> None:
        self._context = context
        self._environment = context.environment
        self._program = context.environment.program
        self._memo = context.environment.memo
        self._evaluator = evaluator

    def _find(
        self, name: str, scope: Scope, sorts: Sequence[Sort], imported: bool = False
    ) -> list[Definition]:
        written = tuple(name.removeprefix("::").removeprefix("llvm::").split("::"))
        if name.startswith(("::", "llvm::")):
            scope = Scope(scope.file, ())
        return [each for each in self._program.find(written, scope, imported) if each.sort in sorts]

    def type(self, type: CxxType, scope: Scope) -> CxxType:
        """The type with the back end's enums and aliases replaced by what they stand for."""
        if isinstance(type, IntType):
            return type
        if isinstance(type, Template):
            return (
                type
                if type.fields
                else replace(type, arguments=tuple(self.type(each, scope) for each in type.arguments))
            )
        if (key := ("type", type, scope)) not in self._memo:
            self._memo[key] = type  # Stops infinite recursion.
            found = self._named_type(type, scope)
            if found and (self._program.has_rival(found) or found.value.rstrip().endswith("&")):
                return type  # It has no model.
            if found and found.value:
                self._memo[key] = self.type(read_type(words_of(found.value)), self._program.scope_of(found))
            elif not found and (struct := self._struct(type, scope)):
                self._memo[key] = struct
            elif found:
                self._memo[key] = ENUM_INT  # For the casts in its own enumerators.
                self._memo[key] = ENUM_INT if (wide := self._promoted(found)) == INT else wide
        resolved: CxxType = self._memo[key]
        return resolved

    def _struct(self, name: str, scope: Scope) -> Template | None:
        """A class of the back end that is plain data, if its fields can be read."""
        head = next(iter(self._find(name.removesuffix("*"), scope, [Sort.CLASS])), None)
        members = self._program.plain_members(head) if head and not name.endswith("*") else ()
        if head is None or not _copies_plainly(head, members):
            return None
        run = Run(self._context)
        try:
            for each in members:
                if each.sort is Sort.VARIABLE and "static" not in each.words and not run.find(each.name):
                    if any(map(run.find, each.words)):  # Its first value depends on another field's.
                        return None
                    run.frame.scope = self._program.scope_of(each)
                    self._evaluator(run).execute(parse_body(f"{each.text};").children[0])
        except Untranslatable:
            return None
        fields = {name: place.variable for name, place in run.frame.variables[0].items()}
        types, values = ([getattr(each, part) for each in fields.values()] for part in ("type", "value"))
        has_constructor = any(each.name == head.name and "default" not in each.words[-1:] for each in members)
        struct = Template("struct", (*types,), head.name, False, (*fields,), (*values,), has_constructor)
        return struct if fields else None

    def _named_type(self, type: CxxType, scope: Scope) -> Definition | None:
        if not isinstance(type, str):
            return None
        sorts = Sort.ENUM, Sort.ALIAS
        return next(iter(self._find(type, scope, sorts) or self._find(type, scope, sorts, True)), None)

    def _is_enum(self, type: CxxType, scope: Scope) -> bool:
        if not isinstance(self.type(type, scope), IntType) or not (found := self._named_type(type, scope)):
            return False
        return found.sort is Sort.ENUM or self._is_enum(
            read_type(words_of(found.value)), self._program.scope_of(found)
        )

    def hides(self, written: str, scope: Scope, is_modelled: bool) -> bool:
        """Whether `using` this qualified name changes what its last part means."""
        seen, meant = (
            self._find(each, scope, tuple(Sort)) for each in (written.rpartition("::")[2], written)
        )
        return seen != meant and (bool(seen) or is_modelled)

    def overloads(self, definitions: Sequence[Definition]) -> list[CxxFunction]:
        if (key := ("overloads", *definitions)) not in self._memo:
            self._memo[key] = with_defaults(
                [self._read(each) for each in definitions if each.sort in _CALLABLE]
            )
        found: list[CxxFunction] = self._memo[key]
        return found

    def _read(self, definition: Definition) -> CxxFunction:
        scope = self._program.scope_of(definition)
        self._check_preprocessor(definition)
        function = read_function(definition)
        marked = tuple(replace(each, is_enum=self._is_enum(each.type, scope)) for each in function.parameters)
        return replace(function, parameters=marked).with_types(lambda type: self.type(type, scope))

    def _check_preprocessor(self, definition: Definition) -> None:
        """Refuse it if an `#if` may drop it for another, or a macro replaces a name that isn't looked up."""
        if self._program.has_rival(definition):
            raise Untranslatable(f"`{definition.name}` has several definitions, and an `#if` chooses")
        sources, words = self._program.sources, definition.words
        macros = sources.macros(self._program.scope_of(definition).file)
        for before, word in pairwise(words):
            if word in macros and (
                before in (".", "->") or is_type([word]) or word in declared_names(definition.text)
            ):
                raise Untranslatable(f"the macro `{word}` replaces a name in `{definition.name}`")

    def callable_from(self, frame: Frame, name: str) -> list[CxxFunction]:
        """`functions`, without the overloads that are declared only after the caller."""
        every, caller = self.functions(name, frame.scope), frame.definition
        if len(every) < 2 or caller is None:
            return every
        found = self._find(name, frame.scope, _CALLABLE)
        earlier = self.overloads([each for each in found if self._program.is_declared_by(each, caller)])
        return [
            each for each in every if any(each.signature == other.signature for other in earlier)
        ] or every

    def by_arguments(self, name: str, scope: Scope, count: int) -> list[CxxFunction]:
        """The overloads that argument-dependent lookup may add. One of LLVM's namespace needs a class."""
        return [
            each
            for each in self.overloads(self._program.by_arguments(name, scope))
            if count and each.takes(count) and each.definition
            if each.definition.scope
            or any(p.is_enum or not isinstance(p.type, IntType) for p in each.parameters)
        ]

    def functions(self, name: str, scope: Scope, imported: bool = False) -> list[CxxFunction]:
        return self.overloads(self._find(name, scope, _CALLABLE, imported))

    def stand_ins(self, name: str) -> Sequence[Definition]:
        replacements = self._environment.replacements
        return replacements.find((name.rpartition("::")[2],), replacements.home)

    def value(self, run: Run, written: str) -> CxxValue | None:
        name, frame = unqualified(written), run.frame
        if macros := self._program.macros(name.rpartition("::")[2], frame.scope):
            if len(macros) > 1 or self._find(written, frame.scope, _VALUES) != macros:
                raise Untranslatable(f"`{name}` has several definitions, and one is a macro")
            # Its body is evaluated outside every scope.
            outside = Scope(frame.scope.file, ())
            for word in macros[0].words[1:]:
                here, there = (self._find(word, each, tuple(Sort)) for each in (frame.scope, outside))
                if run.find(word) or (there and here != there):
                    raise Untranslatable(f"`{word}` means something else where the macro `{name}` is used")
            return self._constant(macros[0])
        if name in CONSTANTS:
            return integers.number(*CONSTANTS[name])
        if name.startswith("MVT::"):
            return valuetypes.named(run, name.rpartition("::")[2])
        if (
            name == DAG.text
            or "ISD::" in name
            or name.startswith(("MachineInstr::", "Intrinsic::", "CodeModel::"))
        ):
            return Name(name)
        if name in QUERY_ROOTS:
            return Query(name)
        if name == "nullopt":
            return NOTHING
        if replaced := self.stand_ins(name):
            return self._defined(replaced, frame.this)
        if found := self._find(written, frame.scope, _VALUES):
            return self._defined(found, frame.this, frame.definition)
        if name == SUBTARGET:
            return self._program.subtarget
        if found := self._find(written, frame.scope, _VALUES, imported=True):
            return self._defined(found, frame.this)
        for depth in range(len(frame.scope.path), -1, -1):
            if (
                known := self._environment.constants.get("::".join((*frame.scope.path[:depth], name)))
            ) is not None:
                return integers.enumerator(known)
        if self._context.machine_ir and (member := self._of_global_isel(run, written)):
            return member
        if len(named := self.functions(written, frame.scope)) == 1 and named[0].definition:
            function = named[0].definition  # Its name stands for a pointer to it.
            return Lambda(named[0], Frame(self._program.scope_of(function), None, None, function))
        return self._generated(name, frame)

    def _of_global_isel(self, run: Run, written: str) -> CxxValue | None:
        if written.startswith("TargetOpcode::") and not self._program.target:
            return Name(written)
        return Query(written) if written in _SERVICES else bank_number(run, written.rpartition("::")[2])

    def _generated(self, name: str, frame: Frame) -> CxxValue | None:
        """A name from a file that TableGen generates: an instruction, a register, a feature or its field."""
        namespace, _, last = name.rpartition("::")
        target = self._program.target
        if namespace in ("APFloat", "APFloatBase") and last.startswith("S_"):
            return Name(f"APFloatBase::{last}")
        if not target:
            return Name(name) if name == "TargetOpcode::EXTRACT_SUBREG" else None
        if namespace in (target, "TargetOpcode") or (not namespace and target in frame.scope.path):
            return Name(f"{target}::{last}")
        return field(last) if not namespace and frame.this == self._program.subtarget else None

    def member(self, owner: Query, name: str) -> CxxValue | None:
        found = [each for each in self._program.members(owner.cxx_class, name) if each.sort in _VALUES]
        return self._defined(found, owner) if found else None

    def _defined(
        self, found: Sequence[Definition], owner: Query | None, within: Definition | None = None
    ) -> CxxValue:
        definition = found[0]
        if len(found) > 1 and len(found := [each for each in found if "=" in each.words]) != 1:
            raise Untranslatable(f"`{definition.name}` has several definitions")
        definition = found[0]
        self._check_preprocessor(definition)
        if definition.sort is Sort.ENUMERATOR:
            return self._enumerator(definition, within)
        is_member = self._program.is_member(definition)
        if definition.sort is Sort.VARIABLE and is_member and "static" not in definition.words:
            return self._data_member(definition, owner)
        return self._constant(definition)

    def _data_member(self, definition: Definition, owner: Query | None) -> CxxValue:
        words = words_of(definition.value)
        if known := next(filter(None, map(self._program.object_of, reversed(words))), None):
            return known
        if owner is None or definition.scope[-1] not in self._program.lineage(owner.cxx_class):
            raise Untranslatable(f"the object that has the field `{definition.name}` isn't known")
        type = self.type(read_type(words), self._program.scope_of(definition))
        if owner != self._program.subtarget:
            if isinstance(type, IntType) and type not in (BOOL, ENUM_INT):  # A fact can't hold every number.
                raise Untranslatable(f"the value of the field `{definition.name}` isn't known")
            return Query(f"{owner.text}->{definition.name}")
        return coerce(type, field(definition.name)) if isinstance(type, IntType) else field(definition.name)

    def _constant(self, definition: Definition) -> CxxValue:
        if (enum := definition.enum) and definition.value.endswith(" + 1"):
            self._count_up(enum)
        if definition not in self._memo:
            self._memo[definition] = None  # Stops infinite recursion.
            try:
                self._memo[definition] = self._initial(definition)
            except Untranslatable as error:
                self._memo[definition] = str(error)
            except RecursionError:
                del self._memo[definition]
                raise
        value: CxxValue | str | None = self._memo[definition]
        if value is None or isinstance(value, str):
            raise Untranslatable(
                f"the value of `{definition.name}` isn't known: {value or 'it needs itself'}"
            )
        return value

    def _count_up(self, enum: Definition) -> None:
        """Evaluates the enumerators in order, since each that has no initializer needs the one before it."""
        if (key := ("counted", enum)) not in self._memo:
            self._memo[key] = True
            for each in self._program.enumerators(enum):
                with contextlib.suppress(Untranslatable):
                    self._constant(each)

    def _initial(self, definition: Definition) -> CxxValue:
        run = Run(self._context)
        run.frame = Frame(self._program.scope_of(definition), None, None, definition)
        evaluator = self._evaluator(run)
        if definition.sort is Sort.VARIABLE:
            if not is_constant(definition.words) or "extern" in definition.words:
                raise Untranslatable("it is no constant")
            evaluator.execute(parse_body(f"{definition.text};").children[0])
            place = run.find(definition.name)
            value = run.read(definition.name, place) if place else NOTHING
        elif not definition.value or (
            definition.sort is Sort.MACRO and not _SELF_CONTAINED.fullmatch(definition.value)
        ):
            raise Untranslatable("it needs the preprocessor")
        else:
            value = evaluator.evaluate(parse_expression(definition.value))
            if (
                definition.enum
                and definition.value.endswith(" + 1")
                and value == integers.number(0, UNSIGNED)
            ):
                raise Untranslatable("it needs a wider type than the enumerator before it")
        if run.defined is not TRUE:
            raise Untranslatable("its initializer is undefined")
        return value

    def _enumerator(self, definition: Definition, within: Definition | None) -> CxxValue:
        assert definition.enum
        value, enum = self._constant(definition), definition.enum
        if self._program.operators(enum):
            raise Untranslatable(f"the enum `{enum.name}` has operators of its own")
        if not isinstance(value, Int):
            return value
        if enum.value:
            return coerce(self.type(read_type(words_of(enum.value)), self._program.scope_of(enum)), value)
        if within and within.enum is enum:  # Inside its enum, an enumerator has its initializer's type.
            return value
        if (promoted := self._promoted(enum)) is ENUM_INT:
            return integers.enumerator(integers.constant(value, f"`{definition.name}`"))
        return coerce(promoted, value)

    def _promoted(self, enum: Definition) -> IntType:
        if (key := ("promoted", enum)) not in self._memo:
            self._memo[key] = ENUM_INT  # Stops infinite recursion.
            self._memo[key] = self._holding_all(enum)
        found: IntType = self._memo[key]
        return found

    def _holding_all(self, enum: Definition) -> IntType:
        """The first of C++'s types that holds every enumerator, or `ENUM_INT` if one isn't known."""
        siblings = self._program.enumerators(enum)
        try:
            values = [integers.constant(self._constant(each), "an enumerator") for each in siblings]
        except Untranslatable:
            return ENUM_INT
        fitting = (
            type
            for type in (INT, UNSIGNED, INT64)
            if limits(type)[0] <= min(values, default=0) <= max(values, default=0) <= limits(type)[1]
        )
        return next(fitting, UINT64)


def _copies_plainly(head: Definition, members: Sequence[Definition]) -> bool:
    """Whether each field is a value of its own, and no code runs when an object is copied or ends."""

    def is_plain(member: Definition) -> bool:
        if member.sort is Sort.VARIABLE:
            return "&" not in member.value and member.conditions == head.conditions
        signature = words_in(member.text.partition("{")[0])
        if member.name == head.name:
            return "~" not in signature and signature.count(head.name) == 1
        return member.name not in (OPERATOR, "union")

    return "union" not in head.words and all(map(is_plain, members))


def field(name: str) -> Query:
    """A data member of the subtarget, which processors' features set."""
    return Query(f"{SUBTARGET}->{name}")


def feature_test(bits: Query, feature: Name) -> Query | None:
    """An element of `getFeatureBits()` is the same fact as `hasFeature`."""
    owner = bits.text.removesuffix("getFeatureBits()")
    return None if owner == bits.text else Query(f"{owner}hasFeature({feature.text})")
