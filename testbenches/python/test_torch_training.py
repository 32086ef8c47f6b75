import copy
import json

import numpy as np
import pytest

import mxtc

torch = pytest.importorskip("torch")
nn = torch.nn


@pytest.fixture
def model():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(32, 64), nn.GELU(), nn.Linear(64, 32))


def run_step(model, optimizer):
    x = torch.randn(32, 32)
    loss = nn.functional.mse_loss(model(x), x)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


@pytest.mark.parametrize("recipe", mxtc.RECIPES)
def test_every_recipe_learns(recipe, model):
    optimizer = torch.optim.Adam(mxtc.torch.convert(model, recipe).parameters(), 0.02)
    losses = [run_step(model, optimizer) for _ in range(60)]
    assert losses[-1] < losses[0] / 4


def test_loss_scaling_rescues_fp16_and_backs_off_on_overflow(model):
    optimizer = torch.optim.SGD(mxtc.torch.convert(model, "fp16").parameters(), 0.1)

    def run_scaled_step(scale):
        scaler = torch.amp.GradScaler("cpu", init_scale=scale)
        optimizer.zero_grad()
        scaler.scale(model(torch.randn(8, 32)).sum() * 1e-9).backward()
        scaler.step(optimizer)
        scaler.update()
        return model[2].weight.grad, scaler.get_scale()

    assert not run_scaled_step(1.0)[0].any()
    assert run_scaled_step(2.0**16)[0].all()
    assert run_scaled_step(2.0**60)[1] == 2.0**59
    assert model[2].weight.isfinite().all()


@pytest.mark.parametrize(("first_step", "fp8_steps"), [(0, 2), (1, 1), (7, 0)])
def test_the_recipe_changes_at_a_step(first_step, fp8_steps, model):
    optimizer = torch.optim.SGD(mxtc.torch.convert(model, "bf16").parameters(), 0.1)
    mxtc.torch.schedule(model, optimizer, {0: "mxfp8", 2: "mxfp4"}, first_step=first_step)
    for _ in range(5):
        run_step(model, optimizer)
    macs = mxtc.torch.macs_by_format(model)
    assert 5 * macs["mxfp8_e4m3"] == fp8_steps * macs.total()
    assert 5 * macs["mxfp4"] == (5 - fp8_steps) * macs.total()


@pytest.mark.parametrize("load_first", [False, True])
@pytest.mark.parametrize("format", ["mxfp4", "nvfp4", "fp8_e4m3"])
def test_state_dicts_and_rng_state_resume_identically(format, load_first):
    def start_run(seed, state=None):
        torch.manual_seed(seed)
        model = nn.Sequential(nn.Linear(32, 64), nn.GELU(), nn.Linear(64, 32))
        optimizer = torch.optim.Adam(mxtc.torch.convert(model, "bf16").parameters(), 0.02)
        if state:
            model.load_state_dict(state[0])
        if state and load_first:
            optimizer.load_state_dict(state[1])
        mxtc.torch.schedule(model, optimizer, {1: "mxfp4", 5: "nvfp4"})
        mxtc.torch.keep_weights_quantized(model, optimizer, format)
        if state and not load_first:
            optimizer.load_state_dict(state[1])
        return model, optimizer

    model, optimizer = start_run(seed=1)
    for _ in range(3):
        run_step(model, optimizer)
    state = copy.deepcopy((model.state_dict(), optimizer.state_dict(), torch.get_rng_state()))
    assert list(state[0]) == ["0.weight", "0.bias", "2.weight", "2.bias"]
    expected_losses = [run_step(model, optimizer) for _ in range(4)]
    model, optimizer = start_run(seed=2, state=state)
    torch.set_rng_state(state[2])
    assert [run_step(model, optimizer) for _ in range(4)] == expected_losses


def test_a_removed_schedule_changes_no_recipe(model):
    optimizer = torch.optim.SGD(mxtc.torch.convert(model, "bf16").parameters(), 0.1)
    mxtc.torch.schedule(model, optimizer, {1: "mxfp4"}).remove()
    for _ in range(2):
        run_step(model, optimizer)
    assert list(mxtc.torch.macs_by_format(model)) == ["bf16"]


def test_a_recorded_step_replays_on_the_rtl(model, command, tmp_path):
    mxtc.torch.convert(model.bfloat16(), "mxfp4")
    x = torch.randn(40, 32).bfloat16()
    with mxtc.torch.record(model, tmp_path / "step", only="2") as configs:
        model(x).square().sum().backward()
    model(x)
    assert [config.name for config in configs] == [f"2.0.{p}.yaml" for p in mxtc.Recipe("mxfp4")]
    assert json.loads(configs[2].read_text())["workload"]["a"]["transpose"]
    assert all(command("diff", config)["match"] for config in configs)
    command("run", configs[2], "--engine=rtl", "--out=d.npy")
    replayed = torch.from_numpy(np.load(tmp_path / "d.npy")).bfloat16()
    assert torch.equal(replayed, model[2].weight.grad)
