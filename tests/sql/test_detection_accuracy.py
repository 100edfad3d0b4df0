"""The accuracy that docs/detection.md states. Run with -s to see the figures."""

from contextlib import closing
from statistics import mean

import pytest

from tests.photos import (
    LONDON,
    eye_error,
    import_with_yunet,
    london_manifest,
    read_rows,
    stored_eyes,
)
from tests.product import cli, connect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def detected(data, tmp_path_factory):
    """London, imported with neither landmarks nor poses."""
    folder = tmp_path_factory.mktemp("detected")
    import_with_yunet(folder / "london.db", london_manifest(folder))
    with closing(connect(folder / "london.db")) as database:
        yield database


def test_every_london_face_is_found_with_its_eyes(detected):
    eyes = stored_eyes(detected)
    print(f"faces {len(eyes)}, eye error {eye_error(eyes):.2%}")
    assert len(eyes) == 1020
    assert eye_error(eyes) <= 0.04


def test_london_photos_get_their_own_view(detected):
    query = "SELECT i.name, p.yaw FROM face_images AS i JOIN face_poses AS p ON p.name = i.pose"
    yaws = dict(detected.rows(query))
    right = mean(yaws[row["path"]] == int(row["yaw"]) for row in read_rows(LONDON / "manifest.csv"))
    print(f"right view {right:.1%}")
    assert right >= 0.995


def test_yaw_on_pointing04(detected, data):
    errors = []
    for row in read_rows(data / "pointing04/manifest.csv"):
        if abs(int(row["yaw"])) <= 60:
            photo = (data / "pointing04" / row["path"]).read_bytes()
            yaw = detected.column("SELECT yaw FROM face_detect(?)", photo)[0]
            errors.append(abs(yaw - int(row["yaw"])))
    print(f"yaw error {mean(errors):.1f} degrees over {len(errors)} photos")
    assert mean(errors) <= 6.5


def eer_by_yaw(path):
    """With fixed settings, so that only the landmarks differ between two databases."""
    cli("evaluate", path, "london", "patch_whole", "--options", '{"tune": false}')
    with closing(connect(path)) as database:
        return dict(
            database.rows(
                """SELECT abs(yaw), 100 * avg(eer(scores)) FROM face_results
                   JOIN face_poses ON name = pose GROUP BY 1"""
            )
        )


def test_detected_landmarks_verify_as_well_as_given_ones(london_path, tmp_path):
    path = tmp_path / "detected.db"
    import_with_yunet(path, london_manifest(tmp_path, "pose", "yaw"))
    cli("import", "protocol", path, LONDON / "protocol.csv")
    given, found = eer_by_yaw(london_path), eer_by_yaw(path)
    print(f"EER with given landmarks {given}, with detected ones {found}")
    assert found[45] <= given[45] + 1
    assert found[90] <= given[90] + 2.5
