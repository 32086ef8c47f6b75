"""CUDA tensors give the CPU's bits. Without a GPU, the kernels run on the host emulator."""

import contextlib
import copy
import ctypes
import os
import pickle

import pytest

import mxtc

torch = pytest.importorskip("torch")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture
def open_device(monkeypatch):
    """A context that yields the function that moves a tensor or module to the device."""
    if torch.cuda.is_available():
        return lambda: contextlib.nullcontext(lambda value: value.cuda())
    if "MXTC_CUDA_EMULATOR" not in os.environ:
        pytest.skip("needs a CUDA device, or the emulator's library in MXTC_CUDA_EMULATOR")
    ctypes.CDLL(os.environ["MXTC_CUDA_EMULATOR"])

    @contextlib.contextmanager
    def emulate():
        allocations = []

        def allocate_bytes(_, size):
            allocations.append(size)
            return torch.full((size,), 0xFF, dtype=torch.uint8)

        with monkeypatch.context() as patch:
            patch.setattr(torch.Tensor, "is_cuda", True, raising=False)
            patch.setattr(torch.Tensor, "get_device", lambda _: 0)
            patch.setattr("mxtc._cuda.get_stream", lambda _: 0)
            patch.setattr("mxtc._cuda.allocate_bytes", allocate_bytes)
            yield lambda value: value
        assert allocations

    return emulate


def generate(*shape, dtype=torch.float32):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=generator, dtype=torch.float64).to(dtype)


def assert_same_bits(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    actual_bytes = actual.cpu().contiguous().view(torch.uint8)
    assert torch.equal(actual_bytes, expected.contiguous().view(torch.uint8))


@pytest.mark.parametrize("format", mxtc.FORMATS)
def test_quantize_matches_the_cpu(open_device, format):
    x = generate(2, 19, 71, dtype=torch.bfloat16)
    options = dict(rounding="stochastic", seed=3)
    expected = mxtc.quantize(x, format, **options)
    with open_device() as to_device:
        actual = mxtc.quantize(to_device(x), format, **options)
        assert actual.values.is_cuda and actual.tensor_scale == expected.tensor_scale
    assert_same_bits(actual.values, expected.values)
    assert_same_bits(actual.codes, expected.codes)
    if expected.scales is not None:
        assert_same_bits(actual.scales, expected.scales)


VIEWS = {
    "dense": lambda x: x[:40, :48].contiguous(),
    "transposed": lambda x: x[:48, :40].T,
    "misaligned": lambda x: x[1:41, 1:49],
    "strided": lambda x: x[::2, ::2][:40, :48],
    "broadcast": lambda x: x[0, :48].expand(40, 48),
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16", "float8_e4m3fn"])
def test_gemm_reads_every_type_and_layout(open_device, dtype, view):
    a, b, c = generate(99, 101, dtype=getattr(torch, dtype)), generate(33, 48), generate(40, 33)
    numerics = {"a": "fp8_e4m3", "b": "fp8_e5m2"}
    expected = mxtc.gemm(VIEWS[view](a), b, c, numerics)
    with open_device() as to_device:
        actual = mxtc.gemm(VIEWS[view](to_device(a)), to_device(b), to_device(c), numerics)
    assert_same_bits(actual, expected)


def test_fp64_is_rounded_once(open_device):
    x = torch.tensor([[6, 0.25 + 1e-12, 0.75 - 1e-12, -1e-300]], dtype=torch.float64)
    with open_device() as to_device:
        assert mxtc.quantize(to_device(x), "mxfp4").values.tolist() == [[6, 0.5, 0.5, 0]]


def test_quantized_operands_and_results_stay_on_the_device(open_device, tmp_path):
    def compute(a, b):
        rotated = mxtc.quantize(b, "nvfp4", hadamard="signed", seed=5)
        hidden = mxtc.quantized_gemm(a, rotated, numerics={"a": "nvfp4", "output": "mxfp4"})
        hidden = pickle.loads(pickle.dumps(hidden))
        hidden.save(tmp_path / "hidden.safetensors")
        d = mxtc.gemm(hidden, a, numerics={"output": "fp16"})
        return d, (tmp_path / "hidden.safetensors").read_bytes()

    a, b = generate(20, 40), generate(40, 40)
    expected, expected_file = compute(a, b)
    with open_device() as to_device:
        actual, actual_file = compute(to_device(a), to_device(b))
    assert_same_bits(actual, expected)
    assert actual_file == expected_file


@pytest.mark.parametrize("recipe", mxtc.RECIPES)
def test_a_layer_has_the_cpus_output_and_gradients(open_device, recipe):
    def compute(layer, x):
        torch.manual_seed(1)
        y = layer(x.requires_grad_())
        return y.detach(), *torch.autograd.grad(y, (x, layer.weight), y.detach())

    layer, x = mxtc.torch.convert(torch.nn.Linear(48, 36), recipe), generate(2, 17, 48)
    expected = compute(layer, x.clone())
    with open_device() as to_device:
        actual = compute(to_device(copy.deepcopy(layer)), to_device(x))
    for actual_tensor, expected_tensor in zip(actual, expected, strict=True):
        assert_same_bits(actual_tensor, expected_tensor)


def test_operands_on_different_devices_are_refused(open_device):
    on_host = mxtc.quantize(generate(4, 32), "mxfp4")
    with open_device() as to_device:
        a = mxtc.quantize(to_device(generate(4, 32)), "mxfp4")
        with pytest.raises(ValueError, match="b: got an operand on cpu; expected a's device, cuda"):
            mxtc.gemm(a, on_host)


@needs_gpu
def test_work_is_queued_on_the_current_stream_without_waiting():
    a, b = generate(256, 512), generate(128, 512)
    numerics = {"a": "nvfp4", "b": "nvfp4"}
    expected = mxtc.gemm(a, b, numerics=numerics)
    a, b = a.cuda(), b.cuda()
    late_a = torch.zeros_like(a)
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        mxtc.gemm(late_a, b, numerics=numerics)
        torch.cuda._sleep(10**9)
        late_a.copy_(a)
        d = mxtc.gemm(late_a, b, numerics=numerics)
    assert not stream.query()
    stream.synchronize()
    assert_same_bits(d, expected)


@needs_gpu
def test_a_cuda_graph_replays_a_gemm():
    a, b = torch.zeros(64, 96, device="cuda"), generate(32, 96).cuda()
    numerics = {"a": "nvfp4", "b": "nvfp4"}
    mxtc.gemm(a, b, numerics=numerics)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        d = mxtc.gemm(a, b, numerics=numerics)
    a.copy_(generate(64, 96))
    graph.replay()
    assert_same_bits(d, mxtc.gemm(a.cpu(), b.cpu(), numerics=numerics))


@needs_gpu
def test_training_options_work_with_nccl(tmp_path):
    torch.distributed.init_process_group("nccl", f"file://{tmp_path}/store", rank=0, world_size=1)
    torch.manual_seed(0)
    layer = mxtc.torch.convert(torch.nn.Linear(64, 64, bias=False).cuda(), "mxfp4")
    ddp = torch.nn.parallel.DistributedDataParallel(layer)
    ddp.register_comm_hook(mxtc.torch.GradientRounding(), mxtc.torch.rounded_allreduce)
    optimizer = torch.optim.SGD(layer.parameters(), 3.0)
    mxtc.torch.keep_weights_quantized(layer, optimizer, "mxfp8_e4m3")
    x, losses = generate(256, 64).cuda(), []
    for _ in range(30):
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16), mxtc.torch.record(layer, tmp_path) as configs:
            loss = (ddp(x) - x).square().mean()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    torch.distributed.destroy_process_group()
    assert losses[-1] < losses[0] / 4 and configs[0].exists()
