"""Selects a model's linear layers by the patterns `only` and `skip`."""

import difflib
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import TypeAlias

from torch import nn

from mxtc.torch.modules import is_linear

Patterns: TypeAlias = str | Iterable[str]

_ADAPTER_NAME = re.compile(r"lora_?(a|b|down|up)", re.IGNORECASE)
_HEAD_NAMES = ("head", "output", "decoder", "unembed")


def list_patterns(patterns: Patterns | None) -> list[str]:
    if patterns is None:
        return []
    return [patterns] if isinstance(patterns, str) else list(patterns)


def _match_layers(layers: dict[str, nn.Module], patterns: Patterns, option: str) -> set[nn.Module]:
    matches: set[nn.Module] = set()
    for pattern in list_patterns(patterns):
        found = {
            module
            for name, module in layers.items()
            if fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}.*")
        }
        if not found:
            nearest = difflib.get_close_matches(pattern, layers, cutoff=0)
            raise ValueError(f"{option}: no layer matches {pattern!r}; the nearest are {nearest}")
        matches |= found
    return matches


def select_layers(model: nn.Module, only: Patterns, skip: Patterns) -> dict[str, nn.Module]:
    """The linear layers that `only` covers and `skip` does not, each under its first name."""
    aliases = {n: m for n, m in model.named_modules(remove_duplicate=False) if is_linear(m)}
    if not aliases:
        raise ValueError(f"the {type(model).__name__} has no linear layer")
    selected = _match_layers(aliases, only, "only") - _match_layers(aliases, skip, "skip")
    return {name: module for name, module in model.named_modules() if module in selected}


def _is_head_of(embedding: nn.Embedding, linear: nn.Linear, attribute: str, is_last: bool) -> bool:
    if linear._parameters.get("weight") is embedding.weight:
        return True
    if linear.out_features != embedding.num_embeddings:
        return False
    is_square = linear.in_features == linear.out_features
    return attribute in _HEAD_NAMES or (
        is_last and not is_square and linear.in_features == embedding.embedding_dim
    )


def _find_heads(model: nn.Module) -> set[nn.Module]:
    """The modules that project hidden states onto a vocabulary."""
    modules = dict(model.named_modules())
    embeddings = [module for module in modules.values() if isinstance(module, nn.Embedding)]
    linears = [module for module in modules.values() if isinstance(module, nn.Linear)]
    heads = set()
    for name, module in modules.items():
        attribute = name.rpartition(".")[2]
        if attribute == "lm_head" or (
            isinstance(module, nn.Linear)
            and any(_is_head_of(e, module, attribute, module is linears[-1]) for e in embeddings)
        ):
            heads.add(module)
        # A transformers model reports its head, or None, or raises if it has none.
        if get_head := getattr(type(module), "get_output_embeddings", None):
            with suppress(AttributeError, NotImplementedError):
                heads.add(get_head(module))
    return heads


def is_named_by(name: str, only: list[str]) -> bool:
    """Whether a pattern names this module itself, and does not merely cover its parent."""
    parent = name.rpartition(".")[0]
    return any(
        pattern == "*" or (fnmatchcase(name, pattern) and not fnmatchcase(parent, pattern))
        for pattern in only
    )


def find_excluded_layers(model: nn.Module, only: list[str]) -> set[nn.Module]:
    """The layers of a language model's head and of LoRA adapters that `only` does not name."""
    heads = _find_heads(model)
    excluded: set[nn.Module] = set()
    named: set[nn.Module] = set()
    for root_name, root in model.named_modules(remove_duplicate=False):
        if root in heads or _ADAPTER_NAME.fullmatch(root_name.rpartition(".")[2]):
            excluded.update(root.modules())
            for name, module in root.named_modules(prefix=root_name):
                if is_named_by(name, only):
                    named.update(module.modules())
    return excluded - named
