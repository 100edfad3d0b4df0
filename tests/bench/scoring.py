"""Scoring in SQL beside the cost of the same query without a score."""

import json
import time
from pathlib import Path

from tests.bench.harness import compare, duration, record, scratch, seconds
from tests.product import Database, cli, connect, import_london

JOIN = "SELECT sum({}) FROM ids AS a, ids AS b"
TABLE = "SELECT fold, pose, eer({}, genuine) FROM face_trials GROUP BY fold, pose"
SCORE = "verify_patch_whole(gallery_id, probe_id, 'patch_whole/' || fold)"
MATCH = "SELECT sum({}) FROM face_match(?1, ?1)"
IDS = json.dumps(list(range(1, 1001)))


def opened(path: Path, threads: int = 1, cache_mb: int = 1024) -> Database:
    db = connect(path)
    db.rows("SELECT face_config('threads', ?), face_config('cache_mb', ?)", threads, cache_mb)
    return db


def against_floor(task: str, db: Database, query: str, score: str, floor: str) -> None:
    db.rows(query.format(score))
    ours, least = (seconds(lambda: db.rows(query.format(x)), 5) for x in (score, floor))  # noqa: B023
    compare(task, ours, f"`{floor}` in its place", least)


def warm(path: Path) -> None:
    db = opened(path)
    db.rows("CREATE TEMP TABLE ids AS SELECT id FROM face_images LIMIT 1000")
    db.rows("CREATE TEMP TABLE pairs AS SELECT a.id g, b.id p FROM ids a, ids b ORDER BY random()")
    score, floor = "verify_patch_whole(a.id, b.id)", "max(a.id, b.id)"
    against_floor("10^6 pairs in a join, warm", db, JOIN, score, floor)
    shuffled = "SELECT sum({}) FROM pairs"
    against_floor(
        "10^6 pairs in random order", db, shuffled, "verify_patch_whole(g, p)", "max(g, p)"
    )
    against_floor("London's EER table, warm", db, TABLE, SCORE, "max(gallery_id, probe_id)")
    matching = seconds(lambda: db.rows(MATCH.format("score"), IDS))
    compare(
        "`face_match`, 10^6 pairs, warm",
        matching,
        "the join with `max`",
        seconds(lambda: db.rows(JOIN.format(floor))),
    )


def cold(path: Path) -> None:
    table = seconds(lambda: opened(path).rows(TABLE.format(SCORE)))
    record("London's EER table, new connection", duration(table))
    one = seconds(lambda: cli("verify", path, 3, 11, "--threads", 1, status=1))
    record("`sqlite-face verify`, one pair", duration(one))
    matching = MATCH.format("score")
    single, double = (
        seconds(lambda: opened(path, threads).rows(matching, IDS), clock=time.perf_counter)  # noqa: B023
        for threads in (1, 2)
    )
    compare("`face_match`, 10^6 pairs, new connection, two threads", double, "one thread", single)
    small = seconds(lambda: opened(path, cache_mb=8).rows(matching, IDS))
    compare("the same, one thread, 8 MB cache", small, "the default cache", single)
    small = seconds(lambda: opened(path, cache_mb=8).rows(TABLE.format(SCORE)), repeats=1)
    compare("London's EER table, 8 MB cache", small, "the default cache", table)


def main() -> None:
    with scratch() as folder:
        path = folder / "london.db"
        import_london(path)
        cli("train", path, "patch_whole", "--protocol", "london")
        connect(path).rows("UPDATE face_models SET is_default = name = 'patch_whole/g1'")
        warm(path)
        cold(path)


if __name__ == "__main__":
    main()
