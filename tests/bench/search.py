"""Exact top-10 search beside FAISS and sqlite-vec, on one thread.

Arguments choose the galleries: 100000x128 for random vectors, 100000xlondon for real templates.
"""

import tests.bench.harness  # noqa: F401, I001 (before NumPy, whose threads it limits)

import itertools
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import faiss
import numpy as np
import sqlite_vec

from tests.bench.harness import compare, duration, record, scratch, seconds
from tests.galleries import Vectors, enrol, unit_vectors
from tests.product import Database, connect, import_london

K = 10
BATCH = 1000
ONE = f"SELECT image_id, score FROM face_search('g', ?, {K})"
MANY = f"""SELECT image_id, score FROM face_search('g')
           WHERE k = {K} AND probe IN ({", ".join("?" * BATCH)})"""


def open_ours(path: Path) -> Database:
    db = connect(path)
    db.rows("SELECT face_init(), face_config('threads', 1)")
    return db


def open_sqlite_vec(path: Path) -> Database:
    db = connect(path, load=False)
    db.enable_load_extension(True)
    sqlite_vec.load(db)
    return db


def beside_faiss(
    label: str, db: Database, gallery: Vectors, batches: Iterator[tuple[list[object], Vectors]]
) -> float:
    """Returns our time for one probe. A new probe's best matches are read from the file."""
    index = faiss.IndexFlatIP(gallery.shape[1])
    index.add(gallery)
    probes, vectors = next(batches)
    assert len(db.rows(ONE, probes[0])) == K

    mine, theirs = iter(probes[1:]), iter(vectors[1:])
    one = seconds(lambda: [db.rows(ONE, next(mine)) for _ in range(20)]) / 20
    peer = seconds(lambda: [index.search(next(theirs)[None], K) for _ in range(20)]) / 20
    compare(f"{label}, one probe", one, "FAISS", peer)
    peer = seconds(lambda: index.search(vectors, K), repeats=2)
    fresh = [next(batches)[0] for _ in range(2)]
    again = fresh[0]
    new = seconds(lambda: db.rows(MANY, *fresh.pop()), repeats=2)
    compare(f"{label}, {BATCH} new probes", new, "FAISS", peer)
    compare(f"{label}, the same again", seconds(lambda: db.rows(MANY, *again)), "FAISS", peer)
    return one


def beside_sqlite_vec(label: str, folder: Path, gallery: Vectors, our_time: float) -> None:
    peer = open_sqlite_vec(folder / "peer.db")
    peer.rows(f"CREATE VIRTUAL TABLE v USING vec0(e float[{gallery.shape[1]}])")
    peer.rows("BEGIN")
    peer.executemany("INSERT INTO v (e) VALUES (?)", ((row.tobytes(),) for row in gallery))
    peer.rows("COMMIT")
    query = f"SELECT rowid, distance FROM v WHERE e MATCH ? AND k = {K}"
    probe = gallery[0].tobytes()
    warm = seconds(lambda: peer.rows(query, probe))
    compare(f"{label}, one probe", our_time, "sqlite-vec", warm)
    compare(
        f"{label}, first search of a connection",
        seconds(lambda: open_ours(folder / "ours.db").rows(ONE, probe)),
        "sqlite-vec",
        seconds(lambda: open_sqlite_vec(folder / "peer.db").rows(query, probe)),
    )


def random_batches(dimensions: int) -> Iterator[tuple[list[object], Vectors]]:
    for seed in itertools.count(1):
        vectors = unit_vectors(BATCH, dimensions, seed)
        yield [row.tobytes() for row in vectors], vectors


def random_gallery(count: int, dimensions: int) -> None:
    label = f"{count:,} x {dimensions}"
    gallery = unit_vectors(count, dimensions)
    with scratch() as folder:
        db = open_ours(folder / "ours.db")
        db.rows("PRAGMA synchronous = OFF")
        adding = seconds(lambda: enrol(db, "g", map(str, range(count)), gallery), repeats=1)
        indexing = seconds(lambda: db.rows("SELECT face_index('g')"), repeats=1)
        record(f"{label}, enrol and index", duration(adding + indexing))

        db = open_ours(folder / "ours.db")
        one = beside_faiss(label, db, gallery, random_batches(dimensions))
        beside_sqlite_vec(label, folder, gallery, one)
        enrol(db, "g", ["one more"], unit_vectors(1, dimensions, seed=99))
        after = seconds(lambda: db.rows(ONE, gallery[0].tobytes()), repeats=1)
        record(f"{label}, search after one more enrolment", duration(after))


def add_jittered_photos(db: Database, count: int) -> list[int]:
    """London's frontal photos at a third of their size, again and again, each time as a new
    person with slightly different landmarks. So many near-duplicates make pruning hard."""
    originals = []
    for image, photo in db.rows(
        "SELECT id, photo FROM face_images JOIN face_photos ON image_id = id WHERE pose = 'front'"
    ):
        grey = cv2.imdecode(np.frombuffer(photo, np.uint8), cv2.IMREAD_GRAYSCALE)
        assert grey is not None
        small = cv2.imencode(".jpg", cv2.resize(grey, (150, 150), interpolation=cv2.INTER_AREA))[1]
        points = db.rows("SELECT name, x / 3, y / 3 FROM face_landmarks WHERE image_id = ?", image)
        originals.append((small.tobytes(), points))
    noise = np.random.default_rng(0)
    ids = []
    db.rows("BEGIN")
    for n, (photo, points) in zip(range(count), itertools.cycle(originals)):
        moved = {name: noise.normal((x, y), 0.7).tolist() for name, x, y in points}
        options = json.dumps({"pose": "front", "landmarks": moved})
        ids.append(db.value("SELECT face_add(?, ?, ?)", f"copy {n}", photo, options))
    db.rows("COMMIT")
    return ids


def london_gallery(count: int) -> None:
    with scratch() as folder:
        import_london(folder / "ours.db")
        db = open_ours(folder / "ours.db")
        db.rows("PRAGMA synchronous = OFF")
        db.rows("""INSERT INTO face_models (name, model) SELECT 'pw', face_train('patch_whole', id)
                   FROM face_images WHERE pose = 'front' AND subject % 2""")
        ids = add_jittered_photos(db, count + 3 * BATCH)
        db.rows("INSERT INTO face_enrolments SELECT 'g', value FROM json_each(?)", str(ids[:count]))
        indexing = seconds(lambda: db.rows("SELECT face_index('g')"), repeats=1)
        stored = db.column("SELECT template FROM face_templates")
        gallery = np.frombuffer(b"".join(stored), np.float32).reshape(len(stored), -1)
        label = f"{count:,} x {gallery.shape[1]}, patch-whole"
        record(f"{label}, index from photos", duration(indexing))

        # FAISS is handed templates, so our probes' photos are decoded before the clock starts too.
        db = open_ours(folder / "ours.db")
        db.rows("SELECT sum(score) FROM face_match(?, ?)", str(ids[:1]), str(ids[count:]))
        batches = (
            (list[object](ids[first : first + BATCH]), gallery[:BATCH])
            for first in range(count, len(ids), BATCH)
        )
        beside_faiss(label, db, gallery, batches)


def main() -> None:
    faiss.omp_set_num_threads(1)
    usual = [f"{count}x{length}" for count in (10**5, 10**6) for length in (128, 200, 512)]
    for size in sys.argv[1:] or [*usual, "100000xlondon"]:
        count, kind = size.split("x")
        if kind == "london":
            london_gallery(int(count))
        else:
            random_gallery(int(count), int(kind))


if __name__ == "__main__":
    main()
