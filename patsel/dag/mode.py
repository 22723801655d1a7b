"""Checks the keys of a float mode that a caller sets."""

from collections.abc import Mapping

from patsel.dag.model import FloatMode
from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError


def changed_mode(mode: FloatMode, changes: Mapping[str, bool]) -> FloatMode:
    for key, value in changes.items():
        if key not in FloatMode._fields:
            raise InputError(unknown("key of the mode", str(key), FloatMode._fields))
        if not isinstance(value, bool):
            raise InputError(f"`{key}` of the mode must be true or false")
    return mode._replace(**changes)
