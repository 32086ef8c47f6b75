"""The numerics of the three GEMMs that train a linear layer."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from mxtc._native import core

RecipeLike: TypeAlias = str | Mapping[str, Any]


class Recipe(Mapping[str, dict[str, Any]]):
    """A config's `recipe` section, read and checked. It maps each pass to its `numerics`.

    >>> Recipe("mxfp4", forward={"hadamard": "signed"})["weight_gradient"]["a"]
    {'format': 'mxfp4', 'rounding': 'stochastic'}

    `forward`, `input_gradient` and `weight_gradient` each change some keys of the named recipe.
    Without a name, they change the defaults of `numerics`, and a pass that is omitted is BF16.
    """

    def __init__(self, name: RecipeLike | None = None, **passes: Mapping[str, Any]) -> None:
        if isinstance(name, Mapping) and passes:
            raise ValueError("recipe: give the passes in the mapping or as keywords, not both")
        keys = {"name": name, **passes} if passes or name is None else name
        self.passes = dict(zip(core.pass_names, core.read_recipe(keys), strict=True))

    def __getitem__(self, name: str) -> dict[str, Any]:
        return self.passes[name].to_dict()

    def __iter__(self) -> Iterator[str]:
        return iter(self.passes)

    def __len__(self) -> int:
        return len(self.passes)

    def __reduce__(self) -> tuple[type["Recipe"], tuple[RecipeLike]]:
        return Recipe, (dict(self),)

    def __repr__(self) -> str:
        name = next((name for name in core.recipe_names if Recipe(name) == self), None)
        return f"Recipe({name or dict(self)!r})"
