"""mxtc's rates, in MACs or elements per second, and its memory."""

import functools
import subprocess
import tempfile
import time
from pathlib import Path

import mxtc_cli
from mxtc_cli import BUILD, Settings, assignments, children_time, run_json
from peers import best_time, operand
from safetensors.torch import save_file

import mxtc

GOLDEN_BENCHMARK = BUILD / "testbenches/benchmarks/golden_benchmark"


@functools.cache
def best_count(program: Path, counter: str, *arguments: str) -> float:
    """The highest of a Google Benchmark counter."""
    repeats = ("--benchmark_min_time=0.02", "--benchmark_repetitions=7")
    report = run_json(program, "--benchmark_format=json", *repeats, *arguments)
    return float(
        max(run[counter] for run in report["benchmarks"] if run["run_type"] == "iteration")
    )


def golden(settings: Settings, job: str = "gemm/best/1") -> float:
    return best_count(
        GOLDEN_BENCHMARK, "items_per_second", f"--benchmark_filter={job}", *assignments(settings)
    )


def slower_targets() -> list[str]:
    """The kernels that this CPU runs, in addition to those that it chooses."""
    options = (
        "--benchmark_list_tests",
        "--benchmark_filter=gemm/.*/1",
        "workload={m: 1, n: 1, k: 1}",
    )
    names = subprocess.check_output([GOLDEN_BENCHMARK, *options], text=True).split()
    return [name.split("/")[1] for name in names[1:-1]]


def rtl_lane() -> float:
    return best_count(BUILD / "testbenches/rtl/lane_benchmark", "MAC")


def python_gemm(name: str, side: int) -> float:
    a, b = operand(side, side), operand(side, side)
    numerics = {"a": {"format": name}, "b": {"format": name}}
    return float(side**3) / best_time(lambda: mxtc.gemm(a, b, numerics=numerics, threads=1))


def python_quantize(name: str, side: int) -> float:
    x = operand(side, side)
    return x.numel() / best_time(lambda: mxtc.quantize(x, name, threads=1))


def cli(settings: Settings, command: str, *options: str) -> float:
    """The whole process, from reading the config to reporting."""
    run = functools.partial(mxtc_cli.mxtc, command, settings, *options, "--threads", 1)
    return float(run()["macs"] / best_time(run, children_time))  # The first run builds the RTL.


def cli_quantize(name: str, side: int) -> float:
    with tempfile.TemporaryDirectory() as directory:
        source, result = Path(directory, "x.safetensors"), Path(directory, "q.safetensors")
        save_file({"x": operand(side, side).bfloat16()}, source)
        options = ("--format", name, "--packed", "--threads", 1, "--out", result, "--json")
        run = functools.partial(run_json, BUILD / "mxtc", "quantize", source, *options)
        return side**2 / best_time(run, children_time)


def sweep(settings: Settings, jobs: int) -> float:
    """By the wall clock, with one point for each of 40 seeds."""
    seeds = list(range(40))

    def run() -> None:
        with tempfile.TemporaryDirectory() as directory:
            swept = {**settings, "sweep": {"numerics.seed": seeds}}
            mxtc_cli.mxtc("sweep", swept, "--out", directory, "--jobs", jobs)

    macs = mxtc_cli.mxtc("run", settings)["macs"]
    return float(len(seeds) * macs / best_time(run, time.perf_counter))


def peak_bytes(settings: Settings, command: str, *options: str) -> int:
    return mxtc_cli.output_and_peak_bytes(*mxtc_cli.command_line(command, settings), *options)[1]
