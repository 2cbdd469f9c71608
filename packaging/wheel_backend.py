"""The PEP 517 backend. It needs no other Python package, so pip needs no index.

CMake does the building, and reads CC, CFLAGS, CMAKE_BUILD_TYPE and the like from the environment.
CMAKE_ARGS adds options, such as "-DSCENEDB_SQL=OFF".

As a program it packs what is already built: wheel_backend.py BUILD PLATFORM LICENCES DESTINATION
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = [
    "bindings/cpp",
    "bindings/python",
    "db",
    "docs",
    "packaging",
    "query",
    "shell",
    "storage",
]
TOP_FILES = ["CMakeLists.txt", "LICENSE", "pyproject.toml"]
DEBIAN_PACKAGES = (
    "gcc libc6-dev make cmake re2c python3-dev liblmdb-dev libxxhash-dev libsqlite3-dev "
    "libyajl-dev libyaml-dev libedit-dev libutf8proc-dev libzstd-dev libsodium-dev libcivetweb-dev"
)


def _version() -> str:
    match = re.search(r"project\(scenedb VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert match
    return match[1]


def _metadata() -> bytes:
    return (
        "Metadata-Version: 2.1\n"
        "Name: scenedb\n"
        f"Version: {_version()}\n"
        "Summary: An embedded scene database\n"
        "License: MIT\n"
        "Classifier: Typing :: Typed\n"
        "Requires-Python: >=3.9\n"
        "Provides-Extra: numpy\n"
        'Requires-Dist: numpy; extra == "numpy"\n'
        "Description-Content-Type: text/markdown\n\n"
    ).encode() + (ROOT / "docs/python.md").read_bytes()


def _missing(reason: str) -> SystemExit:
    return SystemExit(
        f"scenedb cannot be built: {reason}.\n"
        "On Debian or Ubuntu, this installs all that the build needs:\n"
        f"    sudo apt-get install {DEBIAN_PACKAGES}"
    )


def _compile(folder: Path) -> None:
    if not shutil.which("cmake"):
        raise _missing("cmake is not on PATH")
    build_type = os.environ.get("CMAKE_BUILD_TYPE", "Release")
    configure = [
        *("cmake", "-S", str(ROOT), "-B", str(folder)),
        *(["-GNinja"] if shutil.which("ninja") and os.name != "nt" else []),
        f"-DCMAKE_BUILD_TYPE={build_type}",
        f"-DPython3_EXECUTABLE={sys.executable}",
        *("-DSCENEDB_PYTHON=ON", "-DSCENEDB_TESTS=OFF", "-DSCENEDB_INSTALL=OFF"),
        *shlex.split(os.environ.get("CMAKE_ARGS", "")),
    ]
    if subprocess.run(configure).returncode:
        raise _missing("CMake names the cause above")
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    build = ["cmake", "--build", str(folder), "--config", build_type, "--parallel", jobs]
    if subprocess.run(build).returncode:
        raise SystemExit("scenedb did not compile: the compiler's messages are above.")


def _record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def _pack(build: Path, platform: str, licences: Iterable[Path], wheel_directory: str) -> str:
    stem = f"scenedb-{_version()}"
    tag = "cp39-abi3-" + re.sub(r"[-.]", "_", platform)
    package = sorted(path for path in (build / "python/scenedb").iterdir() if path.is_file())
    files = {f"scenedb/{path.name}": path.read_bytes() for path in package}
    for program in (build / "scenedb", build / "scenedb.exe"):
        if program.is_file():
            files[f"{stem}.data/scripts/{program.name}"] = program.read_bytes()
    if (build / "scenedb").is_file():
        manual = (ROOT / "shell/scenedb.1").read_bytes()
        files[f"{stem}.data/data/share/man/man1/scenedb.1"] = manual

    info = f"{stem}.dist-info"
    files.update({f"{info}/licenses/{path.name}": path.read_bytes() for path in licences})
    files[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{info}/METADATA"] = _metadata()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: scenedb\nRoot-Is-Purelib: false\nTag: {tag}\n"
    ).encode()
    record = "".join(_record_line(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = f"{stem}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory) / wheel, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            executable = "/scripts/" in name or name.endswith(".so")
            entry.external_attr = (0o100755 if executable else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory(prefix="scenedb-") as build:
        _compile(Path(build))
        return _pack(Path(build), sysconfig.get_platform(), (), wheel_directory)


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    info = Path(metadata_directory) / f"scenedb-{_version()}.dist-info"
    info.mkdir()
    (info / "METADATA").write_bytes(_metadata())
    return info.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    stem = f"scenedb-{_version()}"

    def without_caches(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        return None if "__pycache__" in entry.name else entry

    with tarfile.open(Path(sdist_directory) / f"{stem}.tar.gz", "w:gz") as archive:
        for name in SOURCES + TOP_FILES:
            archive.add(ROOT / name, f"{stem}/{name}", filter=without_caches)
        metadata = _metadata()
        entry = tarfile.TarInfo(f"{stem}/PKG-INFO")
        entry.size = len(metadata)
        archive.addfile(entry, io.BytesIO(metadata))
    return f"{stem}.tar.gz"


if __name__ == "__main__":
    built, platform, licences, destination = sys.argv[1:]
    print(_pack(Path(built), platform, sorted(Path(licences).iterdir()), destination))
