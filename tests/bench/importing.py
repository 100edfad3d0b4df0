"""Decoding, detecting and storing photos, beside a Python script that does the same with OpenCV."""

from tests.bench import harness  # isort: skip

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from tests import photos
from tests.product import connect

# One pass is the usual script. Six is the cheapest average found with an eye error under 4%.
Passes = Sequence[tuple[int, bool]]
ONE_PASS: Passes = [(320, False)]
SIX_PASSES: Passes = [(size, mirror) for size in (160, 224, 320) for mirror in (False, True)]


class Script:
    """The peer. It has a detector per size, so that OpenCV lays none out twice."""

    def __init__(self, passes: Passes) -> None:
        self.passes = passes
        self.detectors = {
            size: cv2.FaceDetectorYN.create(str(photos.YUNET), "", (size, size), 0.5)
            for size, _ in passes
        }
        self.eyes: dict[str, photos.Eyes] = {}

    def landmarks(self, photo: NDArray[np.uint8]) -> NDArray[np.float64]:
        largest = max(self.detectors) / max(photo.shape)
        shrunk = cv2.resize(photo, None, fx=largest, fy=largest, interpolation=cv2.INTER_AREA)
        guesses = []
        for size, mirror in self.passes:
            scale = size / max(shrunk.shape)
            view = cv2.resize(shrunk, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            self.detectors[size].setInputSize(view.shape[1::-1])
            faces = self.detectors[size].detect(cv2.flip(view, 1) if mirror else view)[1]
            points = faces[0, 4:14].reshape(5, 2)
            if mirror:
                points = points[[1, 0, 2, 4, 3]] * (-1, 1) + (view.shape[1] - 1, 0)
            guesses.append(points / (scale * largest))
        return np.asarray(np.mean(guesses, axis=0), np.float64)

    def run(self, manifest: Path) -> None:
        with harness.scratch() as folder, closing(sqlite3.connect(folder / "peer.db")) as database:
            database.execute("CREATE TABLE photos (name, subject, file, landmarks)")
            for row in photos.read_rows(manifest):
                file = (manifest.parent / row["path"]).read_bytes()
                photo = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR)
                points = self.landmarks(np.asarray(photo))
                values = (row["path"], row["subject"], file, points.tobytes())
                database.execute("INSERT INTO photos VALUES (?, ?, ?, ?)", values)
                self.eyes[row["path"]] = points[:2].tolist()
            database.commit()


def run_ours(manifest: Path, threads: int) -> None:
    path = manifest.with_suffix(".db")
    path.unlink(missing_ok=True)
    photos.import_with_yunet(path, manifest, "--threads", threads)


def twelve_megapixel_manifest(folder: Path) -> Path:
    """Forty London photos, enlarged and given a sensor's noise, so that each file is about 3 MB."""
    noise = np.random.default_rng(0).integers(0, 10, (3000, 4000, 3), np.uint8)
    rows = photos.read_rows(photos.LONDON / "manifest.csv")[:40]
    for row in rows:
        photo = np.asarray(cv2.imread(str(photos.LONDON / row["path"])))
        enlarged = cv2.resize(photo[56:394], (4000, 3000))
        row["path"] = Path(row["path"]).name
        cv2.imwrite(str(folder / row["path"]), cv2.add(enlarged, noise))
    return photos.write_rows(folder / "large.csv", rows, ["path", "subject"])


def london(folder: Path) -> None:
    manifest = photos.london_manifest(folder)
    ours = harness.seconds(partial(run_ours, manifest, 1))
    with closing(connect(manifest.with_suffix(".db"))) as database:
        error = photos.eye_error(photos.stored_eyes(database))
    task = f"Import 1,020 photos with detection (eye error {error:.1%})"
    for name, passes in [("six passes", SIX_PASSES), ("one pass", ONE_PASS)]:
        script = Script(passes)
        theirs = harness.seconds(partial(script.run, manifest), repeats=1)
        peer = f"Python and OpenCV, {name} (eye error {photos.eye_error(script.eyes):.1%})"
        harness.compare(task, ours, peer, theirs)

    one, two = (
        harness.seconds(partial(run_ours, manifest, threads), clock=time.perf_counter)
        for threads in (1, 2)
    )
    harness.compare("The same on two threads", two, "one thread", one)


def large_photos(folder: Path) -> None:
    manifest = twelve_megapixel_manifest(folder)
    ours = harness.seconds(partial(run_ours, manifest, 1))
    theirs = harness.seconds(partial(Script(SIX_PASSES).run, manifest), repeats=1)
    harness.compare("Import 40 12-megapixel photos", ours, "Python and OpenCV, six passes", theirs)


def main() -> None:
    cv2.setNumThreads(1)
    with harness.scratch() as folder:
        london(folder)
        large_photos(folder)


if __name__ == "__main__":
    main()
