"""Seeded synthetic embeddings, for tests and benchmarks that need a large gallery quickly."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tests.product import Database

Vectors = NDArray[np.float32]


def unit_vectors(count: int, dimensions: int, seed: int = 0) -> Vectors:
    vectors = np.random.default_rng(seed).standard_normal((count, dimensions), dtype=np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def enrol(db: Database, gallery: str, subjects: Iterable[str], vectors: Vectors) -> None:
    db.execute("BEGIN")
    db.executemany(
        "INSERT INTO face_enrolments VALUES (?, face_add_vector(?, ?))",
        ((gallery, s, vector.tobytes()) for s, vector in zip(subjects, vectors, strict=True)),
    )
    db.execute("COMMIT")
