"""Models and rates for the tests and the benchmark of decisions on London's photos."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tests.photos import LONDON, read_rows
from tests.product import Database

MODELS = ("default", "dense", "patch_whole")


def london_rows(*, unseen: bool) -> list[dict[str, str]]:
    """Every second subject's: those that limits and models learn from, or else the others."""
    rows = read_rows(LONDON / "manifest.csv")
    subjects = sorted({row["subject"] for row in rows})[int(unseen) :: 2]
    return [row for row in rows if row["subject"] in subjects]


def add_photos(database: Database, photos: Iterable[tuple[str, bytes]]) -> list[int]:
    return [database.value("SELECT face_add(?, ?)", *photo) for photo in photos]


def add_london(database: Database, rows: Iterable[dict[str, str]]) -> list[int]:
    return add_photos(database, ((r["subject"], (LONDON / r["path"]).read_bytes()) for r in rows))


def store_models(database: Database) -> None:
    database.rows("SELECT face_store_defaults()")
    add_london(database, london_rows(unseen=False))
    for method in MODELS[1:]:
        database.rows(
            """INSERT INTO face_models (name, model)
               SELECT ?1, face_train(?1, id, '{"tune": false}') FROM face_images""",
            method,
        )


class Rates(NamedTuple):
    usable: float  # of the references
    unscored: float
    let_in: float
    missed: float


def outcomes(
    database: Database, model: str, references: Sequence[int], probes: Sequence[int]
) -> Rates:
    """At a stated 1%."""
    [rates] = database.rows(
        """SELECT (SELECT avg(usable) FROM json_each(?1), face_quality(value, ?3)),
                  avg(score IS NULL),
                  avg(coalesce(score >= face_threshold(0.01, ?3), 0)) FILTER (WHERE NOT genuine),
                  avg(coalesce(score < face_threshold(0.01, ?3), 1)) FILTER (WHERE genuine)
           FROM face_match(?1, ?2, ?3) WHERE gallery_id <> probe_id""",
        json.dumps(references),
        json.dumps(probes),
        model,
    )
    return Rates(*rates)
