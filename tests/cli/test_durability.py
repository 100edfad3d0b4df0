"""Several processes at once, and processes that are killed."""

import multiprocessing
import random
import shutil
import subprocess
import time

import numpy as np
import pytest

from tests.galleries import enrol, unit_vectors
from tests.product import CLI, cli, connect

VECTORS = unit_vectors(3200, 16)


def read_until(path, stop):
    """Within one snapshot, search must agree with NumPy on the vectors stored at that moment."""
    db, rounds = connect(path, timeout=60), 0
    while not stop.is_set() or rounds == 0:
        probe = VECTORS[rounds % 50]
        db.rows("SELECT * FROM face_search('g', ?, 1)", probe.tobytes())  # may save blocks
        db.rows("BEGIN")
        stored = db.rows(
            "SELECT image_id, vector FROM face_enrolments JOIN face_vectors USING (image_id)"
        )
        hits = db.rows("SELECT image_id, score FROM face_search('g', ?, 5)", probe.tobytes())
        db.rows("COMMIT")
        scores = np.frombuffer(b"".join(v for _, v in stored), "f").reshape(-1, 16) @ probe
        best = np.argsort(-scores)[:5]
        assert [image for image, _ in hits] == [stored[i][0] for i in best]
        assert [score for _, score in hits] == pytest.approx(scores[best], abs=1e-5)
        rounds += 1


def test_four_readers_and_a_writer(tmp_path):
    path = tmp_path / "shared.db"
    db = connect(path, timeout=60)
    db.executescript("PRAGMA journal_mode = WAL; SELECT face_init()")
    enrol(db, "g", (f"s{i}" for i in range(3000)), VECTORS[:3000])
    db.close()

    processes = multiprocessing.get_context("fork")
    stop = processes.Event()
    readers = [processes.Process(target=read_until, args=(path, stop)) for _ in range(4)]
    for reader in readers:
        reader.start()
    try:
        db = connect(path, timeout=60)
        for i in range(3000, 3200):
            # Close to a probe, so that it changes the answer; and its id is soon used again.
            vector = VECTORS[i % 50] + VECTORS[i] / 4
            enrol(db, "g", [f"s{i}"], vector[None] / np.linalg.norm(vector))
            time.sleep(0.005)
            if i % 3:
                db.rows(
                    "DELETE FROM face_subjects WHERE name IN (?, ?)", f"s{i}", f"s{i * 7 % 3000}"
                )
    finally:
        stop.set()
        for reader in readers:
            reader.join()
    assert [reader.exitcode for reader in readers] == [0] * 4


def contents(path):
    db = connect(path, load=False)
    assert db.value("PRAGMA integrity_check") == "ok"
    tables = db.column("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1")
    state = [db.value(f"SELECT count(*) FROM {table}") for table in tables]
    state += db.rows("SELECT name, subjects FROM face_models")
    db.close()
    return state


@pytest.fixture
def people(small, small_path, data, tmp_path):
    """Photos to enrol, and a database made small enough to copy a hundred times."""
    for person in ("001", "002", "003"):
        (tmp_path / "people" / person).mkdir(parents=True)
        shutil.copy(data / f"london/images/{person}_03.jpg", tmp_path / "people" / person)
    small.rows("DELETE FROM face_images WHERE pose <> 'front'")
    options = '{"tune": false}'
    cli("train", small_path, "joint", "--name", "demo", "--replace", "--options", options)
    cli("model", "add", small_path, "yunet", data / "networks/face_detection_yunet_2023mar.onnx")
    small.rows("VACUUM")
    return tmp_path / "people"


@pytest.mark.parametrize("operation", ["enrol", "train", "forget"])
def test_a_killed_command_is_whole_or_absent(small_path, people, tmp_path, operation):
    path = tmp_path / "victim.db"
    arguments = {
        "enrol": ["demo", people],
        "train": ["patch_whole", "--options", '{"tune": false}'],
        "forget": ["synthetic/002", "--models", "retrain"],
    }[operation]

    def run(mode, limit):
        shutil.copy(small_path, path)
        connect(path, load=False).execute(f"PRAGMA journal_mode = {mode}").connection.close()
        started = time.monotonic()
        try:
            subprocess.run([CLI, operation, path, *arguments], capture_output=True, timeout=limit)
        except subprocess.TimeoutExpired:  # which kills it with SIGKILL
            return None
        return time.monotonic() - started

    before = contents(small_path)
    whole_time = run("DELETE", None)
    after = contents(path)
    assert before != after
    moments = random.Random(operation)
    killed = 0
    while killed < 34:
        killed += run(moments.choice(["DELETE", "WAL"]), moments.uniform(0, whole_time)) is None
        assert contents(path) in (before, after)
        for leftover in tmp_path.glob("victim.db*"):
            leftover.unlink()
