"""The main job on real photographs, in each host that users bring."""

import shutil
import subprocess
import sys

import pytest

from tests.product import BUILD, ROOT, cli, connect

pytestmark = pytest.mark.slow

TRAIN = """INSERT INTO face_models(name, model)
SELECT 'pw/' || fold, face_train('patch_whole', image_id)
FROM face_protocol_images WHERE protocol = 'london' AND role = 'world' GROUP BY fold;"""
TABLE = """SELECT fold, pose, eer(verify_patch_whole(gallery_id, probe_id, 'pw/' || fold), genuine)
FROM face_trials WHERE protocol = 'london' GROUP BY fold, pose;"""
DEFAULT = "UPDATE face_models SET is_default = 1 WHERE name = 'pw/g1';"
PAIR = "SELECT verify_patch_whole(3, 2);"
RESULTS = """SELECT run, pose, avg(eer(scores)) FROM face_results
WHERE split = 'eval' GROUP BY run, pose;"""


def shell(path, *statements):
    script = "\n".join([f".load {BUILD}/face", *statements])
    done = subprocess.run(["sqlite3", "-bail", path], input=script, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return [line.split("|") for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def trained(london_original, tmp_path_factory):
    path = shutil.copy(london_original, tmp_path_factory.mktemp("trained") / "london.db")
    shell(path, TRAIN, DEFAULT)
    return path


def test_the_results_table_meets_the_accuracy_floor(trained):
    rows = shell(trained, TABLE)
    assert len(rows) == 10
    for yaw, ceiling in [("45", 0.102), ("90", 0.145)]:
        rates = [float(rate) for _, pose, rate in rows if pose.endswith(yaw)]
        assert 0 < sum(rates) / 4 <= ceiling
    in_python = connect(trained).rows(TABLE)
    assert [row[2] for row in in_python] == pytest.approx([float(row[2]) for row in rows])


def test_a_stored_run_gives_the_same_rates(trained):
    db = connect(trained)
    db.rows("""INSERT INTO face_scores (run, fold, pose, gallery_id, probe_id, score)
               SELECT 'mine', fold, pose, gallery_id, probe_id,
                      face_verify(gallery_id, probe_id, 'pw/' || fold) FROM face_trials""")
    table = db.rows(TABLE)
    stored = shell(trained, RESULTS)
    assert len(stored) == 5
    for _, pose, rate in stored:
        assert float(rate) == pytest.approx(sum(r for _, p, r in table if p == pose) / 2)


@pytest.mark.parametrize("order", ["import cv2; db = connect(P)", "db = connect(P); import cv2"])
def test_another_opencv_in_the_process_does_no_harm(trained, order):
    script = f"""from tests.product import connect; import numpy; P = {str(trained)!r}; {order}
cv2.GaussianBlur(numpy.zeros((64, 64), 'uint8'), (5, 5), 1); print(db.value({PAIR!r}))"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert float(done.stdout) == pytest.approx(float(shell(trained, PAIR)[0][0]))


def test_the_threshold_holds_on_unseen_people(trained):
    """Fifty people fix a rate only to a factor of three, which docs/choosing.md says."""
    rates = connect(trained).column("""
        SELECT fmr(score_set(face_verify(gallery_id, probe_id, 'pw/' || fold), genuine),
                   face_threshold(0.01, 'pw/' || fold)) FROM face_trials GROUP BY fold""")
    assert len(rates) == 2
    assert all(0.003 <= rate <= 0.021 for rate in rates)
    assert 0.005 <= sum(rates) / 2 <= 0.015


def test_a_gallery_from_photo_files(trained, data, tmp_path):
    path = shutil.copy(trained, tmp_path)
    cli("model", "add", path, "yunet", data / "networks/face_detection_yunet_2023mar.onnx")
    photos = data / "london/images"
    enrolments = [
        f"""INSERT INTO face_enrolments(gallery, image_id)
            VALUES ('staff', face_add('p{n}', readfile('{photos}/00{n}_03.jpg')));"""
        for n in (1, 2, 3)
    ]
    search = f"SELECT subject FROM face_search('staff', readfile('{photos}/001_08.jpg'), 5);"
    ranked = shell(path, *enrolments, search)
    scan = f"""SELECT subject FROM face_enrolments JOIN face_images ON id = image_id
               ORDER BY face_verify(id, readfile('{photos}/001_08.jpg')) DESC;"""
    assert ranked == shell(path, scan)
    assert ranked[0] == ["p1"]
    assert shell(path, "SELECT face_forget('p1');", search)[1:] == ranked[1:]
