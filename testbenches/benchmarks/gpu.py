"""Times the CUDA back end through the Python interface, beside cuBLAS and torchao.

Usage: gpu.py [gemm] [quantize] [training]. It needs torchao and transformers.
"""

import copy
import functools
import sys
import time

import torch
from torchao.prototype.mx_formats.mx_tensor import MXTensor
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor, per_tensor_amax_to_scale

import mxtc

MX_TYPES = {
    "mxfp4": torch.float4_e2m1fn_x2,
    "mxfp6_e3m2": "fp6_e3m2",
    "mxfp8_e4m3": torch.float8_e4m3fn,
    "mxfp8_e5m2": torch.float8_e5m2,
}
CUBE = (4096, 4096, 4096)
# Format, profile, shape (M, N, K), and the distribution of the operands.
GEMMS = [
    *((name, "exact", CUBE, "normal") for name in [*MX_TYPES, "nvfp4", "mxint8", "fp16"]),
    *((name, "exact", CUBE, "heavy") for name in ["mxfp4", "nvfp4", "mxfp8_e4m3", "mxfp8_e5m2"]),
    ("bf16", "hopper", CUBE, "normal"),
    ("nf4", "hopper", CUBE, "normal"),
    ("fp8_e4m3", "hopper", CUBE, "normal"),
    ("bf16", "ampere", CUBE, "normal"),
    ("tf32", "ampere", CUBE, "normal"),
    ("fp16", "volta", CUBE, "normal"),
    ("mxfp8_e4m3", "blackwell", CUBE, "normal"),
    ("nvfp4", "blackwell", CUBE, "normal"),
    *(
        ("mxfp4", "exact", shape, "normal")
        for shape in [(256, 256, 256), (1, 8192, 8192), (768, 768, 8192), (8192, 14336, 4096)]
    ),
]


def measure_seconds(job):
    """The median of five batches of about 20 ms. It includes the host's time, where that binds."""

    def measure_batch(count):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            job()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / count

    job()
    count = max(1, round(0.02 / measure_batch(2)))
    return sorted(measure_batch(count) for _ in range(5))[2]


def generate_operand(rows, cols, distribution):
    if distribution == "normal":
        return torch.randn(rows, cols, device="cuda", dtype=torch.bfloat16)
    degrees_of_freedom = torch.tensor(3.0, device="cuda")
    return torch.distributions.StudentT(degrees_of_freedom).sample((rows, cols)).bfloat16()


def quantize_with_torchao(x, name):
    if name == "nvfp4":
        return NVFP4Tensor.to_nvfp4(x, per_tensor_scale=per_tensor_amax_to_scale(x.abs().amax()))
    return MXTensor.to_mx(x, MX_TYPES[name])


def multiply_with_torchao(a, b, name):
    a, b = (quantize_with_torchao(x, name).dequantize(x.dtype) for x in (a, b))
    return a @ b.T


def time_gemms():
    print("| Format | Profile | M x N x K | Data | ms | TMAC/s | Of cuBLAS | Of torchao |")
    for name, profile, (m, n, k), distribution in GEMMS:
        a, b = generate_operand(m, k, distribution), generate_operand(n, k, distribution)
        numerics = {"a": name, "b": name, "accumulate": {"profile": profile}}
        seconds = measure_seconds(functools.partial(mxtc.gemm, a, b, numerics=numerics))
        cublas = measure_seconds(functools.partial(torch.mm, a, b.T))
        ratio = ""
        if profile == "exact" and name in [*MX_TYPES, "nvfp4"]:
            torchao = measure_seconds(functools.partial(multiply_with_torchao, a, b, name))
            ratio = f"{torchao / seconds:.2f}x"
        print(
            f"| {name} | {profile} | {m} x {n} x {k} | {distribution} | {seconds * 1e3:.3f} "
            f"| {m * n * k / seconds / 1e12:.1f} | {cublas / seconds:.1%} | {ratio} |"
        )


def time_quantizing():
    print("| Format | Mode | ms | G elements/s | Of torchao |")
    x = generate_operand(8192, 8192, "normal")
    for name in ["mxfp4", "nvfp4", "mxfp8_e4m3"]:
        torchao = measure_seconds(functools.partial(quantize_with_torchao, x, name))
        for options in [{}, {"rounding": "stochastic", "hadamard": "signed"}]:
            seconds = measure_seconds(functools.partial(mxtc.quantize, x, name, **options))
            mode, ratio = (
                ("Hadamard, dither", "") if options else ("nearest", f"{torchao / seconds:.1f}x")
            )
            rate = x.numel() / seconds / 1e9
            print(f"| {name} | {mode} | {seconds * 1e3:.3f} | {rate:.0f} | {ratio} |")


def make_training_step(model, tokens):
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)

    def run_step():
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(tokens, labels=tokens).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    return run_step


def time_training():
    from transformers import GPT2Config, GPT2LMHeadModel

    print("| GPT-2 batch | Recipe | ms | Of the BF16 step |")
    with torch.device("cuda"):
        model = GPT2LMHeadModel(GPT2Config()).train()
    for shape in [(8, 1024), (1, 256)]:
        batch = f"{shape[0]} x {shape[1]}"
        tokens = torch.randint(model.config.vocab_size, shape, device="cuda")
        baseline = measure_seconds(make_training_step(copy.deepcopy(model), tokens))
        print(f"| {batch} | unconverted | {baseline * 1e3:.1f} | |")
        for recipe in ["mxfp4", "nvfp4", "mxfp8", "bf16"]:
            converted = mxtc.torch.convert(copy.deepcopy(model), recipe)
            seconds = measure_seconds(make_training_step(converted, tokens))
            print(f"| {batch} | {recipe} | {seconds * 1e3:.1f} | {seconds / baseline:.2f}x |")


SECTIONS = {"gemm": time_gemms, "quantize": time_quantizing, "training": time_training}

if __name__ == "__main__":
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for section in sys.argv[1:] or SECTIONS:
        print()
        SECTIONS[section]()
