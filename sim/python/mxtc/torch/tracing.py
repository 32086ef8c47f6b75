"""Lists the GEMMs of any PyTorch model as a workload for `mxtc.run`."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch._subclasses.fake_tensor import (
    DataDependentOutputException,
    DynamicOutputShapeException,
    FakeTensorMode,
)
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

# The index of the first of the two adjacent operands, for each operator that is one product.
_PRODUCTS = {
    **dict.fromkeys(
        ("mm", "bmm", "mv", "dot", "vdot", "_int_mm", "_scaled_mm", "_scaled_mm_v2"), 0
    ),
    **dict.fromkeys(("addmm", "baddbmm", "addbmm", "addmv", "_addmm_activation"), 1),
}
_GROUPED_PRODUCTS = ("_grouped_mm", "grouped_mm_fallback")
# PyTorch's other operators that multiply matrices. An operator outside its namespaces may too.
_UNSUPPORTED = re.compile(
    r"(^|_)(addmm|hspmm|mm|matmul|linear|conv(\dd|olution)?"
    r"|attention|rnn|lstm|gru|transformer)(_|$)"
)
_KNOWN_NAMESPACES = ("aten", "prims", "profiler", "c10d", "_c10d_functional")
_KNOWN_OPERATORS = re.compile(r"_thnn_fused_\w+_cell|_cudnn_rnn_flatten_weight|nms|roi_\w+")


class _Shape(NamedTuple):
    """D = A·Bᵀ, with the keys of an entry of `workload.layers`."""

    m: int
    n: int
    k: int
    transpose_a: bool = False
    transpose_b: bool = False


_Gemms = list[tuple[_Shape, int]]  # Each shape with its repeat count.


def _get_shape(a: Tensor, b: Tensor) -> _Shape:
    """Of `a @ b`, without its batch dimensions."""
    if any(x.layout != torch.strided or x.is_nested or x.is_complex() for x in (a, b)):
        raise ValueError("sparse, nested and complex operands are not supported")
    a = a.unsqueeze(0) if a.dim() == 1 else a
    b = b.unsqueeze(1) if b.dim() == 1 else b
    (m, k), n = a.shape[-2:], b.shape[-1]
    transpose_a = min(m, k) > 1 and a.stride(-2) < a.stride(-1)
    return _Shape(m, n, k, transpose_a, min(n, k) > 1 and b.stride(-1) < b.stride(-2))


def _list_product(a: Tensor, b: Tensor) -> _Gemms:
    shape, batch = _get_shape(a, b), math.prod(a.shape[:-2])
    if b.dim() == 3 and b.stride(0) == 0:  # The batch shares B, so it is one taller GEMM.
        return [(shape._replace(m=batch * shape.m), 1)]
    return [(shape, batch)]


def _spread_rows(shape: _Shape, row_count: int, group_count: int) -> _Gemms:
    rows, remainder = divmod(row_count, group_count)
    return [
        (shape._replace(m=rows + 1), remainder),
        (shape._replace(m=rows), group_count - remainder),
    ]


def _list_grouped_product(a: Tensor, b: Tensor, offsets: Tensor | None = None, *_: Any) -> _Gemms:
    if offsets is None:
        return _list_product(a, b)
    if (a.dim(), b.dim()) != (2, 3):
        raise ValueError("only groups along the rows of the first operand are supported")
    shape = _get_shape(a, b)
    if offsets.is_meta:
        return _spread_rows(shape, shape.m, len(b))
    row_counts = offsets.diff(prepend=offsets.new_zeros(1)).tolist()
    return [(shape._replace(m=rows), 1) for rows in row_counts]


def _list_convolution(arguments: Sequence[Any], output: Tensor) -> _Gemms:
    """One GEMM per group, on an input that is already unrolled into windows."""
    x, weight, transposed, groups = arguments[0], arguments[1], arguments[6], arguments[8]
    channels, window = len(weight) // groups, math.prod(weight.shape[1:])
    pixel_count = (x if transposed else output).numel() // max(len(weight), 1)
    if transposed:
        return [(_Shape(pixel_count, window, channels, transpose_b=True), groups)]
    return [(_Shape(pixel_count, channels, window), groups)]


def _list_attention(query: Tensor, key: Tensor, value: Tensor, *_: Any) -> _Gemms:
    scores = _get_shape(query, key.mT)
    context = _Shape(scores.m, value.shape[-1], scores.n, transpose_b=True)
    head_count = math.prod(query.shape[:-2])
    return [(scores, head_count), (context, head_count)]


def _list_gemms(namespace: str, name: str, arguments: Sequence[Any], output: Any) -> _Gemms:
    if name in _PRODUCTS:
        return _list_product(*arguments[_PRODUCTS[name] :][:2])
    if name in _GROUPED_PRODUCTS:
        return _list_grouped_product(*arguments)
    if name == "_scaled_grouped_mm":
        return _list_grouped_product(*arguments[:2], *arguments[4:])
    if name in ("convolution", "_convolution"):
        return _list_convolution(arguments, output)
    if name.startswith("_scaled_dot_product_") and not name.endswith("_backward"):
        return _list_attention(*arguments)
    if name == "_euclidean_dist":
        return _list_product(arguments[0], arguments[1].mT)
    if name == "_trilinear":  # nn.Bilinear: x1 times the weight, then element-wise work with x2.
        x1, (outputs, k, columns) = arguments[0], arguments[1].shape
        return [(_Shape(len(x1), outputs * columns, k, transpose_b=True), 1)]
    is_opaque = namespace not in _KNOWN_NAMESPACES or _UNSUPPORTED.search(name)
    if is_opaque and not _KNOWN_OPERATORS.fullmatch(name):
        raise ValueError(
            "its GEMMs are unknown; use the model's plain PyTorch implementation, unquantised"
        )
    return []


class _MissingValuesError(ValueError):
    """An operator needs the values of a meta tensor."""


class _Routing(NamedTuple):
    """The latest `topk`, taken as a router's choice among experts."""

    token_count: int
    expert_count: int
    experts_per_token: int


class _Tracer(TorchDispatchMode):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.repeats: Counter[tuple[str, _Shape]] = Counter()
        self._names = {module: name for name, module in model.named_modules()}
        self._stack = [""]
        self._routing: _Routing | None = None

    def enter_module(self, module: nn.Module, *_: Any) -> None:
        self._stack.append(self._names.get(module, self._stack[-1]))

    def exit_module(self, *_: Any) -> None:
        self._stack.pop()

    def __torch_dispatch__(
        self,
        func: Any,
        types: Any,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if func.namespace == "prim":  # A query of a tensor's metadata.
            return func(*args, **kwargs)
        with self:  # Operators such as `linear` arrive whole on inference tensors.
            output = func.decompose(*args, **kwargs)
        if output is not NotImplemented:
            return output
        name = func.overloadpacket.__name__.removesuffix("_")
        location = f"{self._stack[-1] or 'the model'}: cannot trace {func}"
        output = _run_operator(func, name, args, kwargs, location)
        if name == "topk" and args[0].dim() > 0:
            self._routing = _Routing(math.prod(args[0].shape[:-1]), args[0].shape[-1], args[1])
        try:
            gemms = self._route_experts(name, args) or _list_gemms(
                func.namespace, name, args, output
            )
        except ValueError as error:
            raise ValueError(f"{location}: {error}") from None
        # Equal layers of a stack become one entry.
        layer_name = re.sub(r"(?<![^.])\d+(?![^.])", "*", self._stack[-1]) or "model"
        for shape, repeat in gemms:
            if min(shape.m, shape.n, shape.k, repeat) > 0:
                self.repeats[layer_name, shape] += repeat
        return output

    def _route_experts(self, name: str, arguments: Sequence[Any]) -> _Gemms:
        """The routed GEMMs of a `bmm` that sends every token through every expert's weights, as
        transformers' Llama 4 does. Empty for any other operation."""
        if name != "bmm" or self._routing is None:
            return []
        (x, weights), (token_count, expert_count, experts_per_token) = arguments[:2], self._routing
        is_parameter = isinstance(weights, nn.Parameter) or isinstance(weights._base, nn.Parameter)
        if not is_parameter or x.shape[:2] != (expert_count, token_count):
            return []
        warnings.warn(
            f"the model sends each token through all {expert_count} experts; "
            f"the workload has only the {experts_per_token} that its router selects",
            stacklevel=1,
        )
        return _spread_rows(_get_shape(x, weights), token_count * experts_per_token, expert_count)


def _run_operator(
    operator: Callable[..., Any],
    name: str,
    arguments: Sequence[Any],
    keywords: dict[str, Any],
    location: str,
) -> Any:
    is_meta = any(isinstance(x, Tensor) and x.is_meta for x in arguments)
    if is_meta and name == "_grouped_mm" and (arguments[0].dim(), arguments[1].dim()) == (2, 3):
        # PyTorch's meta kernel demands the dtype and alignment of its CUDA kernel.
        return arguments[0].new_empty(len(arguments[0]), arguments[1].shape[-1])
    try:
        return operator(*arguments, **keywords)
    except RuntimeError as error:
        is_data_dependent = isinstance(
            error, DataDependentOutputException | DynamicOutputShapeException
        ) or re.search("meta tensor|data.(in)?dependent", str(error))
        if not (is_meta and is_data_dependent):
            raise
        raise _MissingValuesError(
            f"{location}: it needs values, which the meta device lacks; trace the model on the CPU"
        ) from error


@contextmanager
def _expose_gemms(model: nn.Module) -> Iterator[None]:
    """Turns off what hides GEMMs from the dispatcher: fused kernels, and `convert`'s forwards."""
    with ExitStack() as stack:
        mha = torch.backends.mha
        stack.callback(mha.set_fastpath_enabled, mha.get_fastpath_enabled())
        mha.set_fastpath_enabled(False)
        backends: list[Any] = [torch.backends.mkldnn, torch.backends.cudnn]
        for backend in backends:
            stack.callback(setattr, backend, "enabled", backend.enabled)
            backend.enabled = False
        for module in model.modules():
            attributes = vars(module)
            if type(attributes.get("forward")).__module__.startswith("mxtc."):
                stack.callback(attributes.update, forward=attributes.pop("forward"))
        yield


@contextmanager
def _preserve_state(model: nn.Module) -> Iterator[None]:
    """Restores the random generators, and buffers such as batch norm's running statistics."""
    buffers = [
        (buffer, buffer.clone())
        for buffer in model.buffers()
        if not (buffer.is_meta or buffer.is_inference() or nn.parameter.is_lazy(buffer))
    ]
    with torch.random.fork_rng({p.device for p in model.parameters() if p.is_cuda}):
        try:
            yield
        finally:
            for buffer, saved in buffers:
                if not torch.equal(buffer, saved):
                    buffer.copy_(saved)


def _count_gemms(
    model: nn.Module, inputs: Sequence[Any], keyword_inputs: dict[str, Any]
) -> Counter[tuple[str, _Shape]]:
    tracer = _Tracer(model)
    with (
        register_module_forward_pre_hook(tracer.enter_module),
        register_module_forward_hook(tracer.exit_module, always_call=True),
        tracer,
    ):
        model(*inputs, **keyword_inputs)
    return tracer.repeats


def trace(model: nn.Module, /, *inputs: Any, **keyword_inputs: Any) -> dict[str, Any]:
    """Calls `model` on the inputs, and returns its GEMMs as a `workload` for `mxtc.run`.

    The model and inputs may be on the meta device; tokens then spread evenly over experts. Each
    entry of `layers` is named after its module, with `*` for an index in a stack of layers.
    Raises ValueError at an operator whose GEMMs are unknown, or that needs a meta tensor's values.
    """
    with torch.no_grad(), _preserve_state(model), _expose_gemms(model):
        try:
            repeats = _count_gemms(model, inputs, keyword_inputs)
        except _MissingValuesError:
            # Libraries skip their checks of mask and position values on fake tensors.
            mode = FakeTensorMode(allow_non_fake_inputs=True)
            fakes = tree_map_only(Tensor, mode.from_tensor, (inputs, keyword_inputs))
            with mode:
                repeats = _count_gemms(model, *fakes)
    if not repeats:
        raise ValueError(f"{type(model).__name__} ran no GEMM on these inputs")
    layers = [
        {"name": name, **{k: v for k, v in shape._asdict().items() if v}, "repeat": repeat}
        for (name, shape), repeat in repeats.items()
    ]
    return {"layers": layers}
