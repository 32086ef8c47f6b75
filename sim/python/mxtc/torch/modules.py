"""The `forward` that each kind of module is given. The module itself stays what it was, with its
class, parameters, hooks and state dict."""

import torch
from torch import Tensor, nn

from mxtc.torch.layer import CoreLayer


class LinearForward:
    def __init__(self, module: nn.Module, layer: CoreLayer) -> None:
        self.module = module
        self.layer = layer

    def weights(self) -> list[Tensor]:
        """Views of the layer's weights, each N x K."""
        return [self._parameter("weight")]

    def _parameter(self, name: str) -> Tensor:
        parameter: Tensor = getattr(self.module, name)
        return parameter

    def __call__(self, input: Tensor) -> Tensor:
        return self.layer(input, self.weights()[0], self._parameter("bias"), self.module.training)


class Conv1DForward(LinearForward):
    """GPT-2's linear layer, which holds its weight as K x N."""

    def weights(self) -> list[Tensor]:
        return [self._parameter("weight").T]


class AttentionForward:
    """The four projections of a `MultiheadAttention`, which never calls a `Linear`."""

    def __init__(self, module: nn.MultiheadAttention, layer: CoreLayer) -> None:
        self.module = module
        self.layer = layer

    def weights(self) -> list[Tensor]:
        module = self.module
        if module.in_proj_weight is not None:
            return list(module.in_proj_weight.chunk(3))
        return [module.q_proj_weight, module.k_proj_weight, module.v_proj_weight]

    def __call__(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        module = self.module
        biases = [None] * 3 if module.in_proj_bias is None else module.in_proj_bias.chunk(3)
        projected = [
            self.layer(x, weight, bias, module.training)
            for x, weight, bias in zip((query, key, value), self.weights(), biases, strict=True)
        ]
        batch_axis = 1 if module.batch_first and query.dim() == 3 else 0
        query, key, value = (tensor.transpose(0, batch_axis) for tensor in projected)
        # PyTorch's masks and options come only with its own projections, so make those identities.
        identity = torch.eye(module.embed_dim, dtype=query.dtype, device=query.device)
        mixed, attention = nn.functional.multi_head_attention_forward(
            query,
            key,
            value,
            module.embed_dim,
            module.num_heads,
            in_proj_weight=identity.repeat(3, 1),
            in_proj_bias=None,
            bias_k=module.bias_k,
            bias_v=module.bias_v,
            add_zero_attn=module.add_zero_attn,
            dropout_p=module.dropout,
            out_proj_weight=identity,
            out_proj_bias=None,
            training=module.training,
            key_padding_mask=key_padding_mask,
            need_weights=need_weights,
            attn_mask=attn_mask,
            average_attn_weights=average_attn_weights,
            is_causal=is_causal,
        )
        return module.out_proj(mixed.transpose(0, batch_axis)), attention


Forward = LinearForward | AttentionForward


def is_linear(module: nn.Module) -> bool:
    # Conv1D is known by name, so that transformers need not be installed.
    is_conv1d = type(module).__name__ == "Conv1D" and hasattr(module, "nf")
    return is_conv1d or isinstance(module, nn.Linear | nn.MultiheadAttention)


def make_forward(module: nn.Module, layer: CoreLayer) -> Forward:
    """`module` is one that `is_linear` accepts."""
    base = next((b for b in (nn.Linear, nn.MultiheadAttention) if isinstance(module, b)), None)
    if "forward" in vars(module) or (base and type(module).forward is not base.forward):
        raise ValueError(
            f"{layer.name or 'the model'} is a {type(module).__name__} with its own forward, "
            "which converting would drop; name it in skip"
        )
    if isinstance(module, nn.MultiheadAttention):
        return AttentionForward(module, layer)
    return LinearForward(module, layer) if base else Conv1DForward(module, layer)


def disable_fused_paths(model: nn.Module) -> None:
    """In inference these modules read their layers' weights without calling the layers."""
    for module in model.modules():
        if isinstance(module, nn.TransformerEncoderLayer):
            module.activation_relu_or_gelu = 0
        elif isinstance(module, nn.TransformerEncoder):
            module.use_nested_tensor = False
