"""Prints mxtc's throughput and peak memory, with a baseline where one does the same work."""

import argparse
import itertools
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ours
import peers
from mxtc_cli import Settings
from safetensors.torch import load_file

SIDE = 2048
TRANSPOSED = {"workload.a.transpose": True, "workload.b.transpose": True}
MODES = list(itertools.product(("nearest", "stochastic"), ("none", "plain", "signed")))[1:]
WIDE_FORMATS = ("bf16", "fp16", "tf32", "nf4")
TORCHAO_FORMATS = ("mxfp4", "mxfp6_e2m3", "mxfp6_e3m2", "mxfp8_e4m3", "mxfp8_e5m2", "nvfp4")
NARROW_FORMATS = (*TORCHAO_FORMATS, "mxint8", "fp8_e4m3", "fp8_e5m2")

MeasureRate = Callable[[], float]
Shape = tuple[int, int, int]


@dataclass(frozen=True)
class Baseline:
    name: str
    measure_rate: MeasureRate


@dataclass(frozen=True)
class Row:
    name: str
    measure_rate: MeasureRate
    baseline: Baseline | None = None


def make_cube(side: int = SIDE) -> Shape:
    return side, side, side


def format_shape(shape: Shape) -> str:
    return f"{shape[0]}^3" if len(set(shape)) == 1 else "x".join(map(str, shape))


def make_operand_settings(key: str, value: object) -> dict[str, object]:
    return {f"numerics.a.{key}": value, f"numerics.b.{key}": value}


def make_settings(name: str, shape: Shape) -> dict[str, object]:
    return make_operand_settings("format", name) | {
        f"workload.{key}": size for key, size in zip("mnk", shape, strict=True)
    }


def make_mode_settings(rounding: str, hadamard: str) -> dict[str, object]:
    return make_operand_settings("rounding", rounding) | {"numerics.hadamard": hadamard}


def find_torchao_baseline(
    name: str, measure_rate: Callable[..., float], *arguments: object
) -> Baseline | None:
    """Binds `measure_rate(name, *arguments)`, or returns None if torchao lacks format `name`."""
    if name not in TORCHAO_FORMATS:
        return None
    return Baseline("torchao", partial(measure_rate, name, *arguments))


def bind_gemm(name: str, shape: Shape, extra: Settings | None = None) -> Callable[..., float]:
    return partial(ours.golden, {**make_settings(name, shape), **(extra or {})})


def make_gemm_row(name: str, shape: Shape) -> Row:
    baseline = find_torchao_baseline(name, peers.torchao_gemm, *shape)
    return Row(f"gemm {name} {format_shape(shape)}", bind_gemm(name, shape), baseline)


def generate_gemm_rows() -> Iterator[Row]:
    skinny = ((1, 4096, 4096), (4096, 1, 4096), (64, 64, 65536), (4096, 4096, 32))
    for shape in (*map(make_cube, (64, 256, 1024, 4096)), *skinny):
        yield make_gemm_row("mxfp4", shape)
    for name in NARROW_FORMATS:
        yield make_gemm_row(name, make_cube())
    bind_mxfp4 = partial(bind_gemm, "mxfp4", make_cube())
    baseline = find_torchao_baseline("mxfp4", peers.torchao_gemm, *make_cube(), True)
    yield Row("gemm mxfp4 transposed", bind_mxfp4(TRANSPOSED), baseline)
    for rounding, hadamard in MODES:
        settings = make_mode_settings(rounding, hadamard)
        yield Row(f"gemm mxfp4 {rounding}, {hadamard}", bind_mxfp4(settings))
    yield Row("gemm mxfp4 packed", bind_mxfp4({"workload.storage": "packed"}))
    default_kernels = Baseline("default kernels", bind_gemm("mxfp4", make_cube(256)))
    for target in ours.slower_targets():
        measure_rate = partial(bind_gemm("mxfp4", make_cube(256)), f"gemm/{target}/1")
        yield Row(f"gemm mxfp4 256^3, {target} kernels", measure_rate, default_kernels)


def generate_layer_rows(file: Path) -> Iterator[Row]:
    tensors = load_file(file)
    operands = (tensors["down.dy"].T, tensors["down.x"].T)
    for name in ("mxfp4", "nvfp4", "mxfp8_e4m3", "mxfp8_e5m2"):
        settings = make_operand_settings("format", name) | {
            "workload.a": {"file": str(file), "tensor": "down.dy", "transpose": True},
            "workload.b": {"file": str(file), "tensor": "down.x", "transpose": True},
        }
        baseline = find_torchao_baseline(name, peers.torchao_product, *operands)
        yield Row(f"gemm {name} real gradient", partial(ours.golden, settings), baseline)


def generate_profile_rows() -> Iterator[Row]:
    def bind_profile(name: str, accumulate: object) -> MeasureRate:
        return bind_gemm(name, make_cube(512), {"numerics.accumulate": accumulate})

    for (profile, name), instruction in sorted(peers.mmasim_instructions().items()):
        baseline = Baseline(
            f"MMA-Sim {instruction.m}x{instruction.n}x{instruction.k}",
            partial(peers.mmasim_instruction, profile, name),
        )
        yield Row(f"profile {profile} {name}", bind_profile(name, profile), baseline)
        if name == "bf16":
            yield Row(f"profile {profile} nf4", bind_profile("nf4", profile))
    largest_instruction = Baseline("MMA-Sim 64x256x16", peers.mmasim_largest)
    yield Row("profile hopper bf16", bind_profile("bf16", "hopper"), largest_instruction)
    custom = {"products": 16, "fraction_bits": 40}
    yield Row("profile custom bf16, 40 bits", bind_profile("bf16", custom))
    for name in WIDE_FORMATS:
        yield Row(f"profile exact {name}", bind_profile(name, "exact"))


def generate_quantize_rows() -> Iterator[Row]:
    def bind_quantize(name: str, extra: Settings | None = None) -> MeasureRate:
        return partial(bind_gemm(name, (SIDE, 1, SIDE), extra), "quantize/best/1")

    for name in (*NARROW_FORMATS, "fp16", "tf32", "nf4"):
        baseline = find_torchao_baseline(name, peers.measure_torchao_quantize, SIDE)
        yield Row(f"quantize {name}", bind_quantize(name), baseline)
    for rounding, hadamard in MODES:
        settings = make_mode_settings(rounding, hadamard)
        yield Row(f"quantize mxfp4 {rounding}, {hadamard}", bind_quantize("mxfp4", settings))
    baseline = find_torchao_baseline("mxfp4", peers.measure_torchao_quantize, SIDE)
    yield Row("python quantize mxfp4", partial(ours.python_quantize, "mxfp4", SIDE), baseline)


def generate_interface_rows() -> Iterator[Row]:
    def bind_cli(side: int, *arguments: str) -> MeasureRate:
        return partial(ours.cli, make_settings("mxfp4", make_cube(side)), *arguments)

    for name, side in (("mxfp4", 64), ("mxfp4", 1024), ("mxfp4", SIDE), ("mxfp8_e4m3", SIDE)):
        baseline = find_torchao_baseline(name, peers.torchao_gemm, *make_cube(side))
        yield Row(f"python gemm {name} {side}^3", partial(ours.python_gemm, name, side), baseline)
    yield Row("cli quantize mxfp4", partial(ours.cli_quantize, "mxfp4", SIDE))
    for side in (1024, 4096):
        yield Row(f"cli golden {side}^3", bind_cli(side, "run", "--engine", "golden"))
    scalesim = Baseline("SCALE-Sim", partial(peers.scalesim_gemm, 512))
    yield Row("cli tlm 512^3", bind_cli(512, "run", "--engine", "tlm"), scalesim)
    yield Row(f"cli tlm {SIDE}^3", bind_cli(SIDE, "run", "--engine", "tlm"))
    yield Row("cli rtl 512^3", bind_cli(512, "run", "--engine", "rtl"))
    yield Row("cli diff 512^3", bind_cli(512, "diff"))
    mxdotp = Baseline("MXDOTP (stated)", lambda: peers.MXDOTP_RATE)
    yield Row("rtl, one MXFP4 lane", ours.rtl_lane, mxdotp)
    for shape in (*map(make_cube, (64, 256, 1024)), (1, 4096, 4096), (4096, 4096, 32)):
        measure_rate = partial(bind_gemm("mxfp4", shape), "accuracy/best/1")
        yield Row(f"accuracy {format_shape(shape)}", measure_rate)


def generate_thread_rows() -> Iterator[Row]:
    for name, side in (("mxfp4", SIDE), ("mxfp4", 4096), ("mxfp8_e4m3", SIDE)):
        gemm = bind_gemm(name, make_cube(side))
        label = f"two threads, gemm {name} {side}^3"
        yield Row(label, partial(gemm, "gemm/best/2"), Baseline("one thread", gemm))
    sweep = partial(ours.sweep, make_settings("mxfp4", make_cube(1024)))
    yield Row("two threads, sweep", partial(sweep, 2), Baseline("one job", partial(sweep, 1)))


def print_rates(rows: list[Row]) -> None:
    def print_cells(*cells: str) -> None:
        print("| {:36} | {:>9} | {:17} | {:>13} | {:>8} |".format(*cells), flush=True)

    print_cells("Row", "mxtc, G/s", "Baseline", "Baseline, G/s", "Ratio")
    print(f"|{'-' * 38}|----------:|{'-' * 19}|--------------:|---------:|")
    for row in rows:
        rate = row.measure_rate() / 1e9
        comparison = ("", "", "")
        if row.baseline:
            baseline_rate = row.baseline.measure_rate() / 1e9
            ratio = rate / baseline_rate
            ratio_text = f"{ratio:.3g}" if ratio < 999 else f"{ratio:.0f}"
            comparison = (row.baseline.name, f"{baseline_rate:.3g}", ratio_text)
        print_cells(row.name, f"{rate:.3g}", *comparison)


def get_memory_cases() -> dict[str, tuple[str, Shape, str]]:
    """Maps a row name to its format, shape and engine."""
    cases = [
        ("mxfp4", make_cube(), "golden"),
        ("mxfp4", make_cube(), "tlm"),
        ("mxfp8_e4m3", make_cube(), "golden"),
        ("nf4", make_cube(), "golden"),
        ("mxfp4", (64, 64, 1 << 18), "golden"),
        ("mxfp4", make_cube(6480), "golden"),  # Ten times the bytes of the first case.
    ]
    return {f"memory {case[2]} {case[0]} {format_shape(case[1])}": case for case in cases}


def print_memory(names: list[str]) -> None:
    print(f"| {'Row':36} | Peak, MB | Operands and result, MB | Ratio |")
    print(f"|{'-' * 38}|---------:|------------------------:|------:|")
    for label in names:
        name, (m, n, k), engine = get_memory_cases()[label]
        peak = ours.peak_bytes(make_settings(name, (m, n, k)), "run", "--engine", engine)
        data = 2 * (m + n) * k + 4 * m * n
        print(
            f"| {label:36} | {peak / 1e6:8.0f} | {data / 1e6:23.0f} | {peak / data:5.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("rows", nargs="?", default="", help="a regular expression for row names")
    parser.add_argument("--list", action="store_true", help="name the rows, and measure nothing")
    arguments = parser.parse_args()

    rows = list(generate_gemm_rows())
    if data_directory := os.environ.get("MXTC_REFERENCE_DATA"):
        rows += generate_layer_rows(Path(data_directory).resolve() / "layers/layer.safetensors")
    rows += [*generate_profile_rows(), *generate_quantize_rows()]
    rows += [*generate_interface_rows(), *generate_thread_rows()]
    rows = [row for row in rows if re.search(arguments.rows, row.name)]
    memory = [name for name in get_memory_cases() if re.search(arguments.rows, name)]
    if not rows and not memory:
        parser.error(f"no row matches '{arguments.rows}'; see --list")
    if arguments.list:
        print(*(row.name for row in rows), *memory, sep="\n")
        return
    if rows:
        print_rates(rows)
    if memory:
        print()
        print_memory(memory)


if __name__ == "__main__":
    main()
