import pytest

from oracles import matchers
from oracles.generated_matchers import Programs
from tests.matcher.toy import toy as toy_matcher


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return Programs(matchers.library(), tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return Programs(toy_matcher(), tmp_path_factory.mktemp("toy"), "toy::isel")
