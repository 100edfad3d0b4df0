"""What a recognition network is fed, checked by computing the generated one's answer in NumPy."""

import io
import json
import sqlite3

import numpy as np
import onnx
import pytest
from PIL import Image

from tests.networks import BLOCK, exported, network_of, weights
from tests.photos import LONDON, NETWORKS


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(("convention", "zero"), [("sface", 0), ("arcface", 127.5)])
def test_it_sees_the_crop_as_red_green_and_blue_planes(db, convention, zero):
    matrix = weights() + np.float32(0.02)  # now brightness matters
    db.rows("SELECT face_config('unknown_networks', 1)")
    db.rows(
        "INSERT INTO face_models(name, model) VALUES ('net', face_network(?, ?))",
        network_of(matrix),
        json.dumps({"input": convention}),
    )

    def unit_vector(photo):
        crop = Image.open(io.BytesIO(db.value("SELECT face_crop(?, 'net')", photo)))
        planes = [np.asarray(plane.convert("F").reduce(BLOCK)) for plane in crop.split()]
        vector = matrix @ (np.ravel(planes) - zero)
        return vector / np.linalg.norm(vector)

    photos = [(LONDON / f"images/{subject}_03.jpg").read_bytes() for subject in ("001", "005")]
    cosine = np.dot(*map(unit_vector, photos))
    assert db.value("SELECT face_verify(?, ?, 'net')", *photos) == pytest.approx(cosine, abs=1e-4)


def store(db, network, options, weights=None):
    db.rows("SELECT face_config('unknown_networks', 1)")
    query = "INSERT INTO face_models(name, model) VALUES ('net', face_network(?, ?, ?))"
    db.rows(query, network, json.dumps(options), weights)


def assert_agrees_with_onnx_runtime(db, network, prepare):
    import onnxruntime  # after tests.product has turned its telemetry off

    photo = (LONDON / "images/001_03.jpg").read_bytes()
    crop = np.asarray(Image.open(io.BytesIO(db.value("SELECT face_crop(?, 'net')", photo))))
    session = onnxruntime.InferenceSession(network)
    batch = np.ascontiguousarray(prepare(crop.astype(np.float32))[None], np.float32)
    [expected] = session.run(None, {session.get_inputs()[0].name: batch})
    ours = np.frombuffer(db.value("SELECT face_embed(?, 'net')", photo), np.float32)
    print(f"largest difference {np.abs(ours - expected.ravel()).max():.1e}")
    assert ours == pytest.approx(expected.ravel(), abs=1e-4)
    return crop.shape


def planes(crop):
    return crop.transpose(2, 0, 1)


@pytest.mark.usefixtures("data")
def test_the_default_network_agrees_with_onnx_runtime(db):
    xml = NETWORKS / "face-reidentification-retail-0095.xml"
    store(db, xml.read_bytes(), {}, xml.with_suffix(".bin").read_bytes())
    converted = (NETWORKS / "reidentification-converted.onnx").read_bytes()
    assert_agrees_with_onnx_runtime(db, converted, lambda crop: planes(crop)[::-1])


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("network", "options", "prepare", "size"),
    [
        (
            exported(["n", 3, 112, 96]),
            {"input": "arcface"},
            lambda c: planes(c) / 127.5 - 1,
            (112, 96),
        ),
        (exported([1, 3, 64, 64], scales_itself=True), {"input": "sface"}, planes, (64, 64)),
        (
            exported(["n", "h", "w", 3]),
            {"size": 160, "channels": "bgr", "mean": [90, 100, 130], "scale": 0.01},
            lambda c: (c[..., ::-1] - [90, 100, 130]) * 0.01,
            (160, 160),
        ),
    ],
    ids=["dynamic batch", "scales itself", "interleaved"],
)
def test_exported_networks_agree_with_onnx_runtime(db, network, options, prepare, size):
    store(db, network, options)
    assert assert_agrees_with_onnx_runtime(db, network, prepare) == (*size, 3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"input": "arcface"}, "different faces all get the same vector"),
        ({"input": "sface", "size": 112}, r"the network's own, \[64, 64\]"),
        ({"input": "sface", "anchors": [[1, 1]] * 5}, "left eye first"),
        ({"input": "sface", "mean": [1, 2]}, "an array of 3"),
        ({"size": 64}, "needs the option 'input'"),
    ],
)
def test_a_wrong_convention_is_refused(db, options, cause):
    with pytest.raises(sqlite3.OperationalError, match=cause):
        store(db, exported([1, 3, 64, 64], scales_itself=True), options)


def test_a_network_with_several_outputs_is_no_recogniser(db):
    model = onnx.load_from_string(network_of(weights()))
    model.graph.output.add().CopyFrom(
        onnx.helper.make_tensor_value_info("row", onnx.TensorProto.FLOAT, None)
    )
    with pytest.raises(sqlite3.Error, match="has 2 outputs"):
        store(db, model.SerializeToString(), {"input": "sface"})
