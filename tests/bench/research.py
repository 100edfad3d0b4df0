"""From a researcher's embeddings to the table in their paper, beside the scripts that they write.

LFW's vectors are real. The others are synthetic, so only the times and the agreement mean anything.
"""

from tests.bench import harness  # isort: skip

import csv
import io
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import sqlite_vec

from tests.product import CLI, DATA, cli

LFW_SCRIPT = """
import sys
import numpy as np
from sklearn.model_selection import KFold
from sklearn.metrics import roc_curve
from sklearn.preprocessing import normalize

vectors = normalize(np.load(sys.argv[1]).astype(np.float32))
place = {name: i for i, name in enumerate(open(sys.argv[2]).read().split())}
rows = [line.split() for line in open(sys.argv[3])][1:]
sides = [(r[:2], r[::2] if len(r) == 3 else r[2:]) for r in rows]
a, b = np.array([[place[f"{n}/{n}_{int(k):04}.jpg"] for n, k in pair] for pair in sides]).T
scores, same = (vectors[a] * vectors[b]).sum(1), np.array([len(r) == 3 for r in rows])
accuracies = []
for train, test in KFold(10).split(scores):
    fpr, tpr, thresholds = roc_curve(same[train], scores[train])
    accuracies.append(np.mean((scores[test] >= thresholds[np.argmax(tpr - fpr)]) == same[test]))
print(f"{100 * np.mean(accuracies):.2f}")
"""

IJB_SCRIPT = """
import sys
import numpy as np

vectors = np.load(sys.argv[1])
vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
template, media = np.loadtxt(sys.argv[2], usecols=(1, 2), dtype=np.int64, unpack=True)
vectors /= np.bincount(media)[media][:, None].astype(np.float32)
order = np.argsort(template, kind="stable")
parts = np.split(order, np.flatnonzero(np.diff(template[order])) + 1)
pooled = np.stack([vectors[part].sum(0) for part in parts])
pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
a, b, same = np.loadtxt(sys.argv[3], dtype=np.int32, unpack=True)
scores = np.concatenate([np.einsum("ij,ij->i", pooled[a[i : i + 10_000]], pooled[b[i : i + 10_000]])
                         for i in range(0, len(a), 10_000)])
impostor = np.sort(scores[same == 0])
threshold = impostor[-1 - int(1e-4 * len(impostor))]
print(f"{100 * np.mean(scores[same == 1] > threshold):.2f}")
"""


def script(text: str, *arguments: Path) -> str:
    command = [sys.executable, "-c", text, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def first_row(*arguments: object) -> dict[str, str]:
    return next(csv.DictReader(io.StringIO(cli(*arguments, "--csv", "--threads", 1).stdout)))


def lfw(folder: Path) -> None:
    files = (DATA / "lfw/vectors.npy", DATA / "lfw/names.txt", DATA / "protocols/lfw/pairs.txt")
    path = folder / "lfw.db"

    def ours() -> str:
        path.unlink(missing_ok=True)
        first_row("import", "vectors", path, files[0], "--names", files[1], "--as", "mine")
        first_row("import", "protocol", path, files[2], "--name", "lfw")
        first_row("evaluate", path, "lfw", "embedding", "--options", '{"vectors": "mine"}')
        return first_row("report", path, "--table", "accuracy")["accuracy_percent"]

    peer = harness.seconds(lambda: script(LFW_SCRIPT, *files))
    harness.compare("LFW, four commands", harness.seconds(ours), "NumPy and scikit-learn", peer)
    harness.record("Its accuracy", f"{float(ours()):.2f}%; theirs {script(LFW_SCRIPT, *files)}%")


def importing(folder: Path, count: int = 1_000_000) -> None:
    array, names = folder / "many.npy", folder / "many.txt"
    np.save(array, np.random.default_rng(0).random((count, 256), dtype=np.float32))
    names.write_text("".join(f"person{i // 10}/{i % 10}.jpg\n" for i in range(count)))

    def theirs() -> None:
        with closing(sqlite3.connect(folder / "theirs.db")) as db, db:
            db.enable_load_extension(True)
            sqlite_vec.load(db)
            db.execute("CREATE VIRTUAL TABLE faces USING vec0(vector float[256])")
            db.executemany(
                "INSERT INTO faces (rowid, vector) VALUES (?, ?)", enumerate(np.load(array))
            )

    ours = harness.seconds(
        lambda: first_row("import", "vectors", folder / "ours.db", array, "--names", names), 1
    )
    peer = harness.seconds(theirs, 1)
    harness.compare(f"`import vectors`, {count:,} x 256", ours, "sqlite-vec, without names", peer)


def write_ijb(folder: Path, people: int, probes: int, images: int, trials: int) -> list[Path]:
    """Template t is of person t % people, and the first of each is in the gallery."""
    rng = np.random.default_rng(0)
    templates = people + probes
    template = np.sort(np.arange(images) % templates)
    vectors = rng.standard_normal((people, 512), dtype=np.float32)[template % people]
    vectors += 2 * rng.standard_normal((templates, 512), dtype=np.float32)[template]
    vectors += 4 * rng.random((images, 512), dtype=np.float32) - 2
    names = [f"{t % people}/{i}.jpg" for i, t in enumerate(template)]
    media = np.cumsum((np.diff(template, prepend=0) > 0) | (rng.random(images) < 0.3))
    files = [folder / name for name in ("ijb.npy", "templates.txt", "pairs.txt", "names.txt")]
    np.save(files[0], vectors)
    files[1].write_text("".join(map("{} {} {}\n".format, names, template, media)))
    files[3].write_text("\n".join(names))
    with files[2].open("w") as pairs:
        for probe in range(people, templates):
            others = (probe + 1 + rng.permutation(people - 1)[: trials // probes - 1]) % people
            pairs.write(f"{probe % people} {probe} 1\n")
            pairs.write(f" {probe} 0\n".join([*map(str, others.tolist()), ""]))
    return files


def ijb(folder: Path, shrink: int = 1) -> None:
    """As many people, templates, images and trials as IJB-C's verification protocol has."""
    sizes = (3531, 19_593 // shrink, 469_375 // shrink, 15_658_489 // shrink)
    array, templates, pairs, names = write_ijb(folder, *sizes)
    path = folder / "ijb.db"
    commands = {
        "import vectors": ["import", "vectors", path, array, "--names", names],
        "import protocol": [
            "import",
            "protocol",
            path,
            templates,
            "--pairs",
            pairs,
            "--name",
            "ijb",
        ],
        "evaluate --table tar": ["evaluate", path, "ijb", "embedding", "--table", "tar"],
    }
    total = 0.0
    for name, words in commands.items():
        start = harness.cpu_clock()
        peak = harness.peak_megabytes([CLI, *words, "--threads", 1])
        taken = harness.cpu_clock() - start
        total += taken
        harness.record(f"IJB-C's size, `{name}`", f"{harness.duration(taken)}, {peak:.0f} MB")
    start = harness.cpu_clock()
    theirs = script(IJB_SCRIPT, array, templates, pairs)
    harness.compare("IJB-C's size, in all", total, "chunked NumPy", harness.cpu_clock() - start)
    tar = first_row("report", path, "--table", "tar", "--far", 1e-4)["tar_percent"]
    harness.record("Its TAR at an FAR of 0.0001", f"{float(tar):.2f}%; theirs {theirs}%")


def main() -> None:
    for task in (lfw, importing, ijb) if DATA.is_dir() else (importing, ijb):
        with harness.scratch() as folder:
            task(folder)


if __name__ == "__main__":
    main()
