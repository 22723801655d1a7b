"""The TableGen language, evaluated on demand.

`lexer` makes one stream of tokens. `parse` checks types, resolves names and runs each top-level statement
(`statements`), which creates records but computes none of their fields. When a field is read, `classes` finds
the expression that sets it and `closures` evaluates that. To add a `!operator`, see `parse/signatures.py`.
"""

from patsel.tablegen.dump import dump_json
from patsel.tablegen.record import Record
from patsel.tablegen.records import Records, load
from patsel.tablegen.values import BitRef, Bits, Code, Dag, FieldValue

__all__ = ["BitRef", "Bits", "Code", "Dag", "FieldValue", "Record", "Records", "dump_json", "load"]
