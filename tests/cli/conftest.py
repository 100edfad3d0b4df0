"""Fixtures for the importers' tests."""

import pytest


@pytest.fixture
def path(tmp_path):
    """A database that does not exist yet."""
    return tmp_path / "faces.db"


@pytest.fixture
def root(tmp_path):
    """Likewise, a folder for photos."""
    return tmp_path / "photos"
