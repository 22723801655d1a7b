"""Loads edited files with the help of a commit's load. The rules are those that a plain load gives.

`noting` builds a commit's rules, with a `snapshot.Outline` of how they came about. After an edit, `idle`
leaves out the includes that nothing uses, `edits` finds the statements that differ, and `rebuild` types their
rules. In any doubt, the files are loaded in full.
"""
