"""Trains PyTorch models with the core's arithmetic in their linear layers."""

from mxtc.torch.conversion import convert, core_layers, macs_by_format
from mxtc.torch.gradients import GradientRounding, rounded_allreduce
from mxtc.torch.layer import CoreLayer, Gemm, golden
from mxtc.torch.recording import record
from mxtc.torch.scheduling import schedule
from mxtc.torch.tracing import trace
from mxtc.torch.weights import keep_weights_quantized

__all__ = [
    "CoreLayer",
    "Gemm",
    "GradientRounding",
    "convert",
    "core_layers",
    "golden",
    "keep_weights_quantized",
    "macs_by_format",
    "record",
    "rounded_allreduce",
    "schedule",
    "trace",
]
