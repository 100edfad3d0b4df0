"""face_search gives what a scan with face_verify gives."""

import json
import os
import sqlite3
import subprocess
import sys

import numpy as np
import pytest

from tests.galleries import enrol, unit_vectors
from tests.product import ROOT, connect

SCAN = """
    SELECT subject, id, score FROM (
      SELECT *, row_number() OVER (PARTITION BY subject ORDER BY score DESC, id) AS place
      FROM (SELECT subject, id, face_verify(id, ?2) AS score
            FROM face_enrolments JOIN face_images ON id = image_id WHERE gallery = ?1))
    WHERE place = 1 AND score IS NOT NULL ORDER BY score DESC, id LIMIT ?3"""
SEARCH = "SELECT subject, image_id, score FROM face_search(?1, ?2, ?3)"
OWN_METHODS = ["transformed", "coefficient", "joint", "differential", "differential_patch"]
OWN_METHODS += ["patch_whole", "pca_lda", "pca_lm_lda", "llda", "gda", "lut3d", "dense"]


def assert_exact(db, gallery, probes, ks):
    for k in ks:
        expected = {probe: db.rows(SCAN, gallery, probe, k) for probe in probes}
        assert all(expected.values())
        assert {probe: db.rows(SEARCH, gallery, probe, k) for probe in probes} == expected
        batched = {probe: [] for probe in probes}
        for probe, *hit in db.rows(
            f"""SELECT probe, subject, image_id, score FROM face_search(?) WHERE k = ?
                AND probe IN ({", ".join("?" * len(probes))}) ORDER BY rank""",
            *(gallery, k, *probes),
        ):
            batched[probe].append(tuple(hit))
        assert batched == expected


def stored_blocks(db):
    return db.rows("SELECT block, rowid FROM face_search_blocks ORDER BY block")


@pytest.fixture
def vectors_path(tmp_path):
    path = tmp_path / "vectors.db"
    db = connect(path)
    db.rows("SELECT face_init()")
    enrol(db, "g", (f"s{i % 1500}" for i in range(3000)), unit_vectors(3000, 24))
    db.close()
    return path


@pytest.mark.parametrize("seed", range(6))
def test_exact_on_vectors_with_ties(db, seed):
    random = np.random.default_rng(seed)
    dimensions, count = [1, 2, 3, 7, 64, 130][seed], [6000, 300, 2500][seed % 3]
    vectors = random.integers(-2, 3, (count, dimensions)).astype("f")  # so many are equal
    vectors[~vectors.any(axis=1), 0] = 1
    enrol(db, "g", (f"s{n}" for n in random.integers(0, count, count)), vectors)
    probes = [
        *db.column("SELECT id FROM face_images LIMIT 4"),
        unit_vectors(1, dimensions).tobytes(),
    ]
    assert_exact(db, "g", probes, [1, 10, 300, 10_000])


@pytest.mark.parametrize(
    ("method", "options"),
    [(method, {}) for method in OWN_METHODS]
    + [("patch_whole", {"rule": "max"})]
    + [("fusion", {"members": ["demo", "joint"], "rule": rule}) for rule in ("sum", "median")],
)
def test_exact_for_every_method(small, method, options):
    train = """INSERT INTO face_models (name, model) SELECT ?1, face_train(?1, id, ?2)
               FROM face_images
               WHERE pose IN ('front', 'left30') AND substr(subject, -1) % 2 = ?3"""
    if method == "fusion":
        small.rows(train, "joint", '{"tune": false}', 0)
    small.rows(train, method, json.dumps(options | {"tune": False}), 1)
    small.rows("UPDATE face_models SET is_default = name = ?", method)
    small.rows("""INSERT INTO face_enrolments SELECT 'mixed', id FROM face_images
                  WHERE pose IN ('front', 'left30')""")
    assert_exact(small, "mixed", [1, 3, 14, 22, 33], [3, 50])


@pytest.mark.parametrize("instruction_set", ["portable", "avx2"])
def test_exact_on_slower_instruction_sets(instruction_set):
    tests = [
        f"{__file__}::test_exact_on_vectors_with_ties",
        f"{__file__}::test_exact_for_every_method",
    ]
    command = [sys.executable, "-m", "pytest", "-q", *tests]
    environment = os.environ | {"SQLITE_FACE_ISA": instruction_set}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_joins_and_a_set_of_subjects(vectors_path):
    db = connect(vectors_path)
    joined = "SELECT i.id, s.image_id FROM face_images i, face_search('g', i.id, 1) s WHERE id < 4"
    assert db.rows(joined) == [(1, 1), (2, 2), (3, 3)]
    chosen = ["s7", "s1400", "s99", "nobody"]
    expected = [hit for hit in db.rows(SCAN, "g", 1, 9999) if hit[0] in chosen][:2]
    assert db.rows(f"{SEARCH} WHERE subjects = ?4", "g", 1, 2, json.dumps(chosen)) == expected


def test_follows_renames_moves_and_removals(vectors_path):
    db = connect(vectors_path)
    for change in [
        "UPDATE face_images SET subject = 's0' WHERE id % 3 = 0",
        "UPDATE face_subjects SET name = 'renamed' WHERE name = 's0'",
        "UPDATE face_enrolments SET gallery = 'other' WHERE image_id < 1500",
        "DELETE FROM face_images WHERE id % 2",
    ]:
        db.rows(SEARCH, "g", 2, 5)
        connect(vectors_path, load=False).rows(change)
        assert_exact(db, "g", [2, 2998], [5])
    db.rows("DELETE FROM face_enrolments")
    assert db.rows(SEARCH, "g", 2, 5) == []


def test_one_enrolment_rebuilds_one_block(vectors_path):
    db = connect(vectors_path)
    db.rows(SEARCH, "g", 1, 1)
    before = stored_blocks(db)
    assert len(before) == 3
    enrol(db, "g", ["new"], unit_vectors(1, 24, seed=9))
    assert stored_blocks(db) == before[:2]
    assert db.rows(SEARCH, "g", 3001, 1)[0][0] == "new"
    assert db.value("SELECT face_index('g')") == 1


def test_a_new_connection_decodes_no_enrolled_photo(small, small_path):
    expected = small.rows(SEARCH, "demo", 13, 5)
    small.rows("SELECT face_index('demo')")
    small.rows("UPDATE face_files SET photo = x'00' WHERE id <> 13")
    assert connect(small_path).rows(SEARCH, "demo", 13, 5) == expected


def test_streams_without_a_cache_and_survives_a_damaged_block(vectors_path):
    db = connect(vectors_path)
    db.rows("SELECT face_config('cache_mb', 0), face_index('g')")
    db.rows("UPDATE face_search_blocks SET data = substr(data, 1, 999) WHERE block = 1")
    assert_exact(db, "g", [1, 1500], [10])


def test_galleries_take_turns_in_a_small_cache(db):
    """It holds the blocks of two of these, or those of one and some of its exact rows."""
    db.rows("SELECT face_config('cache_mb', 1)")
    for seed, gallery in enumerate("abc"):
        enrol(db, gallery, (f"s{i % 700}" for i in range(1500)), unit_vectors(1500, 160, seed))
    for gallery in "abcaabc":
        assert_exact(db, gallery, [1, 2000], [5, 600])


@pytest.mark.parametrize(
    "situation",
    [
        "SELECT face_config('store_templates', 0)",
        "BEGIN",
        "PRAGMA query_only = 1",
        "CREATE TRIGGER t AFTER INSERT ON face_search_blocks BEGIN DELETE FROM face_images; END",
    ],
)
def test_saves_nothing_where_that_could_disturb(vectors_path, situation):
    db = connect(vectors_path)
    db.rows(situation)
    assert_exact(db, "g", [1], [3])
    assert stored_blocks(db) == []


def test_a_writer_elsewhere_does_not_fail_a_search(vectors_path):
    writer = connect(vectors_path)
    writer.rows("BEGIN IMMEDIATE")
    assert_exact(connect(vectors_path, timeout=0), "g", [1], [3])


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (
            "* FROM face_search('nope', 1, 5)",
            "no gallery is named 'nope'; stored galleries: 'demo'",
        ),
        ("* FROM face_search('demo', 1, 0)", "k is 0"),
        ("* FROM face_search('demo', 1, 1 << 40)", "from 1 to 1000000"),
        ("* FROM face_search('demo', 1)", "k is missing"),
        ("* FROM face_search('demo', 1, 5, 'demo', '[7]')", "array of names"),
        ("face_threshold(1e-9)", "cannot support a false-match rate of 1e-09"),
        ("face_threshold(5)", "rate is 5"),
    ],
)
def test_errors(small, query, cause):
    with pytest.raises(sqlite3.OperationalError, match=cause):
        small.rows(f"SELECT {query}")


def test_the_search_threshold_allows_for_the_gallerys_size(small):
    each = 1 - 0.6 ** (1 / 8)
    alone, searching, expected = small.rows(
        "SELECT face_threshold(0.4), face_search_threshold('demo', 0.4), face_threshold(?)", each
    )[0]
    assert alone < searching == expected


def test_a_reader_elsewhere_does_not_fail_a_join_that_cannot_commit(vectors_path):
    reader = connect(vectors_path)
    reader.executescript("BEGIN; SELECT * FROM face_state")
    db = connect(vectors_path, timeout=0)
    joined = "SELECT s.image_id FROM face_images i, face_search('g', i.id, 1) s WHERE id < 4"
    assert db.column(joined) == [1, 2, 3]
    assert not db.in_transaction
    assert stored_blocks(db) == []


@pytest.mark.parametrize("table", ["main.hits", "temp.hits"])
def test_results_can_be_inserted(vectors_path, table):
    db = connect(vectors_path)
    db.rows(f"CREATE TABLE {table} AS SELECT image_id FROM face_search('g', 7, 1)")
    db.rows("DELETE FROM face_search_blocks")
    db = db if table.startswith("temp") else connect(vectors_path)
    db.rows(f"INSERT INTO {table} SELECT image_id FROM face_search('g', 8, 1)")
    assert db.rows(f"SELECT rowid, image_id FROM {table}") == [(1, 7), (2, 8)]
    assert db.value("SELECT last_insert_rowid()") == 2
