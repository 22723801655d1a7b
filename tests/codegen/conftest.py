import pytest

from oracles import matchers
from oracles.amdgpu.asm.assemblers import records
from oracles.generated_matchers import Programs
from patsel.targets.amdgpu.asm.strings import read_strings
from tests.matcher.toy import toy as toy_matcher


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    spellings = read_strings(records("asm/encodings.td"))
    return Programs(matchers.library(), tmp_path_factory.mktemp("library"), spellings=spellings)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return Programs(toy_matcher(), tmp_path_factory.mktemp("toy"), "toy::isel")
