"""Random ordinary SQL is refused, or leaves a database that answers as a rebuilt one does.

FACE_SEEDS sets how many sequences of statements are tried for each setting of the connection.
"""

import json
import os
import random
import shutil
import sqlite3

import pytest

from tests import patterns, vectors
from tests.product import connect

TABLES = [
    "subjects", "poses", "images", "photos", "vectors", "landmarks", "models", "protocols",
    "protocol_images", "protocol_pairs", "protocol_templates", "protocol_overlaps", "enrolments",
    "scores", "runs",
]  # fmt: skip
FRONTAL = {"left_eye": [33, 36], "right_eye": [63, 36], "nose_tip": [48, 54]}

# None of these may delete an image, whatever else it does.
KEEPING = [
    "INSERT {policy} INTO face_subjects (name, attributes) VALUES (:subject, '{{}}')",
    """INSERT INTO face_subjects (name) VALUES (:subject)
       ON CONFLICT DO UPDATE SET attributes = '{{"a": 1}}'""",
    "UPDATE {policy} face_subjects SET name = :other WHERE name = :subject",
    "UPDATE {policy} face_images SET subject = :other WHERE subject = :subject",
    "UPDATE {policy} face_images SET subject = :subject WHERE id = :id",
    "UPDATE {policy} face_images SET subject = NULL WHERE id = :id",
    """UPDATE face_images SET subject = iif(subject = :subject, :other, :subject)
       WHERE subject IN (:subject, :other)""",
    "UPDATE {policy} face_images SET {key} = :id + :far WHERE id = :id",
    "UPDATE {policy} face_images SET {key} = :id2 WHERE id = :id",
    "UPDATE {policy} face_images SET name = 'n' || :id2 WHERE id = :id",
    "UPDATE {policy} face_images SET pose = :pose WHERE id = :id",
    "UPDATE face_images SET width = NULL WHERE id = :id",
    "INSERT {policy} INTO face_images (id, name, subject) VALUES (:id, 'x' || :far, :subject)",
    "INSERT {policy} INTO face_poses (name, yaw) VALUES (:pose, :yaw)",
    "INSERT INTO face_poses (name, yaw) VALUES (:pose, :yaw) ON CONFLICT DO UPDATE SET yaw = :yaw",
    "UPDATE {policy} face_poses SET name = :pose2 WHERE name = :pose",
    "DELETE FROM face_poses WHERE name = :pose",
    "INSERT {policy} INTO face_photos SELECT :id, photo FROM face_photos WHERE image_id = :id2",
    "UPDATE {policy} face_photos SET image_id = :id2 WHERE image_id = :id",
    "DELETE FROM face_photos WHERE image_id = :id",
    """INSERT {policy} INTO face_vectors (image_id, vector)
       SELECT :id, vector FROM face_vectors WHERE image_id = :id2""",
    "UPDATE {policy} face_vectors SET image_id = :id2 WHERE image_id = :id",
    "DELETE FROM face_vectors WHERE image_id = :id",
    "UPDATE face_landmarks SET x = x + :yaw / 8 WHERE image_id = :id AND name = :point",
    """INSERT {policy} INTO face_landmarks (image_id, name, x, y)
       SELECT image_id, name, x + 2, y - 1 FROM face_landmarks WHERE image_id = :id""",
    "UPDATE {policy} face_landmarks SET image_id = :id2 WHERE image_id = :id AND name = :point",
    "DELETE FROM face_landmarks WHERE image_id = :id AND name = :point",
    """INSERT {policy} INTO face_models (name, model)
       SELECT :model, model FROM face_models WHERE name = :model2""",
    """INSERT INTO face_models (name, model) SELECT :model, model FROM face_models
       WHERE name = :model2 ON CONFLICT DO UPDATE SET model = excluded.model""",
    "UPDATE {policy} face_models SET name = :model2 WHERE name = :model",
    "UPDATE face_models SET method = 'gda', scores = NULL WHERE name = :model",
    "INSERT {policy} INTO face_protocols (name, closed_set) VALUES ('p', 1)",
    "UPDATE {policy} face_protocol_images SET image_id = :id2 WHERE image_id = :id",
    """INSERT {policy} INTO face_protocol_pairs (protocol, gallery_id, probe_id)
       VALUES ('q', :id, :id2)""",
    """INSERT {policy} INTO face_protocol_templates (protocol, role, template, image_id)
       VALUES ('t', 'probe', 't', :id)""",
    """INSERT {policy} INTO face_protocol_overlaps (protocol, image_id)
       SELECT 'p', id FROM face_images WHERE id = :id""",
    "INSERT {policy} INTO face_enrolments (gallery, image_id) VALUES (:gallery, :id)",
    "UPDATE {policy} face_enrolments SET gallery = :gallery WHERE image_id <= :id",
    "DELETE FROM face_enrolments WHERE image_id = :id",
    """INSERT {policy} INTO face_scores (run, gallery_id, probe_id, score)
       VALUES ('r', :id, :id2, 1)""",
    "INSERT {policy} INTO face_runs (name) VALUES ('r')",
    "ALTER TABLE face_{table} ADD COLUMN own_{number}",
    "SELECT face_add_vector(:subject, json_array(:yaw, :id, :id2, :far))",
    "SELECT face_index(:gallery, :model)",
    "SAVEPOINT s",
    "RELEASE s",
]
OTHERS = [
    "DELETE FROM face_images WHERE id = :id",
    "DELETE FROM face_subjects WHERE name = :subject",
    "ROLLBACK TO s",
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("ordinary") / "original.db"
    db = connect(path)
    db.rows("SELECT face_init()")
    world = patterns.add_people(db, range(4))
    vectors.train(db, "a", "joint", world, tune=False, calibrate=False, rank=3)
    db.rows("DELETE FROM face_images WHERE id % 2")
    for n in range(4):
        landmarks = FRONTAL | {"nose_tip": [48 - 3 * n, 54]}
        options = json.dumps({"landmarks": landmarks, "vector": [1, n, 2, -n]})
        db.rows("SELECT face_add(?, ?, ?)", str(n), patterns.pattern(n, "left", 5), options)
        db.rows("SELECT face_add_vector(?, json_array(?, 1, 2, 3))", str(n), n)
    db.executescript("""
        INSERT INTO face_models (name, model)
        SELECT 'b', face_train('embedding', id, '{"calibrate": false}') FROM face_images;
        INSERT INTO face_enrolments SELECT 'g', id FROM face_images;
        INSERT INTO face_protocol_images (protocol, role, image_id)
        SELECT 'p', iif(id % 4, 'probe', 'gallery'), id FROM face_images;
        INSERT INTO face_scores (run, gallery_id, probe_id, score)
        SELECT 'r', gallery_id, probe_id, 0 FROM face_trials;
        INSERT INTO face_runs (name) VALUES ('r');
        CREATE TABLE mine (image REFERENCES face_images (id) ON DELETE CASCADE ON UPDATE CASCADE);
        INSERT INTO mine SELECT id FROM face_images;
        SELECT face_index('g', 'a'), face_index('g', 'b')""")
    db.close()
    return path


def contents(db):
    return {table: db.rows(f"SELECT * FROM face_{table}") for table in TABLES}


def rebuilt(db):
    """The same documented rows under the same ids, added to a new database."""
    new = connect()
    new.rows("SELECT face_init()")
    new.executemany(
        "INSERT INTO face_poses VALUES (?, ?, ?)",
        db.rows("SELECT name, yaw, pitch FROM face_poses"),
    )
    absent = []
    for image, name, subject, pose, photo, vector in db.rows("""
            SELECT id, name, subject, iif(pose_source = 'estimated', NULL, pose), photo, vector
            FROM face_images LEFT JOIN face_photos p ON p.image_id = id
            LEFT JOIN face_vectors v ON v.image_id = id ORDER BY id"""):
        options = {"name": name, "pose": pose}
        points = db.rows("SELECT name, x, y FROM face_landmarks WHERE image_id = ?", image)
        if photo:
            options["landmarks"] = FRONTAL | {point: [x, y] for point, x, y in points}
            new.rows("SELECT face_add('?', ?, ?)", photo, json.dumps(options))
            absent += [(image, point) for point in set(FRONTAL) - {p for p, _, _ in points}]
        else:
            new.rows("INSERT INTO face_images (name, pose) VALUES (?, ?)", name, pose)
        new.rows("UPDATE face_images SET id = ?, subject = ? WHERE name = ?", image, subject, name)
        if vector:
            new.rows("INSERT INTO face_vectors (image_id, vector) VALUES (?, ?)", image, vector)
    for table, columns in [("models", "name, model"), ("enrolments", "gallery, image_id")]:
        rows = db.rows(f"SELECT {columns} FROM face_{table}")
        new.executemany(f"INSERT INTO face_{table} ({columns}) VALUES (?, ?)", rows)
    new.executemany("DELETE FROM face_landmarks WHERE (image_id, name) = (?, ?)", absent)
    return new


def answers(db):
    def answer(sql, *values):
        try:
            return db.rows(sql, *values)
        except sqlite3.OperationalError:
            return "error"

    ids = db.column("SELECT id FROM face_images ORDER BY id")
    found = {"models": db.rows("SELECT name, method, scores FROM face_models ORDER BY name")}
    for model, *_ in found["models"]:
        for gallery, probe in zip(ids, ids[1:] + ids[:1], strict=True):
            found[model, probe] = answer("SELECT face_verify(?, ?, ?)", gallery, probe, model)
            for name in db.column("SELECT DISTINCT gallery FROM face_enrolments"):
                search = "SELECT subject, image_id, score FROM face_search(?, ?, 4, ?)"
                found[model, probe, name] = answer(search, name, probe, model)
    return found


def assert_consistent(db):
    new = rebuilt(db)
    assert answers(db) == answers(new)
    # An estimate may be dropped, since no trigger can make another, but is never out of date.
    estimates = "SELECT id, estimated_yaw FROM face_images WHERE pose_source = 'estimated'"
    fresh = dict(new.rows(estimates))
    assert all(yaw == fresh[image] for image, yaw in db.rows(estimates))
    assert not db.rows("""
        SELECT * FROM face_scores JOIN face_images g ON g.id = gallery_id
        JOIN face_images p ON p.id = probe_id
        WHERE (genuine, gallery_subject, probe_subject)
              IS NOT (g.subject = p.subject, g.subject, p.subject)""")
    of_protocols = ("protocol_images", "protocol_templates", "protocol_overlaps")
    for table in ("regions", "vectors", "landmarks", "enrolments", "templates", *of_protocols):
        assert not db.rows(
            f"SELECT * FROM face_{table} WHERE image_id NOT IN (SELECT id FROM face_images)"
        ), table
    assert db.value("SELECT count(width) FROM face_images") == db.value(
        "SELECT count(*) FROM face_photos"
    )
    # Whoever is in a training image that is still stored is known to be in the model.
    assert not db.rows("""
        SELECT m.name, i.subject FROM face_models m, face_model_images(m.model) t
        JOIN face_images i ON i.fingerprint = t.fingerprint WHERE i.subject IS NOT NULL
        EXCEPT SELECT model, subject FROM face_model_subjects""")


def draw(chance, db):
    ids = db.column("SELECT id FROM face_images") or [1]
    values = {"yaw": chance.choice([-40, -20, 0, 25]), "far": chance.randrange(30, 3000)}
    for names, choices in [
        (("id", "id2"), ids),
        (("subject", "other"), ["0", "1", "2", "3", "new"]),
        (("pose", "pose2"), ["front", "left", "side"]),
        (("model", "model2"), ["a", "b", "c"]),
        (("gallery",), ["g", "h"]),
        (("point",), list(FRONTAL)),
    ]:
        values |= {name: chance.choice(choices) for name in names}
    template = chance.choice(KEEPING + OTHERS)
    sql = template.format(
        policy=chance.choice(["", "OR REPLACE", "OR REPLACE", "OR IGNORE"]),
        key=chance.choice(["id", "rowid"]),
        table=chance.choice(TABLES),
        number=values["far"],
    )
    return sql, values, template in KEEPING


@pytest.mark.parametrize("seed", range(int(os.environ.get("FACE_SEEDS", "2"))))
@pytest.mark.parametrize("recursive", [0, 1])
@pytest.mark.parametrize("foreign_keys", [0, 1])
def test_each_statement_is_refused_or_consistent(original, tmp_path, foreign_keys, recursive, seed):
    db = connect(shutil.copy(original, tmp_path))
    db.executescript(f"""PRAGMA foreign_keys = {foreign_keys}; PRAGMA synchronous = OFF;
                         PRAGMA recursive_triggers = {recursive}; PRAGMA trusted_schema = OFF""")
    chance = random.Random(f"{foreign_keys} {recursive} {seed}")
    accepted = 0
    for _ in range(50):
        sql, values, keeps = draw(chance, db)
        print(sql, values)
        before = contents(db)
        try:
            db.execute(sql, values).fetchall()
        except sqlite3.Error:
            assert contents(db) == before
            continue
        accepted += 1
        after = contents(db)
        for table in ("images", "photos", "vectors", "scores"):
            assert not keeps or len(after[table]) >= len(before[table]), table
        if after != before:
            assert_consistent(db)
    assert accepted >= 20
