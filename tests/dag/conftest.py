import pytest

from patsel import api


@pytest.fixture(scope="package")
def library():
    return api.load()
