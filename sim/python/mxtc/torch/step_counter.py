"""A count of optimizer steps that the optimizer's state dict saves and restores."""

from collections.abc import Callable

from torch.optim import Optimizer


class StepCounter:
    """Calls `on_step` after each optimizer step, and `on_load` after `load_state_dict`.

    `step` is stored under `key` in the first parameter group. It starts at `first_step`, or else
    at the stored value. `handles` holds the hooks that `remove` unregisters.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        key: str,
        first_step: int | None,
        on_step: Callable[[int], None],
        on_load: Callable[[int], None] = lambda _: None,
    ) -> None:
        def set_step(step: int) -> int:
            self.step: int = step
            optimizer.param_groups[0][key] = step
            return step

        def restore_step(default: int) -> int:
            return set_step(optimizer.param_groups[0].get(key, default))

        if first_step is None:
            restore_step(0)
        else:
            set_step(first_step)
        self.handles = [
            optimizer.register_step_post_hook(lambda *_: on_step(set_step(self.step + 1))),
            optimizer.register_load_state_dict_post_hook(
                lambda _: on_load(restore_step(self.step))
            ),
        ]

    def remove(self) -> None:
        for handle in self.handles:
            handle.remove()
