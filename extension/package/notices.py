"""Adds the notices of third-party code to an unpacked wheel, and refuses code that is not vetted.

usage: notices.py UNPACKED_WHEEL REBUILT_LIBRARIES
"""

import platform
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

VETTED = tomllib.loads(Path(__file__).with_name("vetted.toml").read_text())
OURS = {"face", "libface_core", "sqlite-face"}
# Intel's wheel, which is pinned by its hash, comes with notices of its own.
OPENVINO = re.compile(r"libopenvino(_c|_\w+_cpu_plugin|_ir_frontend|_onnx_frontend)?")
COMMON_LICENCES = Path("/usr/share/common-licenses")

PREFACE = """\
sqlite-face is under the MIT licence. This wheel also holds the code below, each part under its own.
SOURCE.txt in this folder has each source package's notices, and common/ the licences that they
cite. Those notices cover whole source packages, and so also files that are not in this wheel.

Parts of GCC's C++ library are compiled in, under the GCC Runtime Library Exception.
OpenVINO is under Apache-2.0: see sqlite_face/openvino/licences. OpenCV's Haar cascades are under
the terms in haar-cascades.txt. This software is based in part on the work of the Independent JPEG
Group.

Libraries under the LGPL are unmodified, apart from the names by which they are loaded. Each is a
file of its own in sqlite_face.libs, which you may replace with your own build.

The parts below came from {system}.
There, `apt-get source SOURCE=VERSION` fetches a part's source code. Old versions are kept at
https://snapshot.debian.org/package/SOURCE/VERSION/ for Debian, and for Ubuntu at
https://launchpad.net/ubuntu/+source/SOURCE/VERSION.

"""


@dataclass
class Source:
    name: str
    version: str
    copyright: Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def installed_source(package: str) -> Source:
    fields = "--showformat=${source:Package} ${source:Version}\n"
    name, version = output_of("dpkg-query", "--show", fields, package).split()[:2]
    return Source(name, version, Path("/usr/share/doc", package, "copyright"))


def library_name(file_name: str) -> str:
    return re.sub(r"(-[0-9a-f]{8})?\.so.*", "", file_name)


def library_source(file_name: str, rebuilt: Path) -> Source:
    name = library_name(file_name)
    debian = rebuilt / f"{name}.source/debian"
    if debian.is_dir():
        source, version = (debian / "changelog").read_text().split()[:2]
        return Source(source, version.strip("()"), debian / "copyright")
    original = name + file_name[file_name.index(".so") :]
    return installed_source(output_of("dpkg-query", "--search", f"*/{original}").split(":")[0])


def is_binary(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(4) == b"\x7fELF"


def third_party_libraries(wheel: Path) -> list[str]:
    names = {file.name for file in wheel.rglob("*") if file.is_file() and is_binary(file)}
    return sorted(
        name
        for name in names
        if library_name(name) not in OURS and not OPENVINO.fullmatch(library_name(name))
    )


def write_notices(folder: Path, parts: list[tuple[str, str, Source]]) -> None:
    (folder / "common").mkdir(parents=True)
    rows = [("PART", "LICENCE", "SOURCE", "VERSION")]
    for part, licence, source in parts:
        rows.append((part, licence, source.name, source.version))
        shutil.copy(source.copyright, folder / f"{source.name}.txt")
        cited = source.copyright.read_text(errors="replace")
        for text in COMMON_LICENCES.iterdir():
            # The LGPL 3 is written as an addition to the GPL 3.
            is_needed = text.name == "GPL-3" and licence.startswith("LGPL-3")
            if is_needed or f"common-licenses/{text.name}" in cited or text.name in licence:
                shutil.copy(text, folder / "common")
    table = "".join("{:40}{:32}{:24}{}\n".format(*row) for row in rows)
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    (folder / "NOTICE.txt").write_text(PREFACE.format(system=system) + table)


def main(wheel: Path, rebuilt: Path) -> None:
    libraries = third_party_libraries(wheel)
    if unvetted := [file for file in libraries if library_name(file) not in VETTED["shared"]]:
        sys.exit(f"nobody has vetted the licence of {', '.join(unvetted)}: see vetted.toml")
    parts = [
        (file, VETTED["shared"][library_name(file)], library_source(file, rebuilt))
        for file in libraries
    ]
    parts += [
        ("(compiled in)", licence, installed_source(package))
        for package, licence in VETTED["compiled"].items()
    ]
    write_notices(next(wheel.glob("*.dist-info")) / "licenses", parts)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
