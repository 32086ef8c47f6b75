"""CUDA tensors as matrices, and the PyTorch services that the extension uses for them."""

import torch
from torch import Tensor

from mxtc._native import core


def get_stream(device: int) -> int:
    """The current cudaStream_t. `torch.cuda.current_stream` costs more than a kernel launch."""
    return torch._C._cuda_getCurrentRawStream(device)


def allocate_bytes(device: int, size: int) -> Tensor:
    return torch.empty(size, dtype=torch.uint8, device=torch.device("cuda", device))


def _narrow_to_odd(values: Tensor) -> Tensor:
    """FP64 as FP32, rounded to odd, so that only the quantiser's rounding counts."""
    nearest = values.float()
    truncated = nearest.view(torch.int32) - (nearest.abs() > values.abs()).int()
    return (truncated | (nearest != values)).view(torch.float32)


def view_tensor(tensor: Tensor, dtype: str) -> core.Matrix:
    """Shares the memory of a 2-D tensor whose rows or columns are contiguous, or else copies it."""
    tensor = tensor.resolve_neg()
    if dtype == "F64":
        tensor, dtype = _narrow_to_odd(tensor.detach()), "F32"
    item_size = tensor.itemsize
    # A transposed FP8 matrix would be quantised again, and strides must not change a result.
    transposed = tensor.stride(1) != 1 and tensor.stride(0) == 1 and item_size > 1
    if not transposed and tensor.stride(1) != 1:
        tensor = tensor.contiguous()
    outer = int(transposed)
    return core.view_cuda_tensor(
        tensor,
        tensor.get_device(),
        dtype,
        tensor.shape[outer],
        tensor.shape[1 - outer],
        tensor.stride(outer) * item_size,
        transposed,
    )
