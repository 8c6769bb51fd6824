"""The arguments of a call, from the harness to a worker. Only this direction is trusted."""

from dataclasses import fields
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagboard.contract import LabelledNodes, LabelledPairs
from tagboard.protocol.handover import GraphFiles, TextFiles
from tagboard.wire import Wire

_RECORDS = {record.__name__: record for record in (GraphFiles, LabelledNodes, LabelledPairs)}


def send_value(wire: Wire, value: Any) -> None:
    if isinstance(value, np.ndarray):
        wire.send({"array": value.dtype.str, "shape": value.shape})
        send_array(wire, value)
    elif isinstance(value, TextFiles):
        wire.send({"files": value.to_json()})
    elif type(value).__name__ in _RECORDS:
        wire.send({"record": type(value).__name__})
        send_value(wire, tuple(getattr(value, field.name) for field in fields(value)))
    elif isinstance(value, tuple | list):
        wire.send({"items": len(value), "tuple": isinstance(value, tuple)})
        for item in value:
            send_value(wire, item)
    else:
        wire.send({"plain": value})


def receive_value(wire: Wire) -> Any:
    message = wire.receive()
    if "array" in message:
        return receive_array(wire, np.dtype(message["array"]), message["shape"])
    if "files" in message:
        return TextFiles.from_json(message["files"])
    if "record" in message:
        return _RECORDS[message["record"]](*receive_value(wire))
    if "items" in message:
        items = [receive_value(wire) for _ in range(message["items"])]
        return tuple(items) if message["tuple"] else items
    return message["plain"]


def send_array(wire: Wire, array: NDArray) -> None:
    if array.size:
        wire.send_bytes(array.ravel().view(np.uint8))


def receive_array(wire: Wire, dtype: np.dtype, shape: list[int]) -> NDArray:
    return np.frombuffer(wire.receive_bytes(prod(shape) * dtype.itemsize), dtype).reshape(shape)
