"""Landmarks, vectors and names, as other programs hand them to SQL."""

import io
import json
import sqlite3

import numpy as np
import pytest

from tests.cli.trees import blank

PHOTO = blank(200, 160)
FACE = {
    "left_eye": (70, 60),
    "right_eye": (130, 62),
    "nose_tip": (100, 95),
    "left_mouth": (75, 120),
    "right_mouth": (125, 121),
}


def add(db, points):
    return db.value("SELECT face_add('a', ?, ?)", PHOTO, json.dumps({"landmarks": points}))


def moved(change, count=5):
    return {name: change(*at) for name, at in list(FACE.items())[:count]}


def swapped(part, count=5):
    left, right = f"left_{part}", f"right_{part}"
    return moved(lambda *at: at, count) | {left: FACE[right], right: FACE[left]}


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        *((swapped("eye", count), "left_eye and right_eye") for count in (2, 3, 5)),
        (swapped("mouth"), "left_mouth and right_mouth"),
        (moved(lambda x, y: (y, x)), "x comes before y"),
        (moved(lambda x, y: (x, 160 - y)), "y counts down"),
        (moved(lambda x, y: (x / 200, y / 160)), "not fractions"),
        (moved(lambda x, y: (0, 0)), "not marked"),
        (FACE | {"nose_tip": (-1, -1)}, "not marked"),
        (moved(lambda x, y: (50, 50)), "all the landmarks are at"),
        (moved(lambda x, y: (2 * x, 2 * y)), "outside the photo's 200 x 160"),
        (FACE | {"nose_tip": (1000, 95)}, "nose_tip is at"),
    ],
)
def test_impossible_landmarks_are_refused(db, points, cause):
    with pytest.raises(sqlite3.OperationalError, match=cause):
        add(db, points)
    assert db.value("SELECT count(*) FROM face_images") == 0


@pytest.mark.parametrize(
    "points",
    [
        moved(lambda x, y: (200 - x, 160 - y)),
        moved(lambda x, y: (200 - y, x)),
        moved(lambda x, y: (x, y + 45)),
        {"left_eye": (101, 60), "right_eye": (99, 60), "nose_tip": (130, 95)},
        FACE | {"shoulder": (-40, 400)},
    ],
    ids=["upside down", "on its side", "cut by the edge", "profile", "other names"],
)
def test_unusual_faces_are_kept(db, points):
    add(db, points)
    stored = db.rows("SELECT name, x, y FROM face_landmarks WHERE source = 'given'")
    assert {name: (x, y) for name, x, y in stored} == points


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def stored(db, value, **options):
    """The vector that a value becomes in an empty database."""
    db.rows("DELETE FROM face_images")
    db.rows("SELECT face_add_vector('a', ?, ?)", value, json.dumps(options))
    return np.frombuffer(db.value("SELECT vector FROM face_vectors"), np.float32)


def vectors(length):
    """Synthetic, with the shapes that networks' outputs have."""
    random = np.random.default_rng(length)
    for _ in range(10):
        normal = random.normal(size=length)
        yield from (normal, 30 * normal, normal / np.linalg.norm(normal), normal.clip(0))
        yield from (random.random(length), normal / np.arange(1, length + 1))


FORMS = {
    "float64": lambda v: v.tobytes(),
    "float64 of float32": lambda v: v.astype("f4").astype("f8").tobytes(),
    "float64 of float16": lambda v: v.astype("f2").astype("f8").tobytes(),
    "float16": lambda v: v.astype("f2").tobytes(),
    "bfloat16": lambda v: v.astype("f4").view("u2")[1::2].tobytes(),
    "npy": npy,
    "npy of one row": lambda v: npy(v.astype("f4")[None]),
    "big-endian npy": lambda v: npy(v.astype(">f2")),
    "json file": lambda v: b"\xef\xbb\xbf" + json.dumps(v.tolist(), indent=1).encode(),
    "savetxt": lambda v: "".join(f"{x:e}\r\n" for x in v).encode(),
    "printed": str,
    "nested": lambda v: json.dumps([v.tolist()]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("length", [128, 512])
def test_every_form_gives_the_same_vector(db, form, length):
    for vector in vectors(length):
        np.testing.assert_allclose(stored(db, FORMS[form](vector)), vector, 0.01, 1e-6)


@pytest.mark.parametrize("length", [2, 4, 8, 16, 64, 128, 2048])
def test_float32_is_never_taken_for_another_type(db, length):
    random = np.random.default_rng(1)
    plain = [vector for vector in vectors(length) if vector.any()]
    dead = random.normal(size=length) * np.where(random.random(length) < 0.3, 1e-25, 1)
    softmax = np.exp(3 * random.normal(size=length))
    odd = [dead, softmax / softmax.sum(), np.eye(length)[1], np.arange(length) % 2]
    odd += [np.full(length, 0.9), np.arange(length), 1e-30 * plain[0], 1e30 * plain[0]]
    for vector in (*plain, *odd, *(vector.astype("f2") for vector in plain)):
        as_float32 = vector.astype("f4")
        np.testing.assert_array_equal(stored(db, as_float32.tobytes()), as_float32)


def test_a_probe_is_read_like_a_stored_vector(db):
    a, b, *_ = (vector for vector in vectors(128) if (vector > 0).all())
    image = db.value("SELECT face_add_vector('a', ?)", npy(a))
    cosine = a @ b / np.linalg.norm(a) / np.linalg.norm(b)
    assert db.value("SELECT verify_embedding(?, ?)", image, b.tobytes()) == pytest.approx(cosine)


@pytest.mark.parametrize(
    "vector",
    [
        np.array([0.1, -0.7, 0.3, 0.9]),
        np.arange(1.0, 9),
        np.random.default_rng(1).integers(-100, 100, 128, dtype=np.int8),
        np.arange(1, 65, dtype=np.int32),
        np.random.default_rng(1).choice([-1, 1], 128).astype("f2"),
    ],
    ids=["short", "round", "int8", "int32", "signs"],
)
def test_a_stated_type_settles_a_doubt(db, vector):
    with pytest.raises(sqlite3.OperationalError, match="dtype"):
        stored(db, vector.tobytes())
    np.testing.assert_allclose(stored(db, vector.tobytes(), dtype=vector.dtype.name), vector)


def test_a_stated_length_settles_a_doubt(db):
    for dtype in ("f2", "f4", "f8"):
        assert stored(db, np.array([1, 2, 3], dtype).tobytes(), dimensions=3.0).tolist() == [
            1,
            2,
            3,
        ]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (npy(np.ones((2, 4))), "shape '2, 4'"),
        (npy(np.ones(4))[:-8], "cut short"),
        (npy(np.array(["ab"])), "type '<U2'"),
        (b'{"embedding": [0.25, 0.5]}', "cannot be read"),
        ("[0.1 0.2 ... 0.9]", "at '... 0.9'"),
        ("0,5;0,25", "cannot be read"),
        ("1 2\n3 4", "cannot be read"),
        ("[[1, 2], [3, 4]]", "cannot be read"),
        ("[1, 2", "cannot be read"),
    ],
)
def test_what_is_not_one_vector_is_refused(db, value, cause):
    with pytest.raises(sqlite3.OperationalError, match=cause):
        stored(db, value)


def test_a_whole_number_may_be_written_with_a_point(small):
    train = "SELECT face_train('joint', id, ?) FROM face_images WHERE pose = 'front'"
    ranks = "SELECT options ->> 'rank' FROM face_models WHERE name = 'm'"
    small.rows(f"INSERT INTO face_models (name, model) SELECT 'm', ({train})", '{"rank": 3.0}')
    assert small.value(ranks) == 3
    with pytest.raises(sqlite3.OperationalError, match="whole number"):
        small.rows(train, '{"rank": 3.5}')


NAME = "Zo\u00eb Lee"
SPELLINGS = ["Zoe\u0308 Lee", "Zo\u00eb\u00a0Lee", "Zo\u00eb Lee ", "\ufeffZo\u00eb  Lee\u200b\n"]


def test_spellings_of_a_name_are_one_subject(db):
    for number, name in enumerate(SPELLINGS):
        db.rows("SELECT face_add_vector(?, json_array(1, ?))", name, number)
    assert db.column("SELECT name FROM face_subjects") == [NAME]
    db.rows("INSERT INTO face_enrolments SELECT 'g', id FROM face_images")
    search = "SELECT subject FROM face_search('g', '[1, 0]', 1) WHERE subjects = json_array(?)"
    assert db.column(search, SPELLINGS[0]) == [NAME]
    assert db.value("SELECT face_forget(?) ->> 'images'", SPELLINGS[0]) == len(SPELLINGS)
    with pytest.raises(sqlite3.OperationalError, match="subject is empty"):
        db.rows("SELECT face_add_vector(' ', '[1, 2]')")


@pytest.mark.parametrize("old", SPELLINGS[:3])
def test_a_name_stored_in_another_form_keeps_working(db, old):
    db.rows("SELECT face_add_vector('new', '[1, 0]')")
    db.rows("UPDATE face_subjects SET name = ?", old)
    db.rows("SELECT face_add_vector(?, '[1, 1]'), face_add_vector(?, '[1, 2]')", old, NAME)
    assert db.column("SELECT subject FROM face_images") == [old] * 3


def test_forget_erases_every_stored_spelling(db):
    for number, name in enumerate([NAME, *SPELLINGS, "zo\u00eb lee"]):
        image = db.value("SELECT face_add_vector(?, json_array(1, ?))", number, number)
        db.rows("UPDATE face_subjects SET name = ? WHERE name = ?", name, str(number))
    assert db.value("SELECT face_forget(?) ->> 'images'", NAME) == 5
    assert db.column("SELECT id FROM face_images") == [image]
