"""The tables follow ordinary INSERT, UPDATE and DELETE, with the extension unloaded."""

import sqlite3

import pytest

from tests.product import connect


@pytest.fixture(params=["", "PRAGMA foreign_keys = 1; PRAGMA recursive_triggers = 1"])
def plain(small_path, request):
    db = connect(small_path, load=False)
    db.executescript(f"PRAGMA trusted_schema = OFF; {request.param}")
    db.executescript("""
        DELETE FROM face_scores;
        INSERT INTO face_enrolments VALUES ('staff', 1), ('staff', 11);
        INSERT INTO face_protocol_pairs (protocol, gallery_id, probe_id) VALUES ('p', 1, 2);
        INSERT INTO face_scores (run, pose, gallery_id, probe_id, score)
        VALUES ('r', 'front', 1, 2, 5), ('r', 'front', 11, 2, -1), ('r', 'front', 11, 12, 4)""")
    return db


def mentions(db, image_id):
    tables = ["photos", "landmarks", "enrolments", "protocol_images"]
    places = [(table, "image_id") for table in tables] + [("protocol_pairs", "gallery_id")]
    return [
        db.value(f"SELECT count(*) FROM face_{table} WHERE {column} = ?", image_id)
        for table, column in [*places, ("scores", "gallery_id")]
    ]


def test_loading_writes_nothing_and_init_is_repeatable(tmp_path):
    path = tmp_path / "new.db"
    db = connect(path)
    assert db.value("SELECT face_version()").count(".") == 2
    assert path.stat().st_size == 0
    with pytest.raises(sqlite3.OperationalError, match="face_init"):
        db.rows("SELECT face_verify(1, 2)")
    db.rows("SELECT face_init()")
    created = path.read_bytes()
    db.rows("SELECT face_init()")
    assert path.read_bytes() == created
    assert db.value("PRAGMA user_version") == db.value("PRAGMA application_id") == 0


@pytest.mark.parametrize("call", ["face_init()", "face_verify(1, 2)", "face_add('a', x'00')"])
def test_a_newer_format_is_refused_by_name(small_path, call):
    connect(small_path, load=False).rows("UPDATE face_state SET format = 99")
    with pytest.raises(sqlite3.OperationalError, match="format 99, which is newer"):
        connect(small_path).rows(f"SELECT {call}")


def test_deleting_a_subject_deletes_all_that_is_theirs(plain):
    assert all(mentions(plain, 1))
    plain.rows("DELETE FROM face_subjects WHERE name = 'synthetic/001'")
    assert not any(mentions(plain, 1))
    assert plain.rows("SELECT gallery_id, probe_id FROM face_scores") == [(11, 12)]


def test_a_new_id_is_followed_everywhere(plain):
    before = mentions(plain, 1)
    plain.rows("UPDATE face_images SET id = 5000 WHERE id = 1")
    assert mentions(plain, 5000) == before
    assert not any(mentions(plain, 1))


def test_scores_follow_renames_and_corrections(plain):
    assert plain.column("SELECT genuine FROM face_scores") == [1, 0, 1]
    plain.rows("UPDATE face_subjects SET name = '007' WHERE name = 'synthetic/001'")
    plain.rows("UPDATE face_poses SET name = 'ahead' WHERE name = 'front'")
    query = "SELECT probe_subject, pose, genuine FROM face_scores WHERE probe_id = 2"
    assert plain.rows(query) == [("007", "ahead", 1), ("007", "ahead", 0)]
    plain.rows("UPDATE face_images SET subject = 'synthetic/002' WHERE id = 2")
    assert [row[2] for row in plain.rows(query)] == [0, 1]


def test_models_are_renamed_and_removed_without_the_extension(plain):
    plain.rows("UPDATE face_models SET name = 'other', is_default = 0")
    assert plain.rows("SELECT name, method FROM face_models") == [("other", "patch_whole")]
    plain.rows("DELETE FROM face_models")
    assert plain.value("PRAGMA integrity_check") == "ok"


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("INSERT INTO face_enrolments VALUES ('staff', 9999)", "no row of face_images"),
        ("INSERT INTO face_landmarks VALUES (9999, 'chin', 1, 2, NULL)", "no row of face_images"),
        ("UPDATE face_landmarks SET x = 'left' WHERE image_id = 1", "CHECK"),
        ("UPDATE OR REPLACE face_images SET id = 2 WHERE id = 1", "another image"),
        ("INSERT INTO face_scores (run, score, genuine) VALUES ('r', 'high', 1)", "CHECK"),
        ("INSERT INTO face_scores (run, score) VALUES ('r', 1)", "needs genuine"),
        ("UPDATE face_photos SET photo = x'00'", "cannot be edited"),
    ],
)
def test_rows_that_make_no_sense_are_refused(plain, statement, cause):
    with pytest.raises(sqlite3.IntegrityError, match=cause):
        plain.rows(statement)


def test_listed_pairs_replace_gallery_times_probe(plain):
    count = "SELECT count(*), sum(genuine) FROM face_trials WHERE protocol = 'demo' AND fold = 'g1'"
    assert plain.rows(count) == [(8 * 72, 72)]
    plain.rows("INSERT INTO face_protocol_pairs VALUES ('demo', 'g1', 'eval', 1, 12)")
    assert plain.rows(count) == [(1, 0)]


@pytest.mark.parametrize(
    "statement",
    [
        "REPLACE INTO face_subjects (name) VALUES ('synthetic/001')",
        "REPLACE INTO face_poses (name, yaw) VALUES ('front', 0)",
        "REPLACE INTO face_protocols (name, closed_set) VALUES ('p', 1), ('demo', 1)",
        "UPDATE OR REPLACE face_subjects SET name = 'synthetic/001' WHERE name = 'synthetic/003'",
    ],
)
def test_replace_deletes_nothing_else(plain, statement):
    before = mentions(plain, 1)
    plain.rows(statement)
    assert mentions(plain, 1) == before
    assert plain.value("SELECT pose FROM face_images WHERE id = 1") == "front"
    plain.rows("DELETE FROM face_subjects WHERE name = 'synthetic/001'")
    assert not any(mentions(plain, 1))


@pytest.mark.parametrize(
    "merge",
    [
        "UPDATE OR REPLACE face_subjects SET name = 'synthetic/002' WHERE name = 'synthetic/001'",
        "UPDATE face_images SET subject = 'synthetic/002' WHERE subject = 'synthetic/001'",
    ],
)
def test_a_merge_corrects_every_kind_of_trial(plain, merge):
    plain.executescript("""
        INSERT INTO face_scores (run, gallery_subject, probe_id, score)
        VALUES ('claim', 'synthetic/001', 12, 0), ('claim', 'synthetic/001', 2, 0);
        INSERT INTO face_scores (run, gallery_subject, probe_subject, score)
        VALUES ('imported', 'synthetic/001', 'synthetic/002', 0)""")
    plain.rows(merge)
    assert plain.column("SELECT genuine FROM face_scores") == [1] * 6


def test_a_rename_keeps_a_verdict_that_the_names_do_not_explain(plain):
    plain.rows("""INSERT INTO face_scores (run, gallery_subject, probe_subject, score, genuine)
                  VALUES ('spoofs', 'synthetic/001', 'synthetic/001', 0, 0)""")
    plain.rows("UPDATE face_subjects SET name = 'ada' WHERE name = 'synthetic/001'")
    assert plain.value("SELECT genuine FROM face_scores WHERE run = 'spoofs'") == 0


def test_an_update_of_the_rowid_is_a_new_id(plain):
    before = mentions(plain, 1)
    plain.rows("UPDATE face_images SET rowid = 5000 WHERE id = 1")
    assert mentions(plain, 5000) == before
    plain.rows("DELETE FROM face_images WHERE id = 5000")
    plain.rows("INSERT INTO face_images (name) VALUES ('new')")
    assert plain.value("SELECT id FROM face_images WHERE name = 'new'") == 5001
    with pytest.raises(sqlite3.IntegrityError, match="never used twice"):
        plain.rows("UPDATE face_images SET id = 1 WHERE id = 2")
