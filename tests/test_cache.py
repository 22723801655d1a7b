import sqlite3

import pytest

from patsel.cache import Cache, digest


def test_a_value_comes_back(tmp_path):
    Cache(tmp_path).put("key", b"value")
    assert Cache(tmp_path).get_many(["key", "other"]) == {"key": b"value"}
    assert Cache(None).get("key") is None


def test_a_damaged_value_is_a_miss(tmp_path):
    Cache(tmp_path).put("key", b"fails")
    with sqlite3.connect(tmp_path / "cache.sqlite3") as database:
        database.execute("UPDATE results SET value = ?", [b"holds"])
    database.close()
    assert Cache(tmp_path).get("key") is None


def test_a_damaged_file_is_replaced(tmp_path):
    (tmp_path / "cache.sqlite3").write_text("not a database" * 100)
    cache = Cache(tmp_path)
    assert cache.get("key") is None
    cache.put("key", b"value")
    assert cache.get("key") == b"value"


def test_a_directory_that_cannot_be_made_keeps_nothing(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file/cache")
    cache.put("key", b"value")
    assert cache.get("key") is None


@pytest.mark.parametrize("parts", [("a", "bc"), ("abc",), ("ab", "c", "")])
def test_a_digest_depends_on_where_parts_end(parts):
    assert digest(*parts) != digest("ab", "c")
