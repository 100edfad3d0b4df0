"""From JPEG to enrolled face with the default networks, beside the Python stack."""

from tests.bench import harness  # isort: skip

import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from PIL import Image

from tests.bench.python_stack import RUNTIMES, embedder
from tests.photos import LONDON, NETWORKS
from tests.product import cli, connect


def large_photos(folder: Path, photos: list[Path]) -> list[Path]:
    """Portraits enlarged to 12 megapixels, with a sensor's noise so that they weigh as much."""
    noise = Image.effect_noise((3000, 4000), 60).convert("RGB")
    for photo in photos:
        large = Image.blend(
            Image.open(photo).resize((4000, 4000)).crop((500, 0, 3500, 4000)), noise, 0.06
        )
        large.save(folder / photo.name, quality=92)
    return [folder / photo.name for photo in photos]


def time_enrolment(task: str, photos: list[Path]) -> None:
    files = [photo.read_bytes() for photo in photos]
    with closing(connect()) as database:
        database.rows("SELECT face_config('threads', 1), face_store_defaults()")

        def enrol() -> None:
            database.rows("DELETE FROM face_images")
            for file in files:
                query = "INSERT INTO face_enrolments VALUES ('staff', face_add('someone', ?))"
                database.rows(query, file)
            database.rows("SELECT face_index('staff')")

        ours = harness.seconds(enrol) / len(files)
    for runtime in RUNTIMES:
        embed = embedder(NETWORKS, runtime)
        theirs = harness.seconds(lambda: list(map(embed, files))) / len(files)  # noqa: B023
        harness.compare(task, ours, f"FaceDetectorYN and {runtime}", theirs)


def time_threads(folder: Path) -> None:
    def enrol(threads: int) -> None:
        path = folder / "threads.db"
        path.unlink(missing_ok=True)
        cli("init", path)
        pattern = ["--pattern", "{subject}_*"]
        cli("enrol", path, "staff", LONDON / "images", *pattern, "--threads", threads)

    one, two = (harness.seconds(lambda: enrol(n), 1, time.perf_counter) for n in (1, 2))  # noqa: B023
    harness.compare("`enrol` 1,020 photos, two threads", two, "one thread", one)


def time_whole_process(a: Path, b: Path) -> None:
    ours = harness.seconds(lambda: cli("verify", a, b, "--threads", 1))
    for runtime in RUNTIMES:
        script = [sys.executable, "-m", "tests.bench.python_stack", NETWORKS, runtime, a, b]
        run = partial(subprocess.run, list(map(str, script)), check=True, capture_output=True)
        theirs = harness.seconds(run)
        harness.compare("`verify A B`, whole process", ours, f"a script with {runtime}", theirs)


def time_detection(photos: list[Path]) -> None:
    files = [photo.read_bytes() for photo in photos]
    with closing(connect()) as database:
        database.rows("SELECT face_config('threads', 1), face_config('cache_mb', 0)")
        database.rows("SELECT face_store_defaults()")
        database.rows("INSERT INTO face_enrolments VALUES ('g', face_add('a', ?))", files[0])
        detect, search = (
            harness.seconds(lambda: [database.rows(query, file) for file in files]) / len(files)  # noqa: B023
            for query in ("SELECT * FROM face_detect(?)", "SELECT * FROM face_search('g', ?, 1)")
        )
    harness.compare("`face_detect` on a portrait", detect, "`face_search`", search)


def main() -> None:
    photos = sorted((LONDON / "images").iterdir())[::17]
    with harness.scratch() as folder:
        time_enrolment("Enrol a 0.2-megapixel photo", photos)
        time_enrolment("Enrol a 12-megapixel photo", large_photos(folder, photos[:6]))
        time_whole_process(LONDON / "images/001_03.jpg", LONDON / "images/001_08.jpg")
        time_detection(photos)
        time_threads(folder)


if __name__ == "__main__":
    main()
