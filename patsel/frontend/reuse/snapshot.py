"""What is kept of a commit's load, so that after an edit to its rules the others needn't be typed again."""

from typing import NamedTuple

from msgspec import Struct

from patsel.files import Disk
from patsel.rules.model import RuleSet


class RuleNote(Struct, array_like=True, gc=False):
    """How one rule bears on others."""

    statement: int  # The top-level statement that made it.
    place: int  # In the order in which LLVM generates variants.
    roots: tuple[str, ...] = ("",)  # The opcodes at the roots of its sources. "" stands for all else.
    # The one instruction of its result, if that takes its effects from some rule, with those of each source.
    instruction: str = ""
    effects: tuple[int, ...] = ()
    warns: bool = False


class IdleInclude(Struct, array_like=True):
    """An include whose names nothing else used, such as another target's intrinsics."""

    path: str
    inputs: tuple[int, int]  # The range that it has in `Snapshot.inputs`.
    statements: tuple[int, int]  # Likewise, in `Outline.statements`.
    names: list[str]
    classes: set[str]  # Those of its records.


class Outline(Struct, array_like=True):
    statements: list[str]  # The `TopStatement.text` of each.
    heads: list[int | None]  # Likewise, `TopStatement.head`.
    # For each statement that an edit may touch, the names that it defines. See `edits.EditableStatements`.
    editable: dict[int, list[str]]
    listed: list[str]  # The classes whose records were asked for as a whole.
    rules: list[RuleNote]
    selectors: str  # All of them that a rule depends on.
    idle: list[IdleInclude]  # In source order.
    classes: dict[str, str]  # As `Tables.classes`.


class Snapshot(NamedTuple):
    rules: RuleSet
    outline: Outline | None  # None if no rule may be reused.
    request: str  # A digest of the roots, the options and the paths.
    inputs: dict[str, str | None]  # As `Records.inputs`.
    disk: Disk


class NotReusable(Exception):
    """The edit may bear on rules that it doesn't touch."""
