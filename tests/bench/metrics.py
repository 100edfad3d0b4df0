"""Error rates from a table and from score files, beside bob.measure and pyeer.

The peers' times leave out their start-up and compilation; the command line's include its own.
"""

from tests.bench import harness  # isort: skip

import sqlite3
from functools import partial
from pathlib import Path

import bob.measure
import numpy as np
from pyeer.eer_stats import calculate_roc, get_eer_values

from tests.product import CLI, cli, connect

TABLE_ROWS = 10**7
FILE_LINES = 10**6
SUMMARY = "SELECT score_summary(score_set(score, genuine)) FROM t"


def bob_from_table(path: Path) -> object:
    rows = sqlite3.connect(path).execute("SELECT score, genuine FROM t")
    table = np.fromiter(rows, dtype=[("score", float), ("genuine", bool)])
    return bob.measure.eer(table["score"][~table["genuine"]], table["score"][table["genuine"]])


def bob_from_file(path: Path) -> object:
    return bob.measure.eer(*bob.measure.load.split(str(path)))


def pyeer_from_files(*paths: Path) -> object:
    """The EER alone, without the other statistics that pyeer's command adds."""
    genuine, impostor = (list(map(float, path.read_text().split())) for path in paths)
    _, fmr, fnmr = calculate_roc(genuine, impostor)
    return get_eer_values(fmr, fnmr)


def make_table(path: Path, one_genuine_in: int) -> None:
    """Bell-shaped scores, from sums of uniform ones."""
    noise = " + ".join(["random() / 9.3e18"] * 3)
    genuine = f"(i % {one_genuine_in} = 0)"
    connect(path).executescript(f"""
        CREATE TABLE t(score REAL, genuine INTEGER);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {TABLE_ROWS})
        INSERT INTO t SELECT {noise} + 3 * {genuine}, {genuine} FROM n
    """)


def from_table(path: Path, one_genuine_in: int) -> None:
    make_table(path, one_genuine_in)
    database = connect(path)
    rows = f"10^7 rows, 1 in {one_genuine_in} genuine"
    scan, eer, summary = (
        harness.seconds(partial(database.rows, sql), repeats=5)
        for sql in ("SELECT sum(score) FROM t", "SELECT eer(score, genuine) FROM t", SUMMARY)
    )
    harness.compare(f"`eer(score, genuine)`, {rows}", eer, "`sum(score)`", scan)
    pulled = harness.seconds(partial(bob_from_table, path), repeats=2)
    harness.compare(f"`score_summary`, {rows}", summary, "Python and bob.measure's EER", pulled)
    idle, busy = (harness.peak_megabytes([CLI, "sql", path, sql]) for sql in ("SELECT 1", SUMMARY))
    harness.record("Its memory", f"{(busy - idle) * 2**20 / TABLE_ROWS:.1f} bytes per score")


def from_files(folder: Path) -> None:
    rng = np.random.default_rng(0)
    genuine = rng.random(FILE_LINES) < 0.01
    scores = rng.normal(size=FILE_LINES) + 3 * genuine
    both, true, false = (folder / name for name in ("both.txt", "true.txt", "false.txt"))
    np.savetxt(both, np.column_stack([np.where(genuine, 1, -1), scores]), fmt=["%d", "%.17g"])
    np.savetxt(true, scores[genuine], fmt="%.17g")
    np.savetxt(false, scores[~genuine], fmt="%.17g")

    def ours(*command: object) -> float:
        return harness.seconds(partial(cli, *command, "--threads", 1), repeats=5)

    by_bob = harness.seconds(partial(bob_from_file, both), repeats=5)
    harness.compare("`report`, 10^6 lines of bob's", ours("report", both), "bob.measure", by_bob)
    pyeer = harness.seconds(partial(pyeer_from_files, true, false), repeats=2)
    harness.compare("`report`, 10^6 lines of pyeer's", ours("report", true, false), "pyeer", pyeer)
    stored = harness.seconds(partial(cli, "import", "scores", ":memory:", both), repeats=1)
    harness.record("`import scores`, 10^6 lines", harness.duration(stored))


def main() -> None:
    bob.measure.eer(np.zeros(2), np.ones(2))  # compiles it
    with harness.scratch() as folder:
        from_files(folder)
        for one_genuine_in in (100, 2):
            from_table(folder / f"{one_genuine_in}.db", one_genuine_in)


if __name__ == "__main__":
    main()
