"""The fusion method, on constructed vectors and the demo's synthetic heads."""

import json
import sqlite3

import numpy as np
import pytest

from tests import patterns
from tests.vectors import add_people, match, match_eer, resolved_options, train, unchanged

POSES = {"front": unchanged, "side": lambda vectors: vectors[:, ::-1] + 0.5}
MEMBERS = ["cosine", "learnt", "weak"]
RULES = {
    "sum": np.sum,
    "product": np.prod,
    "max": np.max,
    "min": np.min,
    "median": np.median,
    "weighted": lambda confidences, axis: np.average(confidences, axis, [1, 3, 0]),
}


@pytest.fixture
def spare(db):
    """Stores three members, and gives the images of other people: 30 frontal, then 30 turned."""
    train(db, "cosine", "embedding", add_people(db, "one", 1, POSES), calibrate=False)
    train(db, "learnt", "embedding", add_people(db, "many", 100, POSES))
    train(db, "weak", "embedding", add_people(db, "few", 16, POSES))
    return add_people(db, "spare", 30, POSES, shots=1)


@pytest.mark.parametrize("rule", RULES)
def test_follows_equation_6(db, spare, rule):
    weights = {"weights": [1, 3, 0]} if rule == "weighted" else {}
    train(db, "f", "fusion", spare, members=MEMBERS, rule=rule, calibrate=False, **weights)
    scores = np.array([match(db, spare[:30], spare[30:], member)[:, 0] for member in MEMBERS])
    confidences = (scores - scores.min(1, keepdims=True)) / np.ptp(scores, 1, keepdims=True)
    inside = np.all((confidences > 0.02) & (confidences < 0.98), axis=0)
    fused = match(db, spare[:30], spare[30:], "f")[:, 0]
    expected = RULES[rule](confidences, axis=0)
    assert fused[inside] == pytest.approx(expected[inside], abs=1e-5)
    assert fused == pytest.approx(expected, abs=0.02)


def test_confidences_of_strangers_stay_in_range_without_ties(db, spare):
    train(db, "f", "fusion", spare, members=MEMBERS, rule="max", calibrate=False)
    test = add_people(db, "test", 30, POSES, noise=0.01, shots=1)
    scores, genuine = match(db, test[:30], test[30:], "f").T
    assert np.all((scores > 0) & (scores < 1))
    assert len(set(scores[genuine == 1])) == 30


def test_weights_follow_the_member_that_knows_the_pose(db, spare):
    train(db, "f", "fusion", spare, members=["cosine", "learnt"])
    rows = resolved_options(db, "f")["learnt"]
    (weights,) = [r["weights"] for r in rows if (r["gallery"], r["probe"]) == ("front", "side")]
    assert weights[1] > 0.85
    assert sum(weights) == pytest.approx(1)

    threshold = db.value("SELECT threshold_at_fmr(scores, 0.02) FROM face_models WHERE name = 'f'")
    test = add_people(db, "test", 100, POSES, shots=1)
    scores, genuine = match(db, test[:100], test[100:], "f").T
    assert 0.005 < np.mean(scores[genuine == 0] >= threshold) < 0.05


def test_contains_its_members_and_their_subjects(db, spare):
    train(db, "f", "fusion", spare, members=MEMBERS)
    before = match(db, spare[:3], spare[30:33], "f")
    blob = db.value("SELECT model FROM face_models WHERE name = 'f'")
    db.rows("DELETE FROM face_models")
    db.rows("INSERT INTO face_models (name, model) VALUES ('copy', ?)", blob)
    assert np.array_equal(match(db, spare[:3], spare[30:33], "copy"), before)
    subjects = json.loads(db.value("SELECT face_model_info(?, 'subjects')", blob))
    assert {"many/0", "few/0", "spare/0"} <= set(subjects)


def test_model_depends_on_neither_order_nor_threads(db, spare):
    for threads, ids in [(1, spare), (3, spare[::-1])]:
        db.rows("SELECT face_config('threads', ?)", threads)
        train(db, str(threads), "fusion", ids, members=MEMBERS)
    assert db.value("SELECT count(DISTINCT model) FROM face_models WHERE method = 'fusion'") == 1


def test_refuses_a_subject_that_a_member_saw_even_under_a_new_name(db, spare):
    seen = db.column("SELECT id FROM face_images WHERE subject = 'few/3'")
    with pytest.raises(sqlite3.Error, match="'weak' was trained on subject 'few/3'"):
        train(db, "f", "fusion", spare + seen, members=MEMBERS)
    db.rows("UPDATE face_subjects SET name = 'new' WHERE name = 'few/3'")
    with pytest.raises(sqlite3.Error, match="'weak' was trained on an image of subject 'new'"):
        train(db, "f", "fusion", spare + seen, members=MEMBERS)


def test_nests_three_deep(db, spare):
    for depth, inner in enumerate(["learnt", "0", "1"]):
        others = add_people(db, f"level{depth}", 20, POSES)
        train(db, str(depth), "fusion", others, members=[inner, "cosine"])
    assert match_eer(db, spare[:30], spare[30:], "2") < 0.15
    with pytest.raises(sqlite3.Error, match="3 deep"):
        train(db, "3", "fusion", spare, members=["2", "cosine"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"members": ["cosine"]}, "2 to 16"),
        ({"members": ["cosine", "cosine"]}, "different"),
        ({"members": ["cosine", "nobody"]}, "nobody"),
        ({"members": ["cosine", {"method": "fusion"}]}, "other than fusion"),
        ({"members": ["cosine", {"method": "llda", "options": {"rank": 0}}]}, "rank"),
        ({"members": MEMBERS, "cohort": True}, "stored members"),
        ({"members": MEMBERS, "rule": "mean"}, "median"),
        ({"members": MEMBERS, "weights": [1, 2]}, "3 numbers"),
        ({"members": MEMBERS, "weights": [0, 0, 0]}, "not all zero"),
        ({"members": MEMBERS, "weights": [1, 1, 1], "rule": "max"}, "expected weighted"),
    ],
)
def test_refuses_bad_options(db, options, message):
    ids = add_people(db, "one", 1, POSES)
    train(db, "cosine", "embedding", ids)
    with pytest.raises(sqlite3.Error, match=message):
        train(db, "f", "fusion", ids, **options)


LEARNT = {"method": "embedding"}


@pytest.mark.parametrize("shots", [2, 5])  # of five, the fusion's own sample takes four
def test_a_method_among_the_members_learns_from_everyone(db, shots):
    world = add_people(db, "world", 40, POSES, shots=shots)
    train(db, "cosine", "embedding", add_people(db, "one", 1, POSES), calibrate=False)
    train(db, "alone", "embedding", world)
    train(db, "only", "fusion", world, members=["cosine", LEARNT], weights=[0, 1])
    train(db, "f", "fusion", world, members=["cosine", LEARNT])
    test = add_people(db, "test", 60, POSES, shots=1)
    alone, only = (match(db, test[:60], test[60:], name)[:, 0] for name in ("alone", "only"))
    assert only == pytest.approx(alone, abs=0.05 if shots == 2 else 0.3 * alone.std())
    assert np.corrcoef(alone, only)[0, 1] > 0.9999
    errors = [match_eer(db, test[:60], test[60:], name) for name in ("f", "alone")]
    assert errors[0] < errors[1] + 0.02

    inherited = "SELECT count(*), sum(inherited) FROM face_trained_on WHERE model = 'f'"
    assert db.rows(inherited) == [(len(world), 0)]


def test_weights_and_thresholds_come_from_subjects_that_the_members_held_out(db):
    world = patterns.add_people(db, range(12))
    members = [{"method": method, "options": {"tune": False}} for method in ("joint", "llda")]
    train(db, "f", "fusion", world, members=members)
    held_out = db.value("SELECT eer(scores) FROM face_models")
    assert match_eer(db, world, world, "f") < held_out / 2
    assert [m["options"]["beta"] for m in resolved_options(db, "f")["members"]] == [1, 0.03]


def test_needs_genuine_pairs(db, spare):
    with pytest.raises(sqlite3.Error, match="too few subjects"):
        train(db, "f", "fusion", spare[:30], members=MEMBERS)


def test_evaluation_fuses_photo_methods_and_beats_the_weaker(demo):
    def eer(method, options):
        sql = "SELECT eer(score, genuine) FROM face_evaluate('demo', ?, ?) WHERE pose = 'left30'"
        return demo.value(sql, method, json.dumps(options))

    quick = {"tune": False, "rank": 32}
    members = [{"method": method, "options": quick} for method in ("transformed", "joint")]
    assert eer("fusion", {"members": members}) < eer("transformed", quick)


def add_protocol(db, world, dev, evaluation):
    """In both splits, the first half of the images is the gallery."""
    rows = [("eval", "world", image) for image in world]
    for split, ids in [("dev", dev), ("eval", evaluation)]:
        roles = ["gallery"] * (len(ids) // 2) + ["probe"] * (len(ids) // 2)
        rows += [(split, role, image) for role, image in zip(roles, ids, strict=True)]
    db.rows("DELETE FROM face_protocols")
    db.executemany(
        "INSERT INTO face_protocol_images (protocol, split, role, image_id) VALUES ('p', ?, ?, ?)",
        rows,
    )


COSINE_AND_LEARNT = [{"method": "embedding", "options": {"calibrate": False}}, "embedding"]


def evaluated(db):
    return db.column(
        """SELECT score FROM face_evaluate('p', 'fusion', ?) WHERE split = 'eval'
           ORDER BY gallery_id, probe_id""",
        json.dumps({"members": COSINE_AND_LEARNT}),
    )


def test_evaluation_scales_on_a_development_set_of_other_subjects(db):
    world = add_people(db, "world", 40, POSES, shots=1)
    dev, test = (add_people(db, group, 10, POSES, shots=1) for group in ("dev", "test"))
    add_protocol(db, world, dev, test)
    pairs = [["front", "side"]]
    train(db, "cosine", "embedding", world, calibrate=False)
    train(db, "learnt", "embedding", world, pairs=pairs)
    train(db, "f", "fusion", dev, members=["cosine", "learnt"], pairs=pairs)
    assert evaluated(db) == list(match(db, test[:10], test[10:], "f")[:, 0])


def test_evaluation_ignores_a_development_set_of_its_own_subjects(db):
    world = add_people(db, "world", 10, POSES, shots=1)
    test = add_people(db, "test", 10, POSES, shots=1)
    add_protocol(db, world, [], test)
    without = evaluated(db)
    add_protocol(db, world, test, test)
    assert evaluated(db) == without

    add_protocol(db, world[:3] + world[10:13], [], test)
    with pytest.raises(sqlite3.Error, match="too few subjects"):
        evaluated(db)


@pytest.mark.parametrize("rule", ["weighted", "median"])
def test_joins_photos_with_stored_vectors_on_every_path(db, rule):
    random = np.random.default_rng(0)
    ids = []
    for subject, identity in enumerate(random.normal(size=(30, 16))):
        for shot in range(4):
            options = {
                "pose": "front",
                "landmarks": {"left_eye": [33, 36], "right_eye": [63, 36], "nose_tip": [48, 54]},
                "vector": list(identity + 0.4 * random.normal(size=16)),
            }
            photo = patterns.pattern(subject, "front", shot)
            ids += db.column("SELECT face_add(?, ?, ?)", str(subject), photo, json.dumps(options))
    train(db, "photo", "joint", ids[:40], tune=False)
    train(db, "vector", "embedding", ids[:40])
    train(db, "f", "fusion", ids[40:80], members=["photo", "vector"], rule=rule)

    gallery, probe = ids[80::4], ids[83]
    db.executemany("INSERT INTO face_enrolments VALUES ('g', ?)", [(image,) for image in gallery])
    found = db.rows("SELECT image_id, score FROM face_search('g', ?, 3, 'f')", probe)
    scores = [(image, db.value("SELECT verify_fusion(?, ?)", image, probe)) for image in gallery]
    assert found == sorted(scores, key=lambda row: -row[1])[:3]
    assert found[0][0] == gallery[0]
