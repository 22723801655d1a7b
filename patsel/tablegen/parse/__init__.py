"""A recursive-descent parser that checks types and resolves names. `statements.parse` is the entry point.

Each grammar module is a set of functions over one shared `parser.Parser`, and imports only those after it:
`statements`, `definitions`, `bodies`, `values`, `bang_operators`, `iterations`, `arguments`, `suffixes`,
`types`. Nested values are parsed through the callback `Parser.value`.
"""
