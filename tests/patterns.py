"""Random patterns that stand in for faces, where a test needs many or needs to break them."""

import json
from collections.abc import Iterable

import numpy as np

from tests.product import Database

SIDE = 96
YAWS = {"front": 0, "left": -40, "right": 40}


def pattern(subject: int, pose: str, shot: int) -> bytes:
    """A PGM file of blocks that belong to the subject, move with the pose and vary by shot."""
    own = np.random.default_rng(subject).normal(size=(12, 12))
    noise = np.random.default_rng([subject, YAWS[pose] + 90, shot]).normal(size=own.shape)
    blocks = np.roll(np.kron(own + 0.5 * noise, np.ones((8, 8))), YAWS[pose] // 20, axis=1)
    return pgm((128 + 30 * blocks).clip(0, 255).astype(np.uint8).tobytes())


def pgm(pixels: bytes) -> bytes:
    return b"P5 %d %d 255\n" % (SIDE, SIDE) + pixels


def add(database: Database, subject: int, pose: str, shot: int, photo: bytes | None = None) -> int:
    """Stores a pattern, or `photo` in its place, with fixed landmarks."""
    database.rows("INSERT OR IGNORE INTO face_poses VALUES (?, ?, 0)", pose, YAWS[pose])
    points = {"left_eye": [33, 36], "right_eye": [63, 36], "nose_tip": [48 + YAWS[pose] / 4, 54]}
    options = {"name": f"{subject}/{pose}/{shot}", "pose": pose, "landmarks": points}
    photo = photo or pattern(subject, pose, shot)
    return int(database.value("SELECT face_add(?, ?, ?)", str(subject), photo, json.dumps(options)))


def add_people(
    database: Database, subjects: Iterable[int], poses: Iterable[str] = ("front", "left")
) -> list[int]:
    """Two shots of each subject in each pose."""
    return [add(database, s, pose, shot) for s in subjects for pose in poses for shot in (0, 1)]


def train(database: Database, method: str, images: list[int], **options: object) -> bytes:
    sql = "SELECT face_train(?, value, ?) FROM json_each(?)"
    return bytes(database.value(sql, method, json.dumps(options), json.dumps(images)))
