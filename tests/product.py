"""The built extension and command line, as tests and benchmarks reach them."""

import os
import sqlite3
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FACE_BUILD", ROOT / "build")).resolve()
EXTENSION = BUILD / "face.so"
CLI = BUILD / "sqlite-face"
# For the databases that many tests share, which a sanitized build would take minutes to make.
FIXTURE_CLI = Path(os.environ.get("FACE_FIXTURE_BUILD", BUILD)).resolve() / "sqlite-face"
DATA = Path(os.environ.get("FACE_TEST_DATA", ROOT.parent / "shared/data")).resolve()

# Nothing that a test starts goes online, or writes to the user's own cache.
os.environ.update(
    SQLITE_FACE_MODELS=str(DATA / "networks"),
    XDG_CACHE_HOME=str(BUILD / "cache"),
    HF_HUB_OFFLINE="1",
    ORT_DISABLE_TELEMETRY="1",
)


class Database(sqlite3.Connection):
    def rows(self, sql: str, *values: Any) -> list[tuple[Any, ...]]:
        return self.execute(sql, values).fetchall()

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: Any) -> Any:
        (only,) = self.column(sql, *values)
        return only


def connect(path: Path | str = ":memory:", *, load: bool = True, **options: Any) -> Database:
    """A connection in autocommit mode, with the extension loaded."""
    database = sqlite3.connect(path, isolation_level=None, factory=Database, **options)
    if load:
        database.enable_load_extension(True)
        database.load_extension(str(EXTENSION))
    return database


def cli(*arguments: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs sqlite-face and insists on its exit status."""
    command = [str(CLI), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, f"exit status {done.returncode}: {done.stdout}{done.stderr}"
    return done


def import_london(path: Path) -> None:
    cli("import", "manifest", path, DATA / "london/manifest.csv", executable=FIXTURE_CLI)
    cli("import", "protocol", path, DATA / "london/protocol.csv", executable=FIXTURE_CLI)
