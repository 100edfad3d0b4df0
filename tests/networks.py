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


def exported(shape: list[int | str], *, scales_itself: bool = False) -> bytes:
    """A convolutional one, made of what PyTorch and MXNet export. `shape` is its input's."""
    random = np.random.default_rng(0)
    constants = {
        "half": np.float32(127.5),
        "scale": np.float32(1 / 128),
        "filters": random.normal(size=(8, 3, 4, 4)).astype(np.float32) / 4,
        "bias": np.full(8, 3, np.float32),
        "zero": np.float32(0),
        "six": np.float32(6),
        "slopes": np.full((8, 1, 1), 0.25, np.float32),
        "first": np.int64(0),
        "rest": np.array([-1], np.int64),
    }
    node = helper.make_node
    order = [0, 3, 1, 2] if shape[3] == 3 else [0, 1, 2, 3]
    scaling = [
        node("Sub", ["planes", "half"], ["centred"]),
        node("Mul", ["centred", "scale"], ["x"]),
    ]
    nodes = [
        node("Transpose", ["crop"], ["planes"], perm=order),
        *(scaling if scales_itself else [node("Identity", ["planes"], ["x"])]),
        node("Conv", ["x", "filters", "bias"], ["filtered"], strides=[8, 8]),
        node("PRelu", ["filtered", "slopes"], ["bent"]),
        node("Clip", ["bent", "zero", "six"], ["clipped"]),
        node("Shape", ["clipped"], ["shape"]),
        node("Gather", ["shape", "first"], ["batch"]),
        node("Unsqueeze", ["batch"], ["batches"], axes=[0]),
        node("Concat", ["batches", "rest"], ["flat"], axis=0),
        node("Reshape", ["clipped", "flat"], ["vector"]),
    ]
    used = {name for step in nodes for name in step.input}
    graph = helper.make_graph(
        nodes,
        "exported",
        [helper.make_tensor_value_info("crop", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("vector", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.asarray(v), k) for k, v in constants.items() if k in used],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6)
    return bytes(model.SerializeToString())
