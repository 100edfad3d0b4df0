"""The papers' experiments, on a small demo database of synthetic heads."""

import csv
import json
from contextlib import closing

import pytest

from tests.product import ROOT, cli, connect

NAMES = sorted(path.stem for path in (ROOT / "cli/experiments").glob("*.sql"))
QUICK = '{"tune": false, "calibrate": false, "rank": 16}'
SIZES = [8, 12, 16, 20, 24, 32]
UNMIRRORED = {"mirror": False}
COHORT = {"cohort": True}
ADDITIONS = COHORT | {"same_view_difference": True}
UNIT = {"energy": True}
FORWARD = {"patch_sizes": 16, "direction": "forward"}


def plain(*methods, **options):
    return {method: (method, options) for method in methods}


def ours(*methods, **options):
    return {f"{method}, ours": (method, options) for method in methods}


def fused(rule, *methods, options=UNMIRRORED):
    members = [{"method": method, "options": json.loads(QUICK) | options} for method in methods]
    return "fusion", {"rule": rule, "members": members}


def varied(names, options):
    return {name: ("patch_whole", own) for name, own in zip(names, options, strict=True)}


# What each figure's systems are, written here apart from its script.
ORDER = ["llda", "pca_lm_lda", "lut3d", "gda"]
RULES = ["product", "sum", "min", "max"]
BETAS = [0, 0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30]
SYSTEMS = {
    "kim-kittler-5": plain("pca_lda", *ORDER, **UNMIRRORED) | ours("pca_lda", *ORDER, **COHORT),
    "kim-kittler-6": {
        rule: fused(rule, "pca_lm_lda", "llda", "gda", "lut3d")
        for rule in [*RULES, "median", "weighted"]
    }
    | {"weighted, ours": fused("weighted", "pca_lm_lda", "llda", "gda", "lut3d", options=COHORT)},
    "kim-kittler-7": {"1 alone": ("llda", UNMIRRORED)}
    | {f"{n} by {rule}": fused(rule, *ORDER[:n]) for n in (2, 3, 4) for rule in RULES[:2]},
    "kim-kittler-table-1": plain("pca_lda", "pca_lm_lda", "llda", **UNMIRRORED),
    "lucey-chen-4": plain("transformed", "coefficient")
    | {"coefficient, unregularised": ("coefficient", {"alpha": 0, "beta": 0})}
    | ours("transformed", "coefficient", **ADDITIONS),
    "lucey-chen-5": plain("coefficient", "joint", "differential")
    | ours("joint", same_view_difference=True)
    | ours("differential", **ADDITIONS),
    "lucey-chen-6": plain("coefficient", "joint", "differential", shift=True),
    "lucey-chen-8": varied(
        [f"beta {beta}" for beta in BETAS], [FORWARD | {"alpha": b, "beta": b} for b in BETAS]
    ),
    "lucey-chen-9": varied(["raw", "normalised"], [FORWARD, FORWARD | {"energy": True}]),
    "lucey-chen-10": {
        way: ("patch_whole", FORWARD | UNIT | {"direction": way})
        for way in ("forward", "backward", "symmetric")
    },
    "lucey-chen-11": varied(
        [f"{n} pixels" for n in SIZES], [UNIT | {"patch_sizes": n} for n in SIZES]
    )
    | {
        f"{rule} rule": ("patch_whole", UNIT | {"patch_sizes": SIZES, "rule": rule})
        for rule in RULES
    },
    "lucey-chen-12": plain("coefficient", "differential_patch")
    | plain("patch_whole", **UNIT)
    | ours("differential_patch", **COHORT)
    | ours("patch_whole", **ADDITIONS)
    | {"differential_patch, ssd": ("differential_patch", {"form": "ssd"})},
}
PROTOCOL = "it's :options"


@pytest.fixture(scope="module")
def path(demo_original, tmp_path_factory):
    """One fold of the demo with one turned pose, under a name that needs quoting."""
    copy = tmp_path_factory.mktemp("experiment") / "small.db"
    copy.write_bytes(demo_original.read_bytes())
    with closing(connect(copy)) as database:
        database.rows(
            """INSERT INTO face_protocol_images (protocol, fold, role, image_id)
               SELECT ?, fold, role, id FROM face_protocol_images JOIN face_images ON id = image_id
               WHERE fold = 'g1' AND pose IN ('front', 'left60') AND subject <= 'synthetic/040'""",
            PROTOCOL,
        )
    return copy


def table(*arguments):
    return list(csv.DictReader(cli(*arguments, "--csv").stdout.splitlines()))


def run(path, name):
    return table("experiment", path, PROTOCOL, name, "--options", QUICK)


def test_lists_every_script():
    assert sorted(row["name"] for row in table("experiment")) == NAMES == sorted(SYSTEMS)


@pytest.mark.parametrize("name", NAMES)
def test_gives_the_rate_of_every_system_and_changes_nothing(path, name):
    before = path.read_bytes()
    column = "eer_percent" if name.startswith("lucey") else "rank1_percent"
    found = {r["system"]: float(r[column]) for r in run(path, name) if r["pose"] == "left60"}
    assert path.read_bytes() == before

    trials = "FROM face_evaluate(?, ?, ?) WHERE pose = 'left60'"
    sql = {
        "eer_percent": f"SELECT 100 * eer(score, genuine) {trials}",
        "rank1_percent": f"""SELECT 100 * avg(genuine)
                             FROM (SELECT genuine, max(score) {trials} GROUP BY probe_id)""",
    }[column]
    with closing(connect(path)) as database:
        expected = {
            system: database.value(
                sql,
                PROTOCOL,
                method,
                json.dumps(own if method == "fusion" else json.loads(QUICK) | own),
            )
            for system, (method, own) in SYSTEMS[name].items()
        }
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "method", "rate"),
    [("lucey-chen-5", "joint", "eer_percent"), ("kim-kittler-5", "llda", "rank1_percent")],
)
def test_agrees_with_evaluate(path, tmp_path, name, method, rate):
    copy = tmp_path / "copy.db"
    copy.write_bytes(path.read_bytes())
    stored = table(
        "evaluate", copy, PROTOCOL, method, "--options", json.dumps(json.loads(QUICK) | UNMIRRORED)
    )
    expected = {row["pose"]: float(row[rate]) for row in stored}
    found = {row["pose"]: float(row[rate]) for row in run(path, name) if row["system"] == method}
    assert {"front", "left60"} <= set(found)
    assert found == pytest.approx({pose: expected[pose] for pose in found})


def test_printed_script_gives_the_same_rows(path):
    script = cli("experiment", path, PROTOCOL, "lucey-chen-4", "--options", QUICK, "--sql").stdout
    with closing(connect(path)) as database:
        printed = [row[-1] for row in database.rows(script)]
    assert printed == pytest.approx([float(r["eer_percent"]) for r in run(path, "lucey-chen-4")])


def test_names_what_is_unknown(path):
    assert "'figure-1'" in cli("experiment", path, PROTOCOL, "figure-1", status=2).stderr
    assert "'nowhere'" in cli("experiment", path, "nowhere", "lucey-chen-4", status=2).stderr
