"""Unpacks the parts of OpenVINO that sqlite-face runs on into the folder named by the argument.

They come from Intel's own wheel, which pip fetches and checks against its hash.
"""

from __future__ import annotations

import platform
import subprocess
import sys
import tempfile
import zipfile
from fnmatch import fnmatch
from pathlib import Path

VERSION = "2026.5.1"
ABI = "2651"
WHEELS = {
    "x86_64": (
        "manylinux_2_28_x86_64",
        "edbdf0c106b3bd6c303efb890994cb3c9e5d603c0b694aa4b5e18f7205ac99e6",
    ),
    "aarch64": (
        "manylinux_2_35_aarch64",
        "089ae7a6e2a0b934056e2ac89f447b667e07a328e9ba72a7671425794bbc9b4e",
    ),
}
LIBRARIES = (".so.*", "_c.so.*", "_*_cpu_plugin.so", "_onnx_frontend.so.*", "_ir_frontend.so.*")

# The loader takes libraries of one name for one library. With a name of its own, ours never stands
# in for the copy that a host's `import openvino` brings, whose plugins lie beside that copy.
CORE, OWN_CORE = f"libopenvino.so.{ABI}", "libopenvino.so.face"


def download(folder: Path) -> Path:
    if platform.machine() not in WHEELS:
        sys.exit(f"OpenVINO is published for {' and '.join(WHEELS)}, not {platform.machine()}")
    tag, checksum = WHEELS[platform.machine()]
    requirement = folder / "requirement.txt"
    requirement.write_text(f"openvino=={VERSION} --hash=sha256:{checksum}\n")
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    wheel = ["--python-version=3.11", f"--platform={tag}", f"--requirement={requirement}"]
    subprocess.run([*pip, *wheel, f"--dest={folder}"], check=True)
    return next(folder.glob("*.whl"))


def place_of(member: str) -> str | None:
    """Where a file of the wheel goes, if it is wanted."""
    name = Path(member).name
    if any(fnmatch(member, f"openvino/libs/libopenvino{rest}") for rest in LIBRARIES):
        return name.replace(CORE, OWN_CORE).replace(f"_c.so.{ABI}", "_c.so")
    if member == "openvino/libs/libtbb.so.12":
        return f"sanitizers/{name}"  # see .ci/sanitize.sh; the product uses the system's
    if fnmatch(member, "openvino/include/openvino/c/*.h"):
        return member.removeprefix("openvino/")
    return f"licences/{name}" if fnmatch(member, "*.dist-info/licenses/*[!/]") else None


def unpack(wheel: Path, folder: Path) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.namelist():
            if place := place_of(member):
                (folder / place).parent.mkdir(parents=True, exist_ok=True)
                content = archive.read(member).replace(CORE.encode(), OWN_CORE.encode())
                (folder / place).write_bytes(content)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        unpack(download(Path(scratch)), Path(sys.argv[1]))
