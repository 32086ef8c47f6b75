"""Moves a model's linear layers onto the core."""

from collections import Counter
from typing import TypeVar

from torch import nn

from mxtc.recipe import Recipe, RecipeLike
from mxtc.torch.layer import CoreLayer
from mxtc.torch.modules import Forward, disable_fused_paths, make_forward
from mxtc.torch.seeds import check_seed
from mxtc.torch.selection import Patterns, find_excluded_layers, list_patterns, select_layers

Model = TypeVar("Model", bound=nn.Module)


def convert(
    model: Model,
    recipe: RecipeLike,
    *,
    only: Patterns | None = None,
    skip: Patterns = (),
    seed: int | None = None,
) -> Model:
    """Puts the model's linear layers on the core, in place, and returns the model.

    `only` and `skip` are shell patterns over the names of modules, and a name covers all the
    layers below it. A language model's head and LoRA adapters are converted only if `only` names
    them or is "*". `seed` is mixed into each layer's dither. A layer that is already on the core
    takes the new recipe, and keeps its seed if `seed` is None.
    """
    parsed = Recipe(recipe)
    seed = None if seed is None else check_seed(seed)
    patterns = list_patterns(only)
    selected = select_layers(model, "*" if only is None else patterns, skip)
    excluded = find_excluded_layers(model, patterns)
    if selected and excluded.issuperset(selected.values()):
        raise ValueError(
            f"the selected layers {list(selected)} are all output heads or LoRA adapters; "
            "name them in only to convert them"
        )
    forwards = [
        module.forward
        if isinstance(module.forward, Forward)
        else make_forward(module, CoreLayer(name, parsed))
        for name, module in selected.items()
        if module not in excluded
    ]
    for forward in forwards:
        forward.module.forward = forward
        forward.layer.recipe = parsed
        if seed is not None:
            forward.layer.seed = seed
    disable_fused_paths(model)
    return model


def get_core_forwards(model: nn.Module, only: Patterns, skip: Patterns) -> dict[str, Forward]:
    forwards = {
        name: module.forward
        for name, module in select_layers(model, only, skip).items()
        if isinstance(module.forward, Forward)
    }
    if not forwards:
        raise ValueError("none of the selected layers is on the core; call convert first")
    return forwards


def core_layers(
    model: nn.Module, *, only: Patterns = "*", skip: Patterns = ()
) -> dict[str, CoreLayer]:
    """The layers that are on the core, by name."""
    return {name: forward.layer for name, forward in get_core_forwards(model, only, skip).items()}


def macs_by_format(model: nn.Module) -> Counter[str]:
    """The multiply-accumulates that the core has done for the model, by their wider operand."""
    return sum((layer.macs for layer in core_layers(model).values()), Counter())
