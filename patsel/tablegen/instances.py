"""`Class<args>` values: anonymous records that are made when first needed, and shared."""

from typing import Any

from patsel.tablegen import limits
from patsel.tablegen.classes import Body, Class, Parent
from patsel.tablegen.record import Record, RecordShape
from patsel.tablegen.session import Session
from patsel.tablegen.values import Symbolic, is_concrete, show


class Instance:
    """A place where `Class<args>` is written as a value. Equal arguments give the same record."""

    __slots__ = ("cls", "known", "position", "session", "slots", "written")

    def __init__(
        self, session: Session, cls: Class, slots: tuple[int, ...], written: tuple[str, ...], position: int
    ) -> None:
        self.session = session
        self.cls = cls
        self.slots = slots
        # The name of each argument that is given by name, and "" for the others.
        self.written = written
        self.position = position
        self.known = cls.instances.setdefault(written, {})

    def make(self, args: tuple[Any, ...]) -> Record:
        session, body = self.session, self.cls.body
        index, caller = len(session.records), session.current
        shape = self.cls.shape or self._first_shape()
        frame = body.frame.copy()
        for slot, value in zip(self.slots, args, strict=False):
            frame[slot] = value
        record = Record(session.anonymous_name(), index, body, shape, frame, None, self.position, index)
        record.anonymous = True
        record.instance_depth = 1
        record.arguments = args
        if caller:
            record.visible_count = caller.visible_count
            record.instance_depth += caller.instance_depth
            if record.instance_depth > limits.CLASS_RECURSION:
                message = (
                    f"values of class '{self.cls.name}' recurse more than {limits.CLASS_RECURSION:,} deep"
                )
                raise record.error(message)
        session.add(record)
        self.known[args] = record
        if body.checks:
            try:
                session.check_record(record)
            except BaseException:
                del self.known[args]  # Uncache the record, so that the next use fails too.
                raise
        return record

    def _first_shape(self) -> RecordShape:
        user = Body(self.session.empty_type, self.position)
        user.inherit(Parent(self.cls.body, [], self.position, 0), self.session.inheritance_cache)
        shape = self.cls.shape = self.session.new_shape(user.type)
        return shape

    def reduce(self, args: tuple[Any, ...]) -> Record | Symbolic:
        if is_concrete(args):
            return self.known.get(args) or self.make(args)
        pairs = enumerate(zip(self.written, args, strict=True))
        texts = [
            f"{f'{self.cls.name}:{name}' if name else index}: {show(arg)}" for index, (name, arg) in pairs
        ]
        return Symbolic(f"{self.cls.name}<{', '.join(texts)}>")
