"""The peer of tests/bench/networks.py: OpenCV's detector, and then the default recogniser.

As a script it compares two photos: python_stack.py NETWORKS RUNTIME A B
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

RUNTIMES = ("OpenCV DNN", "ONNX Runtime")
ANCHORS = np.array([[40.4, 59.1], [87.4, 59.1], [64.0, 82.0], [44.7, 105.6], [83.6, 105.6]])
LONGER_SIDE = 640  # what the detector is published for; larger photos are shrunk to it


def recogniser(file: Path, runtime: str) -> Callable[[Any], Any]:
    if runtime == "OpenCV DNN":
        network = cv2.dnn.readNetFromONNX(str(file))

        def forward(batch: Any) -> Any:
            network.setInput(batch)
            return network.forward()

        return forward
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)
    return lambda batch: session.run(None, {session.get_inputs()[0].name: batch})[0]


def embedder(networks: Path, runtime: str) -> Callable[[bytes], Any]:
    cv2.setNumThreads(1)
    yunet = str(networks / "face_detection_yunet_2023mar.onnx")
    detector = cv2.FaceDetectorYN.create(yunet, "", (320, 320), 0.5)
    recognise = recogniser(networks / "reidentification-converted.onnx", runtime)

    def embed(file: bytes) -> Any:
        photo: Any = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR)
        if (scale := LONGER_SIDE / max(photo.shape)) < 1:
            photo = cv2.resize(photo, None, fx=scale, fy=scale)
        detector.setInputSize(photo.shape[1::-1])
        faces: Any = detector.detect(photo)[1]
        fit, _ = cv2.estimateAffinePartial2D(
            faces[0, 4:14].reshape(5, 2), ANCHORS, method=cv2.LMEDS
        )
        vector = recognise(cv2.dnn.blobFromImage(cv2.warpAffine(photo, fit, (128, 128)))).ravel()
        return vector / np.linalg.norm(vector)

    return embed


if __name__ == "__main__":
    embed = embedder(Path(sys.argv[1]), sys.argv[2])
    print(embed(Path(sys.argv[3]).read_bytes()) @ embed(Path(sys.argv[4]).read_bytes()))
