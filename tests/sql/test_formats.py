"""A database of every format that was ever written still opens whole."""

import json
import lzma

import pytest

from tests.product import ROOT, connect

FIXTURES = sorted((ROOT / "tests/fixtures").glob("format-*.sqlite.xz"))


def test_the_current_format_has_a_fixture(db):
    assert f"format-{db.value('SELECT face_init()')}.sqlite.xz" in [path.name for path in FIXTURES]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_gives_the_answers_that_it_gave_when_written(fixture, db, tmp_path):
    (tmp_path / "old.db").write_bytes(lzma.decompress(fixture.read_bytes()))
    old = connect(tmp_path / "old.db")
    old.rows("SELECT face_init(), face_config('unknown_networks', 1)")
    schema = """SELECT name, replace(sql, ', note TEXT DEFAULT ''none''', '') FROM sqlite_schema
                WHERE name GLOB 'face_*' ORDER BY name"""
    assert old.rows(schema) == db.rows(schema), (
        "a changed schema needs a new format and a migration"
    )

    expected = old.rows("SELECT query, answer FROM expected")
    assert len(expected) > 10
    for query, answer in expected:
        rows = [
            tuple(pytest.approx(x, 1e-3, 1e-3) if isinstance(x, float) else x for x in row)
            for row in json.loads(answer)
        ]
        assert old.rows(query) == rows, query
