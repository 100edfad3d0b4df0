"""Opening and querying a stranger's file cannot make the extension write or change a setting."""

import sqlite3

import pytest

from tests.product import cli, connect

WRITERS = [
    "face_init()",
    "face_add_vector('x', '[1]')",
    "face_add('x', x'00')",
    """face_forget('synthetic/001', '{"models": "drop"}')""",
    "face_index('demo')",
    "face_redetect(1)",
    "face_store_defaults()",
    "face_add_all(x'00')",
    "face_assign()",
    "face_merge('a', 'b')",
    "face_run('r', 'demo', 'joint')",
    "face_config('unknown_networks', 1)",
]
TRAPS = {
    "view": ("CREATE VIEW trap AS SELECT {}", "SELECT * FROM trap"),
    "trigger": (
        "CREATE TABLE trap (x); CREATE TRIGGER t AFTER INSERT ON trap BEGIN SELECT {}; END",
        "INSERT INTO trap VALUES (1)",
    ),
    "default": ("CREATE TABLE trap (x DEFAULT ({}))", "INSERT INTO trap DEFAULT VALUES"),
    "check": (
        "CREATE TABLE trap (x CHECK ({} IS NOT x)); INSERT INTO trap VALUES (1)",
        "PRAGMA integrity_check(trap); INSERT INTO trap VALUES (2)",
    ),
}


@pytest.mark.parametrize("trap", TRAPS)
@pytest.mark.parametrize("call", WRITERS)
def test_stored_sql_cannot_call_a_writer(tmp_path, trap, call):
    path = tmp_path / "stranger.db"
    setup, use = TRAPS[trap]
    stranger = connect(path, load=False)
    stranger.create_function(call.partition("(")[0], -1, lambda *_: 0)
    stranger.executescript(setup.format(call))
    before = path.read_bytes()

    db = connect(path)
    db.rows("PRAGMA trusted_schema = ON")
    with pytest.raises(sqlite3.DatabaseError, match="unsafe use of face_"):
        db.executescript(use)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "call",
    ['"FACE_forget"/**/(1)', "[face_forget] (1)", "`face_forget`--\n(1)", "face_forget \ufeff(1)"],
)
@pytest.mark.parametrize("schema", ["main", "other"])
def test_nor_a_check_however_it_is_spelt_or_wherever(small, small_path, tmp_path, schema, call):
    small.rows("SELECT face_add_vector('1', '[1]')")
    small.rows("ATTACH ? AS other", str(tmp_path / "other.db"))
    stranger = connect(small_path if schema == "main" else tmp_path / "other.db", load=False)
    stranger.create_function("face_forget", 1, lambda _: 0)
    stranger.rows(f"CREATE TABLE trap (x CHECK ({call} IS NOT x))")
    with pytest.raises(sqlite3.DatabaseError, match=r"unsafe use of (face|FACE)_forget"):
        small.rows("INSERT INTO trap VALUES (2)")
    assert stranger.value("SELECT count(*) FROM trap") == 0
    plain = connect(small_path, load=False)  # newer hosts refuse the whole schema to the extension
    assert plain.value("SELECT count(*) FROM face_images WHERE subject = '1'") == 1


def test_a_column_that_is_named_like_a_writer_is_no_trap(small):
    small.rows("CREATE TABLE mine (face_index INTEGER CHECK (face_index >= 0))")
    small.rows("INSERT INTO mine SELECT face_index('demo')")
    assert small.value("SELECT face_index FROM mine") > 0


@pytest.mark.parametrize("call", ["face_search('demo', 1, 1)", "face_identify('demo', 1)"])
def test_nor_search_which_may_save_templates(small, call):
    small.rows(f"CREATE VIEW trap AS SELECT * FROM {call}")
    with pytest.raises(sqlite3.OperationalError, match="unsafe use"):
        small.rows("SELECT * FROM trap")


def test_nor_the_command_lines_file_functions(small, small_path):
    small.rows("CREATE VIEW trap AS SELECT readfile(?)".replace("?", f"'{__file__}'"))
    assert "unsafe use" in cli("sql", small_path, "SELECT * FROM trap", status=2).stderr


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM face_state",
        "UPDATE face_state SET token = x'00'",
        "DROP TABLE face_landmarks",
        "UPDATE face_files SET photo = substr(photo, 1, 99)",
        "DROP TRIGGER face_models_replace; UPDATE face_models SET model = substr(model, 1, 999)",
    ],
)
def test_damaged_tables_give_errors(small_path, damage):
    connect(small_path, load=False).executescript(damage)
    for query in ("face_verify(1, 3)", "* FROM face_search('demo', 3, 5)", "face_crop(1)"):
        with pytest.raises(sqlite3.OperationalError, match=r"^face_\w+: "):
            connect(small_path).rows(f"SELECT {query}")


def test_nonsense_in_derived_tables_does_not_crash(small, small_path):
    small.executescript("""SELECT face_index('demo'); DELETE FROM face_search_blocks;
        UPDATE face_templates SET template = randomblob(length(template) - image_id % 4);
        INSERT INTO face_gallery_blocks VALUES ('demo', 9223372036854775807, 0), ('demo', -5, 0)""")
    assert len(connect(small_path).rows("SELECT * FROM face_search('demo', 3, 5)")) <= 5
