"""Sorting vectors by person, and correcting the result. The small cases are synthetic."""

import json
import sqlite3

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from tests.groups import add_unlabelled, lfw, pairwise_f


def shots(people, each, noise=0.7, seed=0, first=0):
    """`each` vectors of each person in turn. A person is the same under every seed."""
    centres = np.random.default_rng(99).normal(size=(first + people, 128))[first:]
    return np.repeat(centres, each, 0) + noise * np.random.default_rng(seed).normal(
        size=(people * each, 128)
    )


def clusters(db, ids, **options):
    sql = "SELECT cluster FROM face_cluster(?, ?) ORDER BY image_id"
    return db.column(sql, json.dumps(ids), json.dumps(options))


def assign(db):
    return json.loads(db.value("SELECT face_assign()"))


def subjects(db):
    return db.column("SELECT subject FROM face_images ORDER BY id")


def add(db, subject, vector):
    return db.value("SELECT face_add_vector(?, ?)", subject, json.dumps(list(vector)))


def test_it_is_average_linkage(db):
    vectors = shots(60, 6, noise=1.08)
    theirs = fcluster(linkage(vectors, "average", "cosine"), 0.54, "distance")
    assert 80 < len(set(theirs)) < 300
    assert pairwise_f(theirs, clusters(db, add_unlabelled(db, vectors))) > 0.99


def test_a_chain_does_not_link_its_ends(db):
    angles = np.radians([0, 50, 101, 150])
    ids = add_unlabelled(db, np.c_[np.cos(angles), np.sin(angles)])
    assert clusters(db, ids) == [1, 1, 2, 2]
    assert clusters(db, ids, threshold=0.9) == [1, 2, 3, 4]


def test_bursts_of_one_person_still_meet(db):
    """Each face's nearest are all of its own burst, and the bursts are shuffled."""
    random = np.random.default_rng(1)
    vectors = np.repeat(shots(2, 20), 40, 0) + 0.05 * random.normal(size=(1600, 128))
    order = random.permutation(1600)
    ids = add_unlabelled(db, vectors[order])
    found = clusters(db, ids)
    assert pairwise_f(order // 800, found) == 1
    db.rows("SELECT face_config('threads', 1)")
    assert clusters(db, ids) == found


def test_face_cluster_ignores_subjects_and_writes_nothing(db):
    ids = [add(db, name, v) for name, v in zip("abab", shots(2, 2), strict=True)]
    before = db.total_changes
    assert clusters(db, ids[::-1] + ids) == [1, 1, 2, 2]
    assert db.total_changes == before
    assert clusters(db, []) == []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("* FROM face_cluster('[7]')", "no image has the id 7"),
        ("* FROM face_cluster('1')", "JSON array of image ids"),
        ("* FROM face_cluster('[1]', '{\"threshold\": 40}')", "threshold"),
        ("* FROM face_duplicates('nowhere')", "nowhere"),
        ("face_merge('ada', 'adda')", "no subject is named 'adda'"),
        ("face_merge('adda', 'ada')", "no subject is named 'adda'"),
        ("face_add_all(NULL)", "readfile"),
        ("face_add_all(x'00')", "not an image"),
    ],
)
def test_bad_input_is_named(db, call, cause):
    add(db, "ada", [1.0, 0.0])
    with pytest.raises(sqlite3.OperationalError, match=cause):
        db.rows(f"SELECT {call}")


def test_new_faces_join_known_people_or_form_provisional_ones(db):
    add(db, "ada", shots(1, 1, seed=1)[0])
    add_unlabelled(db, shots(2, 3))
    assert assign(db) == {"joined": 3, "grouped": 3, "new_people": 1, "without_face": 0}
    assert subjects(db) == ["ada"] * 4 + ["unnamed-5"] * 3
    before = list(db.iterdump())
    assert assign(db)["joined"] == 0
    assert list(db.iterdump()) == before

    add_unlabelled(db, shots(2, 1, seed=2, first=1))
    assign(db)
    assert subjects(db)[4:] == ["unnamed-5"] * 4 + ["unnamed-9"]


def test_given_names_stand_even_if_they_look_wrong(db):
    ada, twin, stranger = *shots(1, 2, seed=1), shots(1, 1, first=1)[0]
    for name, vector in [("ada", ada), ("twin", twin), ("unnamed-5", -ada), ("ada", stranger)]:
        add(db, name, vector)
    add_unlabelled(db, [*shots(1, 1, first=2), *shots(1, 3)])
    assign(db)
    assert subjects(db) == ["ada", "twin", "unnamed-5", "ada", "unnamed-5-2"] + ["twin"] * 3


def test_duplicates_and_doubts(db):
    for name, vector in zip("aabbccdd", [*shots(1, 4), *shots(2, 2, first=1)], strict=True):
        add(db, name, vector)
    db.rows("INSERT INTO face_enrolments SELECT 'all', id FROM face_images")
    db.rows("INSERT INTO face_enrolments SELECT 'some', id FROM face_images WHERE id > 2")
    assert db.rows("SELECT subject, other FROM face_duplicates('all')") == [("b", "a")]
    assert db.rows("SELECT subject, other FROM face_duplicates()") == [("b", "a")]
    assert db.rows("SELECT * FROM face_duplicates('some')") == []

    assert db.value("SELECT face_merge('b', 'a')") == 2
    db.rows("UPDATE face_images SET subject = 'a' WHERE id = 5")
    assert db.column("SELECT image_id FROM face_fit() WHERE doubt NOT NULL") == [5]
    assert db.value("SELECT score FROM face_fit() WHERE image_id = 7") == pytest.approx(
        db.value("SELECT face_verify(7, 8)"), abs=1e-5
    )


@pytest.mark.parametrize("foreign_keys", ["ON", "OFF"])
def test_a_merge_reaches_everything_and_loses_nothing(db, foreign_keys):
    for name, vector in zip("ab", shots(1, 2), strict=True):
        add(db, name, vector)
    db.executescript(f"""PRAGMA foreign_keys = {foreign_keys};
        ALTER TABLE face_subjects ADD COLUMN desk;
        UPDATE face_subjects SET desk = name, attributes = json_object('team', name, name, 1);
        CREATE TABLE badges (owner REFERENCES face_subjects ON DELETE CASCADE);
        INSERT INTO badges VALUES ('a'), ('b');
        INSERT INTO face_scores (run, gallery_id, probe_id, score) VALUES ('r', 1, 2, 0.5);
        INSERT INTO face_scores (run, gallery_subject, probe_subject) VALUES ('r', 'b', 'a')""")
    assert db.rows("SELECT n, n FROM (SELECT face_merge('b', 'a') AS n)") == [(1, 1)]
    ((name, attributes, desk),) = db.rows("SELECT * FROM face_subjects")
    assert (name, json.loads(attributes), desk) == ("a", {"team": "a", "a": 1, "b": 1}, "a")
    assert subjects(db) == db.column("SELECT owner FROM badges") == ["a", "a"]
    trials = db.rows("SELECT gallery_subject, probe_subject, genuine FROM face_scores")
    assert trials == [("a", "a", 1)] * 2
    assert db.rows("SELECT * FROM face_aliases") == []


@pytest.mark.slow
def test_lfw_is_sorted_by_person(db, data):
    vectors, people = lfw()
    assert pairwise_f(people, clusters(db, add_unlabelled(db, vectors))) >= 0.98
