"""The real photographs on which detection is tested and timed, and its error on them."""

import csv
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from math import dist
from pathlib import Path
from statistics import mean

from tests.product import DATA, FIXTURE_CLI, Database, cli

LONDON = DATA / "london"
POINTING = DATA / "pointing04"
NETWORKS = DATA / "networks"
YUNET = NETWORKS / "face_detection_yunet_2023mar.onnx"

Eyes = Sequence[Sequence[float]]  # the left one's x and y, then the right one's


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path: Path, rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def london_manifest(folder: Path, *columns: str, source: Path = LONDON) -> Path:
    """London's manifest, or another's, with only its paths, subjects and these columns."""
    (folder / "images").symlink_to(source / "images")
    rows = read_rows(source / "manifest.csv")
    return write_rows(folder / "manifest.csv", rows, ["path", "subject", *columns])


def import_with_yunet(path: Path, manifest: Path, *options: object) -> None:
    cli("model", "add", path, "yunet", YUNET)
    cli("import", "manifest", path, manifest, *options)


def import_with_defaults(path: Path, source: Path) -> None:
    """A dataset's photos and subjects alone, into a new database with the default networks."""
    with tempfile.TemporaryDirectory() as folder:
        cli("init", path, executable=FIXTURE_CLI)
        manifest = london_manifest(Path(folder), source=source)
        cli("import", "manifest", path, manifest, executable=FIXTURE_CLI)


def stored_eyes(database: Database) -> dict[str, Eyes]:
    rows = database.rows(
        """SELECT i.name, l.x, l.y, r.x, r.y FROM face_images AS i
           JOIN face_landmarks AS l ON l.image_id = i.id AND l.name = 'left_eye'
           JOIN face_landmarks AS r ON r.image_id = i.id AND r.name = 'right_eye'"""
    )
    return {name: (xy[:2], xy[2:]) for name, *xy in rows}


def eye_error(found: Mapping[str, Eyes]) -> float:
    """The mean distance to the pupils that London's authors marked, in eye distances."""
    errors = []
    for row in read_rows(LONDON / "pupils.csv"):
        pupils = [(float(row[f"{s}_eye_x"]), float(row[f"{s}_eye_y"])) for s in ("left", "right")]
        errors.append(mean(map(dist, found[row["path"]], pupils)) / dist(*pupils))
    return mean(errors)
