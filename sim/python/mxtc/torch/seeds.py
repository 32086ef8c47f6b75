"""The sources of dither seeds."""

import operator

import torch
import torch.distributed as dist


def check_seed(seed: int) -> int:
    if not 0 <= seed < 2**64:
        raise ValueError(f"seed: got {seed}; expected an integer from 0 to 2**64 - 1")
    return operator.index(seed)


def draw_seed_path() -> tuple[int, int]:
    """One draw from PyTorch's CPU generator, and the rank of this process.

    Activation checkpointing and `torch.set_rng_state` restore that generator, so they repeat the
    draw. It serves models on any device, because a draw from it synchronises no device. The rank
    separates processes that have the same seed.
    """
    draw = torch.empty((), dtype=torch.int64, device="cpu").random_()
    return int(draw), dist.get_rank() if dist.is_available() and dist.is_initialized() else 0
