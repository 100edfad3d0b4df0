"""Templates, normalisation, splits and the guard, against NumPy on synthetic vectors."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from tests.cli.trees import roles, save
from tests.embeddings import embeddings, printed, unit
from tests.product import cli, connect

PEOPLE = embeddings(30, 6)
UNIT = unit(PEOPLE.vectors)
COSINES = UNIT @ UNIT.T
WORLD = np.arange(60, 180)
# Of ten people: two images enrol, and of four probe images three are frames of one video.
GALLERY = {f"g{p}": [6 * p, 6 * p + 1] for p in range(10)}
PROBES = {f"p{p}": list(range(6 * p + 2, 6 * p + 6)) for p in range(10)}
WEIGHTS = {2: np.ones(2), 4: np.array([1, 1 / 3, 1 / 3, 1 / 3]), 1: np.ones(1)}


@pytest.fixture
def db(path):
    PEOPLE.store(path)
    with closing(connect(path)) as database:
        yield database


def template_table():
    lines = ["role,template,path,media"] + [f"world,,{PEOPLE.names[i]}," for i in WORLD]
    for role, templates in (("gallery", GALLERY), ("probe", PROBES)):
        for name, images in templates.items():
            lines += [f"{role},{name},{PEOPLE.names[i]},{'clip' * (i % 6 > 2)}" for i in images]
    return "\n".join(lines)


@pytest.fixture
def templates(db, path, tmp_path):
    cli("import", "protocol", path, save(tmp_path / "t.csv", template_table()))
    return db


def pooled(pool, first, second):
    one, other = WEIGHTS[len(first)], WEIGHTS[len(second)]
    if pool == "features":
        return unit(one @ UNIT[first]) @ unit(other @ UNIT[second])
    block = COSINES[np.ix_(first, second)]
    return block.max() if pool == "max" else one @ block @ other / (one.sum() * other.sum())


def normalised(norm, score, of_gallery, of_probe):
    def standard(cohort):
        cohort = np.sort(cohort)[-20:] if norm == "as" else np.array(cohort)
        return (score - cohort.mean()) / cohort.std()

    z, t = standard(of_gallery), standard(of_probe)
    return {"none": score, "z": z, "t": t}.get(norm, (z + t) / 2)


def options(norm, **more):
    top = {"norm_top": 20} if norm == "as" else {}
    return json.dumps({"calibrate": False, "norm": norm} | top | more)


@pytest.mark.parametrize("norm", ["none", "z", "t", "s", "as"])
@pytest.mark.parametrize("pool", ["features", "scores", "max"])
def test_templates_are_pooled_and_normalised(templates, pool, norm):
    sql = (
        "SELECT gallery_label, probe_label, score, genuine FROM face_evaluate('t', 'embedding', ?)"
    )
    trials = templates.rows(sql, options(norm, pool=pool))
    cohort = {n: [pooled(pool, own, [i]) for i in WORLD] for n, own in (GALLERY | PROBES).items()}
    assert len(trials) == 100
    for gallery, probe, score, genuine in trials:
        raw = pooled(pool, GALLERY[gallery], PROBES[probe])
        assert score == pytest.approx(
            normalised(norm, raw, cohort[gallery], cohort[probe]), abs=1e-4
        )
        assert genuine == (gallery[1:] == probe[1:])


@pytest.mark.parametrize("norm", ["z", "t", "s", "as"])
def test_single_images_are_normalised_by_a_stored_model_too(db, norm):
    db.executescript("""
        INSERT INTO face_protocol_images (protocol, role, image_id)
        SELECT 'p', iif(id > 60, 'world', iif(id % 6 = 1, 'gallery', 'probe')), id FROM face_images;
        INSERT INTO face_models (name, model) SELECT 'm', face_train('embedding', 1)""")
    own = json.loads(options(norm, norm_size=60))
    del own["calibrate"]
    db.rows("SELECT face_run('r', 'p', '', ?, 'm')", json.dumps(own))
    trials = db.rows("SELECT gallery_id - 1, probe_id - 1, score FROM face_scores")
    cohort = COSINES[:, WORLD[::2]]
    expected = [normalised(norm, COSINES[g, p], cohort[g], cohort[p]) for g, p, _ in trials]
    assert [trial[2] for trial in trials] == pytest.approx(expected, abs=1e-4)
    assert db.value("SELECT options ->> '$.all.norm' FROM face_runs") == norm


def test_a_cohort_stands_in_for_the_opponents_pose(small):
    small.rows("DELETE FROM face_protocol_images WHERE fold = 'g2'")
    sql = """SELECT gallery_id, probe_id, pose, score
             FROM face_evaluate('demo', '', '{"norm": "z"}', 'demo') LIMIT 70"""
    cohort = """SELECT face_verify(?, id) FROM face_protocol_images
                JOIN face_images ON id = image_id WHERE role = 'world' AND pose = ?"""
    trials = small.rows(sql)
    assert sum(score is not None for *_, score in trials) >= 60
    for gallery, probe, pose, score in trials:
        scores = np.array([one for one in small.column(cohort, gallery, pose) if one is not None])
        raw = small.value("SELECT face_verify(?, ?)", gallery, probe)
        if raw is None:  # neither is a usable reference
            assert score is None
            continue
        assert score == pytest.approx((raw - scores.mean()) / scores.std())


@pytest.mark.parametrize("pool", ["features", "scores", "max"])
def test_a_subjects_gallery_images_are_pooled_likewise(db, pool):
    db.rows("""INSERT INTO face_protocol_images (protocol, role, image_id)
               SELECT 'p', iif(id % 6 IN (1, 2), 'gallery', 'probe'), id FROM face_images
               WHERE id <= 60""")
    sql = "SELECT gallery_subject, probe_id, score FROM face_evaluate('p', 'embedding', ?)"
    trials = db.rows(sql, json.dumps({"pool": pool}))
    expected = [pooled(pool, GALLERY[f"g{int(g[1:])}"], [p - 1]) for g, p, _ in trials]
    assert len(trials) == 400
    assert [trial[2] for trial in trials] == pytest.approx(expected, abs=1e-6)


def test_photos_pool_by_scores_only(small):
    small.rows("""INSERT INTO face_protocol_templates (protocol, role, template, image_id) VALUES
                  ('t', 'gallery', 'g', 1), ('t', 'gallery', 'g', 2), ('t', 'probe', 'p', 3),
                  ('t', 'probe', 'p', 4), ('t', 'probe', 'itself', 2)""")
    mean = small.value("SELECT avg(score) FROM face_match('[1, 2]', '[3, 4]')")
    scores = small.column("SELECT score FROM face_evaluate('t', '', NULL, 'demo')")
    assert scores == [pytest.approx(mean)]
    assert small.column("SELECT probe_template FROM face_template_trials") == ["p"]
    with pytest.raises(sqlite3.OperationalError, match="only embedding can pool features"):
        small.rows("""SELECT * FROM face_evaluate('t', '', '{"pool": "features"}', 'demo')""")


def test_ijbs_lists_need_no_subjects(path, tmp_path):
    people = embeddings(30, 6)
    people.names = [f"{i}.jpg" for i in range(180)]
    people.store(path)
    members = [f"{i}.jpg {n} {min(i % 6, 3)}" for n, own in (GALLERY | PROBES).items() for i in own]
    listed = [(g, p, int(g[1:] == p[1:])) for g in GALLERY for p in PROBES if g[1:] <= p[1:]]
    pairs = save(tmp_path / "pairs.txt", "".join(f"{g} {p} {same}\n" for g, p, same in listed))
    members = save(tmp_path / "ijb.txt", "\n".join(members))
    assert "55 trials" in cli("import", "protocol", path, members, "--pairs", pairs).stdout
    assert "already stored" in cli("import", "protocol", path, members, "--pairs", pairs).stdout
    for _ in range(2):
        cli("evaluate", path, "ijb", "embedding")
    with closing(connect(path)) as db:
        trials = db.rows("SELECT gallery_label, probe_label, genuine, score FROM face_scores")
        assert sorted(trial[:3] for trial in trials) == listed
        expected = [pooled("features", GALLERY[g], PROBES[p]) for g, p, *_ in trials]
        assert [trial[3] for trial in trials] == pytest.approx(expected, abs=1e-6)

        db.rows("SELECT face_forget('ijb/g4')")
        assert not any(f"'{name}'" in line for line in db.iterdump() for name in ("g4", "p4"))
        assert db.value("SELECT face_run('again', 'ijb', 'embedding')") == 45


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ("g1 p1 1\ng1 p77 0\n", "pairs.txt:2: no probe template is named 'p77'"),
        ("g1 p1 1\ng1 p2 1\n", "listed as of one person, but are of 'p001' and 'p002'"),
        ("g1 p1 1\ng1 p2 maybe\n", "expected 1 or 0"),
    ],
)
def test_bad_template_pairs_are_named(db, path, tmp_path, pairs, cause):
    files = (
        save(tmp_path / "t.csv", template_table()),
        "--pairs",
        save(tmp_path / "pairs.txt", pairs),
    )
    assert cause in cli("import", "protocol", path, *files, status=2).stderr


def test_an_open_set_has_probes_of_nobody_enrolled(db, path):
    cli("split", path, "open", "--unknown", 0.4)
    assert roles(path, "open")["g1", "eval", "gallery"] == (9, 9)
    assert roles(path, "open")["g1", "eval", "probe"] == (81, 15)
    arguments = ("embedding", "--options", '{"calibrate": false}', "--table", "fnir")
    table = printed("evaluate", path, "open", *arguments, "--fpir", "0.5,0.05,0.001")
    searches = db.rows("""SELECT max(score), genuine, (SELECT count(*) FROM face_scores AS own
                                 WHERE own.probe_id = trial.probe_id AND genuine)
                          FROM face_scores AS trial GROUP BY probe_id""")
    top, first, mated = map(np.array, zip(*searches, strict=True))
    for row in table[:2]:
        allowed = [t for t in top if np.mean(top[mated == 0] >= t) <= row["fpir"]]
        found = np.mean(((top >= min(allowed)) & (first == 1))[mated == 1])
        assert row["fnir_percent"] == pytest.approx(100 * (1 - found))
    assert [(row["non_mated"], row["too_few_trials"]) for row in table] == [
        (72, 0),
        (72, 1),
        (72, 1),
    ]
    assert table[2]["fnir_percent"] is None


def test_k_training_images_a_person(db, path):
    cli("split", path, "k", "--train-images", 2, "--folds", 3)
    sizes = {"world": (60, 30), "gallery": (60, 30), "probe": (120, 30)}
    assert roles(path, "k") == {(f"g{n}", "eval", r): sizes[r] for n in (1, 2, 3) for r in sizes}
    drawn = db.rows("""SELECT * FROM face_split('{"train_images": 2, "folds": 3}')""")
    stored = "SELECT fold, split, role, image_id FROM face_protocol_images"
    assert sorted(drawn) == sorted(db.rows(stored))
    assert len({row[3] for row in drawn if row[2] == "world"}) > 100
    note = "k/embedding: 30 tested subjects and"
    assert note in cli("evaluate", path, "k", "embedding").stdout

    db.rows("""INSERT INTO face_protocol_images SELECT protocol, fold, split, 'world', image_id
               FROM face_protocol_images WHERE role = 'probe' LIMIT 1""")
    assert "trained on its probes" in cli("evaluate", path, "k", "embedding", status=2).stderr


def test_folds_of_pairs_may_train_on_each_other(db, path, tmp_path):
    lines = ["2 8"]
    for fold in (range(8), range(8, 16)):
        lines += [f"p{p:03} 1 2" for p in fold] + [f"p{p:03} 3 p{p ^ 1:03} 4" for p in fold]
    cli("import", "protocol", path, save(tmp_path / "x.txt", "\n".join(lines)), "--cross-train")
    assert roles(path, "x") == {(fold, "eval", "world"): (32, 8) for fold in "12"}
    cli("evaluate", path, "x", "embedding", "--options", '{"norm": "s"}')


def test_another_system_scores_the_exported_trials(db, path, tmp_path):
    cli("split", path, "p")
    listed = list(csv.DictReader(io.StringIO(cli("export", "protocol", path, "p").stdout)))
    assert len(listed) == db.value("SELECT count(*) FROM face_trials")
    cli("evaluate", path, "p", "embedding", "--options", '{"calibrate": false}')
    place = PEOPLE.names.index
    lines = ["fold,gallery,probe,score"] + [
        f"{t['fold']},{t['gallery']},{t['probe']},{COSINES[place(t['gallery']), place(t['probe'])]}"
        for t in listed
    ]
    file = save(tmp_path / "theirs.csv", "\n".join(lines))
    cli("import", "scores", path, file, "--run", "p/theirs")
    ours, theirs = printed("report", path, "--table", "protocols")
    assert (theirs["method"], theirs["protocol"]) == ("theirs", "p")
    assert (theirs["rank1_percent"], theirs["eer_percent"]) == (
        ours["rank1_percent"],
        pytest.approx(ours["eer_percent"]),
    )
    assert (
        "imported" in cli("evaluate", path, "p", "embedding", "--run", "p/theirs", status=2).stderr
    )

    save(file, f"{PEOPLE.names[0]} {PEOPLE.names[1]} 0.9\n{PEOPLE.names[0]} absent.jpg 0.1\n")
    assert "'absent.jpg' is no stored image" in cli("import", "scores", path, file, status=2).stderr
    save(file, f"gallery,probe,genuine,score\n{PEOPLE.names[0]},{PEOPLE.names[1]},0,0.9\n")
    assert "listed as of two people" in cli("import", "scores", path, file, status=2).stderr


def test_exported_templates_import_again(templates, path, tmp_path):
    cli("export", "protocol", path, "t", "--roles", "-o", tmp_path / "roles.csv")
    cli("export", "protocol", path, "t", "-o", tmp_path / "pairs.csv")
    cli("import", "protocol", path, tmp_path / "roles.csv", "--pairs", tmp_path / "pairs.csv")
    scores = "SELECT gallery_label, probe_label, score FROM face_evaluate(?, 'embedding')"
    assert templates.rows(scores, "roles") == templates.rows(scores, "t")


def test_a_npy_matrix_takes_its_subjects_from_the_database(db, path, tmp_path):
    db.rows("UPDATE face_images SET name = 'image ' || (id - 1)")
    np.save(tmp_path / "s.npy", COSINES[1:60:6, :60:6])
    probes = save(tmp_path / "rows.txt", "".join(f"image {i}\n" for i in range(1, 60, 6)))
    gallery = save(tmp_path / "columns.txt", "".join(f"image {i}\n" for i in range(0, 60, 6)))
    cli("import", "scores", path, tmp_path / "s.npy", "--probes", probes, "--gallery", gallery)
    for g, p, score, genuine in db.rows(
        "SELECT gallery_id, probe_id, score, genuine FROM face_scores"
    ):
        assert (score, genuine) == (COSINES[p - 1, g - 1], p == g + 1)
    assert db.value("SELECT count(*) FROM face_scores") == 100
