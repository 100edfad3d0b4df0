"""Ways in which photos go wrong, each at several strengths, for portraits of London's size."""

import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy import ndimage

from tests.photos import LONDON

Levels = NDArray[np.floating]


@dataclass
class Portrait:
    image: Image.Image
    row: Mapping[str, str]  # of the manifest
    random: np.random.Generator

    def point(self, name: str) -> tuple[float, float]:
        return float(self.row[f"{name}_x"]), float(self.row[f"{name}_y"])

    def levels(self) -> Levels:
        return np.asarray(self.image, np.float32)

    def noise(self, deviation: float) -> Levels:
        return deviation * self.random.standard_normal(self.levels().shape, np.float32)

    def covered(self, colour: str, *ovals: tuple[str, float, float, float]) -> Image.Image:
        """Each oval is a landmark, how far below it the centre lies, and two radii."""
        image = self.image.copy()
        for name, drop, across, down in ovals:
            x, y = self.point(name)
            box = (x - across, y + drop - down, x + across, y + drop + down)
            ImageDraw.Draw(image).ellipse(box, colour)
        return image

    def shrunk(self, factor: float) -> Image.Image:
        side = round(self.image.width / factor)
        return self.image.resize((side, side), Image.Resampling.BOX)


def image_of(levels: Levels) -> Image.Image:
    return Image.fromarray(np.clip(np.rint(levels), 0, 255).astype(np.uint8))


def jpeg(image: Image.Image, quality: int) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return file.getvalue()


def shaken(portrait: Portrait, length: float, axis: int) -> Image.Image:
    return image_of(ndimage.uniform_filter1d(portrait.levels(), int(length), axis))


def lit_from_the_side(portrait: Portrait, least: float) -> Image.Image:
    across = np.arange(portrait.image.width) - portrait.point("nose_tip")[0]
    gain = least + (1 - least) / (1 + np.exp(across / 12))
    return image_of(portrait.levels() * gain[None, :, None])


def striped(portrait: Portrait, depth: float) -> Image.Image:
    stripes = np.sin(np.arange(portrait.image.height) / 3) > 0
    return image_of(portrait.levels() * (1 - depth * stripes[:, None, None]))


def cut(portrait: Portrait, beyond: float, axis: int) -> Image.Image:
    box = [0, 0, *portrait.image.size]
    box[2 + axis] = round(portrait.point("nose_tip")[axis] + beyond)
    return portrait.image.crop((box[0], box[1], box[2], box[3]))


def in_glasses(portrait: Portrait, thickness: float) -> Image.Image:
    image = portrait.image.copy()
    for x, y in map(portrait.point, EYES):
        frame = (x - 29, y - 15, x + 29, y + 21)
        ImageDraw.Draw(image).rounded_rectangle(frame, 12, outline="#302820", width=int(thickness))
    return image


def masked(colour: str) -> Callable[[Portrait, float], Image.Image]:
    return lambda p, height: p.covered(colour, ("nose_tip", 90 - height, 72, height))


def shaded(colour: str) -> Callable[[Portrait, float], Image.Image]:
    return lambda p, r: p.covered(colour, *((eye, 0, r, 0.7 * r) for eye in EYES))


EYES = ("left_eye", "right_eye")
NEAREST = Image.Resampling.NEAREST

DEFECTS: dict[str, tuple[Callable[[Portrait, float], Image.Image], list[float]]] = {
    "blur": (lambda p, r: p.image.filter(ImageFilter.GaussianBlur(r)), [1.5, 2.5, 3.5, 5, 8]),
    "shake across": (lambda p, n: shaken(p, n, 1), [7, 11, 17, 31]),
    "shake down": (lambda p, n: shaken(p, n, 0), [7, 11, 17, 31]),
    "dark": (lambda p, gain: image_of(gain * p.levels() + p.noise(3)), [0.4, 0.2, 0.12, 0.06]),
    "noise": (lambda p, deviation: image_of(p.levels() + p.noise(deviation)), [10, 20, 40, 70]),
    "small": (Portrait.shrunk, [2.5, 3.5, 4.5, 6, 9]),
    "pixelated": (lambda p, n: p.shrunk(n).resize(p.image.size, NEAREST), [4, 6, 8, 12]),
    "compressed": (lambda p, q: Image.open(io.BytesIO(jpeg(p.image, int(q)))), [15, 8, 5, 3]),
    "blue mask": (masked("#a0c8e6"), [35, 45, 55, 65]),
    "black mask": (masked("#181818"), [35, 55]),
    "beige mask": (masked("#c8a088"), [35, 55]),
    "sunglasses": (shaded("#101010"), [18, 24, 29, 36]),
    "drawn glasses": (in_glasses, [1, 2, 4]),
    "mirrored glasses": (shaded("#90a0b0"), [22, 32]),
    "cut below": (lambda p, n: cut(p, n, 1), [60, 40, 20, 5]),
    "cut aside": (lambda p, n: cut(p, n, 0), [70, 55, 42, 20]),
    "turned": (lambda p, degrees: p.image.rotate(degrees), [30, 90, 150, 180]),
    "overexposed": (lambda p, gain: image_of(gain * p.levels()), [1.2, 1.4, 1.8, 2.5]),
    "dim": (lambda p, gain: image_of(gain * p.levels()), [0.8, 0.6]),
    "haze": (
        lambda p, gain: image_of(gain * p.levels() + 200 * (1 - gain)),
        [0.75, 0.5, 0.25, 0.1],
    ),
    "side light": (lit_from_the_side, [0.75, 0.5, 0.25, 0.08]),
    "posterised": (lambda p, bits: ImageOps.posterize(p.image, int(bits)), [4, 3, 2]),
    "stripes": (striped, [0.1, 0.25, 0.5]),
    "hat": (lambda p, r: p.covered("#303848", ("left_eye", -85, 140, r)), [50, 65, 78]),
    "hand": (lambda p, r: p.covered("#b88870", ("left_eye", 40, r, 2 * r)), [20, 32]),
    "stretched": (
        lambda p, n: p.image.resize((round(450 * n), 450)),
        [0.6, 0.75, 0.85, 1.15, 1.33, 1.7],
    ),
    "negative": (lambda p, _: ImageOps.invert(p.image), [1]),
    "red light": (lambda p, g: image_of(p.levels() * np.array([1, g, g])), [0.6, 0.2]),
    "smoothed": (
        lambda p, n: image_of(ndimage.grey_closing(p.levels(), (int(n), int(n), 1))),
        [5, 9],
    ),
    "sharpened": (lambda p, n: p.image.filter(ImageFilter.UnsharpMask(4, int(n), 0)), [150, 500]),
}


def conditions() -> Iterator[tuple[str, float]]:
    return ((name, strength) for name, (_, strengths) in DEFECTS.items() for strength in strengths)


def spoilt(row: Mapping[str, str], name: str, strength: float) -> bytes:
    """The photo of a row of London's manifest, with that defect."""
    random = np.random.default_rng(list(row["path"].encode()))
    portrait = Portrait(Image.open(LONDON / row["path"]), row, random)
    return jpeg(DEFECTS[name][0](portrait, strength), 95)
