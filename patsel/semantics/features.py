"""Derives the values of subtarget getters from processors' features."""

import re
from collections.abc import Mapping
from typing import TypeAlias

# The value that a processor's features give to each field of its subtarget.
FeatureFields: TypeAlias = Mapping[str, str]


def getters(processors: Mapping[str, FeatureFields]) -> dict[str, dict[str, int]]:
    """For each processor, the value of each getter that LLVM's convention names after a boolean field.

    A field that no processor sets is a user option, and gets no value.
    """
    fields = {field for each in processors.values() for field, value in each.items() if value == "true"}
    # `HasFoo` is read by `hasFoo()`, and `Foo` by `hasFoo()` too.
    names = {
        f"{field[0].lower()}{field[1:]}()" if re.match("(Has|Is)[A-Z0-9]", field) else f"has{field}()": field
        for field in sorted(filter(None, fields))
    }
    return {
        name: {getter: int(each.get(field) == "true") for getter, field in names.items()}
        for name, each in processors.items()
    }
