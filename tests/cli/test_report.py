"""The report: its figures against SQL or constructed answers, and what its formats may hold."""

import csv
import io
import json
import random
from contextlib import closing
from html.parser import HTMLParser
from itertools import product

import pytest

from tests.product import cli, connect

INSERT = """INSERT INTO face_scores (run, split, fold, pose, gallery_subject, probe_subject,
            probe_label, score) VALUES (?, ?, ?, ?, ?, ?, 'probe', ?)"""
SUBJECTS = [f"person{number}" for number in range(24)]
HOSTILE = r"""=<script>alert("x")</script> & \input{a}_$%"""


def table(*arguments):
    return json.loads(cli("report", *arguments, "--json").stdout)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "runs.db"


@pytest.fixture
def db(path):
    """Two runs on the same trials, by split, fold and pose. Ten subjects are not enrolled."""
    rng = random.Random(1)
    with closing(connect(path)) as database:
        database.executescript("SELECT face_init(); BEGIN")
        database.rows("INSERT INTO face_poses (name, yaw) VALUES ('side', -90), ('front', 0)")
        for trial in product(["dev", "eval"], "12", ["side", "front"], SUBJECTS[:14], SUBJECTS):
            noise = None if rng.random() < 0.01 else rng.gauss(0, 1)
            for run, gap in [("strong", 2.5), ("weak", 1.0)]:
                database.rows(INSERT, run, *trial, noise and noise + gap * (trial[3] == trial[4]))
        for number, name in enumerate(SUBJECTS):
            attributes = {"sex": "fm"[number % 2], "age": 20 + number, "full name": name}
            database.rows("INSERT INTO face_subjects VALUES (?, ?)", name, json.dumps(attributes))
        database.rows("COMMIT")
        yield database


class Page(HTMLParser):
    def __init__(self, path, *options):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        cli("report", path, "-o", path.with_suffix(".html"), *options)
        self.source = path.with_suffix(".html").read_text()
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_summary_is_what_sql_gives(db, path):
    rows = [row for row in table(path, "--run", "weak") if row["split"] == "eval"]
    assert [row["pose"] for row in rows] == ["side", "front", "all"]
    for row in rows:
        ((interval, fnmr, auc, unscored),) = db.rows(
            """SELECT mean_eer_interval(scores), avg(fnmr_at_fmr(scores, 0.01)), avg(auc(scores)),
                      sum(score_summary(scores) ->> 'failures')
               FROM (SELECT score_set_merge(scores) AS scores FROM face_results
                     WHERE run = 'weak' AND split = 'eval' AND ? IN (pose, 'all') GROUP BY fold)""",
            row["pose"],
        )
        expected = [*map(json.loads(interval).get, ["eer", "low", "high"]), fnmr]
        keys = [
            "eer_percent",
            "eer_low_percent",
            "eer_high_percent",
            "fnmr_percent_at_fmr_1_in_100",
        ]
        assert [row[key] / 100 for key in keys] == pytest.approx(expected)
        assert (row["auc"], row["unscored"], row["folds"]) == (pytest.approx(auc), unscored, 2)


def test_runs_are_compared_with_the_best_on_their_trials(db, path):
    db.rows(INSERT, "other", "eval", None, None, "a", "a", 9)
    db.rows(INSERT, "other", "eval", None, None, "a", "b", 0)
    eer = {(r["run"], r["split"]): r["eer_percent"] for r in table(path) if r["pose"] == "all"}
    rows = table(path, "--table", "comparison")
    assert [(row["run"], row["best_run"]) for row in rows] == [("weak", "strong")] * 2
    for row in rows:
        gap = eer["weak", row["split"]] - eer["strong", row["split"]]
        assert 0 < row["low_points"] < row["difference_points"] == pytest.approx(gap)


def test_the_threshold_transfers_fold_by_fold(db, path):
    hter = db.value("""
        SELECT avg(hter(eval.scores, eer_threshold(dev.scores)))
        FROM face_results AS dev JOIN face_results AS eval USING (run, fold, pose)
        WHERE run = 'weak' AND pose = 'side' AND dev.split = 'dev' AND eval.split = 'eval'""")
    side = table(path, "--table", "transfer", "--run", "weak")[0]
    assert side["hter_percent"] == pytest.approx(100 * hter)


def test_identification_counts_ties_and_failures_as_misses(tmp_path):
    # Each probe's scores against the subjects a and b.
    probes = [("a", 9, 1), ("a", 4.5, 1), ("a", 3, 3), ("b", 1, "nan"), ("b", 0, 7)]
    probes += [(f"stranger{top}", top, -9) for top in range(-3, 7)]
    file = tmp_path / "open.txt"
    file.write_text(
        "".join(f"a {who} p{i} {a}\nb {who} p{i} {b}\n" for i, (who, a, b) in enumerate(probes))
    )
    (row,) = table(file, "--table", "identification")
    assert (row["mated"], row["non_mated"], row["rank1_percent"]) == (5, 10, 60)
    assert (row["fnir_percent_at_fpir_1_in_10"], row["fnir_percent_at_fpir_1_in_100"]) == (60, None)


def test_ranks_need_a_whole_gallery(data):
    folder = data / "scores/bob.bio.base"
    rows = table(folder / "scores-cmc-5col.txt", folder / "scores.mtx", "--table", "identification")
    assert [row["rank1_percent"] for row in rows] == [76, 76]
    refusal = cli("report", folder / "dev-4col.txt", "--table", "identification", status=2)
    assert "whole gallery" in refusal.stderr


def test_groups_share_one_threshold(db, path):
    rows = [row for row in table(path, "--by", "sex", "--run", "weak") if row["split"] == "eval"]
    trials = "face_scores WHERE run = 'weak' AND split = 'eval'"
    threshold = db.value(f"SELECT threshold_at_fmr(score_set(score, genuine), 0.01) FROM {trials}")
    expected = db.rows(
        f"""WITH members AS (SELECT name, attributes ->> 'sex' AS sex FROM face_subjects)
            SELECT p.sex, 100 * fmr(score_set(score, genuine), ?1),
                   100 * fnmr(score_set(score, genuine), ?1), 100 * fta(score_set(score, genuine))
            FROM members AS p, members AS g, {trials} AND p.sex = g.sex
            AND p.name = probe_subject AND g.name = gallery_subject GROUP BY 1""",
        threshold,
    )
    keys = ["group", "fmr_percent", "fnmr_percent", "fta_percent"]
    assert [tuple(map(row.get, keys)) for row in rows] == expected
    assert {row["threshold"] for row in rows} == {threshold}

    low, high = sorted(row[2] for row in expected)
    fnmr = table(path, "--by", "sex", "--run", "weak", "--table", "inequity")[-1]
    assert [fnmr["max_over_min"], fnmr["max_over_geometric_mean"], fnmr["gini"]] == pytest.approx(
        [high / low, (high / low) ** 0.5, (high - low) / (high + low)]
    )


def test_numbers_are_banded_and_no_group_is_one_person(db, path):
    groups = {(row["attribute"], row["group"]) for row in table(path, "--table", "demographics")}
    ages = {("age", f"{low} to under {low + 5}") for low in range(20, 45, 5)}
    assert groups == {("sex", "f"), ("sex", "m"), *ages}
    assert {row["group"] for row in table(path, "--by", "full name")} == {"(other)"}
    assert "attribute 'height'" in cli("report", path, "--by", "height", status=2).stderr


def test_a_page_is_whole_and_names_nobody(db, path):
    page = Page(path)
    assert (page.tags.count("table"), page.tags.count("svg"), page.links) == (9, 12, [])
    assert "person" not in page.source


def test_names_stay_text_in_every_format(db, path):
    db.rows("UPDATE face_scores SET run = ?1, pose = ?1 || pose WHERE run = 'weak'", HOSTILE)
    db.rows("UPDATE face_subjects SET attributes = json_object(?1, ?1 || length(name))", HOSTILE)
    page = Page(path)
    assert "script" not in page.tags
    assert {HOSTILE, HOSTILE + "side", HOSTILE + "7"} <= set(page.texts)
    assert table(path)[0]["run"] == HOSTILE
    rows = csv.DictReader(io.StringIO(cli("report", path, "--csv").stdout))
    assert next(rows)["run"] == "'" + HOSTILE
    latex = cli("report", path, "--latex", "--table", "poses").stdout
    assert r"\& \textbackslash{}input\{a\}\_\$\% & eval" in latex
    assert r"\input" not in latex


def test_faces_appear_only_when_asked_for(demo, demo_path):
    demo.rows("UPDATE face_scores SET score = -score WHERE rowid % 3 = 0")
    demo.rows("UPDATE face_images SET attributes = json_object('light', id % 2)")
    plain = Page(demo_path)
    assert "light" in plain.texts
    assert plain.links == []
    assert not any(name in plain.source for name in demo.column("SELECT name FROM face_subjects"))
    with_faces = Page(demo_path, "--faces")
    assert len(with_faces.links) == 32
    assert all(link.startswith("data:image/jpeg;base64,/9j/") for link in with_faces.links)
    worst = demo.value(
        "SELECT probe_subject FROM face_scores WHERE genuine ORDER BY score NULLS LAST LIMIT 1"
    )
    assert worst in with_faces.texts


def test_score_files_need_no_database(data, path):
    files = sorted((data / "scores/bob.bio.base").glob("*-4col.txt"))
    cli("import", "scores", path, *files)
    assert table(*files) == table(path)
    assert [row["run"] for row in table(*files[:2], "--run", "one")] == ["one"]


@pytest.mark.parametrize(
    "text", ["1 inf\n-1 -inf\n", "1 5\n-1 5\n", "1 1.7e308\n-1 -1.7e308\n-1 0.0\n", "1 nan\n1 2\n"]
)
def test_a_page_copes_with_degenerate_scores(tmp_path, text):
    (tmp_path / "odd.txt").write_text(text)
    assert "nan" not in Page(tmp_path / "odd.txt", "--force").source.replace("-nums", "")


def test_a_report_that_cannot_be_made_says_why_and_overwrites_nothing(db, path, tmp_path):
    scores = tmp_path / "scores.txt"
    scores.write_text("1 0.2\n-1 0.7\n")
    for arguments, message in [
        ([scores], "pass --distance"),
        ([scores, "--distance", "-o", scores], "is also an input"),
        ([path, "--run", "best", "-o", scores], "the runs are 'strong', 'weak'"),
        ([path, "-o", tmp_path / "report.pdf"], "ending in .html"),
        ([path, "--faces"], "needs -o FILE.html"),
        ([path, "--distance"], "is a database"),
        ([tmp_path / "absent.db"], "absent.db: No such file"),
    ]:
        assert message in cli("report", *arguments, status=2).stderr
    assert scores.read_text() == "1 0.2\n-1 0.7\n"
    db.rows("DELETE FROM face_scores")
    assert "holds no scores" in cli("report", path, status=2).stderr
