"""The embedding method, on constructed vectors and a generated network with random weights."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from tests.networks import recogniser
from tests.product import connect
from tests.vectors import add_people, match, match_eer, resolved_options, train, unchanged

TURN = np.linalg.qr(np.eye(24) + 0.3 * np.random.default_rng(1).normal(size=(24, 24)))[0]
TURN *= np.sign(np.diag(TURN))
TURNED = {"front": unchanged, "side": lambda vectors: vectors @ TURN + 0.7}
ALIKE = {"front": unchanged, "side": unchanged}


def learnt(db, model):
    return {(row["gallery"], row["probe"]): row for row in resolved_options(db, model)["learnt"]}


def test_without_calibration_the_score_is_the_cosine(db):
    a, b = np.random.default_rng(0).normal(size=(2, 24))
    ids = [db.value("SELECT face_add_vector('x', ?)", json.dumps(list(v))) for v in (a, 1e20 * b)]
    train(db, "m", "embedding", ids + add_people(db, "world", 20, TURNED), calibrate=False)
    cosine = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
    assert db.value("SELECT verify_embedding(?, ?)", *ids) == pytest.approx(cosine, abs=1e-6)


@pytest.mark.parametrize("people", [1, 3])
def test_too_few_subjects_leave_plain_cosine(db, people):
    ids = add_people(db, "world", people, ALIKE)
    train(db, "m", "embedding", ids)
    assert db.value("SELECT face_verify(?1, ?1)", ids[0]) == pytest.approx(1)
    assert db.value("SELECT scores FROM face_models") is None


def test_one_vector_each_still_gives_a_threshold(db):
    train(db, "m", "embedding", add_people(db, "world", 300, {None: unchanged}, shots=1))
    threshold = db.value("SELECT threshold_at_fmr(scores, 0.01) FROM face_models")
    strangers = add_people(db, "test", 200, {None: unchanged}, shots=1)
    assert 0.005 < np.mean(match(db, strangers, strangers, "m")[:, 0] >= threshold) < 0.02


def test_learns_what_a_pose_does_to_the_vectors(db):
    world = add_people(db, "world", 150, TURNED)
    train(db, "cosine", "embedding", world, calibrate=False)
    train(db, "learnt", "embedding", world)
    test = add_people(db, "test", 100, TURNED, shots=1)
    front, side = test[:100], test[100:]
    assert match_eer(db, front, side, "learnt") < 0.5 * match_eer(db, front, side, "cosine")
    assert learnt(db, "learnt")["front", "side"]["shrinkage"] is not None
    one_way = match(db, front[:1], side[:1], "learnt")
    assert match(db, side[:1], front[:1], "learnt") == pytest.approx(one_way, abs=1e-3)


def test_learns_a_nuisance_without_any_pose(db):
    random = np.random.default_rng(2)
    lit = {None: lambda v: v + 6 * random.normal(size=(len(v), 2)) @ TURN[:2]}
    world = add_people(db, "world", 100, lit)
    train(db, "cosine", "embedding", world, calibrate=False)
    train(db, "learnt", "embedding", world, rank=8)
    test = add_people(db, "test", 100, lit)
    assert match_eer(db, test, test, "learnt") < 0.5 * match_eer(db, test, test, "cosine")


@pytest.mark.parametrize("people", [8, 30, 100])
def test_keeps_cosine_where_it_is_the_best_score(db, people):
    world = add_people(db, "world", people, ALIKE, noise=1.1)
    train(db, "cosine", "embedding", world, calibrate=False)
    train(db, "m", "embedding", world)
    assert all(row["shrinkage"] is None for row in learnt(db, "m").values())
    test = add_people(db, "test", 10, ALIKE, shots=1)
    scores = [match(db, test[:10], test[10:], model)[:, 0] for model in ("cosine", "m")]
    assert np.corrcoef(scores)[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("shots", [1, 2])
def test_one_threshold_holds_in_every_pair_of_poses(db, shots):
    poses = {"front": unchanged, "side": lambda vectors: vectors + 1.5}
    train(db, "m", "embedding", add_people(db, "world", 150, poses, shots=shots))
    threshold = db.value("SELECT threshold_at_fmr(scores, 0.02) FROM face_models")
    test = add_people(db, "test", 100, poses, shots=1)
    for gallery, probes in [(test[:100], test[100:]), (test[100:], test[100:])]:
        scores, genuine = match(db, gallery, probes, "m").T
        assert 0.005 < np.mean(scores[genuine == 0] >= threshold) < 0.05


def test_scores_poses_that_it_never_saw(db):
    train(db, "m", "embedding", add_people(db, "world", 30, TURNED))
    test = add_people(db, "test", 30, {"above": unchanged, None: unchanged}, noise=0.2, shots=1)
    assert match_eer(db, test[:30], test[30:], "m") == 0


def test_model_depends_on_neither_order_nor_threads(db):
    world = add_people(db, "world", 40, TURNED)
    for threads, ids in [(1, world), (3, world[::-1])]:
        db.rows("SELECT face_config('threads', ?)", threads)
        train(db, str(threads), "embedding", ids)
    assert db.value("SELECT count(DISTINCT model) FROM face_models") == 1


@pytest.mark.parametrize(
    ("vector", "message"),
    [([0] * 24, "zero"), ([np.nan] * 24, "NaN|finite"), ([1] * 23, "23.*24")],
)
def test_refuses_a_bad_vector(db, vector, message):
    ids = add_people(db, "world", 10, ALIKE)
    train(db, "m", "embedding", ids)
    with pytest.raises(sqlite3.Error, match=message):
        db.rows("SELECT face_verify(?, ?)", ids[0], np.array(vector, np.float32).tobytes())


def test_refuses_to_train_on_two_lengths(db):
    ids = add_people(db, "world", 10, ALIKE)
    ids.append(db.value("""SELECT face_add_vector('odd', '[1, 2]', '{"dimensions": 2}')"""))
    with pytest.raises(sqlite3.Error, match=r"'odd'.* 2 numbers; expected 24"):
        train(db, "m", "embedding", ids)


def store_network(database):
    database.rows("SELECT face_config('unknown_networks', 1)")
    database.rows(
        """INSERT INTO face_models (name, model)
           VALUES ('net', face_network(?, '{"input": "arcface"}'))""",
        recogniser(),
    )


def test_an_unknown_network_needs_trust_and_its_input(db):
    with pytest.raises(sqlite3.Error, match="checksum"):
        db.rows("""SELECT face_network(?, '{"input": "sface"}')""", recogniser())
    db.rows("SELECT face_config('unknown_networks', 1)")
    with pytest.raises(sqlite3.Error, match="needs the option 'input'"):
        db.rows("SELECT face_network(?)", recogniser())


def test_a_trained_model_carries_its_network(demo, demo_path):
    store_network(demo)
    role = "SELECT image_id FROM face_protocol_images WHERE fold = 'g1' AND role = ?"
    train(demo, "m", "embedding", demo.column(role, "world"), network="net")
    gallery, probes = demo.column(role, "gallery"), demo.column(role, "probe")
    assert demo.value("SELECT face_verify(1, 1, 'net')") == pytest.approx(1)
    cosine = match_eer(demo, gallery, probes, "net")
    demo.rows("DELETE FROM face_models WHERE name = 'net'")
    assert match_eer(demo, gallery, probes, "m") < cosine

    with closing(connect(demo_path)) as wary, pytest.raises(sqlite3.Error, match="checksum"):
        wary.rows("SELECT face_verify(1, 2, 'm')")


def test_says_what_it_lacks(demo):
    with pytest.raises(sqlite3.Error, match="none of the 3 images has a vector"):
        train(demo, "m", "embedding", [1, 2, 3])
    with pytest.raises(sqlite3.Error, match="stored recognition network"):
        train(demo, "m", "embedding", [1, 2, 3], network="demo")


def test_cohort_baselines_help_where_a_group_is_alike(db):
    def with_a_group(vectors):
        return vectors + 1.5 * (np.arange(len(vectors)) % 4 == 0)[:, None]

    poses = {"front": with_a_group}
    world, test = (add_people(db, group, 80, poses) for group in ("world", "test"))
    for name, cohort in [("plain", False), ("cohort", True)]:
        train(db, name, "embedding", world, cohort=cohort, shrinkage=1)
    plain, cohort = (match_eer(db, test[:80], test[80:], name) for name in ("plain", "cohort"))
    assert cohort < 0.8 * plain
    with pytest.raises(sqlite3.Error, match="nothing is learnt"):
        train(db, "neither", "embedding", world, cohort=True, calibrate=False)
