"""FERET, XM2VTS, PIE and LFW, on trees built in their layouts. All faces here are synthetic."""

import bz2
import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from tests.cli.trees import (
    Heads,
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

GRAY = bz2.compress(blank(256, 384))
COLOUR = bz2.compress(blank(512, 768))
B_SERIES = {
    "ba": 0,
    "bb": 60,
    "bc": 40,
    "bd": 25,
    "be": 15,
    "bf": -15,
    "bg": -25,
    "bh": -40,
    "bi": -60,
}
FERET_LISTS = {
    "fa": "gallery",
    "fb": "probe_fafb_expression",
    "fc": "probe_fafc_diffcamera_diffillum",
    "dup1": "probe_dup1_temporal_zero_to_34_months",
    "dup2": "probe_dup2_at_least_18_months",
}


@pytest.fixture(scope="module")
def heads(demo_original):
    return Heads(demo_original)


def evaluate(path, protocol):
    """The numbers of genuine and impostor trials by split, whose scores must tell them apart."""
    cli("evaluate", path, protocol, "patch_whole", "--options", '{"tune":false,"calibrate":false}')
    # Pose by pose, since raw scores of different poses are on different scales.
    assert column(path, "SELECT avg(auc(scores)) FROM face_results")[0] > 0.7
    sql = """SELECT split, sum(genuine), sum(NOT genuine) FROM face_scores
             WHERE score IS NOT NULL GROUP BY split"""
    return {split: tuple(counts) for split, *counts in rows(path, sql)}


def gnd(points):
    keys = ("right_eye_coords", "left_eye_coords", "nose_tip_coords")
    return "id=0\n" + "".join(f"{key}= {x} {y}\n" for key, (x, y) in zip(keys, points, strict=True))


def save_gray(root, stem, photo=GRAY, points=None):
    disc = root / f"colorferet/colorferet/dvd2/gray_feret_cd{1 if stem < '00700' else 2}/data"
    save(disc / f"images/{stem}.tif.bz2", photo)
    if points:
        save(disc / f"ground_truths/name_value/{stem}.gnd", gnd(points))


def test_gray_feret_has_the_published_counts(path, root, data):
    discs = root / "colorferet/colorferet/dvd2"
    for partition, name in FERET_LISTS.items():
        stems = re.findall(
            r'"(\w+)\.tif"', (data / f"protocols/openbr-feret/{partition}.xml").read_text()
        )
        save(
            discs / f"gray_feret_cd2/partitions/by_previously_reported/feret/{name}.names",
            "\n".join(stems),
        )
    save(discs / "gray_feret_cd1/test/gallery.names", "00001fa010_930831\n")
    coordinates = data / "protocols/pyvision/coords.3368"
    for stem in re.findall(r"^\w+", coordinates.read_text(), re.MULTILINE):
        for pose in B_SERIES if stem[5:7] == "ba" else [stem[5:7]]:
            turned = pose != stem[5:7]
            save_gray(root, stem[:5] + pose + stem[7:], points=turned and [(2, 2), (5, 2), (4, 5)])

    assert "lacks" not in cli("import", "feret", path, root, "--landmarks", coordinates).stdout
    for partition, probes in {"fb": 1195, "fc": 194, "dup1": 722, "dup2": 234}.items():
        counts = roles(path, f"feret/{partition}")
        assert (counts["all", "eval", "gallery"][0], counts["all", "eval", "probe"][0]) == (
            1196,
            probes,
        )
    sizes = {"world": (900, 100), "gallery": (100, 100), "probe": (800, 100)}
    assert roles(path, "feret/lucey-chen") == {
        (fold, "eval", role): sizes[role] for fold in ("g1", "g2") for role in sizes
    }
    assert leaked_subjects(path, "feret/lucey-chen") == []
    assert B_SERIES.items() <= yaws(path).items()
    assert given_points(path, "feret/00001fa010_930831")["left_eye"] == (101, 167)

    before = path.read_bytes()
    cli(
        "import",
        "feret",
        path,
        root,
        "--landmarks",
        coordinates,
        "--lists",
        data / "protocols/openbr-feret",
    )
    assert path.read_bytes() == before


def test_feret_protocols_evaluate(path, root, heads):
    for person in range(24):
        for pose, yaw in {**B_SERIES, "bj": 0}.items():
            if (person, pose) != (0, "bi"):
                photo, points = heads.get(person, yaw, pose != "ba")
                save_gray(root, f"{1013 + person:05}{pose}010_960521", photo, points)
    save(
        root / "csu/feret_gallery.srt",
        "".join(f"{1013 + i:05}ba010_960521.sfi\n" for i in range(25)),
    )
    save(root / "csu/fafb.srt", "".join(f"{1013 + i:05}bj010_960521.sfi\n" for i in range(24)))
    output = cli("import", "feret", path, root).stdout
    assert "feret/lucey-chen lacks images that were not found (1): feret/01013bi*" in output
    assert "feret/fb lacks images that were not found (1): feret/01037ba010_960521" in output
    assert evaluate(path, "feret/lucey-chen") == {"eval": (191, 191 * 11)}


def test_colour_feret(path, root):
    disc = root / "dvd1/data"
    for stem in ("00042_940128_fa_a", "00042_940128_fb", "00042_940128_hl"):
        save(disc / f"images/00042/{stem}.ppm.bz2", COLOUR)
        save(disc / f"images/00042/{stem}.jpg", "a worse copy")
        save(disc / f"smaller/00042/{stem}.ppm.bz2", "a smaller copy")
    save(root / "dvd1/doc/partitions/fa.txt", "00042 00042_940128_fa_a.ppm\n")
    save(root / "dvd1/doc/partitions/fb.txt", "00042 00042_940128_fb.ppm\n")
    truths = disc / "ground_truths"
    save(truths / "name_value/00042/00042.txt", "id=cfrS00042\ngender=Female\nyob=1961\n")
    save(truths / "name_value/00042/00042_940128_hl.txt", "pose=hl\nleft_eye_coordinates=\n")
    save(
        truths / "name_value/00042/00042_940128_fa_a.txt",
        "glasses=Yes\nleft_eye_coordinates=331 340\nright_eye_coordinates=205 338\n",
    )
    save(
        truths / "xml/subjects.xml",
        '<Subjects><Subject id="cfrS00042"><Race value="White"/></Subject></Subjects>',
    )
    recordings = """<Recordings><Recording>
        <URL root="Disc1" relative="data/images/00042/00042_940128_fb.ppm.bz2"/>
        <Subject id="cfrS00042"><Application><Face><Hair beard="No"/>
        <LeftEye x="330" y="341"/><RightEye x="204" y="339"/><Nose x="270" y="411"/>
        </Face></Application></Subject></Recording></Recordings>"""
    save(truths / "xml/recordings.xml", recordings.replace("</Face>", ""))
    assert "recordings.xml:5: " in cli("import", "feret", path, root, status=2).stderr
    save(truths / "xml/recordings.xml", recordings)

    save(root / "dvd1/doc/readme.txt", "Read by nobody")
    said = cli("import", "feret", path, root).stdout
    assert "it needs the b-series" in said
    assert "not photos (1): dvd1/doc/readme.txt" in said
    assert yaws(path) == {"fa": 0, "fb": 0, "hl": -67.5}
    assert given_points(path, "feret/00042_940128_fa_a") == {
        "left_eye": (205, 338),
        "right_eye": (331, 340),
    }
    assert given_points(path, "feret/00042_940128_fb")["left_eye"] == (204, 339)
    assert attributes(path, "face_subjects", "feret/00042") == {
        "gender": "Female",
        "yob": 1961,
        "race": "White",
    }
    assert attributes(path, "face_images", "feret/00042_940128_fb")["beard"] == "No"
    assert rows(path, "SELECT protocol, genuine FROM face_trials") == [("feret/color-fb", 1)]


def lausanne_ids(data, *groups):
    folder = data / "protocols/xm2vts-lausanne"
    return [(folder / f"{group}.txt").read_text().split() for group in groups]


def save_frontals(root, subjects, heads, shots=(1, 2)):
    for person, subject in enumerate(subjects):
        for session in range(1, 5):
            for shot in shots:
                photo, points = heads.get(person, 0, session + shot)
                photo += bytes([session, shot])  # or a probe would be a copy of an enrolment shot
                save(root / f"frontal/{subject}/{subject}_{session}_{shot}.ppm", photo)
                eyes = " ".join(f"{x} {y}" for x, y in points[:2])
                save(root.parent / f"eyes/{subject}_{session}_{shot}.pos", eyes)


@pytest.mark.slow
def test_lausanne_has_the_published_counts(path, root, data, heads):
    groups = lausanne_ids(data, "clients", "evaluation_impostors", "test_impostors")
    save_frontals(root, [subject for group in groups for subject in group], heads)
    output = cli("import", "xm2vts", path, root, "--landmarks", root.parent / "eyes").stdout
    assert "lacks" not in output
    assert f"xm2vts/lausanne-2: 1 fold, {400 + 40_000 + 400 + 112_000} trials" in output
    assert evaluate(path, "xm2vts/lausanne-1") == {"dev": (600, 40_000), "eval": (400, 112_000)}


def test_xm2vts_discs_may_arrive_one_by_one(path, root, heads):
    eyes = ("--landmarks", root.parent / "eyes")
    for disc, shot in (("CDS001", 1), ("CDS006", 2)):
        save_frontals(root.with_name(disc), ["003", "004", "000", "001"], heads, [shot])
        cli("import", "xm2vts", path, root.with_name(disc), *eyes)
    assert roles(path, "xm2vts/lausanne-2")["all", "eval", "world"] == (8, 2)

    for subject in ("003", "001"):
        save(root / f"{subject}/{subject}_4_l1.ppm")
    assert "--sides darkened" in cli("import", "xm2vts", path, root, status=2).stderr
    cli("import", "xm2vts", path, root.rename(root.with_name("darkened")))
    assert roles(path, "xm2vts/lausanne-1-darkened")["all", "eval", "probe"] == (2, 2)


def test_xm2vts_pose_set(path, root, heads):
    for person in range(59):
        for pose, yaw in {"F": 0, "L": -30, "R": 30, "U": 0, "D": 0}.items():
            for session in (1, 2):
                heads.save(root / f"s{session}/{person:03}-{pose}.png", person, yaw, session)
    cli(
        "import",
        "xm2vts",
        path,
        root,
        "--pattern",
        "s{session}/{subject}-{pose}",
        "--pose",
        "L=-30",
    )
    assert roles(path, "xm2vts/kim-kittler")["all", "eval", "world"] == (250, 25)
    assert leaked_subjects(path, "xm2vts/kim-kittler") == []
    assert yaws(path) == {"F": 0, "L": -30, "R": None, "U": None, "D": None}
    assert evaluate(path, "xm2vts/kim-kittler") == {"dev": (81, 81 * 8), "eval": (225, 225 * 24)}


def test_pie(path, root, heads):
    eyes = []
    for person in range(25):
        folder = root / f"oct_2000-nov_2000/{4000 + person:05}"
        for camera, yaw in {"27": 0, "05": 30, "29": -30}.items():
            photo, points = heads.get(person, yaw)
            eyes.append(
                f"oct,{folder.name},{camera}," + ",".join(f"{x},{y}" for x, y in points[:2])
            )
            for flash in (6, 8, 11, 12, 20)[person == 24 :]:
                save(folder / f"ILLUM/{camera}_{flash:02}.jpg", photo)
    save(root / "pie_illum_coords.csv", "\n".join(eyes))
    save(root / "pie_lights_c27.txt", "04000\t2.5  2\t5 2\r\n\r\n")
    save(root / "oct_2000-nov_2000/04000/lights/27_02.ppm")
    save(root / "oct_2000-nov_2000/04000/expression/S_G_07.jpg")

    assert "no pie/04024/illum/27_06" in cli("import", "pie", path, root).stdout
    assert yaws(path)["c05"] > 0 > yaws(path)["c29"]
    assert given_points(path, "pie/04000/lights/27_02")["left_eye"] == (2.5, 2)
    assert attributes(path, "face_images", "pie/04000/expression/s_g_07")["expression"] == "smile"
    assert evaluate(path, "pie/kim-kittler") == {"eval": (12 * 14, 12 * 14 * 11)}

    cli(
        "import",
        "pie",
        path,
        root,
        "--cameras",
        "27,05",
        "--flashes",
        "08,12",
        "--on-conflict",
        "replace",
    )
    assert roles(path, "pie/kim-kittler")["all", "eval", "probe"] == (13 * 3, 13)


def test_multipie(path, root):
    save(root / "data/session02/multiview/042/03/11_0/042_02_03_110_07.png")
    save(root / "meta/subject_list.txt", "041 1970 Female 1 0 0 0\n042 1980 Male 1 1 0 1\n")
    cli("import", "pie", path, root)
    assert yaws(path) == {"11_0": -90}
    assert attributes(path, "face_subjects", "multipie/042") == {"yob": 1980, "gender": "Male"}
    assert attributes(path, "face_images", "multipie/042_02_03_110_07")["expression"] == "squint"


@pytest.mark.parametrize("order", ["F", "C"])
def test_pie_crops_stand_upright(path, root, heads, order):
    photos = [Image.open(io.BytesIO(heads.get(person)[0])) for person in range(12)]
    crops = [
        np.asarray(photo.convert("L").crop((42, 47, 102, 107)).resize((32, 32))) for photo in photos
    ]
    file = save(root / "Pose27_32x32.mat")
    matrix = np.array([crop.flatten(order) for crop in crops], dtype=float)
    savemat(
        file, {"fea": matrix, "gnd": np.arange(12)[:, None] // 2 + 1}, do_compression=order == "F"
    )
    cli("import", "pie", path, root)
    sql = "SELECT subject, pose, photo FROM face_images, face_photos WHERE id = 3 AND image_id = 3"
    ((subject, pose, photo),) = rows(path, sql)
    assert (subject, pose) == ("pie-mat/02", "c27")
    assert np.array_equal(Image.open(io.BytesIO(photo)), crops[2])

    save(file, file.read_bytes()[:5000])
    assert "Pose27_32x32.mat: " in cli("import", "pie", path, root, status=2).stderr


@pytest.mark.slow
def test_lfw_has_the_published_counts(path, root, data):
    shutil.copy(data / "protocols/lfw/pairs.txt", root.parent)
    for line in (root.parent / "pairs.txt").read_text().splitlines()[1:]:
        cells = line.split()
        for name, number in (cells[:2], (cells[0], cells[2]) if len(cells) == 3 else cells[2:]):
            photo = save(root / f"{name}/{name}_{int(number):04}.jpg")
            save(photo.with_suffix(".pts"), pts([(2, 2), (5, 2), (4, 5)]))
    cli("import", "lfw", path, root)
    sql = (
        "SELECT sum(genuine), count(*) FROM face_trials WHERE protocol = 'lfw/pairs' GROUP BY fold"
    )
    assert rows(path, sql) == [(300, 600)] * 10
    leaks = """SELECT fold, subject FROM face_protocol_images JOIN face_images ON id = image_id
               INTERSECT SELECT fold, subject FROM face_trials JOIN face_images ON id = probe_id"""
    assert len(roles(path, "lfw/pairs")) == 10
    assert rows(path, leaks) == []


def test_lfw_folds_train_on_each_other(path, root, heads):
    lines = ["2 30"]
    for people in (range(30), range(30, 60)):
        lines += [f"P{person} 1 2" for person in people]
        lines += [f"P{person} 1 P{person ^ 1} 2" for person in people]
        for person in people:
            for shot in (1, 2):
                heads.save(root / f"P{person}/P{person}_{shot:04}.jpg", person, 0, shot)
    cli("import", "lfw", path, root, "--pairs", save(root.with_name("mine.txt"), "\n".join(lines)))
    assert evaluate(path, "lfw/mine") == {"eval": (60, 60)}


def test_lfw_takes_the_middle_face_and_counts_its_pairs(path, root, data):
    crowd = Image.new("RGB", (1350, 450))
    for i in range(3):
        crowd.paste(Image.open(data / f"london/images/00{i + 1}_03.jpg"), (450 * i, 0))
    crowd.save(save(root / "Ann/Ann_0001.jpg"))
    pairs = save(root / "pairsDevTest.txt", "1\nAnn\t1\t1\n")
    assert (
        "found 1 pairs, but the first row announces 2"
        in cli("import", "lfw", path, root, status=2).stderr
    )
    pairs.unlink()
    cli("import", "lfw", path, root)
    assert 450 < column(path, "SELECT x FROM face_landmarks WHERE name = 'left_eye'")[0] < 900
