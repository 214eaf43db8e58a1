"""Names the machine that a measurement comes from."""

import platform
import re
from pathlib import Path

import psutil
import torch


def describe_hardware(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text() if info.exists() else "")
    name = model[1] if model else platform.processor() or platform.machine()
    return f"{name} ({torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads)"


def has_bfloat16() -> bool:
    """Whether the processor multiplies in bfloat16 itself. Elsewhere it is emulated, slowly."""
    supports = torch.cpu.get_capabilities()
    return bool(supports.get("avx512_bf16") or supports.get("amx_bf16"))


def resident_bytes() -> int:
    return psutil.Process().memory_info().rss
