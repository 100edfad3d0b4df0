"""The error rates: worked values, then seeded comparisons with a brute-force oracle."""

import json
import math
import random
import sqlite3
import statistics
from contextlib import closing

import numpy as np
import pytest

from tests.product import connect
from tests.sql import metric_oracle as oracle
from tests.sql.metric_oracle import score_set, set_of_rows, store

INF = math.inf
EERS = ["eer", "eer_nearest", "eer_fvc", "eer_rocch"]
MEASURES = [*EERS, "eer_threshold", "auc", "d_prime", "cllr", "min_cllr"]


@pytest.fixture
def db():
    """Without the face tables, which no metric needs."""
    with closing(connect()) as database:
        yield database


@pytest.mark.parametrize(
    ("genuine", "impostor", "expected"),
    [
        ([4, 6, 8], [2, 6], [0.4, 5 / 12, 1 / 3, 2 / 7]),
        ([3, 5], [1, 2, 4], [1 / 3, 5 / 12, 1 / 6, 0.2]),
        ([2, 4], [1, 3], [0.5, 0.5, 0.5, 0.25]),
        ([3, 4], [1, 2], [0, 0, 0, 0]),
        ([2, 3], [1, 2], [0.25, 0.25, 0.25, 0.25]),
        ([1, 2], [3, 4], [1, 1, 1, 0.5]),
        ([7, 7], [7, 7, 7], [0.5, 0.5, 0.5, 0.5]),
        ([0.0], [-0.0], [0.5, 0.5, 0.5, 0.5]),
        ([3, 4], [1, 2, None], [0, 0, 0, 0]),
        ([INF, INF], [-INF, -INF], [0, 0, 0, 0]),
        ([1.7e308], [1.6e308], [0, 0, 0, 0]),
        ([math.nextafter(1, 2)], [1.0], [0, 0, 0, 0]),
    ],
)
def test_the_four_equal_error_rates(db, genuine, impostor, expected):
    scores = score_set(db, genuine, impostor)
    assert [db.value(f"SELECT {name}(?)", scores) for name in EERS] == pytest.approx(expected)
    assert db.value("SELECT eer(score, genuine) FROM t") == pytest.approx(expected[0])


@pytest.mark.parametrize(("genuine", "impostor"), [([], []), ([1], []), ([None], [1, 2])])
def test_a_missing_kind_of_score_gives_null(db, genuine, impostor):
    scores = score_set(db, genuine, impostor)
    for call in [*(f"{name}(?)" for name in MEASURES), "hter(?, 1)", "fnmr_at_fmr(?, 0.5)"]:
        assert db.value(f"SELECT {call}", scores) is None, call
    assert db.value("SELECT eer(score, genuine) FROM t") is None
    assert db.rows("SELECT * FROM roc(?)", scores) == []
    assert json.loads(db.value("SELECT score_summary(?)", scores))["eer"] is None


def test_null_arguments_give_null(db):
    scores = score_set(db, [2], [1])
    calls = "eer(NULL), fmr(?1, NULL), fnmr(NULL, 1), score_summary(NULL), eer_interval(NULL)"
    assert db.rows(f"SELECT {calls}, eer_difference(?1, NULL)", scores) == [(None,) * 6]
    assert db.rows("SELECT * FROM roc(NULL)") == []
    assert set_of_rows(db, [(2, 1), (1, 0), (5, None)]) == scores


def test_failures_to_acquire_count_only_in_fta(db):
    scores = score_set(db, [3, 4], [1, 2, None])
    assert db.rows("SELECT fta(?1), fmr(?1, 2), fnmr(?1, 4)", scores) == [(0.2, 0.5, 0.5)]


def test_an_operating_point_never_exceeds_its_target(db):
    scores = score_set(db, [8.5, 9.5, 10.5, 11], range(1, 11))
    both = "SELECT threshold_at_fmr(?1, ?2), fnmr_at_fmr(?1, ?2)"
    assert db.rows(both, scores, 0.16) == [(9.5, 0.25)]
    assert db.rows(both, scores, 0.001) == [(None, None)]
    hundred = score_set(db, [0], range(100))  # 0.29 * 100 is just under 29
    assert db.value("SELECT fmr(?1, threshold_at_fmr(?1, 0.29))", hundred) == 0.29


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("eer('0.5', 1)", "eer: score is the text '0.5'; expected a number"),
        ("eer(0.5, 2)", "eer: genuine is 2; expected 0 or 1"),
        ("score_set(0.5, -1)", "score_set: genuine is -1"),
        ("genuine_rank(0.5, 'yes')", "genuine_rank: genuine is the text 'yes'"),
        ("score_set(0.5, 1, x'00', 'a')", "gallery_subject is a blob"),
        ("eer(0.5)", "eer: scores is 0.5; expected a score set"),
        ("auc(x'0102')", "auc: expected a score set"),
        ("score_set_merge(substr(score, 1, 40)) FROM (SELECT ? AS score)", "damaged score set"),
        ("fmr(?, 'high')", "fmr: threshold is the text 'high'"),
        ("fnmr_at_fmr(?, 5)", "is 5; expected a fraction from 0 to 1"),
        ("""eer_interval(?, '{"levle": 0.9}')""", "levle"),
        ("* FROM roc('scores')", "roc: scores is the text"),
    ],
)
def test_a_wrong_argument_is_named(db, call, message):
    values = [score_set(db, [2], [1])] * call.count("?")
    with pytest.raises(sqlite3.OperationalError, match=message):
        db.rows(f"SELECT {call}", *values)


def test_a_set_over_the_blob_limit_says_what_to_do(db):
    store(db, [(i / 7, i % 2) for i in range(1000)])
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 4000)
    with pytest.raises(sqlite3.OperationalError, match="over SQLite's limit of 4000"):
        db.rows("SELECT score_set(score, genuine) FROM t")


def awkward_scores(rng):
    """Few distinct values, so that ties abound; some infinite, some adjacent."""
    values = [-INF, -2.5, -0.0, 0.0, 1e-310, 1.0, math.nextafter(1, 2), 3, rng.random(), INF]
    pool = rng.sample(values, rng.randint(1, len(values)))
    return (rng.choices(pool, k=rng.randint(1, 12)) for _ in range(2))


def test_measures_equal_the_oracle(db):
    rng = random.Random(1)
    for _ in range(300):
        genuine, impostor = awkward_scores(rng)
        scores = score_set(db, genuine, impostor)
        summary = json.loads(db.value("SELECT score_summary(?)", scores))
        for name in [*EERS, "auc", "cllr", "min_cllr"]:
            expected = float(getattr(oracle, name)(genuine, impostor))
            assert summary[name] == pytest.approx(expected), (name, genuine, impostor)
        for name in [*MEASURES, "fta"]:
            assert db.value(f"SELECT {name}(?)", scores) == summary[name], name
        assert db.value("SELECT eer(score, genuine) FROM t") == summary["eer"]


def test_curves_and_operating_points_equal_the_oracle(db):
    rng = random.Random(2)
    for _ in range(300):
        genuine, impostor = awkward_scores(rng)
        scores = score_set(db, genuine, impostor)
        rows = db.rows("SELECT threshold, fmr, fnmr FROM roc(?)", scores)
        assert [row[1:] for row in rows] == [
            (float(fmr), float(fnmr)) for fmr, fnmr in oracle.roc(genuine, impostor)
        ]
        assert rows[-1][0] == (None if INF in genuine + impostor else INF)
        for threshold, fmr, fnmr in rows[:-1]:
            at = db.rows("SELECT fmr(?1, ?2), fnmr(?1, ?2), hter(?1, ?2)", scores, threshold)
            assert at == [(fmr, fnmr, (fmr + fnmr) / 2)]
        for target in [0, 0.1, 0.25, 1 / 3, 0.9, 1]:
            expected = oracle.fnmr_at_fmr(genuine, impostor, target)
            fnmr = db.value("SELECT fnmr_at_fmr(?, ?)", scores, target)
            assert fnmr == (None if expected is None else float(expected))
            threshold = db.value("SELECT threshold_at_fmr(?, ?)", scores, target)
            if threshold is not None:
                fmr_there, fnmr_there = map(float, oracle.rates(genuine, impostor, threshold))
                assert fmr_there <= target
                assert fnmr_there == fnmr


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e9), (1e300, 0), (1e-300, 0)])
def test_d_prime_neither_cancels_nor_overflows(db, scale, offset):
    genuine, impostor = [3, 4, 8], [0, 1, 1, 5]
    spread = math.sqrt((statistics.pvariance(genuine) + statistics.pvariance(impostor)) / 2)
    moved = ([s * scale + offset for s in kind] for kind in (genuine, impostor))
    assert db.value("SELECT d_prime(?)", score_set(db, *moved)) == pytest.approx(3.25 / spread)


def test_order_and_merging_leave_the_bytes_unchanged(db):
    rng = random.Random(3)
    for _ in range(100):
        names = rng.choice(["ab", "abcdefg", ["007", "7", "é", ""], ["a", "b", None]])
        values = [None, -INF, -0.0, 0.0, 0.5, 0.1, rng.random()]
        rows = [
            (rng.choice(values), rng.randint(0, 1), rng.choice(names), rng.choice(names))
            for _ in range(rng.choice([0, 3, 20, 300]))
        ]
        whole = set_of_rows(db, rows)
        assert set_of_rows(db, rng.sample(rows, len(rows))) == whole
        parts = "SELECT score_set(score, genuine, gallery, probe) AS s FROM t GROUP BY rowid % 4"
        assert db.value(f"SELECT score_set_merge(s) FROM ({parts})") == whole


@pytest.mark.parametrize("decimals", [1, 15])
def test_a_large_set_equals_numpy(db, decimals):
    rng = np.random.default_rng(4)
    genuine = np.sort(rng.normal(1, 1, 40_000).round(decimals))
    impostor = np.sort(rng.normal(-1, 1, 240_000).round(decimals))
    scores = score_set(db, rng.permutation(genuine).tolist(), rng.permutation(impostor).tolist())
    thresholds = np.union1d(genuine, impostor)
    fnmr = np.searchsorted(genuine, thresholds) / len(genuine)
    fmr = 1 - np.searchsorted(impostor, thresholds) / len(impostor)
    cllr = (np.logaddexp(0, -genuine).mean() + np.logaddexp(0, impostor).mean()) / np.log(4)
    assert db.value("SELECT eer(?)", scores) == pytest.approx(np.interp(0, fnmr - fmr, fnmr), 1e-9)
    assert db.value("SELECT eer(score, genuine) = eer(?) FROM t", scores)
    assert db.value("SELECT cllr(?)", scores) == pytest.approx(cllr, 1e-12)


@pytest.mark.parametrize(
    ("rows", "rank"),
    [
        ([(3, 1), (1, 0), (2, 0)], 1),
        ([(2, 0), (2, 1), (1, 0)], 2),
        ([(1, 1), (2, 0), (4, 0), (3, 1), (None, 0)], 2),
        ([(None, 1), (1, 0)], None),
        ([(1, 0)], None),
    ],
)
def test_genuine_rank(db, rows, rank):
    for order in (rows, rows[::-1]):
        store(db, order)
        assert db.value("SELECT genuine_rank(score, genuine) FROM t") == rank


def test_metrics_work_in_views_of_an_untrusted_schema(db):
    store(db, [(3, 1, "a", "a"), (1, 0, "a", "b"), (2, 1, "b", "b"), (2, 0, "b", "a")])
    db.executescript("""
        PRAGMA trusted_schema = OFF;
        CREATE VIEW sets AS SELECT score_set(score, genuine, gallery, probe) AS scores FROM t;
        CREATE VIEW figures AS SELECT eer(scores), score_summary(scores), eer_interval(scores),
          det_svg('all', scores), count(*) FROM sets, roc(scores);
    """)
    ((eer, _, _, svg, points),) = db.rows("SELECT * FROM figures")
    assert (eer, svg[:4], points) == (0.25, "<svg", 4)
