"""The wheel of `./run package`, installed where there is only Python.

`.ci/run install` runs this file, with the wheel in FACE_WHEEL and that root file system in
FACE_BARE_ROOT. A run of the whole suite leaves it out.
"""

import bz2
import gzip
import http.server
import io
import lzma
import os
import re
import shutil
import ssl
import subprocess
import sys
import threading
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from tests.product import DATA, ROOT, cli

WHEEL = Path(os.environ["FACE_WHEEL"])
BARE_ROOT = Path(os.environ["FACE_BARE_ROOT"])
PIP_INSTALL = ["-m", "pip", "install", "--quiet", "--no-index", f"/mnt/{WHEEL.name}"]
ADA, ADA_TURNED, STRANGER = (f"/data/london/images/{n}.jpg" for n in ("001_03", "001_07", "002_07"))

# Gives the libraries that the process has once OpenVINO is open, which refuses what is no network.
USE_EXTENSION = """
import sqlite3, sqlite_face
db = sqlite3.connect(":memory:")
sqlite_face.load(db)
try:
    db.execute("SELECT face_config('unknown_networks', 1), face_network(randomblob(9))")
except sqlite3.OperationalError as error:
    assert "OpenVINO cannot run" in str(error), error
print(*{line.split()[-1] for line in open("/proc/self/maps") if ".so" in line})"""


def run_bare(home, *command, status=0, options=(), **variables):
    """Runs a command in the bare root, in the folder `home`, and gives all that it prints."""
    entries = [word for entry in BARE_ROOT.iterdir() for word in bound(entry, f"/{entry.name}")]
    done = subprocess.run(
        [
            *[shutil.which("bwrap"), "--unshare-all", "--die-with-parent", *entries],
            *["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", *bound("/sys", "/sys")],
            *[*bound(DATA, "/data"), *bound(WHEEL.parent, "/mnt")],
            *["--bind", home, "/home", "--chdir", "/home", *options, *command],
        ],
        env={"HOME": "/home", "PATH": "/venv/bin:/usr/bin", **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def bound(source, place):
    return ["--ro-bind-try", source, place]


@pytest.fixture(scope="session")
def venv(tmp_path_factory):
    """It is used under another path than it was made in."""
    home = tmp_path_factory.mktemp("venv")
    run_bare(home, "python3", "-m", "venv", "venv")
    run_bare(home, "venv/bin/python", *PIP_INSTALL)
    return home / "venv"


@pytest.fixture
def bare(venv, tmp_path, tmp_path_factory):
    def run(*command, options=(), **variables):
        cache = tmp_path_factory.getbasetemp() / "cache"
        cache.mkdir(exist_ok=True)
        options = [*bound(venv, "/venv"), "--bind", cache, "/cache", *options]
        variables = {"SQLITE_FACE_MODELS": "/data/networks", "XDG_CACHE_HOME": "/cache"} | variables
        return run_bare(tmp_path, *command, options=options, **variables)

    return run


def test_the_root_has_none_of_our_libraries():
    names = " ".join(file.name for file in BARE_ROOT.rglob("lib*.so*"))
    assert not re.findall("opencv|jpeg|png|tiff|tbb|curl|archive|matio|X11|nettle", names)


def test_the_demo_gives_what_the_plain_build_does(bare, tmp_path):
    demo = ["demo", "--people", "16"]
    assert "patch_whole" in bare("sqlite-face", *demo)
    cli("demo", tmp_path / "plain.db", *demo[1:])
    query = "SELECT pose, fold, hex(scores) FROM face_results"
    assert (
        bare("sqlite-face", "sql", "demo.db", query)
        == cli("sql", tmp_path / "plain.db", query).stdout
    )


def test_two_photos_are_verified(bare, data):
    assert "\nmatch " in bare("sqlite-face", "verify", ADA, ADA_TURNED)
    assert "\nno match " in bare("sqlite-face", "verify", ADA, STRANGER, status=1)


def test_python_reads_every_format_of_photo(bare, data, tmp_path):
    photos = shutil.copytree(data / "photos/same-face", tmp_path / "photos")
    with Image.open(photos / "rgb8.png") as photo:
        photo.save(photos / "palette.gif")
        for compression in ("jpeg", "lzma", "packbits", "tiff_adobe_deflate"):
            photo.save(photos / f"{compression}.tif", compression=compression)
    script = """
import pathlib, sqlite3, sqlite_face
db = sqlite3.connect(":memory:")
sqlite_face.init(db)
reference = pathlib.Path("photos/rgb8.png").read_bytes()
for photo in pathlib.Path("photos").iterdir():
    print(*db.execute("SELECT outcome FROM face_decide(?, ?)", [reference, photo.read_bytes()]))"""
    outcomes = bare("python", "-c", script).splitlines()
    assert outcomes == ["('match',)"] * len(list(photos.iterdir()))


def test_the_cascades_find_a_face(bare, data):
    query = f"SELECT x, y, landmarks FROM face_detect(readfile('{ADA}'))"
    found = bare("sqlite-face", "sql", ":memory:", f"SELECT face_init(); {query}")
    assert "left_eye" in found
    assert (
        found
        == cli("sql", ":memory:", f"SELECT face_init(); {query.replace('/data', str(data))}").stdout
    )


def test_heic_names_the_package_that_it_needs(bare, data):
    heic = "/data/photos/refuse/unsupported.heic"
    assert "install the package libheif1" in bare("sqlite-face", "verify", ADA, heic, status=2)


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("größe.csv", content)
    return packed.getvalue()


def npz(_):
    packed = io.BytesIO()
    np.savez_compressed(packed, vectors=np.eye(2), names=["ada/1", "bob/1"])
    return packed.getvalue()


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zip": zipped, "npz": npz}


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_vectors_are_read(bare, tmp_path, suffix):
    (tmp_path / f"v.{suffix}").write_bytes(PACKERS[suffix](b"name,f0,f1\nada/1,1,0\nbob/1,0,1\n"))
    bare("sqlite-face", "import", "vectors", "v.db", f"v.{suffix}")
    names = bare("sqlite-face", "sql", "v.db", "SELECT group_concat(name) FROM face_images")
    assert "ada/1,bob/1" in names


def test_matlab_files_are_read(bare, tmp_path):
    (tmp_path / "pie").mkdir()
    crops = np.random.default_rng(0).integers(0, 256, (4, 32 * 32)).astype(float)
    savemat(tmp_path / "pie/Pose27_32x32.mat", {"fea": crops, "gnd": [[1], [1], [2], [2]]})
    assert "version information" not in bare("sqlite-face", "import", "pie", "pie.db", "pie")
    count = "SELECT count(*) || ' images' FROM face_images"
    assert "4 images" in bare("sqlite-face", "sql", "pie.db", count)


@pytest.fixture
def mirror(data, tmp_path):
    """The address of the networks on a loopback HTTPS server, which certs/ vouches for."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certs/own.pem"
    certificate.parent.mkdir()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=own -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True)
    subprocess.run(["openssl", "rehash", certificate.parent], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=data / "networks")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_init_trusts_the_hosts_certificates_and_no_others(bare, mirror, tmp_path):
    def init(folder, *options, **more):
        variables = {"SQLITE_FACE_MIRROR": mirror, "SQLITE_FACE_MODELS": folder, **more}
        return bare("sqlite-face", "init", options=["--share-net", *options], **variables)

    assert "SSL certificate problem" in init("refused", status=2)
    init("by-folder", *bound(tmp_path / "certs", "/etc/ssl/certs"))
    init("by-variable", SSL_CERT_FILE="certs/own.pem")
    assert len(list(tmp_path.glob("by-*/face*"))) == 6


def test_the_extension_brings_no_sqlite_and_needs_only_runtimes(bare):
    def outside_wheel(script):
        paths = bare("python", "-c", script).split()
        return {Path(path).name.split(".")[0] for path in paths if "sqlite_face" not in path}

    assert bare("python", "-c", USE_EXTENSION).count("libsqlite3") == 1
    added = outside_wheel(USE_EXTENSION) - outside_wheel(
        f"import sqlite3\n{USE_EXTENSION.splitlines()[-1]}"
    )
    assert added <= {"libdl", "libgcc_s", "libpthread", "librt", "libstdc++"}


@pytest.mark.parametrize(
    ("options", "folder", "variables"),
    [
        (["--user", "--break-system-packages"], ".local", {"PYTHONUSERBASE": "moved"}),
        (["--target", "target"], "target", {"PYTHONPATH": "moved"}),
    ],
    ids=["user", "target"],
)
def test_other_ways_to_install_work_after_a_move(venv, tmp_path, options, folder, variables):
    (pip,) = venv.glob("lib/*/site-packages/pip")
    shutil.copytree(pip, tmp_path / "tools/pip")
    run_bare(tmp_path, "python3", *PIP_INSTALL, *options, PYTHONPATH="tools")
    (tmp_path / folder).rename(tmp_path / "moved")
    (tmp_path / "link").symlink_to("moved/bin/sqlite-face")
    assert "42" in run_bare(tmp_path, "./link", "sql", ":memory:", "SELECT face_init(), 6 * 7")
    assert "/moved/" in run_bare(tmp_path, "python3", "-c", USE_EXTENSION, **variables)


def test_the_launcher_says_when_its_package_is_gone(venv, tmp_path):
    shutil.copy(venv / "bin/sqlite-face", tmp_path)
    assert "install it again" in run_bare(tmp_path, "./sqlite-face", "--version", status=2)


@pytest.mark.parametrize("ours_first", [True, False])
def test_other_packages_libraries_do_not_clash(venv, data, ours_first):
    ours = f"""
import sqlite3, sqlite_face
db = sqlite3.connect(":memory:")
sqlite_face.init(db)
photos = [open(f"{data}/photos/same-face/{{n}}", "rb").read() for n in ("lzw.tif", "exif-6.jpg")]
assert db.execute("SELECT outcome FROM face_decide(?, ?)", photos).fetchone() == ("match",)"""
    theirs = f"""
import cv2, numpy, onnxruntime
image = cv2.resize(cv2.imread("{data}/photos/same-face/lzw.tif"), (640, 640))
session = onnxruntime.InferenceSession("{data}/networks/face_detection_yunet_2023mar.onnx")
assert numpy.isfinite(session.run(None, {{"input": cv2.dnn.blobFromImage(image)}})[0]).all()"""
    (site,) = venv.glob("lib/*/site-packages")
    script = f"import sys; sys.path.append('{site}')" + 2 * (
        ours + theirs if ours_first else theirs + ours
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_library_has_its_notice():
    with zipfile.ZipFile(WHEEL) as wheel:
        files = {Path(name).name: name for name in wheel.namelist()}
        notice = wheel.read(files["NOTICE.txt"]).decode()
    libraries = [name for name in files if ".so." in name and "openvino" not in name]
    assert len(libraries) > 20
    for library in libraries:
        (row,) = [line for line in notice.splitlines() if line.startswith(f"{library} ")]
        assert f"{row.split()[-2]}.txt" in files
    assert {"haar-cascades.txt", "LGPL-2.1", "LGPL-3", "GPL-3", "Apache-2.0"} <= set(files)


def test_packaging_refuses_a_library_that_is_not_vetted(tmp_path):
    (tmp_path / "libjbig-0123abcd.so.0").write_bytes(b"\x7fELF")
    command = [sys.executable, ROOT / "extension/package/notices.py", tmp_path, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert "nobody has vetted the licence of libjbig-0123abcd.so.0" in done.stderr
