"""Y = X·Wᵀ + bias and its two gradients, as three GEMMs on the core."""

import zlib
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, cast

import torch
from torch import Tensor

from mxtc._arrays import get_values, tensor_to_matrix
from mxtc._native import core
from mxtc.recipe import Recipe
from mxtc.torch.seeds import draw_seed_path

# Identifies a GEMM within a call: its pass, after those of the GEMMs that it differentiates. The
# forward pass is left out, so its own path is empty.
PassPath: TypeAlias = tuple[str, ...]


class Gemm(NamedTuple):
    """D = A·Bᵀ + C, for one pass of one call of a layer.

    A second-order GEMM has a `pass_name` such as "input_gradient.weight_gradient".
    """

    call: int
    pass_name: str
    a: Tensor
    b: Tensor
    c: Tensor | None
    numerics: core.Numerics


def golden(gemm: Gemm) -> Tensor:
    """D in FP32, from the golden model on the operands' GPU or on PyTorch's number of threads."""
    a = tensor_to_matrix(gemm.a, "a linear layer's operand A")
    b = tensor_to_matrix(gemm.b, "a linear layer's operand B")
    c = None if gemm.c is None else tensor_to_matrix(gemm.c, "a linear layer's bias")
    d = core.gemm(a, b, c, gemm.numerics, torch.get_num_threads())
    return cast(Tensor, get_values(d, as_tensor=True))


class CoreLayer:
    """Replaces `torch.nn.functional.linear` in one layer of a model.

    A GEMM's seed is derived from `seed`, `name` and the pass, and in training also from one draw
    per call from PyTorch's generator. `engine` computes each GEMM. `calls` and `macs` (by format)
    are statistics, and affect no result.
    """

    def __init__(self, name: str, recipe: Recipe, seed: int = 0) -> None:
        self.name = name
        self.recipe = recipe
        self.seed = seed
        self.calls = 0
        self.engine: Callable[[Gemm], Tensor] = golden
        self.macs: Counter[str] = Counter()

    def __call__(
        self, x: Tensor, weight: Tensor, bias: Tensor | None = None, training: bool = True
    ) -> Tensor:
        # Dynamo cannot trace the extension. A decorator would import it for every user.
        run = torch.compiler.disable(self._run) if torch.compiler.is_compiling() else self._run
        return run(x, weight, bias, training)

    def _run(self, x: Tensor, weight: Tensor, bias: Tensor | None, training: bool) -> Tensor:
        if x.shape[-1:] != weight.shape[1:]:
            raise ValueError(
                f"{self.name or 'the layer'}: got an input of {tuple(x.shape)}; "
                f"expected {weight.shape[1]} features in its last dimension"
            )
        call = _Call(self, training)
        if x.numel() == 0 or weight.numel() == 0:
            return torch.nn.functional.linear(x, weight, bias)
        self.calls += 1
        # Autograd forbids in-place changes to a view made inside a Function, so reshape out here.
        y = call.multiply((), x.reshape(-1, x.shape[-1]), weight, bias)
        device = x.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else x.dtype
        return y.to(dtype).reshape(*x.shape[:-1], -1)

    def __repr__(self) -> str:
        return f"CoreLayer({self.name!r}, {self.recipe!r})"


class _Call:
    """One call of a layer, whose backward pass keeps the recipe and seed of its forward pass."""

    def __init__(self, layer: CoreLayer, training: bool) -> None:
        self.layer = layer
        self.recipe = layer.recipe
        self.index = layer.calls
        # Recipes without dither draw too, so that all recipes leave dropout the same numbers.
        drawn = draw_seed_path() if training else ()
        self.seed_path = (layer.seed, zlib.crc32(layer.name.encode()), *drawn)

    def multiply(
        self, pass_path: PassPath, a: Tensor, b: Tensor, bias: Tensor | None = None
    ) -> Tensor:
        """A·Bᵀ + bias. A gradient GEMM bypasses autograd unless `create_graph` is set."""
        if torch.is_grad_enabled() or not pass_path:
            return cast(Tensor, cast(Any, _Linear).apply(a, b, bias, self, pass_path))
        return self.run_engine(pass_path, a, b, bias)

    def run_engine(self, pass_path: PassPath, a: Tensor, b: Tensor, bias: Tensor | None) -> Tensor:
        names = pass_path or ("forward",)
        seed_path = (*self.seed_path, *map(core.pass_names.index, names))
        numerics = self.recipe.passes[names[-1]].reseeded(seed_path)
        c = None if bias is None else bias.expand(a.shape[0], -1)
        self.layer.macs[numerics.format] += a.numel() * b.shape[0]
        return self.layer.engine(Gemm(self.index, ".".join(names), a, b, c, numerics))


class _Linear(torch.autograd.Function):
    """Its gradients are linear layers too, so it can be differentiated to any order."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, call: _Call, pass_path: PassPath
    ) -> Tensor:
        ctx.call, ctx.pass_path = call, pass_path
        ctx.save_for_backward(x, weight)
        return call.run_engine(pass_path, x, weight, bias)

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        call, pass_path = ctx.call, ctx.pass_path
        needs_x, needs_weight, needs_bias, _, _ = ctx.needs_input_grad
        return (
            call.multiply((*pass_path, "input_gradient"), dy, weight.T) if needs_x else None,
            call.multiply((*pass_path, "weight_gradient"), dy.T, x.T) if needs_weight else None,
            dy.sum(0) if needs_bias else None,
            None,
            None,
        )
