"""What a recognition network is fed, checked by computing the generated one's answer in NumPy."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from tests.networks import BLOCK, network_of, weights
from tests.photos import LONDON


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
