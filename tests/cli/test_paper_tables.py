"""The tables and figures that go into a paper, against NumPy on synthetic scores."""

import json
import shutil
import subprocess
import xml.etree.ElementTree as ET
from contextlib import closing

import numpy as np
import pytest

from tests.embeddings import fold_accuracies, printed, tar_at_far
from tests.product import cli, connect

RNG = np.random.default_rng(3)
FOLDS = np.arange(4000) // 400 + 1
GENUINE = np.arange(4000) % 2 == 0
NOISE = np.where(RNG.random(4000) < 0.02, np.nan, RNG.normal(size=4000))
SCORES = {"lfw/good": NOISE + 3 * GENUINE, "lfw/poor": np.round(NOISE + GENUINE, 1)}
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def db(path):
    with closing(connect(path)) as database:
        database.executescript(
            "SELECT face_init(); BEGIN; INSERT INTO face_protocols VALUES ('lfw', 0)"
        )
        for run, scores in SCORES.items():
            database.executemany(
                "INSERT INTO face_scores (run, fold, score, genuine) VALUES (?, ?, ?, ?)",
                [(run, *row) for row in zip(FOLDS.tolist(), scores, GENUINE.tolist(), strict=True)],
            )
        database.rows("COMMIT")
        yield database


def test_accuracy_by_fold_counts_the_unscored_as_rejected(db, path):
    for run, row in zip(SCORES, printed("report", path, "--table", "accuracy"), strict=True):
        expected = 100 * fold_accuracies(SCORES[run], GENUINE, FOLDS)
        deviation = expected.std(ddof=1)
        figures = [row[f"{key}_percent"] for key in ("accuracy", "sd", "se")]
        assert figures == pytest.approx([expected.mean(), deviation, deviation / 10**0.5])
        assert row["unscored"] == np.isnan(NOISE).sum()
        by_fold = "SELECT accuracy_percent FROM face_report_folds(json_object('runs', ?))"
        assert db.column(by_fold, run) == pytest.approx(expected)


def test_tar_at_any_far_with_its_marks(db, path):
    fars = [0.3, 0.015, 0.0145, 0.0005, 0.0004]
    table = db.rows(
        "SELECT run, far, tar_percent, too_few_trials FROM face_report_tar(?)",
        json.dumps({"far": fars}),
    )
    assert len(table) == 10
    for run, far, tar, too_few in table:
        expected = 100 * tar_at_far(SCORES[run], GENUINE, far) if far >= 1 / 2000 else None
        assert (tar, too_few) == (pytest.approx(expected), far * 2000 < 30)
    lines = cli(
        "report", path, "--table", "tar", "--far", "0.015,0.0145,0.0004"
    ).stdout.splitlines()
    assert lines[4].split() == ["lfw/good", f"{table[1][2]:.2f}", f"{table[2][2]:.2f}*", "n/a"]
    assert any(line.startswith("* Too few trials") for line in lines)
    assert [row["far"] for row in printed("report", path, "--table", "tar")] == [
        0.1,
        0.01,
        0.001,
    ] * 2


def test_a_dev_threshold_at_a_stated_fmr(db, path):
    db.rows("UPDATE face_scores SET split = iif(fold + 0 <= 5, 'dev', 'eval'), fold = NULL")
    (row,) = printed("report", path, "--run", "lfw/good", "--table", "transfer", "--dev-fmr", 0.02)
    scores, scored = SCORES["lfw/good"], ~np.isnan(NOISE)
    dev, tested = scored & (FOLDS <= 5), scored & (FOLDS > 5)
    threshold = min(t for t in scores[dev] if np.mean(scores[dev & ~GENUINE] >= t) <= 0.02)
    assert row["threshold"] == threshold
    assert row["fmr_percent"] == pytest.approx(
        100 * np.mean(scores[tested & ~GENUINE] >= threshold)
    )
    assert row["fnmr_percent"] == pytest.approx(100 * np.mean(scores[tested & GENUINE] < threshold))


def inequity_of(db, seed, shift):
    """Four groups of 15 people, who differ from each other in how well they match themselves."""
    rng = np.random.default_rng(seed)
    gallery, probe, _ = np.indices((60, 60, 3)).reshape(3, -1)
    gap = rng.normal(3, 0.7, 60) - shift * (np.arange(60) % 4 == 0)
    scores = rng.normal(size=len(probe)) + (gallery == probe) * gap[probe]
    names = [f"{seed}/{n}" for n in range(60)]
    db.executescript("BEGIN; DELETE FROM face_scores")
    for n, name in enumerate(names):
        db.rows("INSERT INTO face_subjects VALUES (?, json_object('group', ?))", name, n % 4)
    db.executemany(
        """INSERT INTO face_scores (run, gallery_subject, probe_subject, score, genuine)
           VALUES ('r', ?1, ?2, ?3, ?1 = ?2)""",
        [(names[g], names[p], s) for g, p, s in zip(gallery, probe, scores, strict=True)],
    )
    db.rows("COMMIT")
    return db.rows("SELECT max_over_min, max_over_min_low FROM face_report_inequity")


def test_chance_alone_shows_no_difference_between_groups(db):
    found = [row for seed in range(20) for row in inequity_of(db, seed, 0)]
    assert max(ratio or 0 for ratio, _ in found) > 2.45
    assert sum(low > 1 for _, low in found) <= 2
    assert inequity_of(db, 99, 4)[1][1] > 1


def test_a_groups_interval_is_a_bootstrap_of_its_subjects(db):
    inequity_of(db, 0, 0)
    ((threshold, owner, *interval),) = db.rows("""
        SELECT threshold, attribute_of, fnmr_low_percent, fnmr_high_percent
        FROM face_report_demographics WHERE "group" = '0'""")
    rates = db.column(
        """SELECT 100 * avg(score < ?) FROM face_scores JOIN face_subjects ON name = probe_subject
           WHERE genuine AND attributes ->> 'group' = 0 GROUP BY name""",
        threshold,
    )
    weights = np.random.default_rng(0).poisson(size=(20_000, 15))
    expected = np.nanpercentile(weights @ rates / weights.sum(axis=1), [2.5, 97.5])
    assert (owner, interval) == ("both subjects", pytest.approx(expected, abs=2.5))


def test_latex_has_the_chosen_columns_and_compiles(db, path, tmp_path):
    chosen = (
        "--show",
        "run,accuracy_percent,sd_percent",
        "--label",
        "tab:lfw",
        "--caption",
        "5% & up",
    )
    latex = cli("report", path, "--table", "accuracy", "--latex", *chosen).stdout
    good, poor = (row["accuracy_percent"] for row in printed("report", path, "--table", "accuracy"))
    assert rf"lfw/good & \textbf{{{good:.2f}}} & " in latex
    assert f"lfw/poor & {poor:.2f} & " in latex
    assert "{lrr}" in latex
    assert "no column 'eer'" in cli("report", path, "--show", "eer", status=2).stderr
    assert "the label is" in cli("report", path, "--latex", "--label", "a}", status=2).stderr

    hostile = '[x] \\input{a}_$%#~^<>|"` é\n'
    db.rows("UPDATE face_scores SET run = 'lfw/' || ? WHERE run = 'lfw/poor'", hostile)
    db.rows(
        "INSERT INTO face_runs (name, method, shared_subjects) VALUES ('lfw/' || ?1, ?1, 3)",
        hostile,
    )
    for table in ("summary", "poses", "tar", "folds", "protocols"):
        latex += cli("report", path, "--table", table, "--latex").stdout
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{latex}\end{{document}}"
    )
    assert shutil.which("pdflatex"), "install texlive-latex-recommended, as ./run test does"
    command = [
        "pdflatex",
        "-halt-on-error",
        "-interaction=nonstopmode",
        "-no-shell-escape",
        "paper",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert r"\newlabel{tab:lfw}{{1}" in (tmp_path / "paper.aux").read_text()


def test_every_report_says_how_its_runs_were_got(small, small_path, tmp_path):
    version = small.value("SELECT face_version()")
    said = "patch_whole on demo, trained on up to 80 images of 8 subjects; default options"
    for arguments in ([], ["--latex"], ["--table", "tar"], ["--csv"], ["--table", "protocols"]):
        text = cli("report", small_path, *arguments).stdout
        assert said in text
        assert f"sqlite-face {version}" in text
    cli("report", small_path, "-o", tmp_path / "page.html")
    assert "<h2>How the runs were got</h2>" in (tmp_path / "page.html").read_text()
    assert small.rows("SELECT method, trained_images FROM face_report_runs") == [
        ("patch_whole", 80)
    ]


def texts_of(file):
    return {text.text for text in ET.parse(file).iter(f"{SVG}text")}


def test_every_figure_is_an_svg_file(small, small_path, tmp_path):
    cli("report", small_path, "--figures", tmp_path / "one")
    kinds = ["cmc", "det", "poses", "roc", "scores"]
    assert sorted(file.stem for file in (tmp_path / "one").iterdir()) == kinds
    assert "left60" in texts_of(tmp_path / "one/det.svg")
    cli("report", small_path, "--figure", "cmc", "-o", tmp_path / "cmc.svg")
    assert (tmp_path / "cmc.svg").read_text() == (tmp_path / "one/cmc.svg").read_text()

    cli(
        "evaluate", small_path, "demo", "pca_lda", "--run", "../<b>", "--options", '{"tune": false}'
    )
    cli("report", small_path, "--figures", tmp_path / "two")
    assert len(list((tmp_path / "two").iterdir())) == 4 + 2 * 4
    assert {"../<b>", "demo/patch_whole"} <= texts_of(tmp_path / "two/roc.svg")
    assert "no figure 'pie'" in cli("report", small_path, "--figure", "pie", status=2).stderr


def test_an_experiment_draws_its_figure(small_path, tmp_path):
    quick = ("--options", '{"tune": false, "rank": 16}', "--figures", tmp_path)
    cli("experiment", small_path, "demo", "lucey-chen-5", "kim-kittler-table-1", *quick)
    assert {"joint", "left60", "Equal error rate (%)"} <= texts_of(tmp_path / "lucey-chen-5.svg")
    assert {"llda", "Recognition rate (%)"} <= texts_of(tmp_path / "kim-kittler-table-1.svg")


def test_a_note_names_only_the_options_that_are_not_the_defaults(small_path):
    cli("evaluate", small_path, "demo", "joint", "--options", '{"tune": false, "rank": 9}')
    said = cli("report", small_path, "--run", "demo/joint").stdout
    assert 'default options but for {"rank":9,"tune":false};' in said
