"""The other tools' rates, on one thread, in MACs or elements per second of CPU time."""

import functools
import logging
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import check_mmasim
import torch
from mmasim.nv_ptx.sim import WGMMA
from mxtc_cli import BUILD, run_json

torch.set_num_threads(1)
logging.getLogger("torch").setLevel(logging.ERROR)  # torchao warns as it is imported.

# What one Verilated PULP MXDOTP unit reached on a Zen 5 core. The benchmark does not run it.
MXDOTP_RATE = 39e6

MX_TYPES = {
    "mxfp4": torch.float4_e2m1fn_x2,
    "mxfp6_e2m3": "fp6_e2m3",
    "mxfp6_e3m2": "fp6_e3m2",
    "mxfp8_e4m3": torch.float8_e4m3fn,
    "mxfp8_e5m2": torch.float8_e5m2,
}


def best_time(job: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """The shortest of at least three runs and half a second, or of as many as five seconds take."""
    times: list[float] = []
    while sum(times) < (5 if len(times) < 3 else 0.5):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


@functools.cache
def fastest_type() -> torch.dtype:
    """torchao multiplies in its operands' type, and BF16 is slow on a CPU that lacks it."""

    def seconds(dtype: torch.dtype) -> float:
        x = torch.randn(512, 512, dtype=dtype)
        return best_time(lambda: x @ x.T)

    return min(torch.bfloat16, torch.float32, key=seconds)


def operand(rows: int, cols: int, transposed: bool = False) -> torch.Tensor:
    x = torch.randn((cols, rows) if transposed else (rows, cols), dtype=fastest_type())
    return x.T if transposed else x


def torchao_quantize(x: torch.Tensor, name: str) -> torch.Tensor:
    from torchao.prototype.mx_formats.mx_tensor import MXTensor
    from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor

    x = x.contiguous()
    quantized: torch.Tensor = (
        NVFP4Tensor.to_nvfp4(x) if name == "nvfp4" else MXTensor.to_mx(x, MX_TYPES[name])
    )
    return quantized


def torchao_product(name: str, a: torch.Tensor, b: torch.Tensor) -> float:
    """torchao's emulation: quantise, decode and multiply."""
    a, b = a.to(fastest_type()), b.to(fastest_type())

    def emulate(x: torch.Tensor) -> torch.Tensor:
        return torchao_quantize(x, name).dequantize(x.dtype)  # type: ignore[call-arg]

    return a.numel() * b.shape[0] / best_time(lambda: emulate(a) @ emulate(b).T)


@functools.cache
def torchao_gemm(name: str, m: int, n: int, k: int, transposed: bool = False) -> float:
    return torchao_product(name, operand(m, k, transposed), operand(n, k, transposed))


@functools.cache
def measure_torchao_quantize(name: str, side: int) -> float:
    x = operand(side, side)
    return x.numel() / best_time(lambda: torchao_quantize(x, name))


def mmasim_instructions() -> dict[tuple[str, str], check_mmasim.Instruction]:
    """By profile and format."""
    return {(profile, a.name): op for profile, a, b, op in check_mmasim.cases() if a is b}


def mmasim_rate(name: str, instruction: check_mmasim.Instruction) -> float:
    fmt = next(a for _, a, _, _ in check_mmasim.cases() if a.name == name)
    m, n, k = instruction.m, instruction.n, instruction.k
    a, b = (check_mmasim.random_operand(fmt, rows, check_mmasim.REGIMES[0]) for rows in (m, n))
    run = functools.partial(
        check_mmasim.mmasim_step, instruction, fmt, fmt, a, b, 0, torch.zeros(m, n)
    )
    return float(m * n * k / best_time(run))


@functools.cache
def mmasim_instruction(profile: str, name: str) -> float:
    return mmasim_rate(name, mmasim_instructions()[profile, name])


@functools.cache
def mmasim_largest() -> float:
    """Much of MMA-Sim's time goes to each call, so its rate grows with the instruction."""
    return mmasim_rate("bf16", WGMMA("Hopper", "m64n256k16.f32.bf16.bf16"))


@functools.cache
def scalesim_gemm(side: int = 512) -> float:
    with tempfile.TemporaryDirectory() as directory:
        script = Path(__file__).with_name("time_scalesim.py")
        return side**3 / float(
            run_json(BUILD / "peers/scalesim/bin/python", script, side, directory)
        )
