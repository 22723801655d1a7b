"""From processors' features to the answers of their subtargets."""

import re
from collections.abc import Mapping
from typing import TypeAlias

# The value that a processor's features give to each field of its subtarget.
Fields: TypeAlias = Mapping[str, str]


def getters(processors: Mapping[str, Fields]) -> dict[str, dict[str, int]]:
    """For each processor, the answers of the getters that LLVM's convention names after boolean fields.

    A field that no processor sets is an option, and gets no answer.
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
