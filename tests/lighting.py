"""London's photos under simulated lights, since they were all taken under one."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tests.photos import LONDON, read_rows, write_rows


def relight(photo: Any, face_x: float, random: np.random.Generator) -> Any:
    """A random gamma, gain and side light, the last rising across the width of the face."""
    gamma = np.exp(random.uniform(-0.45, 0.45))
    gain = random.uniform(0.6, 1.2)
    side = 1 + random.uniform(-0.5, 0.5) * np.clip((np.arange(photo.shape[1]) - face_x) / 75, -1, 1)
    levels = (np.arange(256) / 255) ** gamma * gain * 255
    return np.clip(levels[photo] * side, 0, 255).round().astype(np.uint8)


def manifest_with_relit_copies(folder: Path) -> Path:
    """Every photo as `images/NAME`, and again under a light of its own as `relit/NAME`."""
    (folder / "images").symlink_to(LONDON / "images")
    (folder / "relit").mkdir()
    random = np.random.default_rng(1)
    rows = read_rows(LONDON / "manifest.csv")
    copies = [{**row, "path": row["path"].replace("images/", "relit/")} for row in rows]
    for row, copy in zip(rows, copies, strict=True):
        photo = cv2.imread(str(LONDON / row["path"]), cv2.IMREAD_GRAYSCALE)
        cv2.imwrite(str(folder / copy["path"]), relight(photo, float(row["nose_tip_x"]), random))
    return write_rows(folder / "manifest.csv", rows + copies, list(rows[0]))
