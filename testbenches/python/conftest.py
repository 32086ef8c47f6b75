import json
import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture
def normal():
    generator = np.random.default_rng(0)
    return lambda *shape: generator.standard_normal(shape, dtype=np.float32)


@pytest.fixture
def command(tmp_path):
    """Runs the installed command in a temporary directory, and returns its JSON."""

    def run(*arguments):
        command_line = [sys.executable, "-m", "mxtc", *map(str, arguments), "--json"]
        return json.loads(subprocess.check_output(command_line, cwd=tmp_path))

    return run
