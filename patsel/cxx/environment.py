"""All that snippets may use besides the DAG: the target's constants, functions and facts."""

import functools
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from patsel.cxx.program import Program
from patsel.cxx.shapes import MachineType
from patsel.cxx.sources import Sources


@dataclass(frozen=True, eq=False)
class Environment:
    # Enumerators by qualified name, such as "AMDGPUAS::LOCAL_ADDRESS", for files with no C++.
    constants: Mapping[str, int] = field(default_factory=dict)
    functions: str = ""  # Likewise the functions that snippets may call, as C++.
    # The `TargetLowering` methods that test one value, and become `Ask.ANALYSIS` facts.
    analyses: frozenset[str] = frozenset()
    users_guards: Collection[str] = frozenset()  # Likewise the functions that test a node's users.
    unread: Collection[str] = frozenset()  # The functions whose calls end a translation.
    backend: Program | None = None
    # C++ that replaces the back end's definitions of these names, which depend on more than the DAG.
    stand_ins: str = ""
    answered: Collection[str] = frozenset()  # The subtarget facts that every processor has a value for.
    options: Collection[str] = frozenset()  # The getters that are facts, whatever their C++ is.
    # What the interpreter has worked out that no run can change, such as the values of constants.
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @functools.cached_property
    def program(self) -> Program:
        return self.backend or Program(Sources.of_text(self.functions))

    @functools.cached_property
    def replacements(self) -> Program:
        return Program(Sources.of_text(self.stand_ins))

    @functools.cached_property
    def replaced(self) -> Collection[str]:
        return self.replacements.sources.scanned("").by_name.keys()


class MachineIr(Struct, frozen=True):
    opcodes: Mapping[str, Sequence[str]]  # By SelectionDAG opcode, the generic opcodes that stand for it.
    banks: Sequence[str] = ()
    has_float_types: bool = False
    class_bits: Mapping[str, int] = {}  # The size of each register class.


class SnippetContext(Struct, frozen=True, eq=False):
    """What all the snippets of a set of rules share."""

    environment: Environment
    types: Mapping[str, MachineType]
    arities: Mapping[str, int]  # The operand count of each opcode that has a fixed one and no chain.
    subregisters: Mapping[tuple[int, int], str] = {}  # By offset and size.
    machine_ir: MachineIr | None = None  # Set if the snippets are GlobalISel's.
    word: str = ""  # Of the types that a constant may have, the one that this hardware mode gives it.
