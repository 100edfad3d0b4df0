"""Writes what the fuzzers start from: `python -m tests.fuzz.seeds FOLDER`.

FOLDER gets fuzz.db, the database that the SQL fuzzers work on, and a corpus named after each
fuzzer. Blobs are made by the product, as small as they can be, and so follow its formats.
"""

import json
import random
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tests.fuzz import seed_files
from tests.product import Database, cli, connect

Request = tuple[str, dict[str, object]]  # a method and its options

SMALL: dict[str, object] = {"tune": False, "rank": 2, "pairs": [["front", "right30"]]}
VARIANTS: list[Request] = [
    ("patch_whole", SMALL | {"rule": "max", "patch_sizes": 32}),
    ("differential_patch", SMALL | {"form": "ssd", "rule": "sum", "patch_sizes": 32}),
    ("embedding", {"learnt": True, "tune": False}),
    ("fusion", {"members": ["demo", "other"], "rule": "sum"}),
    ("fusion", {"members": ["demo", "other"], "rule": "max"}),
]
LANDMARKS = {"left_eye": [20, 24], "right_eye": [44, 24], "nose_tip": [32, 36]}
MESH = "v -1 1 0\nv 1 1 0\nv 0 0 1\nv 0 -2 0\nf 1 3 2\nf 1 4 3\nf 2 3 4\n"


def prepare(db: Database) -> None:
    """Leaves two poses of the demo, with vectors beside them, two models and a search's block."""
    db.executescript("""
        DELETE FROM face_scores;
        DELETE FROM face_images WHERE pose NOT IN ('front', 'right30');
        DELETE FROM face_models;
        INSERT INTO face_models (name, model)
        SELECT column1, face_train(column2, id, '{"tune": false, "rank": 4}')
        FROM face_images, (VALUES ('demo', 'joint'), ('other', 'differential'))
        WHERE subject <= 'synthetic/016' GROUP BY column1;
        INSERT INTO face_enrolments VALUES ('pair', 1), ('pair', 2);
        SELECT * FROM face_search('demo', 5, 3, 'demo');
        CREATE TABLE fuzz_photo AS SELECT face_crop(1, 'demo') AS photo;
        CREATE TABLE fuzz_vectors (id)""")
    for subject, pose, shot in db.rows("SELECT subject, pose, id FROM face_images ORDER BY id"):
        person, noise = random.Random(subject), random.Random(shot)
        vector = [person.gauss(0, 1) + noise.gauss(0, 0.3) for _ in range(4)]
        add = "INSERT INTO fuzz_vectors SELECT face_add_vector(?, ?, json_object('pose', ?))"
        db.rows(add, subject, json.dumps(vector), pose)
    db.rows("VACUUM")


def requests(db: Database) -> list[Request]:
    methods = db.column("""SELECT DISTINCT substr(name, 8) FROM pragma_function_list
                           WHERE name GLOB 'verify_*' AND name <> 'verify_fusion' ORDER BY 1""")
    return [(method, SMALL) for method in methods] + VARIANTS


def models(db: Database) -> Iterator[bytes]:
    for method, options in requests(db):
        yield db.value(
            """SELECT face_train(?1, id, ?2) FROM face_images
               WHERE subject > 'synthetic/016' AND (id IN fuzz_vectors) = (?1 = 'embedding')""",
            method,
            json.dumps(options),
        )


def score_sets(db: Database) -> Iterator[bytes]:
    trials = """FROM (VALUES (3, 1, 'a', 'a'), (1, 1, 'b', 'b'), (9e999, 1, 'c', 'c'),
                (NULL, 1, 'c', 'c'), (1, 0, 'a', 'b'), (-1, 0, 'b', 'c'), (2, 0, 'c', 'a'))"""
    yield db.value(f"SELECT score_set(column1, column2) {trials}")
    yield db.value(f"SELECT score_set(column1, column2, column3, column4) {trials}")


def options(db: Database) -> Iterator[bytes]:
    vertices = {"left_eye": [0, 0], "right_eye": 1, "nose_tip": 2}
    others: list[tuple[str, object]] = [
        ("lut3d", {"meshes": [MESH], "mesh_landmarks": vertices}),
        ("add", {"name": "a", "yaw": 10, "landmarks": LANDMARKS, "attributes": {"age": 3}}),
        ("vector", {"pose": "front", "pitch": 0, "yaw": 0, "dimensions": 2}),
        ("list", [1, 2, 5]),
        ("forget", {"models": "drop"}),
        ("interval", {"resamples": 100, "seed": 1, "level": 0.9}),
    ]
    for name, value in [*requests(db), *others]:
        yield f"{name}\n{json.dumps(value)}".encode()


def main(folder: Path) -> None:
    path = folder / "fuzz.db"
    folder.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    cli("demo", path, "--people", 32)
    with closing(connect(path)) as db:
        prepare(db)
        corpora = {
            "search_block": db.column("SELECT data FROM face_search_blocks")
            + db.column("SELECT template FROM face_templates LIMIT 1"),
            "model": list(models(db)),
            "score_set": list(score_sets(db)),
            "options": list(options(db)),
            **seed_files.CORPORA,
        }
    for name, seeds in corpora.items():
        (folder / name).mkdir(exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / name / f"seed-{number:02}").write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
