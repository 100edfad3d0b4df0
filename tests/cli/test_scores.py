"""import scores and export scores."""

import csv
import io
import struct
from contextlib import closing

import pytest

from tests.product import cli, connect

# Gallery subject, probe subject, score.
TRIALS = [("a", "a", 0.9), ("b", "a", 0.25), ("a", "b", 0.5), ("b", "b", 0.375), ("c", "b", -1.5)]
STORED = sorted((score, gallery == probe) for gallery, probe, score in TRIALS)


def lines(template, words=("0", "1"), only=None):
    return "".join(
        template.format(g=gallery, p=probe, s=score, k=words[gallery == probe]) + "\n"
        for gallery, probe, score in TRIALS
        if only in (None, gallery == probe)
    )


def matrix(kind, code, values, shape="2 3"):
    header = f"{kind}2\ngallery.xml\nprobes.xml\nM{code.upper()} {shape} ".encode()
    return header + struct.pack(f"<Ic{len(values)}{code}", 0x12345678, b"\n", *values)


KALDI = ("nontarget", "target")
CLEAN = "gallery_subject,probe_subject,score\n" + lines("{g},{p},{s}")
MASK = matrix("S", "B", [0xFF, 0x7F, 0x7F, 0, 0xFF, 0x7F])
MATRIX_SCORES = [0.9, 0.25, 0.5, 7, 0.375, -1.5]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scores.db"


@pytest.fixture
def load(path, tmp_path):
    """Imports one text, or files by name, as the run r."""

    def run(files, *options, status=0):
        files = files if isinstance(files, dict) else {"scores.txt": files}
        for name, text in files.items():
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        command = ["import", "scores", path, *files, "--run", "r", *options]
        return cli(*command, status=status, cwd=tmp_path)

    return run


def query(path, sql, *values):
    with closing(connect(path)) as database:
        return database.rows(sql, *values)


def stored(path):
    return query(path, "SELECT round(score, 6), genuine FROM face_scores ORDER BY 1")


LAYOUTS = {
    "bob 2": lines("{k} {s}", ("-1", "1")),
    "savetxt": lines("{k} {s:e}", ("-1.000e+00", "1.000e+00")),
    "trailing commas": lines("{k},{s},"),
    "comments": "#label score\n# seed 7\n" + lines("{k} {s}"),
    "bob 4": lines("{g} {p} x {s}"),
    "bob 5": lines("{g} m {p} x {s}"),
    "bob csv": "probe_subject_id,probe_key,bio_ref_subject_id,score\n" + lines("{p},{s},{g},{s}"),
    "compute-eer": lines("{s} {k}", KALDI),
    "pandas": ",label,similarity\n" + lines("7,{k},{s}", ("False", "True")),
    "scored kaldi": lines("{g}1 {p}2 {s} {k}", KALDI),
    "scored voxceleb": lines("{k} {g}/1.wav {p}/2.wav {s}"),
    "pyeer": {"exp_false.txt": lines("{s}", only=False), "exp_true.txt": lines(" {s}", only=True)},
    "kaldi": {"scores": lines("{g}-1 {p}-2 {s}"), "trials": lines("{g}-1 {p}-2 {k}", KALDI)},
    "voxceleb": {"list": lines("{k} {g}/1 {p}/2"), "out": lines("{s} {g}/1 {p}/2")},
    "by line": {"list": lines("{k} {g}/1 {p}/2"), "out": lines("{s}")},
    "openbr": {"m.mtx": matrix("S", "f", MATRIX_SCORES), "other.mask": MASK},
    "openbr distances": {"m.mtx": matrix("D", "f", [-s for s in MATRIX_SCORES]), "m.mask": MASK},
    "crlf and mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "header case": CLEAN.replace("gallery_subject,probe_subject", "Gallery Subject,PROBE_SUBJECT"),
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "title": "Scores of system A\n\n" + CLEAN,
    "lists with decimal commas": {
        "genuine.txt": lines("{s}", only=True).replace(".", ","),
        "impostors.txt": lines("{s}", only=False).replace(".", ","),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_trials(load, path, layout):
    load(LAYOUTS[layout])
    assert stored(path) == STORED


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("same person,cos\n" + lines("{k},{s}"), ["--columns", "score=cos,genuine=Same Person"]),
        (lines("{g} {s} x {p}"), ["--columns", "gallery_subject,score,_,probe_subject"]),
        (lines("{k} -{s}").replace("--", ""), ["--distance"]),
    ],
)
def test_options_describe_other_files(load, path, text, options):
    load(text, *options)
    assert stored(path) == STORED


def test_lists_can_be_named_by_option(load, path, tmp_path):
    (tmp_path / "a").write_text(lines("{g} {p} {s}", only=True))
    (tmp_path / "b").write_text(lines("{g} {p} {s}", only=False))
    load({}, "--genuine", "a", "--impostor", "b")
    assert stored(path) == STORED


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("", "holds no scores"),
        ("score,genuine\n", "found no trials"),
        ("1 0.5\n-1 0.2\n1 O.7\n", "scores.txt:3: cell 2 is 'O.7'"),
        ("1 0.5\n-1 0.2\n2 0.7\n", "scores.txt:3: the kind of trial is '2'"),
        ("1 0.5\n-1 0.2\n0 0.7\n", "both 0 and -1"),
        ("#DIV/0!,0.3\n1,0.5\n-1,0.2\n", "scores.txt:1: '#DIV/0! 0.3' is neither"),
        ("1 0.5\n-1 0.2\n1\n", "scores.txt:3: found 1 cells"),
        ("1 1\n0 0\n1 0\n", "--columns genuine,score (bob's 2 columns) or --columns score,genuine"),
        ("a a 0.9 1\na b 0.1 0\n", "the layout is ambiguous"),
        ("score,similarity,distance\n1,2,3\n", "nothing says which trials are genuine"),
        ("similarity,distance,genuine\n1,2,1\n", "--columns score=similarity or"),
        ("left,right\nup,down\n", "scores.txt:1: 'left,right' is not a known header"),
        (lines("{g} {p} {s}"), "nothing says which trials are genuine"),
        (lines("{g} {p} {k}", KALDI), "found no score column"),
        (lines("{k} {s}", ("1", "0")), "AUC of 0.1667, under one half"),
        (lines("{k} {s}", only=True), "has no impostor scores"),
        ("run,genuine,score\nx,1,2\ny,0,1\n", "the runs 'x' and 'y' would be mixed"),
        ("split,genuine,score\ntrain,1,2\n", "scores.txt:2: the split is 'train'"),
        ({"t": "a b target\nc d nontarget\n", "s": "a b 2.5\n"}, "t:2: 'c' and 'd' have no score"),
        ({"t": "a b target\n", "s": "a b 2.5\na b 3\n"}, "s:2: 'a' and 'b' already have"),
        ({"t": lines("{k} {g}/1 {p}/2"), "s": "0.5\n"}, "t:2: the list of scores ends"),
        ({"m.mtx": matrix("S", "f", [1] * 6)}, "m.mask: No such file"),
        ({"m.mtx": matrix("S", "f", [1] * 5), "m.mask": MASK}, "do not make a matrix of 2 x 3"),
        ({"m.mtx": matrix("S", "f", [1] * 6, "3 2"), "m.mask": MASK}, "is 2 x 3, but"),
        ({"m.mtx": matrix("S", "f", [], f"{2**62} 4"), "m.mask": MASK}, "do not make a matrix"),
        ({"m.mtx": "%%MatrixMarket", "m.mask": MASK}, "expected the header"),
    ],
)
def test_a_bad_file_is_explained_and_leaves_no_database(load, path, files, message):
    assert message in load(files, status=2).stderr
    assert not path.exists()


def test_importing_again_or_failing_changes_nothing(load, path):
    load(CLEAN + "c,a,nan\n")
    before = path.read_bytes()
    assert "already stored" in load(CLEAN + "c,a,NA\n").stderr
    assert "pass --replace" in load(CLEAN, status=2).stderr
    load(CLEAN * 200 + "a,a,high\n", "--replace", status=2)
    assert path.read_bytes() == before
    load(CLEAN, "--replace")
    assert stored(path) == STORED


def test_a_run_takes_further_groups_and_many_rows(load, path):
    load(CLEAN)
    load(CLEAN * 200, "--split", "dev", "--fold", "1", "--pose", "left", "--dataset", "x")
    groups = "SELECT split, fold, pose, min(probe_subject), count(*) FROM face_scores GROUP BY 1"
    assert query(path, groups) == [("dev", "1", "left", "x/a", 1000), ("eval", None, None, "a", 5)]


@pytest.mark.parametrize(("probe", "subjects"), [("{p}/2", {"a", "b"}), ("p/{p}", {None})])
def test_subjects_come_from_labels_only_if_they_explain_the_trials(load, path, probe, subjects):
    load({"t": lines("{k} {g}/1 " + probe), "s": lines("{g}/1 " + probe + " {s}")})
    assert {row[0] for row in query(path, "SELECT probe_subject FROM face_scores")} == subjects


def test_a_histogram_is_not_taken_for_scores(path, data):
    files = sorted((data / "scores/pyeer/hist").iterdir())
    assert "--histogram" in cli("import", "scores", path, *files, status=2).stderr
    cli("import", "scores", path, *files, "--histogram")
    cli("import", "scores", path, *sorted((data / "scores/pyeer/non_hist").glob("exp3*")))
    # pyeer ships the same scores in both forms.
    assert len(set(query(path, "SELECT scores FROM face_results"))) == 1
    assert query(path, "SELECT run FROM face_results") == [("exp1",), ("exp3",)]


@pytest.mark.parametrize(
    ("number", "threshold", "dev", "test"),
    [
        (1, "-8.025286e-03", (31, 495, 28, 451, 54), (27, 479, 29, 473, 48)),
        (2, "1.652567e-02", (23, 501, 20, 446, 53), (16, 480, 33, 471, 49)),
    ],
)
def test_bobs_published_counts(path, data, number, threshold, dev, test):
    files = [data / f"scores/bob.measure/{name}-{number}.txt" for name in ("dev", "test")]
    cli("import", "scores", path, *files, "--run", "bob")
    ((found,),) = query(path, "SELECT eer_threshold(scores) FROM face_results WHERE split = 'dev'")
    assert f"{found:e}" == threshold
    rates = "SELECT fmr(scores, ?1), fnmr(scores, ?1), fta(scores) FROM face_results ORDER BY split"
    assert query(path, rates, found) == [
        (matches / impostor, misses / genuine, failures / 1000)
        for matches, impostor, misses, genuine, failures in (dev, test)
    ]


def test_bobs_files_agree_across_layouts(path, data):
    folder = data / "scores/bob.bio.base"
    cli("import", "scores", path, *folder.glob("*-?col.txt"), folder / "scores.mtx")
    counts = "SELECT sum(genuine), sum(NOT genuine) FROM face_scores WHERE run LIKE '_col'"
    assert query(path, counts + " GROUP BY run, split") == [(390, 520)] * 4
    trials = "SELECT score, genuine FROM face_scores WHERE run = ? ORDER BY 1"
    as_text = query(path, trials, "scores-cmc-4col")
    assert query(path, trials, "scores") == [(pytest.approx(s, 1e-7), kind) for s, kind in as_text]


BOB_CSV = (
    "probe_template_id,probe_subject_id,bio_ref_template_id,bio_ref_subject_id,score,"
    "probe_sex,bio_ref_sex,probe_light\n"
    'p1,007,g1,007,0.1234567890123456,f,f,dim\np1,007,g2,"x, ""y""",-inf,f,m,bright\n'
    'p2,"x, ""y""",g1,007,,m,f,dim\n'
)


def test_columns_that_describe_subjects_become_attributes(load, path):
    assert "light" in load(BOB_CSV).stderr
    assert query(path, "SELECT * FROM face_subjects") == [
        ("007", '{"sex":"f"}'),
        ('x, "y"', '{"sex":"m"}'),
    ]


@pytest.mark.parametrize("text", [BOB_CSV, LAYOUTS["bob 2"]])
def test_an_export_imports_as_the_same_run(load, path, tmp_path, text):
    load(text, "--fold", "g1", "--pose", "-45")
    cli("export", "scores", path, "r", "-o", tmp_path / "out.csv")
    cli("import", "scores", tmp_path / "copy.db", tmp_path / "out.csv", "--run", "r")
    for table in ("SELECT * FROM face_scores", "SELECT * FROM face_subjects"):
        assert query(tmp_path / "copy.db", table) == query(path, table)
    assert (tmp_path / "out.csv").stat().st_mode & 0o077 == 0


def test_an_export_holds_no_formula(load, path):
    load("=1+1 =1+1 @x 2\n=1+1 b @x 1\n")
    first, _ = csv.DictReader(io.StringIO(cli("export", "scores", path, "r").stdout))
    assert (first["probe_subject_id"], first["probe_template_id"]) == ("'=1+1", "'@x")


def test_an_export_neither_mixes_splits_nor_overwrites_the_database(load, path):
    load({"dev.csv": CLEAN, "eval.csv": CLEAN})
    export = ["export", "scores", path]
    assert "choose one with --split" in cli(*export, "r", status=2).stderr
    assert "the runs are 'r'" in cli(*export, "q", status=2).stderr
    assert "is a database" in cli(*export, "r", "--split", "dev", "-o", path, status=2).stderr
    assert len(stored(path)) == 10
