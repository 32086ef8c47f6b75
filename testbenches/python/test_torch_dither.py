import copy

import pytest

import mxtc

torch = pytest.importorskip("torch")
checkpoint = pytest.importorskip("torch.utils.checkpoint").checkpoint
nn = torch.nn

STOCHASTIC = mxtc.Recipe("mxfp4", forward={"a": {"rounding": "stochastic"}})
ROTATED = mxtc.Recipe("mxfp4", forward={"hadamard": "signed"})


def make_model(recipe, dropout=0.0):
    torch.manual_seed(0)
    shared = nn.Linear(32, 32)
    layers = [shared, nn.Dropout(dropout), nn.GELU(), nn.Linear(32, 32), nn.GELU(), shared]
    return mxtc.torch.convert(nn.Sequential(*layers), recipe)


@pytest.mark.parametrize("use_reentrant", [False, True])
@pytest.mark.parametrize("dropout", [0.0, 0.3])
@pytest.mark.parametrize("recipe", ["mxfp4", STOCHASTIC, ROTATED])
def test_checkpointing_changes_no_gradient(recipe, dropout, use_reentrant):
    def compute_gradients(call_segment):
        model = make_model(recipe, dropout)
        gradients = []
        for _ in range(2):
            model.zero_grad()
            x = torch.randn(40, 32, requires_grad=True)
            call_segment(model[4:], call_segment(model[:4], x)).square().sum().backward()
            gradients += [x.grad, *(parameter.grad for parameter in model.parameters())]
        return gradients

    expected = compute_gradients(lambda segment, x: segment(x))
    actual = compute_gradients(
        lambda segment, x: checkpoint(segment, x, use_reentrant=use_reentrant)
    )
    assert all(map(torch.equal, actual, expected))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_compiling_changes_no_gradient():
    def compute_gradients(wrap):
        model = make_model(STOCHASTIC)
        forward, x = wrap(model), torch.randn(8, 32)
        return [torch.autograd.grad(forward(x).sum(), model[0].weight)[0] for _ in range(3)]

    actual = compute_gradients(lambda model: torch.compile(model, backend="eager"))
    assert all(map(torch.equal, actual, compute_gradients(lambda model: model)))


def test_dither_differs_by_call_layer_and_seed_and_follows_the_generator():
    x, layer = torch.randn(64, 64), nn.Linear(64, 64)

    def compute_gradients(torch_seed, seed):
        copies = nn.ModuleList(copy.deepcopy(layer) for _ in range(2))
        mxtc.torch.convert(copies, "mxfp4", seed=seed)
        gradients = []
        for module in copies:
            torch.manual_seed(torch_seed)
            gradients += [torch.autograd.grad(module(x), module.weight, x)[0] for _ in range(2)]
        return [gradient.numpy().tobytes() for gradient in gradients]

    first = compute_gradients(1, seed=1)
    assert compute_gradients(1, seed=1) == first
    assert len({*first, *compute_gradients(1, seed=2), *compute_gradients(2, seed=1)}) == 12


@pytest.mark.parametrize("recipe", [STOCHASTIC, ROTATED])
def test_eval_is_repeatable_and_draws_nothing(recipe):
    block = nn.TransformerEncoderLayer(32, 4, 64, dropout=0)
    model, x = mxtc.torch.convert(block, recipe), torch.randn(5, 2, 32)
    assert not torch.equal(model(x), model(x))
    expected = model.eval()(x)
    model.train()(x)
    rng_state = torch.get_rng_state()
    assert torch.equal(model.eval()(x), expected)
    assert torch.equal(torch.get_rng_state(), rng_state)


def test_validation_changes_no_later_loss():
    def train(validate):
        model = make_model(STOCHASTIC, dropout=0.1)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        x, losses = torch.randn(32, 32), []
        for _ in range(3):
            if validate:
                model.eval()(x)
            loss = model.train()(x).square().mean()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
        return losses

    assert train(validate=True) == train(validate=False)


def test_every_recipe_sees_the_same_dropout():
    def record_masks(recipe):
        model, masks = make_model(recipe, dropout=0.5), []
        model[1].register_forward_hook(lambda _, x, y: masks.append((y == 0).tolist()))
        for _ in range(2):
            model(torch.randn(8, 32)).sum().backward()
        return masks

    expected = record_masks("bf16")
    assert all(record_masks(recipe) == expected for recipe in [*mxtc.RECIPES, STOCHASTIC])
