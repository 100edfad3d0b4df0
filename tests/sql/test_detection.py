"""face_detect, and the landmarks and poses that face_add fills in."""

import bz2
import io
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from tests.photos import LONDON, YUNET
from tests.product import connect

pytestmark = pytest.mark.usefixtures("data")

POINTS = ["left_eye", "right_eye", "nose_tip", "left_mouth", "right_mouth"]


@pytest.fixture
def yunet(db):
    db.rows(
        "INSERT INTO face_models(name, model) VALUES ('y', face_network(?))", YUNET.read_bytes()
    )
    return db


def portrait(name="001_03"):
    return Image.open(LONDON / f"images/{name}.jpg")


def saved(image, kind="BMP", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def collage(size, *parts):
    canvas = Image.new("RGB", size, "grey")
    for image, corner in parts:
        canvas.paste(image, corner)
    return saved(canvas, "JPEG", quality=95)


def points(database, photo):
    """Each face's five landmarks."""
    faces = map(json.loads, database.column("SELECT landmarks FROM face_detect(?)", photo))
    return [np.array([face[name] for name in POINTS]) for face in faces]


def distance(found, expected):
    return np.linalg.norm(found - expected, axis=1).mean()


def add(database, photo, **options):
    """The stored landmarks, each as x, y and source."""
    image = database.value("SELECT face_add('ada', ?, ?)", photo, json.dumps(options))
    rows = database.rows("SELECT name, x, y, source FROM face_landmarks WHERE image_id = ?", image)
    return {name: tuple(rest) for name, *rest in rows}


def test_a_row_describes_the_face(yunet):
    photo = saved(portrait("001_04"))
    [(x, y, width, height, _, yaw, pitch, confidence)] = yunet.rows(
        "SELECT * FROM face_detect(?)", photo
    )
    [found] = points(yunet, photo)
    assert ((found > (x, y)) & (found < (x + width, y + height))).all()
    assert yaw == pytest.approx(45, abs=15)
    assert pitch == pytest.approx(0, abs=10)
    assert 0.8 < confidence <= 1
    assert add(yunet, photo)["nose_tip"] == (*found[2], "yunet")


def test_null_has_no_rows_and_text_is_an_error(yunet):
    assert yunet.rows("SELECT * FROM face_detect(NULL)") == []
    with pytest.raises(sqlite3.Error, match=r"face_detect.*ada\.jpg"):
        yunet.rows("SELECT * FROM face_detect('ada.jpg')")


def test_every_encoding_gives_the_same_face(yunet, data):
    [expected] = points(yunet, (data / "photos/same-face/rgb8.png").read_bytes())
    for file in (data / "photos/same-face").iterdir():
        [found] = points(yunet, file.read_bytes())
        assert distance(found, expected) < 2.5, file.name


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "turn"), [(3, "ROTATE_180"), (6, "ROTATE_90"), (7, "TRANSVERSE")]
)
def test_orientation_is_followed_in_other_formats(yunet, kind, orientation, turn):
    upright = portrait().crop((50, 0, 400, 450))
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo = saved(upright.transpose(Image.Transpose[turn]), kind, exif=exif, lossless=True)
    np.testing.assert_array_equal(points(yunet, photo), points(yunet, saved(upright)))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cut-50-progressive.jpg", "cut short"),
        ("cut-50.jpg", "cut short"),
        ("cut-50.png", "cut short"),
        ("empty.jpg", "empty"),
        ("huge-30000x30000.png", "30000 x 30000"),
        ("text.jpg", "not an image"),
    ],
)
def test_a_bad_file_is_refused_in_silence(yunet, data, capfd, name, cause):
    with pytest.raises(sqlite3.Error, match=f"face_add.*{cause}"):
        add(yunet, (data / "photos/refuse" / name).read_bytes())
    assert yunet.value("SELECT count(*) FROM face_images") == 0
    assert capfd.readouterr() == ("", "")


def test_unpacking_stops_at_its_limit(yunet):
    with pytest.raises(sqlite3.Error, match="unpacks to more than 256 MB"):
        points(yunet, bz2.compress(b"P5 9 9 255\n") + bz2.compress(bytes(1_000_000)) * 300)


@pytest.mark.parametrize("detector", ["yunet", "db"])
def test_no_face_is_found_where_there_is_none(request, data, detector):
    database = request.getfixturevalue(detector)
    for file in (data / "photos/no-face").iterdir():
        assert points(database, file.read_bytes()) == []
        assert add(database, file.read_bytes()) == {}


def test_no_face_never_verifies(demo, data):
    for file in (data / "photos/no-face").iterdir():
        assert demo.value("SELECT face_verify(?1, ?1)", file.read_bytes()) is None


def test_a_small_face_in_fifty_megapixels(yunet):
    [expected] = points(yunet, saved(portrait()))
    stored = add(yunet, collage((8660, 5774), (portrait(), (7000, 900))))
    found = np.array([stored[name][:2] for name in POINTS])
    assert distance(found - (7000, 900), expected) < 3


def test_a_face_that_fills_its_crop(yunet):
    [expected] = points(yunet, saved(portrait()))
    [found] = points(yunet, saved(portrait().crop((150, 170, 295, 325))))
    assert distance(found + np.array([150, 170]), expected) < 5


@pytest.mark.parametrize("degrees", [25, -90])
def test_a_tilted_face(yunet, degrees):
    [upright] = points(yunet, saved(portrait()))
    [found] = points(yunet, saved(portrait().rotate(degrees, Image.Resampling.BILINEAR)))
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    assert distance(found - 224.5, (upright - 224.5) @ [[cos, -sin], [sin, cos]]) < 4


def test_an_underexposed_face(yunet):
    [expected] = points(yunet, saved(portrait()))
    [found] = points(yunet, saved(portrait().point(lambda level: level // 8)))
    assert distance(found, expected) < 3


def test_faces_of_similar_size_need_a_choice(yunet):
    photo = collage((900, 450), (portrait(), (0, 0)), (portrait("002_03"), (450, 0)))
    faces = points(yunet, photo)
    with pytest.raises(sqlite3.Error, match="2 faces of similar size"):
        add(yunet, photo)
    assert add(yunet, photo, name="second", face=2)["nose_tip"][:2] == tuple(faces[1][2])


def test_a_bystander_is_listed_but_needs_no_choice(yunet):
    photo = collage((900, 450), (portrait(), (450, 0)), (portrait("002_03").reduce(5), (0, 0)))
    main, bystander = points(yunet, photo)
    assert bystander.max() < 90
    assert add(yunet, photo)["nose_tip"][:2] == tuple(main[2])


@pytest.mark.parametrize(("detector", "source"), [("yunet", "yunet"), ("db", "completed")])
def test_given_eyes_choose_the_face_and_gain_a_nose(request, detector, source):
    photo = collage((900, 450), (portrait("002_03"), (0, 0)), (portrait(), (450, 0)))
    eyes = {"left_eye": [638, 210], "right_eye": [709, 208]}
    stored = add(request.getfixturevalue(detector), photo, landmarks=eyes)
    assert stored["left_eye"][:2] == (638, 210)
    assert stored["nose_tip"] == (pytest.approx(670, abs=6), pytest.approx(253, abs=6), source)


def test_cascades_serve_without_a_network(db):
    x, y, source = add(db, saved(portrait()))["left_eye"]
    assert (x, y, source) == (pytest.approx(188, abs=6), pytest.approx(210, abs=6), "cascade")


def test_detection_needs_no_tables():
    with closing(connect()) as database:
        assert len(points(database, saved(portrait()))) == 1


def test_a_strangers_detector_runs_only_on_request(tmp_path):
    altered = YUNET.read_bytes() + b"\x32\x01?"  # the field doc_string
    with closing(connect(tmp_path / "theirs.db")) as theirs:
        theirs.rows("SELECT face_init(), face_config('unknown_networks', 1)")
        theirs.rows("INSERT INTO face_models(name, model) VALUES ('y', face_network(?))", altered)
    with closing(connect(tmp_path / "theirs.db")) as ours:
        for _ in range(2):  # the second time, after consent was withdrawn
            with pytest.raises(sqlite3.Error, match="unknown_networks"):
                points(ours, saved(portrait()))
            ours.rows("SELECT face_config('unknown_networks', 1)")
            assert len(points(ours, saved(portrait()))) == 1
            ours.rows("SELECT face_config('unknown_networks', 0)")
