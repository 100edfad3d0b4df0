"""enrol, verify, search, export and forget."""

import json
import resource
import shutil
import signal
import subprocess

import pytest

from tests.galleries import enrol, unit_vectors
from tests.product import cli, connect


def rows(*arguments, status=0):
    return json.loads(cli(*arguments, "--json", status=status).stdout)


@pytest.fixture(scope="module")
def trained_original(london_original, data, tmp_path_factory):
    """A model and a detector, in a database with no photos."""
    folder = tmp_path_factory.mktemp("models")
    london = shutil.copy(london_original, folder)
    where = "subject > '020' AND pose IN ('front', 'left45')"
    cli("train", london, "patch_whole", "--where", where, "--options", '{"tune": false}')
    cli("export", "model", london, "patch_whole", folder / "model.bin")
    cli("model", "add", folder / "staff.db", "pw", folder / "model.bin")
    cli(
        "model",
        "add",
        folder / "staff.db",
        "yunet",
        data / "networks/face_detection_yunet_2023mar.onnx",
    )
    return folder / "staff.db"


@pytest.fixture
def staff(trained_original, data, tmp_path):
    for person in ("001", "002", "003"):
        (tmp_path / "people" / person).mkdir(parents=True)
        shutil.copy(data / f"london/images/{person}_03.jpg", tmp_path / "people" / person)
    shutil.copy(data / "photos/no-face/noise.png", tmp_path / "people/003")
    path = shutil.copy(trained_original, tmp_path)
    assert "Enrolled 3 of 4 photos" in cli("enrol", path, "staff", tmp_path / "people").stdout
    return path


def test_decisions_and_their_exit_status(staff, data):
    photos = data / "london/images"
    (same,) = rows("verify", staff, "001/001_03.jpg", photos / "001_08.jpg", "--fmr", 0.1)
    (other,) = rows("verify", staff, 1, photos / "004_08.jpg", "--fmr", 0.1, status=1)
    assert (same["decision"], other["decision"]) == ("match", "no match")
    assert same["score"] >= same["threshold"] > other["score"]

    hits = rows("search", staff, "staff", photos / "001_08.jpg", "--threshold", same["score"])
    assert [hit["decision"] for hit in hits] == ["match", "no match", "no match"]
    assert (hits[0]["subject"], hits[0]["score"]) == ("001", same["score"])
    cli("search", staff, "staff", photos / "004_08.jpg", status=1)


def test_no_decision_without_a_face_or_the_data_for_it(staff, data):
    noise = data / "photos/no-face/noise.png"
    assert "no face" in cli("verify", staff, 1, noise, status=2).stderr
    assert "no face" in cli("search", staff, "staff", noise, status=2).stderr
    assert "is no file" in cli("verify", staff, 1, "typo.jpg", status=2).stderr
    undecided = cli("search", staff, "staff", 1, "--fmr", 1e-7, "--json", status=2)
    assert "cannot support a false-match rate of 1e-07 in a gallery of 3" in undecided.stderr
    assert [hit["decision"] for hit in json.loads(undecided.stdout)] == [None] * 3


def test_enrolling_one_person(staff, data):
    photos = [data / f"london/images/004_0{n}.jpg" for n in (2, 3)]
    for _ in range(2):
        cli("enrol", staff, "staff", *photos, "--subject", "ada")
    db = connect(staff)
    assert db.value("SELECT count(*) FROM face_enrolments") == 5
    assert db.value("SELECT face_index('staff')") == 0
    profile = cli("enrol", staff, "staff", data / "london/images/004_05.jpg", "--subject", "ada")
    assert "in a pose that this model does not know (1)" in profile.stdout
    assert "--subject" in cli("enrol", staff, "staff", photos[0], status=2).stderr
    for bad in ("no-face/flat-grey.png", "refuse/cut-50.jpg"):
        cli("enrol", staff, "staff", data / "photos" / bad, "--subject", "bob", status=2)
    assert db.value("SELECT count(*) FROM face_subjects WHERE name = 'bob'") == 0


def test_exported_images_import_again_and_score_the_same(small, small_path, tmp_path):
    cli("export", "images", small_path, tmp_path / "out", "--subject", "synthetic/001")
    cli("export", "model", small_path, "demo", tmp_path / "model")
    assert "in use" in cli("export", "images", small_path, tmp_path / "out", status=2).stderr
    cli("import", "manifest", tmp_path / "new.db", tmp_path / "out/manifest.csv")
    cli("model", "add", tmp_path / "new.db", "demo", tmp_path / "model")
    query = "SELECT face_verify(1, 7)"
    assert connect(tmp_path / "new.db").value(query) == small.value(query)


@pytest.mark.parametrize("models", ["retrain", "drop"])
@pytest.mark.parametrize("mode", ["DELETE", "PERSIST", "WAL"])
def test_forget_leaves_no_byte_behind(small, small_path, mode, models):
    subject = "synthetic/002"
    small.executescript(f"""PRAGMA journal_mode = {mode}; PRAGMA secure_delete = OFF;
        INSERT INTO face_enrolments SELECT 'demo', id FROM face_images WHERE id <= 30;
        SELECT face_index('demo'); ANALYZE; UPDATE face_images SET attributes = '{{"a": 1}}'""")
    blobs = small.column("""
        SELECT photo FROM face_photos WHERE image_id BETWEEN 11 AND 20 UNION ALL
        SELECT template FROM face_templates WHERE image_id BETWEEN 11 AND 20 UNION ALL
        SELECT CAST(fingerprint AS BLOB) FROM face_images WHERE id BETWEEN 11 AND 20""")
    traces = [subject.encode(), *(blob[len(blob) // 4 :][:24] for blob in blobs)]

    def found():
        # Through another process: closing a file here would drop this process's SQLite locks on it.
        files = [str(path) for path in small_path.parent.glob("small.db*")]
        stored = subprocess.run(["cat", *files], capture_output=True, check=True).stdout
        return sum(trace in stored for trace in traces)

    assert found() > 0.9 * len(traces)
    assert "retrain, drop or keep" in cli("forget", small_path, subject, status=2).stderr
    cli("forget", small_path, subject, "--models", models)
    assert found() == 0
    assert small.value("SELECT count(*) FROM face_images") == 150


def test_forget_says_so_if_a_reader_keeps_bytes_alive(db, tmp_path):
    db.rows("SELECT face_add_vector('ada', '[1, 2]'), face_add_vector('bob', '[2, 1]')")
    db.rows("VACUUM INTO ?", str(tmp_path / "wal.db"))
    reader = connect(tmp_path / "wal.db")
    reader.executescript("PRAGMA journal_mode = WAL; BEGIN; SELECT * FROM face_images")
    assert "still in the file" in cli("forget", tmp_path / "wal.db", "ada", status=2).stderr
    reader.rows("COMMIT")
    cli("forget", tmp_path / "wal.db", "--finish")
    assert (tmp_path / "wal.db-wal").stat().st_size == 0


def test_deleting_most_of_a_gallery_shrinks_the_file(tmp_path):
    path = tmp_path / "big.db"
    db = connect(path)
    db.rows("SELECT face_init()")
    empty = path.stat().st_size
    enrol(db, "g", (f"s{i % 10}" for i in range(4000)), unit_vectors(4000, 128))
    db.rows("SELECT face_index('g')")
    full = path.stat().st_size
    cli("forget", path, *(f"s{i}" for i in range(9)))
    assert path.stat().st_size - empty < 0.12 * (full - empty)


def test_several_people_are_forgotten_with_one_retraining(small, small_path):
    small.executescript("""CREATE TABLE log (model);
        CREATE TRIGGER mine AFTER UPDATE OF model ON face_models
        BEGIN INSERT INTO log VALUES (NEW.name); END""")
    people = ["synthetic/001", "synthetic/002", "synthetic/004", "synthetic/003", "synthetic/001"]
    scores = small.value("SELECT count(*) FROM face_scores")
    assert "'nobody'" in cli("forget", small_path, people[0], "nobody", status=2).stderr
    report = rows("forget", small_path, *people, "--models", "retrain")
    assert [(row["images"], row["models"]) for row in report] == [
        (10, 0),
        (10, 1),
        (10, 1),
        (10, 0),
        (0, 0),
    ]
    left = small.value("SELECT count(*) FROM face_scores")
    assert sum(row["scores"] for row in report) == scores - left
    assert small.column("SELECT model FROM log") == ["demo"]
    assert not any(name.encode() in small_path.read_bytes() for name in people)


def test_forget_follows_the_users_foreign_keys(small, small_path):
    small.executescript("""CREATE TABLE staff (image REFERENCES face_images (id) ON DELETE CASCADE);
                           INSERT INTO staff VALUES (1), (21)""")
    cli("forget", small_path, "synthetic/001")
    assert small.column("SELECT image FROM staff") == [21]


@pytest.mark.parametrize(("table", "column"), [("subjects", "name"), ("images", "subject")])
def test_finish_does_not_succeed_while_a_model_holds_the_person(small, small_path, table, column):
    small.rows(f"DELETE FROM face_{table} WHERE {column} = 'synthetic/002'")
    assert "'demo' still hold" in cli("forget", small_path, "--finish", status=2).stderr
    cli("forget", small_path, "--finish", "--models", "retrain")
    assert b"synthetic/002" not in small.value("SELECT model FROM face_models")


def test_finish_succeeds_after_a_model_was_kept_on_purpose(small, small_path):
    small.rows("""SELECT face_forget('synthetic/002', '{"models": "keep"}')""")
    cli("forget", small_path, "--finish")
    assert small.value("SELECT count(*) FROM face_models") == 1


def with_small_files():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))


@pytest.mark.parametrize(
    "command",
    [
        ("export", "model", "DB", "demo", "out"),
        ("export", "images", "DB", "out"),
        ("export", "scores", "DB", "demo/patch_whole", "-o", "earlier.html"),
        ("report", "DB", "-o", "earlier.html"),
    ],
)
def test_a_failed_export_leaves_no_cut_file(small_path, tmp_path, command):
    (tmp_path / "earlier.html").write_text("earlier")
    arguments = [small_path if word == "DB" else word for word in command]
    cli(*arguments, cwd=tmp_path, preexec_fn=with_small_files, status=2)
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path != small_path]
    assert [path.read_text() for path in files] == ["earlier"]
