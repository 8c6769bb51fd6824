"""What the encoder will run on, found without importing torch."""

import platform
import re
import resource
import subprocess
import sys
from functools import cache
from pathlib import Path

from tagboard.errors import TagboardError
from tagboard.processor import requested_precision

_CPU_INFO = Path("/proc/cpuinfo")
_STATUS = Path("/proc/self/status")
_ACCELERATOR = re.compile(r"mps|(cuda|xpu)(:(0|[1-9][0-9]*))?")
_ASK_TORCH = """import sys, torch
device = torch.zeros(1, device=sys.argv[1]).device
name = "Apple" if device.type == "mps" else torch.get_device_module(device).get_device_name(device)
print(name, device.type == "cuda" and torch.cuda.get_device_capability(device)[0] >= 8, sep="|")"""


def require_device(device: str) -> None:
    """Raises unless torch can compute there."""
    _describe(device)


def precision_for(device: str) -> str:
    """bfloat16 where the hardware multiplies it natively, unless TAGBOARD_PRECISION says otherwise."""
    return requested_precision() or ("bfloat16" if _describe(device)[1] else "float32")


def processor(device: str) -> str:
    return _describe(device)[0]


@cache
def _describe(device: str) -> tuple[str, bool]:
    """The processor's name, and whether it has bfloat16."""
    if device != "cpu":
        return _describe_accelerator(device)
    if not _CPU_INFO.exists():
        return f"{platform.processor()} {device}", False
    lines = (line.partition(":") for line in _CPU_INFO.read_text().partition("\n\n")[0].splitlines())
    facts = {key.strip(): value.strip() for key, _, value in lines}
    name = " ".join(facts.get(key, "") for key in ("model name", "cpu family", "model", "CPU part"))
    return name, not {"avx512_bf16", "amx_bf16"}.isdisjoint(facts.get("flags", "").split())


def _describe_accelerator(device: str) -> tuple[str, bool]:
    if not _ACCELERATOR.fullmatch(device):
        raise TagboardError(f"'{device}' is no device: give --device cpu, cuda, cuda:N, mps or xpu.")
    asked = subprocess.run([sys.executable, "-P", "-c", _ASK_TORCH, device], capture_output=True, text=True)
    if asked.returncode:
        raise TagboardError(
            f"torch finds no device '{device}'. Check its driver and that torch was built for it, or use --device cpu."
        )
    name, _, has_bfloat16 = asked.stdout.strip().rpartition("|")
    return name, has_bfloat16 == "True"


def peak_memory_bytes() -> int:
    """Of this process. On Linux, `getrusage` would count the memory of the process that started it."""
    if _STATUS.exists() and (peak := re.search(r"VmHWM:\s*(\d+)", _STATUS.read_text())):
        return 1024 * int(peak[1])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS
