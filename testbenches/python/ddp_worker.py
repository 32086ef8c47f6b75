"""One of two ranks. Usage: ddp_worker.py SCENARIO RANK OUTPUT_DIRECTORY"""

import copy
import os
import sys
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn
from torch.nn.parallel import DistributedDataParallel

import mxtc
from mxtc.torch import GradientRounding, rounded_allreduce


def delay_gloo_threads(rank):
    """Makes the main thread likely to reach interpreter shutdown before gloo releases its Work."""
    sys.setswitchinterval(10)
    cpus = sorted(os.sched_getaffinity(0))
    for task in Path("/proc/self/task").iterdir():
        os.sched_setaffinity(int(task.name), {cpus[rank % len(cpus)]})
        if "runloop" in (task / "comm").read_text():
            os.sched_setscheduler(int(task.name), os.SCHED_BATCH, os.sched_param(0))


def reduce_gradients(rank, output_file):
    """Saves the local and the reduced gradient, and exits directly after another reduction."""
    layer = nn.Linear(32, 16)
    ddp = DistributedDataParallel(layer)
    ddp.register_comm_hook(GradientRounding(rounding="nearest"), rounded_allreduce)
    x = torch.randn(8, 32, generator=torch.Generator().manual_seed(rank))
    (local_gradient,) = torch.autograd.grad(layer(x).square().sum(), layer.weight)
    ddp(x).square().sum().backward()
    torch.save((local_gradient, layer.weight.grad), output_file)
    delay_gloo_threads(rank)
    ddp(x).square().sum().backward()
    return ddp


def train_replicas(rank, output_file):
    """Saves a gradient under equal seeds, and the weights of a full and of a resumed run."""

    def start_run(seed):
        torch.manual_seed(seed)
        model = nn.Sequential(nn.Linear(32, 64), nn.GELU(), nn.Linear(64, 32))
        ddp = DistributedDataParallel(mxtc.torch.convert(model, "mxfp4"), bucket_cap_mb=0.001)
        ddp.register_comm_hook(GradientRounding(), rounded_allreduce)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        mxtc.torch.keep_weights_quantized(model, optimizer, "nvfp4")
        return ddp, optimizer

    def train(ddp, optimizer):
        for _ in range(3):
            optimizer.zero_grad()
            ddp(torch.randn(16, 32)).square().mean().backward()
            optimizer.step()
        return nn.utils.parameters_to_vector(ddp.parameters()).detach()

    torch.manual_seed(0)
    layer, x = mxtc.torch.convert(nn.Linear(32, 32), "mxfp4"), torch.randn(32, 32)
    results = {"gradient": torch.autograd.grad(layer(x), layer.weight, x)[0]}
    ddp, optimizer = start_run(seed=rank)
    train(ddp, optimizer)
    state = copy.deepcopy((ddp.state_dict(), optimizer.state_dict(), torch.get_rng_state()))
    results["weights"] = train(ddp, optimizer)
    ddp, optimizer = start_run(seed=7)
    ddp.load_state_dict(state[0])
    optimizer.load_state_dict(state[1])
    torch.set_rng_state(state[2])
    results["resumed_weights"] = train(ddp, optimizer)
    torch.save(results, output_file)
    return ddp


scenario, rank, output_directory = sys.argv[1], int(sys.argv[2]), Path(sys.argv[3])
os.environ["GLOO_SOCKET_IFNAME"] = "lo"
dist.init_process_group("gloo", f"file://{output_directory}/rendezvous", rank=rank, world_size=2)
# As in a typical script, the model keeps the process group's threads alive until shutdown.
model = globals()[scenario](rank, output_directory / f"{rank}.pt")
dist.destroy_process_group()
