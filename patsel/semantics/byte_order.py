"""Byte order: which targets have which, and what it does to a value's bits."""

from patsel.semantics.arithmetic import pieces
from patsel.terms import FALSE, Term, concat, ite

UNKNOWN = "the byte order, which the files don't state: add `def : LittleEndian;` or `def : BigEndian;`"
UNKNOWN_ELEMENTS = (
    "the order of a vector's elements in a register, which differs among big-endian targets:"
    " add `def : FirstElementLowest;` or `def : FirstElementHighest;`"
)

# LLVM's back ends, by the name of their `Target` record. Those not listed support both byte orders.
_LITTLE = "AMDGPU ARC AVR CSKY DirectX Hexagon LoongArch MSP430 NVPTX R600 SPIRV VE WebAssembly X86 XCore"
_BIG = "Lanai M68k Sparc SystemZ"
OF_TARGETS = dict.fromkeys(_LITTLE.split(), "little") | dict.fromkeys(_BIG.split(), "big")

# For big-endian targets: the subregister offset at which a vector's element 0 lies.
FIRST_ELEMENT = {"Sparc": "lowest", "SystemZ": "highest"}


def reverse_if(condition: Term, bits: Term, unit: int) -> Term:
    """`bits`, with its pieces of `unit` bits in reverse order where `condition` holds."""
    return bits if condition is FALSE else ite(condition, concat(*pieces(bits, unit)), bits)


def in_memory(big_endian: Term, bits: Term, element_bits: int) -> Term:
    """Convert a value to its bytes in address order, or back. Element 0 has the lowest address."""
    if big_endian is FALSE or element_bits <= 8:
        return bits
    return concat(*(reverse_if(big_endian, each, 8) for each in reversed(pieces(bits, element_bits))))
