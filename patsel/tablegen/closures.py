"""Compiles expressions to Python closures, on first use.

A closure returns a concrete value or raises `Unresolved`, after which `residual` evaluates partially.
"""

from collections.abc import Callable
from typing import Any

from patsel.tablegen import operators
from patsel.tablegen.aggregates import as_list, map_dag, sort
from patsel.tablegen.convert import as_int
from patsel.tablegen.expr import Closure, Expr, Frame, Thunk
from patsel.tablegen.values import BitRef, Bits, Dag, EvalError, Unresolved, count_elements, is_concrete

# Stands for a field that isn't computed yet.
PENDING: Any = object()


def compiled(expr: Expr) -> Closure:
    if expr.run is None:
        expr.run = _COMPILERS[expr.op](expr)
    return expr.run


def constant_value(expr: Expr) -> Any:
    """Evaluate an expression that uses no frame. Most are literals, on which a closure would be wasted."""
    values = tuple([arg.detail for arg in expr.args if arg.op == "const"])
    if len(values) == len(expr.args):
        if expr.op == "dag":
            name, names, place = expr.detail
            return Dag(values[0], name, values[1:], names, place)
        if expr.op == "list" and expr.type.element.kind != "list":
            return values
        if expr.op == "instance":
            return expr.detail.known.get(values) or expr.detail.make(values)
        if expr.op == "call" and expr.detail.function not in (operators.and_, operators.or_):
            return expr.detail.function(*values)
    return compiled(expr)([])


def _const(expr: Expr) -> Closure:
    value = expr.detail
    return lambda frame: value


def _var(expr: Expr) -> Closure:
    variable, hops = expr.detail
    slot, counter = variable.slot, variable.counter

    def force(frame: Frame) -> Any:
        thunk = frame[slot]
        run = thunk.expr.run or compiled(thunk.expr)
        record_queries = counter and counter.record_queries
        value = run(frame if thunk.own else frame[1])
        if not counter or record_queries == counter.record_queries:
            frame[slot] = value
        return value

    def here(frame: Frame) -> Any:
        value = frame[slot]
        return force(frame) if type(value) is Thunk else value

    def above(frame: Frame) -> Any:
        value = frame[1][slot]
        return force(frame[1]) if type(value) is Thunk else value

    def far_above(frame: Frame) -> Any:
        for _ in steps:
            frame = frame[1]
        value = frame[slot]
        return force(frame) if type(value) is Thunk else value

    steps = (None,) * hops
    return here if hops == 0 else above if hops == 1 else far_above


def _lift(expr: Expr) -> Closure:
    inner, steps = compiled(expr.args[0]), range(expr.detail)

    def run(frame: Frame) -> Any:
        for _ in steps:
            frame = frame[1]
        return inner(frame)

    return run


def parent_frame(frame: Frame, path: tuple[Any, ...]) -> Frame:
    """Return the frame of the superclass that `path` leads to, creating frames on the way as needed."""
    for parent in path:
        inner: Frame | None = frame[parent.slot]
        if inner is None:
            inner = frame[parent.slot] = parent.frame.copy()
            inner[0], inner[1] = frame[0], frame
        frame = inner
    return frame


def _inherited(expr: Expr) -> Closure:
    inner, path = compiled(expr.args[0]), expr.detail
    return lambda frame: inner(parent_frame(frame, path))


def below_layer(name: str, frame: Frame) -> tuple[Expr, Frame]:
    """Return the expression that set a field below this frame's `defm` layer, and the expression's frame."""
    record = frame[0]
    origin, layer = record.origin(name, frame[-1] - 1)
    return origin.expr, record.frame_at(origin.path, layer)


def _inner(expr: Expr) -> Closure:
    def run(frame: Frame) -> Any:
        earlier, frame = below_layer(expr.detail, frame)
        return compiled(earlier)(frame)

    return run


def _field(expr: Expr) -> Closure:
    name, is_bit = expr.detail, expr.type.kind == "bit"

    def run(frame: Frame) -> Any:
        record = frame[0]
        if record.captured and name in record.captured:
            return record.captured[name]
        value = record.values.get(name, PENDING)
        if value is PENDING:
            value = record.compute(name)
        if value is None:
            if is_bit:
                return BitRef(name, None)
            raise Unresolved
        return name_unset_bits(name, value) if type(value) is Bits and value.partial else value

    return run


def name_unset_bits(field: str, value: Bits) -> Bits:
    named = [BitRef(field, index) if bit is None else bit for index, bit in enumerate(value.bits)]
    return Bits(value.width, 0, tuple(named))


def _access(expr: Expr) -> Closure:
    name, base = expr.detail, compiled(expr.args[0])

    def run(frame: Frame) -> Any:
        record = base(frame)
        try:
            value = record.values.get(name, PENDING)
        except AttributeError:
            raise Unresolved from None
        return record.compute(name) if value is PENDING else value

    def run_bits(frame: Frame) -> Any:
        value = run(frame)
        if type(value) is Bits and value.partial and not is_concrete(value):
            raise Unresolved
        return value

    return run_bits if expr.type.kind == "bits" else run


def _record_name(frame: Frame) -> Any:
    """NAME in a class. llvm-tblgen leaves it unresolved in a `Class<args>` value."""
    if frame[0].instance_depth:
        raise Unresolved
    return frame[0].name


def _local(expr: Expr) -> Closure:
    local = expr.detail
    return lambda frame: local.value


def _tuple(args: tuple[Expr, ...]) -> Callable[[Frame], tuple[Any, ...]]:
    runs = [compiled(arg) for arg in args]
    if len(runs) == 1:
        (a,) = runs
        return lambda frame: (a(frame),)
    if len(runs) == 2:
        a, b = runs
        return lambda frame: (a(frame), b(frame))
    if len(runs) == 3:
        a, b, c = runs
        return lambda frame: (a(frame), b(frame), c(frame))
    template = [arg.detail for arg in args]
    holes = [(index, runs[index]) for index, arg in enumerate(args) if arg.op != "const"]

    def run(frame: Frame) -> tuple[Any, ...]:
        values = template.copy()
        for index, fill in holes:
            values[index] = fill(frame)
        return tuple(values)

    return run


def _size_checked(expr: Expr, items: Closure) -> Closure:
    def run(frame: Frame) -> Any:
        values = items(frame)
        count_elements(values)
        return values

    return run if expr.type.kind == "list" and expr.type.element.kind == "list" else items


def _dag(expr: Expr) -> Closure:
    name, names, place = expr.detail
    operator, args = compiled(expr.args[0]), _tuple(expr.args[1:])
    return lambda frame: Dag(operator(frame), name, args(frame), names, place)


def _instance(expr: Expr) -> Closure:
    args, known, make = _tuple(expr.args), expr.detail.known, expr.detail.make

    def run(frame: Frame) -> Any:
        key = args(frame)
        return known.get(key) or make(key)

    return run


def _call(expr: Expr) -> Closure:
    function = expr.detail.function
    if function is operators.and_ or function is operators.or_:
        return _logic(expr)
    if len(expr.args) == 1:
        a = compiled(expr.args[0])
        return lambda frame: function(a(frame))
    if len(expr.args) > 2:
        args = _tuple(expr.args)
        return lambda frame: function(*args(frame))
    a, b = compiled(expr.args[0]), compiled(expr.args[1])
    if expr.args[1].op != "const":
        return lambda frame: function(a(frame), b(frame))
    right = expr.args[1].detail
    if function is not operators.eq or right is None or type(right) is Bits:
        return lambda frame: function(a(frame), right)
    kind = type(right)

    def equals(frame: Frame) -> Any:
        left = a(frame)
        return (1 if left == right else 0) if type(left) is kind else function(left, right)

    return equals


def _logic(expr: Expr) -> Closure:
    """`!and` stops at a 0 and `!or` at a -1, so what follows may be unresolvable."""
    runs = [compiled(arg) for arg in expr.args]

    def and_(frame: Frame) -> int:
        result = -1
        for run in runs:
            value = run(frame)
            result &= value if type(value) is int else as_int(value)
            if not result:
                break
        return result

    def or_(frame: Frame) -> int:
        result = 0
        for run in runs:
            value = run(frame)
            result |= value if type(value) is int else as_int(value)
            if result == -1:
                break
        return result

    return and_ if expr.detail.function is operators.and_ else or_


def _if(expr: Expr) -> Closure:
    condition, (_, yes, no) = compiled(expr.args[0]), expr.args

    def run(frame: Frame) -> Any:
        test = condition(frame)
        branch = yes if (test if type(test) is int else as_int(test)) else no
        return (branch.run or compiled(branch))(frame)

    return run


def _cond(expr: Expr) -> Closure:
    cases = [(compiled(test), value) for test, value in zip(expr.args[::2], expr.args[1::2], strict=True)]

    def run(frame: Frame) -> Any:
        for condition, branch in cases:
            test = condition(frame)
            if test if type(test) is int else as_int(test):
                return (branch.run or compiled(branch))(frame)
        raise EvalError("no condition of !cond is true")

    return run


def _iteration(expr: Expr) -> Closure:
    return _size_checked(expr, iterate(expr, *[compiled(arg) for arg in expr.args]))


def iterate(expr: Expr, source: Closure, body: Closure, start: Closure | None = None) -> Closure:
    """`!foreach`, `!filter`, `!sort` or `!foldl`, given the ways to evaluate its operands."""
    session, item, total = expr.detail
    op = expr.op

    def run(frame: Frame) -> Any:
        items = source(frame)
        # Save the loop variables: a recursive class may re-enter this expression from its body.
        saved = item.value, total.value
        try:
            if type(items) is Dag:
                session.count_iterations(items.size)
                return map_dag(items, _applier(item, body, frame))
            session.count_iterations(len(as_list(items)))
            if start:
                result = start(frame)
                for item.value in items:
                    total.value = result
                    result = body(frame)
                    session.count_iterations(_copy_cost(result))
                return result
            if op == "filter":
                return tuple([item.value for item.value in items if as_int(body(frame))])
            results = tuple([body(frame) for item.value in items])
            return sort(items, results) if op == "sort" else results
        finally:
            item.value, total.value = saved

    return run


def _copy_cost(total: Any) -> int:
    """Return the extra iterations to charge for a `!foldl` step, which copies the accumulator."""
    if isinstance(total, str):
        return len(total) // 2048
    if type(total) is Dag:
        return len(total.args) // 8
    return len(total) // 64 if type(total) is tuple else 0


def _applier(item: Any, body: Closure, frame: Frame) -> Callable[[Any], Any]:
    def apply(value: Any) -> Any:
        item.value = value
        return body(frame)

    return apply


_COMPILERS: dict[str, Callable[[Expr], Closure]] = {
    "const": _const,
    "var": _var,
    "lift": _lift,
    "inherited": _inherited,
    "inner": _inner,
    "field": _field,
    "name": lambda expr: _record_name,
    "access": _access,
    "local": _local,
    "list": lambda expr: _size_checked(expr, _tuple(expr.args)),
    "dag": _dag,
    "instance": _instance,
    "call": _call,
    "if": _if,
    "cond": _cond,
    "foreach": _iteration,
    "filter": _iteration,
    "sort": _iteration,
    "foldl": _iteration,
}
