"""A small ONNX recogniser with random weights, standing in for SFace and ArcFace in tests.

It averages each 8 x 8 block of the crop and multiplies the means by a matrix, so like crops get
like vectors. Nothing was trained: its accuracy says nothing about a published network's.
"""

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

CROP = 112
BLOCK = 8


def weights(dimensions: int = 32, seed: int = 0) -> NDArray[np.float32]:
    """One row per output. Rows sum to zero, so that brightness alone moves no vector."""
    rows = np.random.default_rng(seed).normal(size=(dimensions, 3 * (CROP // BLOCK) ** 2))
    return np.asarray(rows - rows.mean(axis=1, keepdims=True), np.float32)


def recogniser(dimensions: int = 32, seed: int = 0) -> bytes:
    return network_of(weights(dimensions, seed))


def network_of(matrix: NDArray[np.float32]) -> bytes:
    """The ONNX file. Its checksum is nobody's, so it runs only where unknown networks may."""
    block = [BLOCK, BLOCK]
    nodes = [
        helper.make_node("AveragePool", ["crop"], ["means"], kernel_shape=block, strides=block),
        helper.make_node("Flatten", ["means"], ["row"]),
        helper.make_node("Gemm", ["row", "weights"], ["vector"], transB=1),
    ]
    graph = helper.make_graph(
        nodes,
        "recogniser",
        [helper.make_tensor_value_info("crop", TensorProto.FLOAT, [1, 3, CROP, CROP])],
        [helper.make_tensor_value_info("vector", TensorProto.FLOAT, [1, len(matrix)])],
        [numpy_helper.from_array(matrix, "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6)
    return bytes(model.SerializeToString())
