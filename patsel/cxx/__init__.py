"""Translates C++ snippets to terms by symbolic execution. `translate` is the entry point.

`syntax` parses, and `statements`, `calls` and `expressions` execute. The variables of the resulting terms are
`facts`. To model another LLVM function, add a line to a `models.Models` table: see `helpers.HELPERS`.
"""
