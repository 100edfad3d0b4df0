"""Each finding that docs/experiments.md says holds on London, from the printed rows."""

import csv
from statistics import mean

import pytest

from tests.product import cli

pytestmark = pytest.mark.slow

ANGLES = ["front", "45", "90"]
UNTUNED = '{"tune": false}'


class Figure:
    def __init__(self, path, name, options="{}"):
        printed = cli("experiment", path, "london", name, "--options", options, "--csv").stdout
        self.rows = list(csv.DictReader(printed.splitlines()))

    def rate(self, system, pose="", **labels):
        """The mean over folds or conditions, and over the poses whose names end in `pose`."""
        return mean(
            float(row.get("eer_percent") or row["rank1_percent"])
            for row in self.rows
            if row["system"] == system
            and row["pose"].endswith(pose)
            and row["pose"] != "all"
            and labels.items() <= row.items()
        )


def test_lucey_chen_4(london_path):
    rate = Figure(london_path, "lucey-chen-4").rate
    for fold in ("g1", "g2"):
        assert rate("coefficient", fold=fold) < rate("transformed", fold=fold)
    for angle in ANGLES:
        assert rate("coefficient", angle) < rate("coefficient, unregularised", angle) - 2


def test_lucey_chen_6(london_path):
    aligned, shifted = (Figure(london_path, f"lucey-chen-{n}").rate for n in (5, 6))
    for method in ("coefficient", "joint"):
        for angle in ANGLES:
            assert shifted(method, angle) == pytest.approx(aligned(method, angle), abs=0.1)


def test_lucey_chen_8(london_path):
    rate = Figure(london_path, "lucey-chen-8").rate
    for angle in ANGLES:
        assert rate("beta 1", angle) < rate("beta 0", angle) - 7


def test_lucey_chen_10(london_path):
    rate = Figure(london_path, "lucey-chen-10").rate
    for angle in ANGLES:
        assert rate("symmetric", angle) < min(rate("forward", angle), rate("backward", angle))


def test_lucey_chen_section_6_1(london_path):
    rate = Figure(london_path, "lucey-chen-12", UNTUNED).rate
    for angle in ANGLES:
        assert rate("differential_patch", angle) < rate("differential_patch, ssd", angle)


def test_kim_kittler_5(london_path):
    rate = Figure(london_path, "kim-kittler-5", UNTUNED).rate
    for method in ("pca_lm_lda", "llda", "gda", "lut3d"):
        assert rate(method) > rate("pca_lda") + 3


def test_kim_kittler_table_1(london_path):
    rate = Figure(london_path, "kim-kittler-table-1", UNTUNED).rate
    for method in ("pca_lda", "pca_lm_lda", "llda"):
        assert rate("pca_lda", "front", condition="smiling") > rate(method, "45") + 20
