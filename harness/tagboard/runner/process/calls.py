"""Values from the harness to a worker. Only this direction is trusted."""

import json
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagboard.records import flatten, rebuild
from tagboard.wire import Wire


def send_value(wire: Wire, value: Any) -> None:
    arrays: list[NDArray] = []
    tree = flatten(value, arrays)
    send_long(wire, [tree, [(array.dtype.str, array.shape) for array in arrays]])
    for array in arrays:
        send_array(wire, array)


def receive_value(wire: Wire) -> Any:
    tree, arrays = receive_long(wire, wire.receive()["long"])
    return rebuild(tree, [receive_array(wire, np.dtype(dtype), shape) for dtype, shape in arrays])


def send_long(wire: Wire, message: Any) -> None:
    """For JSON that may be past a message's limit, such as many texts."""
    content = json.dumps(message).encode()
    wire.send({"long": len(content)})
    wire.send_bytes(content)


def receive_long(wire: Wire, size: int) -> Any:
    return json.loads(wire.receive_bytes(size))


def send_array(wire: Wire, array: NDArray) -> None:
    if array.size:
        wire.send_bytes(array.ravel().view(np.uint8))


def receive_array(wire: Wire, dtype: np.dtype, shape: list[int]) -> NDArray:
    return np.frombuffer(wire.receive_bytes(prod(shape) * dtype.itemsize), dtype).reshape(shape)
