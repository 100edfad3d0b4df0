"""Group photos composed of London's portraits, and the measures of a sorting by person."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tests.photos import LONDON
from tests.product import DATA, Database

TILE = 300


def london_people() -> list[str]:
    return sorted({photo.name[:3] for photo in (LONDON / "images").iterdir()})


def compose(portraits: Sequence[str], tile: int = TILE) -> Image.Image:
    """Portraits such as "001_03" side by side, so that a face's x says whose it is."""
    photo = Image.new("RGB", (tile * len(portraits), tile))
    for place, name in enumerate(portraits):
        with Image.open(LONDON / f"images/{name}.jpg") as portrait:
            photo.paste(portrait.resize((tile, tile)), (tile * place, 0))
    return photo


def lfw() -> tuple[NDArray[np.float32], list[str]]:
    """The vectors, and whose each is."""
    names = (DATA / "lfw/names.txt").read_text().split()
    return np.load(DATA / "lfw/vectors.npy").astype(np.float32), [
        Path(name).parent.name for name in names
    ]


def add_unlabelled(database: Database, vectors: Iterable[NDArray[np.floating]]) -> list[int]:
    database.execute("BEGIN")
    first = database.value("SELECT coalesce(max(id), 0) FROM face_images")
    add = "SELECT face_add_vector('-', ?, json_object('name', 'vector ' || ?))"
    ids = [
        database.value(add, vector.astype(np.float32).tobytes(), number)
        for number, vector in enumerate(vectors, first)
    ]
    database.execute("UPDATE face_images SET subject = NULL WHERE subject = '-'")
    database.execute("DELETE FROM face_subjects WHERE name = '-'")
    database.execute("COMMIT")
    return ids


def pairwise_f(truth: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    """The harmonic mean of precision and recall, over the pairs that are put together."""

    def pairs(labels: Iterable[Hashable]) -> int:
        return sum(n * (n - 1) // 2 for n in Counter(labels).values())

    return 2 * pairs(zip(truth, found, strict=True)) / (pairs(truth) + pairs(found))
