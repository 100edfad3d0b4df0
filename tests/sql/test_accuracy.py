"""Floors under the accuracy of patch_whole, dense and fusion on London."""

import json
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


def test_the_fusion_of_kim_kittlers_four_beats_each(london_path):
    sql = """WITH trials AS MATERIALIZED (SELECT * FROM face_evaluate('london', ?, ?))
             SELECT (SELECT avg(rate) FROM (SELECT eer(score, genuine) AS rate
                                            FROM trials GROUP BY fold, pose)),
                    (SELECT avg(place = 1) FROM (SELECT genuine_rank(score, genuine) AS place
                                                 FROM trials GROUP BY fold, probe_id))"""
    quick = {"tune": False, "calibrate": False, "cohort": True}
    methods = ["pca_lm_lda", "llda", "gda", "lut3d"]
    members = [{"method": method, "options": quick} for method in methods]
    with closing(connect(london_path)) as database:
        [(eer, rank_1)] = database.rows(sql, "fusion", json.dumps({"members": members}))
        for method in methods:
            [(own_eer, own_rank_1)] = database.rows(sql, method, json.dumps(quick))
            assert eer < own_eer
            assert rank_1 > own_rank_1 + 0.03
