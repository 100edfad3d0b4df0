"""The package sqlite_face, and the code of docs/recipes.md as that page prints it."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.product import BUILD, ROOT, connect


@pytest.fixture
def shell(demo_path):
    """Runs a command beside demo.db, with the package laid out there as the wheel has it."""
    folder = demo_path.parent
    package = shutil.copytree(ROOT / "extension/python/sqlite_face", folder / "site/sqlite_face")
    for name in ("face.so", "libface_core.so"):
        shutil.copy(BUILD / name, package)
    for name in ("openvino", "sqlite-face"):
        (package / name).symlink_to(BUILD / name)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PYTHONPATH": str(package.parent), "PATH": path}

    def run(command):
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def python(shell, tmp_path):
    """Runs a script, and gives the value that `result` then has."""

    def run(script, result):
        report = f"if __name__ == '__main__':\n    import json\n    print(json.dumps({result}))\n"
        (tmp_path / "script.py").write_text(f"{script}\n{report}")
        return json.loads(shell("python script.py").splitlines()[-1])

    return run


def recipe(heading):
    page = (ROOT / "docs/recipes.md").read_text()
    return re.search(rf"^##+ {heading}\n.*?^```\w+\n(.*?)\n```", page, re.M | re.S)[1]


def test_load_leaves_sql_unable_to_load_code(python):
    script = """
import sqlite3, sqlite_face
db = sqlite3.connect(":memory:")
sqlite_face.load(db)
db.execute("SELECT face_init()")
try:
    db.execute("SELECT load_extension(?)", [sqlite_face.loadable_path()])
except sqlite3.OperationalError as error:
    refusal = str(error)"""
    assert python(script, "refusal") == "not authorized"


def test_init_is_all_that_verifying_needs(python, data):
    script = f"""
import pathlib, sqlite3, sqlite_face
db = sqlite3.connect("faces.db")
sqlite_face.init(db)
def match(*names):
    photos = [pathlib.Path("{data}/london/images", name).read_bytes() for name in names]
    return db.execute("SELECT face_verify(?, ?) >= face_threshold(0.01)", photos).fetchone()[0]"""
    pairs = "[match('001_03.jpg', '001_07.jpg'), match('001_03.jpg', '002_07.jpg')]"
    assert python(script, pairs) == [1, 0]


def test_load_explains_a_python_without_extensions(python):
    script = """
import sqlite3, sqlite_face
try:
    sqlite_face.load(object())
except sqlite3.NotSupportedError as error:
    refusal = str(error)"""
    assert "built without extension loading" in python(script, "refusal")


def test_pandas(python, demo):
    rates, scores, eer = python(recipe("pandas"), "[list(rates.eer), list(pairs.score), frame_eer]")
    assert rates == demo.column("SELECT eer(scores) FROM face_results")
    assert scores == [
        demo.value("SELECT face_verify(?, ?)", gallery, probe)
        for gallery in (1, 21, 41)
        for probe in (3, 23, 43)
    ]
    assert eer == pytest.approx(1 / 3)


def test_datasette(shell, demo):
    def get(path):
        return json.loads(shell(f"{recipe('Datasette')} --get {shlex.quote(path)}"))["rows"]

    sql = "SELECT face_verify(1, 3), eer(scores) FROM face_results"
    assert get("/demo.json?" + urlencode({"sql": sql})) == [list(row) for row in demo.rows(sql)]
    assert len(get("/demo/face_results.json")) == demo.value("SELECT count(*) FROM face_results")


def test_dask_gives_the_bytes_of_a_single_process(python, demo, demo_path):
    before = demo_path.read_bytes()
    merged = python(recipe("Scoring"), "dict(db.execute('SELECT pose, hex(scores) FROM merged'))")
    assert demo_path.read_bytes() == before
    assert len(merged) == 5
    assert merged == dict(
        demo.rows("""
            SELECT p.pose,
                   hex(score_set(face_verify(g.id, p.id), genuine, g.subject, p.subject))
            FROM face_trials, face_images AS g, face_images AS p
            WHERE fold = 'g1' AND g.id = gallery_id AND p.id = probe_id GROUP BY p.pose""")
    )


def test_dask_turns_photos_into_the_vectors_of_a_single_process(shell, db, data, tmp_path):
    def run():
        printed = shell("python script.py")
        with closing(connect(tmp_path / "vectors.db")) as stored:
            sql = "SELECT name, subject, vector FROM face_images, face_vectors ON id = image_id"
            return sorted(stored.rows(sql)), sorted(re.findall(r"left out (.*?):", printed))

    def add(name, source):
        (tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(data / source, tmp_path / "photos" / name)

    def add_face(person, shot):
        source, name = f"london/images/{person}_{shot}.jpg", f"{person}/{shot}.jpg"
        add(name, source)
        return name, person, db.value("SELECT face_embed(?)", (data / source).read_bytes())

    script = recipe("Photos into vectors")
    assert "BATCH = 200" in script
    (tmp_path / "script.py").write_text(script.replace("BATCH = 200", "BATCH = 3"))
    db.rows("SELECT face_store_defaults()")
    expected = [add_face(person, shot) for person in ("001", "002", "003") for shot in ("02", "03")]
    add("001/cut.jpg", "photos/refuse/cut-50.jpg")
    add("002/nobody.png", "photos/no-face/noise.png")
    assert run() == (expected, ["001/cut.jpg", "002/nobody.png"])

    expected.append(add_face("004", "03"))
    assert run()[0] == expected
