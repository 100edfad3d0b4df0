"""The error rates of docs/choosing.md: patch_whole and dense across splits, lights and cameras."""

from tests.bench import harness  # isort: skip

import json
from collections.abc import Iterator
from contextlib import closing
from itertools import product
from pathlib import Path

import numpy as np

from tests.lighting import manifest_with_relit_copies
from tests.photos import LONDON, import_with_yunet, read_rows, write_rows
from tests.product import DATA, Database, cli, connect, import_london

METHODS = ["patch_whole", "dense"]
# The defaults, less the line that calibration fits: it is slow, and changes no figure of one pose.
ADDITIONS = {"cohort": True, "same_view_difference": True}
OPTIONS = {"calibrate": False, "patch_whole": ADDITIONS}
FURTHER_SPLITS = 5
# The roles whose photos are relit.
LIGHTS = {"studio": [], "all relit": ["world", "gallery", "probe"], "probes relit": ["probe"]}

Line = dict[str, str]


def further_folds() -> Iterator[Line]:
    """Seeded halves of the subjects, each used as London's own two folds are."""
    rows = read_rows(LONDON / "manifest.csv")
    subjects = sorted({row["subject"] for row in rows})
    for seed in range(1, FURTHER_SPLITS + 1):
        order = np.random.default_rng(seed).permutation(subjects)
        for half, world in enumerate(np.array_split(order, 2)):
            for row in rows:
                is_gallery = (row["pose"], row["expression"]) == ("front", "neutral")
                role = "world" if row["subject"] in world else "gallery" if is_gallery else "probe"
                yield {"fold": f"s{seed}.{half}", "role": role, "path": row["path"]}


def import_protocols(path: Path, lines: list[Line]) -> None:
    columns = ["protocol", "fold", "role", "path"]
    cli("import", "protocol", path, write_rows(path.with_suffix(".csv"), lines, columns))


def lit(line: Line, light: str) -> Line:
    folder = "relit/" if line["role"] in LIGHTS[light] else "images/"
    return {**line, "protocol": light, "path": line["path"].replace("images/", folder)}


def figures(database: Database, run: str, yaws: tuple[int, int], folds: str = "*") -> str:
    """The mean EER of the folds and poses with its 95% interval, and the rank-1 rate."""
    chosen = """JOIN face_poses ON name = pose
                WHERE run = ? AND abs(yaw) BETWEEN ? AND ? AND fold GLOB ?"""
    values = (run, *yaws, folds)
    sql = f"SELECT mean_eer_interval(scores) FROM face_results {chosen}"
    eer = json.loads(database.value(sql, *values))
    rank_1 = database.value(
        f"""SELECT avg(place = 1) FROM (SELECT genuine_rank(score, genuine) AS place
            FROM face_scores {chosen} GROUP BY fold, probe_id)""",
        *values,
    )
    return f"EER {eer['eer']:.2%} ({eer['low']:.2%} to {eer['high']:.2%}), rank-1 {rank_1:.1%}"


def london(path: Path) -> None:
    cli("import", "manifest", path, manifest_with_relit_copies(path.parent))
    lines = [*read_rows(LONDON / "protocol.csv"), *further_folds()]
    import_protocols(path, [lit(line, light) for light in LIGHTS for line in lines])
    for light in LIGHTS:
        cli("evaluate", path, light, *METHODS, "--options", json.dumps(OPTIONS))
        for method in METHODS:
            run = f"{light}/{method}"
            with closing(connect(path)) as database:
                for yaw in (0, 45, 90):
                    for label, folds in (("given folds", "g?"), ("all folds", "*")):
                        task = f"{run}, yaw {yaw}, {label}"
                        harness.record(task, figures(database, run, (yaw, yaw), folds))


def thresholds(path: Path) -> None:
    """How a threshold from the held-out training scores fares on the evaluation subjects."""
    import_london(path)
    with closing(connect(path)) as database:
        for method, fold in product(METHODS, ("g1", "g2")):
            name = f"{method}/{fold}"
            database.rows(
                """INSERT INTO face_models(name, model) SELECT ?, face_train(?, image_id)
                   FROM face_protocol_images WHERE fold = ? AND role = 'world'""",
                *(name, method, fold),
            )
            ((fmr, fnmr),) = database.rows(
                """SELECT fmr(scores, threshold), fnmr(scores, threshold) FROM (
                       SELECT score_set(face_verify(gallery_id, probe_id, ?), genuine) AS scores,
                              face_threshold(0.01, ?) AS threshold
                       FROM face_trials WHERE fold = ?)""",
                *(name, name, fold),
            )
            harness.record(f"{name} at the 1% threshold", f"FMR {fmr:.2%}, FNMR {fnmr:.1%}")


def pointing04(path: Path) -> None:
    """Trained on London alone. One series' frontal photos against the other's, and vice versa."""
    cli("import", "manifest", path, LONDON / "manifest.csv")
    with closing(connect(path)) as database:
        # Uncalibrated, since a calibrated model gives no score to photos so unlike its own.
        sql = "INSERT INTO face_models(name, model) SELECT ?, face_train(?, id, ?) FROM face_images"
        for method in METHODS:
            own = ADDITIONS if method == "patch_whole" else {}
            database.rows(sql, method, method, json.dumps({"calibrate": False, **own}))
    manifest = DATA / "pointing04/manifest.csv"
    import_with_yunet(path, manifest)
    lines = []
    for row in read_rows(manifest):
        if row["pitch"] == "0":
            line = {"protocol": "pointing04", "path": row["path"]}
            lines.append({**line, "fold": row["session"], "role": "probe"})
            if row["yaw"] == "0":
                lines.append({**line, "fold": str(3 - int(row["session"])), "role": "gallery"})
    import_protocols(path, lines)
    for method in METHODS:
        cli("evaluate", path, "pointing04", "--model", method)
        run = f"pointing04/{method}"
        with closing(connect(path)) as database:
            for yaws in ((0, 15), (30, 60), (75, 90)):
                harness.record(f"{run}, yaw {yaws[0]} to {yaws[1]}", figures(database, run, yaws))


def main() -> None:
    with harness.scratch() as folder:
        thresholds(folder / "thresholds.db")
        pointing04(folder / "pointing04.db")
        london(folder / "london.db")


if __name__ == "__main__":
    main()
