"""Fixtures for the SQL and command-line tests. Databases are built once and copied per test."""

import fcntl
import os
import shutil
from contextlib import closing

import pytest

from tests.product import DATA, FIXTURE_CLI, cli, connect, import_london


@pytest.fixture(scope="session")
def data():
    """The folder of real photographs and score files (docs/development.md)."""
    if not DATA.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no test data in {DATA}")
    return DATA


@pytest.fixture
def db():
    """An in-memory database with the face tables."""
    with closing(connect()) as database:
        database.rows("SELECT face_init()")
        yield database


@pytest.fixture(scope="session")
def built_once(tmp_path_factory, worker_id):
    """Gives the path of a database that `build(path)` makes for whichever worker asks first."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder if worker_id == "master" else folder.parent

    def path_of(name, build):
        with (folder / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / name).exists():
                build(folder / f"{name}.part")
                (folder / f"{name}.part").rename(folder / name)
        return folder / name

    return path_of


@pytest.fixture(scope="session")
def london_original(data, built_once):
    return built_once("london.db", import_london)


@pytest.fixture
def london_path(london_original, tmp_path):
    """London's photos, landmarks and protocol, with no model."""
    return shutil.copy(london_original, tmp_path / "london.db")


@pytest.fixture(scope="session")
def demo_original(built_once):
    return built_once("demo.db", lambda path: cli("demo", path, executable=FIXTURE_CLI))


@pytest.fixture
def demo_path(demo_original, tmp_path):
    """The demo's synthetic heads: protocol 'demo', one run, and a default patch_whole model."""
    return shutil.copy(demo_original, tmp_path / "demo.db")


@pytest.fixture
def demo(demo_path):
    with closing(connect(demo_path)) as database:
        yield database


@pytest.fixture(scope="session")
def small_original(built_once):
    return built_once(
        "small.db", lambda path: cli("demo", path, "--people", 16, executable=FIXTURE_CLI)
    )


@pytest.fixture
def small_path(small_original, tmp_path):
    """The demo with 16 heads. Head n has ids 10n-9 to 10n: two at yaw 0, -30, 30, -60, 60."""
    return shutil.copy(small_original, tmp_path / "small.db")


@pytest.fixture
def small(small_path):
    with closing(connect(small_path)) as database:
        yield database
