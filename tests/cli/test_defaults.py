"""init, and what works after it with no training."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.photos import LONDON
from tests.product import EXTENSION, cli, connect

pytestmark = pytest.mark.usefixtures("data")


def photo(subject, shot=3):
    return LONDON / f"images/{subject:03}_{shot:02}.jpg"


@pytest.fixture
def staff(tmp_path):
    """A database whose gallery has one photo each of three people."""
    for subject in (1, 2, 3):
        (tmp_path / f"photos/p{subject}").mkdir(parents=True)
        shutil.copy(photo(subject), tmp_path / f"photos/p{subject}")
    cli("init", tmp_path / "faces.db")
    cli("enrol", tmp_path / "faces.db", "staff", tmp_path / "photos")
    return tmp_path / "faces.db"


def test_a_database_is_not_taken_for_the_first_photo(staff):
    assert "name two faces after it" in cli("verify", staff, photo(1), status=2).stderr


def test_two_photos_need_no_database():
    assert "no match" not in cli("verify", photo(1), photo(1, 7)).stdout
    assert "no match" in cli("verify", photo(1), photo(2, 7), status=1).stdout


def test_one_photo_a_person_is_enough(staff):
    rows = csv.DictReader(io.StringIO(cli("search", staff, "staff", photo(2, 9), "--csv").stdout))
    assert [row["subject"] for row in rows if row["decision"] == "match"] == ["p2"]
    cli("search", staff, "staff", photo(4, 9), status=1)


@pytest.mark.parametrize(
    "change",
    [
        ImageOps.mirror,
        ImageOps.grayscale,
        *(lambda i, a=a: i.rotate(a, expand=True) for a in (90, 180, 270)),
    ],
)
def test_a_changed_photo_matches_its_owner(tmp_path, change):
    change(Image.open(photo(5, 8))).save(tmp_path / "changed.jpg", quality=90)
    cli("verify", photo(5), tmp_path / "changed.jpg")
    cli("verify", photo(6), tmp_path / "changed.jpg", status=1)


def test_a_missing_model_names_init(tmp_path):
    empty = os.environ | {"SQLITE_FACE_MODELS": str(tmp_path)}
    assert "sqlite-face init" in cli("verify", photo(1), photo(2), status=2, env=empty).stderr
    cli("sql", tmp_path / "new.db", "SELECT face_init()")
    assert (
        "sqlite-face init"
        in cli("verify", tmp_path / "new.db", photo(1), photo(2), status=2).stderr
    )


def test_init_again_changes_nothing_and_leaves_a_model_in_use(small_path):
    with closing(connect(small_path)) as database:
        database.rows("UPDATE face_models SET is_default = 0")
        before = database.value("SELECT face_verify(1, 3)")
        assert "is still the one" in cli("init", small_path).stdout
        models = database.rows("SELECT * FROM face_models")
        cli("init", small_path)
        assert database.rows("SELECT * FROM face_models") == models
        assert database.value("SELECT face_verify(1, 3)") == before


def test_a_vector_is_the_same_by_every_route_and_goes_with_its_image(staff, tmp_path):
    query = "SELECT face_embed(image_id), face_embed(photo) FROM face_photos"
    with closing(connect(staff)) as database:
        vectors = database.rows(query)
        assert all(stored == fresh and len(fresh) == 4 * 256 for stored, fresh in vectors)
        database.rows("DELETE FROM face_measurements")
    uncompiled = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "nothing compiled")}
    for _ in ("compiles", "imports what was compiled"):
        printed = cli("sql", staff, "SELECT hex(face_embed(1))", env=uncompiled).stdout
        assert vectors[0][0].hex().upper() in printed
    for compiled in (tmp_path / "nothing compiled").glob("*/compiled/*"):
        compiled.write_bytes(compiled.read_bytes()[:-100])
    assert cli("sql", staff, "SELECT hex(face_embed(1))", env=uncompiled).stdout == printed


def test_a_kept_vector_serves_every_model_of_its_network_until_the_face_moves(staff):
    cli("model", "fetch", staff, "reidentification")
    marked = np.arange(256, dtype=np.float32).tobytes()
    with closing(connect(staff)) as database:
        database.rows(
            "UPDATE face_measurements SET numbers = ? WHERE length(numbers) = 1024", marked
        )
        database.rows("UPDATE face_images SET subject = 'renamed' WHERE id = 1")
        assert database.value("SELECT face_embed(1, 'reidentification')") == marked
        database.rows("UPDATE face_landmarks SET x = x + 1 WHERE image_id = 1")
        assert database.value("SELECT face_embed(1, 'reidentification')") != marked
        database.rows("DELETE FROM face_images")
        assert database.value("SELECT count(*) FROM face_measurements") == 0


def test_a_bare_network_scores_by_cosine(staff):
    cli("model", "fetch", staff, "reidentification")
    with closing(connect(staff)) as database:
        a, b = (
            np.frombuffer(database.value("SELECT face_embed(?)", i), np.float32) for i in (1, 2)
        )
        score = database.value("SELECT face_verify(1, 2, 'reidentification')")
    assert score == pytest.approx(a @ b / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-6)


GUEST = """
import importlib, os, sqlite3, sys
extension, photo, before, after = sys.argv[1:]
def embed():
    db = sqlite3.connect(":memory:")
    db.enable_load_extension(True)
    db.load_extension(extension)
    db.execute("SELECT face_config('threads', 1), face_store_defaults()")
    return db, db.execute("SELECT face_embed(?)", [open(photo, "rb").read()]).fetchone()
importlib.import_module(before)
threads, cores = set(os.listdir("/proc/self/task")), os.sched_getaffinity(0)
db, vector = embed()
assert os.sched_getaffinity(0) == cores
started = set(os.listdir("/proc/self/task")) - threads
assert len(started) <= 1  # OpenVINO keeps one, which must get no work
for thread in started:
    assert open(f"/proc/self/task/{thread}/stat").read().split()[13] == "0"
if os.fork() == 0:
    os._exit(embed()[1] != vector)
assert os.wait()[1] == 0
importlib.import_module(after)
assert embed()[1] == vector
"""


@pytest.mark.parametrize(("before", "after"), [("cv2", "onnxruntime"), ("onnxruntime", "cv2")])
def test_the_runtime_is_a_good_guest(before, after):
    command = [sys.executable, "-c", GUEST, EXTENSION, photo(1), before, after]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_probes_that_are_searched_together_get_the_rows_of_face_identify(staff, data):
    probes = [photo(2, 7), data / "photos/no-face/noise.png", photo(1, 8), photo(9), photo(2, 7)]
    columns = "rank, candidate, image_id, score, outcome, threshold, face, reason"
    with closing(connect(staff)) as db:
        sql = f"SELECT {columns} FROM face_identify('staff', ?, json_object('k', 5))"
        expected = [(str(path), *row) for path in probes for row in db.rows(sql, path.read_bytes())]
    for others in ([], [staff.with_name("absent.jpg"), staff]):
        done = cli("search", staff, "staff", *probes, *others, "--json", "--threads", 3, status=2)
        assert [tuple(row.values())[:-1] for row in json.loads(done.stdout)] == expected
        assert all(f"{other}: " in done.stderr for other in others)
