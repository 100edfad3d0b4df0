"""import folder, the landmark files beside photos, and split."""

import pytest

from tests.cli.trees import (
    attributes,
    blank,
    column,
    given_points,
    leaked_subjects,
    pts,
    roles,
    rows,
    save,
    yaws,
)
from tests.product import cli

FACE = {"left_eye": (30, 40), "right_eye": (70, 41), "nose_tip": (50, 60)}


def images(path):
    return dict(rows(path, "SELECT name, subject FROM face_images"))


def test_one_folder_per_person(path, root):
    for name in (
        "Zoë O'Neil/1.PGM",
        "007/2024/1.jpg",
        "007/._1.jpg",
        "007/1.nef",
        "007/notes.txt",
        "loose.png",
    ):
        save(root / name)
    (root / "007/loop").symlink_to(root)
    output = cli("import", "folder", path, root, "--dataset", "lab").stdout
    assert images(path) == {
        "lab/007/2024/1.jpg": "lab/007",
        "lab/Zoë O'Neil/1.PGM": "lab/Zoë O'Neil",
    }
    assert "loose.png" in output
    assert "007/1.nef" in output


def test_nested_folders_need_a_pattern(path, root):
    save(root / "train/ada/1.png")
    assert "which folder" in cli("import", "folder", path, root, status=2).stderr
    cli("import", "folder", path, root, "--pattern", "{subject}/*")
    assert images(path) == {"train/ada/1.png": "ada"}


def test_pattern_fields(path, root):
    save(root / "all/Ann_Lee_left_2.png")
    save(root / "all/Bob_front_10.png")
    loose = cli("import", "folder", path, root, "--pattern", "{subject}_{pose}_{shot}", status=2)
    assert "{subject} may be 'Ann' or 'Ann_Lee'" in loose.stderr

    cli(
        "import",
        "folder",
        path,
        root,
        "--pattern",
        "{subject}_{pose:4}_{shot:d}.png",
        "--pose",
        "left=-40,5",
    )
    assert images(path) == {"all/Ann_Lee_left_2.png": "Ann_Lee"}
    assert rows(path, "SELECT * FROM face_poses") == [("left", -40, 5)]
    assert attributes(path, "face_images", "all/Ann_Lee_left_2.png") == {"shot": 2}


def test_angles_from_names(path, root):
    save(root / "01_-30.png")
    cli("import", "folder", path, root, "--pattern", "{subject}_{yaw}")
    assert list(yaws(path).values()) == [-30]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pattern", "{pose}"], "lacks {subject}"),
        (["--pattern", "{subject"], "expected a field"),
        (["--pattern", "x{subject}"], "found no photo"),
        (["--points", "a,b"], "--points is 'a,b'"),
        (["--pose", "left"], "expected NAME=YAW"),
        (["--landmarks", "nowhere"], "nowhere: No such file"),
    ],
)
def test_bad_options(path, root, options, message):
    save(root / "ada/1.png")
    assert message in cli("import", "folder", path, root, *options, status=2).stderr
    assert not path.exists()


def points_68(left_eye, right_eye, nose):
    points = [(50, 80)] * 68
    for indexes, point in zip((left_eye, right_eye, nose), FACE.values(), strict=True):
        for index in indexes:
            points[index] = point
    return points


@pytest.mark.parametrize(
    ("points", "options"),
    [
        (points_68(range(36, 42), range(42, 48), [30]), []),
        (points_68([31], [36], [67]), []),
        ([(70, 41), (30, 40), (50, 60)], []),
        ([(50, 60), (29, 40), (31, 40), (70, 41)], ["--points", "1-2,3,0"]),
    ],
)
def test_pts_files(path, root, points, options):
    save(root / "ada/1.png", blank(100, 100))
    save(root / "ada/1.pts", pts(points))
    save(root / "bob/1.png")
    cli("import", "folder", path, root, *options)
    assert FACE.items() <= given_points(path, "ada/1.png").items()
    assert given_points(path, "bob/1.png") == {}


def test_asf_fractions_become_pixels(path, root):
    save(root / "ada/1.pgm", b"P5 100 200 255 " + bytes(20_000))
    points = [(0.7, 0.205)] * 21 + [(0.3, 0.2)] * 8 + [(0.35, 0.4)] * 14 + [(0.65, 0.4)] * 15
    body = "".join(f"0 \t4 \t{x} \t{y} \t{i} \t0 \t1\n" for i, (x, y) in enumerate(points))
    save(root / "ada/1.asf", f"######\n# points\n#\n58\n\n#\n{body}\n# host image\n1.pgm\n")
    cli("import", "folder", path, root)
    face = {
        "left_eye": (30, 40),
        "right_eye": (70, 41),
        "left_mouth": (35, 80),
        "right_mouth": (65, 80),
    }
    assert given_points(path, "ada/1.pgm") == {name: pytest.approx(at) for name, at in face.items()}


def test_unknown_and_damaged_point_files(path, root):
    save(root / "ada/1.png")
    save(root / "ada/1.pts", pts([(1, 2)] * 7).replace("1 2\n}", "}"))
    assert "1.pts:10: found 6 points" in cli("import", "folder", path, root, status=2).stderr
    save(root / "ada/1.pts", pts([(1, 2)] * 7))
    assert "--points" in cli("import", "folder", path, root).stdout


def test_split_is_seeded_and_disjoint(demo_path):
    def gallery(name):
        sql = """SELECT fold, image_id FROM face_protocol_images
                 WHERE protocol = ? AND role = 'gallery'"""
        return rows(demo_path, sql, name)

    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli("split", demo_path, name, "--seed", seed)
    assert gallery("a") == gallery("b") != gallery("c")
    assert roles(demo_path, "a")["g2", "eval", "probe"] == (270, 30)
    poses = """SELECT DISTINCT pose FROM face_protocol_images JOIN face_images ON id = image_id
               WHERE protocol = 'a' AND role = 'gallery'"""
    assert column(demo_path, poses) == ["front"]

    cli(
        "split",
        demo_path,
        "d",
        "--folds",
        4,
        "--dev",
        "--gallery-pose",
        "left30",
        "--gallery-images",
        2,
    )
    counts = roles(demo_path, "d")
    assert (counts["g4", "dev", "gallery"], counts["g4", "eval", "world"]) == ((30, 15), (300, 30))
    assert leaked_subjects(demo_path, "a") == leaked_subjects(demo_path, "d") == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--folds", 31], "need at least 62 subjects"),
        (["--dev"], "3 with --dev"),
        (["--dataset", "synth"], "found 0 in the dataset 'synth'"),
        (["--gallery-pose", "up"], "no image has the pose 'up'"),
    ],
)
def test_split_refusals(demo_path, options, message):
    assert message in cli("split", demo_path, "a", *options, status=2).stderr
