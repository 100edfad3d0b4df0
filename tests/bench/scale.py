"""Every command and the SQL functions that read faces, on 1,000 and on 10,000 images in 13 poses.

The images are synthetic patterns, so only the times mean anything.
"""

from tests.bench import harness  # isort: skip

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tests import patterns, photos
from tests.product import cli, connect

YAWS = range(-90, 91, 15)
Task = tuple[str, Callable[[], object]]


def write_dataset(folder: Path, subjects: int) -> Path:
    rows = []
    for subject in range(subjects):
        for shot, yaw in enumerate(YAWS):
            name = f"{subject}_{shot}.pgm"
            (folder / name).write_bytes(patterns.pattern(subject, "front", shot))
            rows.append(
                {"path": name, "subject": subject, "pose": f"yaw{yaw}", "yaw": yaw}
                | {"left_eye_x": 33, "left_eye_y": 36, "right_eye_x": 63, "right_eye_y": 36}
                | {"nose_tip_x": 48 + yaw / 6, "nose_tip_y": 54}
            )
    return photos.write_rows(folder / "manifest.csv", rows, list(rows[0]))


def tasks(folder: Path, subjects: int) -> Iterator[Task]:
    path = folder / "faces.db"

    def command(*words: object) -> Callable[[], object]:
        return partial(cli, *words, "--threads", 1)

    def query(sql: str, *values: object) -> Callable[[], object]:
        def on_a_new_connection() -> None:
            db = connect(path)
            db.rows("SELECT face_config('threads', 1)")
            db.rows(sql, *values)

        return on_a_new_connection

    yield "`import manifest`", command("import", "manifest", path, write_dataset(folder, subjects))
    yield "`import manifest` again", command("import", "manifest", path, folder / "manifest.csv")
    yield "`split`", command("split", path, "p")
    yield "`train patch_whole`, all 91 pose pairs", command("train", path, "patch_whole")
    yield "`evaluate patch_whole` (trials grow 100x)", command("evaluate", path, "p", "patch_whole")
    yield "`report -o` (likewise)", command("report", path, "-o", folder / "report.html")
    yield (
        "`export scores` (likewise)",
        command("export", "scores", path, "--run", "p/patch_whole", "-o", folder / "s.csv"),
    )
    yield (
        "`eer(scores)` of `face_results` (likewise)",
        query("SELECT eer(scores) FROM face_results"),
    )
    yield "`verify`, one pair", command("verify", path, 7, 8, "--threshold=-1e30")
    yield "`face_crop`, every image", query("SELECT count(face_crop(id)) FROM face_images")
    yield (
        "`face_verify(7, id)`, every image",
        query("SELECT sum(face_verify(7, id)) FROM face_images"),
    )
    everyone = json.dumps(list(range(1, subjects * len(YAWS) + 1)))
    matching = "SELECT eer(score, genuine) FROM face_match(?1, ?1)"
    yield "`eer` of `face_match`, all pairs (10^6 and 10^8)", query(matching, everyone)
    yield (
        "enrolling every image",
        query("INSERT INTO face_enrolments SELECT 'g', id FROM face_images"),
    )
    yield "`face_index`, 13 probe poses", query("SELECT face_index('g')")
    yield "`search`, one probe", command("search", path, "g", 8, "--threshold=-1e30")
    yield "`export images`", command("export", "images", path, folder / "out")
    yield "`forget --models drop`", command("forget", path, "7", "--models", "drop")


def main() -> None:
    with harness.scratch() as small, harness.scratch() as large:
        for (name, few), (_, many) in zip(tasks(small, 77), tasks(large, 770), strict=True):
            times = [harness.seconds(work, repeats=1) for work in (many, few)]
            harness.compare(f"{name}, 10,010 images", times[0], "1,001 images", times[1])
        harness.record(
            "`sqlite-face --version`", harness.duration(harness.seconds(partial(cli, "--version")))
        )


if __name__ == "__main__":
    main()
