import contextlib
import operator
import os
import pickle
import sys
import time

import pytest

from patsel import api
from patsel.diagnostics import InputErrors
from patsel.matcher import CannotSelect
from patsel.processes.pool import Pool
from patsel.processes.worker import Call, Died, TimedOut, Worker


@pytest.fixture
def pool():
    with contextlib.closing(Pool(64, int)) as made:
        yield made


def test_calls_in_turn_share_one_process(pool):
    assert len({pool.call(os.getpid).result() for _ in range(20)} - {os.getpid()}) == 1


def test_what_a_call_prints_or_raises_leaves_the_next_alone(pool, capfd):
    assert [pool.call(os.write, stream, b"7\nno end").result() for stream in (1, 2)] == [8, 8]
    with pytest.raises(ZeroDivisionError, match="In a worker process"):
        pool.call(operator.truediv, 1, 0).result()
    with pytest.raises(RuntimeError, match="ValueError"):  # An exception that can't be pickled.
        pool.call(exec, "raise ValueError(lambda: 0)").result()
    assert pool.call(bytes.upper, b"a\n" * 100_000).result() == b"A\n" * 100_000
    assert capfd.readouterr() == ("", "")


def test_a_worker_that_dies_or_overruns_is_replaced(pool):
    with pytest.raises(Died, match="exited with 1: last words") as died:
        pool.call(exec, "import os; os.write(2, b'last words'); os._exit(1)", seconds=600).result()
    assert not isinstance(died.value, TimedOut)
    with pytest.raises(TimedOut):
        pool.call(eval, "9 ** 9 ** 9 ** 9", seconds=0.02).result()  # It holds the interpreter.
    assert pool.call(abs, -1, seconds=float("inf")).result() == 1


def test_a_worker_that_hangs_as_it_starts_is_given_up(monkeypatch):
    monkeypatch.setattr("patsel.processes.worker._PROGRAM", "import time; time.sleep(600)")
    monkeypatch.setattr("patsel.processes.worker._START_SECONDS", 0.05)
    with pytest.raises(api.WorkerError, match="can't start a worker"):
        Worker(int).start()


def test_errors_can_be_sent_to_another_process():
    errors = [InputErrors([api.InputError("a"), api.InputError("b")]), api.Refused([]), Died(-9, "last")]
    for error in [*errors, CannotSelect("n", "no rule", [], [])]:
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), str(copy), vars(copy).keys()) == (type(error), str(error), vars(error).keys())


def test_closing_ends_every_call():
    pool = Pool(2, int)
    pool.call(int).result()
    futures = [pool.call(time.sleep, 600) for _ in range(5)]
    pool.close()
    assert all(isinstance(each.exception(0), api.WorkerError) for each in futures)


def test_no_call_waits_for_a_worker_that_cannot_start(pool, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    for future in [pool.call(int) for _ in range(100)]:
        with pytest.raises(api.WorkerError, match="can't start a worker: FileNotFoundError"):
            future.result()


def test_a_worker_runs_the_callers_patsel_wherever_it_is(monkeypatch, tmp_path):
    for name in ("patsel", "signal", "pickle"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    with contextlib.closing(Worker(int)) as worker:
        assert worker.run(Call(eval, "__import__('patsel').__path__[0]")) == os.path.dirname(api.__file__)
