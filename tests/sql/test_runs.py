"""What the command line's split, evaluate and report do, from SQL."""

import json
import sqlite3

import pytest

from tests.product import cli

QUICK = '{"tune": false, "calibrate": false}'


def test_face_split_gives_the_command_lines_protocol(small, small_path):
    cli("split", small_path, "mine", "--folds", 3, "--dev", "--seed", 4)
    stored = "SELECT fold, split, role, image_id FROM face_protocol_images WHERE protocol = 'mine'"
    rows = small.rows("""SELECT * FROM face_split('{"folds": 3, "dev": true, "seed": 4}')""")
    assert sorted(rows) == sorted(small.rows(stored))
    assert len(rows) == 3 * 160


def test_a_run_says_how_it_was_got(small):
    trials = small.value("SELECT face_run('mine', 'demo', 'joint', ?)", QUICK)
    assert trials == small.value("SELECT count(*) FROM face_scores WHERE run = 'mine'") == 2 * 576
    ((protocol, method, options, version, trained_on, *shared),) = small.rows("""
        SELECT protocol, method, options, version, trained_on, shared_subjects, shared_photos
        FROM face_runs WHERE name = 'mine'""")
    assert (protocol, method, version) == ("demo", "joint", small.value("SELECT face_version()"))
    assert json.loads(options)["g2"]["beta"] == 1
    assert json.loads(trained_on)["g1"] == {"subjects": 8, "images": 80}
    assert shared == [0, 0]


def test_a_closed_set_run_records_its_overlap(small):
    small.rows("UPDATE face_protocols SET closed_set = 1")
    with pytest.raises(sqlite3.OperationalError, match="may not be trained on its probes"):
        small.rows("SELECT face_run('seen', 'demo', '', NULL, 'demo')")
    small.rows("INSERT INTO face_protocol_overlaps SELECT id, 'demo' FROM face_images")
    small.rows("SELECT face_run('seen', 'demo', '', NULL, 'demo')")
    row = "SELECT model, method, shared_subjects, shared_photos FROM face_runs WHERE name = 'seen'"
    assert small.rows(row) == [("demo", "patch_whole", 8, 80)]


def test_running_again_replaces_the_trials_and_a_failure_keeps_them(small):
    small.rows("ALTER TABLE face_runs ADD COLUMN note")
    small.rows("UPDATE face_runs SET note = 'mine'")
    before = small.rows("SELECT * FROM face_scores")
    with pytest.raises(sqlite3.OperationalError, match="unknown option"):
        small.rows("""SELECT face_run('demo/patch_whole', 'demo', 'joint', '{"no": 1}')""")
    assert small.rows("SELECT * FROM face_scores") == before
    small.rows("SELECT face_run('demo/patch_whole', 'demo', 'joint', ?)", QUICK)
    assert small.value("SELECT count(*) FROM face_scores") == len(before)
    assert small.rows("SELECT method, note FROM face_runs") == [("joint", "mine")]


def test_a_run_and_its_trials_stay_together(small):
    small.rows("UPDATE face_runs SET name = 'a'")
    assert small.column("SELECT DISTINCT run FROM face_scores") == ["a"]
    small.rows("UPDATE face_scores SET run = 'b'")
    assert small.rows("SELECT name, method FROM face_runs") == [("b", "patch_whole")]
    small.rows("DELETE FROM face_scores")
    assert small.rows("SELECT * FROM face_runs") == []


def test_the_overlap_guard_follows_a_rename_without_the_photos(small):
    small.executescript("""
        DELETE FROM face_protocol_images WHERE fold = 'g2' OR role = 'world';
        UPDATE face_subjects SET name = 'now' WHERE name = 'synthetic/002';
        DELETE FROM face_images WHERE subject = 'now';
        UPDATE face_images SET subject = 'now' WHERE id = 3""")
    with pytest.raises(sqlite3.OperationalError, match="subject 'now' is in both"):
        small.rows("SELECT * FROM face_evaluate('demo', '', NULL, 'demo')")


@pytest.mark.parametrize(
    "table", ["summary", "comparison", "identification", "demographics", "inequity"]
)
def test_the_reports_tables_are_functions(small, small_path, table):
    small.rows("SELECT face_run('joint', 'demo', 'joint', ?)", QUICK)
    small.rows("UPDATE face_subjects SET attributes = json_object('half', name > 'synthetic/008')")
    printed = json.loads(cli("report", small_path, "--table", table, "--json").stdout)
    rows = small.execute(f"SELECT * FROM face_report_{table}")
    names = [column[0] for column in rows.description]
    assert printed
    assert [dict(zip(names, row, strict=True)) for row in rows] == printed


def test_evaluate_prints_the_reports_figures(small, small_path):
    small.rows("DELETE FROM face_images WHERE subject IN ('synthetic/001', 'synthetic/003')")
    printed = json.loads(
        cli("evaluate", small_path, "demo", "joint", "--options", QUICK, "--json").stdout
    )
    expected = small.rows("""
        SELECT pose, eer_percent, rank1_percent FROM face_report_summary('{"runs": "demo/joint"}')
        JOIN face_report_identification('{"runs": "demo/joint"}') USING (pose)""")
    assert [(row["pose"], row["eer_percent"], row["rank1_percent"]) for row in printed] == expected
