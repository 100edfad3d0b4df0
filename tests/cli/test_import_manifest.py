"""import manifest and import protocol, and through them the writer that all importers share."""

import json
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from PIL import Image

from tests.cli.trees import TINY, attributes, column, given_points, roles, rows, save, yaws
from tests.product import CLI, cli

POINTS = "left_eye_x,left_eye_y,right_eye_x,right_eye_y,nose_tip_x,nose_tip_y"
MANIFEST = f"""path,subject,pose,yaw,{POINTS},age,badge,mood
photos/a1.pgm,007,front,0,2,2,5.5,2,4,5,24,007,calm
photos/a2.pgm,007,side,30,2,2,5,2,5,5,24,007,glad
photos/b1.pgm,7,front,0,2,2,5,2,4,5,NA,120,none
"""


@pytest.fixture
def path(tmp_path):
    for name in ("a1", "a2", "b1", "b2"):
        save(tmp_path / f"photos/{name}.pgm")
    return tmp_path / "faces.db"


def run(path, kind, text, *options, status=0):
    return cli(
        "import", kind, path, save(path.with_name(f"{kind}.csv"), text), *options, status=status
    )


def test_stores_every_column(path):
    assert "3 images of 2 subjects: 3 new" in run(path, "manifest", MANIFEST).stdout
    assert yaws(path) == {"front": 0, "side": 30}
    assert given_points(path, "photos/a1.pgm") == {
        "left_eye": (2, 2),
        "right_eye": (5.5, 2),
        "nose_tip": (4, 5),
    }
    assert attributes(path, "face_images", "photos/a2.pgm") == {
        "age": 24,
        "badge": "007",
        "mood": "glad",
    }
    assert attributes(path, "face_images", "photos/b1.pgm") == {"badge": "120", "mood": "none"}
    assert attributes(path, "face_subjects", "007") == {"age": 24, "badge": "007"}
    assert column(path, "SELECT photo FROM face_photos") == [TINY] * 3


def test_a_repeat_changes_no_byte_however_it_is_saved(path):
    run(path, "manifest", MANIFEST)
    before = path.read_bytes()
    from_excel = "Our photos\n\n" + MANIFEST.replace(",", ";").replace("5.5", "5,5")
    from_excel = from_excel.replace("left_eye_x", "Left Eye X").replace("/", "\\")
    for text in (MANIFEST, from_excel.replace("\n", "\r\n").encode("utf-16")):
        assert "0 new, 0 updated, 3 already stored" in run(path, "manifest", text).stdout
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("photos/gone.pgm,x", "gone.pgm: No such file"),
        ("photos/cut.pgm,x", "cut.pgm: "),
        ("photos,x", "not a file"),
        ("photos/b2.pgm,", "subject is empty"),
        ("photos/b2.pgm,x,front,ten", "yaw is 'ten'"),
        ("photos/b2.pgm,x,odd,400", "yaw is 400"),
        ("photos/b2.pgm,x,front,5", "give each pose one yaw"),
        ("photos/b2.pgm,x,,,3", "left_eye has only one of x and y"),
        ("photos/a1.pgm,x", "also on line 2"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_written(path, row, message):
    save(path.parent / "photos/cut.pgm", TINY[:-9])
    for options in ([], ["--dry-run"]):
        error = run(path, "manifest", MANIFEST + row, *options, status=2).stderr
        assert "manifest.csv:5: " in error
        assert message in error
        assert not path.exists()

    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE own (a)")
    before = path.read_bytes()
    run(path, "manifest", MANIFEST + row, status=2)
    assert path.read_bytes() == before


def test_skip_bad_reports_what_it_leaves_out(path):
    save(path.parent / "photos/cut.pgm", TINY[:-9])
    done = run(path, "manifest", MANIFEST + "photos/cut.pgm,x\ngone.pgm,y", "--skip-bad", "--json")
    (counts,) = json.loads(done.stdout)
    assert (counts["added"], counts["skipped"]) == (3, 2)
    assert "cut.pgm" in done.stderr
    assert column(path, "SELECT name FROM face_subjects") == ["007", "7"]


def test_dry_run_writes_nothing(path):
    assert "3 new" in run(path, "manifest", MANIFEST, "--dry-run").stdout
    assert not path.exists()
    run(path, "manifest", MANIFEST)
    before = path.read_bytes()
    assert "1 new" in run(path, "manifest", MANIFEST + "photos/b2.pgm,7", "--dry-run").stdout
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "query", "value"),
    [
        ("b1.pgm,7,", "b1.pgm,8,", "SELECT subject FROM face_images WHERE id = 3", "8"),
        ("7,side,30", "7,front,0", "SELECT pose FROM face_images WHERE id = 2", "front"),
        ("side,30", "side,40", "SELECT yaw FROM face_poses WHERE name = 'side'", 40),
        ("5.5", "6.5", "SELECT max(x) FROM face_landmarks WHERE image_id = 1", 6.5),
        (",24,", ",25,", "SELECT attributes ->> 'age' FROM face_subjects WHERE name = '007'", 25),
    ],
)
def test_a_conflict_is_refused_kept_or_replaced(path, old, new, query, value):
    run(path, "manifest", MANIFEST)
    before = path.read_bytes()
    changed = MANIFEST.replace(old, new)
    assert "but is stored" in run(path, "manifest", changed, status=2).stderr
    run(path, "manifest", changed, "--on-conflict", "keep")
    assert path.read_bytes() == before
    run(path, "manifest", changed, "--on-conflict", "replace")
    assert column(path, query) == [value]
    assert column(path, "SELECT id FROM face_images ORDER BY id") == [1, 2, 3]
    assert "3 already stored" in run(path, "manifest", changed).stdout


def test_another_photo_under_a_stored_name_is_refused(path):
    run(path, "manifest", MANIFEST)
    save(path.parent / "photos/a2.pgm", TINY[:-1] + b"x")
    error = run(path, "manifest", MANIFEST, status=2).stderr
    assert "another photo is stored as 'photos/a2.pgm'" in error
    assert "3 new" in run(path, "manifest", MANIFEST, "--dataset", "again").stdout


def test_later_landmarks_complete_a_photo_that_had_no_face(path):
    output = run(path, "manifest", "path,subject\nphotos/a1.pgm,007\n").stdout
    assert "no face, as failures to acquire (1): photos/a1.pgm" in output
    assert f"sqlite-face init {path}" in output
    assert "2 new, 1 updated" in run(path, "manifest", MANIFEST).stdout
    assert len(given_points(path, "photos/a1.pgm")) == 3
    assert rows(path, "SELECT pose, pose_source FROM face_images WHERE id = 1") == [
        ("front", "given")
    ]


def test_a_later_pose_keeps_corrected_landmarks(path):
    eyes = "path,subject,left_eye_x,left_eye_y,right_eye_x,right_eye_y,pose\n"
    eyes += "photos/a1.pgm,a,2,2,5,2,"
    run(path, "manifest", eyes)
    rows(path, "UPDATE face_landmarks SET y = 7 WHERE name = 'nose_tip'")
    assert "1 updated" in run(path, "manifest", eyes + "mine").stdout
    assert column(path, "SELECT y FROM face_landmarks WHERE name = 'nose_tip'") == [7]
    assert column(path, "SELECT pose FROM face_images") == ["mine"]


def test_a_column_that_differs_between_manifests_stops_describing_the_subject(path):
    for name, session in (("a1", 1), ("a2", 2), ("a1", 1)):
        run(
            path,
            "manifest",
            f"path,subject,{POINTS},session,sex\nphotos/{name}.pgm,a,2,2,5,2,4,5,{session},f",
        )
    assert attributes(path, "face_subjects", "a") == {"sex": "f"}


def test_several_faces_and_a_better_detector(path, data):
    pair = Image.new("RGB", (900, 450))
    for i, name in enumerate(("001_03", "002_03")):
        pair.paste(Image.open(data / f"london/images/{name}.jpg"), (450 * i, 0))
    pair.save(path.with_name("pair.jpg"))
    shutil.copy(data / "london/images/001_01.jpg", path.with_name("profile.jpg"))
    manifest = "path,subject,face_number\nprofile.jpg,a,\npair.jpg,b,"
    assert (
        "several faces of similar size, as failures to acquire (1): pair.jpg"
        in run(path, "manifest", manifest).stdout
    )

    cli("model", "add", path, "yunet", next((data / "detector").glob("*.onnx")))
    assert "failures" not in run(path, "manifest", manifest + "2", "--redetect").stdout
    assert rows(path, "SELECT DISTINCT image_id, source FROM face_landmarks") == [
        (1, "yunet"),
        (2, "yunet"),
    ]
    assert rows(path, "SELECT pose, pose_source FROM face_images WHERE id = 1") == [
        ("left90", "estimated")
    ]


def start_long_import(path, last_row=""):
    """An import of 200 large photos, held up after its first batch until a commit is due."""
    Image.new("L", (1500, 1500)).save(path.with_name("large.png"))
    for i in range(200):
        (path.parent / f"{i}.png").symlink_to("large.png")
    listed = "".join(f"{i}.png,s,2,2,5,2,4,5\n" for i in range(200))
    manifest = save(path.with_name("long.csv"), f"path,subject,{POINTS}\n{listed}{last_row}")
    command = [CLI, "import", "manifest", path, manifest, "--threads", "1"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    while process.poll() is None and not path.with_name(f"{path.name}-journal").exists():
        time.sleep(0.002)
    process.send_signal(signal.SIGSTOP)
    time.sleep(1.1)
    process.send_signal(signal.SIGCONT)
    return process


def test_a_long_import_commits_nothing_before_a_late_fault(path):
    run(path, "manifest", MANIFEST)
    before = path.read_bytes()
    save(path.with_name("cut.pgm"), TINY[:-9])
    _, error = start_long_import(path, "cut.pgm,s").communicate()
    assert "long.csv:202: " in error
    assert path.read_bytes() == before


def test_a_killed_import_resumes(path):
    run(path, "manifest", MANIFEST)
    count = "SELECT count(*) FROM face_images WHERE subject = 's'"
    with start_long_import(path) as process, closing(sqlite3.connect(path)) as watcher:
        while process.poll() is None and watcher.execute(count).fetchall() == [(0,)]:
            time.sleep(0.005)
        process.kill()
    (kept,) = column(path, count)
    assert 0 < kept < 200
    output = cli("import", "manifest", path, path.with_name("long.csv")).stdout
    assert f"{200 - kept} new, 0 updated, {kept} already stored" in output


PROTOCOL = """protocol,fold,role,path,split
mine,f1,World,photos/b1.pgm,
mine,f1,gallery,./photos/a1.pgm,dev
mine,f1,probe,photos\\a2.pgm,dev
"""


def test_protocol_of_roles(path):
    run(path, "manifest", MANIFEST, "--dataset", "lab")
    assert (
        "Protocol mine: 1 fold, 1 trial"
        in run(path, "protocol", PROTOCOL, "--dataset", "lab").stdout
    )
    assert set(roles(path, "mine")) == {
        ("f1", "eval", "world"),
        ("f1", "dev", "gallery"),
        ("f1", "dev", "probe"),
    }
    before = path.read_bytes()
    run(path, "protocol", PROTOCOL, "--dataset", "lab")
    other = PROTOCOL.replace("f1", "f2")
    assert (
        "other images or roles" in run(path, "protocol", other, "--dataset", "lab", status=2).stderr
    )
    assert path.read_bytes() == before

    run(path, "protocol", other, "--dataset", "lab", "--on-conflict", "replace", "--closed-set")
    assert column(path, "SELECT DISTINCT fold FROM face_protocol_images") == ["f2"]
    assert rows(path, "SELECT * FROM face_protocols") == [("mine", 1)]


def test_protocol_of_pairs(path):
    run(path, "manifest", MANIFEST)
    pairs = "gallery,probe\nphotos/a1.pgm,photos/a2.pgm\nphotos/a1.pgm,photos/b1.pgm\n"
    run(path, "protocol", pairs, "--name", "listed")
    assert rows(path, "SELECT protocol, probe_id, genuine FROM face_trials") == [
        ("listed", 2, 1),
        ("listed", 3, 0),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("mine,f1,probe,photos/b2.pgm", "no image is named 'photos/b2.pgm'"),
        ("mine,f1,query,photos/b1.pgm", "role is 'query'"),
        ("mine,f1,probe,photos/b1.pgm,late", "split is 'late'"),
        ("mine,,probe,photos/b1.pgm", "fold is empty"),
    ],
)
def test_a_bad_protocol_row_is_named(path, row, message):
    run(path, "manifest", MANIFEST)
    before = path.read_bytes()
    assert f"protocol.csv:5: {message}" in run(path, "protocol", PROTOCOL + row, status=2).stderr
    assert path.read_bytes() == before


def test_angles_alone_find_a_stored_pose_or_make_one(path):
    run(path, "manifest", "path,subject,pose,yaw\nphotos/a1.pgm,a,left30,10\n")
    angles = "path,subject,yaw\nphotos/a2.pgm,a,10\nphotos/b1.pgm,b,-30\nphotos/b2.pgm,b,-30\n"
    run(path, "manifest", angles)
    assert yaws(path) == {"left30": 10, "left30'": -30}
    poses = column(path, "SELECT pose FROM face_images ORDER BY id")
    assert poses == ["left30", "left30", "left30'", "left30'"]
    assert "3 already stored" in run(path, "manifest", angles).stdout


def test_the_users_own_triggers_see_an_imports_poses_and_roles(path):
    cli(
        "sql",
        path,
        """CREATE TABLE seen (what);
           CREATE TRIGGER a AFTER INSERT ON face_poses BEGIN
             INSERT INTO seen VALUES (NEW.name); END;
           CREATE TRIGGER b AFTER INSERT ON face_protocol_images BEGIN
             INSERT INTO seen VALUES (NEW.role); END""",
    )
    run(path, "manifest", MANIFEST)
    run(path, "protocol", "role,path\ngallery,photos/a1.pgm\nprobe,photos/a2.pgm\n")
    assert column(path, "SELECT what FROM seen") == ["front", "side", "gallery", "probe"]
