"""Derives the constants of the default model: python -m tests.defaults

It learns from every second subject of London, from Pointing'04 and from LFW. People whom one camera
photographed look alike, so a threshold is the highest that any of the three asks for, at a rate
that is MARGIN times lower than the stated one.
"""

import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression

from tests.photos import LONDON, POINTING, import_with_defaults
from tests.product import DATA, ROOT, connect

HEADER = ROOT / "extension/methods/embedding/default_constants.h"
MARGIN = 4
RATES = [0.5, *(10.0**-power for power in range(1, 13))]
TURNS = 3  # front, 45 and 90 degrees to either side

Numbers = NDArray[np.float64]


@dataclass
class Pairs:
    cosine: Numbers
    genuine: NDArray[np.bool_]
    turns: NDArray[np.int64]  # TURNS * the lesser turn + the greater


def pairs_in(path: Path, every: int) -> Pairs:
    with closing(connect(path)) as database:
        kept = database.column("SELECT name FROM face_subjects ORDER BY name")[::every]
        rows = database.rows(
            """SELECT subject, estimated_yaw, face_embed(id) FROM face_images
               WHERE estimated_yaw IS NOT NULL ORDER BY name"""
        )
    subjects, yaws, blobs = zip(*(row for row in rows if row[0] in kept), strict=True)
    vectors = unit(np.array([np.frombuffer(blob, np.float32) for blob in blobs]))
    turns = np.rint(np.abs(yaws) / 45).astype(np.int64)
    a, b = np.triu_indices(len(vectors), 1)
    return Pairs(
        (vectors @ vectors.T)[a, b].astype(np.float64),
        np.array(subjects)[a] == np.array(subjects)[b],
        TURNS * np.minimum(turns[a], turns[b]) + np.maximum(turns[a], turns[b]),
    )


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def lfw_strangers() -> Numbers:
    """One photo of each person, so that the much photographed count no more than others."""
    names = [line.split("/")[0] for line in (DATA / "lfw/names.txt").read_text().split()]
    firsts = np.unique(names, return_index=True)[1]
    vectors = unit(np.load(DATA / "lfw/vectors.npy")[firsts].astype(np.float32))
    cosines = np.asarray((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)], np.float64)
    return cosines[cosines < 0.99]  # LFW has a few photos under two names


def cosine_at(strangers: Numbers, rate: float) -> float:
    """Counted while 100 pairs lie beyond it; from there on, by a normal tail in Fisher's z."""
    z = np.arctanh(strangers)
    counted = max(rate, min(100 / len(z), 0.05))
    beyond = z.std() * (norm.isf(rate) - norm.isf(counted))
    return float(np.tanh(np.quantile(z, 1 - counted) + beyond))


def derive(london: Path, pointing: Path) -> dict[str, Numbers]:
    sets = [pairs_in(london, 2), pairs_in(pointing, 1)]

    def highest(turns: int, rate: float) -> float:
        return max(cosine_at(s.cosine[~s.genuine & (s.turns == turns)], rate) for s in sets)

    lfw = lfw_strangers()
    usual = 0.01 / MARGIN
    shifts = np.zeros((TURNS, TURNS))
    for lesser, greater in zip(*np.triu_indices(TURNS), strict=True):
        shift = highest(0, usual) - highest(int(TURNS * lesser + greater), usual)
        shifts[lesser, greater] = shifts[greater, lesser] = shift
    cosines = [max(highest(0, rate / MARGIN), cosine_at(lfw, rate / MARGIN)) for rate in RATES]
    shifted = np.concatenate([s.cosine + shifts.ravel()[s.turns] for s in sets])
    line = LogisticRegression(C=1e4, class_weight="balanced", tol=1e-8)
    line.fit(shifted[:, None], np.concatenate([s.genuine for s in sets]))
    return {
        "line": np.array([line.coef_[0, 0], line.intercept_[0]]),
        "shifts": shifts.ravel(),
        "cosines": np.array(cosines),
    }


def header(constants: dict[str, Numbers]) -> str:
    slope, intercept = constants["line"]
    shifts = "".join(
        f"    {a:.3f}, {b:.3f}, {c:.3f},\n" for a, b, c in constants["shifts"].reshape(TURNS, TURNS)
    )
    thresholds = "".join(
        f"    {{{rate:g}, {cosine:.3f}}},\n"
        for rate, cosine in zip(RATES, constants["cosines"], strict=True)
    )
    return f"""// Written by tests/defaults.py, which gives the method.
#pragma once

#include <array>

namespace face::methods::defaults {{

// From a shifted cosine to a log-likelihood ratio.
inline constexpr double slope = {slope:.1f};
inline constexpr double intercept = {intercept:.1f};

// What is added to the cosine, by how far each of the two faces is turned: 0, 45 or 90 degrees.
inline constexpr std::array shifts = {{
{shifts}}};

// A false-match rate, and the shifted cosine that keeps it.
inline constexpr auto thresholds = std::to_array<std::array<double, 2>>({{
{thresholds}}});

}}  // namespace face::methods::defaults
"""


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{source.name}.db") for source in (LONDON, POINTING)]
        for path, source in zip(paths, (LONDON, POINTING), strict=True):
            import_with_defaults(path, source)
        HEADER.write_text(header(derive(*paths)))
