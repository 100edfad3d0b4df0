"""Exact top-10 search beside FAISS and sqlite-vec, on one thread, with each instruction set.

Arguments choose the parts: 100000xlfw for synthetic vectors with the covariance of LFW's,
100000xlondon for templates of photos, `adding`, and `small` for many small galleries.
"""

import tests.bench.harness  # noqa: F401, I001 (before NumPy, whose threads it limits)

import itertools
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import cv2
import faiss
import numpy as np
import sqlite_vec

from tests.bench.harness import compare, duration, record, scratch, seconds
from tests.galleries import Vectors, enrol, unit_vectors
from tests.groups import lfw
from tests.product import Database, connect, import_london

K = 10
BATCH = 1000
EARLIER_BATCHES = 10
PROBES = (EARLIER_BATCHES + 2) * BATCH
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


@dataclass
class Gallery:
    """The gallery 'g' of a database, its templates in a .npy file, and probes as SQL takes them."""

    label: str
    path: Path
    templates: Path
    probes: list[bytes] | list[int]

    def open(self, probes: int) -> Database:
        """FAISS is handed templates and holds its gallery, so neither step is timed for us."""
        db = open_ours(self.path)
        if isinstance(self.probes[0], int):
            db.rows(
                """SELECT sum(score) FROM face_match(
                     (SELECT json_array(min(image_id)) FROM face_enrolments), ?)""",
                str(self.probes[:probes]),
            )
        assert len(db.rows(ONE, self.probes[0])) == K
        return db


def beside_faiss(gallery: Gallery, instruction_set: str) -> None:
    label = f"{gallery.label}, {instruction_set}"
    templates = np.load(gallery.templates)
    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatIP(templates.shape[1])
    index.add(templates)

    db, singles, theirs = gallery.open(BATCH), iter(gallery.probes[1:]), iter(templates)
    one = seconds(lambda: [db.rows(ONE, next(singles)) for _ in range(20)], repeats=5) / 20
    peer = seconds(lambda: [index.search(next(theirs)[None], K) for _ in range(10)]) / 10
    compare(f"{label}, one probe", one, "FAISS", peer)

    def next_batch(db: Database, number: int) -> float:
        probes = gallery.probes[number * BATCH : (number + 1) * BATCH]
        return seconds(lambda: db.rows(MANY, *probes), repeats=1)

    # A connection keeps the exact templates that it has read, so its later batches read fewer.
    first = next_batch(gallery.open(BATCH), 0)
    db = gallery.open(PROBES)
    times = [next_batch(db, number) for number in range(PROBES // BATCH)]
    peer = seconds(lambda: index.search(templates[:BATCH], K), repeats=2)
    compare(f"{label}, the first {BATCH:,} probes", min(first, times[0]), "FAISS", peer)
    compare(f"{label}, {BATCH:,} later ones", min(times[EARLIER_BATCHES:]), "FAISS", peer)


def on_each_instruction_set(gallery: Gallery) -> None:
    """In a new process each, since both libraries choose their kernels once."""
    flags = Path("/proc/cpuinfo").read_text()
    sets = [name for name, flag in [("avx512", "avx512_vnni"), ("avx2", "avx2")] if flag in flags]
    for name in sets or ["portable"]:
        with (
            mock.patch.dict(os.environ, SQLITE_FACE_ISA=name),
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        ):
            process.submit(beside_faiss, gallery, name).result()


def like_lfw(count: int) -> Vectors:
    """Synthetic unit vectors, from a Gaussian with the mean and covariance of LFW's."""
    real = lfw()[0]
    real /= np.linalg.norm(real, axis=1, keepdims=True)
    _, spreads, axes = np.linalg.svd(real - real.mean(axis=0), full_matrices=False)
    normal = np.random.default_rng(0).standard_normal((count, len(axes)), dtype=np.float32)
    vectors: Vectors = normal @ (spreads[:, None] * axes / len(real) ** 0.5) + real.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def add_to_sqlite_vec(peer: Database, vectors: Vectors) -> None:
    peer.rows(f"CREATE VIRTUAL TABLE v USING vec0(e float[{vectors.shape[1]}])")
    peer.rows("BEGIN")
    peer.executemany("INSERT INTO v (e) VALUES (?)", ((row.tobytes(),) for row in vectors))
    peer.rows("COMMIT")


def beside_sqlite_vec(gallery: Gallery, vectors: Vectors) -> None:
    path = gallery.path.with_name("peer.db")
    peer, db, probes = open_sqlite_vec(path), gallery.open(1), iter(gallery.probes[1:])
    add_to_sqlite_vec(peer, vectors)
    query = f"SELECT rowid, distance FROM v WHERE e MATCH ? AND k = {K}"
    compare(
        f"{gallery.label}, one probe",
        seconds(lambda: db.rows(ONE, next(probes))),
        "sqlite-vec",
        seconds(lambda: peer.rows(query, next(probes))),
    )
    compare(
        f"{gallery.label}, first search of a connection",
        seconds(lambda: open_ours(gallery.path).rows(ONE, next(probes))),
        "sqlite-vec",
        seconds(lambda: open_sqlite_vec(path).rows(query, next(probes))),
    )


def lfw_gallery(count: int) -> None:
    vectors, probes = np.split(like_lfw(count + PROBES), [count])
    label = f"{count:,} x {vectors.shape[1]}"
    with scratch() as folder:
        gallery = Gallery(label, folder / "ours.db", folder / "g.npy", [*map(bytes, probes)])
        np.save(gallery.templates, vectors)
        db = open_ours(gallery.path)
        db.executescript("PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY")
        adding = seconds(lambda: enrol(db, "g", map(str, range(count)), vectors), repeats=1)
        indexing = seconds(lambda: db.rows("SELECT face_index('g')"), repeats=1)
        record(f"{label}, enrol and index", duration(adding + indexing))

        on_each_instruction_set(gallery)
        beside_sqlite_vec(gallery, vectors)
        db = gallery.open(1)
        enrol(db, "g", ["one more"], probes[:1])
        after = seconds(lambda: db.rows(ONE, gallery.probes[1]), repeats=1)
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
        db.executescript("PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY")
        ids = add_jittered_photos(db, count + PROBES)
        db.rows("INSERT INTO face_enrolments SELECT 'g', value FROM json_each(?)", str(ids[:count]))
        for method in ("patch_whole", "dense"):
            db.rows(
                """REPLACE INTO face_models (name, model) SELECT 'm', face_train(?, id)
                   FROM face_images WHERE pose = 'front' AND id < ? AND subject % 2""",
                *(method, ids[0]),
            )
            indexing = seconds(lambda: db.rows("SELECT face_index('g')"), repeats=1)
            stored = db.column("SELECT template FROM face_templates")
            templates = np.frombuffer(b"".join(stored), np.float32).reshape(len(stored), -1)
            label = f"{count:,} x {templates.shape[1]}, `{method}`"
            record(f"{label}, index from photos", duration(indexing))
            gallery = Gallery(label, folder / "ours.db", folder / "g.npy", ids[count:])
            np.save(gallery.templates, templates)
            on_each_instruction_set(gallery)


def adding(temp_store: str, count: int = 30_000) -> None:
    vectors, ours, theirs = like_lfw(count), [], []

    def time_both(folder: Path) -> None:
        db, peer = open_ours(folder / "ours.db"), open_sqlite_vec(folder / "peer.db")
        for connection in (db, peer):
            connection.rows(f"PRAGMA temp_store = {temp_store}")
        ours.append(seconds(lambda: enrol(db, "g", map(str, range(count)), vectors), repeats=1))
        theirs.append(seconds(lambda: add_to_sqlite_vec(peer, vectors), repeats=1))

    for _ in range(3):
        with scratch() as folder:
            time_both(folder)
    task = f"adding and enrolling {count:,} vectors row by row, temp_store = {temp_store}"
    compare(task, min(ours), "sqlite-vec", min(theirs))


def searching_small_galleries(count: int) -> float:
    with scratch() as folder:
        db = open_ours(folder / "ours.db")
        enrol(db, "g", map(str, range(2 * count)), unit_vectors(2 * count, 32))
        db.rows("UPDATE face_enrolments SET gallery = image_id % ?", count)
        search = "SELECT * FROM face_search(?, 1, 1)"

        def on_a_new_connection() -> None:
            reader = open_ours(folder / "ours.db")
            for name in range(count):
                reader.rows(search, name)

        return seconds(on_a_new_connection)


def main() -> None:
    usual = ["100000xlfw", "1000000xlfw", "100000xlondon", "adding", "small"]
    for part in sys.argv[1:] or usual:
        if part == "adding":
            adding("DEFAULT")
            adding("MEMORY")
        elif part == "small":
            many, few = searching_small_galleries(10_000), searching_small_galleries(2_500)
            compare("a search in each of 10,000 galleries", many, "2,500 galleries", few)
        else:
            count, kind = part.split("x")
            {"lfw": lfw_gallery, "london": london_gallery}[kind](int(count))


if __name__ == "__main__":
    main()
