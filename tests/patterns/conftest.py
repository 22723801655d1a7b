import json

import pytest

from oracles.matchers import library, read


@pytest.fixture(scope="session")
def rules():
    return library().rules


@pytest.fixture(scope="session")
def select():
    return lambda dag, mcpu=None: library().select(read(library(), json.dumps(dag).encode()), mcpu).to_json()
