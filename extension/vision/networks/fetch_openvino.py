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

VERSION = "2026.5.0"
ABI = "2650"
WHEELS = {
    "x86_64": (
        "manylinux_2_28_x86_64",
        "8cd1463a43b83c481f22dbdb661da9d8e8d8a59435a0f37ce2e877c624671778",
    ),
    "aarch64": (
        "manylinux_2_35_aarch64",
        "f3540dd4909b6eabc2386b0ff6d1cc0d959f04ceab209ff7937bff057e373a87",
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
