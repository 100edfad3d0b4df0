"""Sorting faces by person: LFW beside SciPy, group photos, and 100,000 synthetic faces."""

import tests.bench.harness  # noqa: F401, I001 (before NumPy, whose threads it limits)

import json
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from tests.bench import harness
from tests.groups import TILE, add_unlabelled, compose, lfw, london_people, pairwise_f
from tests.product import CLI, cli, connect


def beside_scipy() -> None:
    vectors, people = lfw()
    found: dict[str, list[int]] = {}

    def theirs() -> None:
        # A matrix product, since SciPy's own pdist takes many times as long.
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        distances = squareform(np.maximum(1 - unit @ unit.T, 0), checks=False)
        found["SciPy"] = list(fcluster(linkage(distances, "average"), 0.54, "distance"))

    with closing(connect()) as database:
        database.rows("SELECT face_init(), face_config('threads', 1)")
        ids = json.dumps(add_unlabelled(database, vectors))

        def ours() -> None:
            found["ours"] = database.column("SELECT cluster FROM face_cluster(?)", ids)

        time = harness.seconds(ours, 1)
    harness.compare("Cluster LFW", time, "SciPy's average linkage", harness.seconds(theirs, 1))
    for name, clusters in found.items():
        harness.record(f"Pairwise F, {name}", f"{pairwise_f(people, clusters):.4f}")


def at_scale(people: int, faces: int = 100_000, later: int = 100) -> None:
    random = np.random.default_rng(0)
    truth = random.integers(people, size=faces + later)
    vectors = random.standard_normal((people, 256), np.float32)[truth]
    vectors += 0.75 * random.standard_normal(vectors.shape, np.float32)
    task = f"{faces:,} synthetic faces of {people:,} people"
    with harness.scratch() as folder, closing(connect(folder / "faces.db")) as database:
        command = ["cluster", folder / "faces.db", "--threads", 1]
        database.rows("SELECT face_init()")
        add_unlabelled(database, vectors[:faces])
        start = harness.cpu_clock()
        peak = harness.peak_megabytes([CLI, *command])
        harness.record(task, f"{harness.duration(harness.cpu_clock() - start)}, {peak:.0f} MB")
        add_unlabelled(database, vectors[faces:])
        harness.record(f"{later} more", harness.duration(harness.seconds(lambda: cli(*command), 1)))
        found = database.column("SELECT subject FROM face_images ORDER BY id")
        harness.record("Pairwise F", f"{pairwise_f(list(truth), found):.4f}")


def group_photos() -> None:
    """London's five views of everyone, shuffled into photos of six."""
    random = np.random.default_rng(0)
    photos = [
        [f"{person}_0{view}" for person in row]
        for view in range(1, 6)
        for row in random.permutation(london_people()).reshape(-1, 6)
    ]
    with harness.scratch() as folder:
        path = folder / "faces.db"
        for number, portraits in enumerate(photos):
            compose(portraits).save(folder / f"{number}.jpg", quality=90)
        cli("init", path)
        cli("sql", path, "VACUUM")
        empty = path.stat().st_size
        for task in ("Import", "Import again"):
            time = harness.seconds(lambda: cli("import", "photos", path, folder), 1)
            harness.record(f"{task}, {len(photos)} group photos", harness.duration(time))
        cli("cluster", path)
        growth = (path.stat().st_size - empty) / sum(f.stat().st_size for f in folder.glob("*.jpg"))
        harness.record("Growth of the file, over the photos' bytes", f"{growth:.2f}")
        with closing(connect(path)) as database:
            rows = database.rows(
                """SELECT CAST(name AS INTEGER), x + r.width / 2, subject
                   FROM face_images JOIN face_regions AS r ON image_id = id"""
            )
            truth = [photos[photo][int(x // TILE)][:3] for photo, x, _ in rows]
            harness.record("Faces found", f"{len(rows)} of {6 * len(photos)}")
            harness.record("Pairwise F", f"{pairwise_f(truth, [row[2] for row in rows]):.4f}")
        erase(path, rows[0][2])


def erase(path: Path, subject: str) -> None:
    theirs = "SELECT file_id FROM face_regions JOIN face_images ON id = image_id WHERE subject = ?"
    scores = """SELECT avg(face_verify(a.id, b.id)) FROM face_regions
                JOIN face_images AS a ON a.id = image_id JOIN face_images AS b USING (subject)
                WHERE file_id IN (SELECT value FROM json_each(?))
                AND a.id <> b.id AND subject <> ?"""
    faces = """SELECT count(*) FROM face_files AS f, face_detect(f.photo)
               WHERE f.id IN (SELECT value FROM json_each(?))"""
    with closing(connect(path)) as database:
        files = json.dumps(database.column(theirs, subject))
        for when in ("before", "after"):
            score = database.value(scores, files, subject)
            found = database.value(faces, files)
            harness.record(
                f"Photos {files} {when} forget", f"{found} faces; others score {score:.2f}"
            )
            if when == "before":
                cli("forget", path, subject)


def main() -> None:
    beside_scipy()
    group_photos()
    at_scale(20_000)
    at_scale(5)


if __name__ == "__main__":
    main()
