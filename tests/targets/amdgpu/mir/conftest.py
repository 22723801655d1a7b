import pytest

from patsel import api

UNVERIFIED = api.Checks(verify=False)


@pytest.fixture(scope="package")
def patterns():
    return api.load()
