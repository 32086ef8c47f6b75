"""Holds the golden model's aligned profiles to MMA-Sim, on random codes and special values."""

import copy
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import torch
from mmasim.nv_ptx.sim import MMA, WGMMA, TCGen05MMA, TCGen05MMABlockScale
from mxtc_cli import mxtc
from safetensors.torch import load_file, save_file

ROWS, COLS, DEPTH = 128, 64, 128


@dataclass(frozen=True)
class Format:
    name: str
    ptx: str
    bits: int
    dtype: torch.dtype = torch.uint8
    span: int = 0


BF16 = Format("bf16", "bf16", 16, torch.bfloat16)
FP16 = Format("fp16", "f16", 16, torch.float16)
TF32 = Format("tf32", "tf32", 32, torch.float32)
FP8 = [
    Format("fp8_e4m3", "e4m3", 8, torch.float8_e4m3fn),
    Format("fp8_e5m2", "e5m2", 8, torch.float8_e5m2),
]
MXFP4 = Format("mxfp4", "e2m1", 4, span=32)
NVFP4 = Format("nvfp4", "e2m1", 4, span=16)
MX = [
    MXFP4,
    Format("mxfp6_e2m3", "e2m3", 6, span=32),
    Format("mxfp6_e3m2", "e3m2", 6, span=32),
    *(Format(f"mx{fp8.name}", fp8.ptx, 8, fp8.dtype, 32) for fp8 in FP8),
]

Instruction: TypeAlias = MMA | WGMMA | TCGen05MMA | TCGen05MMABlockScale


@dataclass(frozen=True)
class Regime:
    """Where scales and wide elements lie, as exponents, and what else is mixed in."""

    name: str
    low: int
    high: int
    zeros: float = 0.1
    specials: bool = False
    powers_of_two: bool = False  # for wide elements and C


# Products lie around the lower limit of a step's exponent, and C is mostly zero.
UNDERFLOW_REGIMES = [
    Regime("underflow", -82, -68, zeros=0.5),
    Regime("deep underflow", -94, -70, zeros=0.75),
    Regime("underflow to whole units", -84, -69, zeros=0.6, powers_of_two=True),
]
REGIMES = [
    Regime("ordinary", -3, 3),
    Regime("wide", -40, 40),
    Regime("sparse", -12, 12, zeros=0.85),
    Regime("subnormal", -66, -60, zeros=0.5),
    Regime("overflow", 50, 63, zeros=0.5),
    Regime("special", -3, 3, zeros=0.5, specials=True),
    *UNDERFLOW_REGIMES,
]


def cases() -> Iterator[tuple[str, Format, Format, Instruction]]:
    yield "volta", FP16, FP16, MMA("Volta", "m8n8k4.f32.f16.f16.f32")
    for wide in (BF16, FP16, TF32):
        k, types = 256 // wide.bits, f"f32.{wide.ptx}.{wide.ptx}"
        kind = "tf32" if wide is TF32 else "f16"
        yield "ampere", wide, wide, MMA("Ampere", f"m16n8k{k}.{types}.f32")
        yield "ada", wide, wide, MMA("Ada Lovelace", f"m16n8k{k}.{types}.f32")
        yield "hopper", wide, wide, WGMMA("Hopper", f"m64n8k{k}.{types}")
        yield "blackwell", wide, wide, TCGen05MMA("Blackwell", f"m64n8k{k}.kind::{kind}.{types}")
    for a in FP8:
        for b in FP8:
            types = f"f32.{a.ptx}.{b.ptx}"
            yield "ada", a, b, MMA("Ada Lovelace", f"m16n8k32.{types}.f32")
            yield "hopper", a, b, WGMMA("Hopper", f"m64n8k32.{types}")
            yield "blackwell", a, b, TCGen05MMA("Blackwell", f"m64n8k32.kind::f8f6f4.{types}")
    for a, b in [*((a, b) for a in MX for b in MX), (NVFP4, NVFP4)]:
        kind = "k64.kind::mxf4nvf4" if a.bits == b.bits == 4 else "k32.kind::mxf8f6f4"
        scale = "ue4m3" if a is NVFP4 else "ue8m0"
        shape = f"m128n8{kind}.block{a.span}.f32.{a.ptx}.{b.ptx}.{scale}"
        yield "blackwell", a, b, TCGen05MMABlockScale("Blackwell", shape)


def sometimes(chance: float, value: torch.Tensor | float, rest: torch.Tensor) -> torch.Tensor:
    return torch.where(torch.rand(rest.shape) < chance, value, rest)


def random_floats(rows: int, cols: int, low: int, high: int, regime: Regime) -> torch.Tensor:
    significands = torch.randn(rows, cols)
    if regime.powers_of_two:
        significands = significands.sign()
    values = significands * torch.exp2(torch.randint(low, high + 1, (rows, cols)))
    values = sometimes(regime.zeros, values.sign() * 0, values)
    if regime.specials:
        values = sometimes(0.003, values.sign() * torch.inf, values)
    return values


def random_operand(fmt: Format, rows: int, regime: Regime) -> dict[str, torch.Tensor]:
    if fmt.bits > 8:
        low, high = (-24, 12) if fmt is FP16 else (regime.low, regime.high)
        codes = random_floats(rows, DEPTH, low, high, regime).to(fmt.dtype)
        return {
            "codes": (codes.view(torch.int32) & ~0x1FFF).view(fmt.dtype) if fmt is TF32 else codes
        }
    codes = torch.randint(0, 2**fmt.bits, (rows, DEPTH), dtype=torch.uint8)
    if fmt.bits == 8:
        finite = codes.view(fmt.dtype).float().isfinite()
        codes = torch.where(finite, codes, sometimes(0.1 * regime.specials, codes, codes & 0x83))
    operand = {"codes": sometimes(regime.zeros, codes & 2 ** (fmt.bits - 1), codes)}
    if fmt.span:
        low, high = (0, 126) if fmt is NVFP4 else (127 + regime.low, 127 + regime.high)
        scales = torch.randint(low, high + 1, (rows, DEPTH // fmt.span), dtype=torch.uint8)
        operand["scales"] = sometimes(0.01 * regime.specials, 0xFF, scales)
    return operand


def mmasim_operand(
    fmt: Format, operand: dict[str, torch.Tensor], first: int, instruction: Instruction
) -> list[torch.Tensor]:
    """One instruction's codes from column `first`, and its scales if it has any."""
    last = first + instruction.k
    codes = operand["codes"][:, first:last].view(fmt.dtype)
    if fmt.bits == 4:
        codes = codes[:, 0::2] << 4 | codes[:, 1::2] if instruction.k == 64 else codes << 2
    if not fmt.span:
        return [codes]
    scales = operand["scales"][:, first // fmt.span : last // fmt.span]
    return [codes, scales.view(instruction.s_type)]


def run_mmasim(
    instruction: Instruction,
    format_a: Format,
    format_b: Format,
    a: dict[str, torch.Tensor],
    b: dict[str, torch.Tensor],
    c: torch.Tensor,
) -> torch.Tensor:
    """The bit patterns of D, from one instruction after another along K."""
    for first in range(0, DEPTH, instruction.k):
        codes_a, *scales_a = mmasim_operand(format_a, a, first, instruction)
        codes_b, *scales_b = (x.T for x in mmasim_operand(format_b, b, first, instruction))
        c = instruction(codes_a, codes_b, c, *scales_a, *scales_b)
    return c.view(torch.int32)


def remove_exponent_limit(instruction: Instruction) -> Instruction:
    """A copy in which zero terms have no effect on a step's largest exponent."""
    unlimited = copy.deepcopy(instruction)
    unlimited.arithmetic_op.e_zero = -512
    return unlimited


def reaches_exponent_limit(fmt: Format) -> bool:
    """Whether the format has FP32's exponent range, or E8M0 scales."""
    return fmt in (BF16, TF32, *MX)


def check(
    case: tuple[str, Format, Format, Instruction], regime: Regime, directory: Path
) -> tuple[int, int]:
    """Returns the numbers of results that differ, and that depend on the exponent's limit."""
    profile, format_a, format_b, instruction = case
    a, b = random_operand(format_a, ROWS, regime), random_operand(format_b, COLS, regime)
    c = random_floats(ROWS, COLS, 2 * regime.low, min(2 * regime.high + 8, 124), regime)
    settings: dict[str, object] = {
        "numerics.a.format": format_a.name,
        "numerics.b.format": format_b.name,
        "numerics.accumulate": profile,
    }
    for name, fmt, tensors in (("a", format_a, a), ("b", format_b, b), ("c", None, {"c": c})):
        metadata = {"mxtc.format": fmt.name, "mxtc.columns": str(DEPTH)} if fmt else None
        save_file(tensors, directory / name, metadata)
        settings[f"workload.{name}.file"] = str(directory / name)
    mxtc("run", settings, "--engine", "golden", "--out", directory / "d.safetensors")

    actual = load_file(directory / "d.safetensors")["d"].view(torch.int32)
    operands = format_a, format_b, a, b, c
    expected = run_mmasim(instruction, *operands)
    limited_count = 0
    if regime in UNDERFLOW_REGIMES and reaches_exponent_limit(format_a):
        unlimited = run_mmasim(remove_exponent_limit(instruction), *operands)
        limited_count = int((unlimited != expected).sum())
    return int((actual != expected).sum()), limited_count


def main() -> int:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    results = wrong = limited_total = 0
    uncovered = []
    with tempfile.TemporaryDirectory() as directory:
        for case in cases():
            profile, format_a, format_b, _ = case
            name = f"{profile} {format_a.name} x {format_b.name}"
            counts = {regime.name: check(case, regime, Path(directory)) for regime in REGIMES}
            differences = ", ".join(f"{count} {key}" for key, (count, _) in counts.items() if count)
            limited_count = sum(count for _, count in counts.values())
            print(f"{name}: {differences or 'same'}; {limited_count} at the limit", flush=True)
            results += len(REGIMES) * ROWS * COLS
            wrong += sum(count for count, _ in counts.values())
            limited_total += limited_count
            # The products of an FP6 block span so few bits that random ones seldom show the limit.
            is_required = format_a is format_b and format_a.bits != 6
            if is_required and reaches_exponent_limit(format_a) and not limited_count:
                uncovered.append(name)
    print(f"{wrong} of {results} results differ")
    print(f"{limited_total} results depend on the lower limit of a step's exponent")
    if uncovered:
        print(f"No result depends on that limit for {', '.join(uncovered)}")
    return 1 if wrong or uncovered else 0


if __name__ == "__main__":
    sys.exit(main())
