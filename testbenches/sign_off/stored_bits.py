"""Writes operands whose codes and scales are arbitrary bits, as `mxtc quantize` lays them out."""

import json
import random
import struct
from pathlib import Path

from .project import MXTC, ROOT, WORK, run

ROWS = 16
COLUMNS = 128
CODE_BITS = {"mxfp4": 4, "nvfp4": 4, "nf4": 4, "mxfp6_e2m3": 6, "mxfp6_e3m2": 6}
SPECIAL_BYTES = (0x00, 0x7C, 0x7F, 0x80, 0xFF)


def write_operand(format: str) -> Path:
    """Quantises a matrix, then overwrites one in four bytes of its codes and scales."""
    rng = random.Random(format)
    source, path = WORK / "normal.safetensors", WORK / f"{format}.safetensors"
    workload = f"workload={{m: {ROWS}, n: {COLUMNS}, k: 32}}"
    run([MXTC, "run", ROOT / "configs/gemm_mxfp4.yaml", "--set", workload, "--out", source])
    run([MXTC, "quantize", source, "--format", format, "--out", path])

    data = bytearray(path.read_bytes())
    (length,) = struct.unpack_from("<Q", data)
    header = json.loads(data[8 : 8 + length])
    for tensor, bits in ("codes", CODE_BITS.get(format, 8)), ("scales", 8):
        for offset in range(*header[tensor]["data_offsets"]) if tensor in header else ():
            if rng.random() < 0.25:
                # Special codes are rare, or every result would be NaN.
                byte = rng.choice(SPECIAL_BYTES) if rng.random() < 0.1 else rng.getrandbits(8)
                data[8 + length + offset] = byte % 2**bits
    path.write_bytes(data)
    return path
