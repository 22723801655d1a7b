"""Byte order: which targets have which, and what it does to a value's bits."""

from patsel.semantics.arithmetic import pieces
from patsel.terms import FALSE, Term, concat, ite

UNKNOWN = "the byte order, which the files don't state: add `def : LittleEndian;` or `def : BigEndian;`"
UNKNOWN_ELEMENTS = "the order of a vector's elements in a register, which differs among big-endian targets"

# LLVM's back ends, by the name of their `Target` record. The others serve both orders.
_LITTLE = "AMDGPU ARC AVR CSKY DirectX Hexagon LoongArch MSP430 NVPTX R600 SPIRV VE WebAssembly X86 XCore"
OF_TARGETS = dict.fromkeys(_LITTLE.split(), "little") | dict.fromkeys(
    ("Lanai", "M68k", "Sparc", "SystemZ"), "big"
)

# Of the big-endian ones, whether a vector's element 0 lies at the highest subregister offset.
FIRST_ELEMENT_HIGHEST = {"Sparc": False, "SystemZ": True}


def reverse_if(condition: Term, bits: Term, unit: int) -> Term:
    """With its pieces of `unit` bits in the opposite order, where `condition` holds."""
    return bits if condition is FALSE else ite(condition, concat(*pieces(bits, unit)), bits)


def in_memory(big_endian: Term, bits: Term, element_bits: int) -> Term:
    """A value's bytes by address, lowest first, or the reverse. Element 0 comes first in either order."""
    if big_endian is FALSE or element_bits <= 8:
        return bits
    return concat(*(reverse_if(big_endian, each, 8) for each in reversed(pieces(bits, element_bits))))
