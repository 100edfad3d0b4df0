"""Input past a limit is refused before it takes memory: each case runs under a cap."""

import bz2
import resource
import struct
import zlib

import pytest

from tests.product import cli

CAP = 600 << 20  # room for the 256 MB that a bzip2 file may unpack to


def png_header(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(side))) + chunk(b"IEND")
    )


def capped(*arguments, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))

    return cli(*arguments, "--threads", 1, status=2, preexec_fn=cap, **options).stderr


@pytest.mark.memory
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (png_header(30_000), "30000 x 30000"),
        (b"P5 30000 30000 255\n", "30000 x 30000"),
        (bz2.compress(b"P5 9 9 255\n") + bz2.compress(bytes(1_000_000)) * 2000, "unpacks to more"),
    ],
    ids=["png", "pgm", "bzip2"],
)
def test_photos(tmp_path, content, cause):
    (tmp_path / "photo").write_bytes(content)
    assert cause in capped(
        "sql", ":memory:", "SELECT face_add('a', readfile('photo'))", cwd=tmp_path
    )


@pytest.mark.memory
def test_a_file_larger_than_a_blob(tmp_path):
    with (tmp_path / "huge.jpg").open("wb") as file:
        file.truncate(2 << 30)
    refusal = capped("enrol", "a.db", "g", "huge.jpg", "--subject", "a", cwd=tmp_path)
    assert "huge.jpg: larger than the limit" in refusal


@pytest.mark.memory
@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("face_train('joint', 1, printf('%.*c', 20000000, '['))", "nested over 32"),
        ("face_add_vector('a', randomblob(4 * 16385))", "1 to 16384"),
        ("* FROM face_search('g', 1, 1000001)", "from 1 to 1000000"),
    ],
)
def test_arguments(query, cause):
    assert cause in capped("sql", ":memory:", f"SELECT {query}")
