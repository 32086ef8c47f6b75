import subprocess
import sys
from pathlib import Path

import pytest

import mxtc

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.distributed.is_available(), reason="PyTorch has no DDP")


def run_ranks(scenario, output_directory):
    command = [sys.executable, Path(__file__).with_name("ddp_worker.py"), scenario]
    ranks = [subprocess.Popen([*command, str(rank), output_directory]) for rank in range(2)]
    try:
        assert [rank.wait(timeout=120) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    return [torch.load(output_directory / f"{rank}.pt") for rank in range(2)]


def test_ddp_reduces_fp8_gradients(tmp_path):
    results = run_ranks("reduce_gradients", tmp_path)
    expected = sum(mxtc.quantize(local, "fp8_e4m3").values / 2 for local, _ in results)
    assert all(torch.equal(reduced, expected) for _, reduced in results)


def test_ranks_dither_independently_and_replicas_stay_equal_and_resume(tmp_path):
    first, second = run_ranks("train_replicas", tmp_path)
    assert not torch.equal(first["gradient"], second["gradient"])
    for weights in (second["weights"], first["resumed_weights"], second["resumed_weights"]):
        assert torch.equal(weights, first["weights"])
