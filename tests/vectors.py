"""Constructed embeddings of known structure. They are synthetic: no network made them."""

import json
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from tests.product import Database

Vectors = NDArray[np.float64]
Distortion = Callable[[Vectors], Vectors]


def unchanged(vectors: Vectors) -> Vectors:
    return vectors


def add_people(
    database: Database,
    group: str,
    people: int,
    poses: Mapping[str | None, Distortion],
    *,
    dimensions: int = 24,
    noise: float = 0.8,
    shots: int = 2,
) -> list[int]:
    """Subjects `group`/0, ...: each shot is its pose's distortion of an identity plus noise."""
    random = np.random.default_rng(list(group.encode()))
    identities = random.normal(size=(people, dimensions))
    ids = []
    for pose, distort in poses.items():
        for _ in range(shots):
            vectors = distort(identities + noise * random.normal(size=identities.shape))
            ids += [
                database.value(
                    "SELECT face_add_vector(?, ?, ?)",
                    f"{group}/{person}",
                    vector.astype(np.float32).tobytes(),
                    json.dumps({"pose": pose}),
                )
                for person, vector in enumerate(vectors)
            ]
    return ids


def train(database: Database, name: str, method: str, ids: list[int], **options: object) -> None:
    database.rows(
        """INSERT INTO face_models (name, model)
           SELECT ?, face_train(?, value, ?) FROM json_each(?)""",
        name,
        method,
        json.dumps(options),
        json.dumps(ids),
    )


def match(database: Database, gallery: list[int], probes: list[int], model: str) -> Vectors:
    """Rows of score and genuine, for every pair of two different images."""
    return np.array(
        database.rows(
            """SELECT score, genuine FROM face_match(?, ?, ?)
               WHERE gallery_id <> probe_id ORDER BY gallery_id, probe_id""",
            json.dumps(gallery),
            json.dumps(probes),
            model,
        )
    )


def match_eer(database: Database, gallery: list[int], probes: list[int], model: str) -> float:
    sql = "SELECT eer(score, genuine) FROM face_match(?, ?, ?) WHERE gallery_id <> probe_id"
    return float(database.value(sql, json.dumps(gallery), json.dumps(probes), model))


def resolved_options(database: Database, model: str) -> dict[str, object]:
    return dict(json.loads(database.value("SELECT options FROM face_models WHERE name = ?", model)))
