"""The papers' experiments, on a small demo database of synthetic heads."""

import csv
from contextlib import closing

import pytest

from tests.product import ROOT, cli, connect

NAMES = sorted(path.stem for path in (ROOT / "cli/experiments").glob("*.sql"))
QUICK = '{"tune": false, "calibrate": false, "rank": 16}'
SYSTEMS = {
    "kim-kittler-5": 5,
    "kim-kittler-6": 6,
    "kim-kittler-7": 7,
    "kim-kittler-table-1": 3,
    "lucey-chen-4": 3,
    "lucey-chen-5": 3,
    "lucey-chen-6": 3,
    "lucey-chen-8": 9,
    "lucey-chen-9": 2,
    "lucey-chen-10": 3,
    "lucey-chen-11": 10,
    "lucey-chen-12": 4,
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
def test_gives_a_rate_for_every_system_and_changes_nothing(path, name):
    before = path.read_bytes()
    rows = run(path, name)
    assert len({row["system"] for row in rows}) == SYSTEMS[name]
    assert all(0 <= float(row.get("eer_percent") or row["rank1_percent"]) <= 100 for row in rows)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "method", "rate"),
    [("lucey-chen-5", "joint", "eer_percent"), ("kim-kittler-5", "llda", "rank1_percent")],
)
def test_agrees_with_evaluate(path, tmp_path, name, method, rate):
    copy = tmp_path / "copy.db"
    copy.write_bytes(path.read_bytes())
    stored = table("evaluate", copy, PROTOCOL, method, "--options", QUICK)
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
