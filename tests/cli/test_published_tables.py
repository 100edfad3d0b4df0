"""FERET's and CFP's tables, from trees in their layouts. The photos and vectors are synthetic."""

import json

import numpy as np
import pytest

from tests.cli.test_import_datasets import FERET_LISTS, save_gray
from tests.cli.trees import Heads, attributes, blank, column, leaked_subjects, roles, rows, save
from tests.embeddings import embeddings, printed, unit
from tests.product import cli

QUICK = ("--options", '{"tune": false, "calibrate": false}')
POSES = ["pl", "hl", "ra", "ql", "rb", "rc", "qr", "rd", "hr", "re", "pr"]
SHOTS = {
    "fa": "fa010_930831",
    "fb": "fb010_930831",
    "fc": "bk010_960521",
    "dup1": "fa010_940128",
    "dup2": "fb010_960620",
}


@pytest.fixture
def gray(root, demo_original):
    """Twelve people. Six are trained on, with their gallery photos and fb probes."""
    heads = Heads(demo_original)
    partitions = root / "colorferet/colorferet/dvd2/gray_feret_cd2/partitions"
    for shot, (partition, suffix) in enumerate(SHOTS.items()):
        stems = [f"{person + 1:05}{suffix}" for person in range(12)]
        for person, stem in enumerate(stems):
            photo, points = heads.get(person, 30 * (shot > 2), shot)
            save_gray(root, stem, photo + stem.encode(), points)
        save(
            partitions / f"by_previously_reported/feret/{FERET_LISTS[partition]}.names",
            "\n".join(stems),
        )
    trained = [f"{n:05}{SHOTS[shot]}" for n in range(1, 7) for shot in ("fa", "fb")]
    save(partitions / "training_cd/all_basenames.txt", "\n".join(trained))
    return root


def test_the_standard_table_says_what_it_shares(path, gray):
    wanted = ("--evaluate", "feret/standard", "pca_lda", "joint", *QUICK)
    imported, _, table = cli("import", "feret", path, gray, *wanted).stdout.partition("\n\n")
    assert "training list holds too: 6" in imported
    lines = table.splitlines()
    assert lines[0].startswith("Rank-1 identification rate")
    assert lines[2].split() == ["Method", "fb", "fc", "dup1", "dup2"]
    hits = """SELECT 100 * avg(genuine) FROM (SELECT genuine, max(score) FROM face_scores
              WHERE run = ? GROUP BY probe_id)"""
    for line, method in zip(lines[4:6], ("pca_lda", "joint"), strict=True):
        rates = [column(path, hits, f"feret/{name}/{method}")[0] for name in list(SHOTS)[1:]]
        assert line.split() == [method, *(f"{rate:.2f}" for rate in rates)]

    note = "feret/fb/joint: 6 tested subjects and 12 tested photos were also learnt from."
    assert note in lines
    assert "feret/fc/joint: 6 tested subjects and 6 tested photos were also learnt from." in lines
    figure = cli("experiment", path, "feret/fb", "lucey-chen-4", *QUICK).stdout
    assert note.replace("/joint", "") in figure
    for table in ("summary", "poses", "identification", "tar", "folds", "protocols"):
        assert note in cli("report", path, "--table", table).stdout
        assert note in cli("report", path, "--table", table, "--latex").stdout
        row = printed("report", path, "--table", table, "--run", "feret/fb/joint")[0]
        assert (row["shared_subjects"], row["shared_photos"]) == (6, 12)


def test_only_the_published_probes_may_be_trained_on(path, gray):
    cli("import", "feret", path, gray)
    cli("train", path, "joint", "--protocol", "feret/fb", "--name", "listed", *QUICK)
    cli("evaluate", path, "feret/standard", "--model", "listed")
    cli("train", path, "joint", "--name", "all", *QUICK)
    refusal = cli("evaluate", path, "feret/fb", "--model", "all", status=2).stderr
    assert "probe 'feret/00007fb010_930831' is also in the training set of model 'all'" in refusal
    rows(
        path,
        """INSERT INTO face_protocol_images (protocol, role, image_id)
                  SELECT 'feret/fb', 'world', id FROM face_images WHERE pose = 'fb'""",
    )
    assert "trained on its probes" in cli("evaluate", path, "feret/fb", "joint", status=2).stderr


def save_colour(root, stem):
    save(root / f"dvd1/data/images/{stem[:5]}/{stem}.ppm", blank(8, 8, stem))


def test_the_pose_table(path, root, tmp_path):
    people = embeddings(10, 12)
    people.names = [f"{p:05}_940128_{pose}.ppm" for p in range(10) for pose in ["fa", *POSES]]
    for name in people.names:
        save_colour(root, name[:-4])
    for i, pose in enumerate(["fa", *POSES]):
        lines = [f"{name[:5]} {name} {name} 940128 0\n" for name in people.names[i::12]]
        save(root / f"dvd1/doc/partitions/{pose}.txt", "".join(lines))
    cli("import", "feret", path, root)
    cli("import", "vectors", path, *people.save(tmp_path), "--attach")
    lines = cli("evaluate", path, "feret/poses", "embedding").stdout.splitlines()
    vectors = unit(people.vectors)
    found = [
        (vectors[i::12] @ vectors[::12].T).argmax(axis=1) == np.arange(10) for i in range(1, 12)
    ]
    assert lines[2].split() == ["Method", *POSES]
    assert lines[4].split() == ["embedding", *(f"{100 * hits.mean():.2f}" for hits in found)]


def test_the_map_makes_one_photograph_and_one_person_of_two(path, root):
    originals = {
        "00240fa010_940128": "00256_940128_fa",
        "00359pr-010_940422": "00359_940422_pr",
        "00359ra010_940422": "00359_940422_ra",
    }
    for stem in [*originals, "00240fa010d_940128"]:
        save_gray(root, stem, blank(8, 8, stem))
    for stem in originals.values():
        save_colour(root, stem)
    assert "without dvd1/doc/gray_to" in cli("import", "feret", path, root, "--dry-run").stdout
    lines = [
        f"feret/cd1/data/pgm/{g}.pgm data/images/{c[:5]}/{c}.ppm\n" for g, c in originals.items()
    ]
    save(root / "dvd1/doc/gray_to_color_feret.map", "".join(lines))
    cli("import", "feret", path, root)
    people = "SELECT subject, count(*) FROM face_images GROUP BY 1"
    assert rows(path, people) == [("feret/00256", 3), ("feret/00359", 4)]
    copy = attributes(path, "face_images", "feret/00240fa010_940128")
    assert copy["copy_of"] == "feret/00256_940128_fa"
    assert column(path, "SELECT count(*) FROM face_images WHERE pose = 'ra'") == [2]

    rows(
        path, "INSERT INTO face_vectors (image_id, vector) SELECT id, x'0000803f' FROM face_images"
    )
    rows(
        path,
        """INSERT INTO face_protocol_images (protocol, role, image_id)
                  SELECT 'both', iif(name LIKE '%256%', 'gallery', 'probe'), id FROM face_images
                  WHERE pose = 'fa'""",
    )
    met = "SELECT name FROM face_evaluate('both', 'embedding') JOIN face_images ON id = probe_id"
    assert column(path, met) == ["feret/00240fa010d_940128"]
    drawn = """SELECT count(*) FROM face_split('{"train_images": 1, "folds": 1}')
               WHERE role <> 'world'"""
    assert column(path, drawn) == [4]
    rows(path, "UPDATE face_protocols SET closed_set = 1")
    rows(path, "UPDATE face_protocol_images SET role = 'world' WHERE role = 'gallery'")
    rows(
        path,
        """INSERT INTO face_protocol_images (protocol, role, image_id)
                  SELECT 'both', 'gallery', id FROM face_images WHERE pose = 'ra'""",
    )
    refusal = cli("evaluate", path, "both", "embedding", status=2).stderr
    assert "probe 'feret/00240fa010_940128' is also in the world set" in refusal


def save_cfp_lists(root):
    """Two folds of four people, with two frontal photos and a profile each."""
    frontal = [f"{p:03}/frontal/{n:02}.jpg" for p in range(1, 9) for n in (1, 2)]
    profile = [f"{p:03}/profile/01.jpg" for p in range(1, 9)]
    for view, paths in (("F", frontal), ("P", profile)):
        lines = [f"{i} ../Data/Images/{name}\r\n" for i, name in enumerate(paths, start=1)]
        save(root / f"Protocol/Pair_list_{view}.txt", "".join(lines))
    for fold, people in (("01", range(4)), ("02", range(4, 8))):
        for kind, other in (("same", 0), ("diff", 1)):
            for views, step in (("FP", 1), ("FF", 2)):
                pairs = [f"{2 * p + 1},{step * ((p ^ other) + 1)}\r\n" for p in people]
                save(root / f"Protocol/Split/{views}/{fold}/{kind}.txt", "".join(pairs))
    return sorted(frontal + profile)


@pytest.mark.parametrize("with_photos", [True, False])
def test_cfp(path, root, tmp_path, with_photos):
    people = embeddings(8, 3, noise=0.05)
    people.names = save_cfp_lists(root)
    if with_photos:
        for name in people.names:
            save(root / f"Data/Images/{name}", blank(8, 8, name))
        cli("import", "cfp", path, root)
    cli("import", "vectors", path, *people.save(tmp_path), *["--attach"] * with_photos)
    assert "cfp/fp: 2 folds, 16 trials" in cli("import", "cfp", path, root).stdout
    assert roles(path, "cfp/fp") == {(fold, "eval", "world"): (8, 4) for fold in "12"}
    assert leaked_subjects(path, "cfp/ff") == []
    sides = """SELECT DISTINCT name LIKE '%profile%'
               FROM face_trials JOIN face_images ON id = probe_id WHERE protocol = 'cfp/fp'"""
    assert column(path, sides) == [1]
    options = json.dumps({"calibrate": False})
    lines = cli("evaluate", path, "cfp/*", "embedding", "--options", options).stdout.splitlines()
    assert lines[0].startswith("Accuracy")
    assert [lines[2].split(), lines[4].split()] == [
        ["Method", "ff", "fp"],
        ["embedding", "100.00", "100.00"],
    ]

    save(root / "Protocol/Split/FP/01/same.txt", "1,9\n")
    assert (
        "same.txt:1: '9' is not a number in Pair_list_P"
        in cli("import", "cfp", path, root, status=2).stderr
    )


@pytest.mark.parametrize(
    ("pairs", "fault"),
    [
        ("1;1\n3;2\n5;3\n7;4\n", None),
        ("Same person\n1\t1\n3\t2\n5\t3\n7\t4\n", None),
        ("", "same.txt: expected rows of two numbers"),
        ("#VALUE!,1\n3,2\n", "same.txt:1: "),
    ],
)
def test_cfps_pairs_as_a_spreadsheet_saves_them(path, root, tmp_path, pairs, fault):
    people = embeddings(8, 3)
    people.names = save_cfp_lists(root)
    cli("import", "vectors", path, *people.save(tmp_path))
    save(root / "Protocol/Split/FP/01/same.txt", pairs)
    done = cli("import", "cfp", path, root, status=2 if fault else 0)
    assert (fault or "cfp/fp: 2 folds, 16 trials") in done.stdout + done.stderr
