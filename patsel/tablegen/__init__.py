"""The TableGen language, evaluated on demand.

`lexer` makes one stream of tokens. The `parse_*` modules check types and resolve names, and run each
top-level statement as they go (`statements`), which makes records but computes none of their fields.
When a field is asked for, `classes` finds the expression that sets it and `closures` evaluates that.
"""

from patsel.tablegen.dump import dump_json
from patsel.tablegen.record import Record
from patsel.tablegen.records import Records, load
from patsel.tablegen.session import represent
from patsel.tablegen.values import BitRef, Bits, Code, Dag, FieldValue, Symbolic, show

__all__ = [
    "BitRef",
    "Bits",
    "Code",
    "Dag",
    "FieldValue",
    "Record",
    "Records",
    "Symbolic",
    "dump_json",
    "load",
    "represent",
    "show",
]
