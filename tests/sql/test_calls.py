"""The functions behave as SQL expects, in whatever form a query takes."""

import json
import sqlite3
import time

import pytest

from tests.galleries import enrol, unit_vectors
from tests.product import connect

HITS = "SELECT probe, rank FROM face_search WHERE "


def call(probe, k):
    return f"gallery_name = 'demo' AND probe = {probe} AND k = {k}"


def test_each_arm_of_an_or_keeps_its_rows(small):
    rows = small.rows(f"{HITS} ({call(2, 1)}) OR ({call(4, 2)})")
    assert sorted(rows) == [(2, 1), (4, 1), (4, 2)]


def test_a_row_that_two_arms_select_comes_once(small):
    rows = small.rows(f"{HITS} ({call(2, 3)} AND rank < 3) OR ({call(2, 3)} AND rank > 1)")
    assert sorted(rows) == [(2, 1), (2, 2), (2, 3)]


@pytest.mark.parametrize("condition", ["model IS 'demo'", "model IS NULL", "model IS nullif(1, 1)"])
def test_is_gives_an_argument(small, condition):
    assert small.rows(f"{HITS} {call(2, 1)} AND {condition}") == [(2, 1)]


@pytest.mark.parametrize(
    "condition", ["model LIKE 'demo'", "model <> 'x'", "lower(model) = 'demo'"]
)
def test_another_condition_on_an_argument_is_an_error(small, condition):
    with pytest.raises(sqlite3.OperationalError, match="reads the argument model"):
        small.rows(f"{HITS} {call(2, 1)} AND {condition}")


@pytest.mark.parametrize(
    "value",
    [
        "score_summary(scores) FROM face_results",
        "eer_interval(scores) FROM face_results",
        "face_forget('synthetic/001') FROM face_state",
        "face_model_info(model, 'options') FROM face_models",
        "landmarks FROM face_photos AS p, face_detect(p.photo)",
    ],
)
def test_json_results_nest_as_json(small, value):
    nested = small.value(f"SELECT json_array({value.replace(' FROM', ') FROM', 1)} LIMIT 1")
    assert isinstance(json.loads(nested)[0], dict)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT face_verify(id, id + 2) FROM other.face_images LIMIT 1",
        "SELECT * FROM face_match('[1]', (SELECT json_group_array(id) FROM other.face_images))",
        "SELECT score FROM other.face_images, face_search('demo', id, 1) LIMIT 1",
        "SELECT face_train('joint', id) FROM other.face_images",
    ],
)
def test_an_attached_databases_ids_are_refused(small, demo_path, query):
    small.rows("ATTACH ? AS other", str(demo_path))
    with pytest.raises(sqlite3.OperationalError, match="attached face database 'other'"):
        small.rows(query)
    assert small.rows(query.replace("other.", "main.").replace("'joint'", "'pca_lda'"))


def test_tables_that_are_only_attached_are_named(small_path):
    db = connect()
    db.rows("ATTACH ? AS faces", str(small_path))
    for query in ("SELECT face_verify(1, 2)", "SELECT face_forget('synthetic/001')"):
        with pytest.raises(sqlite3.OperationalError, match="in the attached database 'faces'"):
            db.rows(query)


def test_a_search_does_not_wait_to_save_what_it_computed(tmp_path):
    db = connect(tmp_path / "busy.db", timeout=600)
    db.rows("SELECT face_init()")
    enrol(db, "g", map(str, range(3000)), unit_vectors(3000, 8))
    reader = connect(tmp_path / "busy.db", load=False)
    reader.executescript("BEGIN; SELECT count(*) FROM face_images")
    start = time.monotonic()
    assert db.column("SELECT image_id FROM face_search('g', 7, 1)") == [7]
    assert time.monotonic() - start < 300  # it either does not wait, or waits the whole timeout
    assert db.value("PRAGMA busy_timeout") == 600_000


def test_pythons_rollback_undoes_the_documented_form(small_path):
    db = connect(small_path)
    db.isolation_level = "DEFERRED"
    db.rows("INSERT INTO face_enrolments VALUES ('g', face_add_vector('ada', '[1]'))")
    db.rollback()
    assert db.value("SELECT count(*) FROM face_images WHERE subject = 'ada'") == 0


@pytest.mark.parametrize("inside", ["", "BEGIN; INSERT INTO mine VALUES (0)"])
@pytest.mark.parametrize("form", ["SELECT {}", "INSERT INTO mine SELECT {}"])
def test_a_writer_that_fails_late_leaves_nothing(small, form, inside):
    small.executescript(f"""CREATE TABLE mine (x);
        CREATE TRIGGER no AFTER INSERT ON face_vectors BEGIN SELECT RAISE(FAIL, 'no'); END;
        {inside}""")
    with pytest.raises(sqlite3.DatabaseError, match="face_add_vector: no"):
        small.rows(form.format("face_add_vector('ada', '[1]')"))
    assert small.value("SELECT count(*) FROM face_subjects WHERE name = 'ada'") == 0
    assert small.value("SELECT count(*) FROM mine") == (inside != "")


def test_faces_without_a_subject_are_each_a_candidate(small):
    small.rows("UPDATE face_images SET subject = NULL WHERE id IN (1, 21)")
    found = small.rows("SELECT image_id, subject FROM face_search('demo', 3, 99)")
    assert {(1, None), (21, None)} <= set(found)
    assert small.rows("SELECT genuine FROM face_match('[1]', '[21]')") == [(None,)]
    with pytest.raises(sqlite3.OperationalError, match="subject is not known"):
        small.rows("SELECT * FROM face_evaluate('demo', 'joint')")
