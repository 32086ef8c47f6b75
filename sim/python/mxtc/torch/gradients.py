"""A DDP communication hook that rounds gradients before it averages them."""

from collections import deque
from dataclasses import dataclass, field

import torch.distributed as dist
from torch import Tensor
from torch._C._distributed_c10d import GradBucket
from torch.futures import Future

from mxtc._native import core
from mxtc.torch.rounding import round_tensor
from mxtc.torch.seeds import check_seed, draw_seed_path

# A gloo thread that waits for the GIL when the interpreter starts to finalise is cancelled inside
# a destructor, which aborts the process. The thread takes the GIL to destroy a Python callback, or
# a Work, which holds tensors and the autograd call's Python context. So the hook registers no
# callback, and the last reference to each recent Work stays here.
_recent_work: deque[dist.Work] = deque(maxlen=4)


@dataclass
class GradientRounding:
    """The state of `rounded_allreduce`. `seed` is mixed into the dither."""

    format: str = "fp8_e4m3"
    rounding: str = "stochastic"
    seed: int | None = None
    group: dist.ProcessGroup | None = None
    _step_seed: int = field(default=0, init=False, repr=False)
    # DDP regroups its buckets after the first step of each run, so a resumed run would not repeat
    # a seed that depended on the bucket. The order of that first step is the same in every run.
    _parameter_indices: dict[Tensor, int] = field(default_factory=dict, init=False, repr=False)


def rounded_allreduce(state: GradientRounding, bucket: GradBucket) -> Future[Tensor]:
    """A DDP hook: each rank rounds each gradient under its own scale, and the mean is unrounded.

    ddp.register_comm_hook(GradientRounding(), rounded_allreduce)
    """
    if bucket.index() == 0:
        state._step_seed = core.derive_seed(check_seed(state.seed or 0), draw_seed_path())
    indices = state._parameter_indices
    for parameter, gradient in zip(bucket.parameters(), bucket.gradients(), strict=True):
        seed = core.derive_seed(state._step_seed, [indices.setdefault(parameter, len(indices))])
        if gradient.numel() > 0:
            gradient.copy_(round_tensor(gradient, state.format, state.rounding, seed))
    buffer = bucket.buffer().div_(dist.get_world_size(state.group))
    work = dist.all_reduce(buffer, group=state.group, async_op=True)
    _recent_work.append(work)
    work.wait()
    mean: Future[Tensor] = Future()
    mean.set_result(buffer)
    return mean
