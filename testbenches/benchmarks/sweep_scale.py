"""The time and peak memory of whole processes: timing-only runs, a sweep, and SCALE-Sim."""

import json
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from mxtc_cli import BUILD, ROOT, children_time, output_and_peak_bytes

HERE = Path(__file__).parent


@dataclass(frozen=True, order=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    output: str


def measure(*command: object) -> Cost:
    cpu_start, start = children_time(), time.perf_counter()
    output, peak = output_and_peak_bytes(*command)
    return Cost(children_time() - cpu_start, time.perf_counter() - start, peak / 1e6, output)


def timing_only(m: int, n: int, k: int) -> Cost:
    workload = f"workload={{m: {m}, n: {n}, k: {k}, values: none}}"
    command = (BUILD / "mxtc", "run", HERE / "defaults.yaml", "--set", workload, "--json")
    return min(measure(*command) for _ in range(20))


def main() -> None:
    small, large = timing_only(1024, 1024, 1024), timing_only(8192, 53248, 16384)
    with tempfile.TemporaryDirectory() as directory:
        config = ROOT / "configs/sweeps/llama3_405b.yaml"
        sweep = measure(BUILD / "mxtc", "sweep", config, "--out", directory, "--jobs", 1, "--json")
        peer = measure(
            BUILD / "peers/scalesim/bin/python", HERE / "time_scalesim.py", 512, directory
        )
    rows = {
        "run 1024^3": small,
        "run 8192x53248x16384": large,
        f"sweep of it, {json.loads(sweep.output)['ok']} points": sweep,
        "SCALE-Sim 512^3": peer,
    }
    print(f"| {'Job':28} |   CPU, s |  Wall, s | Peak, MB |")
    print(f"|{'-' * 30}|---------:|---------:|---------:|")
    for name, cost in rows.items():
        figures = (cost.cpu_seconds, cost.wall_seconds, cost.peak_megabytes)
        print(f"| {name:28} | {' | '.join(f'{figure:8.3g}' for figure in figures)} |")
    for name, cost in list(rows.items())[:2]:
        print(f"{name}: {json.loads(cost.output)['simulation_seconds']:.3g} s in the model")


if __name__ == "__main__":
    main()
