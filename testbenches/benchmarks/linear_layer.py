"""Times a linear layer's forward and backward pass in MXFP4: on the core, and from torchao's MX
tensors. Needs torch and torchao."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torchao.prototype.mx_formats.mx_tensor import MXTensor

import mxtc

SHAPES = [(256, 128, 128), (2048, 128, 512), (2048, 768, 3072), (4096, 4096, 4096)]


def torchao_gemm(a: Tensor, b: Tensor) -> Tensor:
    def round_trip(x: Tensor) -> Tensor:
        return MXTensor.to_mx(x.contiguous(), torch.float4_e2m1fn_x2, 32).dequantize(x.dtype)

    return round_trip(a) @ round_trip(b).T


class TorchaoLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, gemm: Callable[..., Tensor]) -> Tensor:
        ctx.gemm = gemm
        ctx.save_for_backward(x, weight)
        return gemm(x, weight)

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor, Tensor, None]:
        x, weight = ctx.saved_tensors
        return ctx.gemm(dy, weight.T), ctx.gemm(dy.T, x.T), None


def both_passes(
    layer: Callable[[Tensor], Tensor], x: Tensor, weight: Tensor, dy: Tensor
) -> list[Tensor]:
    y = layer(x)
    return [y, *torch.autograd.grad(y, (x, weight), dy)]


def measure_min_cpu_seconds(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def compare(
    tokens: int, inputs: int, outputs: int, dtype: torch.dtype, gemm: Callable[..., Tensor]
) -> str:
    layer = nn.Linear(inputs, outputs, bias=False, dtype=dtype)
    x = torch.randn(tokens, inputs, dtype=dtype, requires_grad=True)
    dy = torch.randn(tokens, outputs, dtype=dtype)
    ours = partial(both_passes, layer, x, layer.weight, dy)
    theirs = partial(
        both_passes, lambda x: TorchaoLinear.apply(x, layer.weight, gemm), x, layer.weight, dy
    )
    mxtc.torch.convert(layer, "mxfp4_nearest")
    torch.testing.assert_close(ours(), theirs())

    peer = measure_min_cpu_seconds(theirs)
    cells = [
        f"{tokens} x {inputs} → {outputs}",
        str(dtype).removeprefix("torch."),
        f"{peer * 1e3:.2f}",
    ]
    for recipe in ("mxfp4_nearest", "mxfp4"):
        mxtc.torch.convert(layer, recipe)
        seconds = measure_min_cpu_seconds(ours)
        cells.append(f"{seconds * 1e3:.2f} ({peer / seconds:.1f}x)")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compile", action="store_true", help="torch.compile torchao's GEMM")
    compiled = parser.parse_args().compile
    torch.set_num_threads(1)
    print("| Tokens x layer | Type | torchao, ms | `mxfp4_nearest`, ms | `mxfp4`, ms |")
    print("|---|---|--:|--:|--:|")
    for shape in SHAPES:
        for dtype in (torch.float32, torch.bfloat16):
            torch.compiler.reset()
            gemm = torch.compile(torchao_gemm, dynamic=False) if compiled else torchao_gemm
            print(compare(*shape, dtype, gemm), flush=True)


if __name__ == "__main__":
    main()
