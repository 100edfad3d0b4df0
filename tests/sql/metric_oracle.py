"""The metrics by brute force, in exact fractions, and ways to hand scores to SQL."""

import math
from fractions import Fraction
from itertools import pairwise, product


def store(db, rows):
    """Makes the table t from rows of (score, genuine) or (score, genuine, gallery, probe)."""
    db.executescript("DROP TABLE IF EXISTS t; CREATE TABLE t(score, genuine, gallery, probe)")
    db.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", [(*row, None, None)[:4] for row in rows])


def set_of_rows(db, rows):
    store(db, rows)
    return db.value("SELECT score_set(score, genuine, gallery, probe) FROM t")


def score_set(db, genuine, impostor):
    return set_of_rows(db, [(s, 1) for s in genuine] + [(s, 0) for s in impostor])


def rates(genuine, impostor, threshold):
    return (
        Fraction(sum(s >= threshold for s in impostor), len(impostor)),
        Fraction(sum(s < threshold for s in genuine), len(genuine)),
    )


def roc(genuine, impostor):
    """(FMR, FNMR) at every score, then the point that rejects everything."""
    thresholds = sorted({*genuine, *impostor})
    return [*(rates(genuine, impostor, t) for t in thresholds), (Fraction(0), Fraction(1))]


def meeting(before, after):
    over, under = before[0] - before[1], after[1] - after[0]
    return before[1] + (after[1] - before[1]) * over / (over + under)


def straddles(before, after):
    return before[0] > before[1] and after[0] <= after[1]


def crossing(genuine, impostor):
    return next(pair for pair in pairwise(roc(genuine, impostor)) if straddles(*pair))


def eer(genuine, impostor):
    return meeting(*crossing(genuine, impostor))


def eer_nearest(genuine, impostor):
    return sum(min(reversed(roc(genuine, impostor)), key=lambda p: abs(p[0] - p[1]))) / 2


def eer_fvc(genuine, impostor):
    before, after = crossing(genuine, impostor)
    return after[0] if after[0] == after[1] else min(sum(before), sum(after)) / 2


def eer_rocch(genuine, impostor):
    pairs = product(roc(genuine, impostor), repeat=2)
    return min(meeting(*pair) for pair in pairs if straddles(*pair))


def auc(genuine, impostor):
    wins = sum((g > i) + (g >= i) for g, i in product(genuine, impostor))
    return Fraction(wins, 2 * len(genuine) * len(impostor))


def cllr(genuine, impostor):
    def cost(scores):
        return sum(math.log2(1 + math.exp(s)) for s in scores) / len(scores)

    return (cost([-s for s in genuine]) + cost(impostor)) / 2


def min_cllr(genuine, impostor):
    """Cllr after isotonic regression, by its max-min formula."""
    values = sorted({*genuine, *impostor})

    def posterior(low, high):
        hits, misses = (
            Fraction(sum(low <= s <= high for s in kind), len(kind)) for kind in (genuine, impostor)
        )
        return hits / (hits + misses)

    def calibrated(score):
        at = values.index(score)
        return max(min(posterior(low, high) for high in values[at:]) for low in values[: at + 1])

    fitted = {score: calibrated(score) for score in values}
    return (
        -sum(math.log2(fitted[s]) for s in genuine) / len(genuine)
        - sum(math.log2(1 - fitted[s]) for s in impostor) / len(impostor)
    ) / 2


def fnmr_at_fmr(genuine, impostor, target):
    if target < 1 / len(impostor):
        return None
    return min(fnmr for fmr, fnmr in roc(genuine, impostor) if float(fmr) <= target)
