"""Photo files as cameras and editors write them give the pixels that a viewer shows."""

import io
import json
import os
import sqlite3
import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image

from tests.product import cli

EYES = {"left_eye": [55.5, 60], "right_eye": [88, 60], "nose_tip": [72, 80]}


@pytest.fixture
def grey(small):
    """A synthetic head, 143 pixels wide so that rows need padding."""
    photo = small.value("SELECT photo FROM face_photos WHERE image_id = 1")
    return np.asarray(Image.open(io.BytesIO(photo)).convert("L"))[:, :143]


@pytest.fixture
def seen(small):
    """The crop that a model takes from a photo."""

    def crop(photo):
        options = json.dumps({"landmarks": EYES, "pose": "front"})
        image = small.value("SELECT face_add('a', ?, ?)", photo, options)
        return np.asarray(Image.open(io.BytesIO(small.value("SELECT face_crop(?)", image))), float)

    return crop


def saved(pixels, kind="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def png(pixels, *, interlaced=False, extra=()):
    """Grey, of the array's depth."""
    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
    passes = [*passes, (1, 0, 2, 1)] if interlaced else [(0, 0, 1, 1)]
    stored = pixels.astype(pixels.dtype.newbyteorder(">"))
    rows = [b"\0" + row.tobytes() for y, x, dy, dx in passes for row in stored[y::dy, x::dx]]
    header = struct.pack(">IIBBBBB", *pixels.shape[::-1], 8 * pixels.itemsize, 0, 0, 0, interlaced)
    chunks = [b"IHDR" + header, *extra, b"IDAT" + zlib.compress(b"".join(rows)), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def bmp(grey, bits, rows, *, compression=0, header=40, spare=0):
    height, width = grey.shape
    if header == 12:
        info = struct.pack("<IHHHH", 12, width, height, 1, bits)
    else:
        info = struct.pack("<IiiHHI", header, width, height, 1, bits, compression)
    colours = 2**bits if bits <= 8 else spare
    palette = b"".join(
        bytes([i * 255 // (colours - 1)] * (3 if header == 12 else 4)) for i in range(colours)
    )
    start = info.ljust(header, b"\0")[:header] + palette
    return b"BM" + struct.pack("<III", 0, 0, 14 + len(start)) + start + rows


def padded(pixels):
    rows = [row.tobytes() for row in pixels[::-1]]
    return b"".join(row + bytes(-len(row) % 4) for row in rows)


def runs(indexes, bits):
    """Each row starts with five pixels as they are, and goes on in runs of one."""
    rows = []
    for row in indexes[::-1].tolist():
        start = row[:5] if bits == 8 else [row[0] * 16 + row[1], row[2] * 16 + row[3], row[4] * 16]
        rest = [byte for index in row[5:] for byte in (1, index << 8 - bits)]
        rows.append(bytes([0, 5, *start, 0, *rest, 0, 0]))
    return b"".join(rows)[:-1] + b"\1"


def deep(grey, bits):
    return np.round(grey / 255 * (2**bits - 1)).astype(np.uint16)


def colour(grey):
    return np.dstack([grey] * 3)


EXACT = {
    "gif": lambda grey: saved(grey, "GIF", interlace=False),
    "interlaced gif": lambda grey: saved(grey, "GIF", interlace=True),
    "animated gif": lambda grey: saved(
        grey, "GIF", save_all=True, append_images=[Image.fromarray(255 - grey)]
    ),
    "run-length bmp": lambda grey: bmp(grey, 8, runs(grey, 8), compression=1),
    "os/2 bmp": lambda grey: bmp(grey, 8, padded(grey), header=12),
    "os/2 2 bmp": lambda grey: bmp(grey, 8, padded(grey), header=64),
    "short os/2 2 bmp": lambda grey: bmp(grey, 24, padded(colour(grey)), header=16),
    "bmp with a spare palette": lambda grey: bmp(grey, 24, padded(colour(grey)), spare=256),
    "bmp with a spare byte": lambda grey: bmp(grey, 32, padded(np.dstack([grey] * 4))),
    "interlaced 16-bit png": lambda grey: png(deep(grey, 16), interlaced=True),
    "png with gamma": lambda grey: png(grey, extra=[b"gAMA" + struct.pack(">I", 100_000)]),
    "10 bits in a png": lambda grey: png(deep(grey, 10)),
    "12 bits in a tiff": lambda grey: saved(deep(grey, 12), "TIFF"),
    "14 bits in a pgm": lambda grey: b"P5 143 144 65535 " + deep(grey, 14).astype(">u2").tobytes(),
}


@pytest.mark.parametrize("kind", EXACT)
def test_the_same_pixels(seen, grey, kind):
    np.testing.assert_array_equal(seen(EXACT[kind](grey)), seen(saved(grey)))


def test_runs_of_four_bits(seen, grey):
    photo = bmp(grey, 4, runs(grey // 17, 4), compression=2)
    np.testing.assert_array_equal(seen(photo), seen(saved(grey // 17 * 17)))


@pytest.fixture
def heic(grey, tmp_path):
    (tmp_path / "a.png").write_bytes(saved(colour(grey[:, :142])))
    command = ["heif-enc", "-q", "90", "-o", "a.heic", "a.png"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    return (tmp_path / "a.heic").read_bytes()


def test_heic_and_avif(seen, grey, heic):
    for photo in (heic, saved(colour(grey), "AVIF", quality=95)):
        assert np.abs(seen(photo) - seen(saved(grey))).mean() < 2


def test_without_libheif_only_its_photos_fail(heic, tmp_path):
    (tmp_path / "libheif.so.1").touch()
    options = {"cwd": tmp_path, "env": os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}}
    detect = "SELECT * FROM face_detect(readfile('a.{}'))"
    cli("sql", ":memory:", detect.format("png"), **options)
    error = cli("sql", ":memory:", detect.format("heic"), status=2, **options).stderr
    assert "install the package libheif1" in error


def test_an_avif_is_stood_upright(seen, grey):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = saved(np.rot90(colour(grey[:, :140])), "AVIF", quality=95, exif=exif)
    assert np.abs(seen(photo) - seen(saved(grey))).mean() < 2


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "TIFF", "GIF"])
def test_transparent_pixels_are_white(seen, grey, kind):
    grey = grey // 64 * 64  # so few shades that a palette holds them exactly
    alpha = np.full_like(grey, 255)
    alpha[70:] = 0
    photo = saved(np.dstack([colour(grey), alpha]), kind, lossless=True, exact=True)
    np.testing.assert_array_equal(seen(photo), seen(saved(np.where(alpha, grey, 255))))


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_needs_its_pixels_but_no_end_marker(seen, grey, progressive):
    photo = saved(grey, "JPEG", progressive=progressive)
    np.testing.assert_array_equal(seen(photo[:-2]), seen(photo))
    for end in (-12, photo.rindex(b"\xff\xda"), photo.rindex(b"\xff\xc4")):
        with pytest.raises(sqlite3.Error, match="cut short"):
            seen(photo[:end])


def test_a_cut_file_is_refused_in_silence(seen, grey, heic, capfd):
    for photo in (heic, saved(colour(grey), "AVIF"), *(make(grey) for make in EXACT.values())):
        with pytest.raises(sqlite3.Error, match=r"cut short|cannot be read"):
            seen(photo[: len(photo) * 2 // 5])
    assert capfd.readouterr() == ("", "")
