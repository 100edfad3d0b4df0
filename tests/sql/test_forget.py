"""face_forget deletes a person's rows, wholly or not at all."""

import json
import sqlite3

import pytest

UNSEEN, TRAINED = "synthetic/001", "synthetic/002"


def forget(db, subject, **options):
    return json.loads(db.value("SELECT face_forget(?, ?)", subject, json.dumps(options)))


def test_deletes_every_row_and_says_what_remains(small):
    small.rows("SELECT face_index('demo')")
    small.rows(
        """INSERT INTO face_scores (run, gallery_subject, probe_subject, score)
                  VALUES ('imported', ?, 'other', 1)""",
        UNSEEN,
    )
    result = forget(small, UNSEEN)
    assert (result["images"], result["scores"], result["models"]) == (10, 72 + 63 + 1, [])
    assert "VACUUM" in result["remaining"]
    assert UNSEEN not in "".join(line for line in small.iterdump() if len(line) < 9999)
    for table in ("photos", "landmarks", "templates", "enrolments", "protocol_images"):
        assert small.value(f"SELECT count(*) FROM face_{table} WHERE image_id <= 10") == 0
    with pytest.raises(sqlite3.OperationalError, match="no subject is named"):
        forget(small, UNSEEN)


def test_refuses_while_a_model_holds_the_face_even_after_a_rename(small):
    small.rows("UPDATE face_subjects SET name = 'renamed' WHERE name = ?", TRAINED)
    with pytest.raises(sqlite3.OperationalError, match=r"'demo'.*retrain, drop or keep"):
        forget(small, "renamed")
    assert small.value("SELECT count(*) FROM face_images") == 160


def test_a_retrained_model_is_the_one_that_never_saw_them(small):
    assert forget(small, TRAINED, models="retrain")["models"] == ["demo"]
    assert small.value("""SELECT (SELECT model FROM face_models WHERE is_default)
                                 = face_train('patch_whole', image_id)
                          FROM face_protocol_images WHERE fold = 'g1' AND role = 'world'""")


def test_a_fusion_is_retrained_after_its_members(small):
    small.rows("INSERT INTO face_models (name, model) SELECT 'twin', model FROM face_models")
    small.rows("""INSERT INTO face_models (name, model)
                  SELECT 'a', face_train('fusion', image_id, '{"members": ["demo", "twin"]}')
                  FROM face_protocol_images WHERE fold = 'g2' AND role = 'world'""")
    assert forget(small, TRAINED, models="retrain")["models"] == ["a", "demo", "twin"]
    assert not any(
        TRAINED.encode() in blob for blob in small.column("SELECT model FROM face_models")
    )


def test_a_kept_model_can_be_dropped_later(small):
    forget(small, TRAINED, models="keep")
    assert small.value("SELECT count(*) FROM face_models") == 1
    assert forget(small, TRAINED, models="drop")["images"] == 0
    assert small.value("SELECT count(*) FROM face_models") == 0


def test_nothing_is_deleted_if_retraining_fails(small):
    small.rows("DELETE FROM face_images WHERE id > 20")
    with pytest.raises(sqlite3.OperationalError, match="cannot be retrained"):
        forget(small, TRAINED, models="retrain")
    assert small.value("SELECT count(*) FROM face_images") == 20


def test_a_photo_stored_for_two_people_stays_with_the_other(small):
    small.rows("""SELECT face_add('bystander', photo, '{"pose": "front"}')
                  FROM face_photos WHERE image_id = 11""")
    assert forget(small, "bystander")["models"] == []
    assert forget(small, TRAINED, models="drop")["models"] == ["demo"]


def held(db, subject):
    return db.column("SELECT model FROM face_model_subjects WHERE subject = ?", subject)


@pytest.mark.parametrize(
    "writer", ["face_forget('synthetic/001')", "face_add_vector('a', '[1]')", "face_index('demo')"]
)
def test_a_writer_runs_only_for_rows_that_qualify(small, writer):
    small.executescript("CREATE TABLE requests (approved); INSERT INTO requests VALUES (0)")
    before = small.total_changes
    assert small.rows(f"SELECT * FROM requests WHERE approved AND {writer} IS NOT NULL") == []
    assert small.total_changes == before


@pytest.mark.parametrize("argument", ["name", f"'{UNSEEN}'"])
def test_its_answer_may_be_used_twice(small, argument):
    assert small.rows(
        f"""SELECT r ->> 'images', r ->> 'scores'
            FROM (SELECT face_forget({argument}) AS r FROM face_subjects WHERE name = ?)""",
        UNSEEN,
    ) == [(10, 135)]


def test_a_null_among_the_subjects_is_an_error(small):
    with pytest.raises(sqlite3.OperationalError, match="subject is NULL"):
        small.rows("SELECT face_forget(column1) FROM (VALUES (?), (NULL))", UNSEEN)


def test_an_id_does_not_pass_to_the_next_person(small):
    forget(small, "synthetic/016", models="keep")
    assert small.value("SELECT face_add_vector('next', '[1]')") == 161


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE face_subjects SET name = 'now' WHERE name = ?",
        "UPDATE face_images SET subject = 'now' WHERE subject = ?",
        "UPDATE OR REPLACE face_subjects SET name = 'now' WHERE name = ?",
    ],
)
def test_a_model_is_found_after_a_new_name_and_new_photos(small, change):
    if "REPLACE" in change:
        small.rows("INSERT INTO face_subjects (name) VALUES ('now')")
    small.rows(change, TRAINED)
    small.executescript("""
        SELECT face_add_vector('now', '[1]'); DELETE FROM face_images WHERE id BETWEEN 11 AND 20;
        PRAGMA recursive_triggers = ON;
        REPLACE INTO face_models (name, model) SELECT name, model FROM face_models;
        INSERT INTO face_models (name, model) SELECT 'copy', model FROM face_models;
        UPDATE face_models SET name = 'first' WHERE name = 'demo'""")
    assert forget(small, "now", models="drop")["models"] == ["copy", "first"]
    assert TRAINED not in "".join(small.iterdump())


def test_a_name_that_was_merged_away_goes_too(small):
    small.executescript(f"""
        INSERT INTO face_scores (run, gallery_subject, probe_subject, score)
        VALUES ('imported', '{UNSEEN}', 'other', 1);
        UPDATE face_images SET subject = 'synthetic/003' WHERE subject = '{UNSEEN}'""")
    assert forget(small, "synthetic/003")["images"] == 20
    assert UNSEEN not in "".join(small.iterdump())


def test_imported_scores_are_known_by_their_labels(db):
    theirs = ["ada", "ada/1.jpg", "set/ada/1.jpg", "ada_0001.jpg", "ada.png", "passport"]
    others = ["adam/1.jpg", "ada_lee/1.jpg", "ada_lee_0001.jpg", "nevada", "bob/ada.jpg"]
    db.rows("""SELECT face_add_vector('ada', '[1]', '{"name": "passport"}')""")
    db.executemany(
        """INSERT INTO face_scores (run, gallery_label, probe_label, score, genuine)
           VALUES ('r', 'x', ?, 1, 0)""",
        [(label,) for label in theirs + others],
    )
    assert forget(db, "ada")["scores"] == len(theirs)
    assert db.column("SELECT probe_label FROM face_scores") == others


def test_a_renamed_gallery_leaves_no_old_name(small):
    small.executescript("""INSERT INTO face_enrolments VALUES ('Ada Lovelace', 1);
        UPDATE face_enrolments SET gallery = 'guests' WHERE gallery = 'Ada Lovelace'""")
    assert "Lovelace" not in "".join(small.iterdump())


def test_a_model_from_elsewhere_does_not_hold_a_namesake(small, db):
    model = small.value("SELECT model FROM face_models")
    db.rows("INSERT INTO face_models (name, model) VALUES ('theirs', ?)", model)
    db.rows("SELECT face_add_vector(?, '[1]')", TRAINED)
    result = forget(db, TRAINED)
    assert (result["models"], result["namesakes"]) == ([], ["theirs"])
    assert forget(db, TRAINED, models="drop")["models"] == ["theirs"]


def test_but_holds_whoever_is_in_its_photos_when_they_arrive(small, db):
    model = small.value("SELECT model FROM face_models")
    db.rows("INSERT INTO face_models (name, model) VALUES ('theirs', ?)", model)
    photo = small.value("SELECT photo FROM face_photos WHERE image_id = 11")
    db.rows("SELECT face_add('ada', ?)", photo)
    db.rows("DELETE FROM face_images")
    assert held(db, "ada") == ["theirs"]


def test_a_shared_photo_is_stored_once_and_goes_with_its_last_face(small):
    files = small.value("SELECT count(*) FROM face_files")
    small.rows("SELECT face_add('bystander', photo) FROM face_photos WHERE image_id = 1")
    assert small.value("SELECT count(*) FROM face_files") == files
    forget(small, UNSEEN)
    assert small.value("SELECT count(*) FROM face_files") == files - 9
    forget(small, "bystander")
    assert small.value("SELECT count(*) FROM face_files") == files - 10
