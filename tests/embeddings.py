"""Synthetic embeddings as a researcher would hold them, and plain NumPy answers about them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tests.product import cli

Numbers = NDArray[np.float64]


def unit(vectors: Numbers) -> Numbers:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@dataclass
class Embeddings:
    """Image `shot` of person `p` is row `p * shots + shot`. Once imported, its id is 1 more."""

    vectors: Numbers
    names: list[str]
    subjects: NDArray[np.int64]

    def save(self, folder: Path, stem: str = "vectors") -> list[object]:
        """The arguments of `import vectors` that follow the database."""
        np.save(folder / f"{stem}.npy", self.vectors.astype(np.float32))
        (folder / "names.txt").write_text("".join(f"{name}\n" for name in self.names))
        return [folder / f"{stem}.npy", "--names", folder / "names.txt"]

    def store(self, path: Path, source: str = "") -> None:
        cli("import", "vectors", path, *self.save(path.parent), "--as", source)


def embeddings(people: int, shots: int, noise: float = 1.0, seed: int = 0) -> Embeddings:
    rng = np.random.default_rng(seed)
    subjects = np.repeat(np.arange(people), shots)
    vectors = rng.normal(size=(people, 16))[subjects] + noise * rng.normal(size=(len(subjects), 16))
    vectors *= rng.uniform(0.5, 3, size=(len(subjects), 1))
    names = [f"p{p:03}/p{p:03}_{i % shots + 1:04}.jpg" for i, p in enumerate(subjects)]
    return Embeddings(vectors.astype(np.float32).astype(np.float64), names, subjects)


def printed(*arguments: object) -> Any:
    return json.loads(cli(*arguments, "--json").stdout)


def fold_accuracies(scores: Numbers, genuine: NDArray[np.bool_], folds: Numbers) -> Numbers:
    """Tries every gap between the other folds' scores. A NaN is never accepted."""
    accuracies = []
    for fold in np.unique(folds):
        known = (folds != fold) & ~np.isnan(scores)
        levels = np.unique(scores[known])
        gaps = (levels[1:] + levels[:-1]) / 2
        right = ((scores[known] >= gaps[:, None]) == genuine[known]).sum(axis=1)
        best = gaps[right == right.max()]
        own = folds == fold
        accuracies.append(np.mean((scores[own] >= best[len(best) // 2]) == genuine[own]))
    return np.array(accuracies)


def tar_at_far(scores: Numbers, genuine: NDArray[np.bool_], far: float) -> float:
    """The best of every threshold that keeps to the rate."""
    accepted = scores >= np.unique(scores[~np.isnan(scores)])[:, None]
    allowed = accepted[:, ~genuine].mean(axis=1) <= far
    return float(accepted[allowed][:, genuine].mean(axis=1).max())
