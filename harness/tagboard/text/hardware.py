"""What the encoder will run on, found without importing torch."""

import os
import platform
import subprocess
import sys
from functools import cache
from pathlib import Path

from tagboard.errors import TagboardError

PRECISIONS = ("bfloat16", "float32")
_CPU_INFO = Path("/proc/cpuinfo")
_ASK_GPU = """import sys, torch
print(torch.cuda.get_device_name(sys.argv[1]), torch.cuda.get_device_capability(sys.argv[1])[0], sep="|")"""


def precision_for(device: str) -> str:
    """bfloat16 where the hardware multiplies it natively, unless TAGBOARD_PRECISION says otherwise."""
    chosen = os.environ.get("TAGBOARD_PRECISION") or ("bfloat16" if _describe(device)[1] else "float32")
    if chosen not in PRECISIONS:
        raise TagboardError(f"TAGBOARD_PRECISION is '{chosen}': set it to bfloat16 or float32, or unset it.")
    return chosen


def processor(device: str) -> str:
    return _describe(device)[0]


@cache
def _describe(device: str) -> tuple[str, bool]:
    """The processor's name, and whether it has bfloat16."""
    if device.startswith("cuda"):
        asked = subprocess.run([sys.executable, "-P", "-c", _ASK_GPU, device], capture_output=True, text=True)
        if asked.returncode:
            raise TagboardError(f"torch finds no device '{device}'. Install a CUDA build, or use --device cpu.")
        name, _, capability = asked.stdout.strip().rpartition("|")
        return name, int(capability) >= 8
    if device != "cpu" or not _CPU_INFO.exists():
        return f"{platform.processor()} {device}", False
    lines = (line.partition(":") for line in _CPU_INFO.read_text().partition("\n\n")[0].splitlines())
    facts = {key.strip(): value.strip() for key, _, value in lines}
    name = " ".join(facts.get(key, "") for key in ("model name", "cpu family", "model", "CPU part"))
    return name, not {"avx512_bf16", "amx_bf16"}.isdisjoint(facts.get("flags", "").split())
