"""What one run of an entry may use."""

from dataclasses import dataclass

MIB = 2**20
GIB = 2**30


@dataclass(frozen=True)
class Limits:
    seconds: float = 4 * 3600
    """Wall time spent waiting for the entry: loading, fitting and all its answers."""
    memory_bytes: int = 64 * GIB
    """Of all its processes together, and never more than nine tenths of the machine's."""
    processes: int = 64
    output_bytes: int = 16 * MIB
    """Printed to standard output and standard error."""
    scratch_bytes: int = 4 * GIB
    """Held to in the sandbox only."""


def readable_size(size: float) -> str:
    return f"{size / GIB:.3g} GiB" if size >= GIB else f"{size / MIB:.4g} MiB"
