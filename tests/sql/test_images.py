"""face_add and face_add_vector."""

import json
import sqlite3
import struct

import pytest

from tests.product import connect

POINTS = {"left_eye": [55.5, 60], "right_eye": [88, 60], "nose_tip": [72, 80]}


@pytest.fixture
def photo(small):
    return small.value("SELECT photo FROM face_photos WHERE image_id = 1")


def add(db, photo, subject="007", **options):
    options = json.dumps({"landmarks": POINTS} | options)
    return db.value("SELECT face_add(?, ?, ?)", subject, photo, options)


def test_stores_what_it_is_given(db, photo):
    points = POINTS | {"chin": [72, 120]}
    image = add(
        db, photo, name="a", pose="up", yaw=0, pitch=20, landmarks=points, attributes={"n": 1}
    )
    columns = "id, name, subject, pose, width, height, attributes"
    assert db.rows(f"SELECT {columns} FROM face_images") == [
        (image, "a", "007", "up", 144, 144, '{"n":1}')
    ]
    assert db.rows("SELECT * FROM face_poses") == [("up", 0, 20)]
    stored = db.rows("SELECT name, x, y FROM face_landmarks WHERE source = 'given'")
    assert {name: [x, y] for name, x, y in stored} == points
    assert db.value("SELECT photo FROM face_photos") == photo


def test_repeating_a_call_gives_the_same_id(db, photo):
    assert add(db, photo) == add(db, photo) != add(db, photo, subject="7")
    assert db.value("SELECT count(*) FROM face_images") == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"subject": "other"}, "another subject"),
        ({"landmarks": POINTS | {"nose_tip": [70, 80]}}, "other landmarks"),
        ({"pose": "side"}, "another pose"),
        ({"yaw": 10, "name": "b"}, "one set of angles"),
    ],
)
def test_a_repeat_that_differs_is_refused(db, photo, change, cause):
    first = {"name": "a", "pose": "front", "yaw": 0}
    add(db, photo, **first)
    with pytest.raises(sqlite3.OperationalError, match=cause):
        add(db, photo, **first | change)


def test_an_estimated_pose_is_marked_until_it_is_overruled(db, photo):
    add(db, photo)
    query = "SELECT pose, pose_source FROM face_images"
    db.rows("UPDATE face_poses SET name = 'ahead' WHERE name = 'front'")
    assert db.rows(query) == [("ahead", "estimated")]
    db.rows("UPDATE face_images SET pose = 'side'")
    assert db.rows(query) == [("side", "given")]


def test_works_under_insert_select_and_keeps_the_last_rowid(db):
    db.executescript("CREATE TABLE mine (id); INSERT INTO mine (rowid) VALUES (41)")
    db.rows("SELECT face_add_vector('a', '[1, 2]')")
    assert db.value("SELECT last_insert_rowid()") == 41
    db.rows(
        "INSERT INTO mine SELECT face_add_vector('b', json_array(1, value)) FROM json_each('[3,4]')"
    )
    assert db.column("SELECT id FROM mine") == [None, 2, 3]


def test_a_vector_is_the_same_as_json_or_as_a_blob(db):
    as_blob = db.value("SELECT face_add_vector('a', ?)", struct.pack("2f", 3, 4))
    assert db.value("SELECT face_add_vector('a', '[3, 4]')") == as_blob
    assert db.value("SELECT verify_embedding(?, '[4, 3]')", as_blob) == pytest.approx(24 / 25)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("face_add('a', NULL)", "face_add: image is NULL"),
        ("face_add('a', 'a.jpg')", "the text 'a.jpg'"),
        ("face_add('a', x'')", "empty"),
        ("face_add('a', substr(:photo, 1, 5000))", "face_add: "),
        ("face_add(NULL, :photo)", "subject is NULL"),
        ("face_add('', :photo)", "subject is empty"),
        ("""face_add('a', :photo, '{"poses": 1}')""", "unknown option 'poses'"),
        ("""face_add('a', :photo, '{"landmarks": {"left_eye": [1]}}')""", "landmark 'left_eye'"),
        ("face_add('a', :photo, '{')", "not valid JSON"),
        ("face_add('a', :photo, replace(hex(zeroblob(99999)), '00', '['))", "nested over 32"),
        ("face_add_vector('a', '[0, 0]')", "all zeros"),
        ("face_add_vector('a', x'0000c07f0000803f')", "number 1 of the vector is nan"),
        ("face_add_vector('a', '[1e39, 1]')", "float32"),
        ("face_add_vector('a', x'000000')", "3 bytes"),
        ("face_add_vector('a', '[1, 2, 3]')", "wrong length, 3"),
    ],
)
def test_bad_input_is_named_and_stores_nothing(db, photo, call, cause):
    db.rows("SELECT face_add_vector('first', '[1, 2]')")
    with pytest.raises(sqlite3.OperationalError, match=cause):
        db.execute(f"SELECT {call}", {"photo": photo})
    assert db.column("SELECT name FROM face_subjects") == ["first"]


def test_a_full_disk_loses_nothing(small, photo):
    small.rows("VACUUM")
    small.rows("PRAGMA max_page_count = 1")  # no more than it has
    with pytest.raises(sqlite3.OperationalError, match="face_add: database or disk is full"):
        add(small, photo)
    assert small.value("SELECT count(*) FROM face_subjects WHERE name = '007'") == 0
    assert small.value("PRAGMA integrity_check") == "ok"


def test_a_locked_database_says_so_with_sqlites_code(small_path, small, photo):
    small.rows("BEGIN IMMEDIATE")
    other = connect(small_path, timeout=0)
    with pytest.raises(sqlite3.OperationalError, match="locked") as raised:
        add(other, photo)
    assert raised.value.sqlite_errorcode == sqlite3.SQLITE_BUSY
    small.rows("COMMIT")
    assert add(other, photo) == 161


@pytest.mark.parametrize("table", ["images", "poses", "landmarks", "subjects", "vectors"])
def test_a_column_of_the_users_own_is_no_obstacle(db, photo, table):
    db.rows(f"ALTER TABLE face_{table} ADD COLUMN note")
    assert add(db, photo, yaw=10, vector=[1, 2]) == 1


def test_a_corrected_landmark_drops_the_pose_that_the_wrong_one_gave(small, photo):
    right = add(small, photo, name="right")
    wrong = add(small, photo, name="wrong", landmarks=POINTS | {"nose_tip": [58, 80]})
    pose = "SELECT pose, pose_source, estimated_yaw FROM face_images WHERE id = ?"
    assert small.rows(pose, wrong)[0][0] != "front"
    small.rows("UPDATE face_landmarks SET x = 72 WHERE image_id = ? AND name = 'nose_tip'", wrong)
    assert small.rows(pose, wrong) == [(None, None, None)]
    score = "SELECT face_verify(?, 3)"
    assert small.value(score, wrong) == small.value(score, right)
    assert small.value("SELECT face_redetect(?)", wrong) == 1
    assert small.rows(pose, wrong) == small.rows(pose, right)


def test_redetecting_keeps_the_id_and_what_was_given_or_corrected(db, photo):
    image = db.value("SELECT face_add('ada', ?)", photo)
    db.rows("INSERT INTO face_enrolments VALUES ('g', ?)", image)
    db.rows("UPDATE face_landmarks SET x = 70 WHERE name = 'nose_tip'")
    db.rows("DELETE FROM face_landmarks WHERE name = 'left_eye'")
    assert db.value("SELECT face_redetect(?)", image) == 1
    assert db.value("SELECT x FROM face_landmarks WHERE name = 'nose_tip'") == 70
    assert db.value("SELECT count(*) FROM face_landmarks WHERE name = 'left_eye'") == 1
    assert db.rows("SELECT id FROM face_images JOIN face_enrolments ON image_id = id") == [(image,)]
