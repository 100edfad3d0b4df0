"""Floors under the accuracy of patch_whole and dense on London, with default options."""

from contextlib import closing

import pytest

from tests.product import connect

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("method", "at_45", "at_90"), [("patch_whole", 0.102, 0.145), ("dense", 0.023, 0.071)]
)
def test_equal_error_rate_across_pose(london_path, method, at_45, at_90):
    with closing(connect(london_path)) as database:
        rates = database.rows(
            """SELECT abs(yaw), avg(rate) FROM (
                   SELECT pose, eer(score, genuine) AS rate
                   FROM face_evaluate('london', ?)
                   GROUP BY fold, pose)
               JOIN face_poses ON name = pose GROUP BY abs(yaw)""",
            method,
        )
    assert dict(rates)[45] <= at_45
    assert dict(rates)[90] <= at_90
