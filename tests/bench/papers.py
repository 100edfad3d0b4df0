"""The papers' methods on one thread: against NumPy, scikit-learn and OpenCV, and as they scale.

Needs scikit-learn, and opencv-contrib-python-headless for Fisherfaces. FACE_REFERENCE names the
NumPy implementation of Lucey & Chen's methods, where it is not beside the test data.
"""

from tests.bench import harness  # isort: skip

import csv
import json
import os
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from subprocess import run
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import euclidean_distances
from sklearn.pipeline import make_pipeline

from tests import patterns
from tests.product import CLI, DATA, Database, connect, import_london

LUCEY_CHEN = ["transformed", "coefficient", "joint", "differential", "differential_patch"]
KIM_KITTLER = ["pca_lda", "pca_lm_lda", "llda", "gda", "lut3d"]
PLAIN = {"tune": False, "calibrate": False}
LONDON = DATA / "london"
REFERENCE = os.environ.get("FACE_REFERENCE", DATA.parent / "reference/reference.py")

Array = NDArray[Any]
Peer = Callable[[Array, Array, Array, Array], object]


def one_thread(path: Path) -> Database:
    database = connect(path)
    database.rows("SELECT face_config('threads', 1)")
    return database


def evaluate(path: Path, methods: list[str]) -> None:
    """From stored JPEGs to every score of both folds, with nothing cached."""
    with closing(one_thread(path)) as database:
        for method in methods:
            sql = "SELECT sum(score) FROM face_evaluate('london', ?, ?)"
            database.value(sql, method, json.dumps(PLAIN))


def against_numpy(path: Path) -> None:
    command = [sys.executable, REFERENCE, LONDON / "manifest.csv", LONDON / "protocol.csv"]
    theirs = harness.seconds(lambda: run(list(map(str, command)), check=True, capture_output=True))
    ours = harness.seconds(lambda: evaluate(path, [*LUCEY_CHEN, "patch_whole"]))
    harness.compare("Lucey & Chen's six methods on London", ours, "NumPy", theirs)


def read_csv(name: str) -> list[dict[str, str]]:
    with (LONDON / name).open() as file:
        return list(csv.DictReader(file))


def crop_on_eyes(row: dict[str, str]) -> Array:
    """About our 46 x 56 crop; a peer's time does not depend on where the face lands."""
    x, y, scale = float(row["left_eye_x"]), float(row["left_eye_y"]), 0.33
    photo: Any = cv2.imread(str(LONDON / row["path"]), cv2.IMREAD_GRAYSCALE)
    warp = np.array([[scale, 0, 12 - scale * x], [0, scale, 18 - scale * y]])
    return cv2.warpAffine(cv2.GaussianBlur(photo, (0, 0), 0.4 / scale), warp, (46, 56)).ravel()


def scikit_learn(world: Array, subjects: Array, gallery: Array, probes: Array) -> object:
    model = make_pipeline(PCA(128, random_state=0), LinearDiscriminantAnalysis())
    model.fit(world.astype("f"), subjects)
    return euclidean_distances(*(model.transform(x.astype("f")) for x in (gallery, probes)))


def fisherfaces(world: Array, subjects: Array, gallery: Array, probes: Array) -> object:
    model = getattr(cv2, "face").FisherFaceRecognizer_create()  # noqa: B009
    model.train(list(world), subjects)
    return euclidean_distances(*(x @ model.getEigenVectors() for x in (gallery, probes)))


def run_peer(peer: Peer) -> None:
    rows = {row["path"]: row for row in read_csv("manifest.csv")}
    crops = {path: crop_on_eyes(row) for path, row in rows.items()}
    protocol = read_csv("protocol.csv")
    for fold in ("g1", "g2"):
        paths = [
            [line["path"] for line in protocol if (line["fold"], line["role"]) == (fold, role)]
            for role in ("world", "gallery", "probe")
        ]
        world, gallery, probes = (np.array([crops[path] for path in some]) for some in paths)
        peer(world, np.array([rows[path]["subject"] for path in paths[0]], "i"), gallery, probes)


def against_fisherfaces(path: Path) -> None:
    cv2.setNumThreads(1)
    task = "pca_lda on London, from JPEGs to scores"
    ours = harness.seconds(lambda: evaluate(path, ["pca_lda"]))
    harness.compare(task, ours, "scikit-learn", harness.seconds(lambda: run_peer(scikit_learn)))
    if hasattr(cv2, "face"):
        harness.compare(task, ours, "OpenCV", harness.seconds(lambda: run_peer(fisherfaces), 1))
    else:
        harness.record(task, "not compared with OpenCV: this cv2 has no Fisherfaces")


def scaling(path: Path) -> None:
    """Synthetic patterns, two in each of two poses for every subject."""
    with closing(connect(path)) as database:
        database.rows("SELECT face_init()")
        database.rows("BEGIN")
        patterns.add_people(database, range(2000))
        database.rows("COMMIT")

    def train(method: str, subjects: int, megabytes: list[float]) -> None:
        sql = f"""SELECT face_config('threads', 1);
                  SELECT length(face_train('{method}', id, '{json.dumps(PLAIN)}'))
                  FROM face_images WHERE CAST(subject AS INT) < {subjects}"""
        megabytes.append(harness.peak_megabytes([CLI, "sql", path, sql]))

    for method in [*LUCEY_CHEN, "patch_whole", *KIM_KITTLER, "dense"]:
        peaks: list[float] = []
        few, many = (harness.seconds(partial(train, method, n, peaks), 1) for n in (200, 2000))
        figure = f"{harness.duration(many)}, {many / few:.0f}x that on 200; {max(peaks):.0f} MB"
        harness.record(f"training {method} on 2,000 synthetic subjects", figure)


def main() -> None:
    with harness.scratch() as folder:
        import_london(folder / "london.db")
        against_numpy(folder / "london.db")
        against_fisherfaces(folder / "london.db")
        scaling(folder / "patterns.db")


if __name__ == "__main__":
    main()
