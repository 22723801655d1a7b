"""Collects the source of `select`'s runtime, to embed it in a generated Python module."""

import ast
from importlib import resources

# Each module comes after those that it imports.
MODULES = (
    *("spelling", "dag/model", "dag/vocabulary", "dag/constants", "dag/memory", "dag/build", "dag/code"),
    *("dag/limits", "dag/text", "dag/json_keys", "dag/sources"),
    *("matcher/runtime/adapter", "matcher/runtime/vertex", "matcher/runtime/tables", "matcher/runtime/graph"),
    *("matcher/runtime/emitter", "matcher/runtime/peephole", "matcher/runtime/selector"),
)
# The modules that the templates' own code imports.
_TEMPLATE_IMPORTS = ("argparse", "collections", "gc", "itertools", "json", "sys")


def embedded_runtime() -> tuple[list[str], list[tuple[str, str]]]:
    """The imports from the standard library, and each module's summary and code."""
    plain = set(_TEMPLATE_IMPORTS)
    names: dict[str, set[str]] = {}
    parts = []
    for module in MODULES:
        source = resources.files("patsel").joinpath(f"{module}.py").read_text(encoding="utf-8")
        tree = ast.parse(source)
        imports = [each for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom)]
        for each in imports:
            if isinstance(each, ast.Import):
                plain.update(alias.name for alias in each.names)
            elif each.module and not each.module.startswith("patsel"):
                names.setdefault(each.module, set()).update(alias.name for alias in each.names)
        code = "\n".join(source.splitlines()[imports[-1].end_lineno :]).strip()
        parts.append((ast.get_docstring(tree) or "", code))
    lines = [f"import {module}" for module in sorted(plain)]
    lines += [f"from {module} import {', '.join(sorted(names[module]))}" for module in sorted(names)]
    return lines, parts
