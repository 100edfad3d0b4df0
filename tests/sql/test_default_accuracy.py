"""The accuracy of the default model that docs/start.md states. Run with -s to see the figures."""

import json
import re
from contextlib import closing

import numpy as np
import pytest

from tests import defaults
from tests.photos import LONDON, POINTING, import_with_defaults, read_rows
from tests.product import connect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def paths(data, built_once):
    return {
        source: built_once(
            f"{source.name}-default.db", lambda p, s=source: import_with_defaults(p, s)
        )
        for source in (LONDON, POINTING)
    }


def rates(paths, source, is_gallery, is_probe):
    """The EER and, at a stated 1%, the shares of strangers let in and of mates missed."""
    rows = read_rows(source / "manifest.csv")
    with closing(connect(paths[source])) as database:
        ids = dict(database.rows("SELECT name, id FROM face_images"))
        sides = [
            json.dumps([ids[row["path"]] for row in rows if chosen(row)])
            for chosen in (is_gallery, is_probe)
        ]
        [found] = database.rows(
            """SELECT eer(coalesce(score, -1e9), genuine),
                      avg(coalesce(score >= face_threshold(0.01), 0)) FILTER (WHERE NOT genuine),
                      avg(coalesce(score < face_threshold(0.01), 1)) FILTER (WHERE genuine)
               FROM face_match(?, ?) WHERE gallery_id <> probe_id""",
            *sides,
        )
    print(source.name, "EER {:.2%}, let in {:.2%}, missed {:.2%}".format(*found))
    return found


def yaw(row):
    return abs(int(row["yaw"]))


@pytest.mark.parametrize(
    ("turn", "most_eer", "most_missed"), [(45, 0.002, 0.02), (90, 0.012, 0.06)]
)
def test_london(paths, turn, most_eer, most_missed):
    eer, let_in, missed = rates(
        paths,
        LONDON,
        lambda r: yaw(r) == 0 and r["expression"] == "neutral",
        lambda r: yaw(r) == turn,
    )
    assert eer <= most_eer
    assert let_in <= 0.01
    assert missed <= most_missed


@pytest.mark.parametrize("turn", [0, 45, 90])
def test_strangers_in_one_pose_stay_apart(paths, turn):
    assert rates(paths, LONDON, *[lambda r: yaw(r) == turn] * 2)[1] <= 0.01


@pytest.mark.parametrize(("least", "most"), [(0, 30), (45, 60), (75, 90)])
def test_pointing04_across_series(paths, least, most):
    eer, let_in, _ = rates(
        paths,
        POINTING,
        lambda r: (r["session"], r["yaw"], r["pitch"]) == ("1", "0", "0"),
        lambda r: r["session"] == "2" and least <= yaw(r) <= most,
    )
    assert eer <= 0.01
    assert let_in <= 0.01


def test_strangers_of_lfw(paths):
    with closing(connect(paths[LONDON])) as database:
        threshold = database.value("SELECT face_threshold(0.01)")
    slope, intercept = map(
        float, re.findall(r"(?:slope|intercept) = (.*);", defaults.HEADER.read_text())
    )
    let_in = np.mean(slope * defaults.lfw_strangers() + intercept >= threshold)
    print(f"LFW let in {let_in:.3%}")
    assert let_in <= 0.01


def test_the_constants_are_those_that_the_script_derives(paths):
    def numbers(text):
        return np.array(re.findall(r"-?\d+\.\d+", text), float)

    derived = defaults.header(defaults.derive(paths[LONDON], paths[POINTING]))
    assert numbers(defaults.HEADER.read_text()) == pytest.approx(
        numbers(derived), rel=0.01, abs=0.003
    )
