"""What a worker prints: all of it for the log, and its end for an error message."""

import os
from contextlib import suppress
from pathlib import Path

from tagboard.errors import shortened

_KEPT_BYTES = 2**18
_SHOWN_CHARACTERS = 2000
_CRASH_CHARACTERS = 8000
_CRASH = "Fatal Python error: "
_CRASH_NOISE = (
    f'  File "{Path(__file__).parent}',
    '  File "<frozen ',
    "Current thread's C stack trace",
    "  Binary file ",
    "  <truncated rest of calls>",
    "Extension modules: ",
)


class Output:
    def __init__(self, pipe: int, log: str | None) -> None:
        self.pipe, self.log, self.size, self.tail, self.open = pipe, log, 0, bytearray(), True

    def read(self) -> bool:
        chunk = os.read(self.pipe, 2**16)
        self.size += len(chunk)
        self.tail += chunk
        del self.tail[:-_KEPT_BYTES]
        self.open = bool(chunk)
        if chunk and self.log:
            with suppress(OSError), Path(self.log).open("ab") as log:  # a full disk must not fail the entry
                log.write(chunk)
        return self.open

    def ending(self) -> str:
        """faulthandler's report of a crash has the cause at its top, so it is cut apart from what came before."""
        before, crash, report = self.tail.decode(errors="replace").rpartition(_CRASH)
        if not crash:
            return report[-_SHOWN_CHARACTERS:]
        lines = [line for line in report.splitlines() if not line.startswith(_CRASH_NOISE)]
        return before[-_SHOWN_CHARACTERS:] + shortened(crash + "\n".join(lines), _CRASH_CHARACTERS)
