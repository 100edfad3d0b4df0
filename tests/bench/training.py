"""Patch-whole on London, on one thread: against NumPy, and against dense."""

from tests.bench import harness  # isort: skip

import json
import sys
import time
from functools import partial
from pathlib import Path
from subprocess import run

from tests.bench.papers import PLAIN, REFERENCE
from tests.photos import LONDON
from tests.product import CLI, cli, import_london


def seconds(command: list[object], repeats: int = 3) -> float:
    once = partial(run, list(map(str, command)), check=True, capture_output=True)
    return harness.seconds(once, repeats)


def against_numpy(path: Path) -> None:
    files = [LONDON / "manifest.csv", LONDON / "protocol.csv"]
    theirs = seconds([sys.executable, REFERENCE, *files, "patch_whole"])
    evaluate = [CLI, "evaluate", path, "london", "patch_whole", "--threads", 1]
    plain = seconds([*evaluate, "--options", json.dumps(PLAIN)])
    harness.compare("evaluate london patch_whole, fixed settings", plain, "NumPy", theirs)
    task = "evaluate london patch_whole, tuned and calibrated"
    harness.compare(task, seconds(evaluate, 1), "NumPy, fixed settings", theirs)
    harness.record(f"{task}: memory", f"{harness.peak_megabytes(evaluate):.0f} MB")


def training_seconds(path: Path, method: str) -> float:
    sql = f"""SELECT length(face_train('{method}', image_id)) FROM face_protocol_images
              WHERE protocol = 'london' AND fold = 'g1' AND role = 'world'"""
    return seconds([CLI, "sql", path, sql, "--threads", 1], 1)


def on_two_threads(path: Path) -> None:
    train = ["train", path, "patch_whole", "--protocol", "london", "--fold", "g1", "--replace"]
    one, two = (
        harness.seconds(partial(cli, *train, "--threads", threads), 2, time.perf_counter)
        for threads in (1, 2)
    )
    harness.compare("training patch_whole on one fold, two threads", two, "one thread", one)


def main() -> None:
    with harness.scratch() as folder:
        path = folder / "london.db"
        import_london(path)
        against_numpy(path)
        dense, patch_whole = (training_seconds(path, name) for name in ("dense", "patch_whole"))
        harness.compare("training dense on one fold, all poses", dense, "patch_whole", patch_whole)
        on_two_threads(path)


if __name__ == "__main__":
    main()
