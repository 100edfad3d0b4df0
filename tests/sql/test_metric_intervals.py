"""The subject bootstrap, on simulated scores whose true equal error rate is known."""

import json
import math
from statistics import NormalDist

import numpy as np
import pytest

from tests.sql.metric_oracle import score_set, set_of_rows

SEPARATION = 2.4
TRUE_EER = NormalDist().cdf(-SEPARATION / 2)


def simulate(rng, subjects=40, probes=3):
    """Rows of unit-variance normal scores, half of whose variance is due to who is compared."""
    gallery, probe, _ = np.indices((subjects, subjects, probes)).reshape(3, -1)
    genuine = gallery == probe
    as_self, as_other = rng.normal(size=(2, subjects))
    effect = np.where(genuine, as_self[probe], (as_other[gallery] + as_other[probe]) / math.sqrt(2))
    score = SEPARATION * genuine + (effect + rng.normal(size=len(probe))) / math.sqrt(2)
    return list(zip(*(column.tolist() for column in (score, genuine, gallery, probe)), strict=True))


def call(db, function, *values):
    answer = db.value(f"SELECT {function}({', '.join('?' * len(values))})", *values)
    return answer and json.loads(answer)


@pytest.mark.slow
def test_the_interval_covers_the_true_rate_as_often_as_it_says(db):
    rng = np.random.default_rng(5)
    intervals = [call(db, "eer_interval", set_of_rows(db, simulate(rng))) for _ in range(300)]
    coverage = np.mean([each["low"] <= TRUE_EER <= each["high"] for each in intervals])
    print(f"coverage {coverage:.3f}")
    assert 0.90 <= coverage <= 0.98


def test_the_interval_follows_its_seed_and_level(db):
    scores = set_of_rows(db, simulate(np.random.default_rng(6)))
    usual = call(db, "eer_interval", scores)
    assert usual["eer"] == db.value("SELECT eer(?)", scores)
    assert call(db, "eer_interval", scores, '{"seed": 0, "resamples": 1000}') == usual
    assert call(db, "eer_interval", scores, '{"seed": 1}') != usual
    narrow = call(db, "eer_interval", scores, '{"level": 0.5}')
    assert usual["low"] < narrow["low"] < narrow["high"] < usual["high"]


def test_repeating_every_trial_does_not_narrow_the_interval(db):
    rows = simulate(np.random.default_rng(7))
    once = call(db, "eer_interval", set_of_rows(db, rows))
    assert call(db, "eer_interval", set_of_rows(db, rows * 5)) == pytest.approx(once)


def test_no_errors_do_not_prove_a_rate_of_zero(db):
    rows = [(int(g == p), g == p, g, p) for g in range(30) for p in range(30)]
    interval = call(db, "eer_interval", set_of_rows(db, rows))
    assert (interval["low"], interval["high"]) == (0, pytest.approx(1 - 0.025 ** (1 / 30)))


def test_there_is_no_interval_without_enough_subjects(db):
    assert call(db, "eer_interval", score_set(db, [2, 3], [1, 2])) is None
    assert call(db, "eer_interval", set_of_rows(db, [(2, 1, "a", "a"), (1, 0, "b", "c")])) is None


def test_a_paired_comparison_sees_what_overlapping_intervals_hide(db):
    rows = simulate(np.random.default_rng(8), probes=10)
    first = set_of_rows(db, rows)
    better = set_of_rows(db, [(s + 0.25 * genuine, genuine, g, p) for s, genuine, g, p in rows])
    assert call(db, "eer_interval", better)["high"] > call(db, "eer_interval", first)["eer"]
    gain = call(db, "eer_difference", first, better)
    assert gain["difference"] == db.value("SELECT eer(?) - eer(?)", first, better)
    assert 0 < gain["low"] < gain["difference"] < gain["high"]
    assert gain["p_value"] < 0.01
    same = call(db, "eer_difference", first, first)
    assert (same["low"], same["high"], same["p_value"]) == (0, 0, 1)


def test_folds_narrow_the_interval_only_if_their_subjects_differ(db):
    rows = simulate(np.random.default_rng(9))
    first = set_of_rows(db, rows)
    others = set_of_rows(db, [(s, genuine, g + 100, p + 100) for s, genuine, g, p in rows])
    both = "SELECT mean_eer_interval(column1) FROM (VALUES (?), (?))"
    one = call(db, "eer_interval", first)
    assert json.loads(db.value(both, first, first)) == one
    two = json.loads(db.value(both, first, others))
    assert two["high"] - two["low"] < 0.85 * (one["high"] - one["low"])
    assert db.value(both, first, score_set(db, [1], [0])) is None
