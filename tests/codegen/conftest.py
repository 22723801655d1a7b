import pytest

from tests.codegen.programs import Programs
from tests.matcher import targets


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return Programs(targets.library(), tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return Programs(targets.toy(), tmp_path_factory.mktemp("toy"), "toy::isel")
