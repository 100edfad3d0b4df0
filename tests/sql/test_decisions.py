"""face_quality, face_decide and face_identify, and the rule that a pair needs a reference."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from tests.defects import jpeg, spoilt
from tests.galleries import enrol, unit_vectors
from tests.groups import compose, lfw
from tests.photos import LONDON, NETWORKS, read_rows
from tests.product import cli, connect

PEOPLE = ["001", "002", "003", "004"]


def photo(person, shot="03", *defect):
    path = f"images/{person}_{shot}.jpg"
    if not defect:
        return (LONDON / path).read_bytes()
    return spoilt(next(r for r in read_rows(LONDON / "manifest.csv") if r["path"] == path), *defect)


def one(database, query, *values):
    cursor = database.execute(query, values)
    [row] = cursor.fetchall()
    return dict(zip((column[0] for column in cursor.description), row, strict=True))


@pytest.fixture(scope="module")
def staff_original(data, built_once):
    def build(path):
        with closing(connect(path)) as database:
            database.rows("SELECT face_store_defaults()")
            for person in PEOPLE:
                file = photo(person, "03", *(("blur", 6) if person == "004" else ()))
                database.rows(
                    "INSERT INTO face_enrolments VALUES ('staff', face_add(?, ?))", person, file
                )

    return built_once("staff.db", build)


@pytest.fixture
def staff_path(staff_original, tmp_path):
    """Images 1 to 4, one a person. The last is blurred."""
    return shutil.copy(staff_original, tmp_path)


@pytest.fixture
def staff(staff_path):
    with closing(connect(staff_path)) as database:
        yield database


@pytest.mark.parametrize(
    ("defect", "reason"),
    [
        (("small", 6), "too small"),
        (("cut below", 5), "cuts off"),
        (("dark", 0.12), "too dark"),
        (("overexposed", 3), "overexposed"),
        (("noise", 40), "noisy"),
        (("pixelated", 8), "pixelated"),
        (("blur", 5), "blurred"),
        (("shake down", 17), "blurred"),
        (("side light", 0.08), "shadow"),
        (("sunglasses", 29), "hides the eyes"),
        (("blue mask", 55), "hides the mouth"),
    ],
)
def test_each_flaw_is_named(staff, defect, reason):
    found = one(staff, "SELECT * FROM face_quality(?)", photo("001", "03", *defect))
    assert found["usable"] == 0
    assert reason in found["reason"]


def test_quality_is_the_same_stored_or_not(staff):
    stored = one(staff, "SELECT * FROM face_quality(1)")
    assert (stored["usable"], stored["reason"], stored["inside"]) == (1, None, 1)
    assert one(staff, "SELECT * FROM face_quality(?)", photo("001")) == stored
    staff.rows("DELETE FROM face_models WHERE kind = 'verifier'")
    assert one(staff, "SELECT * FROM face_quality(1)") == stored
    query = "SELECT subject FROM face_images, face_quality(id) WHERE NOT usable"
    assert staff.column(query) == ["004"]


def test_a_pair_needs_one_usable_reference(staff):
    blurred = photo("001", "08", "blur", 4)
    assert one(staff, "SELECT * FROM face_decide(1, ?)", blurred)["outcome"] == "match"
    assert one(staff, "SELECT * FROM face_decide(4, ?)", photo("004", "08"))["outcome"] == "match"
    stranger = one(staff, "SELECT * FROM face_decide(2, ?)", blurred)
    assert stranger["outcome"] == "no match"
    assert stranger["score"] == staff.value("SELECT face_verify(2, ?)", blurred)
    assert stranger["threshold"] == staff.value("SELECT face_threshold(0.01)")

    both = one(staff, "SELECT * FROM face_decide(4, ?)", blurred)
    assert (both["outcome"], both["score"]) == ("undecided", None)
    assert both["reason"] == "the enrolled photo is blurred, and the probe is blurred"
    for _ in ("by the long way", "by the shortcuts"):
        assert staff.column("SELECT face_verify(4, id) IS NULL FROM face_images") == [0, 0, 0, 1]


def test_a_bare_network_withholds_no_score(staff):
    files = [
        (NETWORKS / f"face-reidentification-retail-0095.{end}").read_bytes()
        for end in ("xml", "bin")
    ]
    staff.rows(
        "INSERT INTO face_models (name, model) VALUES ('bare', face_network(?, NULL, ?))", *files
    )
    assert staff.value("SELECT face_verify(4, 4, 'bare')") == pytest.approx(1)
    found = one(staff, """SELECT * FROM face_decide(1, 2, '{"model": "bare"}')""")
    assert found["outcome"] == "undecided"
    assert "no held-out scores" in found["reason"]


def test_a_search_with_a_poor_probe_is_exact(staff):
    probe = photo("004", "08", "blur", 6)
    scan = staff.rows(
        """SELECT subject, face_verify(id, ?) AS score FROM face_images
           WHERE score NOT NULL ORDER BY score DESC""",
        probe,
    )
    assert len(scan) == 3
    for k in (1, 4):
        assert (
            staff.rows("SELECT subject, score FROM face_search('staff', ?, ?)", probe, k)
            == scan[:k]
        )


def test_every_face_of_a_probe_is_answered(staff):
    group = jpeg(compose(["002_08", "009_08", "001_07"]), 90)
    rows = staff.rows(
        "SELECT outcome, subject, face FROM face_identify('staff', ?) ORDER BY x", group
    )
    assert [row[:2] for row in rows] == [("match", "002"), ("no match", None), ("match", "001")]
    chosen = json.dumps({"face": rows[2][2]})
    assert (
        one(staff, "SELECT * FROM face_identify('staff', ?, ?)", group, chosen)["subject"] == "001"
    )
    assert one(staff, "SELECT * FROM face_decide(1, ?, ?)", group, chosen)["outcome"] == "match"
    assert "option face" in one(staff, "SELECT * FROM face_decide(1, ?)", group)["reason"]


def test_a_photo_of_nobody_is_undecided_and_cannot_be_enrolled(staff):
    nobody = jpeg(Image.new("RGB", (200, 200), "grey"), 90)
    for call in ("face_identify('staff', ?)", "face_decide(1, ?)"):
        found = one(staff, f"SELECT * FROM {call}", nobody)
        assert found["outcome"] == "undecided"
        assert "no face" in found["reason"]
    with pytest.raises(sqlite3.Error, match="no face was found"):
        staff.rows("INSERT INTO face_enrolments VALUES ('staff', face_add('x', ?))", nobody)
    with pytest.raises(sqlite3.Error, match="no face was found"):
        staff.rows(
            "UPDATE face_enrolments SET image_id = face_add('x', ?) WHERE image_id = 1", nobody
        )


def test_a_claim_is_held_against_that_subject_alone(staff):
    def claim(subject):
        options = json.dumps({"subject": subject})
        return one(staff, "SELECT * FROM face_identify('staff', ?, ?)", photo("001", "08"), options)

    assert (claim("001")["outcome"], claim("002")["outcome"]) == ("match", "no match")
    assert claim("001")["threshold"] == staff.value("SELECT face_threshold(0.01)")
    with pytest.raises(sqlite3.Error, match="no subject named 'x' is enrolled"):
        claim("x")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("1, NULL", "missing file"),
        ("""1, 2, '{"fmr": 1}'""", "between 0 and 1"),
        ("""1, 2, '{"fmr": 0.1, "threshold": 1}'""", "not both"),
        ("""1, 2, '{"face": 2}'""", "one face"),
    ],
)
def test_bad_arguments_are_errors(staff, arguments, cause):
    with pytest.raises(sqlite3.Error, match=cause):
        staff.rows(f"SELECT * FROM face_decide({arguments})")


def test_the_commands_print_the_decisions(staff_path, tmp_path):
    (tmp_path / "probes").mkdir()
    (tmp_path / "probes/a.jpg").write_bytes(photo("001", "08"))
    (tmp_path / "probes/b.jpg").write_bytes(photo("002", "08"))
    blurred = tmp_path / "blurred.jpg"
    blurred.write_bytes(photo("005", "08", "blur", 6))
    rows = json.loads(
        cli("search", staff_path, "staff", tmp_path / "probes", "-k", 1, "--json").stdout
    )
    assert [(row["subject"], row["outcome"]) for row in rows] == [
        ("001", "match"),
        ("002", "match"),
    ]
    claim = ["verify", staff_path, "staff", tmp_path / "probes/a.jpg", "--subject"]
    cli(*claim, "001")
    cli(*claim, "002", status=1)
    assert "undecided" in cli("verify", staff_path, 4, blurred, status=2).stdout
    said = cli("enrol", staff_path, "staff", blurred, "--subject", "005").stdout
    assert "Not a usable reference, as the photo is blurred (1)" in said


def test_a_gallery_sets_its_own_threshold_and_follows_its_growth(db, tmp_path):
    vectors = unit_vectors(2600, 32)
    enrol(db, "g", map(str, range(11)), vectors[:11])
    with pytest.raises(sqlite3.Error, match="12 people or more"):
        db.rows("SELECT face_search_threshold('g', 0.05)")
    thresholds = []
    for first, end in ((11, 60), (60, 600)):
        enrol(db, "g", map(str, range(first, end)), vectors[first:end])
        thresholds.append(db.value("SELECT face_search_threshold('g', 0.05)"))
        let_in = np.mean((vectors[600:] @ vectors[:end].T).max(axis=1) >= thresholds[-1])
        assert 0.005 <= let_in <= 0.08
    assert thresholds[1] > thresholds[0]

    query = """SELECT subject, threshold FROM face_identify('g', ?, '{"fmr": 0.05}')"""
    db.rows("DELETE FROM face_enrolments WHERE image_id = 600")
    found = db.rows(query, vectors[7].tobytes())
    assert found[0][0] == "7"
    assert db.value("SELECT count(*) FROM face_search_blocks WHERE probe_view = -1") == 1
    db.rows("VACUUM INTO ?", str(tmp_path / "copy.db"))
    with closing(connect(tmp_path / "copy.db")) as copy:
        assert copy.rows(query, vectors[7].tobytes()) == found


def test_a_person_under_two_names_hardly_moves_the_threshold(db):
    vectors = unit_vectors(100, 64)
    enrol(db, "g", map(str, range(100)), vectors)
    before = db.value("SELECT face_search_threshold('g', 0.01)")
    enrol(db, "g", ["again"], vectors[:1])
    assert db.value("SELECT face_search_threshold('g', 0.01)") == pytest.approx(before, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(("people", "most_missed"), [(30, 0.12), (300, 0.12), (3000, 0.22)])
def test_searches_of_lfw_keep_their_rate(db, data, people, most_missed):
    vectors, names = lfw()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    _, whose = np.unique(names, return_inverse=True)
    random = np.random.default_rng(people)
    rates = []
    for gallery in map(str, range(20)):
        order = random.permutation(len(vectors))
        each = order[np.unique(whose[order], return_index=True)[1]]  # one photo of every person
        enrolled, strangers = np.split(random.permutation(each), [people])
        enrol(db, gallery, (names[i] for i in enrolled), vectors[enrolled])
        threshold = db.value("SELECT face_search_threshold(?, 0.01)", gallery)
        own = dict(zip(whose[enrolled], enrolled, strict=True))
        mates = {whose[i]: i for i in order if own.get(whose[i], i) != i}
        genuine = np.array([vectors[i] @ vectors[own[person]] for person, i in mates.items()])
        best = (vectors[strangers[:1000]] @ vectors[enrolled].T).max(axis=1)
        rates.append((np.mean(best >= threshold), np.mean(genuine < threshold)))
    let_in, missed = np.mean(rates, axis=0)
    print(f"{people} people: let in {let_in:.2%}, missed {missed:.2%}")
    assert let_in <= 0.02
    assert missed <= most_missed
