"""The papers' ten other methods through SQL: awkward training sets, options and accuracy floors."""

import json
import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest

from tests.patterns import SIDE, add, add_people, pattern, pgm, train
from tests.product import cli, connect

LUCEY_CHEN = ["transformed", "coefficient", "joint", "differential", "differential_patch"]
METHODS = [*LUCEY_CHEN, "pca_lda", "pca_lm_lda", "llda", "gda", "lut3d"]
PLAIN = {"tune": False, "calibrate": False}
BLANK = pgm(bytes([90]) * SIDE * SIDE)


def keep(db, model):
    db.rows("DELETE FROM face_models")
    db.rows("INSERT INTO face_models(name, model) VALUES ('m', ?)", model)


def scores_of_strangers(db, method, model, probe_pose="left"):
    """A row for each of six galleries, with the genuine scores on the diagonal."""
    keep(db, model)
    galleries = [add(db, subject, "front", 0) for subject in range(100, 106)]
    probes = [add(db, subject, probe_pose, 1) for subject in range(100, 106)]
    verify = f"SELECT verify_{method}(?, ?)"
    return np.array([[db.value(verify, g, p) for p in probes] for g in galleries], dtype=float)


def separation(scores):
    impostors = scores[~np.eye(len(scores), dtype=bool)]
    return (scores.diagonal().mean() - impostors.mean()) / impostors.std()


@pytest.mark.parametrize("method", METHODS)
def test_a_tuned_model_works_and_does_not_depend_on_threads(db, method):
    images = add_people(db, range(16))
    db.rows("SELECT face_config('threads', 1)")
    model = train(db, method, images)
    db.rows("SELECT face_config('threads', 3)")
    assert train(db, method, images) == model
    assert separation(scores_of_strangers(db, method, model)) > 0.5


def test_another_process_trains_the_same_bytes(tmp_path):
    sql = "SELECT hex(face_train('{}', id, '{{\"rank\": 5, \"tune\": false}}')) FROM face_images"
    with closing(connect(tmp_path / "faces.db")) as db:
        db.rows("SELECT face_init()")
        add_people(db, range(6))
        for method in [*METHODS, "patch_whole"]:
            printed = cli("sql", tmp_path / "faces.db", sql.format(method), "--csv").stdout
            same = printed.split()[-1] == db.value(sql.format(method))
            assert same, method


def uneven(db):
    counts = {"front": [1, 5, 0, 2, 1, 1, 3, 1], "left": [3, 1, 2, 0, 1, 2, 1, 1]}
    return [
        add(db, s, pose, i) for pose in counts for s in range(8) for i in range(counts[pose][s])
    ]


def with_photos(choose):
    def images(db):
        shots = [(s, pose, shot) for s in range(6) for pose in ("front", "left") for shot in (0, 1)]
        return [add(db, *shot, choose(*shot)) for shot in shots]

    return images


USABLE = {
    "uneven": uneven,
    "fewest subjects": lambda db: add_people(db, range(4)),
    "each photo twice": with_photos(lambda s, pose, _: pattern(s, pose, 0)),
    "one photo under two names": with_photos(lambda s, pose, shot: pattern(s or 1, pose, shot)),
    "some blank": with_photos(lambda s, *_: BLANK if s == 0 else None),
}
UNUSABLE = {
    "too few subjects": (lambda db: add_people(db, range(3)), "subjects"),
    "all blank": (with_photos(lambda *_: BLANK), "alike|varies|more varied"),
    "all the same": (with_photos(lambda *_: pattern(0, "front", 0)), "alike|varies|more varied"),
}


@pytest.mark.parametrize("case", USABLE)
@pytest.mark.parametrize("method", METHODS)
def test_awkward_sets_train_even_without_regularisation(db, method, case):
    images = USABLE[case](db)
    unregularised = {"alpha": 0} if method == "transformed" else {"beta": 0}
    for options in ({"tune": False}, PLAIN | unregularised):
        scores = scores_of_strangers(db, method, train(db, method, images, **options))
        assert np.isfinite(scores).all()
        assert scores.std() > 0


@pytest.mark.parametrize("case", UNUSABLE)
@pytest.mark.parametrize("method", METHODS)
def test_unusable_sets_are_refused(db, method, case):
    images, cause = UNUSABLE[case]
    with pytest.raises(sqlite3.OperationalError, match=cause):
        train(db, method, images(db))


@pytest.mark.parametrize("method", METHODS)
def test_one_image_per_subject_gives_a_model_for_that_pose(db, method):
    model = train(db, method, [add(db, subject, "front", 0) for subject in range(10)], tune=False)
    assert separation(scores_of_strangers(db, method, model, "front")) > 0.5


@pytest.mark.parametrize("method", [*METHODS, "patch_whole", "dense"])
def test_cohort_baselines_shift_each_face_by_a_number_of_its_own(db, method):
    images = add_people(db, range(8))
    without, shifted = (
        scores_of_strangers(db, method, train(db, method, images, cohort=cohort, **PLAIN))
        for cohort in (False, True)
    )
    change = shifted - without
    by_face = change.mean(0) + change.mean(1, keepdims=True) - change.mean()
    assert change.std() > 0.01 * without.std()
    assert change == pytest.approx(by_face, abs=1e-3 * without.std())


def test_the_form_ssd_has_no_cohort(db):
    images = add_people(db, range(6))
    keep(db, train(db, "differential_patch", images, form="ssd", tune=False))
    assert db.value("SELECT options ->> 'cohort' FROM face_models") == 0
    with pytest.raises(sqlite3.OperationalError, match="'form' is ssd"):
        train(db, "differential_patch", images, form="ssd", cohort=True)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["patch_whole", "joint", "pca_lm_lda"])
def test_no_unseen_photo_of_london_fails_against_itself(london_path, method):
    with closing(connect(london_path)) as db:
        roles = (
            "SELECT image_id FROM face_protocol_images WHERE fold = 'g1' AND (role = 'world') = ?"
        )
        keep(db, train(db, method, db.column(roles, True), tune=False))
        passes = "SELECT face_verify(?1, ?1) >= face_threshold(0.01)"
        outcomes = [db.value(passes, image) for image in db.column(roles, False)]
    assert outcomes.count(0) == 0
    assert outcomes.count(None) ** 2 <= 0.03 * len(outcomes) ** 2  # of pairs, none a reference


def test_a_shifted_gallery_matters_only_to_the_differential_methods(db):
    images = add_people(db, range(12))

    def scores(method, shift):
        return scores_of_strangers(db, method, train(db, method, images, shift=shift, **PLAIN))

    for method in ("joint", "coefficient"):
        aligned = scores(method, shift=False)
        assert scores(method, shift=True) == pytest.approx(aligned, abs=1e-4 * aligned.std())
    for method in ("differential", "differential_patch"):
        assert separation(scores(method, shift=True)) < separation(scores(method, shift=False))


@pytest.mark.parametrize("method", ["transformed", "coefficient", "pca_lm_lda", "lut3d"])
def test_a_synthesised_view_is_most_like_the_same_subjects_real_one(db, method):
    keep(db, train(db, method, add_people(db, range(40)), **PLAIN))

    def pixels(sql, image):
        png = np.frombuffer(db.value(sql, image), np.uint8)
        return cv2.imdecode(png, cv2.IMREAD_GRAYSCALE).ravel()

    people = range(100, 106)
    drawn = [pixels("SELECT face_synthesise(?, 'left')", add(db, s, "front", 0)) for s in people]
    real = [pixels("SELECT face_crop(?)", add(db, s, "left", 0)) for s in people]
    assert separation(np.corrcoef(drawn, real)[:6, 6:]) > 0.5


def test_lut3d_takes_meshes_but_does_not_echo_them(db, data):
    images = add_people(db, range(8))
    mesh = (data / "meshes/canonical_face_model.obj").read_text()
    points = {"left_eye": [33, 133], "right_eye": [362, 263], "nose_tip": 4}

    def scores(**options):
        return scores_of_strangers(db, "lut3d", train(db, "lut3d", images, **PLAIN, **options))

    generic = scores()
    once = scores(meshes=[mesh], mesh_landmarks=points)
    assert "meshes" not in json.loads(db.value("SELECT options FROM face_models"))
    assert once != pytest.approx(generic, rel=1e-2)
    assert scores(meshes=[mesh, mesh], mesh_landmarks=points) == pytest.approx(once, rel=1e-4)


# Ceilings in percent, with fixed settings to be quick.
LONDON_EER_AT_45_AND_90 = {
    "transformed": (27.2, 30.1),
    "coefficient": (22.8, 22.1),
    "joint": (13.0, 14.4),
    "differential": (12.7, 16.5),
    "differential_patch": (13.2, 18.8),
    "pca_lda": (19.5, 25),
    "pca_lm_lda": (16, 20),
    "llda": (15.5, 19),
    "gda": (16, 20),
    "lut3d": (13, 24),
}


@pytest.mark.slow
def test_error_rates_on_london(london_path):
    sql = """SELECT 100 * avg(rate) FROM (
               SELECT abs(yaw) AS turn, eer(score, genuine) AS rate
               FROM face_evaluate('london', ?, ?) JOIN face_poses ON name = pose
               WHERE yaw != 0 GROUP BY fold, pose)
             GROUP BY turn ORDER BY turn"""
    with closing(connect(london_path)) as db:
        for method, ceilings in LONDON_EER_AT_45_AND_90.items():
            rates = db.column(sql, method, json.dumps(PLAIN))
            assert np.less(rates, ceilings).all(), (method, rates)
