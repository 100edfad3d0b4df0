"""import vectors, and comparing and fusing their sources. The vectors are synthetic, but LFW's."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from tests.cli.trees import column, rows, save
from tests.embeddings import embeddings, fold_accuracies, printed, unit
from tests.product import cli, connect

NAMES = ["ada/1.jpg", "ada/2.jpg", "Zoë, Z/1.jpg"]
VECTORS = np.array([[0.5, -1.25, 2, 8], [0.25, 1, -3, 4], [7, 0, 0.125, -2]])


def stored(path, source=""):
    sql = """SELECT name, subject, vector FROM face_images JOIN face_vectors ON image_id = id
             WHERE source = ? ORDER BY id"""
    return [(n, s, np.frombuffer(v, "<f4").tolist()) for n, s, v in rows(path, sql, source)]


EXPECTED = [(n, n.split("/")[0], v) for n, v in zip(NAMES, VECTORS.tolist(), strict=True)]


@pytest.fixture
def names(tmp_path):
    return save(tmp_path / "names.txt", "\r\n".join(NAMES))


@pytest.mark.parametrize(
    "array",
    [
        *(VECTORS.astype(code) for code in ("<f2", "<f4", "<f8", ">f4")),
        np.asfortranarray(VECTORS),
        VECTORS[:, None, :],
    ],
)
def test_npy_in_every_type_and_order(path, tmp_path, names, array):
    np.save(tmp_path / "v.npy", array)
    cli("import", "vectors", path, tmp_path / "v.npy", "--names", names, "--as", "mine")
    assert stored(path, "mine") == EXPECTED


@pytest.mark.parametrize("write", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    ("unnamed", "named"),
    [
        ([], {"embeddings": VECTORS, "paths": NAMES, "norms": [1.0, 2, 3]}),
        ([VECTORS, np.char.encode(NAMES)], {}),
        ([], dict(zip(NAMES, VECTORS, strict=True))),
    ],
)
def test_npz_names_its_own_rows(path, tmp_path, write, unnamed, named):
    write(tmp_path / "v.npz", *unnamed, **named)
    cli("import", "vectors", path, tmp_path / "v.npz")
    assert stored(path) == EXPECTED


def test_labels_alone_name_the_rows(path, tmp_path):
    np.savez(tmp_path / "v.npz", x=VECTORS, other=VECTORS + 1, labels=[7, 7, 12])
    assert "--array" in cli("import", "vectors", path, tmp_path / "v.npz", status=2).stderr
    cli("import", "vectors", path, tmp_path / "v.npz", "--array", "x")
    assert [row[:2] for row in stored(path)] == [("7/1", "7"), ("7/2", "7"), ("12/3", "12")]


FRAME = pd.DataFrame(VECTORS, index=NAMES)


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(),
        FRAME.to_csv(header=False),
        FRAME.to_csv(sep=";", decimal=","),
        FRAME.add_prefix("f").rename_axis("Path").reset_index().to_csv(sep="\t"),
        pd.DataFrame({"name": NAMES, "embedding": VECTORS.tolist()}).to_csv(index=False),
        gzip.compress(FRAME.to_csv().encode(), mtime=0),
    ],
)
def test_tables(path, tmp_path, text):
    cli("import", "vectors", path, save(tmp_path / "v.csv", text))
    assert stored(path) == EXPECTED


def test_bare_numbers_and_a_table_of_names(path, tmp_path):
    np.savetxt(tmp_path / "v.txt", VECTORS)
    listed = save(tmp_path / "names.csv", "file,label\n1.jpg,a\n2.jpg,a\n3.jpg,b\n")
    cli("import", "vectors", path, tmp_path / "v.txt", "--names", listed, "--dataset", "set")
    assert stored(path)[2] == ("set/3.jpg", "set/b", VECTORS[2].tolist())


def test_a_stored_name_attaches_and_a_repeat_changes_nothing(small, small_path, tmp_path):
    np.save(tmp_path / "v.npy", VECTORS)
    own = small.column("SELECT name FROM face_images WHERE id <= 2")
    names = save(tmp_path / "names.txt", "\n".join([*own, "new/1"]))
    command = ("import", "vectors", small_path, tmp_path / "v.npy", "--names", names, "--as", "a")
    before = small_path.read_bytes()
    assert printed(*command, "--dry-run")[0]["attached"] == 2
    assert small_path.read_bytes() == before
    assert [printed(*command)[0][key] for key in ("added", "unchanged")] == [1, 3]
    assert [row[1] for row in stored(small_path, "a")] == ["synthetic/001"] * 2 + ["new"]

    np.save(tmp_path / "v.npy", -VECTORS)
    assert "choose another source" in cli(*command, status=2).stderr
    save(names, "001/+0_1.jpg\n001/+0_2.jpg\n/data/new/1.png\n")
    assert printed(*command[:-1], "b", "--attach")[0]["attached"] == 3


def test_an_import_does_all_that_the_triggers_would(small, small_path, tmp_path):
    """They are left on where the user has added one."""
    small.executescript("""
        UPDATE face_images SET subject = 'synthetic/002' WHERE subject = 'synthetic/003';
        INSERT INTO face_enrolments VALUES ('g', 1);
        SELECT face_index('g');
        CREATE TABLE log (name)""")
    other = shutil.copy(small_path, tmp_path / "other.db")
    rows(
        other,
        """CREATE TRIGGER face_images_log AFTER INSERT ON face_images
                   BEGIN INSERT INTO log VALUES (NEW.name); END""",
    )
    token = small.value("SELECT token FROM face_state")
    np.save(tmp_path / "v.npy", VECTORS)
    listed = "name,subject\nsynthetic/001/+0_1.png,synthetic/001\nb,synthetic/003\nc,new\n"
    for file in (small_path, other):
        cli(
            "import",
            "vectors",
            file,
            tmp_path / "v.npy",
            "--names",
            save(tmp_path / "n.csv", listed),
        )
    assert column(other, "SELECT name FROM log") == ["b", "c"]
    assert small.value("SELECT token FROM face_state") != token
    random = ("log", "face_state", "face_gallery_blocks")
    for table in small.column("SELECT name FROM sqlite_schema WHERE type = 'table'"):
        everything = f"SELECT * FROM {table}"
        assert table in random or small.rows(everything) == rows(other, everything), table


@pytest.mark.parametrize(
    ("array", "listed", "cause"),
    [
        (VECTORS[:2], NAMES, "has 3 rows, but"),
        (VECTORS * [[1], [np.nan], [1]], NAMES, "vector 2, 'ada/2.jpg': number 1 of the vector"),
        (VECTORS * [[1], [1], [0]], NAMES, "--skip-bad"),
        (VECTORS * 1e300, NAMES, "expected float32"),
        (np.ones((3, 2, 2)), NAMES, "has the shape '3, 2, 2'"),
        (VECTORS.astype(object), NAMES, "Pickled"),
        (VECTORS, ["a/1", "b/1", "a/1"], "an earlier row"),
        (VECTORS, [f"lfw/{name}" for name in NAMES], "--pattern"),
    ],
)
def test_bad_input_is_named_and_stores_nothing(path, tmp_path, array, listed, cause):
    np.save(tmp_path / "v.npy", array)
    names = save(tmp_path / "names.txt", "\n".join(listed))
    refusal = cli("import", "vectors", path, tmp_path / "v.npy", "--names", names, status=2)
    assert cause in refusal.stderr
    assert not path.exists()


def test_sql_reads_and_attaches_vectors(db, tmp_path):
    np.save(tmp_path / "v.npy", VECTORS.astype("f2"))
    add = """SELECT face_add_vector('a', vector, json_object('name', 'n' || position, 'source', ?))
             FROM face_read_vectors(?)"""
    file = (tmp_path / "v.npy").read_bytes()
    assert db.column(add, "one", file) == db.column(add, "two", file) == [1, 2, 3]
    db.rows("""INSERT INTO face_models (name, model)
               SELECT 'm', face_train('embedding', id, '{"vectors": "two"}') FROM face_images""")
    cosine = unit(VECTORS)[0] @ unit(VECTORS)[2]
    assert db.value("SELECT face_verify(1, 3)") == pytest.approx(cosine, abs=1e-6)
    assert db.value("SELECT face_verify(1, '[7, 0, 0.125, -2]')") == pytest.approx(cosine, abs=1e-6)
    with pytest.raises(sqlite3.OperationalError, match="another vector"):
        db.rows("""SELECT face_add_vector('a', '[1,1,1,1]', '{"name": "n0", "source": "one"}')""")

    late = db.value("SELECT face_add_vector('a', '[1]')")
    assert db.value("SELECT face_verify(1, ?)", late) is None
    db.rows("INSERT INTO face_vectors SELECT ?, vector, 'two' FROM face_vectors LIMIT 1", late)
    assert db.value("SELECT face_verify(1, ?)", late) == pytest.approx(1)


def test_one_evaluate_compares_sources_and_fuses_them_with_dense(small, small_path, tmp_path):
    for source, noise in (("good", 0.5), ("poor", 2.0)):
        own = embeddings(16, 10, noise)
        own.names = small.column("SELECT name FROM face_images ORDER BY id")
        own.store(small_path, source)
    options = json.dumps({"vectors": ["good", "poor"], "tune": False})
    table = printed(
        "evaluate", small_path, "demo", "embedding", "dense", "fusion", "--options", options
    )
    eer = {row["run"]: row["eer_percent"] for row in table if row["pose"] == "all"}
    assert list(eer) == [
        f"demo/{s}" for s in ("embedding:good", "embedding:poor", "dense", "fusion")
    ]
    assert eer["demo/embedding:good"] < eer["demo/embedding:poor"] > eer["demo/fusion"]
    members = small.value(
        "SELECT options ->> '$.g1.members' FROM face_runs WHERE method = 'fusion'"
    )
    assert len(json.loads(members)) == 3
    typo = cli(
        "evaluate", small_path, "demo", "embedding", "--options", '{"vectors": "x"}', status=2
    )
    assert "The sources are: 'good', 'poor'" in typo.stderr


def test_lfw_from_vectors_to_its_accuracy(path, data):
    pairs = data / "protocols/lfw/pairs.txt"
    files = (data / "lfw/vectors.npy", "--names", data / "lfw/names.txt")
    cli("import", "vectors", path, *files, "--as", "mine")
    cli("import", "protocol", path, pairs, "--name", "lfw")
    cli("evaluate", path, "lfw", "embedding", "--options", '{"vectors": "mine"}')
    (row,) = printed("report", path, "--table", "accuracy")

    vectors = unit(np.load(files[0]).astype(float))
    place = {name: i for i, name in enumerate(files[2].read_text().split())}
    scores, genuine = [], []
    for cells in map(str.split, pairs.read_text().splitlines()[1:]):
        sides = [cells[:2], cells[::2] if len(cells) == 3 else cells[2:]]
        first, second = (vectors[place[f"{n}/{n}_{int(k):04}.jpg"]] for n, k in sides)
        scores.append(first @ second)
        genuine.append(len(cells) == 3)
    expected = 100 * fold_accuracies(np.array(scores), np.array(genuine), np.arange(6000) // 600)
    assert row["run"] == "lfw/embedding"
    assert row["accuracy_percent"] == pytest.approx(expected.mean())
    assert row["sd_percent"] == pytest.approx(expected.std(ddof=1))
    assert round(row["accuracy_percent"], 1) == 99.3


def test_a_skipped_vector_is_a_rejection(path, tmp_path):
    people = embeddings(8, 2, noise=0.01)
    people.vectors[0] = 0
    # Stored as `import lfw` would name them.
    people.names = [f"lfw/{name[5:-4]}" for name in people.names]
    pattern = ("--pattern", "{subject}_{shot:d}")
    cli("import", "vectors", path, *people.save(tmp_path), "--skip-bad", *pattern)
    lines = [
        f"p00{p} 1 2\np00{p + 1} 1 2\np00{p} 1 p00{p + 1} 1\np00{p} 2 p00{p + 1} 2\n"
        for p in (0, 2)
    ]
    cli("import", "protocol", path, save(tmp_path / "pairs.txt", "2 2\n" + "".join(lines)))
    folds = printed("evaluate", path, "pairs", "embedding", "--table", "folds")
    assert [(row["accuracy_percent"], row["unscored"]) for row in folds] == [(75, 2), (100, 0)]
    with closing(connect(path)) as db:
        db.rows("SELECT face_forget('p000')")
    assert column(path, "SELECT count(*) FROM face_scores") == [5]


@pytest.mark.parametrize("header", ["", "name,f0,f1\n"])
def test_a_spreadsheets_total_is_no_vector(path, tmp_path, header):
    table = save(tmp_path / "v.csv", f"{header}ada/1,0.5,2\nbob/1,1.5,4\nTotal,2,6\n")
    assert "as totals of the others (1)" in cli("import", "vectors", path, table).stdout
    assert column(path, "SELECT name FROM face_images") == ["ada/1", "bob/1"]


def test_a_person_may_be_named_like_a_total(path, tmp_path):
    cli(
        "import", "vectors", path, save(tmp_path / "v.csv", "subject,name,f0,f1\nSum,1.jpg,0.5,2\n")
    )
    assert column(path, "SELECT subject FROM face_images") == ["Sum"]
