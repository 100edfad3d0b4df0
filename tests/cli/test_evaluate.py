"""demo, train, evaluate and sql."""

import json
import os
import pty
import subprocess

import pytest

from tests.product import CLI, cli

QUICK = ("--options", '{"tune": false, "calibrate": false}')


def evaluate(path, *arguments):
    return json.loads(cli("evaluate", path, *arguments, "--json").stdout)


def test_the_demo_says_it_is_synthetic_and_its_suggestions_run(small_path):
    printed = cli("demo", small_path, "--people", 16).stdout
    assert "synthetic" in printed.splitlines()[0]
    suggestions = [line for line in printed.splitlines() if line.startswith("  SELECT")]
    assert len(suggestions) == 3
    for query in suggestions:
        assert None not in json.loads(cli("sql", small_path, query, "--json").stdout)[0].values()
    assert small_path.stat().st_mode & 0o777 == 0o600


def test_the_demo_leaves_other_data_alone(tmp_path):
    cli("sql", tmp_path / "mine.db", "SELECT face_add_vector('a', '[1]')")
    assert "holds other data" in cli("demo", tmp_path / "mine.db", status=2).stderr


def test_the_table_agrees_with_the_stored_scores(small, small_path):
    rows = evaluate(small_path, "demo", "joint", *QUICK)
    assert [row["pose"] for row in rows] == [
        "left60",
        "left30",
        "front",
        "right30",
        "right60",
        "all",
    ]
    stored = small.rows("""SELECT pose, 100 * avg(eer(scores)) FROM face_results
                           WHERE run = 'demo/joint' GROUP BY pose""")
    assert {row["pose"]: row["eer_percent"] for row in rows[:-1]} == pytest.approx(dict(stored))
    assert rows[-1]["trials"] == small.value("SELECT count(*) FROM face_trials")
    hits = small.value("""SELECT 100 * avg(genuine) FROM (SELECT genuine, max(score)
                          FROM face_scores WHERE run = 'demo/joint' GROUP BY probe_id)""")
    assert rows[-1]["rank1_percent"] == pytest.approx(hits)
    assert evaluate(small_path, "demo", "joint", *QUICK, "--threads", 1) == rows


def test_shared_subjects_are_refused_unless_closed_set(small, small_path):
    small.rows("INSERT INTO face_protocol_images VALUES ('demo', 'g1', 'eval', 'world', 2)")
    refusal = cli("evaluate", small_path, "demo", "joint", status=2).stderr
    assert "subject 'synthetic/001' is in both the world set and the evaluation set" in refusal
    small.rows("UPDATE face_protocols SET closed_set = 1")
    assert "on its probes" in cli("evaluate", small_path, "demo", "joint", status=2).stderr
    small.rows("""UPDATE face_protocol_images SET image_id = 1
                  WHERE (fold, role, image_id) = ('g1', 'world', 2)""")
    assert evaluate(small_path, "demo", "joint", *QUICK)


def test_a_stored_model_scores_only_people_it_has_not_seen(small, small_path):
    assert "training set" in cli("evaluate", small_path, "demo", "--model", "demo", status=2).stderr
    small.rows("DELETE FROM face_protocol_images WHERE fold = 'g2' OR role = 'world'")
    evaluate(small_path, "demo", "--model", "demo", "--run", "mine")
    same = (
        "SELECT min(score = face_verify(gallery_id, probe_id)) FROM face_scores WHERE run = 'mine'"
    )
    assert small.value(same) == 1


def test_several_gallery_images_make_one_claim_and_no_face_is_counted(small, small_path):
    small.executescript("""
        DELETE FROM face_protocol_images WHERE fold = 'g2';
        UPDATE face_protocol_images SET role = 'gallery' WHERE image_id = 2;
        DELETE FROM face_landmarks WHERE image_id = 24""")
    assert evaluate(small_path, "demo", "--model", "demo", "--run", "r")[-1]["unscored"] == 8
    claim = small.rows("""SELECT gallery_id, score, (face_verify(1, 3) + face_verify(2, 3)) / 2
                          FROM face_scores WHERE run = 'r' AND probe_id = 3 AND genuine""")
    assert claim == [(None, claim[0][2], claim[0][2])]


def test_fusion_fuses_the_other_methods(small_path):
    options = '{"tune": false, "rule": "sum", "joint": {"beta": 2}}'
    rows = evaluate(small_path, "demo", "joint", "pca_lda", "fusion", "--options", options)
    assert [row["run"] for row in rows[::6]] == ["demo/joint", "demo/pca_lda", "demo/fusion"]
    assert all(row["eer_percent"] < 45 for row in rows[5::6])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nope", "joint"], "no protocol is named 'nope'"),
        (["demo", "joint", "typo"], "'typo'"),
        (["demo", "joint", "fusion"], "two or more"),
        (["demo", "joint", "--options", "{"], "not valid JSON"),
        (["demo", "fusion", "--options", '{"members": ["joint", "gda"], "rul": 1}'], "'rul'"),
        (["demo"], "name a method"),
    ],
)
def test_a_failed_evaluation_changes_nothing(small_path, arguments, cause):
    before = small_path.read_bytes()
    assert cause in cli("evaluate", small_path, *arguments, status=2).stderr
    assert small_path.read_bytes() == before


def test_train_stores_one_model_per_fold_and_replaces_only_if_told(small, small_path):
    cli("train", small_path, "joint", "--protocol", "demo", *QUICK)
    assert small.column("SELECT name FROM face_models ORDER BY 1") == [
        "demo",
        "joint/g1",
        "joint/g2",
    ]
    again = ("train", small_path, "joint", "--name", "joint/g1", "--where", "id <= 100", *QUICK)
    assert "--replace" in cli(*again, status=2).stderr
    cli(*again, "--replace", "--default")
    default = "SELECT name, json_array_length(subjects) FROM face_models WHERE is_default"
    assert small.rows(default) == [("joint/g1", 10)]


def test_progress_is_drawn_on_a_terminal_only(small_path):
    assert cli("evaluate", small_path, "demo", "joint", *QUICK).stderr == ""
    screen, terminal = pty.openpty()
    command = [CLI, "evaluate", small_path, "demo", "joint", *QUICK]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    assert b"] " in os.read(screen, 9999)


def test_text_stays_text_in_every_format():
    query = """SELECT '=1+1' AS a, 'x,"y"' AS b, char(27) || '[2J' AS c, '-45' AS d, NULL AS e"""
    assert cli("sql", ":memory:", query, "--csv").stdout.splitlines()[1] == (
        '\'=1+1,"x,""y""",\x1b[2J,-45,'
    )
    assert json.loads(cli("sql", ":memory:", "--json", input=query).stdout)[0]["b"] == 'x,"y"'
    assert "\x1b" not in cli("sql", ":memory:", query).stdout


def test_a_missing_or_foreign_file_is_named_and_not_created(tmp_path):
    assert "no such database" in cli("train", tmp_path / "a.db", "joint", status=2).stderr
    cli("sql", tmp_path / "a.db", "SELECT readfile('missing.jpg')", status=2)
    assert not list(tmp_path.iterdir())
    assert "not a database" in cli("train", __file__, "joint", status=2).stderr
