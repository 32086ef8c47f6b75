import pytest

import mxtc

torch = pytest.importorskip("torch")
nn = torch.nn


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def make_layer(format, dtype=torch.float32, **options):
    layer = mxtc.torch.convert(nn.Linear(120, 64, bias=False, dtype=dtype), "bf16")
    nn.init.normal_(layer.weight, std=0.05)
    optimizer = torch.optim.SGD(layer.parameters(), 1.0)
    mxtc.torch.keep_weights_quantized(layer, optimizer, format, **options)
    return layer, optimizer


def apply_update(layer, optimizer, update):
    layer.weight.grad = -update.to(layer.weight.dtype)
    optimizer.step()


@pytest.mark.parametrize(("rounding", "drift"), [("nearest", 0), ("stochastic", 0.2)])
def test_fp4_weights_follow_small_updates_only_with_dither(rounding, drift):
    layer = mxtc.torch.convert(nn.Linear(128, 128, bias=False), "mxfp4", seed=0)
    nn.init.constant_(layer.weight, 4)
    optimizer = torch.optim.SGD(layer.parameters(), 0.01)
    mxtc.torch.keep_weights_quantized(layer, optimizer, rounding=rounding)
    for _ in range(20):
        layer.weight.grad = torch.ones_like(layer.weight)
        optimizer.step()
    assert torch.equal(mxtc.quantize(layer.weight, "mxfp4").values, layer.weight)
    assert 4 - layer.weight.mean().item() == pytest.approx(drift, abs=0.015)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("format", mxtc.FORMATS)
def test_weights_without_an_update_do_not_move(format, dtype):
    layer, optimizer = make_layer(format, dtype)
    initial = layer.weight.detach().clone()
    for _ in range(3):
        optimizer.step()
    assert torch.equal(layer.weight, initial)
    for _ in range(5):
        apply_update(layer, optimizer, torch.randn(64, 120) * (torch.arange(64) < 8)[:, None] / 20)
    assert torch.equal(layer.weight[8:], initial[8:])
    assert not torch.equal(layer.weight[:8], initial[:8])


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("format", mxtc.FORMATS)
def test_a_resumed_run_does_not_round_weights_again(format, dtype):
    layer, optimizer = make_layer(format, dtype)
    for _ in range(3):
        apply_update(layer, optimizer, torch.randn(64, 120) / 100)
    expected = layer.weight.detach().clone()
    mxtc.torch.keep_weights_quantized(layer, torch.optim.SGD(layer.parameters()), format)
    assert torch.equal(layer.weight, expected)


@pytest.mark.parametrize("format", ["nvfp4", "fp8_e4m3", "nf4"])
def test_tiny_updates_move_weights_little(format):
    layer, optimizer = make_layer(format)
    initial = layer.weight.detach().clone()
    for _ in range(50):
        apply_update(layer, optimizer, 1e-7 * torch.randn(64, 120))
    assert (layer.weight - initial).norm() < 0.02 * initial.norm()


def test_nf4_storage_error_is_not_an_update():
    layer, optimizer = make_layer("nf4", torch.bfloat16)
    layer.weight.data[:, ::64] = 0
    mxtc.torch.keep_weights_quantized(layer, torch.optim.SGD(layer.parameters()), "nf4")
    initial = layer.weight.detach().clone()
    for _ in range(50):
        apply_update(layer, optimizer, 1e-9 * (initial == 0))
    assert (layer.weight - initial).norm() < 0.01 * initial.norm()


@pytest.mark.parametrize("format", ["nvfp4", "fp8_e4m3"])
def test_rounding_is_unbiased_and_gives_values_of_the_format(format):
    layer, optimizer = make_layer(format)
    initial, update = layer.weight.detach().clone(), torch.randn(64, 120) / 200
    total = torch.zeros_like(initial)
    for _ in range(400):
        layer.weight.data.copy_(initial)
        apply_update(layer, optimizer, update)
        total += layer.weight.detach()
    assert (total / 400 - initial - update).norm() < 0.07 * update.norm()
    tensor_scale = (
        2.0 ** torch.tensor(mxtc.quantize(layer.weight, format).tensor_scale).log2().ceil()
    )
    rounded = mxtc.quantize(layer.weight, format, tensor_scale=tensor_scale.item())
    assert torch.equal(rounded.values, layer.weight)


@pytest.mark.parametrize(("only", "is_rounded"), [(None, False), ("head", True)])
def test_a_tied_embedding_is_rounded_only_on_request(only, is_rounded):
    model = nn.ModuleDict({"tokens": nn.Embedding(50, 32), "head": nn.Linear(32, 50)})
    model.head.weight = model.tokens.weight
    initial = model.tokens.weight.detach().clone()
    optimizer = torch.optim.SGD(mxtc.torch.convert(model, "mxfp4", only="*").parameters())
    mxtc.torch.keep_weights_quantized(model, optimizer, only=only)
    optimizer.step()
    assert torch.equal(model.tokens.weight, initial) != is_rounded


def test_attention_weights_are_rounded_after_a_step():
    attention = mxtc.torch.convert(nn.MultiheadAttention(32, 2), "bf16")
    optimizer = torch.optim.SGD(attention.parameters(), 0.01)
    mxtc.torch.keep_weights_quantized(attention, optimizer)
    attention(*torch.randn(3, 4, 32))[0].sum().backward()
    optimizer.step()
    for weight in (attention.in_proj_weight, attention.out_proj.weight):
        assert torch.equal(mxtc.quantize(weight, "mxfp4").values, weight)


def test_a_computed_weight_is_refused():
    layer = mxtc.torch.convert(nn.utils.parametrizations.weight_norm(nn.Linear(32, 8)), "mxfp4")
    with pytest.raises(ValueError, match="cannot be rounded in place"):
        mxtc.torch.keep_weights_quantized(layer, torch.optim.SGD(layer.parameters()))
