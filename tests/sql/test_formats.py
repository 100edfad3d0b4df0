"""A database of every format that was ever written still opens whole."""

import json
import lzma
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.product import ROOT, cli, connect

FIXTURES = sorted((ROOT / "tests/fixtures").glob("format-*.sqlite.xz"))


def unpacked(fixture, folder):
    (folder / "old.db").write_bytes(lzma.decompress(fixture.read_bytes()))
    return folder / "old.db"


@pytest.fixture
def format_1(tmp_path):
    return unpacked(FIXTURES[0], tmp_path)


def schema_of(db):
    """Without comments, and without the column that the fixtures' user added."""
    rows = db.rows("SELECT name, sql FROM sqlite_schema WHERE name GLOB 'face_*' ORDER BY name")
    return {name: re.sub(r"--.*|, note TEXT DEFAULT 'none'|\s", "", sql) for name, sql in rows}


def dump(path):
    with closing(connect(path, load=False)) as db:
        assert db.value("PRAGMA integrity_check") == "ok"
        return list(db.iterdump())


def test_the_current_format_has_a_fixture(db):
    assert f"format-{db.value('SELECT face_init()')}.sqlite.xz" in [path.name for path in FIXTURES]


@pytest.mark.parametrize(
    "setup", ["", "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = 0; BEGIN"]
)
@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_gives_the_answers_that_it_gave_when_written(fixture, setup, db, tmp_path):
    old = connect(unpacked(fixture, tmp_path))
    old.executescript(setup)
    old.rows("SELECT face_init(), face_config('unknown_networks', 1)")
    assert schema_of(old) == schema_of(db), "a changed schema needs a new format and a migration"
    assert old.rows("PRAGMA foreign_keys") == [(setup != "",)]
    assert old.rows("PRAGMA legacy_alter_table") == [(0,)]

    expected = old.rows("SELECT query, answer FROM expected")
    assert len(expected) > 40
    for query, answer in expected:
        rows = [
            tuple(pytest.approx(x, 1e-4, 1e-4) if isinstance(x, float) else x for x in row)
            for row in json.loads(answer)
        ]
        assert old.rows(query) == rows, query


def test_search_blocks_of_the_last_version_are_not_built_again(tmp_path):
    db, statements = connect(unpacked(FIXTURES[1], tmp_path)), []
    search = "SELECT * FROM face_search('vectors', 60, 3, 'embedding')"
    db.set_trace_callback(statements.append)
    found = db.rows(search)
    assert not any("face_enrolments" in text for text in statements)
    db.rows("DELETE FROM face_search_blocks")
    db.rows("SELECT face_config('cache_mb', 0)")
    assert db.rows(search) == found
    assert any("face_enrolments" in text for text in statements)


def test_the_users_own_keys_and_triggers_still_work(format_1):
    db = connect(format_1)
    db.executescript("PRAGMA foreign_keys = ON; SELECT face_init()")
    assert db.rows("SELECT * FROM removed") == []
    highest = db.value("SELECT max(id) FROM face_images")
    db.rows("DELETE FROM face_images WHERE id IN (1, ?)", highest)
    assert db.value("SELECT count(*) FROM removed") == 2
    assert db.column("SELECT badge FROM badges") == ["B"]
    assert db.value("SELECT face_add_vector('new', '[1, 2, 3, 4, 5, 6, 7, 8]')") == highest + 1


def test_models_know_their_kind_and_a_subject_renamed_before(format_1):
    db = connect(format_1)
    db.rows("SELECT face_init()")
    assert db.rows("SELECT DISTINCT kind, features FROM face_models") == [("verifier", 1)]
    holders = "SELECT model FROM face_model_subjects WHERE subject = 'renamed'"
    assert db.column(holders) == ["embedding"]
    assert db.column("SELECT name FROM face_runs") == ["imported", "r"]


def test_only_face_init_and_the_command_line_migrate(format_1):
    before = format_1.read_bytes()
    for call in ("face_verify(1, 3)", "face_add_vector('a', '[1]')", "face_forget('0')"):
        with pytest.raises(sqlite3.OperationalError, match="format 1; SELECT face_init"):
            connect(format_1).rows(f"SELECT {call}")
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        connect(f"file:{format_1}?mode=ro", uri=True).rows("SELECT face_init()")
    assert "format 1" in cli("split", format_1, "new", "--dry-run", status=2).stderr
    assert format_1.read_bytes() == before
    assert "patch_whole" in cli("model", "list", format_1).stdout
    assert connect(format_1).value("SELECT format FROM face_state") == 2


def test_moving_the_photos_does_not_double_the_file(format_1):
    before = format_1.stat().st_size
    connect(format_1).rows("SELECT face_init()")
    assert format_1.stat().st_size < 1.4 * before


@pytest.mark.parametrize("spare_pages", [0, 20, 60])
def test_a_full_disk_leaves_format_1(format_1, spare_pages):
    before = dump(format_1)
    db = connect(format_1)
    db.rows(f"PRAGMA max_page_count = {db.value('PRAGMA page_count') + spare_pages}")
    with pytest.raises(sqlite3.OperationalError, match=r"stays at format 1.*full"):
        db.rows("SELECT face_init()")
    assert not db.in_transaction
    assert dump(format_1) == before


KILLED = """import os, sys
from tests.product import connect
db, left = connect(sys.argv[1]), int(sys.argv[2])
db.rows("PRAGMA cache_size = 2")  # so that changed pages reach the file before the commit
def step():
    global left
    left -= 1
    if left == 0:
        os.kill(os.getpid(), 9)
db.set_progress_handler(step, 100)
db.rows("SELECT face_init()")
"""


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_a_killed_migration_leaves_format_1(format_1, mode):
    connect(format_1, load=False).execute(f"PRAGMA journal_mode = {mode}").connection.close()
    before, kills = dump(format_1), 0
    while subprocess.run(
        [sys.executable, "-c", KILLED, format_1, str(3**kills)], cwd=ROOT, check=False
    ).returncode:
        assert dump(format_1) == before
        kills += 1
    assert kills > 5


@pytest.mark.parametrize("requests", [60, 300, 600, 1000])
def test_an_interrupt_between_statements_leaves_format_1(format_1, requests):
    before, db, seen = dump(format_1), connect(format_1), []

    def authorise(*_):
        seen.append(1)
        if len(seen) == requests:
            db.interrupt()
        return sqlite3.SQLITE_OK

    db.set_authorizer(authorise)
    with pytest.raises(sqlite3.OperationalError, match="interrupted"):
        db.rows("SELECT face_init()")
    assert not db.in_transaction
    assert dump(format_1) == before


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        ("CREATE TABLE face_runs (mine)", "face_runs already exists"),
        ("ALTER TABLE face_models ADD COLUMN kind", "duplicate column name: kind"),
        ("ALTER TABLE face_photos ADD COLUMN note", "move them to face_images"),
    ],
)
def test_a_clash_with_the_users_own_is_named_and_loses_nothing(format_1, own, cause):
    connect(format_1, load=False).rows(own)
    before = dump(format_1)
    with pytest.raises(sqlite3.OperationalError, match=cause):
        connect(format_1).rows("SELECT face_init()")
    assert dump(format_1) == before
