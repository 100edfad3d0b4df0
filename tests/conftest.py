"""Fixtures for the SQL and command-line tests. Databases are built once and copied per test."""

import os
import shutil
from contextlib import closing

import pytest

from tests.product import DATA, cli, connect, import_london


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
def london_original(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("london") / "london.db"
    import_london(path)
    return path


@pytest.fixture
def london_path(london_original, tmp_path):
    """London's photos, landmarks and protocol, with no model."""
    return shutil.copy(london_original, tmp_path / "london.db")


@pytest.fixture(scope="session")
def demo_original(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.db"
    cli("demo", path)
    return path


@pytest.fixture
def demo_path(demo_original, tmp_path):
    """The demo's synthetic heads: protocol 'demo', one run, and a default patch_whole model."""
    return shutil.copy(demo_original, tmp_path / "demo.db")


@pytest.fixture
def demo(demo_path):
    with closing(connect(demo_path)) as database:
        yield database


@pytest.fixture(scope="session")
def small_original(tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "small.db"
    cli("demo", path, "--people", 16)
    return path


@pytest.fixture
def small_path(small_original, tmp_path):
    """The demo with 16 heads. Head n has ids 10n-9 to 10n: two at yaw 0, -30, 30, -60, 60."""
    return shutil.copy(small_original, tmp_path / "small.db")


@pytest.fixture
def small(small_path):
    with closing(connect(small_path)) as database:
        yield database
