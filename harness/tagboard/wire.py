"""Messages between Tagboard's processes: a length, then JSON. An array's bytes follow its description."""

import json
import socket
import time
from typing import Any

MAX_MESSAGE_BYTES = 2**20


class Wire:
    """One end of a socket. Raises `TimeoutError` past `deadline`, and `ConnectionError` if the peer has gone."""

    def __init__(self, connection: socket.socket, max_message_bytes: int = MAX_MESSAGE_BYTES) -> None:
        self.connection = connection
        self.max_message_bytes = max_message_bytes
        self.deadline: float | None = None

    def send(self, message: Any) -> None:
        text = json.dumps(message, default=str).encode()
        self.send_bytes(len(text).to_bytes(8, "little") + text)

    def receive(self) -> Any:
        """Raises `ValueError` for what is not a message."""
        size = int.from_bytes(self.receive_bytes(8), "little")
        if size > self.max_message_bytes:
            raise ValueError("the message is too long")
        return json.loads(self.receive_bytes(size))

    def send_bytes(self, data: Any) -> None:
        self._set_timeout()
        self.connection.sendall(data)

    def receive_bytes(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            self._set_timeout()
            received = self.connection.recv_into(rest)
            if not received:
                raise ConnectionResetError("the other process has gone")
            rest = rest[received:]
        return data

    def _set_timeout(self) -> None:
        left = None if self.deadline is None else self.deadline - time.monotonic()
        if left is not None and left <= 0:
            raise TimeoutError
        self.connection.settimeout(left)
