"""Trains a small GPT through the golden model under many recipes, and reports the loss gaps.

    python scripts/convergence.py train results/convergence.jsonl --variants bf16 mxfp4
    python scripts/convergence.py report results/convergence.jsonl --plot curves.png

A run is appended to the file when it ends, and is not repeated.
"""

import argparse
import itertools
import json
import math
import statistics
import sysconfig
import time
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

import mxtc
from mxtc.recipe import Recipe, RecipeLike

Run = dict[str, Any]


@dataclass(frozen=True)
class Size:
    layers: int = 3
    width: int = 128
    context: int = 64
    batch: int = 16
    steps: int = 1500
    learning_rate: float = 2e-3


@dataclass(frozen=True)
class Variant:
    """The blocks take `recipe`, then `changes` by share of the steps. The head stays in BF16."""

    recipe: RecipeLike
    changes: Mapping[float, RecipeLike] = field(default_factory=dict)
    exceptions: Mapping[str, RecipeLike] = field(default_factory=dict)  # By layer pattern.


def both(hadamard: str = "none", **operand: str) -> dict[str, Any]:
    return {"a": operand, "b": operand, "hadamard": hadamard}


FP8 = both(format="mxfp8_e4m3", scale_rule="rceil")
EVEN = Recipe("mxfp4_backward", forward=both(format="mxfp4", scale_rule="even"))
ROTATED = Recipe("mxfp4_backward", forward=both("signed", format="mxfp4", scale_rule="even"))
FP8_FORWARD = Recipe("mxfp4_backward", forward=FP8)
NVFP4_FP8_FORWARD = Recipe("nvfp4", forward=FP8)

VARIANTS = {name: Variant(name) for name in mxtc.RECIPES} | {
    "even": Variant(EVEN),
    "even_rotated": Variant(ROTATED),
    "even_fp8_start": Variant("mxfp8", changes={0.1: EVEN}),
    "even_fp8_block": Variant(EVEN, exceptions={"blocks.0": FP8_FORWARD}),
    "even_fp8_finish": Variant(EVEN, changes={0.75: FP8_FORWARD}),
    "nvfp4_fp8_finish": Variant("nvfp4", changes={0.75: NVFP4_FP8_FORWARD}),
    "nvfp4_fp8_forward": Variant(NVFP4_FP8_FORWARD),
}


class Block(nn.Module):
    HEAD_WIDTH = 32

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.proj = nn.Linear(width, width, bias=False)
        self.mlp_norm = nn.LayerNorm(width)
        self.up = nn.Linear(width, 4 * width, bias=False)
        self.down = nn.Linear(4 * width, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        heads = self.qkv(self.attention_norm(x)).unflatten(-1, (3, -1, self.HEAD_WIDTH))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.proj(mixed.transpose(1, 2).flatten(2))
        return torch.add(x, self.down(functional.gelu(self.up(self.mlp_norm(x)))))


class Gpt(nn.Module):
    def __init__(self, size: Size) -> None:
        super().__init__()
        self.bytes = nn.Embedding(256, size.width)
        self.positions = nn.Embedding(size.context, size.width)
        self.blocks = nn.Sequential(*(Block(size.width) for _ in range(size.layers)))
        self.norm = nn.LayerNorm(size.width)
        self.head = nn.Linear(size.width, 256, bias=False)
        for parameter in self.parameters():
            if parameter.dim() == 2:
                nn.init.normal_(parameter, std=0.02)

    def forward(self, windows: Tensor) -> Tensor:
        """The mean loss of predicting each byte of the windows from those before it."""
        x = self.blocks(self.bytes(windows[:, :-1]) + self.positions.weight)
        return functional.cross_entropy(
            self.head(self.norm(x)).flatten(0, 1), windows[:, 1:].flatten()
        )


def read_text() -> tuple[bytes, bytes]:
    """Python's standard library, with every tenth module held out for validation."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    texts = [file.read_bytes() for file in files if not file.name.startswith("_sysconfigdata")]
    return b"".join(text for i, text in enumerate(texts) if i % 10), b"".join(texts[::10])


def shuffled_batches(text: bytes, size: Size, seed: int) -> Tensor:
    windows = torch.frombuffer(bytearray(text), dtype=torch.uint8)
    windows = windows.unfold(0, size.context + 1, size.context)
    order = torch.randperm(len(windows), generator=torch.Generator().manual_seed(seed))
    return windows[order[: len(order) - len(order) % size.batch].view(-1, size.batch)].long()


def bf16_in_pytorch(gemm: mxtc.torch.Gemm) -> Tensor:
    """As under autocast: BF16 in and out, summed in FP32. The `hopper` profile is far slower."""
    if gemm.numerics.format != "bf16":
        return mxtc.torch.golden(gemm)
    return (gemm.a.bfloat16() @ gemm.b.bfloat16().T).float()


def rate_factor(step: int, steps: int) -> float:
    """Linear warm-up over a twentieth of the steps, then linear decay to zero."""
    return min((step + 1) / (steps / 20), (steps - step) / (steps - steps / 20))


def put_on_core(model: Gpt, optimizer: torch.optim.Optimizer, variant: Variant, steps: int) -> None:
    mxtc.torch.convert(model, variant.recipe, skip="head")
    exceptions = {"head": "bf16", **variant.exceptions}
    for pattern, recipe in exceptions.items():
        mxtc.torch.convert(model, recipe, only=pattern)
    changes = {round(share * steps): recipe for share, recipe in variant.changes.items()}
    mxtc.torch.schedule(model, optimizer, changes, skip=exceptions)


@torch.no_grad()
def validation_loss(model: Gpt, batches: Iterable[Tensor]) -> float:
    model.eval()
    return statistics.fmean(model(batch).item() for batch in batches)


def train(variant: Variant, seed: int, size: Size, exact_bf16: bool) -> Run:
    """A seed fixes the first weights and the order of the text, so runs pair up by seed."""
    start = time.process_time()
    training_text, held_out = read_text()
    batches = shuffled_batches(training_text, size, seed)
    validation = shuffled_batches(held_out, size, seed=0)[:128]
    torch.manual_seed(seed)
    model = Gpt(size)
    optimizer = torch.optim.AdamW(
        model.parameters(), size.learning_rate, betas=(0.9, 0.95), weight_decay=0.1, fused=True
    )
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: rate_factor(step, size.steps))
    put_on_core(model, optimizer, variant, size.steps)
    if not exact_bf16:
        for layer in mxtc.torch.core_layers(model).values():
            layer.engine = bf16_in_pytorch

    losses = []
    for step in range(size.steps):
        loss = model(batches[step % len(batches)])
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        rates.step()
        losses.append(loss.item())

    macs = mxtc.torch.macs_by_format(model)
    span = math.ceil(size.steps / 25)
    return {
        "loss": round(validation_loss(model, validation), 5),
        "fp4_share": round((macs["mxfp4"] + macs["nvfp4"]) / macs.total(), 4),
        "curve": [
            round(statistics.fmean(losses[i : i + span]), 4) for i in range(0, size.steps, span)
        ],
        "cpu_seconds": round(time.process_time() - start),
    }


def read_runs(results: Path) -> list[Run]:
    return list(map(json.loads, results.read_text().splitlines())) if results.exists() else []


def train_missing(arguments: argparse.Namespace) -> None:
    torch.set_num_threads(arguments.threads)
    size = Size(**{name: getattr(arguments, name) for name in asdict(Size())})
    setting = asdict(size) | {
        "exact_bf16": arguments.exact_bf16,
        "text": zlib.crc32(read_text()[0]),
    }
    runs = read_runs(arguments.results)
    if other := next((run["setting"] for run in runs if run["setting"] != setting), None):
        raise SystemExit(f"{arguments.results} holds runs of {other}, not of {setting}")
    done = {(run["variant"], run["seed"]) for run in runs}
    arguments.results.parent.mkdir(parents=True, exist_ok=True)
    for seed, name in itertools.product(arguments.seeds, arguments.variants):
        if (name, seed) in done:
            continue
        run = train(VARIANTS[name], seed, size, arguments.exact_bf16)
        with arguments.results.open("a") as file:
            print(json.dumps({"variant": name, "seed": seed, **run, "setting": setting}), file=file)
        done.add((name, seed))
        print(f"{name}, seed {seed}: loss {run['loss']} in {run['cpu_seconds']} s", flush=True)


def gaps(runs: Mapping[int, Run], baseline: Mapping[int, Run]) -> list[float]:
    """Each seed's validation loss over the baseline's with that seed, in per cent."""
    return [100 * (runs[s]["loss"] / baseline[s]["loss"] - 1) for s in runs if s in baseline]


def print_table(variants: Mapping[str, Mapping[int, Run]], baseline: Mapping[int, Run]) -> None:
    print("| Variant | MACs in FP4 | Validation loss | Gap | Gap by seed |")
    print("|---|--:|--:|--:|---|")
    for name, runs in variants.items():
        share = statistics.fmean(run["fp4_share"] for run in runs.values())
        loss = statistics.fmean(run["loss"] for run in runs.values())
        each = gaps(runs, baseline)
        mean = f"{statistics.fmean(each):+.2f}%" if each else ""
        by_seed = ", ".join(f"{gap:+.2f}" for gap in each)
        print(f"| `{name}` | {share:.0%} | {loss:.4f} | {mean} | {by_seed} |")


def plot(
    variants: Mapping[str, Mapping[int, Run]], baseline: Mapping[int, Run], file: Path
) -> None:
    from matplotlib import pyplot

    figure, (loss_axes, gap_axes) = pyplot.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
    for name, runs in variants.items():
        seeds = sorted(runs.keys() & baseline.keys())
        if not seeds:
            continue
        curves = torch.tensor([runs[seed]["curve"] for seed in seeds])
        excess = 100 * (curves / torch.tensor([baseline[seed]["curve"] for seed in seeds]) - 1)
        steps = torch.linspace(0, runs[seeds[0]]["setting"]["steps"], curves.shape[1] + 1)[1:]
        for axes, lines in ((loss_axes, curves), (gap_axes, excess)):
            axes.plot(steps, lines.mean(0), label=name, linewidth=1.3)
            axes.fill_between(steps, lines.amin(0), lines.amax(0), alpha=0.15)
    loss_axes.set(xlabel="Step", ylabel="Training loss, nats per byte")
    gap_axes.set(xlabel="Step", ylabel="Gap to the baseline with the same seed, %")
    loss_axes.legend(frameon=False)
    figure.savefig(file, dpi=110)


def report(arguments: argparse.Namespace) -> None:
    found: defaultdict[str, dict[int, Run]] = defaultdict(dict)
    for run in sorted(read_runs(arguments.results), key=lambda run: run["seed"]):
        if run["seed"] in arguments.seeds:
            found[run["variant"]][run["seed"]] = run
    if arguments.baseline not in found:
        raise SystemExit(f"{arguments.results} has no run of {arguments.baseline} with those seeds")
    variants = {name: found[name] for name in arguments.variants if name in found}
    print_table(variants, found[arguments.baseline])
    if arguments.plot:
        plot(variants, found[arguments.baseline], arguments.plot)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    trainer = commands.add_parser("train", help="do the runs that the file lacks")
    reporter = commands.add_parser("report", help="print a table of gaps")
    for command, action in ((trainer, train_missing), (reporter, report)):
        command.set_defaults(action=action)
        command.add_argument("results", type=Path)
        command.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
        command.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    for name, default in asdict(Size()).items():
        trainer.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    trainer.add_argument("--exact-bf16", action="store_true", help="BF16 on the golden model too")
    trainer.add_argument("--threads", type=int, default=1)
    reporter.add_argument("--baseline", choices=VARIANTS, default="bf16")
    reporter.add_argument("--plot", type=Path, help="draw the curves here; needs Matplotlib")
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
