"""Keeps weights in a narrow format between optimizer steps."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from mxtc._native import core
from mxtc.arithmetic import quantize
from mxtc.torch.conversion import get_core_forwards
from mxtc.torch.modules import Forward
from mxtc.torch.rounding import round_tensor
from mxtc.torch.seeds import check_seed
from mxtc.torch.selection import Patterns, is_named_by, list_patterns
from mxtc.torch.step_counter import StepCounter

_E2M1_MAX = 6.0
_E4M3_MIN_NORMAL = 2.0**-6
_MAX_SCALE_EXPONENT = 120
# The largest magnitude of each format that has a tensor scale, when that scale is 1.
_MAX_MAGNITUDES = {"nvfp4": 2688.0, "fp8_e4m3": 448.0, "fp8_e5m2": 57344.0}


def _compute_tensor_scale(values: Tensor, max_magnitude: float) -> Tensor:
    """The smallest power of two that clips no finite value.

    A scale proportional to the maximum would shift the whole grid at every step. With a power of
    two, the grid is fixed and its values are exact in BF16.
    """
    mantissa, exponent = values.nan_to_num(0, 0, 0).abs().amax().frexp()
    max_mantissa, max_exponent = math.frexp(max_magnitude)
    exponent = exponent - max_exponent + (mantissa > max_mantissa)
    return exponent.clamp(-_MAX_SCALE_EXPONENT, _MAX_SCALE_EXPONENT).float().exp2()


class _WeightRounder:
    """Rounds N x K weights without bias, adding a variance proportional to the update."""

    def __init__(self, format: str, rounding: str) -> None:
        probe = quantize(np.zeros(1), format, rounding=rounding)  # Validates both names.
        self.format = probe.format
        self.block_size = max(probe._matrix.scale_span, 1)
        self.rounding = rounding

    def round_initial(self, weight: Tensor) -> Tensor:
        return self._round(weight, "nearest", 0)

    def round_update(self, weight: Tensor, previous: Tensor, seed: int) -> Tensor:
        """Keeps the bits of each block that equals its `previous` value."""
        values = weight
        if self.format == "nf4" and weight.itemsize < 4:
            # NF4 values are inexact in 16 bits, and that error is not an update.
            values = weight + (self.round_initial(previous) - previous)
        changed = self._split_blocks(weight != previous)
        changed = self._join_blocks(changed.any(-1, keepdim=True).expand_as(changed), weight)
        return torch.where(changed, self._round(values, self.rounding, seed), weight)

    def _round(self, values: Tensor, rounding: str, seed: int) -> Tensor:
        if self.format not in _MAX_MAGNITUDES:
            return round_tensor(values, self.format, rounding, seed)
        values = values.float()
        scale = _compute_tensor_scale(values, _MAX_MAGNITUDES[self.format])
        values = values / scale
        if self.format == "nvfp4":
            values = self._round_block_scales(values, rounding, core.derive_seed(seed, [0]))
        return round_tensor(values, self.format, rounding, seed, tensor_scale=1) * scale

    def _round_block_scales(self, values: Tensor, rounding: str, seed: int) -> Tensor:
        """Rescales each NVFP4 block so that its maximum is exactly 6 times an E4M3 value.

        The quantiser's stochastic mode rounds a block's scale up, so the smallest increase of the
        maximum would move all 16 elements. Here the scale is rounded like an element.
        """
        blocks = self._split_blocks(values)
        maxima = blocks.abs().amax(-1)
        scales = round_tensor(maxima / _E2M1_MAX, "fp8_e4m3", rounding, seed, tensor_scale=1)
        maxima, limits = maxima.unsqueeze(-1), _E2M1_MAX * scales.unsqueeze(-1)
        rescaled = (blocks * (limits / maxima)).clamp(-limits, limits)
        is_normal = maxima >= _E2M1_MAX * _E4M3_MIN_NORMAL
        return self._join_blocks(torch.where(is_normal, rescaled, blocks), values)

    def _split_blocks(self, rows: Tensor) -> Tensor:
        padded = nn.functional.pad(rows, (0, -rows.shape[1] % self.block_size))
        return padded.reshape(len(rows), -1, self.block_size)

    def _join_blocks(self, blocks: Tensor, like: Tensor) -> Tensor:
        return blocks.flatten(1)[:, : like.shape[1]]


def _get_parameter(weight: Tensor) -> Tensor:
    """The tensor of which `weight` is a view, or `weight` itself."""
    return weight if weight._base is None else weight._base


def _select_weights(
    model: nn.Module, only: Patterns | None, skip: Patterns
) -> Iterator[tuple[Forward, int]]:
    """Each weight once, as a layer and an index into its `weights()`."""
    patterns = list_patterns(only)
    forwards = get_core_forwards(model, "*" if only is None else patterns, skip)
    selected_modules = {forward.module for forward in forwards.values()}
    tied_parameters = {
        parameter
        for module in model.modules()
        if module not in selected_modules
        for parameter in module.parameters(recurse=False)
    }
    visited = set()
    for name, forward in forwards.items():
        for index, weight in enumerate(forward.weights()):
            parameter = _get_parameter(weight)
            if not isinstance(parameter, nn.Parameter):
                raise ValueError(
                    f"{name or 'the model'}: its weight is computed from other parameters, so it "
                    "cannot be rounded in place; name it in skip"
                )
            is_excluded = parameter in tied_parameters and not is_named_by(name, patterns)
            if not is_excluded and weight.numel() > 0 and (id(parameter), index) not in visited:
                visited.add((id(parameter), index))
                yield forward, index


def keep_weights_quantized(
    model: nn.Module,
    optimizer: Optimizer,
    format: str = "mxfp4",
    *,
    rounding: str = "stochastic",
    only: Patterns | None = None,
    skip: Patterns = (),
    first_step: int | None = None,
    seed: int = 0,
) -> StepCounter:
    """Trains without master weights: the converted layers' weights hold only values of `format`.

    They are rounded to nearest now, and each block that an optimizer step changes is rounded again
    with `rounding`. A weight that is tied to an unselected module, such as an embedding, is rounded
    only if `only` names its layer or is "*".

    The dither depends on `seed` and the step count alone, so DDP replicas stay equal. `first_step`
    and the result are as for `schedule`.
    """
    rounder = _WeightRounder(format, rounding)
    seed = check_seed(seed)
    sources = list(_select_weights(model, only, skip))
    previous_weights: dict[int, Tensor] = {}

    def get_weights() -> list[Tensor]:
        return [forward.weights()[index] for forward, index in sources]

    def save_weights(*_: object) -> None:
        for index, weight in enumerate(get_weights()):
            parameter = _get_parameter(weight)
            if parameter.requires_grad or parameter.grad is not None:
                previous_weights[index] = weight.detach().clone()

    @torch.no_grad()
    def round_updates(step: int) -> None:
        for index, weight in enumerate(get_weights()):
            if (previous := previous_weights.pop(index, None)) is not None:
                weight_seed = core.derive_seed(seed, (step, index))
                weight.copy_(rounder.round_update(weight, previous, weight_seed))

    with torch.no_grad():
        for weight in get_weights():
            weight.copy_(rounder.round_initial(weight))
    counter = StepCounter(optimizer, "mxtc_rounding_step", first_step, round_updates)
    counter.handles.append(optimizer.register_step_pre_hook(save_weights))
    return counter
