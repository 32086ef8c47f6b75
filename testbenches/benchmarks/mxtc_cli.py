"""Runs the programs in build/."""

import json
import resource
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"

Settings = Mapping[str, object]


def run_json(*command: object) -> Any:
    """What a program prints as JSON. Its messages are shown only if it fails."""
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {result.stderr}")
    return json.loads(result.stdout)


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def output_and_peak_bytes(*command: object) -> tuple[str, int]:
    """Linux starts a child's peak at its parent's size, so a small program is the parent."""
    words = ["time", "--format=%M", *map(str, command)]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    return done.stdout, 1024 * int(done.stderr.split()[-1])


def assignments(settings: Settings) -> list[str]:
    return [f"{key}={json.dumps(value)}" for key, value in settings.items()]


def command_line(command: str, settings: Settings) -> list[str]:
    """A command on the default core, with `settings` as the whole config."""
    overrides = [word for text in assignments(settings) for word in ("--set", text)]
    config = Path(__file__).with_name("defaults.yaml")
    return [str(BUILD / "mxtc"), command, str(config), "--json", *overrides]


def mxtc(command: str, settings: Settings, *options: object) -> Any:
    return run_json(*command_line(command, settings), *options)
