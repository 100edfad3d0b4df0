"""A folder of group photos, from import to erasure. They are composed of London's portraits."""

import base64
import csv
import io
import json
import os
import re
import shutil
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from tests.groups import TILE, compose, london_people, pairwise_f
from tests.photos import LONDON
from tests.product import cli, connect

PHOTOS = {
    "a.jpg": ["001_03", "002_03", "003_03"],
    "trip/b.jpg": ["002_08", "003_02", "001_08"],
    "trip/c.png": ["003_08", "001_04"],
    "alone.jpg": ["001_02"],
}
FACES = """SELECT i.id, i.name, subject, x + r.width / 2
           FROM face_images AS i JOIN face_regions AS r ON image_id = i.id ORDER BY i.id"""
THUMBNAIL = b"a thumbnail of the whole photo"


def who(db):
    """Each stored face's id, true person and subject."""
    return [
        (image, PHOTOS[name.partition("#")[0]][int(x // TILE)][:3], subject)
        for image, name, subject, x in db.rows(FACES)
    ]


def subject_of(db, person):
    return next(subject for _, true, subject in who(db) if true == person)


def table(*arguments):
    return list(csv.DictReader(io.StringIO(cli(*arguments, "--csv").stdout)))


@pytest.fixture(scope="session")
def original(data, built_once):
    def build(folder):
        (folder / "photos/trip").mkdir(parents=True)
        for name, portraits in PHOTOS.items():
            compose(portraits).save(folder / "photos" / name, quality=90, comment=THUMBNAIL)
        Image.new("RGB", (200, 200), "teal").save(folder / "photos/sky.jpg")
        cli("init", folder / "faces.db")
        cli("import", "photos", folder / "faces.db", folder / "photos")
        cli("cluster", folder / "faces.db")

    return built_once("collection", build)


@pytest.fixture
def db(original, path, root):
    """The sorted collection, at `path`, with its photos in `root`."""
    shutil.copytree(original / "photos", root)
    with closing(connect(shutil.copy(original / "faces.db", path))) as database:
        yield database


def test_every_face_is_found_and_sorted_and_each_photo_stored_once(db):
    _, truth, found = zip(*who(db), strict=True)
    assert len(truth) == 9
    assert pairwise_f(truth, found) == 1
    assert all(re.fullmatch(r"unnamed-\d+", subject) for subject in found)
    assert db.value("SELECT count(*) FROM face_files") == 4


def test_a_second_import_reads_only_what_is_new(db, path, root):
    db.rows("DELETE FROM face_images WHERE id = 1")
    assert "Faces added: 0. Photos searched: 0" in cli("import", "photos", path, root).stdout
    # With its size and time as they were, a file is not opened.
    before = (root / "a.jpg").stat()
    (root / "a.jpg").write_bytes(bytes(before.st_size))
    os.utime(root / "a.jpg", ns=(before.st_atime_ns, before.st_mtime_ns))
    compose(["004_03", "001_07"]).save(root / "alone.jpg")
    (root / "cut.jpg").write_bytes((root / "trip/b.jpg").read_bytes()[:5000])
    done = cli("import", "photos", path, root)
    assert "Faces added: 2. Photos searched: 1" in done.stdout
    assert re.fullmatch(r"Skipped .*cut\.jpg: the JPEG file is cut short\n", done.stderr)
    assert table("cluster", path) == [
        {"joined": "1", "grouped": "1", "new_people": "1", "without_face": "0"}
    ]


def test_small_faces_are_left_out_until_they_are_asked_for(db):
    photo = compose(["005_03", "006_03"])
    photo.paste("grey", (TILE, 0, 2 * TILE, TILE))
    photo.paste(compose(["006_03"], tile=50), (400, 100))
    photo.save(file := io.BytesIO(), "png")
    add = "SELECT face_add_all(?, ?)"
    assert db.value(add, file.getvalue(), None) == db.value(add, file.getvalue(), None) == "[10]"
    assert db.value(add, file.getvalue(), '{"min_size": 16}') == "[10,11]"


def test_a_face_that_was_added_by_name_is_not_added_again(db):
    compose(["005_03", "006_03"]).save(file := io.BytesIO(), "jpeg")
    named = db.value("""SELECT face_add('ada', ?, '{"face": 2}')""", file.getvalue())
    assert json.loads(db.value("SELECT face_add_all(?)", file.getvalue())) == [named, named + 1]


def test_two_faces_of_one_photo_are_two_people(db):
    compose(["001_03", "001_03"]).save(file := io.BytesIO(), "jpeg")
    ids = db.value("SELECT face_add_all(?)", file.getvalue())
    assert db.column("SELECT cluster FROM face_cluster(?)", ids) == [1, 2]
    assert json.loads(db.value("SELECT face_assign()"))["joined"] == 1
    assert db.rows("SELECT * FROM face_duplicates()") == []


def test_redetection_keeps_each_face_of_a_group(db):
    before = who(db)
    assert set(db.column("SELECT face_redetect(id) FROM face_images WHERE id <= 3")) == {1}
    assert who(db) == before


def test_people_are_named_moved_merged_and_listed(db, path):
    first, second = subject_of(db, "001"), subject_of(db, "002")
    cli("rename", path, first, "ada")
    assert "merge" in cli("rename", path, second, "ada", status=2).stderr
    lone = db.value("SELECT id FROM face_images WHERE name = 'alone.jpg#1'")
    cli("move", path, 999, lone, "--to", "grace", status=2)
    cli("move", path, lone, "--to", "grace")
    assert [{row["subject"], row["other"]} for row in table("duplicates", path)] == [
        {"ada", "grace"}
    ]
    cli("merge", path, "grace", "ada")
    db.rows("INSERT INTO face_enrolments SELECT 'home', id FROM face_images WHERE subject = 'ada'")
    assert table("galleries", path) == [{"gallery": "home", "people": "1", "images": "4"}]
    ada = {"subject": "ada", "images": "4", "galleries": "home"}
    assert table("people", path, "home") == [ada]
    assert [row["images"] for row in table("people", path)] == ["4", "3", "2"]


def test_enrol_says_when_a_new_person_looks_like_an_enrolled_one(db, path):
    def enrol(subject, portrait):
        photo = LONDON / f"images/{portrait}.jpg"
        return cli("enrol", path, "staff", photo, "--subject", subject).stdout

    for subject, portrait in [("ada", "005_03"), ("grace", "006_03"), ("ada", "005_08")]:
        assert "looks like" not in enrol(subject, portrait)
    assert "'Ada' looks like 'ada'" in enrol("Ada", "005_02")


def test_an_exported_gallery_imports_as_the_same(db, path, tmp_path):
    cli("rename", path, subject_of(db, "001"), '=a, "b"')
    db.executescript("""UPDATE face_subjects SET attributes = '{"a": [1]}';
        UPDATE face_images SET attributes = json_object('n', id);
        UPDATE face_images SET subject = NULL WHERE id = 2;
        SELECT face_add_vector('v', '[1, 2]');
        INSERT INTO face_enrolments SELECT 'home', id FROM face_images WHERE id > 1""")
    cli("export", "gallery", path, "home", tmp_path / "home")
    assert "in use" in cli("export", "gallery", path, "home", tmp_path / "home", status=2).stderr
    for new in (9, 0):
        done = cli("import", "gallery", tmp_path / "new.db", tmp_path / "home")
        assert f"of which new: {new}" in done.stdout
    everything = """SELECT gallery, i.name, subject, s.attributes, i.attributes, pose, pose_source,
          estimated_yaw, yaw, fingerprint, photo, l.name, l.x, l.y, l.source, vector, v.source, r.x
        FROM face_enrolments JOIN face_images AS i ON id = face_enrolments.image_id
        LEFT JOIN face_subjects AS s ON s.name = subject LEFT JOIN face_poses AS p ON p.name = pose
        LEFT JOIN face_photos USING (image_id) LEFT JOIN face_landmarks AS l USING (image_id)
        LEFT JOIN face_vectors AS v USING (image_id) LEFT JOIN face_regions AS r USING (image_id)
        ORDER BY i.name, l.name, v.source"""
    with closing(connect(tmp_path / "new.db")) as new:
        assert new.rows(everything) == db.rows(everything)
        assert new.value("SELECT count(*) FROM face_files") == 4
        new.rows("UPDATE face_images SET name = 'other ' || name")
    refused = cli("import", "gallery", tmp_path / "new.db", tmp_path / "home", status=2)
    assert "may be two people" in refused.stderr


def test_show_marks_doubtful_faces_and_keeps_names_text(db, path, tmp_path):
    name = '<script>alert("x")</script>'
    cli("rename", path, subject_of(db, "001"), name)
    wrong = next(image for image, true, _ in who(db) if true == "003")
    cli("move", path, wrong, "--to", name)
    cli("show", path, "-o", tmp_path / "people.html")
    page = (tmp_path / "people.html").read_text()
    assert "<script" not in page and "&#60;script&#62;" in page
    assert re.findall(r"<figcaption>(\d+)<b>unlike", page) == [str(wrong)]
    pictures = set(re.findall(r'src="data:image/jpeg;base64,([^"]*)"', page))
    assert len(pictures) == 9
    assert db.value("SELECT count(*) FROM face_detect(?)", base64.b64decode(min(pictures))) == 1
    assert "database" in cli("show", path, "-o", path, status=2).stderr


def test_show_puts_a_probe_beside_its_hits(db, path, tmp_path):
    db.rows("INSERT INTO face_enrolments SELECT 'home', id FROM face_images")
    probe = LONDON / "images/002_02.jpg"
    cli("show", path, "--gallery", "home", "--search", probe, "-o", tmp_path / "hits.html")
    page = (tmp_path / "hits.html").read_text()
    assert page.count("<img") == 4
    assert re.findall(r'"card match".*?title="(.*?)"', page) == [subject_of(db, "002")]


def test_forget_blanks_the_face_in_shared_photos(db, path, root):
    others = json.dumps([image for image, true, _ in who(db) if true != "001"])
    scores = "SELECT score FROM face_match(?1, ?1) WHERE genuine ORDER BY gallery_id, probe_id"
    before = db.column(scores, others)
    (report,) = table("forget", path, subject_of(db, "001"))
    assert (report["images"], report["blanked"]) == ("4", "3")

    found = "SELECT count(*) FROM face_files AS f, face_detect(f.photo) GROUP BY f.id"
    assert db.column(found) == [2, 2, 1]
    stored = path.read_bytes()
    assert THUMBNAIL not in stored
    for name in PHOTOS:
        old = (root / name).read_bytes()
        assert not any(old[at : at + 48] in stored for at in range(1000, len(old) - 48, 2000))
    with closing(connect(path)) as fresh:
        after = fresh.column(scores, others)
    assert after != before
    assert np.mean(after) == pytest.approx(np.mean(before), rel=0.03)

    done = cli("import", "photos", path, root, "--again")
    assert "someone was erased from them (4)" in done.stdout
    assert len(json.loads(db.value("SELECT face_add_all(?)", (root / "a.jpg").read_bytes()))) == 2
    assert {true for _, true, _ in who(db)} == {"002", "003"}


@pytest.mark.slow
def test_londons_five_views_are_sorted_by_person(data, path, root):
    root.mkdir()
    for person in london_people():
        for view in range(1, 6):
            (root / f"{person}_{view}.jpg").symlink_to(LONDON / f"images/{person}_0{view}.jpg")
    cli("init", path)
    cli("import", "photos", path, root)
    cli("cluster", path)
    with closing(connect(path)) as database:
        rows = database.rows("SELECT substr(name, 1, 3), subject FROM face_images")
    assert len(rows) == 510
    assert pairwise_f(*zip(*rows, strict=True)) >= 0.98


def test_unnamed_people_are_listed_by_their_numbers(tmp_path):
    path, names = tmp_path / "v.db", ["ada", "unnamed-2", "unnamed-10", "unnamed-100"]
    adding = [f"SELECT face_add_vector('{name}', '[1, {i}]')" for i, name in enumerate(names)]
    cli("sql", path, *reversed(adding))
    assert [row["subject"] for row in table("people", path)] == names
    cli("show", path, "-o", tmp_path / "people.html")
    assert (
        re.findall(r'class="name" title="(.*?)"', (tmp_path / "people.html").read_text()) == names
    )
