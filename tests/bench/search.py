"""Exact top-10 search beside FAISS and sqlite-vec, on one thread."""

# isort: off
from tests.bench.harness import compare, duration, record, scratch, seconds

# isort: on
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import faiss
import sqlite_vec

from tests.galleries import Vectors, enrol, unit_vectors
from tests.product import Database, connect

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
    """Every timed probe is one that neither side has seen. Returns our time for one."""
    index = faiss.IndexFlatIP(gallery.shape[1])
    index.add(gallery)
    probes, vectors = next(batches)
    ours = [row[0] for row in db.rows(ONE, probes[0])]
    assert ours[0] - 1 == index.search(vectors[:1], K)[1][0, 0]

    mine, theirs = iter(probes[1:]), iter(vectors[1:])
    one = seconds(lambda: [db.rows(ONE, next(mine)) for _ in range(20)]) / 20
    peer = seconds(lambda: [index.search(next(theirs)[None], K) for _ in range(20)]) / 20
    compare(f"{label}, one probe", one, "FAISS", peer)
    fresh = [next(batches) for _ in range(2)]
    compare(
        f"{label}, {BATCH} probes",
        seconds(lambda: db.rows(MANY, *fresh.pop()[0]), repeats=2),
        "FAISS",
        seconds(lambda: index.search(vectors, K), repeats=2),
    )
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


def main() -> None:
    faiss.omp_set_num_threads(1)
    chosen = [tuple(map(int, size.split("x"))) for size in sys.argv[1:]]
    for count, dimensions in chosen or itertools.product((10**5, 10**6), (128, 200, 512)):
        random_gallery(count, dimensions)


if __name__ == "__main__":
    main()
