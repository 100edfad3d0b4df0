"""What docs/papers.md and docs/fusion.md say of our additions and of fusion, on twelve folds."""

from tests.bench import harness  # isort: skip

import json
from contextlib import closing
from pathlib import Path

from tests.bench.accuracy import figures, further_folds, import_protocols
from tests.photos import LONDON, read_rows
from tests.product import cli, connect, import_london

FOUR = ["pca_lm_lda", "llda", "gda", "lut3d"]
COHORT = {"cohort": True}
DIFFERENCE = {"same_view_difference": True}
# What each method's defaults add. Calibration is slow, and changes no figure of one pose.
ADDITIONS = {
    "transformed": COHORT | DIFFERENCE,
    "coefficient": COHORT | DIFFERENCE,
    "joint": DIFFERENCE,
    "differential": COHORT | DIFFERENCE,
    "differential_patch": COHORT | DIFFERENCE,
    "patch_whole": COHORT | DIFFERENCE,
} | dict.fromkeys(["pca_lda", *FOUR], COHORT)
YAWS = {"front": (0, 0), "45": (45, 45), "90": (90, 90), "turned": (45, 90)}


def add_folds(path: Path) -> None:
    lines = [*read_rows(LONDON / "protocol.csv"), *further_folds()]
    import_protocols(path, [{**line, "protocol": "twelve"} for line in lines])


def measure(path: Path, run: str, method: str, options: object) -> None:
    cli("evaluate", path, "twelve", method, "--run", run, "--options", json.dumps(options))
    with closing(connect(path)) as database:
        for label, yaws in YAWS.items():
            harness.record(f"{run}, {label}", figures(database, run, yaws))


def additions(path: Path) -> None:
    for method, own in ADDITIONS.items():
        measure(path, f"{method}/plain", method, {"calibrate": False})
        measure(path, f"{method}/default", method, {"calibrate": False, **own})
    measure(path, "fusion of the four", "fusion", {"members": FOUR})


def network(path: Path) -> None:
    learnt = {"method": "embedding", "options": {"network": "default"}}
    measure(path, "network's cosine", "embedding", {"network": "default", "calibrate": False})
    measure(path, "network's pose model", "embedding", learnt["options"])
    measure(path, "network and dense", "fusion", {"members": [learnt, "dense"]})


def main() -> None:
    with harness.scratch() as folder:
        path = folder / "london.db"
        import_london(path)
        cli("init", path)
        add_folds(path)
        additions(path)
        network(path)


if __name__ == "__main__":
    main()
