"""Loads the sqlite-face extension into a connection. Everything else is SQL."""

import sqlite3
import subprocess
from pathlib import Path

__all__ = ["init", "load", "loadable_path"]


def loadable_path() -> str:
    """The path of face.so, for programs that load extensions themselves."""
    return str(Path(__file__).with_name("face.so"))


def load(connection: sqlite3.Connection) -> None:
    """Adds the face functions to `connection`, and leaves it unable to load further extensions."""
    if not hasattr(connection, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            "this Python's sqlite3 module was built without extension loading; "
            "use the Python of Debian, Ubuntu or conda-forge"
        )
    connection.enable_load_extension(True)
    try:
        connection.load_extension(loadable_path())
    finally:
        # While it is on, any SQL may call load_extension() and so run native code.
        connection.enable_load_extension(False)


def init(connection: sqlite3.Connection) -> None:
    """Does load(), and stores the default networks in the database, fetching them if need be."""
    load(connection)
    program = Path(__file__).with_name("sqlite-face")
    done = subprocess.run([program, "init"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise sqlite3.OperationalError(done.stderr.strip())
    connection.execute("SELECT face_store_defaults()").fetchall()
