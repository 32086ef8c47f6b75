"""Saves the GEMMs of a training step as configs for `mxtc run` and `mxtc diff`."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from torch import Tensor, nn

from mxtc._arrays import save_operands
from mxtc.torch.conversion import core_layers
from mxtc.torch.layer import Gemm
from mxtc.torch.selection import Patterns


def _make_recorder(
    engine: Callable[[Gemm], Tensor], prefix: Path, configs: list[Path]
) -> Callable[[Gemm], Tensor]:
    def compute_and_save(gemm: Gemm) -> Tensor:
        d = engine(gemm)
        stem = f"{prefix}.{gemm.call}.{gemm.pass_name}"
        file, config = Path(f"{stem}.safetensors"), Path(f"{stem}.yaml")
        tensors = {"a": gemm.a, "b": gemm.b, "c": gemm.c, "d": d}
        saved = save_operands(file, {k: v for k, v in tensors.items() if v is not None})
        workload = {key: saved[key] for key in saved if key != "d"}
        keys = {"numerics": gemm.numerics.to_dict(), "workload": workload}
        config.write_text(json.dumps(keys, indent=2) + "\n")
        configs.append(config)
        return d

    return compute_and_save


@contextmanager
def record(
    model: nn.Module,
    directory: str | os.PathLike[str],
    *,
    only: Patterns = "*",
    skip: Patterns = (),
) -> Iterator[list[Path]]:
    """Saves each GEMM that these layers compute inside the block, and lists the configs.

    LAYER.CALL.PASS.yaml has the GEMM's numerics and seed. LAYER.CALL.PASS.safetensors has its
    operands, laid out as they were in memory, and the result `d` that training used.
    """
    configs: list[Path] = []
    layers = core_layers(model, only=only, skip=skip)
    engines = {layer: layer.engine for layer in layers.values()}
    for name, layer in layers.items():
        file_name = re.sub(r"[^\w.-]", lambda match: f"%{ord(match[0]):02X}", name, flags=re.ASCII)
        layer.engine = _make_recorder(layer.engine, Path(directory, file_name or "layer"), configs)
    try:
        yield configs
    finally:
        for layer, engine in engines.items():
            layer.engine = engine
