"""Rounds stored tensors, such as weights and gradients, to the values of a narrow format."""

import torch
from torch import Tensor

from mxtc.arithmetic import quantize


def round_tensor(
    tensor: Tensor, format: str, rounding: str, seed: int = 0, tensor_scale: float | None = None
) -> Tensor:
    """The rounded values, in FP32."""
    # Under `floor`, a maximum that falls just below a power of two would be clipped by a quarter.
    rounded = quantize(
        tensor,
        format,
        rounding=rounding,
        scale_rule="rceil",
        tensor_scale=tensor_scale,
        seed=seed,
        threads=torch.get_num_threads(),
    )
    return rounded.values.reshape(tensor.shape)
