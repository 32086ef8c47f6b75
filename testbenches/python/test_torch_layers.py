import copy
import io

import numpy as np
import pytest

import mxtc

torch = pytest.importorskip("torch")
nn = torch.nn

PRECISE = {name: {"a": "tf32", "b": "tf32"} for name in mxtc.Recipe("bf16")}


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


class Conv1D(nn.Module):
    """The attributes of GPT-2's layer."""

    def __init__(self, nf, nx):
        super().__init__()
        self.nf = nf
        self.weight = nn.Parameter(torch.randn(nx, nf))
        self.bias = nn.Parameter(torch.randn(nf))


def compute_gradients(model, x):
    x = x.clone().requires_grad_()
    y = model(x)
    dy = torch.randn(y.shape, generator=torch.Generator().manual_seed(1)).to(y.dtype)
    return y, dy, *torch.autograd.grad(y, [x, *model.parameters()], dy)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float64])
def test_tensors_give_the_bits_of_their_values(dtype):
    a, b = torch.randn(40, 70).to(dtype).T, torch.randn(9, 80, requires_grad=True).to(dtype)[:, ::2]
    expected = mxtc.gemm(a.double().numpy(), b.detach().double().numpy())
    assert np.array_equal(mxtc.gemm(a, b).numpy(), expected)
    assert mxtc.quantize(a, "mxfp4").codes.dtype == torch.uint8


def test_fp8_tensors_are_used_as_they_are_whatever_their_strides():
    a = torch.randint(-8, 9, (32, 48)).float()
    narrow = a.to(torch.float8_e4m3fn)
    assert torch.equal(mxtc.gemm(narrow.T, narrow.T), a.T @ a)


@pytest.mark.parametrize("name", ["bf16", "fp16", "fp8", "mxfp8", "mxfp4_nearest"])
def test_a_layer_is_three_gemms(name):
    layer, x, recipe = nn.Linear(70, 45), torch.randn(37, 70), mxtc.Recipe(name)
    y, dy, dx, dw, db = compute_gradients(mxtc.torch.convert(layer, name), x)
    w = layer.weight
    assert torch.equal(y, mxtc.gemm(x, w, layer.bias.repeat(37, 1), recipe["forward"]))
    assert torch.equal(dx, mxtc.gemm(dy, w.T, numerics=recipe["input_gradient"]))
    assert torch.equal(dw, mxtc.gemm(dy.T, x.T, numerics=recipe["weight_gradient"]))
    assert torch.equal(db, dy.sum(0))


def test_conv1d_is_a_linear_layer_with_its_weight_transposed():
    conv, linear, x = Conv1D(45, 70), nn.Linear(70, 45), torch.randn(2, 19, 70)
    linear.load_state_dict({"weight": conv.weight.T, "bias": conv.bias})
    torch.manual_seed(1)
    y, _, dx, dw, _ = compute_gradients(mxtc.torch.convert(conv, "mxfp4"), x)
    torch.manual_seed(1)
    expected_y, _, expected_dx, expected_dw, _ = compute_gradients(
        mxtc.torch.convert(linear, "mxfp4"), x
    )
    assert all(map(torch.equal, (y, dx, dw.T), (expected_y, expected_dx, expected_dw)))


@pytest.mark.parametrize("batch_first", [False, True])
def test_attention_keeps_its_meaning(batch_first):
    attention = nn.MultiheadAttention(32, 4, batch_first=batch_first, kdim=16, vdim=8)
    inputs = [torch.randn(5, 5, width) for width in (32, 16, 8)]
    mask = torch.ones(5, 5).triu(1).bool()
    expected = attention(*inputs, attn_mask=mask)
    actual = mxtc.torch.convert(attention, PRECISE)(*inputs, attn_mask=mask)
    torch.testing.assert_close(actual, expected, atol=3e-3, rtol=0)


def test_inference_does_not_bypass_the_core():
    block = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)
    model = mxtc.torch.convert(nn.TransformerEncoder(block, 1), "mxfp4").eval()
    with torch.no_grad():
        model(torch.randn(2, 5, 32), src_key_padding_mask=torch.zeros(2, 5).bool())
    assert mxtc.torch.macs_by_format(model) == {"mxfp4": 10 * (4 * 32 * 32 + 2 * 32 * 64)}


def test_dithered_gradients_average_to_the_true_ones():
    layer, x = nn.Linear(32, 32), torch.randn(32, 32)
    exact = compute_gradients(layer, x)[3]
    mxtc.torch.convert(layer, "mxfp4_backward")
    mean = sum(compute_gradients(layer, x)[3] for _ in range(400)) / 400
    assert (mean - exact).norm() < 0.02 * exact.norm()


def test_named_layers_stay_and_the_model_is_otherwise_the_same():
    shared = nn.Linear(8, 8)
    inner = nn.Sequential(nn.Linear(8, 8), shared)
    model = nn.ModuleDict({"a": shared, "b": inner, "c": nn.Linear(8, 8), "c2": nn.Linear(8, 8)})
    parameters = dict(model.named_parameters())
    assert mxtc.torch.convert(model, "mxfp4", skip=["b", "c"]) is model
    assert list(mxtc.torch.core_layers(model)) == ["c2"]
    assert all(parameters[name] is value for name, value in model.named_parameters())


def test_a_refusal_changes_nothing():
    class Doubled(nn.Linear):
        def forward(self, x):
            return 2 * super().forward(x)

    model = nn.Sequential(nn.Linear(8, 8), Doubled(8, 8))
    with pytest.raises(ValueError, match="1 is a Doubled with its own forward"):
        mxtc.torch.convert(model, "mxfp4")
    with pytest.raises(ValueError, match="skip: no layer matches 'head'"):
        mxtc.torch.convert(model, "mxfp4", skip="head")
    with pytest.raises(ValueError, match="did you mean mxfp4"):
        mxtc.torch.convert(model, "mxpf4", skip="1")
    with pytest.raises(ValueError, match="call convert first"):
        mxtc.torch.core_layers(model)


def test_a_converted_model_can_be_copied_and_saved():
    model = mxtc.torch.convert(nn.Linear(32, 8), mxtc.Recipe("nvfp4", forward={"seed": 4}))
    file, x = io.BytesIO(), torch.randn(4, 32)
    torch.save(model, file)
    file.seek(0)
    copies = [copy.deepcopy(model), torch.load(file, weights_only=False)]
    torch.manual_seed(1)
    expected = compute_gradients(model, x)
    nn.init.zeros_(model.weight)
    for model_copy in copies:
        torch.manual_seed(1)
        assert all(map(torch.equal, compute_gradients(model_copy, x), expected))


def test_types_and_shapes_are_those_of_the_original():
    model = mxtc.torch.convert(nn.Sequential(nn.Linear(8, 4), nn.ReLU(inplace=True)), "mxfp4")
    for shape in [(8,), (2, 3, 8), (0, 8)]:
        assert compute_gradients(model, torch.randn(shape))[0].shape == (*shape[:-1], 4)
    with torch.autocast("cpu"):
        assert model(torch.randn(2, 8)).dtype == torch.bfloat16
    results = compute_gradients(model.bfloat16(), torch.randn(2, 8).bfloat16())
    assert {result.dtype for result in results} == {torch.bfloat16}


def test_second_order_gradients_match_pytorch():
    model = nn.Sequential(nn.Linear(16, 24), nn.Tanh(), nn.Linear(24, 1, bias=False))
    x = torch.randn(8, 16, requires_grad=True)

    def differentiate_penalty():
        first_order = torch.autograd.grad(
            model(x).sum(), [x, *model.parameters()], create_graph=True
        )
        penalty = sum(gradient.square().sum() for gradient in first_order)
        return torch.autograd.grad(penalty, [x, *model.parameters()])

    expected_gradients = differentiate_penalty()
    mxtc.torch.convert(model, PRECISE)
    for actual, expected in zip(differentiate_penalty(), expected_gradients, strict=True):
        assert (actual - expected).norm() < 3e-3 * expected.norm()


def test_a_gradient_penalty_reaches_the_weight_of_a_single_layer():
    layer, x = nn.Linear(32, 1), torch.randn(4, 32, requires_grad=True)
    y = mxtc.torch.convert(layer, PRECISE)(x).sum()
    (dx,) = torch.autograd.grad(y, x, create_graph=True)
    (0 * y + dx.square().sum()).backward()
    torch.testing.assert_close(layer.weight.grad, 8 * layer.weight, rtol=2e-3, atol=0)
