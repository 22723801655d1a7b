"""Resolves names in a back end's C++ as a compiler would: by namespace, class and base class."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from patsel.cxx.definitions import OPERATOR, USING, Definition, Sort, words_in
from patsel.cxx.lexical import MAX_NESTING
from patsel.cxx.sources import Sources
from patsel.cxx.values import LOWERING, SUBTARGET, Query
from patsel.diagnostics import InputError, Span

# A back end has one object of each class that derives from one of these, and they keep no state of a DAG.
_SERVICES = re.compile(
    r"\w*Gen(Instr|Register|Subtarget)Info|TargetLowering|SelectionDAGISel|InstructionSelector"
)
_GENERIC_SUBTARGETS = ("MCSubtargetInfo", "TargetSubtargetInfo")


class Scope(NamedTuple):
    """Where a name is written."""

    file: str
    path: tuple[str, ...]  # The namespaces and classes around it.


class Program:
    def __init__(self, sources: Sources, target: str = "") -> None:
        self.sources = sources
        self.target = target
        self.find = functools.cache(self._find)
        self.operators = functools.cache(self._operators)
        self.members = functools.cache(self._members)
        self.lineage = functools.cache(self._lineage)
        self.enumerators = functools.cache(self._enumerators)
        self.plain_members = functools.cache(self._plain_members)
        self.object_of = functools.cache(self._object_of)
        self.by_arguments = functools.cache(self._by_arguments)
        self._scopes_with_types = functools.cache(self._find_scopes_with_types)
        self.is_redefined = functools.cache(self._is_redefined)

    def _visible(self, file: str) -> Iterator[Definition]:
        files = map(self.sources.scanned, self.sources.included(file))
        return (each for scanned in files for named in scanned.by_name.values() for each in named)

    def _classes(self) -> Iterator[str]:
        return (each.name for each in self._visible(self.sources.home) if each.sort is Sort.CLASS)

    def _derived_from(self, base: str) -> str:
        """The most derived class with this base."""
        found = [name for name in self._classes() if base in self.lineage(name)]
        return max(found, key=lambda name: len(self.lineage(name)), default="")

    @functools.cached_property
    def selector(self) -> Query | None:
        """The class whose members snippets and ComplexPatterns are."""
        name = self._derived_from("SelectionDAGISel") or self._derived_from("InstructionSelector")
        return Query("this", name) if name else None

    @functools.cached_property
    def subtarget(self) -> Query:
        return Query(SUBTARGET, self._derived_from(f"{self.target}GenSubtargetInfo"))

    @functools.cached_property
    def lowering(self) -> Query:
        return Query(LOWERING, self._derived_from("TargetLowering"))

    @functools.cached_property
    def home(self) -> Scope:
        return Scope(self.sources.home, (self.selector.cxx_class,) if self.selector else ())

    def scope_of(self, definition: Definition) -> Scope:
        file = definition.file if definition.file.endswith(".cpp") else self.sources.home
        return Scope(file, definition.scope)

    def _operators(self, enum: Definition) -> list[Definition]:
        """The overloaded operators that take this enum, other than those that print it."""
        heads = (
            (each, each.text.partition("{")[0])
            for each in self.sources.lookup(OPERATOR, self.scope_of(enum).file)
        )
        return [each for each, head in heads if enum.name in words_in(head) and "ostream" not in head]

    def definition_of(self, cxx_class: str) -> Definition | None:
        found = self.sources.visible(cxx_class, self.sources.home)
        return next((each for each in found if each.sort is Sort.CLASS), None)

    def _plain_members(self, head: Definition) -> Sequence[Definition]:
        """The members of a class that has no base, and that is declared in the selector's file or class."""
        is_local = head.file == self.sources.home or head.scope == self.home.path != ()
        if not is_local or len(self.lineage(head.name)) > 1:
            return ()
        return self.declared_in(head)

    def declared_in(self, head: Definition) -> Sequence[Definition]:
        """The members that a class's own file has, in order."""
        named = self.sources.scanned(head.file).by_name.values()
        members = (each for found in named for each in found if each.scope == (*head.scope, head.name))
        return sorted(members, key=lambda each: each.offset)

    def _enumerators(self, enum: Definition) -> list[Definition]:
        named = self.sources.scanned(enum.file).by_name.values()
        return [each for found in named for each in found if each.enum is enum]

    def _lineage(self, cxx_class: str) -> tuple[str, ...]:
        """The class, then its bases."""
        found = [cxx_class]
        for name in found:
            if head := self.definition_of(name):
                bases = re.findall(r"(\w+)\s*(?:,|$)", re.split(r"(?<!:):(?!:)", head.text + ":")[1])
                found += [base for base in bases if base not in found]
                if len(found) > MAX_NESTING + 1:
                    message = f"`{cxx_class}` has more than {MAX_NESTING} base classes"
                    raise InputError(message, Span(head.file, head.line))
        return tuple(found)

    def _object_of(self, cxx_class: str) -> Query | None:
        """The back end's one object of this class, if there is only one."""
        if cxx_class in _GENERIC_SUBTARGETS:
            return self.subtarget
        for each in (self.subtarget, self.lowering, self.selector):
            if each and each.cxx_class and cxx_class in self.lineage(each.cxx_class):
                return each
        is_service = any(map(_SERVICES.fullmatch, self.lineage(cxx_class)[1:]))
        return Query(cxx_class, cxx_class) if is_service else None

    def _members(self, cxx_class: str, name: str) -> Sequence[Definition]:
        found = self.sources.lookup(name, self.sources.home)
        for owner in self.lineage(cxx_class):
            if own := [each for each in found if each.scope[-1:] == (owner,)]:
                return own
        return ()

    def _find(self, written: tuple[str, ...], scope: Scope, imported: bool = False) -> Sequence[Definition]:
        """The overloads of a name. With `imported`, those that only a `using` could have made visible."""
        *qualifiers, name = written
        found = self.sources.lookup(name, scope.file)
        if not found:
            return ()
        if imported:
            found = [each for each in found if _is_qualified(each, tuple(qualifiers), False)]
            found = [
                each
                for each in found
                if qualifiers or not (each.scope and self.definition_of(each.scope[-1]))
            ]
            return found if len({each.scope for each in found}) == 1 else ()
        for depth in range(len(scope.path), -1, -1):
            wanted = (*scope.path[:depth], *qualifiers)
            used = [*self._used(written, Scope(scope.file, scope.path[:depth]))]
            if exact := [each for each in found if _is_qualified(each, wanted, True) or each in used]:
                return exact
            if wanted and self.definition_of(wanted[-1]) and (inherited := self.members(wanted[-1], name)):
                return inherited
        return ()

    def _used(self, written: tuple[str, ...], scope: Scope) -> Iterator[Definition]:
        """What the `using` lines of this very namespace make visible under a name."""
        for using in self.sources.lookup(USING, scope.file):
            *namespace, name = using.value.split("::")
            if using.scope == scope.path and name in ("", written[0]):
                found = self.sources.lookup(written[-1], scope.file)
                yield from (each for each in found if _is_qualified(each, (*namespace, *written[:-1]), False))

    def is_member(self, definition: Definition) -> bool:
        return bool(definition.scope and self.definition_of(definition.scope[-1]))

    def _by_arguments(self, name: str, scope: Scope) -> list[Definition]:
        """The functions that an unqualified call may find only in the namespaces of its arguments' types."""
        found = self.find((name,), scope)
        if any(map(self.is_member, found)):
            return []
        scopes = {each.scope for each in found}
        return [
            each
            for each in self.sources.lookup(name, scope.file)
            if each.sort in (Sort.FUNCTION, Sort.PROTOTYPE)
            and not (each.scope in scopes or self.is_member(each))
            and (not each.scope or each.scope in self._scopes_with_types(scope.file))
        ]

    def _find_scopes_with_types(self, file: str) -> set[tuple[str, ...]]:
        return {
            each.scope for each in self._visible(file) if each.sort in (Sort.CLASS, Sort.ENUM) and each.name
        }

    def has_rival(self, definition: Definition) -> bool:
        """Whether an `#if` decides between it and a namesake that it would overload, override or hide."""
        if not definition.conditions or definition.sort is Sort.PROTOTYPE:
            return False
        scope = definition.scope
        bases = self.lineage(scope[-1]) if scope else ()
        return any(
            each.scope == scope[: len(each.scope)] or each.scope[-1] in bases
            for each in self.sources.lookup(definition.name, self.scope_of(definition).file)
            if each.sort is not Sort.PROTOTYPE and each.conditions != definition.conditions
        )

    def is_declared_by(self, definition: Definition, caller: Definition) -> bool:
        """Whether it comes before the caller, or is a member, which the whole class sees."""
        if self.is_member(definition):
            return True
        if definition.file == caller.file:
            return definition.offset <= caller.offset
        return not definition.file.endswith(".cpp")

    def is_virtual(self, cxx_class: str, name: str) -> bool:
        declared = (each for owner in self.lineage(cxx_class) for each in self.members(owner, name))
        return any("virtual" in each.words or "override" in each.words for each in declared)

    def _is_redefined(self, cxx_class: str, name: str) -> bool:
        """Whether a method that isn't virtual hides a base's, so that the pointer's type picks the one."""
        found = {each.scope for owner in self.lineage(cxx_class) for each in self.members(owner, name)}
        return len(found) > 1 and not self.is_virtual(cxx_class, name)

    def macros(self, name: str, scope: Scope) -> list[Definition]:
        """Macros have no scope, so they replace whatever else has this name."""
        return [each for each in self.sources.lookup(name, scope.file) if each.sort is Sort.MACRO]


def _is_qualified(definition: Definition, written: tuple[str, ...], whole: bool) -> bool:
    scopes = [definition.scope]
    if definition.enum:  # A plain enum's name may be written too.
        scopes.append((*definition.scope, definition.enum.name))
    return any(
        scope == written if whole else not written or scope[-len(written) :] == written for scope in scopes
    )
