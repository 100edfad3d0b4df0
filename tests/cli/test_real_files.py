"""Folders, landmark files and lists as people have them. All photos here are blank."""

import gzip
import re

import numpy as np
import pytest
from PIL import Image

from tests.cli.trees import blank, column, given_points, pts, rows, save
from tests.product import cli

FACE = {"left_eye": (30, 40), "right_eye": (70, 41), "nose_tip": (50, 60)}
MOUTH = {"left_mouth": (35, 80), "right_mouth": (65, 80)}
HEADER = "path,subject,left_eye_x,left_eye_y,right_eye_x,right_eye_y,nose_tip_x,nose_tip_y"


def photo(path, shade=None):
    """Unlike any other, unless it has the same shade, and with landmarks beside it."""
    save(path.with_suffix(".pts"), pts(FACE.values()))
    return save(path, blank(100, 100, str(path) if shade is None else shade))


def subjects(path):
    return column(path, "SELECT subject FROM face_images ORDER BY 1")


@pytest.fixture(params=["import", "enrol", "enrol one"])
def gather(request, path, root):
    """Each way to read a folder, of which ada/ is the only person's."""
    command = {
        "import": ["import", "folder", path, root],
        "enrol": ["enrol", path, "g", root],
        "enrol one": ["enrol", path, "g", root, "--subject", "ada"],
    }[request.param]
    return lambda *options, status=0: cli(*command, *options, status=status)


@pytest.mark.parametrize("name", ["download", "subject02.happy", "1.jpg_large"])
def test_a_photo_is_known_by_its_content(gather, path, root, name):
    photo(root / "ada" / name)
    save(root / "ada/BMI", "BMI,age\n20,30\n")
    save(root / "ada/1.NEF", b"II*\0")
    said = gather().stdout
    assert subjects(path) == ["ada"]
    assert "not photos (1): ada/BMI" in said
    assert "converted to JPEG or PNG (1): ada/1.NEF" in said


def test_photos_that_need_libheif_are_named(gather, path, root):
    Image.new("RGB", (100, 100)).save(photo(root / "ada/1.AVIF"))
    assert re.search(r"needs libheif \(1\): ada/.*1.AVIF", gather().stdout)
    assert subjects(path) == ["ada"]


def test_what_a_system_keeps_is_reported_and_is_nobody(gather, path, root):
    photo(root / "ada/1.png")
    for folder in ("#recycle/bob", "$Recycle.Bin/S-1", "ada/@eaDir", ".Trash-1000", "#snapshot/1"):
        photo(root / folder / "1.png")
    assert "a system's own (5): #recycle/, #snapshot/" in gather().stdout
    assert subjects(path) == ["ada"]


def test_skip_bad_and_dry_run(gather, path, root):
    photo(root / "ada/1.png")
    save(root / "ada/2.jpg", "<html>not found</html>")
    assert "--skip-bad" in gather(status=2).stderr
    assert "1 new" in gather("--skip-bad", "--dry-run").stdout
    assert not path.exists()
    assert "2.jpg" in gather("--skip-bad", "--redetect").stdout
    assert subjects(path) == ["ada"]


def test_impossible_landmarks_stop_every_route(gather, path, root):
    photo(root / "ada/1.png")
    save(root / "ada/1.pts", pts([(0.3, 0.4), (0.7, 0.4), (0.5, 0.6)]))
    for options in ([], ["--dry-run"]):
        assert (
            "1.png: left_eye is at (0.3, 0.4); expected pixels" in gather(*options, status=2).stderr
        )
    assert not path.exists()


def test_landmarks_that_match_nothing(gather, root):
    photo(root / "ada/1.png")
    other = save(root.with_name("points") / "bob/7.pts", pts(FACE.values()))
    for given in (other, other.parent.parent):
        assert "none of these photos" in gather("--landmarks", given, status=2).stderr
    other.rename(root / "ada/7.pts")
    assert "named like no photo (1): ada/7.pts" in gather().stdout


def test_a_stray_picture_does_not_hide_a_level_of_folders(path, root):
    for name in ("train/ada/1.png", "train/cover.png"):
        photo(root / name)
    assert (
        "folders in them (see --pattern) (1): train" in cli("import", "folder", path, root).stdout
    )
    photo(root / "train/bob/1.png")
    assert "which folder" in cli("import", "folder", path, root, status=2).stderr


def test_names_are_made_normal_and_look_alikes_reported(path, root):
    for name in ("Zoe\u0308", "Zo\u00eb ", "O'Neil"):
        photo(root / name / "1.png")
    assert "3 images of 2 subjects" in cli("import", "folder", path, root).stdout
    assert "3 already stored" in cli("import", "folder", path, root).stdout
    assert subjects(path) == ["O'Neil", "Zo\u00eb", "Zo\u00eb"]
    for name in ("ZO\u00cb", "O\u2019Neil"):
        said = cli(
            "enrol",
            path,
            "g",
            photo(root / "1.png", name),
            "--subject",
            name,
            "--landmarks",
            root / "1.pts",
        ).stdout
        assert re.search(f"different people .*'{name}'", said)


def test_identical_photos_are_reported(path, root):
    photo(root / "ada/1.png", "same")
    cli("import", "folder", path, root)
    photo(root / "ada/2.png", "same")
    photo(root / "bob/1.png", "other")
    photo(root / "cy/1.png", "other")
    for options in (["--dry-run"], []):
        said = cli("import", "folder", path, root, *options).stdout
        assert "one is wrong (1): cy/1.png is bob/1.png" in said
        assert re.search(r"of one subject.*\(1\): ada/..png is ada/..png", said)
    pairs = save(root / "p.csv", "gallery,probe\nada/1.png,ada/2.png\nada/1.png,bob/1.png\n")
    assert "both sides: 1" in cli("import", "protocol", path, pairs).stdout


def test_two_faces_of_one_photo_are_no_repeat(path, root):
    for name in "ab":
        save(root / f"{name}.png", blank(200, 100))
    listed = f"{HEADER}\na.png,ada,30,40,70,40,50,60\nb.png,bob,130,40,170,40,150,60\n"
    assert "identical" not in cli("import", "manifest", path, save(root / "m.csv", listed)).stdout


def test_an_edited_photo_is_kept_or_replaced(path, root):
    for name in ("ada/1.png", "ada/2.png"):
        photo(root / name)
    cli("enrol", path, "g", root)
    cli("import", "protocol", path, save(root / "p.txt", "ada/1.png ada/2.png 1\n"))
    old, new = (root / "ada/1.png").read_bytes(), photo(root / "ada/1.png", "edited").read_bytes()
    photo(root / "bob/1.png")
    stored = "SELECT photo FROM face_photos JOIN face_images ON id = image_id WHERE name = ?"

    assert "Add --on-conflict" in cli("import", "folder", path, root, status=2).stderr
    assert "have changed (see --on-conflict) (1): ada/1.png" in cli("enrol", path, "g", root).stdout
    assert column(path, stored, "ada/1.png") == [old]
    said = cli("import", "folder", path, root, "--on-conflict", "replace").stdout
    assert "0 new, 1 updated, 2 already" in said
    assert column(path, stored, "ada/1.png") == [new]
    assert column(path, "SELECT image_id FROM face_enrolments ORDER BY 1") == [2, 3, 4]
    assert rows(path, "SELECT gallery_id, probe_id FROM face_trials") == [(4, 2)]


def test_a_manifest_with_the_persons_left_is_refused(path, root):
    photo(root / "1.png")
    manifest = save(root / "m.csv", f"{HEADER}\n1.png,ada,70,41,30,40,50,60\n")
    said = cli("import", "manifest", path, manifest, status=2).stderr
    assert re.search("m.csv:2: .*left_eye and right_eye", said)


def test_a_manifest_from_a_mac_finds_its_photos(path, root):
    photo(root / "Zo\u00eb.png")
    manifest = save(root / "m.csv", f"{HEADER}\nZoe\u0308.png,Zoe\u0308,30,40,70,41,50,60\n")
    cli("import", "manifest", path, manifest)
    assert rows(path, "SELECT name, subject FROM face_images") == [("Zo\u00eb.png", "Zo\u00eb")]


def test_bioid(path, root):
    for number in (0, 1):
        save(root / f"BioID_000{number}.pgm", blank(100, 100))
    save(root / "BioID_0001.eye", "#LX\tLY\tRX\tRY\r\n70\t41\t30\t40\r\n")
    points = [FACE["left_eye"], FACE["right_eye"], *MOUTH.values(), *[FACE["nose_tip"]] * 16]
    save(root / "points_20/bioid_0000.pts", pts(points))
    cli("import", "folder", path, root, "--pattern", "BioID_{subject}")
    assert given_points(path, "BioID_0000.pgm") == FACE | MOUTH
    assert given_points(path, "BioID_0001.pgm") == {"left_eye": (30, 40), "right_eye": (70, 41)}


def test_five_points_from_the_persons_side(path, root):
    photo(root / "ada/1.png")
    save(root / "ada/1.pts", pts([(70, 41), (30, 40), (50, 60), (65, 80), (35, 80)]))
    cli("import", "folder", path, root)
    assert given_points(path, "ada/1.png") == FACE | MOUTH


def test_a_manifests_vectors(path, root):
    def run(*cells, options=(), status=0):
        listed = "".join(f'{i}.png,ada,30,40,70,41,50,60,"{v}"\n' for i, v in enumerate(cells))
        manifest = save(root / "m.csv", f"{HEADER},Vector\n{listed}")
        return cli("import", "manifest", path, manifest, *options, status=status)

    def stored():
        sql = "SELECT vector FROM face_vectors JOIN face_images ON id = image_id ORDER BY name"
        return [np.frombuffer(blob, "f4").tolist() for blob in column(path, sql)]

    for i in range(3):
        photo(root / f"{i}.png")
    run("[1, 2]", "[ 0.5\n -4. ]", "")
    assert "0 new, 1 updated" in run("1 2", "0.5;-4", "5,6").stdout
    assert stored() == [[1, 2], [0.5, -4], [5, 6]]
    assert column(path, "SELECT DISTINCT attributes FROM face_images") == ["{}"]
    assert "m.csv:2: column vector" in run("a.npy", status=2).stderr
    assert "has 3 numbers, but the others have 2" in run("1 2 3", status=2).stderr
    assert "another vector is stored" in run("1 3", status=2).stderr
    run("1 3", options=["--on-conflict", "replace"])
    assert stored()[0] == [1, 3]


PAIRS = [
    pair
    for fold in (range(10), range(10, 20))
    for pair in [(i, 1, i, 2) for i in fold] + [(i, 1, i ^ 1, 2) for i in fold]
]


def listed(same, different):
    return "".join(
        (same if a == b else different).format(a, m, b, n) + "\n" for a, m, b, n in PAIRS
    )


LFW = listed("P{0}\t{1}\t{3}", "P{0}\t{1}\tP{2}\t{3}")
PATHS = "P{0}/P{0}_{1:04}.jpg P{2}/P{2}_{3:04}.jpg"
PAIR_LISTS = {
    "counted": "2\t10\n" + LFW,
    "uncounted": LFW,
    "packed": gzip.compress(LFW.encode()),
    "kaggle": "name,imagenum1,imagenum2,\n" + listed("P{0},{1},{3},", "P{0},{1},P{2},{3}.0"),
    "paths": listed(PATHS + " 1", PATHS + " 0"),
    "label first": listed("1 " + PATHS, "-1 " + PATHS),
    "table": "file_x,file_y,decision\n" + listed(PATHS + " Yes", PATHS + " No").replace(" ", ","),
}


@pytest.fixture
def lfw(root):
    for person in range(20):
        for shot in (1, 2):
            photo(root / f"P{person}/P{person}_{shot:04}.jpg")
    return root


def trials(path):
    sql = """SELECT fold, a.subject, b.subject, genuine FROM face_trials, face_images AS a,
             face_images AS b WHERE a.id = gallery_id AND b.id = probe_id"""
    return {(f, a.split("/")[-1], b.split("/")[-1], same) for f, a, b, same in rows(path, sql)}


TRIALS = {(str(1 + a // 10), f"P{a}", f"P{b}", a == b) for a, _, b, _ in PAIRS}


@pytest.mark.parametrize("form", PAIR_LISTS)
def test_pair_lists(path, lfw, form):
    pairs = save(lfw.with_name("mine.txt"), PAIR_LISTS[form])
    cli("import", "lfw", path, lfw, "--pairs", pairs)
    assert trials(path) == TRIALS
    other = path.with_name("other.db")
    cli("import", "folder", other, lfw)
    cli("import", "protocol", other, pairs)
    assert trials(other) == TRIALS


def test_kaggles_two_lists_are_one_protocol(path, lfw):
    save(lfw.with_name("matchpairsDevTest.csv"), "name,imagenum1,imagenum2\nP0,1,2\n")
    save(lfw.with_name("mismatchpairsDevTest.csv"), "name,imagenum1,name,imagenum2\nP0,1,P1,1\n")
    assert "lfw/pairsDevTest: 1 fold, 2 trials" in cli("import", "lfw", path, lfw).stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("P0 1 x\nP0 1 2\n", ":1: 'P0 1 x' is no pair"),
        ("a/1.jpg a/2.jpg n/a\na/1.jpg a/3.jpg 1\n", ":1: 'a/1.jpg a/2.jpg n/a' is no pair"),
        ("P0 1 2\nP0 1\n", ":2: 'P0 1' is no pair"),
        ("P0/P0_0001.jpg P1/P1_0001.jpg 1\n", ":1: the pair is listed as of one person"),
        (
            "gallery,probe,label\nP0/P0_0001.jpg,P0/P0_0002.jpg,0\n",
            ":2: the pair is listed as of two",
        ),
    ],
)
def test_a_bad_pair_is_named(path, lfw, text, cause):
    cli("import", "folder", path, lfw)
    assert cause in cli("import", "protocol", path, save(lfw / "p.txt", text), status=2).stderr


def test_unknown_columns_of_a_protocol_are_reported(path, lfw):
    cli("import", "folder", path, lfw)
    table = save(lfw / "p.csv", "gallery,probe,folds\nP0/P0_0001.jpg,P0/P0_0002.jpg,3\n")
    assert re.search("columns not used.*: folds", cli("import", "protocol", path, table).stdout)


IMPORTERS = ["folder", "manifest", "feret", "xm2vts", "pie", "lfw"]


@pytest.mark.parametrize("command", ["enrol", *(f"import {name}" for name in IMPORTERS)])
def test_every_command_that_adds_photos_has_the_writers_options(command):
    options = ["--dry-run", "--on-conflict", "--skip-bad", "--redetect", "--pose"]
    options += [] if "manifest" in command else ["--landmarks", "--points"]
    assert set(options) <= set(re.findall(r"--[\w-]+", cli(*command.split(), "--help").stdout))


def test_no_message_advises_an_option_that_its_command_lacks(path, root):
    advised = set()

    def run(command, *arguments, status):
        done = cli(*command.split(), path, *arguments, status=status)
        # What stands in backticks is another command.
        options = set(re.findall(r"--[a-z][\w-]+", re.sub("`.*?`", "", done.stdout + done.stderr)))
        assert options <= set(re.findall(r"--[\w-]+", cli(*command.split(), "--help").stdout))
        advised.update(options)

    first = photo(root / "Ann/Ann_0001.jpg")
    manifest = save(root / "m.csv", "path,subject\nAnn/Ann_0001.jpg,Ann\nAnn/Ann_0002.jpg,Ann\n")
    save(root / "Ann/Ann_0002.jpg", blank(100, 100))
    commands = [("import folder", root), ("import lfw", root), ("import manifest", manifest)]
    commands += [("enrol", "g", root), ("enrol", "g", root, "--subject", "Ann")]
    save(root / "Ann/Ann_0002.pts", pts([(1, 2)] * 7))
    for command in commands:
        run(*command, status=0)
    photo(first, "edited")
    save(root / "Ann/Ann_0002.jpg", "damaged")
    save(root / "Ann/Ann_0003.jpg", "damaged")
    for command in commands:
        run(*command, status=2)
    for status, sex in ((0, "f"), (2, "m")):
        table = f"gallery_subject,probe_subject,score,probe_sex\na,a,2,{sex}\nb,a,1,{sex}\n"
        run("import scores", save(root / "s.csv", table), status=status)
    assert {"--skip-bad", "--on-conflict", "--points", "--redetect", "--replace"} <= advised


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("enroll a b c", "enrol"),
        ("import folders a b", "folder"),
        ("import folder a b --skipbad", "--skip-bad"),
        ("report a --colums=x", "--columns"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(typed, meant):
    assert f"did you mean '{meant}'?" in cli(*typed.split(), status=2).stderr
