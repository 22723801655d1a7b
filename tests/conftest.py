"""Settings for the whole suite: seeded Hypothesis, a private cache, and the order of work under xdist."""

import gc
import os
import resource
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from patsel.verify.workers import keeping_workers

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Each of these directories runs on one xdist worker, because its files share an expensive fixture.
_ON_ONE_WORKER = ("codegen", "report")
# These fork, to set a command's limits. They run first, since a large process is slow to fork.
_FORKING = ("cli/test_faults.py",)
# Then the slowest directories, so that the workers finish at about the same time.
_SLOWEST = (
    "dag",
    "verify",
    "legalize",
    "refine",
    "codegen",
    "patterns",
    "docs",
    "targets",
    "validate",
    "reproduce",
)
# To collect the records of a load takes longer than the load, so a process keeps its garbage up to this size.
_SPARE_BYTES = int(os.environ.get("PATSEL_TEST_SPARE_MB") or 1000) << 20


@pytest.hookimpl(tryfirst=True)  # Before xdist reads the marks.
def pytest_collection_modifyitems(items):
    def parts(item):
        return item.path.relative_to(Path(__file__).parent).parts

    def rank(path):
        return next((n for n, start in enumerate(order) if path[: len(start)] == start), len(order))

    for item in items:
        # Other tests are grouped by file, so that a module's fixtures are built only once.
        group = parts(item)[0] if parts(item)[0] in _ON_ONE_WORKER else ".".join(parts(item))
        item.add_marker(pytest.mark.xdist_group(group))
    order = [Path(each).parts for each in (*_FORKING, *_SLOWEST)]
    items.sort(key=lambda item: rank(parts(item)))


def pytest_collection_finish():
    gc.freeze()
    gc.set_threshold(1_500_000, 2)


def pytest_runtest_logfinish():
    """Collect garbage only between tests, and never rescan survivors."""
    if gc.get_count()[0] < 30_000:
        return
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if peak > _SPARE_BYTES:
        gc.collect()
        gc.collect()  # Patterns, which the collector doesn't track, kept their records from the first pass.
    gc.freeze()


def pytest_sessionfinish():
    """Leave nothing to pytest's last collection. A worker that takes 5 s to end gets SIGINT from execnet."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Give the run an empty cache that all its workers share, or the one in `PATSEL_TEST_CACHE_DIR`."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATSEL_CACHE_DIR", os.environ.get("PATSEL_TEST_CACHE_DIR") or str(shared / "cache"))
        yield


@pytest.fixture(scope="session", autouse=True)
def _shared_workers():
    """Starting workers would take longer than most tests' proofs."""
    with keeping_workers():
        yield
