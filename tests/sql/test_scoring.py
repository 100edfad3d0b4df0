"""face_train, face_verify, face_match and face_crop: their answers and their errors."""

import io
import json
import sqlite3
import struct
import threading

import numpy as np
import pytest
from PIL import Image

from tests.product import connect

QUICK = '{"tune": false, "calibrate": false}'


def store_model(db, name, method="patch_whole"):
    db.rows(
        "INSERT INTO face_models (name, model) SELECT ?, face_train(?, id, ?) FROM face_images"
        " WHERE pose IN ('front', 'left30')",
        *(name, method, QUICK),
    )


def test_every_path_gives_the_same_score(small_path):
    gallery, probes = json.dumps([1, 13, 25, 1]), json.dumps(list(range(1, 21)))
    matched = connect(small_path).rows("SELECT * FROM face_match(?, ?)", gallery, probes)
    assert len(matched) == 80
    db = connect(small_path)
    db.rows("SELECT face_config('cache_mb', 0)")
    for g, p, score, genuine in matched:
        assert db.rows("SELECT face_verify(?1, ?2), verify_patch_whole(?1, ?2, 'demo')", g, p) == [
            (score, score)
        ]
        assert genuine == ((g - 1) // 10 == (p - 1) // 10)


def test_a_query_that_cycles_through_models_keeps_them(small):
    """More of them than their own share of the cache holds."""
    small.rows("""INSERT INTO face_models (name, model)
                  SELECT value, model FROM face_models, json_each('[1, 2, 3, 4, 5, 6]')""")
    megabytes = small.value("SELECT sum(length(model)) >> 20 FROM face_models") + 1
    small.rows("SELECT face_config('cache_mb', ?)", megabytes)
    statements = []
    small.set_trace_callback(statements.append)
    small.rows("""SELECT sum(face_verify(1, id, model.name))
                  FROM face_images CROSS JOIN face_models AS model WHERE id <= 20""")
    assert 7 <= sum("SELECT model FROM main.face_models" in text for text in statements) <= 14


def test_a_model_is_portable_and_describes_itself(small, db):
    blob = small.value("SELECT model FROM face_models")
    db.rows("INSERT INTO face_models (name, model) VALUES ('copy', ?)", blob)
    method, options, subjects, rate = db.rows(
        "SELECT method, options, subjects, eer(scores) FROM face_models"
    )[0]
    assert (method, json.loads(options)["direction"]) == ("patch_whole", "symmetric")
    assert json.loads(subjects) == [f"synthetic/{n:03}" for n in range(2, 17, 2)]
    assert 0 < rate < 0.5


def test_the_model_is_never_picked_silently(small):
    expected = small.value("SELECT face_verify(1, 3)")
    store_model(small, "second")
    store_model(small, "third", "joint")
    assert small.value("SELECT face_verify(1, 3)") == expected
    small.rows("UPDATE face_models SET is_default = 0")
    assert small.value("SELECT verify_joint(1, 3) = face_verify(1, 3, 'third')")
    with pytest.raises(sqlite3.OperationalError, match="several models fit: 'demo', 'second';"):
        small.rows("SELECT verify_patch_whole(1, 3)")
    with pytest.raises(sqlite3.OperationalError, match="is a joint model; expected patch_whole"):
        small.rows("SELECT verify_patch_whole(1, 3, 'third')")


def test_null_and_no_face_give_null(small):
    small.rows("DELETE FROM face_landmarks WHERE image_id = 5 AND name = 'nose_tip'")
    calls = ["face_verify(NULL, 1)", "face_verify(1, 2, NULL)", "face_verify(5, 1)", "face_crop(5)"]
    assert small.rows(f"SELECT {', '.join(calls)}") == [(None,) * 4]
    assert small.column("SELECT score FROM face_match('[1]', '[5]')") == [None]
    assert small.rows("SELECT * FROM face_match('[]', '[1]')") == []


def test_an_untrained_pose_uses_the_nearest_within_thirty_degrees(small):
    expected = small.value("SELECT face_verify(1, 9)")
    small.rows("INSERT INTO face_poses VALUES ('wide', 80, 0)")
    small.rows("UPDATE face_images SET pose = 'wide' WHERE id = 9")
    assert small.value("SELECT face_verify(1, 9)") == expected
    small.rows("UPDATE face_poses SET yaw = 120 WHERE name = 'wide'")
    with pytest.raises(sqlite3.OperationalError, match="image 9 is in pose 'wide', which is not"):
        small.rows("SELECT face_verify(1, 9)")


def test_crops_and_synthesised_views_are_pngs(small):
    store_model(small, "views", "transformed")
    crop, view = small.rows("SELECT face_crop(3, 'demo'), face_synthesise(3, 'front', 'views')")[0]
    assert crop != view
    for png in (crop, view):
        assert struct.unpack(">4x4s4x4sII", png[:24]) == (b"\r\n\x1a\n", b"IHDR", 64, 74)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("face_verify(1, 9999)", "face_verify: no image has the id 9999"),
        ("face_verify('one', 2)", "gallery is the text 'one'"),
        ("face_verify(1, 2.5)", "probe is 2.5"),
        ("face_verify(1, x'00ff')", "face_verify: "),
        ("face_verify(1, '[1, 2]')", "has no photo"),
        ("face_verify(1, 2, 'nope')", "no model is named 'nope'; stored models: 'demo'"),
        ("verify_gda(1, 2)", "no gda model is stored"),
        ("* FROM face_match('[1]')", "probe_ids is missing"),
        ("""* FROM face_match('["1"]', '[2]')""", "expected a JSON array of image ids"),
        ("face_train('nope', id) FROM face_images", "'nope'.*patch_whole"),
        ("""face_train('joint', id, '{"bta": 1}') FROM face_images""", "unknown option 'bta'"),
        ("face_train('joint', id, json_object('seed', id)) FROM face_images", "same on every row"),
        ("face_train('joint', name) FROM face_images", "image_id is the text"),
        ("face_train('joint', id) FROM face_images WHERE 0", "no images to train on"),
        ("face_train('joint', id) FROM face_images WHERE id < 11", "subject"),
        ("face_config('threads', 0)", "threads is 0"),
    ],
)
def test_errors_name_the_function_and_the_value(small, query, cause):
    with pytest.raises(sqlite3.OperationalError, match=cause):
        small.rows(f"SELECT {query}")


def test_a_damaged_model_is_refused(small):
    blob = small.value("SELECT model FROM face_models")
    flipped = blob[:5000] + bytes([blob[5000] ^ 1]) + blob[5001:]
    for damaged in (flipped, blob[: len(blob) // 2], blob[:6], b"", "text"):
        with pytest.raises(sqlite3.OperationalError, match="model"):
            small.rows("UPDATE face_models SET model = ?", damaged)
    assert small.value("SELECT model FROM face_models") == blob


def test_an_interrupted_training_stops_and_leaves_nothing(small_path):
    db = connect(small_path, check_same_thread=False)
    before = small_path.read_bytes()
    threading.Timer(0.1, db.interrupt).start()
    with pytest.raises(sqlite3.OperationalError, match="interrupt"):
        db.rows("""INSERT INTO face_models (name, model)
                   SELECT 'slow', face_train('dense', id) FROM face_images""")
    assert not db.in_transaction
    assert small_path.read_bytes() == before
    assert db.value("SELECT face_verify(1, 3)") is not None


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("corner", [(0, 0), (205, 131), (456, 356)])
def test_a_jpeg_read_only_around_the_face_gives_the_crop_of_all_its_pixels(
    small, corner, progressive
):
    face = Image.open(io.BytesIO(small.value("SELECT photo FROM face_photos WHERE image_id = 1")))
    photo = Image.effect_noise((600, 500), 60)
    photo.paste(face, corner)
    jpeg, png = io.BytesIO(), io.BytesIO()
    photo.save(jpeg, "JPEG", progressive=progressive)
    Image.open(jpeg).save(png, "PNG")
    points = small.rows("SELECT name, x + ?, y + ? FROM face_landmarks WHERE image_id = 1", *corner)
    options = json.dumps({"pose": "front", "landmarks": {name: xy for name, *xy in points}})
    crop = "SELECT face_crop(face_add('wide', ?, ?))"
    assert small.value(crop, jpeg.getvalue(), options) == small.value(crop, png.getvalue(), options)


def test_a_large_jpeg_gives_the_crop_of_the_same_pixels_as_png(small):
    """The JPEG is decoded at a fraction of its size, and the PNG whole."""
    photo = Image.open(io.BytesIO(small.value("SELECT photo FROM face_photos WHERE image_id = 1")))
    points = small.rows("SELECT name, x * 10, y * 10 FROM face_landmarks WHERE image_id = 1")
    options = json.dumps({"pose": "front", "landmarks": {name: xy for name, *xy in points}})
    crops = []
    for kind in ("JPEG", "PNG"):
        file = io.BytesIO()
        photo.resize((1440, 1440)).save(file, kind, quality=98)
        crop = small.value("SELECT face_crop(face_add('big', ?, ?))", file.getvalue(), options)
        crops.append(np.asarray(Image.open(io.BytesIO(crop)), float))
    assert 0 < abs(crops[0] - crops[1]).mean() < 0.5
