"""The same work by the command line, the sqlite3 shell and Python, at one size and ten times it.

The vectors are synthetic, so only the times mean anything. The photos are London's.
"""

from tests.bench import harness  # isort: skip

import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tests.product import DATA, EXTENSION, cli, connect

ONE_THREAD = "SELECT face_config('threads', 1)"
EMBEDDING = """'{"calibrate": false}'"""


@dataclass
class Task:
    name: str
    command: str = ""  # DB stands for the database. It runs in the database's folder
    sql: str = ""
    repeats: bool = False  # whether a second call on one connection does the same work


def write_vectors(folder: Path, faces: int) -> None:
    random = np.random.default_rng(0)
    vectors = np.repeat(random.standard_normal((faces // 10, 256), np.float32), 10, axis=0)
    np.save(folder / "v.npy", vectors + 0.75 * random.standard_normal(vectors.shape, np.float32))
    (folder / "names.txt").write_text("".join(f"p{i // 10}/{i}.jpg\n" for i in range(faces)))
    cli("import", "vectors", "faces.db", "v.npy", "--names", "names.txt", cwd=folder)


def on_vectors(folder: Path, faces: int) -> Iterator[Task]:
    write_vectors(folder, faces)
    yield Task(
        "`import vectors`, `face_read_vectors`",
        "import vectors DB v.npy --names names.txt --as mine",
        """INSERT INTO face_vectors (image_id, vector, source)
           SELECT position + 1, vector, 'mine' FROM face_read_vectors(readfile('v.npy'))""",
    )
    yield Task(
        "`split`, `face_split`",
        "split DB halves",
        "INSERT INTO face_protocol_images SELECT 'halves', * FROM face_split()",
    )
    yield Task("`duplicates`", "duplicates DB", "SELECT * FROM face_duplicates()", True)
    yield Task("`face_fit`", sql="SELECT count(doubt) FROM face_fit()", repeats=True)
    yield Task("`people`", "people DB")
    yield Task("`merge`, `face_merge`", "merge DB p0 p1", "SELECT face_merge('p0', 'p1')")
    everyone = "INSERT INTO face_enrolments SELECT 'all', id FROM face_images"
    cli("sql", folder / "faces.db", everyone)
    yield Task("`export gallery`", "export gallery DB all all.db")
    yield Task("`import gallery`", "import gallery new.db all.db")
    cli("sql", folder / "faces.db", "UPDATE face_images SET subject = NULL")
    yield Task(
        "`face_cluster`",
        sql="SELECT max(cluster) FROM face_cluster((SELECT json_group_array(id) FROM face_images))",
        repeats=True,
    )
    yield Task("`cluster`, `face_assign`", "cluster DB", "SELECT face_assign()")


def on_trials(folder: Path, trials: int) -> Iterator[Task]:
    """Each half of N people has N / 2 gallery images and nine times as many probes."""
    write_vectors(folder, 20 * round((trials / 18) ** 0.5))
    cli("split", folder / "faces.db", "halves")
    yield Task(
        "`evaluate`, `face_run`",
        f"evaluate DB halves embedding --options {EMBEDDING[1:-1].replace(' ', '')}",
        f"SELECT face_run('halves/embedding', 'halves', 'embedding', {EMBEDDING})",
    )
    for table in ("summary", "tar", "identification"):
        yield Task(
            f"`report`, `face_report_{table}`",
            f"report DB --table {table}",
            f"SELECT * FROM face_report_{table}",
            True,
        )


def on_photos(folder: Path, photos: int) -> Iterator[Task]:
    (folder / "photos").mkdir()
    paths = sorted((DATA / "london/images").iterdir())[:photos]
    for path in paths:
        shutil.copy(path, folder / "photos")
    cli("init", folder / "faces.db")
    calls = "".join(f"SELECT face_add_all(readfile('photos/{path.name}'));" for path in paths)
    yield Task("`import photos`, `face_add_all`", "import photos DB photos", f"BEGIN;{calls}COMMIT")
    yield Task("`cluster` of photos", "cluster DB", "SELECT face_assign()")
    yield Task("`show`", "show DB -o people.html")
    everyone = "INSERT INTO face_enrolments SELECT 'all', id FROM face_images WHERE id <= 20"
    cli("sql", folder / "faces.db", everyone)
    calls = ";".join(
        f"SELECT * FROM face_identify('all', readfile('photos/{path.name}'))" for path in paths
    )
    yield Task("`search`, `face_identify`", "search DB all photos --threshold=-1e30", calls)


def in_shell(path: Path, sql: str) -> float:
    script = f".load {EXTENSION}\n{ONE_THREAD};\n{sql};"
    run = partial(subprocess.run, input=script, text=True, capture_output=True, check=True)
    return harness.seconds(lambda: run(["sqlite3", "-bail", path], cwd=path.parent), 1)


def in_python(path: Path, task: Task) -> list[float]:
    """The first call, and then the second if that is the same work."""
    with closing(connect(path)) as database:
        database.create_function("readfile", 1, lambda name: (path.parent / name).read_bytes())
        database.rows(ONE_THREAD)

        def run() -> None:
            for statement in task.sql.split(";"):
                database.rows(statement)

        return [harness.seconds(run, 1) for _ in range(1 + task.repeats)]


def measure(folder: Path, task: Task) -> list[str]:
    """SQL works on copies. The command's changes stay, for the tasks that follow."""
    path, copy = folder / "faces.db", folder / "copy.db"
    times = []
    if task.sql:
        shutil.copy(path, copy)
        times.append(in_shell(copy, task.sql))
        shutil.copy(path, copy)
        times += in_python(copy, task)
    words = task.command.replace("DB", path.name).split()
    command = partial(cli, *words, "--threads", 1, cwd=folder)
    cells = [harness.duration(harness.seconds(command, 1)) if words else ""]
    return (cells + [harness.duration(time) for time in times] + [""] * 3)[:4]


def compare(tasks: Callable[[Path, int], Iterator[Task]], size: int, unit: str) -> None:
    print(f"| **{size:,} / {10 * size:,} {unit}** | Command | Shell | Python | Python, again |")
    with harness.scratch() as small, harness.scratch() as large:
        for few, many in zip(tasks(small, size), tasks(large, 10 * size), strict=True):
            pairs = zip(measure(small, few), measure(large, many), strict=True)
            cells = [f"{first} / {second}" if first else "" for first, second in pairs]
            print(f"| {few.name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    compare(on_vectors, 3_000, "vectors")
    compare(on_trials, 50_000, "trials")
    if DATA.is_dir():
        compare(on_photos, 20, "photos")


if __name__ == "__main__":
    main()
