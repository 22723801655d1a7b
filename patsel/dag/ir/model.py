"""What llvmlite finds in a module, as plain data that can leave the process that parsed it."""

from typing import NamedTuple, TypeAlias


class IrType(NamedTuple):
    kind: str  # "int", "float", "pointer", "vector", "array", "struct", "void" or "other".
    text: str  # With the members of a struct in place of its name.
    name: str = ""  # The DAG's type, for a scalar or a vector.
    space: int = 0  # Of a pointer, or of a vector's pointers.
    length: int = 0  # Of a vector or an array.
    members: tuple["IrType", ...] = ()  # A vector or an array has one.
    parts: int = 1  # The scalars and vectors in it. An empty struct or array counts as one.
    scalars: int = 1  # Likewise, but with each element of a vector.
    depth: int = 0  # How deep its members nest.
    # In bytes:
    size: int = 0
    align: int = 1
    offsets: tuple[int, ...] = ()  # Of a struct's members.


class Local(NamedTuple):
    """A parameter or an instruction's result. They are numbered together, the parameters first."""

    type: IrType
    number: int


class Filled(NamedTuple):
    """A constant in which every scalar has these bits. None is `undef` or `poison`."""

    type: IrType
    bits: int | None
    is_poison: bool = False


class Aggregate(NamedTuple):
    type: IrType
    elements: tuple["Operand", ...]


class Variable(NamedTuple):
    """The address of a global variable that has no initial value."""

    type: IrType
    name: str
    size: int
    align: int


class Foreign(NamedTuple):
    """An operand that has no value in a DAG, such as a function or metadata."""

    type: IrType
    text: str


class Instruction(NamedTuple):
    """An instruction, or as an operand a constant expression."""

    type: IrType
    opcode: str
    text: str  # As LLVM prints it.
    name: str = ""
    operands: tuple["Operand", ...] = ()
    callee: str = ""  # Empty unless it calls a function by its name.
    immediates: tuple[int, ...] = ()  # The operands of a call that are `immarg`.
    indexed: IrType | None = None  # What a `getelementptr` steps through, or an `alloca` holds.


Operand: TypeAlias = Local | Filled | Aggregate | Variable | Foreign | Instruction


class IrParameter(NamedTuple):
    name: str
    type: IrType
    attributes: tuple[str, ...]
    pointee: IrType | None = None  # The type in its `byref`.


class IrFunction(NamedTuple):
    name: str
    header: str  # Its `define` line, as LLVM prints it.
    parameters: tuple[IrParameter, ...] = ()
    result: IrType = IrType("void", "void")
    attributes: str = ""
    blocks: int = 0
    instructions: tuple[Instruction, ...] = ()  # Of its first block.


class IrModule(NamedTuple):
    triple: str
    layout: str
    functions: tuple[IrFunction, ...]  # Those that it defines.
    metadata: dict[str, str]  # The text of each tuple, such as "i32 5, i32 6" for "!1".


class Rejected(Exception):
    """LLVM's parser or verifier refused the module. The message is theirs."""
