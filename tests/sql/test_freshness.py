"""A connection that has cached everything answers as a new one would, whatever changes."""

import shutil
import subprocess

import pytest

from tests.galleries import enrol, unit_vectors
from tests.product import BUILD, connect

QUERY = """SELECT face_verify(1, 13), (SELECT score FROM face_match('[1]', '[13]')),
                  (SELECT score FROM face_search('demo', 13, 99) WHERE image_id = 1)"""
NUDGE = "UPDATE face_landmarks SET x = x + 4 WHERE image_id = 1 AND name = 'left_eye'"
RETRAINED = """(SELECT face_train('joint', id, '{"tune": false}') FROM face_images
                WHERE pose IN ('front', 'left30'))"""
CHANGES = [
    NUDGE,
    "REPLACE INTO face_landmarks VALUES (13, 'nose_tip', 50, 90, 'given')",
    "DELETE FROM face_landmarks WHERE image_id = 1",
    "UPDATE face_images SET pose = 'left30' WHERE id = 1",
    "UPDATE face_poses SET yaw = 30 WHERE name = 'left30'",
    f"UPDATE face_models SET model = {RETRAINED}",
    f"REPLACE INTO face_models (name, model) VALUES ('demo', {RETRAINED})",
    "UPDATE OR REPLACE face_landmarks SET image_id = 13 WHERE image_id = 23",
]


def answer(db):
    scalar, matched, searched = db.rows(QUERY)[0]
    assert scalar == matched == searched
    return scalar


@pytest.fixture
def warm(small):
    small.rows("SELECT face_index('demo')")
    answer(small)
    return small


@pytest.mark.parametrize("change", CHANGES)
def test_after_a_change_and_its_rollback(warm, small_path, change):
    before = answer(warm)
    warm.executescript(f"BEGIN; {change}")
    changed = answer(warm)
    warm.rows("ROLLBACK")
    assert answer(warm) == before != changed

    connect(small_path).executescript(change)
    assert answer(warm) == changed == answer(connect(small_path))


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_after_another_process_commits_without_the_extension(warm, small_path, mode):
    warm.rows(f"PRAGMA journal_mode = {mode}")
    before = answer(warm)
    subprocess.run(["sqlite3", small_path, NUDGE], check=True)
    assert before != warm.value("SELECT face_verify(1, 13)") == answer(connect(small_path))


def test_between_two_rows_of_one_select(warm):
    before = answer(warm)
    warm.executescript(f"BEGIN; SAVEPOINT s; {NUDGE}")
    rows = warm.execute("SELECT face_verify(1, 13) FROM face_images LIMIT 4")
    assert next(rows)[0] != before
    warm.rows("ROLLBACK TO s")
    assert rows.fetchall()[-1][0] == before


def test_after_a_rolled_back_id_is_used_again(db):
    db.rows("SELECT face_add_vector('a', '[1, 0]')")
    db.rows("BEGIN")
    assert db.value("SELECT face_verify(1, face_add_vector('b', '[1, 0]'))") == 1
    db.rows("ROLLBACK")
    assert db.rows("SELECT face_add_vector('c', '[0, 1]'), face_verify(1, 2)") == [(2, 0)]


def test_after_a_backup_is_restored(warm, small_path, tmp_path):
    other = connect(shutil.copy(small_path, tmp_path / "other.db"))
    other.rows(NUDGE)
    other.backup(warm)
    assert answer(warm) == answer(other)


def test_a_read_only_database_scores_and_searches(small_path):
    before = small_path.read_bytes()
    assert answer(connect(f"file:{small_path}?mode=ro", uri=True)) is not None
    assert small_path.read_bytes() == before


def test_sqlite3_close_succeeds(small_path):
    # Unlike Python, the shell calls sqlite3_close and prints an error if that is busy.
    load = f".load {BUILD}/face"
    script = f"{load}\n{QUERY};\n{load}\n{QUERY}; SELECT face_add_vector('a', '[1]');"
    done = subprocess.run(["sqlite3", small_path], input=script, capture_output=True, text=True)
    assert (done.returncode, done.stderr, done.stdout.count("\n")) == (0, "", 3)


def test_a_join_is_right_while_the_cache_evicts_under_it(db):
    vectors = unit_vectors(300, 2000)  # 2.4 MB, and the templates get an eighth of the cache
    enrol(db, "g", map(str, range(300)), vectors)
    db.rows("SELECT face_config('cache_mb', 16)")
    pairs = "SELECT a.id - 1, b.id - 1, face_verify(a.id, b.id) FROM face_images a, face_images b"
    gallery, probes, scores = map(list, zip(*db.rows(f"{pairs} LIMIT 9000"), strict=True))
    assert abs((vectors @ vectors.T)[gallery, probes] - scores).max() < 1e-5
