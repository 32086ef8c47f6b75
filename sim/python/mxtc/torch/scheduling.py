"""Changes the recipe of converted layers at given optimizer steps."""

from collections.abc import Mapping

from torch import nn
from torch.optim import Optimizer

from mxtc.recipe import Recipe, RecipeLike
from mxtc.torch.conversion import core_layers
from mxtc.torch.selection import Patterns
from mxtc.torch.step_counter import StepCounter


def schedule(
    model: nn.Module,
    optimizer: Optimizer,
    recipes: Mapping[int, RecipeLike],
    *,
    only: Patterns = "*",
    skip: Patterns = (),
    first_step: int | None = None,
) -> StepCounter:
    """Gives converted layers `recipes[n]` once the optimizer has taken n steps.

    The optimizer's state dict holds the step count. A run that resumes without it passes the
    steps already taken as `first_step`. The result's `remove()` ends the schedule.
    """
    layers = core_layers(model, only=only, skip=skip).values()
    initial_recipes = {layer: layer.recipe for layer in layers}
    parsed = {step: Recipe(recipe) for step, recipe in recipes.items()}

    def restore_recipe(step: int) -> None:
        last_change = max((change for change in parsed if change <= step), default=None)
        for layer, initial_recipe in initial_recipes.items():
            layer.recipe = initial_recipe if last_change is None else parsed[last_change]

    def change_recipe(step: int) -> None:
        if step in parsed:
            restore_recipe(step)

    counter = StepCounter(
        optimizer, "mxtc_schedule_step", first_step, change_recipe, restore_recipe
    )
    restore_recipe(counter.step)
    return counter
