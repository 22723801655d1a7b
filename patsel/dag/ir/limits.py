"""Size limits for LLVM's IR. Each is checked before the work that it bounds."""

from patsel.dag.vocabulary import Mistake

MAX_TEXT_BYTES = 50_000_000
MAX_BITCODE_BYTES = 10_000_000
MAX_MEMORY = 3 << 30  # Of the parser's process. One short line can ask LLVM for any amount.
MAX_FUNCTIONS = 100_000
MAX_INSTRUCTIONS = 250_000  # In one parse of a module.
MAX_MEMBERS = 1024  # Of a struct or an array that is a value, with those of its members.
MAX_ELEMENTS = 2_000_000  # The scalars in the operands and results of one function.
MAX_DEPTH = 100
MAX_NODES = 500_000
# llvmlite parses each distinct constant expression and indexed type again, with the module's named structs.
MAX_REPARSED = 20_000
MAX_REPARSED_BYTES = 100_000_000


def check_limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise Mistake(f"this IR is too large: the limit is {most:,} {what}")
