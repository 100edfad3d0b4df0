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
